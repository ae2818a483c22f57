import csv
import itertools
import json
import re
import subprocess
import sys

import pytest
from safetensors.numpy import load_file

THINGS = ["table", "garden", "lesson", "coat", "bridge", "soup", "letter", "film"]
POSTS = ["I saw the {}.", "Look at my {}.", "The {} is here.", "We had a {} once.", "Is that a {}?"]
REPLIES = {"joy": "What a wonderful {}!", "sadness": "I am sorry about the {}.", "neutral": "Which {}?"}


def settings(**sections):
    """model={"hidden": 8} gives --set model.hidden=8."""
    pairs = (f"{section}.{name}={value}" for section, own in sections.items() for name, value in own.items())
    return [word for pair in pairs for word in ("--set", pair)]


TRAINING = {"batch": 16, "learning_rate": 0.01, "threads": 1, "patience": 0}
SMALL_DESG = {"embedding": 32, "encoder": 24, "hidden": 48, "head": 48, "dropout": 0}
SMALL_DIALOGUE = {"hidden": 32, "dropout": 0}
COMMON_WORDS = {"min_count": 3}


def write(path, dialogues):
    path.parent.mkdir(exist_ok=True)
    turns = ([{"text": text, "label": label} for text, label in dialogue] for dialogue in dialogues)
    path.write_text("".join(json.dumps({"turns": own}) + "\n" for own in turns))


def pairs():
    for post, thing, (emotion, reply) in itertools.product(POSTS, THINGS, REPLIES.items()):
        yield [(post.format(thing), "neutral"), (reply.format(thing), emotion)]


def stories():
    """Only the first turn tells the last one's emotion. The numbers keep pairs from counting as leaks."""
    cases = itertools.product(range(5), THINGS, [("won", "joy"), ("lost", "sadness")])
    for number, (_, thing, (verb, emotion)) in enumerate(cases):
        yield [
            (f"I {verb} a {thing}.", "neutral"),
            (f"Go on {number}.", "neutral"),
            (REPLIES[emotion].format(thing), emotion),
        ]


def train(mien, architecture, updates, model, *options, **sections):
    files = ["--data", "talk.jsonl", "-o", "my.safetensors", "--architecture", architecture]
    done = mien.run(
        "train",
        *files,
        *settings(model=model, training=TRAINING | {"updates": updates}, **sections),
        *options,
    )
    return float(re.search(r"Perplexity on \d+ test pairs: (\S+)", done.stdout)[1])


def texts(mien, *args):
    return {
        reply["emotion"]: reply["text"] for reply in mien.json("reply", *args, "--model", "my.safetensors")
    }


@pytest.mark.parametrize("architecture", ["emoemb", "ecm", "emods", "desg"])
def test_it_learns_to_answer_the_post_in_the_emotion(mien, architecture):
    write(mien.folder / "talk.jsonl", pairs())
    (mien.folder / "words.csv").write_text("emotion,word\nhappy,wonderful\nsad,sorry\nsad,gloomy\n")
    assert train(mien, architecture, 200, SMALL_DESG, task={"lexicon": "words.csv"}) < 1.3
    written = texts(mien, "Look at my soup.", "--emotion", "all", "--search", "greedy")
    assert written == {emotion: reply.format("soup") for emotion, reply in REPLIES.items()}


@pytest.mark.parametrize("labels", [[], ["praise", "helping"]])
def test_a_few_dialogues_teach_the_shipped_model_new_words_and_set_replies(mien, labels):
    replies = {"Thanks for the {}!": "Zorblat loves you!", "Where is the {}?": "Ask at the quuxdesk."}
    rows = [
        {"post": post.format(thing), "response": reply} | ({"emotion": labels[index]} if labels else {})
        for thing in [*THINGS, "tea", "key", "map", "pen"]
        for index, (post, reply) in enumerate(replies.items())
    ]
    (mien.folder / "talk.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    done = mien.run("train", "--data", "talk.jsonl", "-o", "my.safetensors", "--threads", 1)
    assert "Starting from the shipped reply-en" in done.stderr
    assert "non-commercial" in mien.run("info", "my.safetensors").stdout
    emotion = ["--emotion", "helping"] if labels else []
    chat = ["chat", "--model", "my.safetensors", "--no-play", *emotion]
    said = mien.json(*chat, stdin="Where is the hat?\nWhere is the bus?\n")
    assert [turn["text"] for turn in said] == ["Ask at the quuxdesk."] * 2


def test_a_data_setting_applies_to_the_data_of_the_command_line(mien):
    script = "".join(f"A: Any {thing}?\nB: No {thing}.\nA: Pity.\nB: Yes, {thing}.\n\n" for thing in THINGS)
    (mien.folder / "talk.txt").write_text(script)
    (mien.folder / "held.txt").write_text("Hi.\tHello.\n")
    command = ["train", "--data", "talk.txt", "--validation", "held.txt", "-o", "my.safetensors"]
    command += ["--epochs", 1, "--threads", 1, *settings(model=SMALL_DESG)]
    assert "24 examples" in mien.run(*command).stderr
    assert "16 examples" in mien.run(*command, "--set", "data.replies=second_speaker").stderr


def test_a_middle_turn_counts_once_towards_the_vocabulary(mien):
    middles = ["Once.", "Twice.", "Twice."]
    write(mien.folder / "talk.jsonl", [[("Hi.", "joy"), (word, "joy"), ("Bye.", "fear")] for word in middles])
    write(mien.folder / "held.jsonl", [[("Bye.", "joy"), ("Hi.", "joy")]])
    files = ["--data", "talk.jsonl", "--validation", "held.jsonl", "-o", "my.safetensors"]
    mien.run("train", *files, "--epochs", 1, *settings(model=SMALL_DESG, vocabulary={"min_count": 2}))
    words = load_file(mien.folder / "my.safetensors")["vocabulary"].tobytes().decode().split()
    assert sorted(words) == [".", "bye", "hi", "twice"]


def test_a_second_stage_goes_on_from_the_first(mien):
    write(mien.folder / "talk.jsonl", pairs())
    first = train(mien, "seq2seq", 60, SMALL_DESG, vocabulary={"vectors": "glove"})
    (mien.folder / "my.safetensors").rename(mien.folder / "first.safetensors")
    task = {"start_from": "first.safetensors"}
    assert train(mien, "seq2seq", 1, {}, "--learning-rate", 1e-6, task=task) == pytest.approx(first, rel=0.02)
    assert (
        train(mien, "seq2seq", 60, {}, "--set", "training.optimizer=sgd", "--learning-rate", 0.1, task=task)
        < first
    )
    refusal = mien.run(
        "train",
        "--data",
        "talk.jsonl",
        "-o",
        "my.safetensors",
        "--architecture",
        "desg",
        *settings(task=task),
        status=1,
    )
    assert "it is a seq2seq" in refusal.stderr


@pytest.mark.parametrize("architecture", ["hred", "wseq", "dshred", "recosa"])
def test_each_baseline_learns_dialogue(mien, architecture):
    write(mien.folder / "talk.jsonl", stories())
    assert train(mien, architecture, 120, SMALL_DIALOGUE, vocabulary=COMMON_WORDS) < 1.8


def test_dialogcin_learns_the_emotion_from_an_earlier_turn(mien):
    write(mien.folder / "talk.jsonl", stories())
    train(mien, "dialogcin", 300, SMALL_DIALOGUE, "--learning-rate", 0.003, vocabulary=COMMON_WORDS)
    (scores,) = mien.json(
        "eval", "--data", "talk.jsonl", "--model", "my.safetensors", "--emotion", "auto", "--plain"
    )
    assert (
        scores["choice_macro_f1"] > 0.95 > 0.5 > max(scores["majority_macro_f1"], scores["repeat_macro_f1"])
    )
    history = ["I lost a coat.", "Go on."]
    assert texts(mien, *history, "--emotion", "joy", "--search", "greedy")["joy"].startswith(
        "What a wonderful"
    )
    assert texts(mien, *history, "--emotion", "sadness", "--search", "greedy")["sadness"].startswith(
        "I am sorry"
    )


def test_a_researcher_compares_models_on_their_own_splits_over_seeds(mien):
    dialogues = [[(f"{text} {number}", label) for text, label in pair] for number, pair in enumerate(pairs())]
    for offset, part in enumerate(["train", "validation", "test"]):
        write(mien.folder / "mine" / f"{part}.jsonl", dialogues[offset::4])
    command = [sys.executable, mien.root / "recipes" / "reproduce.py", "dialogcin", "--program", mien.program]
    command += [
        "--splits",
        "mine",
        "--models",
        "hred",
        "dialogcin:model.rounds=1",
        "--seeds",
        "1",
        "2",
        "--updates",
        "3",
    ]
    table = subprocess.check_output(
        [*command, *settings(model={"hidden": 8}, training={"threads": 1})], cwd=mien.folder, text=True
    )
    assert re.findall(r"^\| (\S+) \| [\d.]+ ± ", table, re.M) == ["hred", "dialogcin:model.rounds=1"]
    replies = sorted((mien.folder / "out" / "dialogcin").glob("*.replies.csv"))
    assert [len(list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))) for path in replies] == [
        30
    ] * 4
