import csv
import json
import random
from xml.etree import ElementTree

import numpy as np
import ot
import pytest


def write_lines(path, records):
    path.write_text("".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records))


def read_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def dialogue(*turns, **fields):
    return {**fields, "turns": [turn if isinstance(turn, dict) else {"text": turn} for turn in turns]}


def said(speaker, label, text="Some words."):
    return {"text": text, "label": label, "speaker": speaker}


def test_stats_counts_lengths_and_distributions(mien, tmp_path):
    turns = [said("Ann", "Joy", "What a day!"), said("Bo", "joy", "你好吗？"), {"text": "Sit down."}]
    write_lines(tmp_path / "in.jsonl", [dialogue(*turns, topic="home"), {"text": "Hi."}, {"text": "hi"}])
    [stats] = mien.json("data", "stats", "in.jsonl")
    assert [stats[key] for key in ("records", "dialogues", "turns", "pairs", "tokens")] == [3, 1, 5, 2, 14]
    assert stats["tokens_per_turn"] == {"mean": 2.8, "min": 1, "median": 3, "p95": 4, "max": 4}
    assert (stats["labels"], stats["topics"], stats["duplicate_records"]) == ({"joy": 2}, {"home": 1}, 1)
    assert stats["sentence_types"] == {
        "declarative": 2,
        "exclamatory": 1,
        "imperative": 1,
        "interrogative": 1,
    }
    assert "joy" in mien.run("data", "stats", "in.jsonl").stdout


def test_a_typed_script_reads_as_dialogues_and_headlines_do_not(mien, tmp_path):
    script = "\nAnn: Hi, Bo.\nBo: Note: it rains.\n(thunder)\n \n\nBo：你好\r\nAnn:  Hello \nBo: Bye."
    (tmp_path / "talk.txt").write_text(script)
    done = mien.run("data", "clean", "talk.txt", "--keep-symbols")
    read = [json.loads(line)["turns"] for line in done.stdout.splitlines()]
    assert [[(turn["speaker"], turn["text"]) for turn in turns] for turns in read] == [
        [("Ann", "Hi, Bo."), ("Bo", "Note: it rains.")],
        [("Bo", "你好"), ("Ann", "Hello"), ("Bo", "Bye.")],
    ]
    assert "talk.txt:4: left out: line that names no speaker" in done.stderr
    assert mien.json("classify", "--input", "talk.txt")[1]["text"] == "Ann: Hi, Bo."
    (tmp_path / "news.txt").write_text("Paris: rain\nRome: sun\nOslo: snow\nRome: wind\n")
    assert mien.json("data", "stats", "news.txt")[0]["dialogues"] == 0


def test_clean_reports_what_each_rule_removed(mien, tmp_path):
    records = [
        dialogue("It costs $5 @ noon 😀", "他性格好，爱喝￥牛奶"),
        dialogue(said("A", "joy"), said("B", "joy"), said("C", "joy")),
        dialogue("Hello", "Oh SHIT!"),
        dialogue("Hello", "😀"),
        dialogue("word " * 513, "ok"),
        dialogue("word " * 512, "Scunthorpe"),
    ]
    write_lines(tmp_path / "in.jsonl", records)
    [report] = mien.json("data", "clean", "in.jsonl", "-o", "out.jsonl", "--removed", "removed.jsonl")
    assert report["removed"] == {
        "speakers": 1,
        "profanity": 1,
        "only_symbols": 1,
        "length": 1,
        "duplicate": 0,
    }
    assert (report["read"], report["kept"], report["symbols"]) == (6, 2, 4)
    assert read_lines(tmp_path / "out.jsonl")[0] == dialogue("It costs 5 noon", "他性格好，爱喝牛奶")
    assert read_lines(tmp_path / "removed.jsonl")[2] == records[3]


def test_clean_takes_the_users_list_and_a_pipe(mien, tmp_path):
    (tmp_path / "list.txt").write_text("darn it\n")
    done = mien.run(
        "data", "clean", "-", "--profanity", "list.txt", "--unique", stdin="Darn it!\nshit\nShit.\n"
    )
    assert [json.loads(line)["text"] for line in done.stdout.splitlines()] == ["shit"]
    assert "darn it" in done.stderr


@pytest.mark.parametrize("name", ["copy.jsonl", "copy.csv", "copy.tsv", "copy.xlsx"])
def test_what_is_written_reads_back_whole(mien, tmp_path, name):
    first = {"text": 'a, "b"\nc', "labels": ["joy", "love"], "intensities": [0.9, 0.3], "speaker": "安"}
    second = {"text": "1+1=2", "labels": ["anger"], "act": "inform"}
    records = [
        dialogue(first, second, id="d1", topic="work", split="test"),
        {"id": "007", "text": "^_^ alone"},
    ]
    write_lines(tmp_path / "in.jsonl", records)
    mien.run("data", "clean", "in.jsonl", "--keep-symbols", "-o", name)
    mien.run("data", "clean", name, "--keep-symbols", "-o", "back.jsonl")
    assert read_lines(tmp_path / "back.jsonl") == records


def test_tables_keep_formulas_as_text_and_dialogues_apart(mien, tmp_path):
    write_lines(tmp_path / "in.jsonl", [dialogue("=HYPERLINK(1)", "b", id="1"), dialogue("c", "d", id="1")])
    mien.run("data", "clean", "in.jsonl", "--keep-symbols", "-o", "out.csv")
    with open(tmp_path / "out.csv", encoding="utf-8-sig", newline="") as file:
        assert not next(csv.DictReader(file))["text"].startswith("=")
    assert mien.json("data", "stats", "out.csv")[0]["dialogues"] == 2


def test_bad_input_leaves_every_file_as_it_was(mien, tmp_path):
    (tmp_path / "corpus").mkdir()
    (tmp_path / "corpus/in.jsonl").write_text('{"text": "fine"}\n{"text": \n')
    (tmp_path / "out.jsonl").write_text("precious")
    assert "in.jsonl:2" in mien.error("data", "clean", "corpus/in.jsonl", "-o", "out.jsonl")
    assert "also an input" in mien.error("data", "clean", "corpus", "-o", "corpus/in.jsonl", status=2)
    assert (tmp_path / "out.jsonl").read_text() == "precious"


@pytest.mark.parametrize(
    ("ratios", "sizes"),
    [("8:1:1", [160, 20, 20]), ("9:0.5:0.5", [180, 10, 10]), ("1v1", [100, 100]), ("4v1", [160, 40])],
)
def test_split_follows_the_ratios_and_the_seed(mien, tmp_path, ratios, sizes):
    rows = "text,label\n" + "".join(f"text {row},{'joy' if row % 5 else 'fear'}\n" for row in range(200))
    (tmp_path / "in.csv").write_text(rows)
    report = mien.json("data", "split", "in.csv", "--ratios", ratios, "-o", "a")
    assert [part["records"] for part in report] == sizes
    test = read_lines(tmp_path / "a/test.jsonl")
    assert sum(record["label"] == "fear" for record in test) == sizes[-1] / 5
    mien.run("data", "split", "-", "--format", "csv", "--ratios", ratios, "-o", "b", stdin=rows)
    mien.run("data", "split", "in.csv", "--ratios", ratios, "--seed", 2, "-o", "c")
    assert read_lines(tmp_path / "b/test.jsonl") == test != read_lines(tmp_path / "c/test.jsonl")


def test_split_keeps_official_splits_without_their_leaks(mien, tmp_path):
    write_lines(tmp_path / "test.jsonl", [dialogue("Hi!", "Hello.", "x")])
    write_lines(tmp_path / "train.jsonl", [dialogue("hi", "hello"), dialogue("hi", "hello", "a", "b")])
    train, test = mien.json("data", "split", "train.jsonl", "test.jsonl", "--keep-splits", "-o", "parts")
    assert (train["records"], train["removed"], train["shortened"], test["records"]) == (1, 1, 1, 1)
    assert read_lines(tmp_path / "parts/train.jsonl") == [dialogue("a", "b", split="train")]


def test_split_refuses_to_leave_an_old_part_beside_new_ones(mien, tmp_path):
    (tmp_path / "in.csv").write_text("text,label\n" + "".join(f"text {row},joy;love\n" for row in range(10)))
    assert mien.json("data", "split", "in.csv", "--each-label", "-o", "parts")[0]["records"] == 16
    assert "validation.jsonl" in mien.error("data", "split", "in.csv", "--ratios", "4v1", "-o", "parts")
    assert "not a ratio" in mien.error("data", "split", "in.csv", "--ratios", "most", "-o", "x", status=2)


def test_label_tells_the_four_sentence_types(mien):
    expected = {
        "I don't know.": "declarative",
        "Don't know yet.": "declarative",
        "Is it far?": "interrogative",
        "where do you live": "interrogative",
        "Oh, just close the door!": "imperative",
        "What a view": "exclamatory",
        "别人都走了。": "declarative",
        "你吃饭了吗": "interrogative",
        "请坐。": "imperative",
        "太美了！": "exclamatory",
    }
    done = mien.run("data", "label", "-", "--format", "lines", "--only", "types", stdin="\n".join(expected))
    assert {row["text"]: row["act"] for row in map(json.loads, done.stdout.splitlines())} == expected


def test_label_adds_emotions_and_keeps_those_that_are_there(mien, tmp_path):
    (tmp_path / "in.csv").write_text("text,label\nI am so happy today!,\nI am so happy!,fear\n")
    for flags, labels in ([], ["joy", "fear"]), (["--overwrite"], ["joy", "joy"]):
        mien.run("data", "label", "in.csv", "--labels", "ekman", "-o", "out.jsonl", *flags)
        assert [record["label"] for record in read_lines(tmp_path / "out.jsonl")] == labels


def test_lexicon_lists_the_words_that_mark_each_label(mien, tmp_path):
    texts = ["the sunshine today!,happy", "the funeral today.,sad", "the bus today,neutral"]
    rows = "".join(f"{day} {text}\n" for day in range(10) for text in texts)
    (tmp_path / "in.csv").write_text("text,label\n" + rows)
    words = mien.json("data", "lexicon", "in.csv", "--labels", "ekman")
    assert [(row["label"], row["word"]) for row in words] == [("joy", "sunshine"), ("sadness", "funeral")]


def test_patterns_count_replies_of_the_other_speaker(mien, tmp_path):
    turns = [said("A", "joy"), said("B", "<b>"), said("B", "joy"), said("A", "joy"), said("B", "joy")]
    write_lines(tmp_path / "in.jsonl", [dialogue(*turns)])
    rows = mien.json("data", "patterns", "in.jsonl", "--svg", "map.svg")
    assert rows[1] == {"emotion": "joy", "pairs": 3, "replies": {"<b>": 1, "joy": 2}}
    assert "<b>" in ElementTree.parse(tmp_path / "map.svg").getroot().itertext()


def test_vectors_are_trained_written_and_read_back(mien, tmp_path):
    (tmp_path / "in.txt").write_text("the cat sat.\nthe cat ran!\nthe dog\n")
    mien.run("data", "vectors", "in.txt", "--dimension", 5, "-o", "v.txt")
    lines = (tmp_path / "v.txt").read_text().splitlines()
    assert [(line.split()[0], len(line.split())) for line in lines] == [("the", 6), ("cat", 6)]
    cut = mien.run("data", "vectors", "-", "--from", "v.txt", "--header", stdin="a cat\n")
    assert cut.stdout.splitlines() == ["1 5", lines[1]]


def test_distances_agree_with_pot(mien, tmp_path):
    vectors = np.random.default_rng(1).normal(size=(200, 50)).astype(np.float32).astype(float)
    (tmp_path / "v.txt").write_text("".join(f"w{i} {' '.join(map(str, v))}\n" for i, v in enumerate(vectors)))
    draw = random.Random(1)
    texts = [draw.choices(range(200), k=length) for length in [1, 2, 5, 5, 12, 16, 17, 30, 70, 250] * 3]
    (tmp_path / "in.txt").write_text("".join(" ".join(f"w{word}" for word in text) + "\n" for text in texts))

    def pot(first, second):
        (a, a_counts), (b, b_counts) = (np.unique(text, return_counts=True) for text in (first, second))
        costs = np.linalg.norm(vectors[a, None] - vectors[b], axis=2)
        return ot.emd2(a_counts / len(first), b_counts / len(second), costs)

    rows = mien.json("data", "distances", "in.txt", "--seeds", "in.txt", "--vectors", "v.txt")
    expected = [[pot(text, seed) for seed in texts] for text in texts]
    np.testing.assert_allclose([row["distances"] for row in rows], expected, rtol=0, atol=1e-5)


@pytest.mark.parametrize("subcommand", ["clean", "label", "split"])
def test_other_columns_are_carried_along(mien, tmp_path, subcommand):
    (tmp_path / "in.csv").write_text('Stars,text,mood,label,,Stars\n5,I love it,calm,joy,"a, b",4\n')
    output = ["-o", ".", "--to", "csv", "--ratios", "1:0"] if subcommand == "split" else ["-o", "train.csv"]
    mien.run("data", subcommand, "in.csv", "--label-column", "mood", *output)
    with (tmp_path / "train.csv").open(encoding="utf-8-sig") as file:
        [row] = csv.DictReader(file)
    others = {"Stars": "5", "source_label": "joy", "column 5": "a, b", "Stars (6)": "4"}
    assert row["label"] == "calm" and dict(list(row.items())[8:]) == others


def test_other_keys_keep_their_values_and_become_columns(mien, tmp_path):
    records = [
        {"text": "Fine.", "stars": 4.5, "user": None},
        dialogue({"text": "Hi.", "at": [1, {"x": 2}]}, {"text": "Hello.", "seen": True}, at="home"),
    ]
    write_lines(tmp_path / "in.jsonl", records)
    mien.run("data", "clean", "in.jsonl", "-o", "out.jsonl")
    assert read_lines(tmp_path / "out.jsonl") == [
        {"text": "Fine.", "stars": 4.5, "source_user": None},
        {"turns": records[1]["turns"], "dialogue_at": "home"},
    ]
    mien.run("data", "clean", "in.jsonl", "-o", "out.tsv")
    with (tmp_path / "out.tsv").open() as file:
        assert [row[8:] for row in csv.reader(file, delimiter="\t")] == [
            ["stars", "source_user", "at", "dialogue_at", "seen"],
            ["4.5", "", "", "", ""],
            ["", "", '[1,{"x":2}]', "home", ""],
            ["", "", "", "", "true"],
        ]
