"""Times Mien's Python package beside C++, fastText's package and model2vec, and prints Markdown tables.

python bench/python_calls.py --data-dir DATA --prepare    # trains the peers, once
python bench/python_calls.py --data-dir DATA

See docs/python.md.
"""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import version
from pathlib import Path
from statistics import median

from harness import CORPORA, ROOT, print_computer, timing
from python_peers import Contender, Task, fasttext_contenders, mien_contender, model2vec_contenders, read_task
from tables import print_table
from threadpoolctl import threadpool_limits


@dataclass
class Times:
    """CPU seconds for all the test texts, in each pass."""

    one_at_a_time: list[float] = field(default_factory=list)
    as_a_list: list[float] = field(default_factory=list)


def cpu_seconds(work: Callable[[list[str]], object], texts: list[str]) -> float:
    fresh = [text.encode().decode() for text in texts]  # a str remembers its UTF-8 form
    start = time.process_time()
    work(fresh)
    return time.process_time() - start


def call_on_each(call: Callable[[str], object], texts: list[str]) -> None:
    for text in texts:
        call(text)


def race(
    task: Task, contenders: Sequence[Contender], program: Path, rounds: int
) -> tuple[list[Times], list[float]]:
    """Each contender's times, and those of C++. An added first round is new to the test texts."""
    results, in_cpp = [Times() for _ in contenders], []
    for _ in range(1 + rounds):
        for contender, times in zip(contenders, results, strict=True):
            texts = list(map(contender.prepare, task.test.texts))
            contender.many(list(map(contender.prepare, task.validation.texts)))
            times.one_at_a_time.append(cpu_seconds(partial(call_on_each, contender.one), texts))
            times.as_a_list.append(cpu_seconds(contender.many, texts))
        given = "".join(f"{text}\0" for text in task.test.texts).encode()
        in_cpp.append(float(subprocess.check_output([program], input=given)))
    return results, in_cpp[1:]


def print_race(
    task: Task, contenders: Sequence[Contender], results: Sequence[Times], cpp: list[float]
) -> None:
    count = len(task.test.texts)
    columns = [(times.one_at_a_time[:1], times.one_at_a_time[1:], times.as_a_list[1:]) for times in results]
    rows: list[list[str]] = []
    for contender, (first, *later) in zip(contenders, columns, strict=True):
        pairs = zip((first, *later), columns[0], strict=True)
        speed = " / ".join(f"{median(theirs) / median(ours):.1f}x" for theirs, ours in pairs)
        rows.append(
            [
                contender.name,
                f"{task.macro_f1(contender.predict()):.3f}" if contender.predict else "",
                f"{first[0] / count * 1e6:.1f}",
                *(timing(rounds, count) for rounds in later),
                speed if rows else "",
            ]
        )
    in_cpp, in_python = (median(rounds) / count * 1e6 for rounds in (cpp, columns[0][1]))
    note = (
        f"{count:,} texts. One call takes {in_cpp:.2f} µs in C++ and {in_python:.2f} µs from Python, "
        f"which is {in_python - in_cpp:.2f} µs more."
    )
    header = ["", "Macro-F1", "First pass, µs", "Later passes, µs", "As a list, µs"]
    print_table(
        f"From Python. {task.corpus.title}", note, [*header, "Speed of Mien, first / later / list"], rows
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data-dir", type=Path, required=True, help="the folder with en/ and zh/")
    parser.add_argument(
        "--prepare", action="store_true", help="only train the peers; the machine may be busy"
    )
    model2vec = parser.add_mutually_exclusive_group()
    model2vec.add_argument("--model2vec", default="minishlab/potion-base-8M", help="a model's name or folder")
    model2vec.add_argument(
        "--stand-in", action="store_true", help="give model2vec random vectors in its default model's shape"
    )
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="where bench_api_calls is")
    parser.add_argument("--cache", type=Path, default=ROOT / "out" / "bench", help="for the peers' models")
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")

    arguments.cache.mkdir(parents=True, exist_ok=True)
    print_computer(arguments.rounds)
    packages = ", ".join(f"{name} {version(name)}" for name in ("fasttext", "model2vec", "numpy"))
    print(f"Python {sys.version.split()[0]}, {packages}.\n")
    for corpus in CORPORA:
        task = read_task(corpus, arguments.data_dir)
        contenders = [
            mien_contender(task),
            *fasttext_contenders(task, arguments.cache),
            *model2vec_contenders(task, None if arguments.stand_in else arguments.model2vec, arguments.cache),
        ]
        if arguments.prepare:
            continue
        with threadpool_limits(1):
            results, in_cpp = race(task, contenders, arguments.build / "bench_api_calls", arguments.rounds)
        print_race(task, contenders, results, in_cpp)


if __name__ == "__main__":
    try:
        main()
    except FileNotFoundError as error:
        sys.exit(f"cannot find {error.filename or error}; see docs/python.md")
