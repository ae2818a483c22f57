"""`mien serve`: its document, its files and what it says about itself."""

import time

from openapi_spec_validator import validate as validate_document
from prometheus_client.parser import text_string_to_metric_families
from serving import HAPPY, OPENAPI


def test_the_document_is_valid_and_its_routes_exist(mien, server):
    validate_document(OPENAPI)
    assert server.get("/openapi.json") == OPENAPI
    for path, methods in OPENAPI["paths"].items():
        allowed = server.request("PUT", path, status=405).headers["Allow"].split(", ")
        assert set(allowed) - {"HEAD", "OPTIONS"} == set(map(str.upper, methods))
    assert server.request("GET", "/v1/nothing", status=404).json["error"]["code"] == "not_found"
    assert f"mien {server.get('/health')['version']}" == mien.run("--version").stdout.strip()


def test_every_file_of_the_page_is_served_as_it_is(mien, server):
    folder = mien.root / "apps/server/page"
    types = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
    paths = {f"/{file.relative_to(folder)}": file for file in folder.rglob("[!.]*.*")}
    for path, file in (paths | {"/": folder / "index.html", "/face?x=1": folder / "face.html"}).items():
        answer = server.request("GET", path)
        assert (answer.body, answer.headers.get_content_type()) == (file.read_bytes(), types[file.suffix])
        policy = answer.headers["Content-Security-Policy"]
        assert "default-src 'self'" in policy and "unsafe" not in policy
    for path in ["/../openapi.json", "/../CMakeLists.txt", "/%2e%2e/api.cpp", "//"]:
        server.request("GET", path, status=404)


def test_metrics_count_requests_by_route(server):
    began = time.monotonic()
    for _ in range(3):
        server.post("/v1/classify", text=HAPPY)
    server.request("GET", "/v1/conversations/secret", status=404)
    server.request("SECRET", "/secret", status=404)
    text = server.request("GET", "/metrics").body.decode()
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    counts = {(s.labels["route"], s.labels["status"]): s.value for s in samples if "status" in s.labels}
    assert counts == {("/v1/classify", "200"): 3, ("/v1/conversations/{id}", "404"): 1, ("other", "404"): 1}
    labels = '{route="/v1/classify",method="POST"}'
    assert server.metric(f"mien_request_duration_seconds_count{labels}") == 3
    assert 0 < server.metric(f"mien_request_duration_seconds_sum{labels}") < time.monotonic() - began
    assert "secret" not in text.lower()


def test_info_states_the_limits(serve):
    info = serve("--max-conversations", 7, "--idle-timeout", 90).get("/v1/info")
    assert (info["llm"], len(info["actions"]), len(info["labels"])) == (False, 11, 28)
    assert info["limits"].items() >= {"batch": 1024, "conversations": 7, "idle_seconds": 90}.items()


def test_a_busy_port_is_named(mien, server):
    assert "--port" in mien.error("serve", "--no-play", "--port", server.port)
