"""Times Mien beside ONNX Runtime and fastText, and prints Markdown tables. See docs/performance.md.

python bench/run.py --data-dir DATA --prepare     # trains fastText, once
python bench/run.py --data-dir DATA               # everything
python bench/run.py --data-dir DATA classify --vector-path AVX2
"""

import argparse
import hashlib
import json
import os
import platform
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import onnx_graphs
import onnx_replier
from onnx_graphs import RUNTIME, Model
from tables import print_table

ROOT = Path(__file__).resolve().parents[1]
Json = dict[str, Any]
Words = list[str | int | Path]

# Mien rounds activations to 8 bits. A wrong graph differs by nearly 1, and agrees on few words.
SCORE_TOLERANCE = 0.05
LEAST_AGREEMENT = 0.5
DIALOGUES = "en/empatheticdialogues"
POSTS = 300
# fastText has vector code of its own for 64 dimensions. It trains on its default 12 threads: with fewer,
# 0.9.3 leaves part of its matrix uninitialised.
FASTTEXT_SETTINGS = "dim=64 bucket=500000 verbose=0"
SENTENCE = "I can't believe we finally won the game!"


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


def repeated(option: str, values: Iterable[str | Path]) -> Words:
    return [word for value in values for word in (option, value)]


def timing(rounds: Sequence[float], texts: int) -> str:
    """Microseconds a text: the median round, then the fastest and the slowest."""
    middle, low, high = (pick(rounds) / texts * 1e6 for pick in (median, min, max))
    digits = 1 if middle < 100 else 0
    return f"{middle:,.{digits}f} ({low:,.{digits}f} to {high:,.{digits}f})"


def print_race(title: str, note: str, result: Json, names: Sequence[str], mien_count: int) -> None:
    """The first `mien_count` contenders are Mien on its vector paths."""
    contenders = result["contenders"]
    rows = []
    for index, (name, contender) in enumerate(zip(names, contenders, strict=True)):
        times = [timing(contender[which], result["texts"]) for which in ("first", "later")]
        ratios = [
            " / ".join(
                f"{median(contender[which]) / median(mien[which]):.1f}x" for which in ("first", "later")
            )
            for mien in contenders[:mien_count]
        ]
        rows.append([name, *times, *(ratios if index >= mien_count else [""] * mien_count)])
    speeds = [f"Speed of {name}, first / later" for name in names[:mien_count]]
    print_table(title, note, ["", "First pass, µs", "Later pass, µs", *speeds], rows)


class Bench:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments = arguments
        self.cache: Path = arguments.cache
        self.cache.mkdir(parents=True, exist_ok=True)
        self.models: Words = []
        for option, model in (("--classifier", arguments.classifier), ("--model", arguments.model)):
            self.models += [option, model] if model else []
        self.build = self.call("build")
        best = self.build["vector_paths"]
        self.paths: list[str] = arguments.vector_path or [p for p in best if p in (best[0], "AVX2")]
        self.mien_names = [f"Mien ({path})" for path in self.paths]
        self.dialogues: Words = ["--dialogues", arguments.data_dir / DIALOGUES]

    def call(self, command: str, *words: str | int | Path) -> Json:
        line = [self.arguments.build / "bench_speed", command, *self.models, *words]
        result: Json = json.loads(subprocess.check_output(list(map(str, line))))
        return result

    def race(self, command: str, limit: int, graphs: Sequence[Path], *words: str | int | Path) -> Json:
        return self.call(
            command,
            *repeated("--vector-path", self.paths),
            *repeated("--graph", graphs),
            *("--onnx-library", onnx_graphs.runtime_library()),
            *("--rounds", self.arguments.rounds, "--limit", self.arguments.limit or limit),
            *words,
        )

    def model(self, kind: str) -> Model:
        return Model(Path(self.call(f"find-{kind}")["path"]))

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

    def peak_megabytes(self, command: list[str], lines: Sequence[str] = ()) -> float:
        """By GNU time, because a child of Python inherits Python's own peak."""
        report = self.cache / "peak.txt"
        text = "".join(" ".join(line.split()) + "\n" for line in lines)
        timed = ["time", "--format=%M", f"--output={report}", *command]
        subprocess.run(timed, input=text.encode(), stdout=subprocess.DEVNULL, check=True)
        return int(report.read_text()) * 1024 / 1e6


def classify(bench: Bench) -> None:
    model = bench.model("classifier")
    for corpus in CORPORA:
        if corpus.language not in model.spec["languages"]:
            print(f"{corpus.title} is left out: {model.path.stem} does not know the language.\n")
            continue
        graphs = onnx_graphs.write_classifiers(model, bench.cache, corpus.language)
        fasttext = bench.fasttext_models(corpus)
        result = bench.race(
            "classify", 0, graphs, *bench.splits(corpus), *repeated("--fasttext", fasttext.values())
        )
        onnx, *others = result["contenders"][len(bench.paths) :]
        trials = {Path(graph).stem: trial for graph, trial in onnx["trials"].items()}
        difference = max(trial["difference"] for name, trial in trials.items() if "int8" not in name)
        if difference > SCORE_TOLERANCE:
            sys.exit(
                f"ONNX Runtime's scores differ from Mien's by {difference:.3f}: the graph is not the model's"
            )

        names = [*bench.mien_names, f"{RUNTIME}: {Path(onnx['name']).stem}"]
        kinds = {str(path): kind for kind, path in fasttext.items()}
        for peer in others:
            given = "from text" if peer["splits"] else "from split words"
            names.append(f"fastText: {kinds[peer['name']]}, macro-F1 {peer['macro_f1']:.3f}, {given}")
        sizes = ", ".join(
            f"{name} {model.options[name]}" for name in ("embedding", "filters", "width", "hidden")
        )
        tried = "; ".join(f"{name}: {trial['seconds'] * 1e6:.1f}" for name, trial in trials.items())
        note = (
            f"{model.path.stem} ({sizes}) on {result['texts']:,} texts of "
            f"{result['tokens'] / result['texts']:.1f} tokens on average.\n"
            f"Texts in which it finds no word, or a language that it does not know: {result['unread']}.\n"
            f"ONNX Runtime's graphs on the validation split, in µs: {tried}.\n"
            f"Its float scores differ from Mien's by at most {difference:.4f}."
        )
        print_race(f"Text to scores. {corpus.title}", note, result, names, len(bench.paths))


def reply(bench: Bench) -> None:
    model = bench.model("model")
    result = bench.race("reply", POSTS, onnx_replier.write_replier(model, bench.cache), *bench.dialogues)
    agreement = result["agreed"] / result["rows"]
    if agreement < LEAST_AGREEMENT:
        sys.exit(f"ONNX Runtime chooses only {agreement:.0%} of Mien's words: the graph is not the model's")
    note = (
        f"{model.path.stem} ({len(model['embedding']):,} words) on {result['texts']} test posts.\n"
        f"A reply takes {result['steps'] / result['texts']:.1f} steps "
        f"of {result['rows'] / result['steps']:.1f} live rows on average.\n"
        f"ONNX Runtime's best word is Mien's in {agreement:.0%} of the rows.\n"
        f"Screening leaves the best word unchanged in {result['unscreened'] / result['rows']:.2%} of them."
    )
    names = [*bench.mien_names, f"{RUNTIME}: int8", f"{RUNTIME}: int8, without ranking"]
    print_race("A ranked reply with five candidates", note, result, names, len(bench.paths))


def latency(bench: Bench) -> None:
    runs: dict[str, list[Json]] = {path: [] for path in bench.paths}
    limit = bench.arguments.limit or POSTS
    for _ in range(bench.arguments.rounds):
        for path, made in runs.items():
            made.append(bench.call("latency", *bench.dialogues, "--limit", limit, "--vector-path", path))
    rows = []
    for name, made in zip(bench.mien_names, runs.values(), strict=True):
        turns = [run["to_clip"] for run in made]
        seconds = [
            np.median(turns),
            np.percentile(turns, 99),
            median(times[0] for times in turns),
            np.median([run["to_reply"] for run in made]),
            median(run["ready"] for run in made),
        ]
        rows.append([name, *(f"{value * 1e3:.1f}" for value in seconds)])
    lines = runs[bench.paths[0]][0]["lines"]
    peak = bench.peak_megabytes(bench.mien("chat", "--no-play", *bench.models), lines)
    note = (
        f"Milliseconds over {len(lines)} posts, with cold caches. `mien chat` peaks at {peak:.0f} MB on them."
    )
    header = [
        "",
        "Median",
        "99th percentile",
        "First turn",
        "Median to the reply's text",
        "Loading, before the prompt",
    ]
    print_table("From a typed line to the first audio sample and frame", note, header, rows)


def startup(bench: Bench) -> None:
    model = bench.arguments.classifier
    command = bench.mien("classify", *(["--model", model] if model else []), SENTENCE)
    peak = bench.peak_megabytes(command)
    seconds = []
    for _ in range(20 * bench.arguments.rounds):
        start = time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        seconds.append(time.perf_counter() - start)
    row = [f"{median(seconds) * 1e3:.1f}", f"{max(seconds) * 1e3:.1f}", f"{peak:.0f}"]
    note = f'`mien classify "{SENTENCE}"`, {len(seconds)} times, with its files in the page cache.'
    print_table("A whole process", note, ["Median, ms", "Slowest, ms", "Peak memory, MB"], [row])


PARTS: dict[str, Callable[[Bench], None]] = {
    part.__name__: part for part in (classify, reply, latency, startup)
}


def print_computer(rounds: int) -> None:
    fields = dict(re.findall(r"^(.+?)\s*: (.+)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    processor = fields.get("model name", platform.machine())
    if "cpu family" in fields:
        processor += f" (family {fields['cpu family']}, model {fields['model']})"
    print(f"{processor}, {os.cpu_count()} cores, {platform.freedesktop_os_release()['PRETTY_NAME']}.")
    print(f"One thread, {rounds} rounds, load average {os.getloadavg()[0]:.1f} at the start.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; all by default")
    parser.add_argument("--data-dir", type=Path, required=True, help="the folder with en/ and zh/")
    parser.add_argument("--prepare", action="store_true", help="only train fastText; the machine may be busy")
    parser.add_argument("--classifier", help="a shipped classifier or a file, in place of the default")
    parser.add_argument("--model", help="a shipped reply model or a file, in place of the default")
    parser.add_argument(
        "--vector-path", action="append", help="may be repeated; by default the best, and AVX2"
    )
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--limit", type=int, help=f"texts from each split; by default all, and {POSTS} posts")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="where mien and bench_speed are")
    parser.add_argument("--cache", type=Path, default=ROOT / "out" / "bench", help="for the peers' models")
    arguments = parser.parse_intermixed_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {', '.join(unknown)}; choose from {', '.join(PARTS)}")
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")

    bench = Bench(arguments)
    if arguments.prepare:
        if not bench.build["fasttext"]:
            sys.exit("this build has no fastText; see docs/performance.md")
        for corpus in CORPORA:
            bench.fasttext_models(corpus)
        return
    print_computer(arguments.rounds)
    print(f"fastText: {bench.build['fasttext'] or 'not in this build'}.\n")
    for part in arguments.parts or PARTS:
        PARTS[part](bench)


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        sys.exit(f"{Path(error.cmd[0]).name} failed with status {error.returncode}")
    except FileNotFoundError as error:
        sys.exit(f"cannot find {error.filename}; see docs/performance.md")
