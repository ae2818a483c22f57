#!/usr/bin/env python3
"""Measures a classifier on the sets of models/classifier.md, and prints a Markdown table.

recipes/measure-classifier.py --data-dir corpora
recipes/measure-classifier.py --data-dir corpora --model out/teacher-en.safetensors --split validation
"""

import argparse
import csv
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]

# EmpatheticDialogues' situations mostly say what happened, not how it felt.
EVENTS = {
    "anger": ["angry", "annoyed", "furious"],
    "disgust": ["disgusted"],
    "fear": ["afraid", "terrified", "anxious", "apprehensive"],
    "joy": ["joyful", "excited", "proud", "content", "grateful"],
    "sadness": ["sad", "devastated", "lonely", "disappointed"],
    "surprise": ["surprised"],
}


def write_events(folder: Path, split: str, path: Path) -> None:
    with open(folder / "splits.tsv") as file:
        wanted = {
            row["Dialog_ID"] for row in csv.DictReader(file, delimiter="\t") if split.startswith(row["split"])
        }
    with open(path, "w") as events:
        for label, names in EVENTS.items():
            for name in names:
                with open(folder / f"{name}.csv", newline="") as file:
                    for row in csv.DictReader(file):
                        if row["Type"] == "situation" and row["Dialog_ID"] in wanted:
                            print(json.dumps({"text": row["Text"], "label": label}), file=events)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--data-dir", type=Path, required=True, help="laid out as docs/training.md describes")
    parser.add_argument("--model", default="classifier")
    parser.add_argument("--split", choices=["validation", "test"], default="test")
    parser.add_argument("--program", type=Path, default=ROOT / "run", help="the mien to use")
    arguments = parser.parse_args()
    data = arguments.data_dir
    test = arguments.split == "test"

    def mien(*args: str | Path) -> list[dict[str, Any]]:
        command = [arguments.program, *args, "--model", arguments.model, "--json"]
        return [json.loads(line) for line in subprocess.check_output(command, text=True).splitlines()]

    def measure(name: str, path: Path, *options: str) -> None:
        (scores,) = mien("eval", "--data", path, *options)
        low, high = scores["intervals"]["macro_f1"]
        others = [f"{scores[key]:.3f}" if key in scores else "" for key in ["calibration_error", "pearson"]]
        f1 = f"{scores['macro_f1']:.3f} ({low:.3f} to {high:.3f})"
        print("|", " | ".join([name, f"{scores['rows']:,}", f1, *others]), "|")

    dev = "test" if test else "dev"
    print("| Data | Texts | Macro-F1 (95% interval) | Calibration error | Intensity correlation |")
    print("|---|---|---|---|---|")
    measure("GoEmotions, thresholds from validation", data / f"en/goemotions/{dev}.tsv")
    measure("GoEmotions, threshold 0.5", data / f"en/goemotions/{dev}.tsv", "--threshold", "0.5")
    with tempfile.TemporaryDirectory() as folder:
        events = Path(folder) / "events.jsonl"
        write_events(data / "en/empatheticdialogues", arguments.split, events)
        measure("Events, best of six emotions", events, "--labels", "ekman", "--ignore", "neutral")
        labels = [result["label"] for result in mien("classify", "--input", events)]
    measure(
        "SMP2020-EWECT usual", data / f"zh/smp2020-ewect-usual/usual_{'test' if test else 'eval'}_labeled.txt"
    )
    measure("MELD", data / f"en/meld/{dev}_sent_emo.csv")
    measure("TweetEval emotion", data / f"en/tweeteval-emotion/{'test' if test else 'val'}_text.txt")
    measure("BRIGHTER English", data / f"en/brighter/track_b/{dev}/eng.csv")
    measure("BRIGHTER Chinese", data / f"en/brighter/track_b/{dev}/chn.csv")
    print(f"\nEvents whose default label is not neutral: {1 - labels.count('neutral') / len(labels):.1%}")


if __name__ == "__main__":
    main()
