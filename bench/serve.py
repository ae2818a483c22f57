"""Loads `mien serve` and fastText behind FastAPI with wrk on loopback, and prints Markdown tables.

python bench/serve.py --data-dir DATA --prepare     # trains fastText, once
python bench/serve.py --data-dir DATA
"""

import argparse
import json
import os
import re
import resource
import select
import shutil
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import fasttext
from harness import CORPORA, FASTTEXT_SETTINGS, ROOT
from serve_peer import LABEL, line_of
from tables import print_table

BENCH = ROOT / "bench"
GOEMOTIONS = CORPORA[0]
CONNECTIONS = 32
CROWD = 1000
PATIENCE = "3600"  # seconds, so that neither server sends the crowd away


@dataclass(frozen=True)
class Server:
    name: str
    port: int
    pid: int


@dataclass(frozen=True)
class Load:
    requests: int
    seconds: float
    median_ms: float
    p99_ms: float
    failures: int

    @property
    def rate(self) -> float:
        return self.requests / self.seconds


def rows_of(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in path.read_text().split("\n") if line.strip()]


def fasttext_model(folder: Path, cache: Path) -> Path:
    """With run.py's settings for bigrams and subwords."""
    path, lines = cache / "serve-fasttext.bin", cache / "serve-fasttext.txt"
    if path.exists():
        return path
    print("Training fastText", file=sys.stderr)
    names = (folder / "emotions.txt").read_text().split()
    with lines.open("w") as file:
        for text, labels, _ in rows_of(folder / GOEMOTIONS.files["train"]):
            file.write("".join(f"{LABEL}{names[int(label)]} " for label in labels.split(",")) + line_of(text))
    settings = f"{FASTTEXT_SETTINGS} {GOEMOTIONS.fasttext['bigrams and subwords']}"
    pairs = (setting.split("=") for setting in settings.split())
    options = {name: value if value.isalpha() else json.loads(value) for name, value in pairs}
    fasttext.train_supervised(str(lines), thread=12, **options).save_model(f"{path}.part")
    return Path(f"{path}.part").rename(path)


@contextmanager
def serving(name: str, command: list[str], ready: str, count: int = 1) -> Iterator[Server]:
    """Runs a server, which prints its URL, and is ready once it has printed `ready` `count` times."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            assert process.stdout
            printed = ""
            while (
                not (url := re.search(r"http://127\.0\.0\.1:(\d+)", printed)) or printed.count(ready) < count
            ):
                printed += process.stdout.readline() or sys.exit(f"{name} did not start:\n{printed}")
            threading.Thread(target=process.stdout.read, daemon=True).start()
            yield Server(name, int(url[1]), process.pid)
        finally:
            process.terminate()


def peer_command(workers: int) -> list[str]:
    command = [sys.executable, "-m", "uvicorn", "serve_peer:make_app", "--factory", "--app-dir", str(BENCH)]
    command += ["--port", "0", "--loop", "uvloop", "--http", "httptools", "--no-access-log"]
    return [*command, "--workers", str(workers), "--timeout-keep-alive", PATIENCE]


def load(server: Server, bodies: Path, seconds: int) -> Load:
    url = f"http://127.0.0.1:{server.port}/v1/classify"
    command = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "-s", str(BENCH / "serve.lua"), url]
    result = Load(**json.loads(subprocess.check_output([*command, "--", str(bodies)]).splitlines()[-1]))
    if result.failures or not result.requests:
        sys.exit(f"{server.name} failed {result.failures} requests and answered {result.requests}")
    return result


@contextmanager
def crowd(server: Server) -> Iterator[None]:
    """Connections of which half say nothing, and half send a byte of their request's head each second."""
    with ExitStack() as stack:
        address = ("127.0.0.1", server.port)
        clients = [stack.enter_context(socket.create_connection(address)) for _ in range(CROWD)]
        over = threading.Event()

        def drip() -> None:
            piece = b"POST /v1/classify HTTP/1.1\r\nX-Slow: "
            while not over.is_set():
                for client in clients[::2]:
                    client.sendall(piece)
                piece = b"a"
                over.wait(1)

        dripping = threading.Thread(target=drip)
        dripping.start()
        try:
            yield
        finally:
            over.set()
            dripping.join()
        closed = select.poll()
        for client in clients:
            closed.register(client, select.POLLIN)
        if closed.poll(0):
            sys.exit(f"{server.name} closed some of the idle and slow connections")


def measure(server: Server, bodies: Path, seconds: int) -> tuple[Load, Load]:
    """Alone, and beside the crowd."""
    load(server, bodies, 1)
    alone = load(server, bodies, seconds)
    with crowd(server):
        return alone, load(server, bodies, seconds)


def memory_rows(server: Server, bodies: Path, requests: int) -> Iterator[list[str]]:
    answered = 0
    for quarter in range(5):
        while answered < requests * quarter / 4:
            answered += load(server, bodies, 1).requests
        resident_pages = int(Path(f"/proc/{server.pid}/statm").read_text().split()[1])
        yield [f"{answered:,}", f"{resident_pages * resource.getpagesize() / 1e6:.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data-dir", type=Path, required=True, help="the folder with en/goemotions")
    parser.add_argument("--texts", type=Path, help="one on each line; by default GoEmotions' test split")
    parser.add_argument("--prepare", action="store_true", help="only train fastText; the machine may be busy")
    parser.add_argument("--seconds", type=int, default=10, help="of each load")
    parser.add_argument("--requests", type=int, default=1_000_000, help="over which memory is watched")
    parser.add_argument("--program", type=Path, default=ROOT / "build/mien")
    parser.add_argument("--cache", type=Path, default=ROOT / "out/bench", help="for the peer's model")
    arguments = parser.parse_args()

    arguments.cache.mkdir(parents=True, exist_ok=True)
    folder = arguments.data_dir / GOEMOTIONS.folder
    os.environ["FASTTEXT_MODEL"] = str(fasttext_model(folder, arguments.cache))
    if arguments.prepare:
        return
    if not shutil.which("wrk"):
        sys.exit("this needs wrk: apt-get install wrk")
    os.environ.pop("MIEN_API_KEY", None)
    resource.setrlimit(resource.RLIMIT_NOFILE, (4 * CROWD, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
    texts = [row[0] for row in rows_of(arguments.texts or folder / GOEMOTIONS.files["test"])]
    bodies = arguments.cache / "serve-bodies.jsonl"
    bodies.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    cores, busy = len(os.sched_getaffinity(0)), os.getloadavg()[0]

    mien = [str(arguments.program.resolve()), "serve", "--port", "0", "--no-play", "--idle-timeout", PATIENCE]
    results = {}
    with serving("Mien", mien, "http") as server:
        results[server.name] = measure(server, bodies, arguments.seconds)
    for workers in sorted({1, cores}):
        name = f"fastText behind FastAPI, `--workers {workers}`"
        with serving(name, peer_command(workers), "startup complete", workers) as server:
            results[name] = measure(server, bodies, arguments.seconds)

    versions = ", ".join(f"{name} {version(name)}" for name in ["fasttext", "fastapi", "uvicorn", "uvloop"])
    print_table(
        "Classifying over HTTP",
        f"wrk posts {len(texts):,} texts in turn, one a request, on {CONNECTIONS} connections for "
        f"{arguments.seconds} s. It shares {cores} cores with the server.\n"
        f"The load average was {busy:.1f} at the start. "
        f"fastText has bigrams and subwords; {versions}.",
        ["", "Idle and slow connections", "Requests a second", "Median, ms", "p99, ms", "Speed of Mien"],
        (
            [name, f"{others:,}", f"{each.rate:,.0f}", f"{each.median_ms:.2f}", f"{each.p99_ms:.2f}"]
            + ["" if each is own else f"{own.rate / each.rate:.1f}x"]
            for name, loads in results.items()
            for others, each, own in zip([0, CROWD], loads, results["Mien"], strict=True)
        ),
    )
    with serving("Mien", mien, "http") as server:
        rows = list(memory_rows(server, bodies, arguments.requests))
    print_table(
        "The server's memory", "From its start, under the same load.", ["Requests", "Resident, MB"], rows
    )


if __name__ == "__main__":
    main()
