"""The classifiers that bench/python_calls.py times: Mien's package, fastText's and model2vec."""

import json
import os
import re
import sys
import tempfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from harness import FASTTEXT_SETTINGS, ROOT, Corpus
from model2vec import StaticModel
from model2vec.inference import StaticModelPipeline
from model2vec.inference.mlp import Activation, Layer, MLPHead
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, precision_recall_curve
from tokenizers import Tokenizer

Scores = NDArray[np.float32]  # [texts, labels]
Marks = NDArray[np.bool_]  # the same

# potion-base-8M has this vocabulary, less its unused tokens, and so many dimensions.
STAND_IN_TOKENIZER = "google-bert/bert-base-uncased"
STAND_IN_DIMENSIONS = 256
SMP_LABELS = {"angry": "anger", "happy": "joy", "sad": "sadness"}
# fastText splits only at spaces, so it gets words, marks and Chinese characters with spaces between.
TOKEN = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+(?:'[a-z]+)?|\S")


@dataclass(frozen=True)
class Split:
    texts: list[str]
    truth: Marks


@dataclass(frozen=True)
class Task:
    corpus: Corpus
    labels: list[str]
    train: Split
    validation: Split
    test: Split

    @property
    def multi_label(self) -> bool:
        return bool(self.validation.truth.sum(axis=1).max() > 1)

    def macro_f1(self, predicted: Marks) -> float:
        return float(f1_score(self.test.truth, predicted, average="macro", zero_division=0))

    def predict(self, scores_of: Callable[[list[str]], Scores]) -> Marks:
        """The test split's labels: the best one, or all that reach the validation split's best threshold."""
        scores = scores_of(self.test.texts)
        if not self.multi_label:
            return np.asarray(scores.argmax(axis=1, keepdims=True) == np.arange(len(self.labels)))
        thresholds = []
        for truth, column in zip(self.validation.truth.T, scores_of(self.validation.texts).T, strict=True):
            precision, recall, cuts = precision_recall_curve(truth, column)
            thresholds.append(cuts[np.argmax((precision * recall / (precision + recall + 1e-12))[:-1])])
        return scores >= np.array(thresholds)


@dataclass(frozen=True)
class Contender:
    """`one` and `many` go from what `prepare` makes of a text, which is not timed, to the best label."""

    name: str
    predict: Callable[[], Marks] | None  # for the test split; None when it has learnt nothing
    one: Callable[[str], object]
    many: Callable[[list[str]], object]
    prepare: Callable[[str], str] = str


def read_task(corpus: Corpus, data_dir: Path) -> Task:
    folder = data_dir / corpus.folder

    def examples_in(name: str) -> list[tuple[str, list[str]]]:
        content = (folder / name).read_text(encoding="utf-8")
        if corpus.language == "zh":
            rows = json.loads(content)
            return [(row["content"], [row["label"]]) for row in rows]
        names = (folder / "emotions.txt").read_text().split()
        rows = [line.split("\t") for line in content.split("\n") if line]
        return [(text, [names[int(number)] for number in numbers.split(",")]) for text, numbers, _ in rows]

    splits = {split: examples_in(name) for split, name in corpus.files.items()}
    held_out = {text for text, _ in splits["validation"] + splits["test"]}
    splits["train"] = [example for example in splits["train"] if example[0] not in held_out]
    labels = sorted({label for _, names in splits["train"] for label in names})
    made = {
        split: Split([text for text, _ in rows], np.array([np.isin(labels, names) for _, names in rows]))
        for split, rows in splits.items()
    }
    return Task(corpus, labels, **made)


def mien_contender(task: Task) -> Contender:
    import mien

    def predict() -> Marks:
        if task.multi_label:
            return np.array([np.isin(task.labels, each.labels) for each in mien.classify(task.test.texts)])
        classifier = mien.Classifier(labels=ROOT / "recipes/labels/smp2020.toml")
        columns = [classifier.labels.index(SMP_LABELS.get(label, label)) for label in task.labels]
        return task.predict(lambda texts: classifier.scores(texts)[:, columns])

    return Contender(
        "Mien",
        predict,
        one=lambda text: mien.classify(text).label,
        many=lambda texts: [each.label for each in mien.classify(texts)],
    )


def line_of(text: str) -> str:
    return " ".join(TOKEN.findall(text.lower().replace("’", "'"))) + "\n"


def train_fasttext(task: Task, settings: str, path: Path) -> None:
    import fasttext

    print(f"Training fastText on {task.corpus.folder}", file=sys.stderr)
    options = dict(setting.split("=") for setting in settings.split())
    numbers = {name: json.loads(value) for name, value in options.items() if name != "loss"}
    tags = np.array([f"__label__{label} " for label in task.labels])
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        lines, unfinished = Path(folder, "train.txt"), Path(folder, "model.bin")
        examples = zip(task.train.texts, task.train.truth, strict=True)
        lines.write_text("".join("".join(tags[truth]) + line_of(text) for text, truth in examples), "utf-8")
        # The package's own default is fewer threads than FASTTEXT_SETTINGS needs.
        model = fasttext.train_supervised(str(lines), loss=options["loss"], thread=12, **numbers)
        model.save_model(str(unfinished))
        unfinished.rename(path)


def fasttext_contenders(task: Task, cache: Path) -> list[Contender]:
    """It is called below its predict(), which fails with NumPy 2, and so is spared that method's time."""
    import fasttext

    kind, settings = next(iter(task.corpus.fasttext.items()))
    settings = f"{FASTTEXT_SETTINGS} {settings}"
    path = cache / f"python-fasttext-{task.corpus.language}-{zlib.crc32(settings.encode()):08x}.bin"
    if not path.exists():
        train_fasttext(task, settings, path)
    model = fasttext.load_model(str(path)).f

    def scores_of(texts: list[str]) -> Scores:
        rows = [
            {name: score for score, name in model.predict(line_of(text), -1, 0.0, "strict")} for text in texts
        ]
        return np.array([[row[f"__label__{label}"] for label in task.labels] for row in rows], np.float32)

    predict = partial(task.predict, scores_of)
    return [
        Contender(
            f"fastText: {kind}, from text",
            predict,
            one=lambda text: model.predict(line_of(text), 1, 0.0, "strict"),
            many=lambda texts: model.multilinePredict(list(map(line_of, texts)), 1, 0.0, "strict"),
        ),
        Contender(
            f"fastText: {kind}, from split words",
            predict,
            one=lambda line: model.predict(line, 1, 0.0, "strict"),
            many=lambda lines: model.multilinePredict(lines, 1, 0.0, "strict"),
            prepare=line_of,
        ),
    ]


def fitted_head(task: Task, model: StaticModel, path: Path) -> tuple[Scores, Scores]:
    """A logistic regression for each label: weights [dimensions, labels] and bias [labels]."""
    if not path.exists():
        print(f"Fitting model2vec's head on {task.corpus.folder}", file=sys.stderr)
        vectors = model.encode(task.train.texts)
        fits = [LogisticRegression(C=10, max_iter=300).fit(vectors, truth) for truth in task.train.truth.T]
        np.savez(path, weights=[fit.coef_[0] for fit in fits], bias=[fit.intercept_[0] for fit in fits])
    weights, bias = (np.ascontiguousarray(np.load(path)[part].T, np.float32) for part in ("weights", "bias"))
    return weights, bias


def model2vec_contenders(task: Task, name: str | None, cache: Path) -> list[Contender]:
    """The static model `name` under a linear head. Without one, random values stand in for both."""
    os.environ["RAYON_NUM_THREADS"] = "1"  # read when its threads are first needed
    if name:
        model = StaticModel.from_pretrained(name, force_download=False)
        title = Path(name).name
        weights, bias = fitted_head(task, model, cache / f"model2vec-{title}-{task.corpus.language}.npz")
    else:
        random = np.random.default_rng(0)
        tokenizer = Tokenizer.from_pretrained(STAND_IN_TOKENIZER)
        vectors = random.standard_normal((tokenizer.get_vocab_size(), STAND_IN_DIMENSIONS), np.float32)
        model = StaticModel(vectors, tokenizer, normalize=True)
        title = f"random vectors, {len(vectors):,} by {model.dim}"
        weights = random.standard_normal((model.dim, len(task.labels)), np.float32)
        bias = np.full(len(task.labels), -1.5, np.float32)  # so that a text gets few labels

    activation = Activation.SIGMOID if task.multi_label else Activation.SOFTMAX
    head = MLPHead([Layer(weights.T, bias)], activation, np.array(task.labels))
    pipeline = StaticModelPipeline(model, head)
    predict = partial(task.predict, lambda texts: model.encode(texts) @ weights + bias) if name else None
    return [
        Contender(f"model2vec: {title}, its predict()", predict, one=pipeline.predict, many=pipeline.predict),
        Contender(
            f"model2vec: {title}, encode() and one product",
            predict,
            one=lambda text: (model.encode(text) @ weights + bias).argmax(),
            many=lambda texts: (model.encode(texts) @ weights + bias).argmax(axis=1),
        ),
    ]
