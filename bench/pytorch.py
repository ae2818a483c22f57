"""Times Mien beside PyTorch on one thread, and prints Markdown tables. See docs/performance.md.

python bench/pytorch.py --data-dir DATA turn
python bench/pytorch.py --data-dir DATA train --precision bfloat16 --device cuda
"""

import argparse
import json
import math
import os
import random
import re
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

import torch
from tables import print_table
from torch_models import BOUNDARY, Desg, ModelFile, Predictor, split

ROOT = Path(__file__).resolve().parents[1]
DIALOGUES = "en/empatheticdialogues"
TURNS, PYTORCH_TURNS, CANDIDATES = 1020, 200, 10
BATCH, LEARNING_RATE, WARMUP, REPLY_WORDS, VALIDATION_PAIRS = 128, 0.004, 0.02, 18, 1500
Pair = dict[str, str]


def run(*words: str | Path) -> subprocess.CompletedProcess[str]:
    one_thread = os.environ | {"OMP_NUM_THREADS": "1"}
    return subprocess.run(words, check=True, capture_output=True, text=True, env=one_thread)


def turn(arguments: argparse.Namespace) -> None:
    dialogues = arguments.data_dir / DIALOGUES
    mien = json.loads(
        run(arguments.build / "bench_speed", "turn", "--dialogues", dialogues, "--limit", str(TURNS)).stdout
    )
    writer_file, predictor_file = (
        ModelFile(ROOT / f"models/{name}-en.safetensors") for name in ("reply", "dialogue")
    )
    writer, predictor = Desg(writer_file).eval(), Predictor(predictor_file).eval()
    writer.load(writer_file)
    history, seconds = [], []
    with torch.inference_mode():
        for line, name in zip(mien["lines"][:PYTORCH_TURNS], mien["emotions"], strict=False):
            post, heard = writer_file.ids(line), predictor_file.ids(line)
            emotion = torch.tensor([writer_file.spec["labels"].index(name)])
            start = time.perf_counter()
            history.append(predictor.encode_turn(heard))
            predictor(history)
            candidates = writer.write(post, emotion, CANDIDATES)
            writer([torch.tensor([BOUNDARY])] * len(candidates), emotion.expand(len(candidates)), candidates)
            history.append(predictor.encode_turn(candidates[0] % predictor_file.words))
            seconds.append(time.perf_counter() - start)

    def milliseconds(times: list[float]) -> list[str]:
        return [f"{1e3 * value:.2f}" for value in (median(times), sorted(times)[len(times) * 99 // 100])]

    times = mien["seconds"]
    rows = [
        [f"Mien, turns 2 to {PYTORCH_TURNS}", *milliseconds(times[1:PYTORCH_TURNS]), ""],
        [f"PyTorch {torch.__version__}, the same turns", *milliseconds(seconds[1:]), ""],
        *(
            [
                f"Mien, turns {at - 19:,} to {at + 20:,}",
                *milliseconds(times[at - 20 : at + 20]),
                f"{mien['bytes'][at] / 1e6:.1f}",
            ]
            for at in (21, 1000)
        ),
    ]
    note = (
        f"Mien is {median(seconds[1:]) / median(times[1:PYTORCH_TURNS]):.1f} times as fast, by the medians."
    )
    print_table(
        "A whole turn of one long conversation",
        note,
        ["", "Median, ms", "99th percentile, ms", "Heap, MB"],
        rows,
    )


def labelled_pairs(arguments: argparse.Namespace, part: str) -> list[Pair]:
    options = ["--split", part, "--labels", "ekman", "--only", "emotions", "--overwrite"]
    pairs = []
    for line in run(
        arguments.build / "mien", "data", "label", arguments.data_dir / DIALOGUES, *options
    ).stdout.splitlines():
        turns = json.loads(line).get("turns", [])
        for post, reply in zip(turns, turns[1:], strict=False):
            if "label" in reply and len(split(reply["text"])) <= REPLY_WORDS:
                pairs.append({"post": post["text"], "response": reply["text"], "emotion": reply["label"]})
    return pairs


def train_in_pytorch(
    arguments: argparse.Namespace, file: ModelFile, parts: list[list[Pair]]
) -> tuple[float, float]:
    """The seconds that the updates take, and the validation perplexity after them."""
    labels = file.spec["labels"]
    training, validation = (
        [
            (file.ids(pair["post"]), labels.index(pair["emotion"]), file.ids(pair["response"]))
            for pair in pairs
        ]
        for pairs in parts
    )
    device = torch.device(arguments.device)
    model = Desg(file).to(device)
    optimizer = torch.optim.AdamW(model.parameters())

    def losses(batch: list[tuple[torch.Tensor, int, torch.Tensor]]) -> tuple[torch.Tensor, torch.Tensor]:
        posts, emotions, replies = zip(*batch, strict=True)
        with torch.autocast(device.type, torch.bfloat16, enabled=arguments.precision == "bfloat16"):
            words, left = model(list(posts), torch.tensor(emotions), list(replies))
        return -words, left

    order: list[int] = []
    start = time.perf_counter()
    for update in range(arguments.updates):
        if len(order) < BATCH:
            order = random.sample(range(len(training)), len(training))
        words, left = losses([training[order.pop()] for _ in range(BATCH)])
        ((words.sum() + left.sum()) / len(words)).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        done = (update + 0.5) / arguments.updates
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * min(done / WARMUP, (1 - done) / (1 - WARMUP))
        optimizer.step()
        optimizer.zero_grad()
    if device.type == "cuda":
        torch.cuda.synchronize(device)
    seconds = time.perf_counter() - start
    model.eval()
    with torch.no_grad():
        all_words = torch.cat(
            [losses(validation[at : at + BATCH])[0] for at in range(0, len(validation), BATCH)]
        )
    return seconds, math.exp(all_words.mean())


def train(arguments: argparse.Namespace) -> None:
    parts = [labelled_pairs(arguments, "train"), labelled_pairs(arguments, "validation")[:VALIDATION_PAIRS]]
    settings = {
        "model.hidden": 320,
        "vocabulary.size": 9000,
        "vocabulary.min_count": 1,
        "task.lexicon_words": 100,
        "task.classifier_weight": 0,
        "task.word_dropout": 0,
        "task.post_dropout": 0,
        "training.batch": BATCH,
        "training.learning_rate": LEARNING_RATE,
        "training.clip": 1,
        "training.threads": 1,
        "training.precision": arguments.precision,
        "training.device": arguments.device,
    }
    with tempfile.TemporaryDirectory() as folder:
        data, validation, model = (
            Path(folder) / name for name in ("a.jsonl", "b.jsonl", "model.safetensors")
        )
        for path, pairs in zip((data, validation), parts, strict=True):
            path.write_text("".join(json.dumps(pair) + "\n" for pair in pairs))
        options = [word for name, value in settings.items() for word in ("--set", f"{name}={value}")]
        files: list[str | Path] = ["--data", data, "--validation", validation, "--output", model]

        def train_in_mien(updates: int) -> tuple[str, int, float, float]:
            budget = ["--architecture", "desg", "--set", f"training.updates={updates}"]
            said = run(arguments.build / "mien", "train", *files, *budget, *options).stderr
            seconds, value = re.findall(r"after (\d+) s of training: validation perplexity ([\d.]+\d)", said)[
                0
            ]
            return "Mien", updates, float(seconds), float(value)

        results = [train_in_mien(arguments.updates)]
        peer = train_in_pytorch(arguments, ModelFile(model), parts)
        # Mien may need more updates for the same loss.
        while results[-1][3] > peer[1] and results[-1][2] < peer[0]:
            results.append(train_in_mien(results[-1][1] * 5 // 2))
        results.append((f"PyTorch {torch.__version__}", arguments.updates, *peer))
    rows = [
        [name, str(updates), f"{seconds:.0f}", f"{updates * BATCH / seconds:.0f}", f"{value:.1f}"]
        for name, updates, seconds, value in results
    ]
    header = ["", "Updates", "Seconds", "Pairs a second", "Validation perplexity"]
    print_table(
        "Training DESG",
        f"Updates of {BATCH} pairs, in {arguments.precision} on {arguments.device}.",
        header,
        rows,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=["turn", "train"])
    parser.add_argument("--data-dir", type=Path, required=True, help=f"the folder with {DIALOGUES}")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="where mien and bench_speed are")
    parser.add_argument("--updates", type=int, default=200)
    parser.add_argument("--precision", choices=["float32", "bfloat16"], default="float32")
    parser.add_argument("--device", default="cpu", help="where both train: cpu, cuda or cuda:N")
    arguments = parser.parse_args()
    if arguments.device != "cpu" and arguments.part != "train":
        parser.error("--device goes with train, since Mien replies on the CPU")
    if arguments.device != "cpu" and not torch.cuda.is_available():
        parser.error(f"PyTorch {torch.__version__} finds no GPU")
    torch.set_num_threads(1)
    random.seed(1)
    torch.manual_seed(1)
    (turn if arguments.part == "turn" else train)(arguments)


if __name__ == "__main__":
    main()
