import itertools
import re
import shutil
import signal
import subprocess
import time

import pytest
from safetensors.numpy import load_file

WORDS = {
    "up": ["great", "lovely", "superb"],
    "down": ["awful", "dismal", "grim"],
    "flat": ["blue", "wooden", "round"],
}
THINGS = ["table", "garden", "lesson", "coat", "bridge", "soup", "letter", "film"]
FRAMES = ["the {1} is {0}", "what a {0} {1}", "such a {0} old {1} we found", "{0} {1}"]
SMALL = ["--set", "model.embedding=16", "--batch", 16, "--learning-rate", 0.02, "--threads", 1]


@pytest.fixture
def feelings(mien):
    rows = [
        f"{frame.format(word, thing)},{label}"
        for label, words in WORDS.items()
        for word, thing, frame in itertools.product(words, THINGS, FRAMES)
    ]
    (mien.folder / "feelings.csv").write_text("Sentence,Feeling\n" + "\n".join(rows) + "\n")
    return ["train", "--data", "feelings.csv", "--output", "my.safetensors"]


def macro_f1(report):
    return float(re.search(r"^macro +\S+ +\S+ +(\S+)", report, re.M)[1])


def labels(mien, *texts):
    return [row["label"] for row in mien.json("classify", "--model", "my.safetensors", *texts)]


def test_a_spreadsheet_needs_no_recipe(mien, feelings):
    done = mien.run(*feelings, "--epochs", 6, "--curves", "curves.svg")
    assert macro_f1(done.stdout) > 0.9
    # It starts from the shipped classifier, so it knows words that the file lacks.
    assert labels(mien, "the party was wonderful", "the party was horrible") == ["up", "down"]
    assert "validation accuracy" in (mien.folder / "curves.svg").read_text()
    assert not list(mien.folder.glob("*.checkpoint"))


@pytest.mark.parametrize("architecture", ["cnn", "cnn_lstm", "pair_cnn", "lstm", "rnn", "bilstm"])
def test_each_classifier_learns(mien, feelings, architecture):
    done = mien.run(*feelings, *SMALL, "--architecture", architecture, "--epochs", 6)
    assert macro_f1(done.stdout) > 0.9
    assert labels(mien, "a superb film", "a grim film") == ["up", "down"]
    (mien.folder / "map.toml").write_text("labels = ['sadness']\nincludes.sadness = ['down']")
    say = ["say", "A grim film.", "--model", "my.safetensors", "--emotion-map", "map.toml", "--no-play"]
    assert mien.json(*say)[0]["action"] == "sadness"


def test_a_pretrained_encoder_is_fine_tuned_and_served(mien, feelings):
    folder = mien.root / "tests" / "data" / "pretrained" / "roberta"  # tiny, with random weights
    settings = ["--set", f"task.pretrained={folder}", "--set", "training.patience=0", "--learning-rate", 0.01]
    done = mien.run(*feelings, *settings, "--batch", 16, "--threads", 1)
    losses = [float(loss) for loss in re.findall(r"Epoch +\S+  loss (\S+)", done.stderr)]
    assert losses[-1] < 0.9 * losses[0]
    assert labels(mien, "a superb film")[0] in WORDS


def test_a_teacher_passes_its_labels_to_a_student(mien, feelings):
    teach = ["--architecture", "bert", "--batch", 16, "--threads", 1, "-o", "teacher.safetensors"]
    assert macro_f1(mien.run(*feelings, *teach).stdout) > 0.9
    (mien.folder / "labels.toml").write_text("labels = ['down', 'flat', 'up']")
    (mien.folder / "student.toml").write_text(
        """
        output = "my.safetensors"
        task = { labels = "./labels.toml", teacher_weight = 1 }
        [[data]]
        path = "feelings.csv"
        teacher = "teacher.safetensors"
        augment = 0.5
        """
    )
    first = mien.run("train", "student.toml", *SMALL, "--epochs", 6)
    assert macro_f1(first.stdout) > 0.9
    assert (mien.folder / "teacher.safetensors.scores").exists()
    assert mien.run("train", "student.toml", *SMALL, "--epochs", 6).stdout == first.stdout


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_resumes_to_the_same_model(mien, feelings, stop):
    settings = ["--set", "training.patience=0", "--set", "training.checkpoint_seconds=0.05"]
    command = [*feelings, *SMALL, "--architecture", "cnn_lstm", "--epochs", 25, *settings]
    mien.run(*command, "-o", "unbroken.safetensors")

    checkpoint = mien.folder / "my.safetensors.checkpoint"
    with subprocess.Popen(
        [mien.program, *map(str, command)], cwd=mien.folder, stderr=subprocess.DEVNULL
    ) as process:
        while not checkpoint.exists() and process.poll() is None:
            time.sleep(0.005)
        process.send_signal(stop)
    assert process.returncode != 0
    assert not (mien.folder / "my.safetensors").exists()
    assert "--restart" in mien.run(*command, "--seed", 2, status=1).stderr
    assert "Resuming" in mien.run(*command).stderr

    resumed, unbroken = (load_file(mien.folder / f"{name}.safetensors") for name in ["my", "unbroken"])
    assert resumed.keys() == unbroken.keys()
    assert all((resumed[name] == unbroken[name]).all() for name in resumed)


def test_a_checkpoint_of_format_1_resumes(mien):
    formats = mien.root / "tests" / "data" / "formats"
    shutil.copy(formats / "checkpoint-1.safetensors", mien.folder / "my.safetensors.checkpoint")
    said = mien.run("train", formats / "checkpoint-1.toml", "--epochs", 32).stderr
    assert "after 31 updates" in said
    # Its last loss was 0.131, and its first 0.69.
    ((loss, validation_loss),) = re.findall(r"loss (\S+)  validation loss (\S+)", said)
    assert (float(loss), float(validation_loss)) == pytest.approx((0.126, 0.121), abs=0.002)
    assert labels(mien, "lovely soup", "grim soup") == ["up", "down"]


def test_it_stops_early_or_when_time_is_up(mien, feelings):
    endless = [*feelings, *SMALL, "--architecture", "cnn", "--epochs", 100_000]
    assert "Stopping early" in mien.run(*endless, "--set", "training.patience=1", "--learning-rate", 3).stderr
    assert "time ran out" in mien.run(*endless, "--set", "training.patience=0", "--minutes", 0.01).stderr
    assert len(labels(mien, "a superb film")) == 1


def test_mistakes_are_named_before_training(mien, feelings):
    def cause(*args, status=1):
        return mien.run(*args, status=status).stderr.splitlines()[-1]

    assert "unknown setting training.epoch;" in cause(*feelings, "--set", "training.epoch=3")
    assert "choose from cnn" in cause(*feelings, "--architecture", "gpt")
    assert "also an input" in cause(*feelings, "-o", "feelings.csv", status=2)
    assert "cannot write" in cause(*feelings, "-o", "absent/my.safetensors")
    assert "--output" in cause("train", "--data", "feelings.csv", status=2)
    (mien.folder / "few.csv").write_text("text,label\nfine,up\nbad,down\n")
    assert "too little data" in cause("train", "--data", "few.csv", "-o", "my.safetensors")
    (mien.folder / "broken.toml").write_text("[training\n")
    assert "broken.toml:1" in cause("train", "broken.toml")
