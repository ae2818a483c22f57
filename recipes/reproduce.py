#!/usr/bin/env python3
"""Reproduces the papers' classifier comparisons with Mien's own commands, and prints them as Markdown.

    recipes/reproduce.py trigger --data-dir corpora
    recipes/reproduce.py desg-table2 --data-dir corpora

Models that are already in the output folder are not trained again.
"""

import argparse
import json
import statistics
import subprocess
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

RECIPES = Path(__file__).resolve().parent

# From the papers' text. Their macro-F1 is the harmonic mean of macro precision and macro recall.
TRIGGER_PAPER = {  # micro-F1, macro-F1
    ("1v1", "wmd"): ("0.23", "0.31"),
    ("1v1", "cnn_lstm"): ("0.350", "0.23"),
    ("1v1", "cnn"): ("over 0.30", "0.232"),
    ("1v1", "lstm"): ("over 0.30", "0.244"),
    ("4v1", "wmd"): ("0.367", "0.31"),
    ("4v1", "cnn_lstm"): ("0.366", "0.29"),
    ("4v1", "cnn"): ("as 1v1", "0.236"),
    ("4v1", "lstm"): ("as 1v1", "0.254"),
}
DESG_PAPER = {"bilstm": 0.635, "lstm": 0.597, "rnn": 0.572, "lexicon": 0.453}

# A robot introduces itself: each sentence with the emotion that a script would set.
SCRIPT = [
    ("大家好，我是一个会说话的机器人。", "neutral"),
    ("今天见到你们，我真的太开心了！", "joy"),
    ("我的脸和身体里一共有十二个马达。", "neutral"),
    ("哇，没想到来了这么多人！", "surprise"),
    ("第一次上台，我有点害怕。", "fear"),
    ("上次有人拔了我的电源，真是气死我了。", "anger"),
    ("我最喜欢和可爱的小朋友聊天。", "love"),
    ("马上就要说再见了，我好难过。", "sadness"),
]


@dataclass
class Workshop:
    program: Path
    data: Path
    out: Path
    training_options: list[str]

    def run(self, *args: str | Path) -> str:
        return subprocess.run([self.program, *args], check=True, stdout=subprocess.PIPE, text=True).stdout

    def split(self, name: str, ratios: str, *inputs: str | Path) -> Path:
        parts = self.out / name
        if not (parts / "test.jsonl").exists():
            self.run("data", "split", *inputs, "--ratios", ratios, "--each-label", "--output", parts)
        return parts

    def train(self, recipe: str, parts: Path, architecture: str, *options: str) -> Path:
        model = parts.with_name(f"{parts.name}-{architecture}.safetensors")
        if not model.exists():
            data: list[str | Path] = ["--data", parts / "train.jsonl"]
            if (parts / "validation.jsonl").exists():
                data += ["--validation", parts / "validation.jsonl"]
            outputs: list[str | Path] = ["--output", model, "--curves", model.with_suffix(".svg")]
            settings = ["--architecture", architecture, *options, *self.training_options]
            self.run("train", RECIPES / recipe, *data, *outputs, *settings)
        return model

    def evaluate(self, parts: Path, models: Iterable[Path]) -> list[dict[str, Any]]:
        scores = parts.with_suffix(".scores.jsonl")
        if not scores.exists():
            named = [word for model in models for word in ("--model", str(model))]
            report = parts.with_suffix(".html")
            scores.write_text(
                self.run("eval", "--data", parts / "test.jsonl", *named, "--html", report, "--json")
            )
        return [json.loads(line) for line in scores.read_text().splitlines()]

    def median_delay(self, args: Sequence[str | Path], lines: Sequence[str]) -> float:
        """Milliseconds from writing a line to a running command until it answers."""
        delays = []
        command = [self.program, *args]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
            assert process.stdin and process.stdout
            for line in [lines[0], *lines]:  # the first waits for the program to start
                start = time.perf_counter()
                print(line, file=process.stdin, flush=True)
                if not process.stdout.readline():
                    raise SystemExit(f"{args[0]} gave no answer")
                delays.append(1000 * (time.perf_counter() - start))
                time.sleep(0.01)
            process.communicate()
        return statistics.median(delays[1:])


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(str, row)) + " |")
    print()


def with_interval(scores: dict[str, Any], measure: str) -> str:
    low, high = scores["intervals"][measure]
    return f"{scores[measure]:.3f} ({low:.3f} to {high:.3f})"


def trigger(shop: Workshop) -> None:
    files = [shop.data / "zh/nlpcc-weibo" / f"nlpcc{name}.xml" for name in ("2013_sample", "2014_test")]
    architectures = ["wmd", "cnn_lstm", "cnn", "lstm"]
    rows = []
    # A tenth of each training part is kept for validation.
    for name, ratios in [("1v1", "45:5:50"), ("4v1", "72:8:20")]:
        parts = shop.split(name, ratios, *files)
        models = {
            architecture: shop.train("trigger-paper.toml", parts, architecture)
            for architecture in architectures
        }
        for architecture, scores in zip(architectures, shop.evaluate(parts, models.values()), strict=True):
            ours = [with_interval(scores, "micro_f1"), with_interval(scores, "macro_f1")]
            rows.append(
                [
                    name,
                    architecture,
                    *ours,
                    f"{scores['harmonic_macro_f1']:.3f}",
                    *TRIGGER_PAPER[name, architecture],
                ]
            )
    print_table(
        ["Split", "Model", "Micro-F1", "Macro-F1", "Harmonic macro-F1", "Paper's micro", "Paper's macro"],
        rows,
    )

    texts = [
        json.loads(line)["text"].replace("\n", " ")
        for line in (parts / "test.jsonl").read_text().splitlines()
    ]
    sample = texts[:: max(1, len(texts) // 100)]
    times = [
        [name, f"{shop.median_delay(['classify', '--input', '-', '--model', model], sample):.3f}"]
        for name, model in models.items()
    ]
    print_table(["Model", "Milliseconds a sentence"], times)

    say: list[str | Path] = ["say", "-", "--no-play", "--json"]
    sentences = [sentence for sentence, _ in SCRIPT]
    set_delay = statistics.median(
        shop.median_delay([*say, "--emotion", emotion], [sentence] * 5) for sentence, emotion in SCRIPT
    )
    rows = [["set emotions", f"{set_delay:.1f}", " ".join(emotion for _, emotion in SCRIPT)]]
    for name in ["cnn_lstm", "wmd"]:
        files_out: list[str | Path] = [
            "--wav",
            shop.out / f"script-{name}.wav",
            "--frames",
            shop.out / f"script-{name}.csv",
        ]
        performed = shop.run(
            "say", "".join(sentences), "--no-play", "--json", "--model", models[name], *files_out
        )
        actions = " ".join(json.loads(line)["action"] for line in performed.splitlines())
        rows.append(
            [name, f"{shop.median_delay([*say, '--model', models[name]], sentences * 5):.1f}", actions]
        )
    print_table(["Trigger", "Milliseconds to a sentence's audio and frames", "Actions"], rows)


def desg_table2(shop: Workshop) -> None:
    names = "other,like,sadness,disgust,anger,happiness"
    parts = shop.split("table2", "8:1:1", shop.data / "zh/nlpcc-6class/ECM.csv", "--label-names", names)
    models = [shop.train("desg-table2.toml", parts, architecture) for architecture in DESG_PAPER]
    rows = [
        [architecture, with_interval(scores, "accuracy"), with_interval(scores, "macro_f1"), paper]
        for (architecture, paper), scores in zip(
            DESG_PAPER.items(), shop.evaluate(parts, models), strict=True
        )
    ]
    print_table(["Model", "Accuracy", "Macro-F1", "Paper's accuracy"], rows)


def main() -> None:
    experiments = {"trigger": trigger, "desg-table2": desg_table2}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("experiment", choices=experiments)
    parser.add_argument("--data-dir", type=Path, required=True, help="laid out as docs/training.md describes")
    parser.add_argument(
        "--out", type=Path, default=Path("out"), help="for the splits, models, curves and reports"
    )
    parser.add_argument("--program", type=Path, default=RECIPES.parent / "run", help="the mien to use")
    parser.add_argument("--set", action="append", default=[], metavar="SETTING", help="passed to mien train")
    arguments = parser.parse_args()
    out = arguments.out / arguments.experiment
    out.mkdir(parents=True, exist_ok=True)
    settings = [word for setting in arguments.set for word in ("--set", setting)]
    experiments[arguments.experiment](Workshop(arguments.program, arguments.data_dir, out, settings))


if __name__ == "__main__":
    main()
