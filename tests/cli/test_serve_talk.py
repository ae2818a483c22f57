"""`mien serve`: replies and conversations."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

from llm_server import UNTIL_HANG_UP, event, says
from serving import SAD, raw_post, until


def test_reply_gives_what_the_command_does(mien, server):
    turns = ["I had my exam today.", "How did it go?", "I passed!"]
    assert server.post("/v1/reply", turns=turns, n=2)["replies"] == mien.json("reply", *turns, "-n", 2)
    replies = server.post("/v1/reply", text="海滩真美。", every_emotion=True)["replies"]
    assert [reply["emotion"] for reply in replies] == server.get("/v1/info")["emotions"]
    assert server.post("/v1/reply", text=SAD, emotion="Happy")["replies"][0]["emotion"] == "joy"
    (only,) = server.post("/v1/reply", text="I want to kill myself.", every_emotion=True)["replies"]
    assert only["writer"] == "safeguard"
    assert "joy" in server.refusal("/v1/reply", {"text": "Hi", "emotion": "peckish"})
    assert "empty" in server.refusal("/v1/reply", {"text": " "})
    assert "from 1 to 20" in server.refusal("/v1/reply", {"text": "Hi", "n": 21})


def start(server, saved=None):
    return server.request("POST", "/v1/conversations", saved, 201).headers["Location"]


def test_a_conversation_is_kept_exported_imported_and_deleted(mien, server):
    path = start(server)
    assert re.fullmatch(r"/v1/conversations/[\w-]{24}", path)
    turn = server.post(f"{path}/turns", text=SAD)
    assert (turn["heard"], turn["emotion"]) == ("sadness", "sadness") and turn["heard_affect"]["valence"] < 0
    server.refusal(f"{path}/turns", {"text": "Hi", "emotion": "peckish"})
    server.refusal(f"{path}/turns", {"text": "Привет, как дела?"})
    saved = server.get(path)
    assert [each["text"] for each in saved["turns"]] == [SAD, turn["text"]]

    (mien.folder / "saved.json").write_text(json.dumps(saved))
    copy = start(server, saved)
    assert server.get(copy) == saved
    (expected,) = mien.json("reply", "--load", "saved.json", SAD)
    assert server.post(f"{copy}/turns", text=SAD)["text"] == expected["text"] != turn["text"]
    assert server.get(path) == saved

    server.request("GET", "/v1/conversations", status=405)
    assert "saved conversation" in server.refusal("/v1/conversations", {"turns": []})
    server.request("DELETE", path, status=204)
    server.request("GET", path, status=404)
    server.refusal(f"{path}/turns", {"text": "Hi"}, 404)


def test_turns_that_arrive_together_stay_in_their_conversations(server):
    paths = [start(server) for _ in range(4)]
    posts = [(path, f"I have {owner}{count} cats.") for count in range(5) for owner, path in enumerate(paths)]
    with ThreadPoolExecutor(10) as pool:
        list(pool.map(lambda post: server.post(f"{post[0]}/turns", text=post[1]), posts))
    for path in paths:
        turns = server.get(path)["turns"]
        assert [turn["speaker"] for turn in turns] == ["user", "character"] * 5
        assert {turn["text"] for turn in turns[::2]} == {text for where, text in posts if where == path}
    assert "cats" not in server.log.read_text()


def test_conversations_are_limited_and_expire(serve):
    server = serve("--max-conversations", 1)
    path = start(server)
    assert server.request("POST", "/v1/conversations", status=429).headers["Retry-After"] == "1"
    server.request("DELETE", path)
    start(server)

    server = serve("--conversation-timeout", 0.1)
    path = start(server)
    until(lambda: server.metric("mien_conversations") == 0)
    server.request("GET", path, status=404)


def test_it_takes_the_options_of_chat(mien, serve):
    (mien.folder / "ada.toml").write_text('name = "Ada"')
    mien.run("chat", "--no-play", "--save", "old.json", stdin="Hello.\n")
    server = serve("--character", "ada.toml", "--emotion", "surprise", "--load", "old.json")
    path = start(server)
    turn = server.post(f"{path}/turns", text="What is your name?")
    assert "Ada" in turn["text"] and turn["emotion"] == "surprise"
    assert server.get(path)["turn_count"] == 4


def test_an_llm_hears_one_conversation_at_a_time(serve, llm):
    server = serve(*llm.options)
    first, second = start(server), start(server)
    llm.answers = [says("Noted."), says("Hello."), (500, {}, '{"error": "out of memory"}'), says("Yes.")]
    assert server.post(f"{first}/turns", text="My secret is 42.")["writer"] == "llm"
    server.post(f"{second}/turns", text="Hi.")
    assert "out of memory" in server.refusal(f"{first}/turns", {"text": "This is lost."}, 502)
    server.post(f"{first}/turns", text="Remember?")
    heard = [[message["content"] for message in request["messages"][1:]] for request in llm.requests]
    assert (heard[1], heard[3]) == (["Hi."], ["My secret is 42.", "Noted.", "Remember?"])


def test_a_conversation_keeps_only_what_was_heard(serve, llm):
    server = serve(*llm.options)
    listener, path = server.listen("?frames=false"), start(server)
    llm.answers = [says("Once upon a time. " + "It went on and on. " * 50 + "The end.")]
    turn = server.post(f"{path}/turns", text="Tell me a story.", perform=True)
    listener.await_a("sentence"), listener.await_a("sentence")
    server.post("/v1/cancel", id=turn["performance"])
    heard = listener.await_a("end")["heard"]
    assert heard.startswith("Once upon a time.") and "The end" not in heard
    assert server.get(path)["turns"][-1]["text"] == heard


def test_a_client_that_hangs_up_ends_its_turn(serve, llm):
    server = serve(*llm.options)
    listener, path = server.listen("?frames=false"), start(server)
    llm.answers = [[event("Let me think. Well"), UNTIL_HANG_UP], says("Yes.")]
    client = server.connect(raw_post(f"{path}/turns", {"text": "Why?", "perform": True}))
    listener.await_a("sentence")
    client.close()
    assert listener.await_a("end")["cancelled"] and llm.hung_up.wait(60)
    assert server.post(f"{path}/turns", text="Are you there?")["text"] == "Yes."
