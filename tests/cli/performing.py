"""What the tests of `say` share."""

import contextlib
import csv
import subprocess
import wave

import numpy as np

FILES = ["--no-play", "--wav", "out.wav", "--frames", "out.csv"]


def read_wav(path):
    with wave.open(str(path)) as file:
        return np.frombuffer(file.readframes(file.getnframes()), "<i2"), file.getframerate()


def read_frames(path):
    header, *rows = csv.reader(path.read_text().splitlines())
    return dict(zip(header, np.array(rows, float).T, strict=True))


def median_pitch(samples, rate):
    pitches = []
    for window in samples[: len(samples) // 1024 * 1024].reshape(-1, 1024).astype(float):
        if window.std() > 1500:
            likeness = np.correlate(window, window, "full")[1023:]
            shortest = rate // 250
            pitches.append(rate / (shortest + likeness[shortest : rate // 55].argmax()))
    return np.median(pitches)


@contextlib.contextmanager
def saying(mien, *options):
    """A running `mien say -` with unbuffered pipes."""
    with subprocess.Popen(
        [mien.program, "say", "-", "--json", *options],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        cwd=mien.folder,
    ) as process:
        try:
            yield process
        finally:
            process.kill()
