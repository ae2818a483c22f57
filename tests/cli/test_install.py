"""`cmake --install` and the .deb, neither of which changes the system here."""

import json
import re
import shutil
import wave

import pytest
from conftest import ROOT
from installed import BUILD, install, library_folder, run
from serving import Server


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    return install(tmp_path_factory.mktemp("install"))


def assert_talks(program, folder):
    done = run(
        program, "chat", "--no-play", "--json", "--wav", "a.wav", cwd=folder, stdin="I am so sad.\n我好开心\n"
    )
    assert [json.loads(line)["heard"] for line in done.stdout.splitlines()] == ["sadness", "joy"]
    assert done.stderr == ""
    with wave.open(str(folder / "a.wav")) as sound:
        assert any(sound.readframes(22050))


def assert_serves(program, folder):
    server = Server(program, folder, [])
    try:
        page = server.await_url().request("GET", "/").body.decode()
        files = re.findall(r'(?:src|href)="/?([\w/.-]+\.(?:js|css))"', page)
        assert files and all(server.request("GET", f"/{name}").body for name in files)
        assert server.post("/v1/classify", text="I am so happy!")["label"] == "joy"
    finally:
        server.stop()


def test_a_moved_installation_serves_its_page(prefix, tmp_path):
    assert_serves(prefix / "bin/mien", tmp_path)


def test_a_moved_installation_talks_through_a_link_on_the_path(prefix, tmp_path):
    (tmp_path / "talk").symlink_to(prefix / "bin/mien")
    assert_talks(tmp_path / "talk", tmp_path)
    assert run("talk", "classify", "Thank you!", PATH=tmp_path).stdout.startswith("gratitude")


def test_no_file_names_the_checkout_or_the_first_prefix(prefix):
    for path in prefix.rglob("*"):
        assert path.resolve().is_relative_to(prefix)
        if path.is_file():
            assert not re.search(re.escape(f"{ROOT}/").encode() + b"|/first/", path.read_bytes()), path


def test_it_says_what_is_missing(prefix, tmp_path):
    assert "install the package mien-train" in run(prefix / "bin/mien", "train", "a.toml", status=1).stderr
    alone = shutil.copy(prefix / "bin/mien", tmp_path)
    assert "set MIEN_DATA_DIR" in run(alone, "classify", "Hi", status=1).stderr
    assert f"{tmp_path} does not" in run(alone, "classify", "Hi", status=1, MIEN_DATA_DIR=tmp_path).stderr
    mimed = run(alone, "say", "Hello.", "--no-play", MIEN_DATA_DIR=prefix / "share/mien")
    assert "Hello." in mimed.stdout and "mien-espeak.so is not installed" in mimed.stderr


def test_the_notice_covers_every_model_and_module(prefix):
    notice = (prefix / "share/doc/mien/copyright").read_text()
    for module in (library_folder(prefix) / "mien").iterdir():
        assert module.name in notice
    for model in (prefix / "share/mien/models").glob("*.safetensors"):
        licence = re.search(
            r"licence +(Apache-2.0|CC [A-Z-]+ 4.0)", run(prefix / "bin/mien", "info", model).stdout
        )
        assert re.search(f"{model.name} +{licence[1]}", notice)


def test_the_man_page_has_every_command_and_option(prefix):
    page = run("groff", "-man", "-t", "-ww", "-Tutf8", "-P-cbou", prefix / "share/man/man1/mien.1")
    assert page.stderr == ""

    def check(command):
        usage = run(prefix / "bin/mien", *command, "--help").stdout
        assert " ".join(["mien", *command]) in page.stdout
        for option in re.findall(r"^  (?:-\w,)?(--[\w-]+)", usage, re.MULTILINE):
            assert option in page.stdout
        for name in re.findall(
            r"^  (\w+)", usage.partition("Subcommands:")[2].split("\n\n")[0], re.MULTILINE
        ):
            check([*command, name])

    check([])
    assert "mien serve" in page.stdout and "MIEN_API_KEY" in page.stdout.partition("ENVIRONMENT")[2]


def complete_in_bash(prefix, folder, line):
    words = re.split(" |(=)", line)
    array = " ".join(f"'{word}'" for word in words if word is not None)
    script = f"""source {prefix}/share/bash-completion/completions/mien
        COMP_WORDS=({array}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _mien mien '{words[-1]}'
        printf '%s\n' "${{COMPREPLY[@]}}" """
    return run("bash", "-c", script, cwd=folder, PATH=f"{prefix}/bin:/usr/bin:/bin").stdout


def complete_in_fish(prefix, folder, line):
    script = f"source {prefix}/share/fish/vendor_completions.d/mien.fish; complete --do-complete '{line}'"
    return run(
        "fish", "--no-config", "-c", script, cwd=folder, PATH=f"{prefix}/bin:/usr/bin:/bin", HOME=folder
    ).stdout


def complete_in_zsh(prefix, folder, line):
    """Presses Tab in a zsh on a terminal, and has it print the line that results."""
    script = f"""zmodload zsh/zpty; zpty shell zsh -f
        zpty -w shell 'fpath+=({prefix}/share/zsh/site-functions); autoload compinit; compinit -uD'
        zpty -w shell 'show() {{ print "<$BUFFER>" > result; exit }}; zle -N show'
        zpty -w shell 'bindkey "^X" show; print RE""ADY'
        zpty -r shell seen '*READY*'
        zpty -wn shell '{line}'$'\\t\\C-x'
        zpty -r shell > /dev/null; cat result"""
    return run("zsh", "-fc", script, cwd=folder, PATH=f"{prefix}/bin:/usr/bin:/bin", TERM="xterm").stdout


@pytest.mark.parametrize("complete", [complete_in_bash, complete_in_zsh, complete_in_fish])
def test_completion(prefix, tmp_path, complete):
    (tmp_path / "feelings.csv").touch()
    for line, expected in {
        "mien cla": "classify",
        "mien serve --por": "--port",
        "mien serve --rig ark": "arkit",
        "mien data spl": "split",
        "mien say --no-p": "--no-play",
        "mien say --rig ark": "arkit",
        "mien say --rig=ark": "arkit",
        "mien say Hi -e surp": "surprise",
        "mien data split --to xl": "xlsx",
        "mien classify --input fee": "feelings.csv",
    }.items():
        assert expected in complete(prefix, tmp_path, line), line


@pytest.mark.usefixtures("prefix")
def test_the_debian_packages(tmp_path):
    has_trainer = (BUILD / "mien-train").exists()
    run("cpack", "-B", tmp_path, *([] if has_trainer else ["-D", "CPACK_COMPONENTS_ALL=runtime"]), cwd=BUILD)
    main = next(tmp_path.glob("mien_*.deb"))
    depends = run("dpkg-deb", "--field", main, "Depends").stdout
    assert all(name in depends for name in ["libespeak-ng1", "libicu", "libsdl2", "libzip", "libcurl"])
    assert "torch" not in depends
    run("dpkg-deb", "--extract", main, tmp_path / "root")
    assert_talks(tmp_path / "root/usr/bin/mien", tmp_path)
    assert_serves(tmp_path / "root/usr/bin/mien", tmp_path)
    if not has_trainer:
        return

    trainer = next(tmp_path.glob("mien-train_*.deb"))
    depends = run("dpkg-deb", "--field", trainer, "Depends").stdout
    assert "mien (= " in depends
    run("dpkg-deb", "--extract", trainer, tmp_path / "root")
    assert "missing.toml" in run(tmp_path / "root/usr/bin/mien", "train", "missing.toml", status=1).stderr


def test_the_installed_pages_reach_the_cards_assets_headers_and_notice(prefix):
    for name in ("models/classifier.md", "assets/affect.toml", "include/mien/mien.h", "NOTICE"):
        assert (prefix / "share/doc/mien" / name).is_file()
