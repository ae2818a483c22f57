"""What the benchmarks share: the corpora, the programs under test, and the peers' cached models."""

import argparse
import hashlib
import json
import os
import platform
import random
import re
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
Json = dict[str, Any]
Words = list[str | int | Path]

DIALOGUES = "en/empatheticdialogues"
# Lines of television dialogue, which no model learnt from and no code was tuned on.
UNTUNED = {
    "en": "en/meld/train_sent_emo.csv",
    "zh": "zh/bmeld/train_sent_emo.csv --encoding gb18030 --column Target",
}
MODEL2VEC = "minishlab/potion-base-8M"
# fastText has vector code of its own for 64 dimensions. It trains on its default 12 threads: with fewer,
# 0.9.3 leaves part of its matrix uninitialised.
FASTTEXT_SETTINGS = "dim=64 bucket=500000 verbose=0"


@dataclass(frozen=True)
class Corpus:
    title: str
    language: str
    folder: str
    files: dict[str, str]
    fasttext: dict[str, str]  # a name and its settings; the most accurate first


CORPORA = [
    Corpus(
        "English: GoEmotions test",
        "en",
        "en/goemotions",
        {"train": "train.tsv", "validation": "dev.tsv", "test": "test.tsv"},
        {
            "bigrams and subwords": "loss=ova wordNgrams=2 minn=3 maxn=5 epoch=8 lr=0.8",
            "words only": "loss=ova epoch=10 lr=0.2",
        },
    ),
    Corpus(
        "Chinese: SMP2020-EWECT usual test",
        "zh",
        "zh/smp2020-ewect-usual",
        {
            "train": "usual_train.txt",
            "validation": "usual_eval_labeled.txt",
            "test": "usual_test_labeled.txt",
        },
        {"characters and bigrams": "loss=ova wordNgrams=2 epoch=8 lr=0.2"},
    ),
]


@dataclass(frozen=True)
class Point:
    """Of the plot of accuracy against time."""

    corpus: Corpus
    name: str
    seconds: float
    macro_f1: float


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def repeated(option: str, values: Iterable[str | Path]) -> Words:
    return [word for value in values for word in (option, value)]


def timing(rounds: Sequence[float], texts: int) -> str:
    """Microseconds a text: the median round, then the fastest and the slowest."""
    middle, low, high = (pick(rounds) / texts * 1e6 for pick in (median, min, max))
    digits = 1 if middle < 100 else 0
    return f"{middle:,.{digits}f} ({low:,.{digits}f} to {high:,.{digits}f})"


def duration(seconds: float) -> str:
    value, unit = (seconds * 1e6, "µs") if seconds < 1e-3 else (seconds * 1e3, "ms")
    return f"{value:,.{1 if value < 10 else 0}f} {unit}"


def as_input(lines: Sequence[str]) -> bytes:
    return "".join(" ".join(line.split()) + "\n" for line in lines).encode()


class Bench:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments = arguments
        self.cache: Path = arguments.cache
        self.cache.mkdir(parents=True, exist_ok=True)
        self.models: Words = []
        for option, model in (("--classifier", arguments.classifier), ("--model", arguments.model)):
            self.models += [option, model] if model else []
        self.points: list[Point] = []
        self.untuned_lines: dict[str, list[str]] = {}
        self.build = self.call("build")
        best = self.build["vector_paths"]
        self.paths: list[str] = arguments.vector_path or [p for p in best if p in (best[0], "AVX2")]
        self.mien_names = [f"Mien ({path})" for path in self.paths]
        self.dialogues: Words = ["--dialogues", arguments.data_dir / DIALOGUES]

    def call(self, command: str, *words: str | int | Path) -> Json:
        line = [self.arguments.build / "bench_speed", command, *self.models, *words]
        result: Json = json.loads(subprocess.check_output(list(map(str, line))))
        return result

    def splits(self, corpus: Corpus) -> Words:
        folder = self.arguments.data_dir / corpus.folder
        return [word for split, name in corpus.files.items() for word in (f"--{split}", folder / name)]

    def fasttext_models(self, corpus: Corpus) -> dict[str, Path]:
        """Trains those that are not in the cache."""
        models = {}
        for name, own_settings in corpus.fasttext.items() if self.build["fasttext"] else ():
            settings = f"{FASTTEXT_SETTINGS} {own_settings}"
            key = hashlib.sha256(settings.encode()).hexdigest()[:8]
            path = models[name] = self.cache / f"fasttext-{corpus.language}-{key}.bin"
            if not path.exists():
                print(f"Training fastText on {corpus.folder}: {name}", file=sys.stderr)
                options = repeated("--setting", settings.split())
                self.call("train-fasttext", "--fasttext", path, *self.splits(corpus), *options)
        return models

    def mien(self, *words: str | int | Path) -> list[str]:
        return list(map(str, [self.arguments.build / "mien", *words]))

    def json_lines(self, *words: str | int | Path, lines: Sequence[str] = ()) -> list[Json]:
        output = subprocess.check_output(self.mien(*words, "--json"), input=as_input(lines))
        return list(map(json.loads, output.splitlines()))

    def test_file(self, corpus: Corpus) -> Path:
        return Path(self.arguments.data_dir, corpus.folder, corpus.files["test"])

    def macro_f1(self, corpus: Corpus) -> float:
        model = self.arguments.classifier or "classifier"
        return float(
            self.json_lines("eval", "--data", self.test_file(corpus), "--model", model)[0]["macro_f1"]
        )

    def untuned(self, language: str, count: int) -> list[str]:
        """In a fixed random order. They repeat after some ten thousand."""
        if language not in self.untuned_lines:
            path, *options = UNTUNED[language].split()
            rows = self.json_lines("classify", "--input", self.arguments.data_dir / path, *options)
            lines = [" ".join(row["text"].split()) for row in rows if row["language"] == language]
            self.untuned_lines[language] = random.Random(1).sample(lines, len(lines))
        return list(islice(cycle(self.untuned_lines[language]), count))

    def cost(self, command: list[str], lines: Sequence[str] = ()) -> Cost:
        """Memory is by GNU time, because a child of Python inherits Python's own peak."""
        report = self.cache / "peak.txt"
        start = time.perf_counter()
        timed = ["time", "--format=%M", f"--output={report}", *command]
        done = subprocess.run(timed, input=as_input(lines), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        if done.returncode != 0:
            sys.exit(done.stderr.decode())
        return Cost(time.perf_counter() - start, int(report.read_text()) * 1024 / 1e6)

    @contextmanager
    def serving(self) -> Iterator[str]:
        """Gives the URL of a running `mien serve`."""
        with subprocess.Popen(
            self.mien("serve", "--port", 0, "--no-play"), stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                yield next(iter(server.stdout or ())).strip()
            finally:
                server.terminate()


def print_computer(rounds: int) -> None:
    fields = dict(re.findall(r"^(.+?)\s*: (.+)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    processor = fields.get("model name", platform.machine())
    if "cpu family" in fields:
        processor += f" (family {fields['cpu family']}, model {fields['model']})"
    print(f"{processor}, {os.cpu_count()} cores, {platform.freedesktop_os_release()['PRETTY_NAME']}.")
    print(f"One thread, {rounds} rounds, load average {os.getloadavg()[0]:.1f} at the start.")
