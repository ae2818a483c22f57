"""Times Mien's Python package beside fastText's and model2vec, and prints Markdown tables.

python bench/python_calls.py --data-dir DATA
python bench/python_calls.py --data-dir DATA --distil sentence-transformers/all-MiniLM-L6-v2

Other benchmarks can import contenders_for() and time_calls(). See docs/python.md.
"""

import argparse
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import median

from python_peers import Contender, Task, fasttext_contenders, mien_contender, model2vec_contenders, read_task
from run import CORPORA, ROOT, Bench, print_machine, timing
from tables import print_table
from threadpoolctl import threadpool_limits

MODEL2VEC = "minishlab/potion-base-8M"


@dataclass
class Times:
    """CPU seconds for all the test texts, in each round."""

    one_at_a_time: list[float] = field(default_factory=list)
    as_a_list: list[float] = field(default_factory=list)


def contenders_for(task: Task, bench: Bench, distil: str | None = None) -> list[Contender]:
    """Mien first. With `distil`, model2vec's vectors are made from that transformer."""
    contenders = [mien_contender(task)]
    for kind, path in list(bench.fasttext_models(task.corpus).items())[:1]:
        contenders += fasttext_contenders(task, kind, path)
    return contenders + model2vec_contenders(task, distil or MODEL2VEC, bool(distil), bench.cache)


def cpu_seconds(work: Callable[[list[str]], object], texts: list[str]) -> float:
    fresh = [text.encode().decode() for text in texts]  # a str remembers its UTF-8 form
    start = time.process_time()
    work(fresh)
    return time.process_time() - start


def call_on_each(call: Callable[[str], object], texts: list[str]) -> None:
    for text in texts:
        call(text)


def time_calls(contenders: Sequence[Contender], texts: Sequence[str], rounds: int) -> list[Times]:
    """On one thread. In each round the contenders take turns, and each first goes through the texts once."""
    inputs = [list(map(contender.prepare, texts)) for contender in contenders]
    results = [Times() for _ in contenders]
    with threadpool_limits(1):
        for _ in range(rounds):
            for contender, given, times in zip(contenders, inputs, results, strict=True):
                contender.many(given)
                times.one_at_a_time.append(cpu_seconds(partial(call_on_each, contender.one), given))
                times.as_a_list.append(cpu_seconds(contender.many, given))
    return results


def time_in_cpp(task: Task, bench: Bench, rounds: int) -> float:
    """CPU seconds for one text, without Python."""
    result = bench.call("classify", *bench.splits(task.corpus), "--rounds", rounds)
    return float(median(result["contenders"][0]["later"]) / result["texts"])


def print_calls(task: Task, contenders: Sequence[Contender], results: Sequence[Times], cpp: float) -> None:
    count = len(task.test.texts)
    ours = results[0]
    rows = []
    for contender, times in zip(contenders, results, strict=True):
        pairs = [(times.one_at_a_time, ours.one_at_a_time), (times.as_a_list, ours.as_a_list)]
        speed = " / ".join(f"{median(theirs) / median(mien):.1f}x" for theirs, mien in pairs)
        cells = [timing(theirs, count) for theirs, _ in pairs]
        rows.append([contender.name, f"{contender.macro_f1:.3f}", *cells, "" if times is ours else speed])
    over = median(ours.one_at_a_time) / count - cpp
    note = (
        f"{count:,} texts. Mien takes {cpp * 1e6:.2f} µs in C++, so one call costs {over * 1e6:.2f} µs more."
    )
    header = ["", "Macro-F1", "One at a time, µs", "As a list, µs", "Speed of Mien, one / list"]
    print_table(f"From Python. {task.corpus.title}", note, header, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data-dir", type=Path, required=True, help="the folder with en/ and zh/")
    parser.add_argument("--distil", metavar="MODEL", help=f"a transformer to distil, in place of {MODEL2VEC}")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="where bench_speed is")
    parser.add_argument("--cache", type=Path, default=ROOT / "out" / "bench", help="for the peers' models")
    parser.set_defaults(classifier=None, model=None, vector_path=None)
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")

    bench = Bench(arguments)
    print_machine(bench)
    for corpus in CORPORA:
        task = read_task(corpus, arguments.data_dir)
        contenders = contenders_for(task, bench, arguments.distil)
        results = time_calls(contenders, task.test.texts, arguments.rounds)
        print_calls(task, contenders, results, time_in_cpp(task, bench, arguments.rounds))


if __name__ == "__main__":
    try:
        main()
    except FileNotFoundError as error:
        sys.exit(f"cannot find {error.filename}; see docs/python.md")
