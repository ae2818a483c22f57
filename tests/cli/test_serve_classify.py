"""`mien serve`: classifying, by our own route, SillyTavern's and text-embeddings-inference's."""

import pytest
from serving import HAPPY, SAD


def test_classify_gives_what_the_command_does(mien, server):
    texts = [HAPPY, "我很难过", "", "Привет", 'Quotes " and \\ and \n and 😀' * 200]
    expected = [mien.json("classify", text or " ")[0] | {"text": text} for text in texts]
    assert [server.post("/v1/classify", text=text) for text in texts] == expected
    assert server.post("/v1/classify", texts=texts)["results"] == expected
    assert server.post("/v1/classify", texts=[]) == {"results": []}
    for name, labels in server.get("/v1/info")["label_sets"].items():
        assert list(server.post("/v1/classify", text=HAPPY, labels=name.upper())["scores"]) == labels
    assert server.post("/v1/classify", text=SAD, labels="ekman")["label"] == "sadness"


@pytest.mark.parametrize(
    "text, word",
    [
        ("😀 “Well”,  I’m   furious", "furious"),
        ("  我 今天 很 开 心", "开 心"),
        ("The train leaves at nine. " * 30 + "I am absolutely furious!", "furious"),
    ],
)
def test_driving_words_have_their_places(server, text, word):
    words = server.post("/v1/classify", text=text, words=True)["words"]
    assert word in [text[each["start"] : each["end"]] for each in words]


@pytest.mark.parametrize(
    "body, status, cause",
    [
        (b"", 400, "either `text` or `texts`"),
        (b"text=hello", 400, "not valid JSON"),
        (b'{"text": "\xff"}', 400, "not valid JSON in UTF-8"),
        (b'{"text": "a"}\0', 400, "NUL"),
        (b'{"text": 1e999}', 400, "too large"),
        (b'["a"]', 400, "must be a JSON object"),
        (b"[" * 100000, 400, "nested more than 64 deep"),
        (b'{"texts": [' + b"0," * 300000 + b"0]}", 413, "more than 200000 values"),
        ({"text": 5}, 400, "`text` must be text"),
        ({"txet": "a"}, 400, "unknown field `txet`"),
        ({"text": "a", "words": "yes"}, 400, "true or false"),
        ({"texts": ["a", None]}, 400, "`texts[1]`"),
        ({"texts": ["a"] * 1025}, 413, "the limit is 1024"),
        ({"texts": ["a"] * 33, "words": True}, 413, "the limit is 32"),
        ({"text": "a" * (3 << 20)}, 413, "more than 2097152 bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_bodies_are_refused_with_their_cause(server, body, status, cause):
    assert cause in server.refusal("/v1/classify", body, status)


def test_half_an_emoji_is_taken_as_javascript_sends_it(server):
    cut = "\ude00 I am so happy \\ud83d \ud83d😀\ud83d"
    assert server.post("/v1/classify", text=cut)["text"] == "\ufffd I am so happy \\ud83d \ufffd😀\ufffd"
    assert server.post("/api/classify", text=cut)["classification"][0]["label"] == "joy"


def test_sillytavern(server):
    assert server.get("/api/modules") == {"modules": ["classify"]}
    labels = server.get("/api/classify/labels")["labels"]
    ranking = server.post("/api/classify", text=HAPPY)["classification"]
    own = server.post("/v1/classify", text=HAPPY)["scores"]
    assert len(labels) == 28 and {each["label"]: each["score"] for each in ranking} == pytest.approx(
        own, abs=1e-6
    )
    assert ranking[0]["label"] == "joy" and ranking == sorted(ranking, key=lambda each: -each["score"])
    assert server.post("/api/classify", text="")["classification"][0]["label"] == "neutral"
    assert server.request("POST", "/api/classify", {"text": 1}, 400).json["error"].startswith("400: ")


def test_text_embeddings_inference(server):
    one = server.post("/predict", inputs=HAPPY, truncate=True)
    assert one[0]["label"] == "joy" and sum(each["score"] for each in one) == pytest.approx(1, abs=1e-4)
    assert server.post("/predict", inputs=[HAPPY]) == one
    pair = server.post("/predict", inputs=["I am so", "happy!"])
    assert pair == one and server.post("/predict", inputs=[[HAPPY], ["I am so", "happy!"]]) == [one, one]
    raw = server.post("/predict", inputs=HAPPY, raw_scores=True)
    assert raw[0]["label"] == "joy" and raw[0]["score"] > 0 > raw[-1]["score"]
    assert len(server.get("/info")["model_type"]["classifier"]["id2label"]) == len(one)
    assert server.request("POST", "/predict", {"inputs": ""}, 400).json["error_type"] == "Empty"
    for inputs in [[], ["a", "b", "c"], 5, None, [["a"], []], [["a"]] * 1025]:
        assert server.request("POST", "/predict", {"inputs": inputs}, 422).json["error_type"] == "Validation"


def test_sillytaverns_page_gets_through_its_preflight(serve):
    server = serve(key="sesame")
    page = {"Origin": "http://127.0.0.1:8000"}
    asked = "authorization,bypass-tunnel-reminder,content-type"
    for method, path in [("GET", "/api/modules"), ("GET", "/api/classify/labels"), ("POST", "/api/classify")]:
        asking = {"Access-Control-Request-Method": method, "Access-Control-Request-Headers": asked}
        allowed = server.request("OPTIONS", path, headers=page | asking | {"Authorization": ""}).headers
        assert allowed["Access-Control-Allow-Origin"] == page["Origin"]
        assert (
            allowed["Access-Control-Allow-Headers"] == asked
            and method in allowed["Access-Control-Allow-Methods"]
        )
    refused = server.request("GET", "/api/modules", status=401, headers=page | {"Authorization": "Bearer no"})
    assert refused.json["error"].startswith("401: ")
    assert refused.headers["Access-Control-Allow-Origin"] == page["Origin"]
