"""Puts into a wheel the libraries that it needs, except eSpeak NG, and their licences."""

import argparse
import json
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import auditwheel.main
import auditwheel.policy

LARGEST_WHEEL = 100_000_000  # bytes; PyPI's limit
# manylinux counts on the system for these, but a robot without a screen lacks some, and SDL needs them.
ALSO_CARRIED = {"libX11.so.6", "libXext.so.6", "libXrender.so.1", "libexpat.so.1", "libz.so.1"}
COMPILED_IN = ["libboost1.81-dev", "libfast-float-dev", "libxxhash-dev", "nlohmann-json3-dev"]
INTRODUCTION = """\
The libraries in mien.libs/
===========================

Each is the build of the Debian package named here, changed only in its name and in the names by which it
finds the others. It may be replaced by a compatible build under the same file name. Its source is that of
`apt-get source SOURCE=VERSION`, which Debian also keeps at https://snapshot.debian.org/package/SOURCE/.

A line gives the file, its main licence, and SOURCE=VERSION. All terms are in libraries/SOURCE.txt, and the
texts that those refer to are in common-licenses/. NOTICE has the other parts of Mien.

"""


@dataclass(frozen=True)
class Package:
    name: str
    source: str
    version: str


def query_dpkg(*arguments: str) -> str:
    return subprocess.check_output(["dpkg-query", *arguments], text=True).strip()


def package_named(name: str) -> Package:
    return Package(
        *query_dpkg("--show", "--showformat=${Package} ${source:Package} ${source:Version}\n", name).split()[
            :3
        ]
    )


def packages_of(libraries: list[str]) -> dict[str, Package]:
    """By the names that auditwheel gave them, which have a hash before the first dot."""
    by_own_name = {re.sub(r"-[0-9a-f]{8}\.", ".", library, count=1): library for library in libraries}
    folder = sysconfig.get_config_var("MULTIARCH")
    found = query_dpkg("--search", *(f"*/lib/{folder}*/{name}" for name in by_own_name))
    owners = (line.split(": ") for line in found.splitlines())
    return {by_own_name[Path(path).name]: package_named(owner) for owner, path in owners}


def carry_libraries(wheel: Path, folder: Path) -> Path:
    """auditwheel has no option to carry more than manylinux asks, so it is given a stricter policy."""
    policy_files = auditwheel.policy._POLICY_JSON_MAP
    policies = json.loads(policy_files[auditwheel.policy.Libc.GLIBC].read_text())
    for policy in policies:
        policy["lib_whitelist"] = sorted(set(policy["lib_whitelist"]) - ALSO_CARRIED)
    (folder / "policy.json").write_text(json.dumps(policies))
    command = [
        "auditwheel",
        "repair",
        "--exclude=libespeak-ng.so.*",
        "-z0",
        f"--wheel-dir={folder}",
        str(wheel),
    ]
    with (
        patch.dict(policy_files, {auditwheel.policy.Libc.GLIBC: folder / "policy.json"}),
        patch("sys.argv", command),
    ):
        if status := auditwheel.main.main():
            sys.exit(status)
    return next(folder.glob("*.whl"))


def copy_terms(packages: set[Package], licences: Path) -> None:
    (licences / "libraries").mkdir(exist_ok=True)
    for package in packages:
        shutil.copy(f"/usr/share/doc/{package.name}/copyright", licences / f"libraries/{package.source}.txt")
    shutil.copytree("/usr/share/common-licenses", licences / "common-licenses")


def state_licences(tree: Path) -> None:
    table = tomllib.loads(Path(__file__).with_name("bundled-licences.toml").read_text())
    known = {source: licence for licence, sources in table.items() for source in sources}
    packages = packages_of([library.name for library in (tree / "mien.libs").iterdir()])
    # Another system may bring libraries that are not in the table. Their copyright files speak for them.
    stated = {
        library: known.get(package.source, "LicenseRef-" + package.source.replace("+", "-"))
        for library, package in packages.items()
    }

    (info,) = tree.glob("*.dist-info")
    licences = info / "licenses"
    copy_terms({*packages.values(), *map(package_named, COMPILED_IN)}, licences)
    lines = [
        f"{library:42} {stated[library]:25} {package.source}={package.version}\n"
        for library, package in sorted(packages.items())
    ]
    (licences / "LIBRARIES").write_text(INTRODUCTION + "".join(lines))

    header, description = (info / "METADATA").read_text(encoding="utf-8").split("\n\n", 1)
    fields = [line for line in header.splitlines() if not line.startswith("License-")]
    own = header.split("License-Expression: ")[1].splitlines()[0].split(" AND ")
    fields.append("License-Expression: " + " AND ".join(dict.fromkeys(own + sorted(stated.values()))))
    fields += [
        f"License-File: {path.relative_to(licences)}"
        for path in sorted(licences.rglob("*"))
        if path.is_file()
    ]
    (info / "METADATA").write_text("\n".join([*fields, "", description]), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path, help="as pip built it")
    parser.add_argument("output", type=Path, help="a folder")
    arguments = parser.parse_args()
    if not shutil.which("dpkg-query"):
        sys.exit("the libraries' licences are read from Debian's packages: build on Debian or its kin")

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        tool = [sys.executable, "-m", "wheel"]
        subprocess.run([*tool, "unpack", "-d", folder, carry_libraries(arguments.wheel, folder)], check=True)
        (tree,) = folder.glob("mien-*/")
        state_licences(tree)
        subprocess.run([*tool, "pack", "-d", tree, tree], check=True)
        (packed,) = tree.glob("*.whl")
        if (size := packed.stat().st_size) > LARGEST_WHEEL:
            sys.exit(f"the wheel has {size:,} bytes, and PyPI takes {LARGEST_WHEEL:,}")
        arguments.output.mkdir(exist_ok=True)
        shutil.move(packed, arguments.output / packed.name)


if __name__ == "__main__":
    main()
