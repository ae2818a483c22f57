"""Each stated limit, and inputs of odd shapes, under caps on processor time and memory."""

import json
import wave
import zipfile

import pytest
from capped import caps

KIB, MIB = 1 << 10, 1 << 20
SAY = ["say", "Hello there.", "--no-play"]
STATS = ["data", "stats"]


@pytest.fixture
def write(mien):
    def write(name, text):
        (mien.folder / name).parent.mkdir(exist_ok=True)
        (mien.folder / name).write_text(text)
        return name

    yield write
    for path in mien.folder.iterdir():  # pytest would keep them
        if path.is_file():
            path.unlink()


def filled(size, start, end, filler="a"):
    return start + filler * (size - len(start) - len(end)) + end


def numbered(pattern, count, separator=""):
    return separator.join(pattern.replace("#", str(number)) for number in range(count))


def toml(kind, text):
    return f"format = 'mien-{kind}'\nversion = 1\n{text}"


def rig(channels, more=""):
    channel = "[[channels]]\nname = 'channel#'\nmin = 0\nmax = 1\nrest = 0\nspeed = 9\nmoves = {smile = 1}\n"
    return toml("rig", numbered(channel, channels) + more)


def conversation(size):
    return filled(
        size, '{"format":"mien-conversation","version":1,"turns":[{"speaker":"user","text":"', '"}]}'
    )


# The limit, the file's name, its text for a size, the command, and the refusal.
LIMITS = {
    "line": (16 * MIB, "a.txt", lambda n: ("hi, " * n)[:n], ["classify", "-i"], "16 MiB"),
    "row": (16 * MIB, "a.csv", lambda n: "id,text\n" + filled(n, '1,"', '"'), STATS, "16 MiB"),
    "JSON line": (16 * MIB, "a.jsonl", lambda n: filled(n, '{"text":"', '"}'), STATS, "16 MiB"),
    "JSON record": (16 * MIB, "a.json", lambda n: "[" + filled(n, '{"text":"', '"}') + "]", STATS, "16 MiB"),
    "cells": (
        16384,
        "a.csv",
        lambda n: "text," + numbered("c#", n - 1, ",") + ("\nHi" + ",1" * (n - 1)) * 20,
        ["classify", "-i"],
        "16384 cells",
    ),
    "nesting": (
        64,
        "a.jsonl",
        lambda n: '{"text":"Hi","a":' + "[" * (n - 1) + "]" * (n - 1) + "}",
        STATS,
        "64",
    ),
    "sheet's rows": (
        1 << 20,
        "a.csv",
        lambda n: "text\n" + "\n" * (n - 2) + "Hi\n",
        ["classify", "-o", "out.xlsx", "-i"],
        "1048576 rows",
    ),
    "sheet's cell": (32767, "a.txt", lambda n: "好" * n, ["classify", "-o", "out.xlsx", "-i"], "32767"),
    "lexicon's labels": (
        256,
        "a.csv",
        lambda n: "text,label\n" + numbered("word#,label#\n", n),
        ["data", "lexicon"],
        "256 different",
    ),
    "measured labels": (
        1000,
        "a.csv",
        lambda n: "text,label\n" + numbered("word#,label#\n", n),
        ["eval", "--outputs", "a.csv", "--data"],
        "1000 different",
    ),
    "label set": (
        1000,
        "a.toml",
        lambda n: "labels = ['joy'," + numbered("'label#'", n - 1, ",") + "]",
        ["classify", "Hi", "--labels"],
        "1000",
    ),
    "channels": (1024, "a.toml", rig, [*SAY, "--rig"], "1024 channels"),
    "bones": (
        1024,
        "a.toml",
        lambda n: rig(1, "[bones]\n" + numbered("b# = [0, 0, 0]\n", n)),
        [*SAY, "--rig"],
        "1024 bones",
    ),
    "conversation": (16 * MIB, "a.json", conversation, ["reply", "Hi", "--load"], "limit"),
}


@pytest.mark.parametrize("what", LIMITS)
def test_a_file_at_the_limit_is_read_and_one_past_it_refused(mien, write, what):
    limit, name, text, command, refusal = LIMITS[what]
    assert mien.run(*command, write(name, text(limit)), **caps()).returncode == 0
    assert refusal in mien.error(*command, write(name, text(limit + 1)), **caps())


@pytest.mark.parametrize(
    ("command", "refusal"),
    [
        (["classify", "--input"], "16 MiB"),
        ([*STATS, "--format", "csv"], "16 MiB"),
        ([*STATS, "--format", "nlpcc"], "256 MiB"),
        ([*STATS, "--format", "chatterbot"], "256 MiB"),
        (["data", "vectors", "--from"], "16 MiB"),
        (["reply", "Hi", "--load"], "limit"),
        ([*SAY, "--styles"], "limit"),
    ],
)
def test_an_endless_file_is_refused(mien, command, refusal):
    assert refusal in mien.error(*command, "/dev/zero", **caps())


def test_a_quote_that_never_closes_is_refused(mien, write):
    assert "16 MiB" in mien.error(*STATS, write("a.csv", 'id,text\n1,"' + "Hi\n" * 6 * MIB), **caps())


@pytest.mark.parametrize(("parts", "refusal"), [(10_001, "unknown key"), (400_000, "10000 dots")])
def test_a_key_of_many_parts_is_refused(mien, write, parts, refusal):
    key = ".".join("a" * parts)
    assert refusal in mien.error(*SAY, "--rig", write("a.toml", toml("rig", f"{key} = 1")), **caps())


def test_a_workbook_that_unpacks_too_far_is_refused(mien):
    mien.run("classify", "Hi", "-o", "a.xlsx")

    def padded(size):
        with (
            zipfile.ZipFile(mien.folder / "a.xlsx") as plain,
            zipfile.ZipFile(mien.folder / "b.xlsx", "w", zipfile.ZIP_DEFLATED) as bomb,
        ):
            for name in plain.namelist():
                bomb.writestr(name, plain.read(name).ljust(size if "sheet1" in name else 0))
        return "b.xlsx"

    assert mien.json(*STATS, padded(64 * MIB), **caps(megabytes=256))[0]["records"] == 1
    assert "200 times" in mien.error(*STATS, padded(64 * MIB + 1), **caps(megabytes=256))


def test_a_recording_has_half_an_hour(mien):
    def recording(seconds):
        with wave.open(str(mien.folder / "a.wav"), "wb") as file:
            file.setparams((1, 1, 8000, 0, "NONE", ""))
            file.writeframes(b"\x20\xe0" * 4000 * seconds)
        return "a.wav"

    assert mien.json(*SAY, "--audio", recording(1800), **caps())[0]["end"] > 1790
    assert "30 minutes" in mien.error(*SAY, "--audio", recording(1801), **caps())


def test_a_line_of_chat_has_256_kib(mien):
    assert len(mien.json("chat", "--no-play", stdin="Hi. " * 64 * KIB + "\n", **caps())) == 1
    assert "256 KiB" in mien.error("chat", "--no-play", stdin="Hi. " * 64 * KIB + "x\n", **caps())


def test_there_are_32_outputs(mien):
    outputs = [f"--send={number}.csv" for number in range(33)]
    mien.run(*SAY, *outputs[:32], **caps())
    assert len(list(mien.folder.iterdir())) == 32
    assert "at most 32" in mien.error(*SAY, *outputs, status=2)


def test_there_are_100_replies(mien):
    assert 50 < len(mien.json("reply", "I got the job!", "-n", 100, **caps())) <= 100
    assert "100" in mien.error("reply", "Hi", "-n", 101, status=2)


def test_word_movers_distance_takes_1024_different_words(mien, write):
    vectors = "".join(f"w{number} {number % 31} {number % 37} {number % 41}\n" for number in range(2049))
    seeds = " ".join(f"w{number}" for number in range(1025, 2049))
    command = ["data", "distances", "--vectors", write("v.txt", vectors), "--seeds", write("s.txt", seeds)]
    assert float(mien.run(*command, write("a.txt", numbered("w# ", 1024)), **caps()).stdout) > 0
    assert "1024 at most" in mien.error(*command, write("a.txt", numbered("w# ", 1025)), **caps())


TEXTS = {
    "one word": "ab" * MIB,
    "one run of Chinese": "我很开心" * 200_000,
    "combining marks": "a" + "\u0301\u0316" * 500_000,
    "brackets": "[(" * MIB,
    "abbreviations": "a. " * 500_000,
}


@pytest.mark.parametrize("shape", TEXTS)
@pytest.mark.parametrize("command", [["classify", "--explain"], STATS, ["reply"]], ids=lambda words: words[0])
def test_a_text_of_any_shape_takes_linear_time(mien, write, command, shape):
    assert (
        len(mien.json(*command, "--input", write("a.txt", TEXTS[shape]), "--format", "lines", **caps())) == 1
    )


def turns(count):
    return json.dumps(
        {"turns": [{"text": f"Word {n}.", "speaker": f"s{n}", "label": "joy"} for n in range(count)]}
    )


CORPORA = {
    "turns": ("a.jsonl", lambda: turns(150_000)),
    "keys": ("a.jsonl", lambda: '{"text":"Hi",' + numbered('"key#":1', 200_000, ",") + "}"),
    "labels": ("a.csv", lambda: "text,label\n" + numbered("word#,label#\n", 200_000)),
    "labels of one text": ("a.csv", lambda: 'text,label\nHi,"' + numbered("label#", 200_000, ",") + '"'),
    "stray quotes": ("a.tsv", lambda: "text\tnote\n" + numbered('a#"\t"b\n', 100_000)),
}


@pytest.mark.parametrize("shape", CORPORA)
def test_a_corpus_of_any_shape_takes_linear_time(mien, write, shape):
    name, text = CORPORA[shape]
    write(name, text())
    [cleaned] = mien.json("data", "clean", name, "--unique", "--max-speakers", 0, "-o", "out.jsonl", **caps())
    assert cleaned["kept"] == mien.json(*STATS, "out.jsonl", **caps())[0]["records"] > 0


def test_a_long_action_plays_on_the_largest_rig(mien, write):
    keyframes = ",".join(f"[{number / 100}, 1]" for number in range(300_000))
    write(
        "joy.toml",
        toml(
            "action",
            f"[controls]\nsmile = [{keyframes}]\n[channels]\n{numbered('channel# = 1', 1024, chr(10))}",
        ),
    )
    files = ["--actions", ".", "--rig", write("rigs/a.toml", rig(1024))]
    assert len(mien.json("say", "Hello there. " * 3, "--emotion", "joy", "--no-play", *files, **caps())) == 3
