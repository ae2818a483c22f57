import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("MIEN_PROGRAM", ROOT / "build" / "mien"))


class Mien:
    """Runs the built program in a folder of the test's own."""

    program = PROGRAM
    root = ROOT

    def __init__(self, folder):
        self.folder = folder

    def run(self, *args, stdin=b"", status=0, timeout=120):
        data = stdin.encode() if isinstance(stdin, str) else stdin
        command = [PROGRAM, *(arg if isinstance(arg, bytes) else str(arg) for arg in args)]
        done = subprocess.run(command, input=data, capture_output=True, cwd=self.folder, timeout=timeout)
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode(errors="replace")
        assert done.returncode == status, done.stderr
        return done

    def json(self, *args, **options):
        return [json.loads(line) for line in self.run(*args, "--json", **options).stdout.splitlines()]

    def error(self, *args, status=1, **options):
        """The one line with which the program refuses."""
        lines = self.run(*args, status=status, **options).stderr.splitlines()
        assert len(lines) == 1, lines
        return lines[0]


@pytest.fixture
def mien(tmp_path):
    return Mien(tmp_path)
