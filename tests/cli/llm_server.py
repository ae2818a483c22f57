"""A stand-in for an OpenAI-compatible server. The `llm` fixture runs one."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-test-0123456789"
UNTIL_HANG_UP = object()


def event(content=None, index=0, finish=None):
    delta = {} if content is None else {"content": content}
    choices = [{"index": index, "delta": delta, "finish_reason": finish}]
    chunk = {"id": "c1", "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": choices}
    return f"data: {json.dumps(chunk, ensure_ascii=False)}\n\n".encode()


def says(*texts):
    """A stream with a choice for each text, a character at a time."""
    events = [event(letter, index) for index, text in enumerate(texts) for letter in text]
    ends = [event(index=index, finish="stop") for index in range(len(texts))]
    return [b": ping\n\n", *events, *ends, b'data: {"choices":[],"usage":{}}\n\n', b"data: [DONE]\n\n"]


def is_as_mien_writes(body):
    roles = [message["role"] for message in body["messages"]]
    in_turn = ["system", *["user", "assistant"] * (len(roles) // 2 - 1), "user"]
    return roles == in_turn and set(body) <= {
        "model",
        "messages",
        "stream",
        "n",
        "seed",
        "temperature",
        "max_tokens",
    }


class Handler(BaseHTTPRequestHandler):
    """Plays the server's next answer: (status, headers, body), or a list of bytes and things to wait for."""

    def log_message(self, *_):
        pass

    def do_GET(self):
        self.answer({}, self.path == "/v1/models")

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        is_json = self.headers["Content-Type"] == "application/json"
        self.answer(body, self.path == "/v1/chat/completions" and is_json and self.server.accepts(body))

    def answer(self, body, valid):
        self.server.requests.append(body | {"key": self.headers["Authorization"], "path": self.path})
        answer = self.server.answers.pop(0) if valid else self.server.refusal
        status, headers, parts = answer if isinstance(answer, tuple) else (200, {}, answer)
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        for part in [parts.encode()] if isinstance(parts, str) else parts:
            if isinstance(part, threading.Event):
                part.wait(60)
            elif part is UNTIL_HANG_UP:
                with suppress(ConnectionError):
                    self.rfile.read()
                self.server.hung_up.set()
            else:
                self.wfile.write(part)


class LlmServer(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.answers, self.requests, self.accepts = [], [], is_as_mien_writes
        self.refusal = (418, {}, "not a valid request")
        self.release, self.hung_up = threading.Event(), threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.options = ["--llm", self.url, "--llm-model", "m"]
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def handle_error(self, *_):
        """Mien may hang up."""

    def server_close(self):
        self.release.set()
        self.shutdown()
        super().server_close()
