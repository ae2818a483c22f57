"""The classifiers that bench/python_calls.py times: Mien's package, fastText's and model2vec."""

import json
import os
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from run import Corpus
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, precision_recall_curve

Scores = NDArray[np.float32]  # [texts, labels]
Marks = NDArray[np.bool_]  # the same

ROOT = Path(__file__).resolve().parents[1]
SMP_LABELS = {"angry": "anger", "happy": "joy", "sad": "sadness"}
# As Mien's splitter cuts the lines that fastText learns from: words, marks and Chinese characters.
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
    macro_f1: float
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

    if task.multi_label:
        predicted = np.array([np.isin(task.labels, each.labels) for each in mien.classify(task.test.texts)])
    else:
        classifier = mien.Classifier(labels=ROOT / "recipes/labels/smp2020.toml")
        columns = [classifier.labels.index(SMP_LABELS.get(label, label)) for label in task.labels]
        predicted = task.predict(lambda texts: classifier.scores(texts)[:, columns])
    return Contender(
        "Mien",
        task.macro_f1(predicted),
        one=lambda text: mien.classify(text).label,
        many=lambda texts: [each.label for each in mien.classify(texts)],
    )


def fasttext_contenders(task: Task, kind: str, path: Path) -> list[Contender]:
    """It is called below its predict(), which fails with NumPy 2, and so is spared that method's time."""
    import fasttext

    model = fasttext.load_model(str(path)).f

    def line_of(text: str) -> str:
        return " ".join(TOKEN.findall(text.lower().replace("’", "'"))) + "\n"

    def scores_of(texts: list[str]) -> Scores:
        rows = [
            {name: score for score, name in model.predict(line_of(text), -1, 0.0, "strict")} for text in texts
        ]
        return np.array([[row[f"__label__{label}"] for label in task.labels] for row in rows], np.float32)

    macro_f1 = task.macro_f1(task.predict(scores_of))
    return [
        Contender(
            f"fastText: {kind}, from text",
            macro_f1,
            one=lambda text: model.predict(line_of(text), 1, 0.0, "strict"),
            many=lambda texts: model.multilinePredict(list(map(line_of, texts)), 1, 0.0, "strict"),
        ),
        Contender(
            f"fastText: {kind}, from split words",
            macro_f1,
            one=lambda line: model.predict(line, 1, 0.0, "strict"),
            many=lambda lines: model.multilinePredict(lines, 1, 0.0, "strict"),
            prepare=line_of,
        ),
    ]


def model2vec_contenders(task: Task, name: str, distil: bool, cache: Path) -> list[Contender]:
    """The static model `name`, or one distilled from that transformer, under a linear head."""
    os.environ["RAYON_NUM_THREADS"] = "1"
    from model2vec import StaticModel
    from model2vec.inference import StaticModelPipeline
    from model2vec.inference.mlp import Activation, Layer, MLPHead

    folder = cache / f"model2vec-{name.replace('/', '-')}"
    if not folder.exists():
        print(f"Preparing model2vec from {name}", file=sys.stderr)
        if distil:
            from model2vec.distill import distill

            distill(name, device="cpu").save_pretrained(folder)
        else:
            StaticModel.from_pretrained(name).save_pretrained(folder)
    model = StaticModel.from_pretrained(folder)

    head = folder / f"head-{task.corpus.language}.npz"
    if not head.exists():
        vectors = model.encode(task.train.texts)
        fits = [LogisticRegression(C=10, max_iter=300).fit(vectors, truth) for truth in task.train.truth.T]
        np.savez(head, weights=[fit.coef_[0] for fit in fits], bias=[fit.intercept_[0] for fit in fits])
    weights, bias = (np.ascontiguousarray(np.load(head)[part].T, np.float32) for part in ("weights", "bias"))
    activation = Activation.SIGMOID if task.multi_label else Activation.SOFTMAX
    pipeline = StaticModelPipeline(
        model, MLPHead([Layer(weights.T, bias)], activation, np.array(task.labels))
    )

    title = f"model2vec: {name.split('/')[-1]}{' distilled' if distil else ''}"
    macro_f1 = task.macro_f1(task.predict(lambda texts: model.encode(texts) @ weights + bias))
    return [
        Contender(f"{title}, its predict()", macro_f1, one=pipeline.predict, many=pipeline.predict),
        Contender(
            f"{title}, encode() and one product",
            macro_f1,
            one=lambda text: (model.encode(text) @ weights + bias).argmax(),
            many=lambda texts: (model.encode(texts) @ weights + bias).argmax(axis=1),
        ),
    ]
