import csv
import json
import re
import wave

import pytest

EKMAN = ["anger", "disgust", "fear", "joy", "sadness", "surprise", "neutral"]


def test_chat_hears_answers_speaks_and_moves(mien):
    lines = "My dog died yesterday.\n\nI got the job, I am so happy!"
    turns = mien.json("chat", "--no-play", "--wav", "chat.wav", "--frames", "chat.csv", stdin=lines)
    assert [(turn["heard"], turn["emotion"]) for turn in turns] == [("sadness", "sadness"), ("joy", "joy")]
    faces = mien.json("classify", "--labels", "ekman", *(turn["text"] for turn in turns))
    assert [face["label"] for face in faces] == ["sadness", "joy"]

    with wave.open(str(mien.folder / "chat.wav")) as sound:
        seconds = sound.getnframes() / sound.getframerate()
    with open(mien.folder / "chat.csv") as file:
        header, *frames = csv.reader(file)
    assert len(header) == 13
    assert seconds > 2
    assert len(frames) / 60 == pytest.approx(seconds, abs=1 / 60)
    assert frames[0][1:] == frames[-1][1:] != frames[40][1:]


def test_chat_without_a_sound_card_says_so_once(mien, monkeypatch):
    monkeypatch.setenv("SDL_AUDIODRIVER", "absent")
    done = mien.run("chat", stdin="Hello.\nHow are you?\n")
    assert len(done.stdout.splitlines()) == 2
    assert len(done.stderr.splitlines()) == 1


def test_chat_goes_on_after_a_bad_line(mien):
    lines = b"caf\xe9\n" + b"a" * 10_000_000 + "\nМне грустно\nGood morning!\n".encode()
    done = mien.run("chat", "--no-play", "--json", stdin=lines, status=1)
    assert json.loads(done.stdout)["text"]
    bad_bytes, too_long, language = done.stderr.splitlines()
    assert "input:1:" in bad_bytes and "UTF-8" in bad_bytes
    assert "input:2:" in too_long and "limit" in too_long
    assert "language" in language


def test_replies_are_written_normally_in_every_emotion(mien):
    replies = mien.json("reply", "We are going to the beach tomorrow.", "--emotion", "all", "-n", 3)
    assert [reply["emotion"] for reply in replies] == [emotion for emotion in EKMAN for _ in range(3)]
    assert len({reply["text"] for reply in replies}) >= 18
    for reply in replies:
        assert re.fullmatch(r"[A-Z][^<>]*[.!?]", reply["text"])
        assert not re.search(r" [.,!?]|\bi\b|[.!?] [a-z]", reply["text"])


def test_reply_takes_synonyms_and_files(mien):
    (mien.folder / "posts.txt").write_text("I passed my exam.\n?!\n")
    replies = mien.json("reply", "--input", "posts.txt", "--emotion", "HAPPY")
    assert [reply["emotion"] for reply in replies] == ["joy", "joy"]


def test_reply_answers_a_huge_line(mien):
    assert len(mien.json("reply", "--input", "-", stdin="It was a long day. " * 550_000)) == 1


def test_reply_names_the_cause(mien):
    assert "empty" in mien.error("reply", " ")
    assert "UTF-8" in mien.error("reply", b"\xff")
    assert "choose from anger" in mien.error("reply", "Hi", "--emotion", "peckish")
    assert "not a reply model" in mien.error("reply", "Hi", "--model", "classifier")
    assert "no such file" in mien.error("chat", "--model", "absent.safetensors")
    assert "--input" in mien.error("reply", status=2)


def test_info_help_and_version(mien):
    cards = {card["name"]: card for card in mien.json("info")}
    assert "non-commercial" in cards["reply-en"]["licence"]
    assert any("GoEmotions" in source for source in cards["classifier"]["sources"])
    assert re.fullmatch(r"mien \d+\.\d+\.\d+\n", mien.run("--version").stdout)
    for command in ["chat", "classify", "say", "reply", "data", "train", "eval", "info"]:
        assert f"Examples:\n  mien {command}" in mien.run(command, "--help").stdout
    assert "unknown command" in mien.error("dance", status=2)
