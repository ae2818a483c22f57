import csv
import json
import random
from html.parser import HTMLParser

import numpy as np
import pytest
from sklearn import metrics
from sklearn.preprocessing import MultiLabelBinarizer

EMOTIONS = ["anger", "fear", "joy", "sadness"]
OBVIOUS = [
    ("I am so happy, this is wonderful!", "Happy"),
    ("Thank you so much, I love it!", "Happy"),
    ("I am so sad and I feel like crying.", "sad"),
    ("I hate you, you make me so angry!", "生气"),
]
COMPARE = ["eval", "--data", "data.csv", "--outputs", "system.txt"]


def write_rows(path, rows):
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


def write_case(folder, truth, predicted):
    write_rows(folder / "data.csv", [("text", "label"), *((f"text {n}", t) for n, t in enumerate(truth))])
    (folder / "system.txt").write_text("".join(label + "\n" for label in predicted))


def assert_like_sklearn(result, truth, predicted, names):
    assert result["accuracy"] == pytest.approx(metrics.accuracy_score(truth, predicted), abs=1e-6)
    for average in ["micro", "macro", "weighted"]:
        expected = metrics.precision_recall_fscore_support(truth, predicted, average=average, zero_division=0)
        found = [result[f"{average}_{name}"] for name in ["precision", "recall", "f1"]]
        assert found == pytest.approx(expected[:3], abs=1e-6)
    per_label = metrics.precision_recall_fscore_support(truth, predicted, zero_division=0)
    for name, expected in zip(names, zip(*per_label, strict=True), strict=True):
        assert list(result["per_label"][name].values()) == pytest.approx(expected, abs=1e-6)


def test_single_labels_agree_with_sklearn(mien):
    chance = random.Random(1)
    truth = chance.choices(EMOTIONS, [8, 1, 5, 2], k=300)
    guesses = ["anger", "joy", "sadness", "surprise"]
    predicted = [t if t != "fear" and chance.random() < 0.6 else chance.choice(guesses) for t in truth]
    write_case(mien.folder, truth, predicted)
    [result] = mien.json(*COMPARE)
    assert_like_sklearn(result, truth, predicted, [*EMOTIONS, "surprise"])
    assert result["confusion"]["counts"] == metrics.confusion_matrix(truth, predicted).tolist()
    without = [result["macro_precision"], result["macro_recall"]]
    assert result["harmonic_macro_f1"] == pytest.approx(2 * np.prod(without) / sum(without))
    assert "Harmonic" not in mien.run(*COMPARE).stdout
    assert "Harmonic" in mien.run(*COMPARE, "--details").stdout


def test_several_labels_agree_with_sklearn(mien):
    chance = random.Random(2)
    names = [*EMOTIONS, "neutral"]
    truth = [chance.sample(names, chance.randint(1, 3)) for _ in range(300)]
    predicted = [[n for n in names if chance.random() < (0.6 if n in t else 0.15)] for t in truth]
    write_case(mien.folder, map(",".join, truth), map(",".join, predicted))
    [result] = mien.json(*COMPARE)
    binary = MultiLabelBinarizer(classes=names).fit(truth).transform
    assert_like_sklearn(result, binary(truth), binary(predicted), names)
    expected = metrics.f1_score(binary(truth), binary(predicted), labels=range(4), average="micro")
    assert result["micro_f1_without_neutral"] == pytest.approx(expected, abs=1e-6)


def test_scores_give_thresholds_correlation_and_calibration(mien):
    chance = np.random.default_rng(3)
    grades = chance.integers(0, 4, (200, 4))
    grades[:, 0] = chance.integers(1, 4, 200)
    scores = (0.15 * grades + 0.5 * chance.random(grades.shape) + 0.0001).round(5)
    write_rows(
        mien.folder / "data.csv", [["text", *EMOTIONS], *([f"t {n}", *g] for n, g in enumerate(grades))]
    )
    write_rows(mien.folder / "scores.csv", [EMOTIONS, *scores])
    [result] = mien.json("eval", "--data", "data.csv", "--outputs", "scores.csv", "--threshold", 0.4)
    assert_like_sklearn(result, grades > 0, scores >= 0.4, EMOTIONS)
    correlations = [np.corrcoef(grades[:, n], scores[:, n])[0, 1] for n in range(4)]
    assert result["pearson"] == pytest.approx(np.mean(correlations), abs=1e-6)
    confidence = scores.max(axis=1)
    gaps = (grades[range(200), scores.argmax(axis=1)] > 0) - confidence
    by_bin = np.bincount(np.ceil(confidence * 15).astype(int), gaps)
    assert result["calibration_error"] == pytest.approx(np.abs(by_bin).sum() / 200, abs=1e-6)


def test_a_model_is_measured_in_the_datas_labels(mien):
    write_rows(mien.folder / "data.csv", [("text", "label"), *OBVIOUS, ("Hm.", "blurgh"), ("Later.", "")])
    [result] = mien.json("eval", "--data", "data.csv", "--model", "classifier")
    assert (result["rows"], result["left_out"], result["accuracy"]) == (5, {"without a label": 1}, 0.8)
    assert any(note.endswith("misses them: blurgh.") for note in result["notes"])


def test_a_label_set_maps_both_sides_and_neutral_can_be_ignored(mien):
    rows = [("Thank you so much!", "gratitude"), ("It is a table.", "annoyance"), ("It is a chair.", "none")]
    write_rows(mien.folder / "data.csv", [("text", "label"), *rows])
    call = ["eval", "--data", "data.csv", "--model", "classifier", "--labels", "ekman"]
    [result] = mien.json(*call, "--ignore", "Neutral", "--save-rows", "rows.csv")
    assert result["left_out"] == {"with only ignored labels": 1}
    saved = list(csv.reader((mien.folder / "rows.csv").read_text("utf-8-sig").splitlines()))
    assert saved[:2] == [["text", "truth", "classifier"], ["Thank you so much!", "joy", "joy"]]
    assert saved[2][1] == "anger" and saved[2][2] in set(result["per_label"]) - {"neutral"}
    assert "no such label" in mien.error(*call, "--ignore", "nuetral", status=2)


def test_rows_from_the_training_data_are_left_out_and_counted(mien):
    write_case(mien.folder, ["joy", "fear", "joy"], ["joy", "joy", "joy"])
    write_rows(mien.folder / "train.csv", [("text", "label"), ("TEXT 1!", "fear"), ("other", "joy")])
    [result] = mien.json(*COMPARE, "--exclude", "train.csv")
    assert (result["rows"], result["accuracy"]) == (2, 1)
    assert result["left_out"] == {"also in the excluded data": 1}
    assert "nothing to measure" in mien.error(*COMPARE, "--exclude", "data.csv")


@pytest.mark.parametrize(
    "name, content",
    [
        ("a.txt", "\ufeffHappy \r\n\r\nSAD\r\n\r\n"),
        ("a.csv", "joy\nsadness\n"),
        ("a.csv", "My run;;\n\n Text ;label;Prediction\ntext 0;fear;joy\n;;\ntext 1;fear;sadness\n"),
        ("a.json", '["joy", "sadness"]'),
        ("a.jsonl", '{"text": "text 0", "label": "joy"}\n{"label": ["sadness"], "text": "text 1"}\n'),
        ("a.jsonl", '{"scores": {"joy": 0.7, "sad": 0.3}}\n{"scores": {"joy": 0.4, "sad": 0.6}}\n'),
    ],
)
def test_outputs_as_people_save_them(mien, name, content):
    write_case(mien.folder, ["joy", "sadness"], [])
    (mien.folder / name).write_bytes(content.encode())
    assert mien.json("eval", "--data", "data.csv", "--outputs", name)[0]["macro_f1"] == 1


@pytest.mark.parametrize(
    "content, message",
    [
        ("label\njoy\n", "a.csv has 1 outputs, but data.csv has 2 rows"),
        ("text,label\ntext 1,sadness\ntext 0,joy\n", "a.csv:2: found the output for"),
        ("id,guess\n1,joy\n2,sadness\n", "--outputs-column"),
        ("joy,sadness\n1,0\nmuch,0\n", 'a.csv:3: "much" under "joy"'),
        ("label\n0\n1\n", "none of the data's labels"),
    ],
)
def test_outputs_that_do_not_fit_are_refused(mien, content, message):
    write_case(mien.folder, ["joy", "sadness"], [])
    (mien.folder / "a.csv").write_text(content)
    assert message in mien.error("eval", "--data", "data.csv", "--outputs", "a.csv", "--html", "report.html")
    assert not (mien.folder / "report.html").exists()


def test_paired_tests_are_seeded(mien):
    truth = EMOTIONS * 25
    write_case(mien.folder, truth, truth[:60] + ["joy"] * 40)
    (mien.folder / "better.json").write_text(json.dumps(truth))
    call = [*COMPARE, "--outputs", "better.json"]
    first, second = mien.json(*call)
    assert first["intervals"]["accuracy"] == pytest.approx([0.61, 0.79], abs=0.02)
    assert second["baseline"] == "system"
    assert second["differences"]["accuracy"]["difference"] == pytest.approx(0.3)
    assert second["differences"]["accuracy"]["p"] < 0.01
    assert mien.json(*call) == [first, second] != mien.json(*call, "--seed", 2)


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.attributes, self.texts = [], set(), []
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.texts.append(data)


def test_the_report_stands_alone_and_keeps_text_as_text(mien):
    label, system = "<img src=x>", '<script a="">&amp'
    write_case(mien.folder, ["joy", label] * 10, ["joy"] * 20)
    (mien.folder / f"{system}.txt").write_text(f"joy\n{label}\n" * 10)
    mien.run(*COMPARE, "--outputs", f"{system}.txt", "--html", "report.html")
    page = Page((mien.folder / "report.html").read_text())
    assert not {"script", "img", "link"} & set(page.tags) and not {"src", "href"} & page.attributes
    assert {label, system, "Confusions", "Differences from system"} <= set(page.texts)
    assert page.tags.count("svg") == 6 + 1 + 2


def test_no_input_is_overwritten(mien):
    write_case(mien.folder, ["joy"], ["joy"])
    mien.error(*COMPARE, "--html", "./system.txt", status=2)
    assert (mien.folder / "system.txt").read_text() == "joy\n"
    assert "also an input" in mien.error("eval", "--data", ".", "--save-rows", "data.csv", status=2)
    assert "--judge has no use" in mien.error(*COMPARE, "--judge", "classifier", status=2)
