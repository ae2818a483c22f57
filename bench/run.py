"""Times every feature of Mien, through every interface and beside its peers. See docs/performance.md.

python bench/run.py --data-dir DATA --prepare     # trains fastText, once
python bench/run.py --data-dir DATA               # everything
python bench/run.py --data-dir DATA classify --vector-path AVX2
"""

import argparse
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import plot
from harness import CORPORA, MODEL2VEC, ROOT, Bench, print_computer
from interfaces import interfaces
from races import POSTS, classify, latency, reply, startup
from tools import tools
from transformer import transformer


def script(line: str) -> Callable[[Bench], None]:
    """A benchmark that has options of its own, and so is also a program."""

    def run(bench: Bench) -> None:
        name, *words = (word.format_map(vars(bench.arguments)) for word in line.split())
        sys.stdout.flush()
        subprocess.run([sys.executable, ROOT / "bench" / name, *words], check=True)

    return run


PARTS: dict[str, Callable[[Bench], None]] = {
    **{part.__name__: part for part in (classify, transformer, reply, latency, startup, interfaces, tools)},
    "python": script("python_calls.py --data-dir {data_dir} --build {build} --model2vec {model2vec}"),
    "serve": script("serve.py --data-dir {data_dir} --program {build}/mien"),
    "turn": script("pytorch.py turn --data-dir {data_dir} --build {build}"),
    "wmd": script("wmd.py {data_dir}/zh/nlpcc-weibo/nlpcc2014_test.xml --program {build}/bench_wmd"),
    "timing": script("timing.py --program {build}/mien"),
}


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
    parser.add_argument("--model2vec", default=MODEL2VEC, help="that peer's model: a name or a folder")
    parser.add_argument("--plot", type=Path, help="an SVG file for accuracy against time")
    parser.add_argument("--transformer-f1", type=float, help="for the plot: the English teacher's macro-F1")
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
    if arguments.plot:
        plot.draw(bench.points, arguments.plot)


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        sys.exit(f"{Path(error.cmd[0]).name} failed with status {error.returncode}")
    except FileNotFoundError as error:
        sys.exit(f"cannot find {error.filename}; see docs/performance.md")
