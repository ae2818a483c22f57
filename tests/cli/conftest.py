import json
import os
import pty
import select
import signal
import subprocess
import termios
from contextlib import ExitStack
from pathlib import Path

import pytest
from llm_server import LlmServer
from serving import Server

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("MIEN_PROGRAM", ROOT / "build" / "mien"))

# A shell's background job ignores SIGINT, and the programs that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


class Mien:
    """Runs the built program in a folder of the test's own."""

    program = PROGRAM
    root = ROOT

    def __init__(self, folder):
        self.folder = folder

    def run(self, *args, stdin=b"", status=0, timeout=120, **options):
        if args[:1] == ("train",) and not PROGRAM.with_name("mien-train").exists():
            pytest.skip("the trainer is not built")
        data = stdin.encode() if isinstance(stdin, str) else stdin
        command = [PROGRAM, *(arg if isinstance(arg, bytes) else str(arg) for arg in args)]
        done = subprocess.run(
            command, input=data, capture_output=True, cwd=self.folder, timeout=timeout, **options
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode(errors="replace")
        assert done.returncode == status, done.stderr
        return done

    def json(self, *args, **options):
        return [json.loads(line) for line in self.run(*args, "--json", **options).stdout.splitlines()]

    def error(self, *args, status=1, **options):
        """The one line with which the program refuses."""
        lines = self.run(*args, status=status, **options).stderr.splitlines()
        assert len(lines) == 1, lines
        return lines[0]


@pytest.fixture
def mien(tmp_path):
    return Mien(tmp_path)


class Terminal:
    """Runs the built program on a terminal of its own."""

    def __init__(self, folder, args):
        self.keyboard, self.device = pty.openpty()
        termios.tcsetwinsize(self.device, (24, 200))
        ends = {name: self.device for name in ["stdin", "stdout", "stderr"]}
        environment = os.environ | {"TERM": "xterm", "LC_ALL": "C", "NO_COLOR": ""}
        self.process = subprocess.Popen([PROGRAM, *args], cwd=folder, env=environment, **ends)
        self.unread = b""

    def expect(self, text):
        """What is shown up to the text."""
        while text.encode() not in self.unread:
            assert select.select([self.keyboard], [], [], 30)[0], self.unread
            self.unread += os.read(self.keyboard, 4096)
        shown, self.unread = self.unread.split(text.encode(), 1)
        return shown.decode()

    def echoes(self):
        return bool(termios.tcgetattr(self.device)[3] & termios.ECHO)

    def await_prompt(self):
        self.expect("you> ")
        while self.echoes() and self.process.poll() is None:  # until the editor has the keyboard
            select.select([], [], [], 0.005)

    def type(self, keys):
        self.await_prompt()
        os.write(self.keyboard, keys.encode())


@pytest.fixture
def terminal(tmp_path):
    started = []

    def start(*args):
        started.append(Terminal(tmp_path, args))
        return started[-1]

    yield start
    for each in started:
        each.process.kill()
        each.process.wait()
        os.close(each.keyboard)
        os.close(each.device)


@pytest.fixture
def llm():
    with LlmServer() as server:
        yield server


@pytest.fixture
def serve(tmp_path):
    """Starts `mien serve --port 0 --no-play` with further arguments. See serving.Server."""
    with ExitStack() as started:

        def start(*args, **options):
            server = Server(PROGRAM, tmp_path, args, **options)
            started.callback(server.stop)
            return server.await_url()

        yield start


@pytest.fixture
def server(serve):
    return serve()
