"""`mien serve`: who may call it, and what it keeps to itself."""

import base64
import json

import pytest
from llm_server import says
from serving import OPENAPI
from websockets.exceptions import InvalidStatus

KEY = "open-sesame?>"
SAY = {"text": "Hi."}


def status_of_handshake(server, **options):
    try:
        server.listen("?frames=false", **options)
    except InvalidStatus as refusal:
        return refusal.response.status_code
    return 101


def test_beyond_loopback_it_needs_a_key(mien, serve, monkeypatch):
    monkeypatch.delenv("MIEN_API_KEY", raising=False)
    for option, value in [("--host", "0.0.0.0"), ("--allow-origin", "*"), ("--allow-origin", "null")]:
        assert "needs an API key" in mien.error("serve", "--port", 0, "--no-play", option, value, status=2)
    (mien.folder / "key.txt").write_text("\n")
    assert "empty" in mien.error("serve", "--port", 0, "--no-play", "--api-key-file", "key.txt")
    (mien.folder / "key.txt").write_text(f"{KEY}\r\n", encoding="utf-8-sig")
    server = serve("--host", "0.0.0.0", "--api-key-file", "key.txt")
    server.request("POST", "/v1/say", SAY, 401)
    server.key = KEY
    server.request("POST", "/v1/say", SAY, 202, {"Host": "192.0.2.7:8765", "Origin": "http://192.0.2.7:8765"})
    server.request("POST", "/v1/say", SAY, 403, {"Host": "192.0.2.7:8765", "Origin": "http://192.0.2.8:8765"})
    server.request("POST", "/v1/say", SAY, 403, {"Host": "foreign.example"})


def test_the_key_guards_all_but_the_page_and_the_open_routes(serve):
    server = serve(key=KEY)
    for path, operations in OPENAPI["paths"].items():
        for method, operation in operations.items():
            status = 200 if "security" in operation else 401
            server.request(method.upper(), path, status=status, headers={"Authorization": ""})
    server.request("GET", "/", headers={"Authorization": ""})
    for wrong in [KEY, "Bearer", f"Bearer {KEY[:-1]}", f"Bearer {KEY * 2}", f"Bearer {KEY.upper()}"]:
        server.request("GET", "/v1/info", status=401, headers={"Authorization": wrong})
    server.request("GET", "/v1/info", headers={"Authorization": f"bearer  {KEY}"})

    offer = "mien.key." + base64.urlsafe_b64encode(KEY.encode()).decode().rstrip("=")
    assert server.listen(subprotocols=["mien", offer]).socket.subprotocol == "mien"
    assert (
        status_of_handshake(server) == status_of_handshake(server, subprotocols=["mien", offer[:-1]]) == 401
    )
    assert KEY not in server.log.read_text()


def test_a_foreign_page_cannot_drive_it(serve):
    server = serve("--allow-origin", "https://Friend.example:443/")
    for origin in [
        "https://foreign.example",
        "null",
        "file://",
        "http://friend.example",
        "https://friend.example:8443",
        "https://friend.example.foreign.example",
        "http://localhost.foreign.example",
        "http://127.0.0.1.foreign.example",
        "http://localhost@foreign.example",
    ]:
        for method in ["OPTIONS", "POST"]:
            refused = server.request(
                method, "/v1/say", SAY, 403, {"Origin": origin, "Content-Type": "text/plain"}
            )
            assert "Access-Control-Allow-Origin" not in refused.headers
        assert status_of_handshake(server, origin=origin) == 403
    assert server.post("/v1/say", **SAY)["id"] == 1
    for origin in [server.url, "http://localhost:3000", "http://[::1]", "https://friend.example"]:
        allowed = server.request("POST", "/v1/say", SAY, 202, {"Origin": origin})
        assert allowed.headers["Access-Control-Allow-Origin"] == origin
        assert status_of_handshake(server, origin=origin) == 101
    policy = server.request("GET", "/").headers["Content-Security-Policy"]
    assert policy.endswith(
        "frame-ancestors 'self' http://localhost:* http://127.0.0.1:* https://friend.example"
    )


def test_a_foreign_name_that_points_here_is_refused(serve):
    server = serve("--allow-host", "Robot.example")
    for host in [
        "foreign.example:8765",
        "localhost.foreign.example",
        "127.0.0.1.foreign.example",
        "localhost:x",
    ]:
        for path in ["/", "/health", "/v1/info"]:
            assert (
                "--allow-host"
                in server.request("GET", path, None, 403, {"Host": host}).json["error"]["message"]
            )
    assert status_of_handshake(server, host="foreign.example", origin="http://foreign.example") == 403
    for host in ["LOCALHOST:1", "[::1]:8765", "robot.example:8765"]:
        server.request("GET", "/v1/info", headers={"Host": host, "Origin": f"http://{host}"})
    assert (
        status_of_handshake(server, host="robot.example", origin=f"http://robot.example:{server.port}") == 101
    )


@pytest.mark.parametrize(
    "option, value",
    [
        ("--allow-origin", "https://a.example/page"),
        ("--allow-origin", "https://*.a.example"),
        ("--allow-host", "*"),
    ],
)
def test_a_permission_that_could_never_match_is_refused(mien, option, value):
    assert value in mien.error("serve", "--port", 0, "--no-play", option, value, status=2)


def test_no_request_names_a_file_or_a_url_to_open(mien, server, llm):
    (mien.folder / "mine.toml").write_bytes((mien.root / "assets/labels/ekman.toml").read_bytes())
    assert "built-in" in server.refusal("/v1/classify", {"text": "a", "labels": "mine.toml"})
    for path in ["/v1/classify", "/v1/reply", "/v1/say"]:
        for field in ["model", "llm", "tts", "send", "wav", "rig", "voice", "character"]:
            assert "unknown field" in server.refusal(path, {"text": "a", field: llm.url})
    picture = [{"type": "text", "text": "Look."}, {"type": "image_url", "image_url": {"url": llm.url}}]
    server.post("/v1/chat/completions", model=llm.url, messages=[{"role": "user", "content": picture}])
    assert llm.requests == []


def test_no_text_is_logged(serve, llm):
    """Even where it is refused, or where another server quotes it in an error."""
    secret = "Xylophones frighten me."
    quoting = (422, {}, json.dumps({"detail": [{"msg": "bad", "input": secret}]}))
    llm.refusal, llm.answers = quoting, [says(secret), quoting]
    server = serve(*llm.options, "--tts", llm.url, "--json")
    listener = server.listen("?frames=false")
    server.post("/v1/classify", text=secret)
    server.refusal("/v1/classify", secret.encode())
    server.request("GET", "/Xylophones?Xylophones", status=404)
    server.post("/v1/reply", text=secret)
    server.refusal("/v1/reply", {"text": secret}, 502)
    listener.send("say", text=secret)
    listener.await_a("sentence")
    metrics = server.request("GET", "/metrics").body
    server.process.terminate()
    printed = server.process.stdout.read() + server.log.read_bytes() + metrics
    assert b"refused a sentence" in printed and b"Xylophones" not in printed
