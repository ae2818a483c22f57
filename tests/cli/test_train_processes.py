"""Several processes on loopback. Each has a folder of its own, as on a machine of its own."""

import itertools
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import time

import numpy as np
import pytest
from safetensors.numpy import load_file

THINGS = ["table", "garden", "lesson", "coat", "bridge", "soup", "letter", "film"]
POSTS = ["I saw the {}.", "Look at my {}.", "The {} is here at last, after all these years.", "Is that a {}?"]
REPLIES = {
    "joy": "What a wonderful {}!",
    "sadness": "I am so very sorry about the {}, my friend.",
    "neutral": "{}?",
}


def settings(*assignments):
    return [word for assignment in assignments for word in ("--set", assignment)]


COMMON = ["train", "--data", "talk.jsonl", "-o", "my.safetensors", "--threads", "1", "--batch", "19"]
COMMON += settings("quantise=false", "training.patience=0", "model.dropout=0")
# Unlike AdamW, SGD would show a gradient of the wrong size.
PLAIN_STEPS = ["--epochs", "3", *settings("training.optimizer=sgd", "training.learning_rate=0.2")]
CNN = ["--architecture", "cnn", *settings("model.embedding=16", "model.filters=16", "model.output_dropout=0")]
MODELS = {
    "cnn": [*CNN, "--batch", "71"],
    "desg": [
        "--architecture",
        "desg",
        *settings(*(f"model.{size}=16" for size in ["embedding", "encoder", "hidden"])),
    ],
    "dialogcin": ["--architecture", "dialogcin", *settings("model.hidden=16")],
}
LONG = [*COMMON, *CNN, "--epochs", "30", *settings("training.checkpoint_seconds=0.02")]
LOST = "another process of this run has stopped"


class Machines:
    def __init__(self, mien):
        self.mien, self.started = mien, []
        rows = [
            {"post": post.format(thing), "response": reply.format(thing), "emotion": emotion}
            for post, thing, (emotion, reply) in itertools.product(POSTS, THINGS, REPLIES.items())
        ]
        self.write("talk.jsonl", "".join(json.dumps(row) + "\n" for row in rows))

    def folder(self, rank):
        return self.mien.folder / f"machine{rank}"

    def write(self, name, text):
        for folder in [self.mien.folder, *map(self.folder, range(3))]:
            folder.mkdir(exist_ok=True)
            (folder / name).write_text(text)

    def start(self, *commands, size=None):
        with socket.create_server(("127.0.0.1", 0)) as free:
            place = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(free.getsockname()[1])}
        place["WORLD_SIZE"] = str(size or len(commands))
        processes = [
            subprocess.Popen(
                [self.mien.program, *command],
                cwd=self.folder(rank),
                env=os.environ | place | {"RANK": str(rank), "LOCAL_RANK": str(rank)},
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
            )
            for rank, command in enumerate(commands)
        ]
        self.started += processes
        return processes

    def run(self, *commands, status=0, **options):
        return [finish(process, status) for process in self.start(*commands, **options)]

    def await_checkpoint(self, leader):
        while not (self.folder(0) / "my.safetensors.checkpoint").exists():
            assert leader.poll() is None, leader.stderr.read()
            time.sleep(0.002)

    def assert_same_model(self, tolerance=2e-4):
        alone, together = (
            load_file(folder / "my.safetensors") for folder in [self.mien.folder, self.folder(0)]
        )
        assert alone.keys() == together.keys()
        for name in alone:
            np.testing.assert_allclose(together[name], alone[name], atol=tolerance, err_msg=name)


def finish(process, status):
    out, said = process.communicate(timeout=120)
    assert process.returncode == status, said
    return subprocess.CompletedProcess(process.args, status, out, said)


@pytest.fixture
def machines(mien):
    made = Machines(mien)
    yield made
    for process in made.started:
        process.kill()
        process.wait()


def figures(said):
    return [
        float(number)
        for line in re.findall("^Epoch.*", said, re.M)
        for number in re.findall(r"\d+\.\d+", line)
    ]


@pytest.mark.parametrize("model", MODELS)
def test_two_processes_match_one_and_only_the_first_writes(mien, machines, model):
    command = [*COMMON, *MODELS[model], *PLAIN_STEPS, "--curves", "curves.svg"]
    alone = mien.run(*command)
    first, second = machines.run(command, command)
    # No batch can be halved, and the last leaves the second process without an example.
    assert int(re.search(r"(\d+) examples", alone.stderr)[1]) % (71 if model == "cnn" else 19) == 1
    machines.assert_same_model()
    assert figures(first.stderr) == pytest.approx(figures(alone.stderr), rel=1e-3)
    assert first.stdout == alone.stdout != ""
    assert second.stdout + second.stderr == ""
    assert os.listdir(machines.folder(1)) == ["talk.jsonl"]


def test_all_stop_together_early_or_when_time_is_up(machines):
    endless = [*COMMON, *CNN, "--epochs", "100000"]
    impatient = [*endless, *settings("training.patience=1"), "--learning-rate", "3"]
    assert "Stopping early" in machines.run(impatient, impatient)[0].stderr
    hurried = [*endless, "--minutes", "0.005"]
    assert "time ran out" in machines.run(hurried, hurried)[0].stderr


def test_a_teachers_scores_are_shared_and_kept_by_the_first(mien, machines):
    mien.run(*COMMON, *CNN, "--epochs", 2, "-o", "teacher.safetensors")
    for rank in range(2):
        shutil.copy(mien.folder / "teacher.safetensors", machines.folder(rank))
    machines.write(
        "student.toml", "[[data]]\npath = 'talk.jsonl'\nteacher = 'teacher.safetensors'\naugment = 8"
    )
    command = ["train", "student.toml", *COMMON[3:], *CNN, *PLAIN_STEPS, "--batch", "128"]
    mien.run(*command)
    machines.run(command, command)
    machines.assert_same_model()
    assert [(machines.folder(rank) / "teacher.safetensors.scores").exists() for rank in range(2)] == [
        True,
        False,
    ]


@pytest.mark.parametrize(("victim", "then"), [(0, 2), (1, 1)])
def test_a_death_stops_the_others_and_any_number_resume(mien, machines, victim, then):
    command = [*LONG, "--learning-rate", "0.0003"]
    mien.run(*command)
    processes = machines.start(command, command, command)
    machines.await_checkpoint(processes[0])
    processes.pop(victim).kill()
    assert all(LOST in finish(process, 1).stderr for process in processes)
    assert not (machines.folder(0) / "my.safetensors").exists()
    assert "Resuming" in machines.run(*[command] * then)[0].stderr
    machines.assert_same_model(tolerance=2e-3)


def test_a_process_that_goes_silent_stops_the_other(machines):
    command = [*LONG, "--epochs", "100000"]
    first, second = machines.start([*command, *settings("training.wait_seconds=5")], command)
    machines.await_checkpoint(first)
    second.send_signal(signal.SIGSTOP)
    assert LOST in finish(first, 1).stderr


def test_an_interrupt_of_any_process_saves_and_stops_all(machines):
    command = [*LONG, "--epochs", "100000"]
    processes = machines.start(command, command)
    machines.await_checkpoint(processes[0])
    processes[1].send_signal(signal.SIGINT)
    assert all("interrupted" in finish(process, 1).stderr for process in processes)
    other = [*command, "--seed", "2"]
    assert all("--restart discards it" in done.stderr for done in machines.run(other, other, status=1))


def test_processes_that_differ_are_refused_with_the_cause(machines):
    command = [*COMMON, *CNN]
    for done in machines.run(command, [*command, "--epochs", "7"], status=1):
        assert "differ in training.epochs: rank 0 has the default, and rank 1 has 7" in done.stderr
    data = machines.folder(1) / "talk.jsonl"
    data.write_text(data.read_text().replace("soup", "stew", 1))
    for done in machines.run(command, command, status=1):
        assert "differ in data[1]: rank 0 has 96 records with the checksum" in done.stderr


def test_a_wrong_start_is_named(mien, machines, monkeypatch):
    command = [*COMMON, *CNN, *settings("training.wait_seconds=1")]
    assert "only 1 of 2 processes joined" in machines.run(command, size=2, status=1)[0].stderr
    monkeypatch.setenv("WORLD_SIZE", "2")
    assert "RANK is not set" in mien.error(*command, status=2)
    monkeypatch.setenv("RANK", "2")
    assert "RANK must be a whole number from 0 to 1" in mien.error(*command, status=2)


def test_a_launchers_store_that_never_answers_is_named(mien, machines, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        place = {
            "MASTER_ADDR": "127.0.0.1",
            "MASTER_PORT": silent.getsockname()[1],
            "WORLD_SIZE": 2,
            "RANK": 0,
        }
        for name, value in (place | {"TORCHELASTIC_USE_AGENT_STORE": True}).items():
            monkeypatch.setenv(name, str(value))
        said = mien.run(*COMMON, *CNN, *settings("training.wait_seconds=1"), status=1).stderr
    assert "TORCH_DISABLE_SHARE_RDZV_TCP_STORE=1" in said


@pytest.mark.skipif(
    "MIEN_TORCHRUN" not in os.environ, reason="MIEN_TORCHRUN names the torchrun of this libtorch"
)
def test_torchrun_restarts_a_run_from_its_checkpoint(mien, machines):
    command = [*LONG, "--learning-rate", "0.0003"]
    mien.run(*command)
    launch = [os.environ["MIEN_TORCHRUN"], "--nproc-per-node=2", "--max-restarts=1", "--no-python"]
    launch += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    machines.write("note-id.sh", 'echo $$ > pid$RANK; exec "$@"')  # torchrun would expand $$ in an argument
    noting_its_id = ["sh", "note-id.sh", mien.program]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    agent = subprocess.Popen([*launch, *noting_its_id, *command], cwd=machines.folder(0), **pipes)
    machines.started.append(agent)
    machines.await_checkpoint(agent)
    os.kill(int((machines.folder(0) / "pid0").read_text()), signal.SIGKILL)
    assert "Resuming" in finish(agent, 0).stderr
    machines.assert_same_model(tolerance=2e-3)


def count_gpus():
    if not shutil.which("nvidia-smi"):
        return 0
    return subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True).stdout.count("GPU ")


def test_a_missing_gpu_is_named_before_any_data_is_read(mien, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    command = ["train", "--data", "absent.csv", "-o", "my.safetensors", "--device"]
    assert re.search("built without CUDA|finds no GPU", mien.error(*command, "cuda"))
    assert "choose from cpu, cuda" in mien.error(*command, "gpu", status=2)


@pytest.mark.parametrize("gpus", [1, 2])
@pytest.mark.parametrize("model", MODELS)
def test_gpus_match_the_cpu(mien, machines, model, gpus):
    if count_gpus() < gpus:
        pytest.skip(f"needs {gpus} GPUs")
    if "without CUDA" in mien.error("train", "--data", "absent.csv", "-o", "x", "--device", "cuda"):
        pytest.skip("needs a libtorch with CUDA")
    command = [*COMMON, *MODELS[model], *PLAIN_STEPS]
    mien.run(*command)
    machines.run(*[[*command, "--device", "cuda"]] * gpus)
    machines.assert_same_model(tolerance=5e-3)
