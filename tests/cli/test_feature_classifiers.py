"""`wmd` and `lexicon`, from training to serving."""

import random

import pytest

WORDS = {
    "billing": ["invoice", "refund", "charge", "price", "账单"],
    "joy": ["happy", "party", "sunshine", "smile", "开心"],
    "neutral": ["bus", "table", "monday", "paper", "桌子"],
}


@pytest.fixture(autouse=True)
def corpus(tmp_path):
    draw = random.Random(1)
    rows = [
        f"{' , '.join(draw.choices(words, k=3))} again {row}\t{label}\n"
        for label, words in WORDS.items()
        for row in range(10 if label == "neutral" else 60)
    ]
    (tmp_path / "in.tsv").write_text("text\tlabel\n" + "".join(rows))


def train(mien, architecture, *settings):
    options = [
        word for setting in (f"model.architecture={architecture}", *settings) for word in ("--set", setting)
    ]
    return mien.run("train", "--data", "in.tsv", "--output", "m.safetensors", *options)


def labels(mien, *texts):
    return [row["label"] for row in mien.json("classify", "--model", "m.safetensors", *texts)]


@pytest.mark.parametrize("architecture", ["wmd", "lexicon"])
def test_a_trained_model_is_served(mien, architecture):
    train(mien, architecture)
    assert labels(mien, "refund, invoice, charge", "Happy party smile!") == ["billing", "joy"]
    assert len(labels(mien, "wholly unknown words", "happy " * 1000)) == 2
    [sentence] = mien.json("say", "Happy party smile!", "--model", "m.safetensors", "--no-play")
    assert sentence["emotion"] == "joy"


def test_wmd_draws_seeds_evenly_and_knows_the_words_of_given_vectors(mien, tmp_path):
    from safetensors.numpy import load_file

    groups = [[*words, f"like{label}"] for label, words in WORDS.items()]
    lines = [
        f"{word} {' '.join('1' if axis == group else str(index / 100) for axis in range(3))}\n"
        for group, words in enumerate(groups)
        for index, word in enumerate(words)
    ]
    (tmp_path / "v.txt").write_text("".join(lines))
    train(mien, "wmd", "model.seeds=40", "vocabulary.vectors=v.txt")
    assert labels(mien, "likebilling likebilling likebilling again", "likejoy likejoy likejoy again") == [
        "billing",
        "joy",
    ]

    tensors = load_file(tmp_path / "m.safetensors")
    vocabulary = ["", "", *bytes(tensors["vocabulary"]).decode().split()]
    lengths = tensors["seed_lengths"][0].astype(int)
    first_words = [vocabulary[int(tensors["seed_words"][0, start])] for start in lengths.cumsum() - lengths]
    assert [sum(word in words for word in first_words) for words in groups] == [16, 16, 8]
