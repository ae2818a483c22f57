"""Times Word Mover's Distances from a text to 1,800 seeds: Mien, LEMON and POT, each on one thread.

    python bench/wmd.py DATA/zh/nlpcc-weibo/nlpcc2014_test.xml

POT is timed at its best: bags and contiguous cost matrices are made beforehand, and its checks are off.
Mien's time includes making its costs from the word vectors.
"""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import ot
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

Floats = NDArray[np.float64]
Bag = tuple[NDArray[np.int64], Floats]
TOLERANCE = 1e-5


def bag_of(text: list[int]) -> Bag:
    words, counts = np.unique(text, return_counts=True)
    return words, counts / counts.sum()


def pot_distances(text: Bag, seeds: list[Bag], vectors: Floats) -> tuple[list[float], float]:
    """The distances, and the CPU seconds spent inside POT."""
    words, masses = text
    table = cdist(vectors, vectors[words])
    problems = [(seed_masses, table[seed_words]) for seed_words, seed_masses in seeds]
    start = time.thread_time()
    distances = [
        ot.emd2(seed_masses, masses, costs, numThreads=1, check_marginals=False, center_dual=False)
        for seed_masses, costs in problems
    ]
    return distances, time.thread_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", help="any corpus that Mien reads, with some 2,000 texts or more")
    parser.add_argument("--texts", type=int, default=50, help="how many texts to time")
    parser.add_argument("--program", default=Path(__file__).parents[1] / "build" / "bench_wmd")
    args = parser.parse_args()

    job = json.loads(subprocess.check_output([args.program, args.corpus, str(args.texts)]))
    vectors = np.array(job["vectors"]).reshape(-1, job["dimension"])
    seeds = [bag_of(seed) for seed in job["seeds"]]
    runs = [pot_distances(bag_of(text), seeds, vectors) for text in job["texts"]]
    pot = f"POT {ot.__version__}"
    distances = {**job["distances"], pot: [row for row, _ in runs]}
    seconds = {**job["seconds"], pot: sum(spent for _, spent in runs)}
    errors = {name: np.abs(np.subtract(rows, distances[pot])).max() for name, rows in distances.items()}

    mean_words = np.mean([len(words) for words, _ in seeds])
    print(f"{args.texts} texts, {len(seeds)} seeds of {mean_words:.1f} different words on average\n")
    print("| Solver | ms a text | µs a distance | Times POT's speed | Largest difference from POT |")
    print("|---|---|---|---|---|")
    for name, spent in sorted(seconds.items(), key=lambda item: item[1]):
        each = spent / args.texts
        times = f"{each * 1e3:.1f} | {each * 1e6 / len(seeds):.1f} | {seconds[pot] / spent:.1f}"
        print(f"| {name} | {times} | {errors[name]:.1e} |")
    if errors["Mien"] > TOLERANCE:
        sys.exit(f"Mien's distances differ from POT's by more than {TOLERANCE}")


if __name__ == "__main__":
    main()
