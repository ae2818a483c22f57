import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import mien
import pytest

SAD = "My dog died yesterday. I am so sad."


def test_one_reply():
    reply = mien.reply(SAD)
    assert (reply.heard, reply.writer, reply.language, reply.interrupted) == ("sadness", "model", "en", False)
    assert str(reply) == reply.text != "" and reply.emotion != "joy" and reply.text in repr(reply)
    assert vars(pickle.loads(pickle.dumps(reply))) == vars(reply)
    assert mien.reply("我今天很高兴！").language == "zh"
    assert mien.reply("Guess what!", emotion="Happy").emotion == "joy"


def test_the_history_is_kept_saved_and_loaded(tmp_path):
    conversation = mien.Conversation()
    conversation.add("Hello, how are you?", own=True)
    reply = conversation.reply(SAD)
    history = conversation.history
    assert [(turn.text, turn.own) for turn in history] == [
        ("Hello, how are you?", True),
        (SAD, False),
        (reply.text, True),
    ]

    conversation.save(tmp_path / "talk.json")
    loaded, from_json = conversation.another(), mien.Conversation()
    assert loaded.history == []
    loaded.load(tmp_path / "talk.json")
    from_json.load_json(conversation.to_json())
    copies = [loaded, from_json, pickle.loads(pickle.dumps(conversation))]
    assert [each.history for each in copies] == [history] * 3
    assert len({each.reply("He was only three.").text for each in [conversation, *copies]}) == 1
    conversation.reset()
    assert conversation.history == []


def test_a_character_and_a_seed(tmp_path):
    (tmp_path / "ada.toml").write_text('name = "Ada"')
    assert "Ada" in mien.Conversation(tmp_path / "ada.toml").reply("What is your name?").text
    drawn = [mien.Conversation(seed=seed, temperature=1).reply(SAD).text for seed in (1, 1, 2, 3, 4)]
    assert drawn[0] == drawn[1] and len(set(drawn)) > 1


@pytest.mark.parametrize(
    ("call", "kind", "cause"),
    [
        (lambda talk: talk.reply(" "), mien.Error, "empty"),
        (lambda talk: talk.reply(None), TypeError, "must be a str, not None"),
        (lambda talk: talk.reply("\ud800"), ValueError, "lone surrogate"),
        (lambda talk: talk.reply("Hi", emotion="hungry"), mien.Error, "hungry"),
        (lambda talk: talk.reply("Hi", performer="arkit"), TypeError, "must be a Performer"),
        (lambda talk: talk.load("no such file.json"), mien.Error, "no such file.json"),
        (lambda talk: talk.load_json("{"), mien.Error, "JSON"),
        (lambda _: mien.Conversation(temperature=9), mien.UsageError, "temperature"),
        (lambda _: mien.Conversation(seed="1"), TypeError, "seed must be an int"),
    ],
)
def test_a_failure_leaves_the_history_alone(call, kind, cause):
    conversation = mien.Conversation()
    conversation.add("Hello.")
    with pytest.raises(kind, match=cause):
        call(conversation)
    assert [turn.text for turn in conversation.history] == ["Hello."]


def test_an_llm_is_performed_as_it_writes(llm):
    conversation = mien.Conversation(llm_url=llm.url, llm_model="m")
    performer = mien.Performer(silent=True)
    pieces, threads = [], set()

    def on_text(piece):
        pieces.append(piece)
        threads.add(threading.current_thread())
        if len(pieces) == 1:
            while not performer.next_frame():  # the first sentence begins before the server goes on
                pass
            llm.write("was a **good** dog.", None)

    llm.write("I am so sorry. He ")
    reply = conversation.reply(SAD, performer=performer, on_text=on_text)
    assert (reply.text, reply.writer) == ("I am so sorry. He was a good dog.", "llm")
    assert pieces == ["I am so sorry. He ", "was a **good** dog."] and threads == {threading.current_thread()}
    assert llm.requests[0]["model"] == "m" and llm.requests[0]["messages"][-1]["content"] == SAD

    assert conversation.interrupt() and reply.performance.wait().cancelled
    assert "dog" not in "".join(turn.text for turn in conversation.history[1:])
    assert pickle.loads(pickle.dumps(reply)).performance is None


def test_an_llm_is_stopped_by_an_interruption_or_a_callbacks_error(llm):
    conversation = mien.Conversation(llm_url=llm.url)
    llm.write("Well, ")
    assert conversation.reply("Hi", on_text=lambda _: conversation.interrupt()).interrupted
    llm.write(*["Well, "] * 50)  # the abandoned request may take some
    with pytest.raises(ZeroDivisionError):
        conversation.reply("Hi", on_text=lambda _: 1 / 0)


def test_an_llm_that_does_not_answer(mute_server):
    conversation = mien.Conversation(llm_url=mute_server, llm_timeout=0.2)
    with pytest.raises(mien.Error, match="timed out"):
        conversation.reply("Hi")
    assert conversation.history == []


def test_threads_take_turns_in_one_conversation():
    conversation = mien.Conversation()
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(conversation.reply, [SAD] * 16))
    assert [turn.own for turn in conversation.history] == [False, True] * 16
    assert sorted(turn.text for turn in conversation.history[1::2]) == sorted(map(str, replies))
