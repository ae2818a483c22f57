"""Each layer of the source includes only those below it."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = (ROOT / "CMakeLists.txt").read_text()
LAYERS = re.search(r"foreach\(layer (.*)\)", BUILD)[1].split() + re.findall(r"\(src/(\w+)\)", BUILD)


def includes(folder):
    for path in folder.rglob("*"):
        if path.suffix in (".h", ".cpp"):
            for header in re.findall(r'^#include (["<].*[">])', path.read_text(), re.MULTILINE):
                yield path.relative_to(ROOT).as_posix(), header


def test_every_folder_has_a_place_in_the_order():
    assert {folder.name for folder in (ROOT / "src").iterdir() if folder.is_dir()} == set(LAYERS)


def test_no_layer_includes_one_above_it():
    upward = [
        (file, header)
        for place, layer in enumerate(LAYERS)
        for file, header in includes(ROOT / "src" / layer)
        if header.startswith('"')
        and header[1:].split("/")[0] not in LAYERS[: place + 1] + ["mien"] * (layer == "api")
    ]
    assert upward == []


def test_only_the_torch_back_end_includes_libtorch():
    files = {file for file, header in includes(ROOT / "src") if re.match("<(torch|ATen|c10d?)/", header)}
    assert {file.rsplit("/", 1)[0] for file in files} == {"src/train/torch"}
