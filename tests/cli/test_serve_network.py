"""`mien serve` on the wire: HTTP's corners, slow clients, overload and stopping."""

import json
import resource
import select
import signal

import pytest
from llm_server import event, says
from serving import HAPPY, STORY, answer_on, raw_post, until
from websockets.exceptions import ConnectionClosedOK, InvalidStatus

CLASSIFY = raw_post("/v1/classify", {"text": HAPPY})
CHAT = {"messages": [{"role": "system", "content": "Be kind."}, {"role": "user", "content": "Hi"}]}
HEAD = b"POST /v1/classify HTTP/1.1\r\nHost: localhost\r\n"


def all_of(connection):
    return connection.makefile("rb").read()


@pytest.fixture
def many_descriptors():
    usual = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(usual[0], 2048), usual[1]))
    yield
    resource.setrlimit(resource.RLIMIT_NOFILE, usual)


def test_one_connection_takes_many_requests_in_order(server):
    slow = raw_post("/v1/reply", {"text": "Hi"})
    last = b"\r\nHEAD /health HTTP/1.1\r\nConnection: close\r\n\r\n"
    answers = all_of(server.connect(slow + CLASSIFY + raw_post("/none", {}) + last)).split(b"HTTP/1.1 ")[1:]
    assert [answer[:3] for answer in answers] == [b"200", b"200", b"404", b"200"]
    assert b'"replies"' in answers[0] and b'"scores"' in answers[1] and answers[3].endswith(b"\r\n\r\n")
    assert all_of(server.connect(b"GET /health HTTP/1.0\r\n\r\n")).endswith(b"}")


def test_a_body_may_come_in_chunks_or_after_leave(server):
    body = json.dumps({"text": HAPPY}).encode()
    assert server.request("POST", "/v1/classify", iter([body[:5], body[5:]])).json["label"] == "joy"
    asking = HEAD + b"Expect: 100-continue\r\nContent-Length: %d\r\n\r\n"
    client = server.connect(asking % len(body))
    assert client.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
    client.sendall(body)
    assert answer_on(client).json["label"] == "joy"
    assert answer_on(server.connect(asking % 10**12)).status == 413
    server.request("POST", "/v1/classify", iter([b" " * (1 << 20)] * 3), 413)


def test_only_a_chat_may_be_large_enough_for_pictures(server):
    def with_picture(size):
        return {"messages": [{"role": "user", "content": [{"text": "Hi"}, {"image_url": "a" * size}]}]}

    server.request("POST", "/v1/chat/completions", with_picture(3 << 20))
    assert "16777216 bytes" in server.refusal("/v1/chat/completions", with_picture(16 << 20), 413)


@pytest.mark.parametrize(
    "sent, status",
    [
        (b"\x16\x03\x01\x02\x00\r\n\r\n", 400),
        (HEAD + b"Content-Length: -1\r\n\r\n", 400),
        (HEAD + b"Content-Length: 2\r\nTransfer-Encoding: chunked\r\n\r\n", 400),
        (HEAD + b"Cookie: " + b"a" * 20000 + b"\r\n\r\n", 431),
        (HEAD + b"Transfer-Encoding: chunked\r\n\r\n1;" + b"a" * 100000, 431),
    ],
    ids=["tls", "negative length", "two lengths", "long header", "long chunk header"],
)
def test_what_is_not_http_is_refused_and_closed(server, sent, status):
    answer = answer_on(server.connect(sent))
    assert (answer.status, answer.headers["Connection"]) == (status, "close") and answer.json["error"]


def test_idle_and_slow_connections_time_out(serve):
    server = serve("--idle-timeout", 0.5)
    idle, halfway, dripping = server.connect(), server.connect(CLASSIFY[:-1]), server.connect(HEAD)
    while not select.select([dripping], [], [], 0.05)[0]:
        dripping.sendall(b"X: y\r\n")
    assert (all_of(idle), answer_on(halfway).status, answer_on(dripping).status) == (b"", 408, 408)


def test_a_thousand_idle_and_slow_connections_hold_nobody_up(many_descriptors, serve, llm):
    server = serve("--threads", 1, "--idle-timeout", 600, *llm.options)
    cuts = [0, 10, len(CLASSIFY) - 5, len(CLASSIFY)] * 250
    clients = [server.connect(CLASSIFY[:cut]) for cut in cuts]
    never_reads = server.connect(raw_post("/v1/classify", {"texts": ["a" * 1900] * 1000}))
    llm.answers = [[llm.release]]
    waits_for_llm = server.connect(raw_post("/v1/chat/completions", CHAT))
    until(lambda: llm.requests and server.metric("mien_connections") > 1002)
    assert server.post("/v1/classify", text=HAPPY)["label"] == "joy"
    assert server.post("/v1/say", text="Hi.", wait=True)["heard"] == "Hi."
    for client, cut in zip(clients, cuts, strict=True):
        client.sendall(CLASSIFY[cut:])
    assert {answer_on(client).json["label"] for client in clients} == {"joy"}
    assert len(answer_on(never_reads).json["results"]) == 1000
    waits_for_llm.close()


def test_too_many_requests_for_the_llm_get_429(serve, llm):
    server = serve(*llm.options)
    llm.answers = [[llm.release, *says("Hi.")]] * 128
    request = raw_post("/v1/chat/completions", CHAT | {"stream": True}, "X-Mien-Perform: false\r\n")
    clients = [server.connect(request) for _ in range(128)]
    until(lambda: len(llm.requests) == 128)
    assert server.request("POST", "/v1/chat/completions", CHAT, 429).headers["Retry-After"] == "1"
    server.post("/v1/classify", texts=[HAPPY])
    llm.release.set()
    assert all(answer_on(client).body.endswith(b"[DONE]\n\n") for client in clients)


def test_too_much_work_gets_429_and_is_dropped_when_its_clients_leave(serve):
    server = serve()
    request = raw_post("/v1/say", {"text": STORY, "output": "wav"})
    clients = []
    while not server.metric('mien_requests_total{route="/v1/say",method="POST",status="429"}'):
        clients += [server.connect(request) for _ in range(30)]
        assert len(clients) < 900
    server.post("/v1/classify", text=HAPPY)
    server.post("/v1/cancel", id=1)
    for client in clients:
        client.close()
    until(lambda: server.metric("mien_connections") == 1)
    assert server.metric('mien_requests_total{route="/v1/say",method="POST",status="503"}') > 200


def test_too_many_large_requests_and_answers_get_503(server):
    size = ((256 << 20) - 10_000) // 17
    start = b"POST /v1/chat/completions HTTP/1.1\r\nContent-Length: %d\r\n\r\n" % (size + 1) + b" " * size
    for _ in range(17):
        server.connect(start)
    batch = raw_post("/v1/classify", {"texts": ["a"] * 500})
    until(lambda: b"too many large answers" in answer_on(server.connect(batch)).body, pause=0.2)
    assert "too many large requests" in server.refusal("/v1/classify", {"text": STORY * 100}, 503)
    server.post("/v1/classify", text=HAPPY)
    for client in server.sockets:
        client.close()
    until(lambda: server.metric("mien_connections") == 1)
    server.post("/v1/classify", text=STORY * 100)


def test_too_many_connections_get_503(serve):
    server = serve(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (128, 128)))
    clients = [server.connect() for _ in range(64)]
    assert "too many connections" in answer_on(server.connect(CLASSIFY)).json["error"]["message"]
    clients[0].sendall(CLASSIFY)
    assert answer_on(clients[0]).status == 200


def test_too_many_websockets_get_503(server):
    for _ in range(128):
        server.listen("?frames=false")
    with pytest.raises(InvalidStatus, match="503"):
        server.listen()


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_stop_finishes_the_requests_in_flight(serve, llm, stop):
    server = serve(*llm.options)
    listener, idle = server.listen("?frames=false"), server.connect()
    waiting = server.connect(raw_post("/v1/say", {"text": STORY, "wait": True}))
    listener.await_a("sentence")
    llm.answers = [[event("Before. "), llm.release, *says("After.")]]
    streaming = server.connect(raw_post("/v1/chat/completions", CHAT | {"stream": True}))
    until(lambda: llm.requests)
    arriving = server.connect(CLASSIFY[:-5])
    server.process.send_signal(stop)
    assert answer_on(waiting).json["cancelled"]
    arriving.sendall(CLASSIFY[-5:])
    answer = answer_on(arriving)
    assert (answer.json["label"], answer.headers["Connection"]) == ("joy", "close")
    assert listener.await_a("end")["cancelled"] and all_of(idle) == b""
    with pytest.raises(ConnectionClosedOK, match="1001"):
        listener.await_a("start")
    assert server.process.poll() is None
    llm.release.set()
    assert answer_on(streaming).body.endswith(b"[DONE]\n\n")
    assert server.process.wait(60) == 0


def test_a_second_signal_does_not_wait(serve, llm):
    server = serve(*llm.options)
    llm.answers = [[llm.release]]
    server.connect(raw_post("/v1/chat/completions", CHAT))
    until(lambda: llm.requests)
    until(lambda: server.process.terminate() or server.process.poll() is not None, pause=0.3)
    assert server.process.returncode == -signal.SIGTERM
