"""Times each feature through each interface, on a small input, a large one and ten times that."""

import http.client
import json
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from statistics import median
from urllib.parse import urlsplit

from harness import Bench, duration
from tables import print_table

Call = Callable[[list[str]], object]
Timer = Callable[[str, list[str], int], list[float]]  # a feature, texts, and how many make a call

BATCH_LIMIT, BATCH_LIMIT_WITH_WORDS = 1024, 32  # of /v1/classify


@dataclass(frozen=True)
class Job:
    title: str
    feature: str
    sizes: tuple[int, int, int]
    joined: bool = False  # the size counts the lines that make one text


JOBS = [
    Job("Classify texts", "classify", (1, 10_000, 100_000)),
    Job("Classify one text, of lines", "classify", (1, 1_000, 10_000), joined=True),
    Job("Find the driving words of texts", "explain", (1, 100, 1_000)),
    Job("Converse, turns", "converse", (1, 30, 300)),
    Job("Render speech and frames, lines", "perform", (1, 5, 50), joined=True),
]
CALLS = (30, 5, 3)  # for each size; the median counts, so the first call's loading does not


def time_calls(call: Call, texts: list[str], size: int) -> list[float]:
    seconds = []
    for first in range(0, len(texts), size):
        some = texts[first : first + size]
        start = time.perf_counter()
        call(some)
        seconds.append(time.perf_counter() - start)
    return seconds


def timer_of(calls: dict[str, Call]) -> Timer:
    return lambda feature, texts, size: time_calls(calls[feature], texts, size)


def command_line(bench: Bench) -> Timer:
    def run(words: list[str], texts: list[str]) -> None:
        lines = "".join(f"{text}\n" for text in texts).encode()
        subprocess.run(bench.mien(*words), input=lines, stdout=subprocess.DEVNULL, check=True)

    files = ["--wav", str(bench.cache / "speech.wav"), "--frames", str(bench.cache / "frames.csv")]
    classify = ["classify", "--input", "-", "--format", "lines"]
    return timer_of(
        {
            "classify": partial(run, classify),
            "explain": partial(run, [*classify, "--explain"]),
            "converse": partial(run, ["chat", "--no-play", "--json"]),
            "perform": partial(run, ["say", "-", "--no-play", *files]),
        }
    )


def native(bench: Bench, api: str) -> Timer:
    def timer(feature: str, texts: list[str], size: int) -> list[float]:
        command = [str(bench.arguments.build / "bench_interfaces"), api, feature, str(size)]
        return list(map(float, subprocess.check_output(command, input="\n".join(texts), text=True).split()))

    return timer


def python() -> Timer:
    import mien

    classifier, first, performer = mien.Classifier(), mien.Conversation(), mien.Performer()
    return timer_of(
        {
            "classify": lambda texts: classifier.classify(texts[0] if len(texts) == 1 else texts, threads=0),
            "explain": lambda texts: list(map(classifier.driving_words, texts)),
            "converse": lambda texts: list(map(first.another().reply, texts)),
            "perform": lambda texts: performer.render(texts[0]),
        }
    )


@contextmanager
def server(bench: Bench) -> Iterator[Timer]:
    with bench.serving() as url:
        connection = http.client.HTTPConnection(urlsplit(url).netloc)

        def send(method: str, path: str, **fields: object) -> bytes:
            body = json.dumps(fields, ensure_ascii=False).encode() if fields else None
            connection.request(method, path, body, {"Content-Type": "application/json"})
            response = connection.getresponse()
            answer = response.read()
            if response.status >= 300:
                raise SystemExit(f"{path}: {answer.decode()}")
            return answer

        def classify(texts: list[str], words: bool = False) -> None:
            limit = BATCH_LIMIT_WITH_WORDS if words else BATCH_LIMIT
            for first in range(0, len(texts), limit):
                send("POST", "/v1/classify", texts=texts[first : first + limit], words=words)

        def converse(texts: list[str]) -> None:
            path = f"/v1/conversations/{json.loads(send('POST', '/v1/conversations'))['id']}"
            for text in texts:
                send("POST", f"{path}/turns", text=text)
            send("DELETE", path)

        calls: dict[str, Call] = {
            "classify": classify,
            "explain": partial(classify, words=True),
            "converse": converse,
            "perform": lambda texts: send("POST", "/v1/say", text=texts[0], output="wav"),
        }

        def timer(feature: str, texts: list[str], size: int) -> list[float]:
            connection.close()  # it may have idled out while the others ran
            return time_calls(calls[feature], texts, size)

        yield timer


def seconds_for(timer: Timer, job: Job, size: int, lines: Sequence[str]) -> float:
    if not job.joined:
        return median(timer(job.feature, list(lines), size))
    texts = [" ".join(lines[first : first + size]) for first in range(0, len(lines), size)]
    return median(timer(job.feature, texts, 1))


def interfaces(bench: Bench) -> None:
    rows = []
    growth = []
    with server(bench) as over_http:
        timers = {
            "Command line": command_line(bench),
            "C++": native(bench, "c++"),
            "C": native(bench, "c"),
            "Python": python(),
            "HTTP": over_http,
        }
        for job in JOBS:
            seconds = {
                (name, language, size): seconds_for(timer, job, size, bench.untuned(language, size * calls))
                for size, calls in zip(job.sizes, CALLS, strict=True)
                for language in ("en", "zh")
                for name, timer in timers.items()
            }
            for size in job.sizes:
                cells = [
                    " / ".join(duration(seconds[name, at, size]) for at in ("en", "zh")) for name in timers
                ]
                rows.append([job.title if size == job.sizes[0] else "", f"{size:,}", *cells])
            growth += [
                (spent / seconds[name, language, job.sizes[1]], f"{job.title}; {name}; {language}")
                for (name, language, size), spent in seconds.items()
                if size == job.sizes[2]
            ]
    note = "English / Chinese. Ten times the large input takes at most {:.1f} times as long ({}).".format(
        *max(growth)
    )
    print_table("Each feature through each interface", note, ["", "Size", *timers], rows)
