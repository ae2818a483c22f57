"""Trains DESG at its paper's size on 3,639,739 pairs, in several processes, and prints the memory of each.

python bench/paper_scale.py --data-dir DATA

The pairs of four English corpora are written over and over, a row each, so the trainer has to read, label and
keep every one. See docs/training.md.
"""

import argparse
import csv
import itertools
import json
import os
import random
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

from tables import print_table

ROOT = Path(__file__).resolve().parents[1]
CORPORA = ["en/self-dialogue", "en/topical-chat", "en/dailydialog", "en/empatheticdialogues"]
PAPERS_PAIRS, VALIDATION_PAIRS, REPLY_WORDS = 3_639_739, 500, 24
Pair = tuple[str, str]


def short_pairs(program: Path, data: Path) -> list[Pair]:
    """Pairs that differ in their letters and digits, so that none recurs in the validation data."""
    pairs: dict[tuple[str, ...], Pair] = {}
    for corpus in CORPORA:
        lines = subprocess.check_output([program, "data", "clean", data / corpus], stderr=subprocess.DEVNULL)
        for line in lines.splitlines():
            for pair in itertools.pairwise(turn["text"] for turn in json.loads(line).get("turns", [])):
                if "".join(pair).isascii() and len(re.findall(r"[\w']+|\S", pair[1])) <= REPLY_WORDS:
                    pairs[tuple(re.sub(r"[\W_]+", "", text.lower()) for text in pair)] = pair
    return list(pairs.values())


def write(path: Path, pairs: Iterable[Pair]) -> None:
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(itertools.chain([("post", "response")], pairs))


def train(arguments: argparse.Namespace, folder: Path) -> list[list[str]]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        place = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(free.getsockname()[1])}
    command = [arguments.program, "train", ROOT / "bench/paper-scale.toml", "--data-dir", folder]
    start, loaded, examples = time.monotonic(), 0.0, 0
    processes = [
        subprocess.Popen(
            [*command, "--set", f"training.updates={arguments.updates}"],
            cwd=folder,
            env=os.environ | place | {"RANK": str(rank), "WORLD_SIZE": str(arguments.processes)},
            stderr=subprocess.PIPE if rank == 0 else None,
            text=True,
        )
        for rank in range(arguments.processes)
    ]
    for line in processes[0].stderr or []:
        print(f"{time.monotonic() - start:5.0f} s  {line}", end="", file=sys.stderr)
        if found := re.search(r"(\d+) examples an epoch", line):
            loaded, examples = time.monotonic() - start, int(found[1])
    rows = []
    for rank, process in enumerate(processes):
        _, status, usage = os.wait4(process.pid, 0)
        if status != 0 or examples != arguments.pairs:
            sys.exit(f"rank {rank} failed, or kept only {examples} of {arguments.pairs} pairs")
        seconds = [loaded, time.monotonic() - start, usage.ru_utime + usage.ru_stime]
        rows.append([str(rank), f"{usage.ru_maxrss * 1024 / 1e9:.2f}", *(f"{each:.0f}" for each in seconds)])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data-dir", type=Path, required=True, help=f"the folder with {', '.join(CORPORA)}")
    parser.add_argument("--program", type=lambda name: Path(name).resolve(), default=ROOT / "build/mien")
    parser.add_argument("--processes", type=int, default=2)
    parser.add_argument("--pairs", type=int, default=PAPERS_PAIRS)
    parser.add_argument("--updates", type=int, default=200)
    arguments = parser.parse_args()
    pairs = short_pairs(arguments.program, arguments.data_dir)
    random.Random(1).shuffle(pairs)
    held_out, pairs = pairs[:VALIDATION_PAIRS], pairs[VALIDATION_PAIRS:]
    with tempfile.TemporaryDirectory() as name:
        write(Path(name) / "validation.csv", held_out)
        write(Path(name) / "train.csv", itertools.islice(itertools.cycle(pairs), arguments.pairs))
        rows = train(arguments, Path(name))
    different = min(len(pairs), arguments.pairs)
    note = f"{arguments.pairs:,} pairs, of which {different:,} differ; {arguments.updates} updates."
    header = ["Rank", "Peak memory, GB", "Seconds to load", "Seconds in all", "CPU seconds"]
    print_table("DESG at the paper's size", note, header, rows)


if __name__ == "__main__":
    main()
