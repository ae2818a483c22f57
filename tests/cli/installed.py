"""An installation in a temporary folder."""

import os
import subprocess
from pathlib import Path

import pytest
from conftest import PROGRAM

BUILD = PROGRAM.parent


def run(*command, cwd="/", stdin="", status=0, **variables):
    """Runs a command with only these of Mien's variables."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("MIEN_")}
    environment |= {name: str(value) for name, value in variables.items()}
    done = subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        env=environment,
        input=stdin,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def install(folder: Path) -> Path:
    """Installs without the trainer, and then moves the prefix."""
    if "MIEN_PROGRAM" in os.environ:
        pytest.skip("only the ordinary build is installed")
    run("cmake", "--install", BUILD, "--prefix", folder / "first", "--component", "runtime")
    return (folder / "first").rename(folder / "moved")


def library_folder(prefix: Path) -> Path:
    return next(prefix.rglob("libmien.so")).parent


def compile_with_pkg_config(prefix: Path, source: Path, program: Path) -> Path:
    found = run(
        "pkg-config", "--cflags", "--libs", "mien", PKG_CONFIG_PATH=library_folder(prefix) / "pkgconfig"
    )
    compiler = ["cc", "-std=c99", "-pedantic"] if source.suffix == ".c" else ["c++", "-std=c++17"]
    flags = ["-Wall", "-Wextra", "-Werror", *found.stdout.split(), f"-Wl,-rpath,{library_folder(prefix)}"]
    run(*compiler, source, "-o", program, *flags)
    return program
