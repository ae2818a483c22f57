"""--llm against a strict stand-in for an OpenAI-compatible server."""

import json
import signal
import socket
import subprocess

import pytest
from capped import caps
from llm_server import KEY, event, says


def said(request):
    return [message["content"] for message in request["messages"][1:]]


def test_the_request_has_the_character_the_history_and_the_emotion(mien, llm):
    (mien.folder / "ada.toml").write_text(
        'name = "Ada"\nsystem_prompt = "You are {name}, a lighthouse keeper."'
    )
    llm.answers = [says("<think>Be kind.</think>I am **so** sorry. 真抱歉。")]
    turns = ["Hi.", "Hello!", 'My "best" dog died.']
    (reply,) = mien.json("reply", *turns, *llm.options, "--character", "ada.toml", "--seed", 7)
    assert reply["text"].replace(" ", "") == "Iamsosorry.真抱歉。"
    assert (reply["emotion"], reply["heard"], reply["writer"]) == ("sadness", "sadness", "llm")
    (request,) = llm.requests
    assert (request["model"], request["stream"], request["seed"], request["key"]) == ("m", True, 7, None)
    assert request["messages"][0]["content"].startswith("You are Ada, a lighthouse keeper.")
    assert "sad" in request["messages"][0]["content"]
    assert said(request) == turns


@pytest.mark.parametrize("path", ["/", "/v1", "/v1/", "/v1/chat/completions"])
def test_any_usual_form_of_the_url_works(mien, llm, path):
    llm.answers = [(200, {}, json.dumps({"choices": [{"message": {"content": "Hello."}}]}, indent=1))]
    assert mien.json("reply", "Hi", "--llm", llm.url + path)[0]["text"] == "Hello."


def test_the_tag_of_a_users_own_action_is_not_printed(mien, llm):
    (mien.folder / "mine").mkdir()
    (mien.folder / "mine/wag.toml").write_text("format = 'mien-action'\nversion = 1\ncontrols.smile = 1")
    llm.answers = [says("[wag] Time for a walk.")]
    (reply,) = mien.json("chat", *llm.options, "--actions", "mine", "--no-play", stdin="Hi.\n")
    assert reply["text"] == "Time for a walk."


CANDIDATES = ["The bus leaves at noon.", "That is wonderful, I am so happy!", "I am terrified."]


@pytest.mark.parametrize(
    ("answers", "counts"),
    [
        ([says(*CANDIDATES)], [3]),
        ([says(text) for text in CANDIDATES], [3, 2, None]),
        ([(400, {}, '{"error":"n must be 1"}'), *(says(text) for text in CANDIDATES)], [3, None, None, None]),
    ],
    ids=["takes n", "ignores n", "refuses n"],
)
def test_candidates_are_ranked(mien, llm, answers, counts):
    llm.answers = list(answers)
    replies = mien.json("reply", "Guess what.", *llm.options, "-n", 3, "--emotion", "joy")
    assert replies[0]["text"] == CANDIDATES[1]
    assert sorted(reply["text"] for reply in replies) == sorted(CANDIDATES)
    assert [request.get("n") for request in llm.requests] == counts


def test_failures_are_named_and_do_not_end_the_chat(mien, llm, monkeypatch):
    monkeypatch.setenv("MIEN_LLM_KEY", KEY + "\n")
    error = json.dumps({"error": {"message": f"Bad key {KEY}\x1b[2J"}})
    failures = [
        ((429, {"Retry-After": "7"}, "slow down"), "429 (too many requests; try again in 7 s): slow down"),
        ((401, {}, error), "401 (check MIEN_LLM_KEY): Bad key [key]"),
        ((307, {"Location": llm.url + "/elsewhere"}, ""), "redirect"),
        ([f"data: {error}\n\n".encode()], "sent an error: Bad key [key]"),
        (says(" "), "empty reply"),
        (says("<think>Hm.</think>"), "empty reply"),
        ([event(finish="length")], "limit of tokens"),
        ([b"<html>Welcome</html>"], "did not answer with a chat completion"),
        ([llm.release], "timed out"),
        ([event("It is half. "), event("And")[:30]], "broke off"),
    ]
    llm.answers = [*(answer for answer, _ in failures), says("Here I am.")]
    lines = "".join(f"Line {number}.\n" for number in range(len(failures) + 1))
    done = mien.run("chat", *llm.options, "--llm-timeout", 1, "--no-play", "--json", stdin=lines, status=1)
    assert json.loads(done.stdout)["text"] == "Here I am."
    for message, (_, cause) in zip(done.stderr.splitlines(), failures, strict=True):
        assert llm.url in message and cause in message
    assert KEY not in done.stderr and "\x1b" not in done.stderr
    assert {(request["key"], request["path"]) for request in llm.requests} == {
        (f"Bearer {KEY}", "/v1/chat/completions")
    }
    assert said(llm.requests[-1]) == ["Line 9.", "It is half.", "Line 10."]


def test_a_reply_has_one_mib(mien, llm):
    most = [event("word " * 1024)] * 204 + [event("w" * 4096)]
    llm.answers = [[*most, event(finish="stop")], [*most, event("w")], [b"data: " + b"w" * (5 << 20)]]
    assert len(mien.json("reply", "Hi", *llm.options, **caps())[0]["text"]) >= 1 << 20
    assert "more than 1048576 bytes" in mien.error("reply", "Hi", *llm.options, **caps())
    assert "more than" in mien.error("reply", "Hi", *llm.options, **caps())


def test_a_prompt_may_use_the_name_often(mien, llm):
    (mien.folder / "a.toml").write_text(f"name = 'Adalbertine'\nsystem_prompt = '{'{name} ' * 1_500_000}'")
    llm.answers = [says("Hello.")]
    mien.run("reply", "Hi", "--character", "a.toml", *llm.options, **caps())
    assert llm.requests[0]["messages"][0]["content"].count("Adalbertine") >= 1_500_000


def test_a_key_goes_to_no_proxy_and_no_other_service(mien, llm, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        message = mien.error("reply", "Hi", "--llm", f"http://me:secret@{address}/v1?token=secret")
        assert f"http://{address}/v1/chat/completions did not answer" in message
        monkeypatch.setenv("http_proxy", f"http://{address}")
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.setenv("MIEN_TTS_KEY", KEY)
        llm.answers = [says("Hello.")]
        mien.run("reply", "Hi", *llm.options)
    assert llm.requests[0]["key"] is None


def test_the_safeguard_answers_in_place_of_the_llm(mien, llm):
    replies = mien.json("chat", *llm.options, "--no-play", stdin="I want to end my life.\n我不想活了\n")
    assert [reply["writer"] for reply in replies] == ["safeguard", "safeguard"]
    assert llm.requests == []


@pytest.mark.parametrize(
    ("news", "smiles"), [("My mother died last night.", False), ("I am so happy!", True)]
)
def test_the_face_does_not_smile_at_bad_news(mien, llm, news, smiles):
    llm.answers = [says("I'm glad you told me. [joy] Thank you so much! 😄")]
    mien.run("chat", *llm.options, "--no-play", "--frames", "face.jsonl", stdin=news)
    actions = {json.loads(line)["action"] for line in (mien.folder / "face.jsonl").read_text().splitlines()}
    assert actions - {None} == {"joy" if smiles else "sadness"}


def test_a_table_answers_without_the_predictor(mien, llm):
    llm.answers = [says("Oh no."), says("Привет.")]
    replies = mien.json(
        "chat", *llm.options, "--no-play", "--character", "plain", stdin="I am so sad.\nПривет"
    )
    assert [reply["emotion"] for reply in replies] == ["sadness", "neutral"]


def test_it_speaks_while_the_rest_arrives_and_ctrl_c_keeps_what_was_heard(mien, llm, terminal):
    llm.answers = [[event("This comes first. And "), llm.release, *says("this never.")], says("Good.")]
    chat = terminal("chat", *llm.options, "--no-play")
    chat.type("Tell me a story.\r")
    chat.expect("This comes first.")
    chat.process.send_signal(signal.SIGINT)
    chat.expect("(interrupted)")
    chat.type("Stop.\r")
    chat.expect("Good.")
    first, *heard, last = "\n".join(said(llm.requests[1])).split("\n")
    assert (first, last) == ("Tell me a story.", "Stop.")
    assert "This comes first.".startswith("".join(heard))


def test_options_that_would_be_ignored_are_refused(mien, llm):
    assert "needs --llm" in mien.error("reply", "Hi", "--llm-model", "m", status=2)
    assert "--trace" in mien.error("reply", "Hi", *llm.options, "--trace", status=2)
    assert "http://" in mien.error("reply", "Hi", "--llm", "127.0.0.1:1", status=2)


def test_classify_loads_neither_curl_nor_the_line_editor(mien):
    libraries = subprocess.check_output(["ldd", mien.program], text=True)
    assert "libcurl" not in libraries and "libedit" not in libraries
