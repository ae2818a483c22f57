"""What becomes of files when writing fails or is cut off."""

import contextlib
import ctypes
import os
import resource
import shutil
import signal
import socket
import subprocess
import time
import zipfile

import pytest

OLD = b"what was there before\n"
ROWS = "".join(
    f"{row // 2},{text} number{row % 97} of {row},{label}\n"
    for row, (text, label) in enumerate([("I am so glad", "joy"), ("I feel sad", "sadness")] * 150)
)
SAY = ["say", "What a lovely day.", "--no-play", "--emotion", "joy"]
EVAL = ["eval", "--data", "texts.csv", "--model", "classifier"]
TRAIN = ["train", "--data", "texts.csv", "--set", "model.embedding=8", "--epochs", "1", "--threads", "1"]
# Each command ends with a file that it writes.
WRITERS = [
    ["classify", "--input", "texts.csv", "--output", "out/a.csv"],
    ["classify", "--input", "texts.csv", "--output", "out/a.jsonl"],
    ["classify", "Hello", "--output", "out/a.xlsx"],
    [*SAY, "--wav", "out/a.wav"],
    [*SAY, "--frames", "out/a.csv"],
    [*SAY, "--send", "out/a.json"],
    ["data", "clean", "texts.csv", "--output", "out/a.jsonl"],
    ["data", "clean", "texts.csv", "--max-tokens", "1", "--removed", "out/a.csv"],
    ["data", "label", "texts.csv", "--output", "out/a.tsv"],
    ["data", "lexicon", "texts.csv", "--output", "out/a.xlsx"],
    ["data", "vectors", "texts.csv", "--dimension", "8", "--epochs", "1", "--output", "out/a.txt"],
    ["data", "patterns", "dialogues.csv", "--svg", "out/a.svg"],
    [*EVAL, "--html", "out/a.html"],
    [*EVAL, "--save-rows", "out/a.csv"],
    [*TRAIN, "--output", "out/a.safetensors"],
]
writers = pytest.mark.parametrize(
    "command", WRITERS, ids=lambda words: f"{words[0]}{words[-2]}{words[-1][5:]}"
)


@pytest.fixture(autouse=True)
def out(mien):
    (mien.folder / "texts.csv").write_text("id,text,label\n" + ROWS)
    (mien.folder / "dialogues.csv").write_text("dialogue_id,text,label\n" + ROWS)
    folder = mien.folder / "out"
    folder.mkdir()
    yield folder
    folder.chmod(0o755)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def full_after(size):
    """A limit on the size of files fails a write just as a full disk does, and needs no privilege."""
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))}


def obey_permissions():
    capbset_drop, dac_override = 24, 1
    if os.geteuid() == 0:
        assert ctypes.CDLL(None).prctl(capbset_drop, dac_override, 0, 0, 0) == 0


@writers
def test_a_full_disk_leaves_the_old_file(mien, out, command):
    (mien.folder / command[-1]).write_bytes(OLD)
    before = contents(out)
    last_line = mien.run(*command, status=1, **full_after(700)).stderr.splitlines()[-1]
    assert "cannot write" in last_line and "File too large" in last_line
    assert contents(out) == before


@writers
def test_a_read_only_folder_is_refused(mien, out, command):
    out.chmod(0o555)
    assert f"cannot write {command[-1]}: Permission denied" in mien.error(
        *command, preexec_fn=obey_permissions
    )
    assert not contents(out)


def test_a_read_only_file_is_not_replaced(mien, out):
    (out / "a.csv").write_bytes(OLD)
    (out / "a.csv").chmod(0o444)
    assert "Permission denied" in mien.error(*WRITERS[0], preexec_fn=obey_permissions)
    assert contents(out) == {"a.csv": OLD}


def test_files_that_belong_together_are_not_mixed_with_old_ones(mien, out):
    split = ["data", "split", "texts.csv", "--ratios", "1:1:20", "--output", "out"]
    files = ["--wav", "out/a.wav", "--send", "out/a.jsonl?rig=arkit"]
    mien.run(*split)
    mien.run("say", "Oh.", "--no-play", *files)
    before = contents(out)
    mien.error(*split, "--seed", 2, **full_after(len(before["test.jsonl"]) - 300))
    mien.run(*SAY, "--wav", "a.wav", "--send", "a.jsonl?rig=arkit")
    sound, frames = ((mien.folder / name).stat().st_size for name in ["a.wav", "a.jsonl"])
    assert sound < frames
    assert "out/a.jsonl" in mien.run(*SAY, *files, status=1, **full_after(frames - 1)).stderr
    assert contents(out) == before


def test_a_conversation_outlives_a_full_disk(mien, out):
    chat = ["chat", "--no-play", "--save", "out/talk.json"]
    mien.run(*chat, stdin="Hello.\n")
    before = contents(out)
    done = mien.run(
        *chat, stdin="I got the job!\n/save kept.json\n", status=1, **full_after(len(before["talk.json"]))
    )
    assert "cannot write out/talk.json" in done.stderr and done.stdout
    assert contents(out) == before and not (mien.folder / "kept.json").exists()


def bytes_written(process):
    """The size of its largest file that is open for writing, with or without a name."""
    sizes = [0]
    for entry in os.scandir(f"/proc/{process.pid}/fd"):
        with contextlib.suppress(FileNotFoundError):
            if entry.stat(follow_symlinks=False).st_mode & 0o200:
                sizes.append(entry.stat().st_size)
    return max(sizes)


@pytest.mark.parametrize(
    "command",
    [
        ["classify", "--input", "-", "--output", "out/a.csv"],
        ["classify", "--input", "-", "--output", "out/a.xlsx"],
        ["data", "clean", "-", "--output", "out/a.jsonl"],
        ["say", "-", "--no-play", "--frames", "out/new.csv", "--wav", "out/a.wav"],
    ],
)
def test_a_killed_writer_leaves_the_old_file_and_no_new_one(mien, out, command):
    (mien.folder / command[-1]).write_bytes(OLD)
    before = contents(out)
    pipes = {
        "stdin": subprocess.PIPE,
        "stdout": subprocess.DEVNULL,
        "stderr": subprocess.DEVNULL,
        "bufsize": 0,
    }
    with subprocess.Popen([mien.program, *command], cwd=mien.folder, **pipes) as process:
        while bytes_written(process) < 10_000:
            process.stdin.write(b"What a lovely day it is today.\n" * 10)
            time.sleep(0.01)
        process.kill()
    assert {name: data for name, data in contents(out).items() if not name.startswith(".")} == before
    # Where a file system has no files without names, the next run removes the hidden one.
    mien.run(*command, stdin="Hello.\n")
    assert not [name for name in contents(out) if name.startswith(".")]


ENDLESS = [["classify", "--input", "-"], ["data", "clean", "-"], ["reply", "--input", "-"]]


@pytest.mark.parametrize("command", ENDLESS)
@pytest.mark.parametrize("fault", ["closed", "closed without a signal", "full"])
def test_a_failed_standard_output_ends_an_endless_job(mien, command, fault):
    unread, closed = os.pipe()
    os.close(unread)
    with (
        open("/dev/full" if fault == "full" else os.devnull, "wb") as device,
        subprocess.Popen(["yes", "I am glad."], stdout=subprocess.PIPE) as lines,
    ):
        done = subprocess.run(
            [mien.program, *command],
            stdin=lines.stdout,
            stdout=device if fault == "full" else closed,
            stderr=subprocess.PIPE,
            restore_signals=fault == "closed",  # Python itself ignores SIGPIPE
            text=True,
            timeout=120,
        )
        lines.kill()
    os.close(closed)
    if fault == "closed":
        assert (done.returncode, done.stderr) == (-signal.SIGPIPE, "")
    else:
        assert done.returncode == 1 and ("No space" if fault == "full" else "Broken pipe") in done.stderr


@pytest.mark.parametrize(
    ("original", "command"),
    [
        ("texts.csv", ["classify", "--input", "mine", "--column", "text", "--output"]),
        ("assets/labels/ekman.toml", ["classify", "Hi", "--labels", "./mine", "--output"]),
        ("models/classifier.safetensors", ["data", "label", "texts.csv", "--model", "./mine", "--output"]),
        ("models/classifier.safetensors", [*SAY, "--model", "./mine", "--wav"]),
        ("assets/actions/joy.toml", [*SAY, "--actions", ".", "--frames"]),
        ("assets/characters/plain.toml", ["chat", "--no-play", "--character", "./mine", "--frames"]),
        ("tests/data/formats/conversation-1.json", ["chat", "--no-play", "--load", "mine", "--wav"]),
        ("assets/labels/ekman.toml", ["data", "lexicon", "texts.csv", "--labels", "./mine", "--output"]),
        ("assets/labels/ekman.toml", ["data", "clean", "texts.csv", "--label-names", "mine", "--removed"]),
        ("dialogues.csv", ["data", "patterns", "mine", "--svg"]),
        ("texts.csv", ["data", "vectors", "mine", "--output"]),
        ("texts.csv", [*EVAL, "--exclude", "mine", "--html"]),
        ("texts.csv", [*TRAIN, "--test", "mine", "--output"]),
    ],
)
def test_no_input_is_overwritten_under_any_name(mien, original, command):
    source = mien.root / original if "/" in original else mien.folder / original
    shutil.copy(source, mien.folder / "mine.toml")
    (mien.folder / "mine").symlink_to("mine.toml")
    (mien.folder / "other-name").symlink_to("mine")
    assert "also an input" in mien.run(*command, "other-name", status=2).stderr
    assert (mien.folder / "mine").read_bytes() == source.read_bytes()


@pytest.mark.parametrize(
    "line",
    [
        "classify --input texts.csv >> texts.csv",
        "classify < texts.csv >> texts.csv",
        "data clean - --output texts.csv < texts.csv",
    ],
)
def test_a_redirection_does_not_hide_an_input(mien, line):
    before = contents(mien.folder)
    command = ["sh", "-c", f'"$0" {line}', mien.program]
    done = subprocess.run(command, cwd=mien.folder, capture_output=True, text=True, **full_after(1 << 20))
    assert done.returncode == 2 and "also an input" in done.stderr
    assert contents(mien.folder) == before


@pytest.mark.parametrize(
    "command",
    [
        ["data", "clean", "texts.csv", "--output", "out/a", "--removed", "out/../out/a"],
        ["chat", "--no-play", "--save", "out/a.json", "--frames", "out/a.json"],
        [*EVAL, "--html", "out/a", "--save-rows", "out/a"],
    ],
)
def test_two_outputs_do_not_share_a_file(mien, out, command):
    assert "used twice" in mien.error(*command, status=2)
    assert not contents(out)


@pytest.mark.parametrize(
    "command",
    [
        [*SAY, "--wav", "out/a.MP3"],
        [*SAY, "--frames", "out/a.xlsx"],
        ["classify", "Hi", "--output", "out/a.csv.gz"],
        ["data", "clean", "texts.csv", "--output", "out/a.parquet"],
        ["data", "patterns", "dialogues.csv", "--svg", "out/a.png"],
        [*EVAL, "--html", "out/a.pdf"],
    ],
)
def test_a_name_that_promises_another_format_is_refused(mien, out, command):
    assert "name the output ." in mien.error(*command, status=2)
    assert not contents(out)


def test_links_modes_and_pipes_stay_what_they_are(mien, out):
    real = out / ("x" * 251 + ".csv")
    (out / "link.csv").symlink_to(real.name)
    mien.run("classify", "One", "--output", "out/link.csv")
    real.chmod(0o600)
    mien.run("classify", "Two", "--output", "out/link.csv")
    assert (
        (out / "link.csv").is_symlink() and "Two" in real.read_text() and real.stat().st_mode & 0o777 == 0o600
    )

    os.mkfifo(out / "pipe.xlsx")
    with open(os.open(out / "pipe.xlsx", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        mien.run("classify", "Three", "--output", "out/pipe.xlsx")
        (out / "copy.xlsx").write_bytes(pipe.read())
    assert (out / "pipe.xlsx").is_fifo()
    with zipfile.ZipFile(out / "copy.xlsx") as book:
        assert b"Three" in book.read("xl/worksheets/sheet1.xml")


def test_say_fails_when_its_frames_reach_nothing(mien, out):
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        url = f"ros://127.0.0.1:{dead.getsockname()[1]}"
        done = mien.run(*SAY, "--wav", "out/a.wav", "--send", url, status=1)
    assert "nothing is listening" in done.stderr and "reached no output" in done.stderr
    assert list(contents(out)) == ["a.wav"]
