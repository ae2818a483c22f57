"""Files of each format version must keep working. Those in tests/data/formats are never changed: a new
version adds files. The two models learnt a few made-up sentences about tables, soups and films."""

import json
import re
from pathlib import Path

import pytest
from performing import read_frames

FORMATS = Path(__file__).parents[1] / "data" / "formats"


def test_a_classifier_gives_the_scores_that_it_gave(mien):
    texts = ["a lovely film", "a grim film", "a round table"]
    results = mien.json("classify", *texts, "--model", FORMATS / "classifier-1.safetensors")
    assert [result["label"] for result in results] == ["joy", "sadness", "neutral"]
    scores = {"joy": 0.00996, "neutral": 0.98866, "sadness": 0.00138}
    assert results[2]["scores"] == pytest.approx(scores, abs=0.002)


def test_a_reply_model_gives_the_replies_that_it_gave(mien):
    options = ["--model", FORMATS / "reply-1.safetensors", "--emotion", "all", "--search", "greedy"]
    assert {reply["emotion"]: reply["text"] for reply in mien.json("reply", "I saw the film.", *options)} == {
        "joy": "What a wonderful thing!",
        "neutral": "Tell me more.",
        "sadness": "I am sorry to hear that.",
    }


def test_a_conversation_is_read_whole(mien):
    mien.run("chat", "--no-play", "--load", FORMATS / "conversation-1.json", "--save", "again.json")
    old, new = FORMATS / "conversation-1.json", mien.folder / "again.json"
    assert json.loads(new.read_text()) == json.loads(old.read_text())


def test_an_action_moves_a_rig(mien):
    files = ["--rig", FORMATS / "rig-1.toml", "--actions", FORMATS / "actions-1", "--frames", "out.csv"]
    [sentence] = mien.json("say", "Ahoy, all of you on that raft.", "--intensity", 1, "--no-play", *files)
    frames = read_frames(mien.folder / "out.csv")
    assert sentence["action"] == "greet" and list(frames) == ["time", "jaw", "pan", "lamp"]
    assert frames["jaw"].max() > 10 and frames["pan"].max() > 18 and frames["lamp"].max() == 80


def test_a_character_keeps_its_ways(mien):
    options = ["--character", FORMATS / "character-1.toml", "--no-play", "--frames", "out.csv"]
    name, news, alarm = mien.json(
        "chat", *options, stdin="你叫什么名字？\nI am so happy!\nI want to kill myself.\n"
    )
    assert "艾达" in name["text"] and news["emotion"] == "anger" and "harbour's doctor" in alarm["text"]
    assert "lamp" in read_frames(mien.folder / "out.csv")


def test_styles_change_the_voice(mien):
    say = ["say", "It is all over now.", "--emotion", "sadness", "--intensity", 1, "--no-play"]
    assert mien.json(*say, "--styles", FORMATS / "styles-1.toml")[0]["end"] > 1.2 * mien.json(*say)[0]["end"]


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("classifier-1.safetensors", ["classify", "Hi", "--model", "newer.safetensors"]),
        ("reply-1.safetensors", ["reply", "Hi", "--model", "newer.safetensors"]),
        ("conversation-1.json", ["chat", "--no-play", "--save", "newer.json"]),
        ("rig-1.toml", ["say", "Hi", "--no-play", "--rig", "newer.toml"]),
        ("actions-1/greet.toml", ["say", "Hi", "--no-play", "--actions", "."]),
        ("character-1.toml", ["reply", "Hi", "--character", "newer.toml"]),
        ("styles-1.toml", ["say", "Hi", "--no-play", "--styles", "newer.toml"]),
    ],
)
def test_a_newer_version_is_refused_and_left_alone(mien, name, command):
    newer = re.sub(rb'(version[ =:"]+)1', rb"\g<1>9", (FORMATS / name).read_bytes(), count=1)
    path = (mien.folder / "newer").with_suffix(Path(name).suffix)
    path.write_bytes(newer)
    message = mien.error(*command)
    assert path.name in message and re.search("version (is )?9.*(newer|update) Mien", message)
    assert path.read_bytes() == newer
