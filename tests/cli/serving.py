"""Runs `mien serve`, and holds each of its answers to the OpenAPI document."""

import http.client
import json
import os
import re
import select
import socket
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from jsonschema import Draft202012Validator
from websockets.sync.client import connect

OPENAPI = json.loads((Path(__file__).resolve().parents[2] / "apps/server/openapi.json").read_text())
PATIENCE = 60
HAPPY, SAD = "I am so happy!", "My dog died yesterday."
STORY = "It went on and on for a very long time. " * 100


def validate(value, schema):
    schema = {"$ref": f"#/components/schemas/{schema}"} if isinstance(schema, str) else schema
    Draft202012Validator(schema | {"components": OPENAPI["components"]}).validate(value)


def until(condition, pause=0.02):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(pause)
    return result


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


def raw_post(path, body, headers=""):
    """For a socket of Server.connect()."""
    sent = json.dumps(body)
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\n{headers}Content-Length: {len(sent)}\r\n"
    return f"{head}\r\n{sent}".encode()


def answer_on(connection):
    with http.client.HTTPResponse(connection) as response:
        response.begin()
        return Answer(response.status, response.headers, response.read())


def hold_to_document(method, path, sent, answer):
    for pattern, operations in OPENAPI["paths"].items():
        operation = operations.get(method.lower())
        if not operation or not re.fullmatch(pattern.replace("{id}", "[^/]+"), path.split("?")[0]):
            continue
        if answer.status < 400:
            described = operation["responses"][str(answer.status)]
            if isinstance(sent, dict):
                validate(sent, operation["requestBody"]["content"]["application/json"]["schema"])
        else:
            described = OPENAPI["components"]["responses"][
                operation["responses"]["default"]["$ref"].split("/")[-1]
            ]
        if answer.status != 204:
            kind = answer.headers.get_content_type()
            content = described["content"][kind]
            if kind == "application/json":
                validate(answer.json, content["schema"])


class Listener:
    """The live WebSocket."""

    def __init__(self, socket):
        self.socket = socket
        self.hello = self.next()

    def send(self, kind, **fields):
        self.socket.send(json.dumps({"type": kind, **fields}))

    def next(self):
        message = json.loads(self.socket.recv(PATIENCE))
        validate(message, f"Live{message['type'].title()}")
        return message

    def through(self, kind):
        """The messages up to the next of this type, and that one."""
        deadline = time.monotonic() + PATIENCE
        messages = [self.next()]
        while messages[-1]["type"] != kind:
            assert time.monotonic() < deadline
            messages.append(self.next())
        return messages

    def await_a(self, kind):
        return self.through(kind)[-1]


class Server:
    def __init__(self, program, folder, args, key=None, env=None, port=0, play=False, **options):
        self.key, self.sockets = key, []
        self.log = Path(folder) / f"serve-{time.monotonic_ns()}.log"
        environment = os.environ | {"MIEN_API_KEY": key or ""} | (env or {})
        command = [program, "serve", "--port", str(port), *([] if play else ["--no-play"]), *map(str, args)]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=log, cwd=folder, env=environment, **options
            )

    def await_url(self):
        assert select.select([self.process.stdout], [], [], PATIENCE)[0]
        line = self.process.stdout.readline().decode().strip()
        self.url = json.loads(line)["url"] if line.startswith("{") else line
        assert self.url.startswith("http://127.0.0.1:"), self.log.read_text()
        self.port = int(self.url.rsplit(":", 1)[1])
        return self

    def request(self, method, path, body=None, status=None, headers=None):
        """A dict goes as JSON. The key is sent unless `headers` has an Authorization."""
        headers = ({"Authorization": f"Bearer {self.key}"} if self.key else {}) | (headers or {})
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        try:
            connection.request(method, path, json.dumps(body) if isinstance(body, dict) else body, headers)
            response = connection.getresponse()
            answer = Answer(response.status, response.headers, response.read())
        finally:
            connection.close()
        assert answer.status == status if status else answer.status < 300, (answer.status, answer.body)
        hold_to_document(method, path, body, answer)
        return answer

    def get(self, path):
        return self.request("GET", path).json

    def post(self, path, **fields):
        return self.request("POST", path, fields).json

    def refusal(self, path, body, status=400):
        return self.request("POST", path, body, status).json["error"]["message"]

    def metric(self, name):
        text = self.request("GET", "/metrics").body.decode()
        found = re.search(f"^{re.escape(name)} (.+)$", text, re.MULTILINE)
        return float(found[1]) if found else 0

    def connect(self, sent=b""):
        self.sockets.append(socket.create_connection(("127.0.0.1", self.port), PATIENCE))
        self.sockets[-1].sendall(sent)
        return self.sockets[-1]

    def listen(self, query="", host="127.0.0.1", **options):
        """`host` is only the name in the handshake."""
        options = {"sock": self.connect(), "max_queue": None, "open_timeout": PATIENCE} | options
        return Listener(connect(f"ws://{host}:{self.port}/v1/live{query}", **options).__enter__())

    def stop(self):
        """It must end cleanly, unless the test has ended it."""
        running = self.process.poll() is None
        for each in self.sockets:
            each.close()
        try:
            self.process.terminate()
            status = self.process.wait(PATIENCE)
            assert status == 0 or not running, self.log.read_text()
        finally:
            self.process.kill()
            self.process.stdout.close()
