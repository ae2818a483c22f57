"""Times the hot paths in C++, beside ONNX Runtime and fastText, and a user's wait for the first result."""

import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median

import numpy as np
import onnx_graphs
import onnx_replier
from harness import CORPORA, Bench, Json, Point, repeated, timing
from limits import Work, classifying_work, print_limits, replying_work
from onnx_graphs import RUNTIME, Model
from tables import print_table

# Mien rounds activations to 8 bits. A wrong graph differs by nearly 1, and agrees on few words.
SCORE_TOLERANCE = 0.05
LEAST_AGREEMENT = 0.5
POSTS = 300
SENTENCE = "I can't believe we finally won the game!"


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


def race(bench: Bench, command: str, limit: int, graphs: Sequence[Path], *words: str | int | Path) -> Json:
    return bench.call(
        command,
        *repeated("--vector-path", bench.paths),
        *repeated("--graph", graphs),
        *("--onnx-library", onnx_graphs.runtime_library()),
        *("--rounds", bench.arguments.rounds, "--limit", bench.arguments.limit or limit),
        *words,
    )


def open_model(bench: Bench, kind: str) -> Model:
    return Model(Path(bench.call(f"find-{kind}")["path"]))


def seconds_each(result: Json, contender: Json) -> float:
    return float(median(contender["later"]) / result["texts"])


def classify(bench: Bench) -> None:
    model = open_model(bench, "classifier")
    works: list[Work] = []
    for corpus in CORPORA:
        if corpus.language not in model.spec["languages"]:
            print(f"{corpus.title} is left out: {model.path.stem} does not know the language.\n")
            continue
        graphs = onnx_graphs.write_classifiers(model, bench.cache, corpus.language)
        fasttext = bench.fasttext_models(corpus)
        result = race(
            bench, "classify", 0, graphs, *bench.splits(corpus), *repeated("--fasttext", fasttext.values())
        )
        onnx, *others = result["contenders"][len(bench.paths) :]
        trials = {Path(graph).stem: trial for graph, trial in onnx["trials"].items()}
        difference = max(trial["difference"] for name, trial in trials.items() if "int8" not in name)
        if difference > SCORE_TOLERANCE:
            sys.exit(
                f"ONNX Runtime's scores differ from Mien's by {difference:.3f}: the graph is not the model's"
            )

        macro_f1 = bench.macro_f1(corpus)
        seconds = seconds_each(result, result["contenders"][0])
        works.append(classifying_work(model, corpus, result["tokens"] / result["texts"], seconds))
        bench.points += [
            Point(corpus, "Mien", seconds, macro_f1),
            Point(corpus, "The same on ONNX Runtime", seconds_each(result, onnx), macro_f1),
        ]
        names = [*bench.mien_names, f"{RUNTIME}: {Path(onnx['name']).stem}"]
        kinds = {str(path): kind for kind, path in fasttext.items()}
        for peer in others:
            given = "from text" if peer["splits"] else "from split words"
            names.append(f"fastText: {kinds[peer['name']]}, macro-F1 {peer['macro_f1']:.3f}, {given}")
            if peer["splits"]:
                name = f"fastText, {kinds[peer['name']]}"
                bench.points.append(Point(corpus, name, seconds_each(result, peer), peer["macro_f1"]))
        sizes = ", ".join(
            f"{name} {model.options[name]}" for name in ("embedding", "filters", "width", "hidden")
        )
        tried = "; ".join(f"{name}: {trial['seconds'] * 1e6:.1f}" for name, trial in trials.items())
        note = (
            f"{model.path.stem} ({sizes}), macro-F1 {macro_f1:.3f}, on {result['texts']:,} texts of "
            f"{result['tokens'] / result['texts']:.1f} tokens on average.\n"
            f"Texts in which it finds no word, or a language that it does not know: {result['unread']}.\n"
            f"ONNX Runtime's graphs on the validation split, in µs: {tried}.\n"
            f"Its float scores differ from Mien's by at most {difference:.4f}."
        )
        print_race(f"Text to scores. {corpus.title}", note, result, names, len(bench.paths))
    print_limits(bench, "Text to scores", model, works)


def reply(bench: Bench) -> None:
    model = open_model(bench, "model")
    result = race(bench, "reply", POSTS, onnx_replier.write_replier(model, bench.cache), *bench.dialogues)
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
    work = replying_work(model, result, seconds_each(result, result["contenders"][0]))
    print_limits(bench, "A reply", model, [work])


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
    peak = bench.cost(bench.mien("chat", "--no-play", *bench.models), lines).megabytes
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
    peak = bench.cost(command).megabytes
    seconds = []
    for _ in range(20 * bench.arguments.rounds):
        start = time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        seconds.append(time.perf_counter() - start)
    row = [f"{median(seconds) * 1e3:.1f}", f"{max(seconds) * 1e3:.1f}", f"{peak:.0f}"]
    note = f'`mien classify "{SENTENCE}"`, {len(seconds)} times, with its files in the page cache.'
    print_table("A whole process", note, ["Median, ms", "Slowest, ms", "Peak memory, MB"], [row])
