"""Programs that are built against the installed library."""

import os
import re
import shutil
import subprocess

import pytest
from conftest import ROOT
from installed import compile_with_pkg_config, install, library_folder, run
from llm_server import event, says
from test_llm import said

EXAMPLES = ["classify.cpp", "robot.cpp", "game.c"]


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    return install(tmp_path_factory.mktemp("embed"))


@pytest.fixture(scope="module")
def host(prefix):
    return compile_with_pkg_config(prefix, ROOT / "tests/cli/host.cpp", prefix.parent / "host")


def build_with_cmake(prefix, sources, folder):
    run("cmake", "-G", "Ninja", "-S", sources, "-B", folder, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", folder, "--parallel", 1)


def build_with_pkg_config(prefix, sources, folder):
    for name in EXAMPLES:
        compile_with_pkg_config(prefix, sources / name, (folder / name).with_suffix(""))


@pytest.mark.parametrize("build", [build_with_cmake, build_with_pkg_config])
def test_the_examples(prefix, tmp_path, build):
    build(prefix, prefix / "share/doc/mien/examples", tmp_path)
    labels = run(tmp_path / "classify", "I am so happy!", "我好难过").stdout
    assert re.findall(r"^\w+", labels, re.MULTILINE) == ["joy", "sadness"]
    assert re.fullmatch(
        r"(\[\w+\] .+\n)+55 blend shapes, .*\n", run(tmp_path / "game", "I am so sad.").stdout
    )
    sound = {"SDL_AUDIODRIVER": "disk", "SDL_DISKAUDIOFILE": tmp_path / "played.raw"}
    robot = run(tmp_path / "robot", "csv:moves.csv", cwd=tmp_path, stdin="I am so happy!\n", **sound)
    assert robot.stdout.startswith("(hears joy) ")
    assert any((tmp_path / "played.raw").read_bytes())
    assert len((tmp_path / "moves.csv").read_text().splitlines()) > 30


def test_the_library_exports_the_public_names_alone(prefix):
    library = library_folder(prefix) / "libmien.so"
    names = [
        line.split(" ", 2)[2] for line in run("nm", "-DC", "--defined-only", library).stdout.splitlines()
    ]
    declared = re.findall(r"MIEN_API [^(]*?(\w+)\(", (prefix / "include/mien/mien.h").read_text())
    assert {name for name in names if not name.startswith("mien::api::")} == set(declared)
    assert not [name for name in names if re.match(r"mien::api::(c::|\w+::State::)", name)]
    linking = run("readelf", "-d", library).stdout
    assert "[libmien.so.0.1]" in linking and not re.search("espeak|SDL|curl|PATH", linking)


@pytest.mark.parametrize(
    "variables, silent", [({}, "no sound device"), ({"ESPEAK_DATA_PATH": "."}, "espeak-ng-data")]
)
def test_the_library_prints_nothing_and_leaves_signals_and_the_locale_alone(
    host, tmp_path, variables, silent
):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "espeak-ng-data").mkdir()
    (tmp_path / "alsa.conf").touch()  # without any device
    sound = {"SDL_AUDIODRIVER": "alsa", "ALSA_CONFIG_PATH": tmp_path / "alsa.conf"}
    with subprocess.Popen(["head", "-c", "1", tmp_path / "pipe"], stdout=subprocess.DEVNULL) as reader:
        try:
            done = run(host, "everything", tmp_path / "pipe", cwd=tmp_path, **sound, **variables)
        finally:
            reader.kill()
    state, sentences, why_silent = done.stdout.splitlines()
    assert (state, done.stderr) == ("unchanged", "")
    assert int(sentences) >= 2 and silent in why_silent


def test_a_game_may_pack_only_the_files_that_are_free_for_any_use(prefix, host, tmp_path, llm):
    shutil.copytree(
        prefix / "share/mien", tmp_path / "data", ignore=shutil.ignore_patterns("reply-*", "dialogue-*")
    )
    label, why_silent = run(host, "folders", tmp_path / "data", tmp_path).stdout.splitlines()
    assert label == "gratitude" and "mien-espeak.so is not installed" in why_silent

    llm.answers = [[event("Once upon"), llm.release], says("**Good.**")]
    done = run(host, "llm", llm.url, MIEN_DATA_DIR=tmp_path / "data")
    assert done.stdout.splitlines() == ["Once upon|", "1", "Good."]
    assert said(llm.requests[1]) == ["Tell me a story.", "Once upon", "Stop."]


def test_a_library_loaded_by_a_relative_name_finds_the_files_beside_it(prefix, tmp_path):
    shutil.copytree(prefix / "share/mien", tmp_path / "plugin")
    shutil.copy(library_folder(prefix) / "libmien.so", tmp_path / "plugin")
    script = """import ctypes, os
library = ctypes.CDLL("plugin/libmien.so")
os.chdir("/")
print(library.mien_classifier_new(None, ctypes.byref(ctypes.c_void_p())))"""
    assert run("python3", "-c", script, cwd=tmp_path).stdout == "0\n"
