"""These tests run against the installed wheel: see `./run test-wheel`."""

import json
import os
import queue
import socket
import subprocess
import sys
import textwrap
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
os.environ["SDL_AUDIODRIVER"] = "dummy"


@pytest.fixture
def script(tmp_path):
    """Runs code in an interpreter of its own, which must end well and in silence. Gives what it printed."""

    def run(code, *arguments, status=0, errors="", **environment):
        (tmp_path / "script.py").write_text(textwrap.dedent(code))
        command = [sys.executable, "-W", "ignore::DeprecationWarning", "script.py", *map(str, arguments)]
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | environment, capture_output=True, text=True, timeout=180
        )
        assert done.returncode == status, done.stderr
        assert errors in done.stderr if errors else not done.stderr, done.stderr
        return done.stdout.strip()

    return run


class Relay(BaseHTTPRequestHandler):
    """Streams the pieces from the server's queue as a chat completion, up to a None."""

    def do_POST(self):
        self.server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(200)
        self.end_headers()
        for piece in iter(self.server.pieces.get, None):
            self.wfile.write(f"data: {json.dumps({'choices': [{'delta': {'content': piece}}]})}\n\n".encode())
        self.wfile.write(b"data: [DONE]\n\n")

    def log_message(self, *_):
        pass


class Llm(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Relay)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.pieces = [], queue.SimpleQueue()

    def write(self, *pieces):
        for piece in pieces:
            self.pieces.put(piece)

    def handle_error(self, *_):
        """Mien may hang up."""


@pytest.fixture
def llm():
    with Llm() as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.write(*[None] * len(server.requests))
        server.shutdown()


@pytest.fixture
def mute_server():
    """The URL of a server that takes connections and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield f"http://127.0.0.1:{server.getsockname()[1]}"


@pytest.fixture
def avatar():
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        receiver.settimeout(30)
        yield receiver, f"vmc://127.0.0.1:{receiver.getsockname()[1]}"
