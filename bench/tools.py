"""Times the commands that only the command line has, on a small input, a large one and ten times that."""

import csv
import json
import shutil
from pathlib import Path

import openpyxl
from harness import Bench, duration
from tables import print_table

SIZES = (200, 5_000, 50_000)
# IN is a folder of inputs, and OUT an empty one.
COMMANDS = {
    "classify, CSV to CSV": "classify --input IN/texts.csv --column text --output OUT/a.csv",
    "classify, workbook to workbook": "classify --input IN/texts.xlsx --column text --output OUT/a.xlsx",
    "data stats": "data stats IN/texts.csv",
    "data clean": "data clean IN/pairs.jsonl --output OUT/a.jsonl",
    "data split": "data split IN/texts.csv --output OUT/parts",
    "data label": "data label IN/pairs.jsonl --labels ekman --output OUT/a.jsonl",
    "data lexicon": "data lexicon IN/texts.csv --output OUT/a.csv",
    "data vectors": "data vectors IN/texts.csv --dimension 50 --output OUT/a.txt",
    "eval, a classifier": "eval --data IN/texts.csv --model classifier --labels ekman",
    "eval, replies from a file": "eval --data IN/pairs.jsonl --task reply --outputs IN/replies.txt",
    "train, one epoch": "train --data IN/texts.csv --set training.epochs=1 --output OUT/a.safetensors",
}


def write_inputs(bench: Bench, language: str, size: int, folder: Path) -> None:
    """A number makes each row different, where the corpus has too few lines."""
    texts = [f"{text} {number}" for number, text in enumerate(bench.untuned(language, size))]
    results = bench.json_lines(
        "classify", "--input", "-", "--format", "lines", "--labels", "ekman", lines=texts
    )
    rows = [("text", "label"), *((result["text"], result["label"]) for result in results)]
    with (folder / "texts.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in rows:
        sheet.append(row)
    book.save(folder / "texts.xlsx")
    pairs = [{"post": texts[index - 1], "response": text} for index, text in enumerate(texts)]
    (folder / "pairs.jsonl").write_text("".join(json.dumps(pair) + "\n" for pair in pairs))
    (folder / "replies.txt").write_text("".join(f"{text}\n" for text in reversed(texts)), encoding="utf-8")


def tools(bench: Bench) -> None:
    inputs, outputs = bench.cache / "in", bench.cache / "out"
    inputs.mkdir(exist_ok=True)
    costs = {}
    for language in ("en", "zh"):
        for size in SIZES:
            write_inputs(bench, language, size, inputs)
            for name, line in COMMANDS.items():
                shutil.rmtree(outputs, ignore_errors=True)
                outputs.mkdir()
                words = [
                    word.replace("IN/", f"{inputs}/").replace("OUT/", f"{outputs}/") for word in line.split()
                ]
                costs[name, language, size] = bench.cost(bench.mien(*words))
    rows = [
        [
            f"`{name}`",
            *(" / ".join(duration(costs[name, at, size].seconds) for at in ("en", "zh")) for size in SIZES),
            " / ".join(f"{costs[name, at, SIZES[-1]].megabytes:.0f}" for at in ("en", "zh")),
        ]
        for name in COMMANDS
    ]
    header = ["", *(f"{size:,} rows" for size in SIZES), "Peak of the last, MB"]
    print_table("The other commands", "English / Chinese; a whole process, on all cores.", header, rows)
