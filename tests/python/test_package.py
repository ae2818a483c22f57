"""What the installed wheel holds, loads and says about itself."""

import inspect
import re
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import mien
import pytest
from conftest import ROOT

PACKAGE = Path(mien.__file__).resolve().parent
LIBRARIES = PACKAGE.with_name("mien.libs")
C_RUNTIME = re.compile(r"(ld-linux.*|lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\+\+|nss_\w+))\.so")
EXAMPLES = re.findall(r"^```python\n(.*?)^```", (ROOT / "docs/python.md").read_text(), re.M | re.S)

repaired = pytest.mark.skipif(
    "manylinux" not in metadata.distribution("mien").read_text("WHEEL"),
    reason="pip's own build carries nothing",
)


@repaired
def test_it_loads_only_its_own_files_and_the_c_runtime(script, llm, avatar):
    code = """
        import concurrent.futures, sys, wave, numpy

        def mapped():
            return {line.split(maxsplit=5)[5].strip() for line in open("/proc/self/maps") if " /" in line}

        before = mapped()
        import mien

        with wave.open("line.wav", "wb") as file:
            file.setparams((1, 2, 8000, 0, "NONE", ""))
            file.writeframes(bytes(range(256)) * 20)
        with mien.Performer(play=True, send=sys.argv[2], silent=True) as performer:
            performer.render("Hello.", recording="line.wav")
            mien.Conversation(llm_url=sys.argv[1]).reply("我太高兴了！", performer=performer)
            print(*mapped() - before, sep="\\n")
            performer.cancel()
    """
    llm.write("Hello.", None)
    loaded = set(map(Path, script(code, llm.url, avatar[1]).splitlines()))
    foreign = [path for path in loaded if path.parent != LIBRARIES and PACKAGE not in path.parents]
    assert [path for path in foreign if not (C_RUNTIME.match(path.name) or "lib-dynload" in path.parts)] == []
    assert loaded >= {*LIBRARIES.iterdir(), *PACKAGE.glob("*.so")} - {PACKAGE / "mien-espeak.so"}


@repaired
def test_every_library_is_found_inside_but_espeak():
    """Unlike the test above, this also sees the libraries that Python itself has already loaded."""
    for binary in PACKAGE.glob("*.so"):
        listing = subprocess.check_output(["ldd", binary], text=True)
        found = {name: Path(path).resolve() for name, path in re.findall(r"(\S+) => (.+) \(", listing)}
        outside = [
            name for name, path in found.items() if path.parent != LIBRARIES and not C_RUNTIME.match(name)
        ]
        assert "not found" not in listing
        assert "libespeak-ng.so.1" in outside if binary.name == "mien-espeak.so" else outside == []
    assert not [path for path in LIBRARIES.iterdir() if "espeak" in path.name]


def test_without_espeak_the_lips_move_in_silence(script, tmp_path):
    (tmp_path / "libespeak-ng.so.1").touch()  # the loader finds this first, and refuses it
    code = """
        import mien
        performer = mien.Performer("arkit")
        clip = performer.render("I am so happy!")
        print(clip.audio.any(), clip.channel("jawOpen").max() > 0.2, "eSpeak NG" in performer.why_silent)
    """
    assert script(code, errors="eSpeak NG", LD_LIBRARY_PATH=str(tmp_path)) == "False True True"


@repaired
def test_it_states_the_licence_of_each_part():
    package = metadata.distribution("mien")
    expression = package.metadata["License-Expression"].split(" AND ")
    assert {"Apache-2.0", "CC-BY-NC-SA-4.0", "GPL-3.0-or-later"} < set(expression)
    assert "non-commercial" in package.metadata["Description"]
    texts = {name: package.read_text(f"licenses/{name}") for name in package.metadata.get_all("License-File")}
    assert all(texts.values()) and "Wenzel Jakob" in texts["libraries/nanobind.txt"]
    assert "Permission is hereby granted" in texts["libraries/robin-map.txt"]
    for part in [*PACKAGE.glob("models/*.safetensors"), *PACKAGE.glob("mien-*.so")]:
        assert part.name in texts["NOTICE"]
    listed = re.findall(r"^(lib\S+) +(\S+) +(\S+)=\S+$", texts["LIBRARIES"], re.M)
    assert sorted(name for name, _, _ in listed) == sorted(path.name for path in LIBRARIES.iterdir())
    assert all(licence in expression and f"libraries/{source}.txt" in texts for _, licence, source in listed)


def test_classifying_imports_nothing_heavy(script):
    code = """
        import sys, mien
        mien.classify(["Hello."])
        print(mien.__version__, *{"numpy", "logging", "inspect"} & sys.modules.keys())
        print("mien-" in "".join(line.rpartition("/")[2] for line in open("/proc/self/maps")))
    """
    assert script(code).split() == [metadata.version("mien"), "False"]


def test_all_public_names_have_docstrings():
    named = {name: getattr(mien, name) for name in mien.__all__ if callable(getattr(mien, name))}
    for name, value in list(named.items()):
        if inspect.isclass(value):
            named |= {f"{name}.{member}": inner for member, inner in vars(value).items() if member[0] != "_"}
    assert [name for name, value in named.items() if not value.__doc__] == []


def check(*command, folder):
    done = subprocess.run([sys.executable, "-m", *command], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_stubs_match_the_native_module(tmp_path):
    check(
        "mypy.stubtest",
        "mien",
        "--allowlist",
        Path(__file__).with_name("stubtest-allowed.txt"),
        folder=tmp_path,
    )


def test_the_documented_examples_are_well_typed(tmp_path):
    (tmp_path / "examples.py").write_text("\n".join(EXAMPLES))
    check("mypy", "--strict", "--ignore-missing-imports", "examples.py", folder=tmp_path)
    assert (PACKAGE / "py.typed").exists()


def test_the_documented_examples_run(script, llm, avatar):
    code = (
        "\n".join(EXAMPLES)
        .replace("http://127.0.0.1:8080", llm.url)
        .replace("vmc://127.0.0.1:39539", avatar[1])
    )
    llm.write("Well ", "done!", None)
    assert "Well done!" in script(code) and len(EXAMPLES) > 5


def test_a_build_names_the_packages_that_it_lacks(tmp_path):
    check_packages = (ROOT / "python/build-packages.cmake").read_text()
    (tmp_path / "check.cmake").write_text(check_packages.replace("wanted g++", "wanted libabsent-dev g++"))
    said = subprocess.run(
        ["cmake", "-P", tmp_path / "check.cmake"], capture_output=True, text=True, check=True
    ).stderr
    assert re.search(r"(apt-get install|Debian packages:) libabsent-dev", said)
    wanted = re.search(r"set\(wanted (.*?)\)", check_packages, re.S)[1].split()
    assert set(wanted) <= set(re.split(r"[\s()=;]+", (ROOT / "run").read_text()))
