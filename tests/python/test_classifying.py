import copy
import json
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import mien
import numpy as np
import pandas as pd
import pytest

TEXTS = ["I am so happy!", "I am so sad.", "气死我了！", "The train leaves at nine.", ""]
EKMAN = ["joy", "sadness", "anger", "neutral", "neutral"]


def test_the_result_of_one_text():
    result = mien.classify("I am so happy!")
    assert (result.label, result.language, result.supported) == ("joy", "en", True)
    assert tuple(result.scores) == mien.Classifier().labels and len(result.scores) == 28
    assert result.score == result.scores["joy"] == max(result.scores.values()) > 0.5
    assert result.top(2) == sorted(result.scores.items(), key=lambda pair: -pair[1])[:2]
    assert "joy" in result.labels and "grief" not in result.labels
    assert result.affect.valence > 0.3 > -0.3 > mien.classify("I am so sad.").affect.valence
    assert repr(result) == f"Classification(label='joy', score={result.score:.2f}, language='en')"
    assert json.loads(json.dumps(result.to_dict()))["valence"] == result.affect.valence
    with pytest.raises(AttributeError):
        result.label = "anger"


def test_languages():
    assert mien.classify("我太高兴了").language == "zh"
    foreign = mien.classify("Я очень счастлив")
    assert repr(foreign) == "Classification(label='neutral', score=1.00, language='und', supported=False)"
    assert mien.classify("Je suis très content de te voir", language="en").supported


@pytest.mark.parametrize("protocol", range(2, pickle.HIGHEST_PROTOCOL + 1))
def test_results_and_classifiers_are_pickled(protocol):
    classifier = pickle.loads(pickle.dumps(mien.Classifier(labels="ekman"), protocol))
    results = classifier.classify([*TEXTS[:3], "Я очень счастлив"])
    again = pickle.loads(pickle.dumps(results, protocol))
    assert [each.to_dict() for each in again] == [each.to_dict() for each in results]
    assert again == results == copy.deepcopy(results) and len({*again, *results}) == 4
    assert results[0] != results[1] and results[0] != "joy" and len(results[0].scores) == 7


@pytest.mark.parametrize(
    "container",
    [
        list,
        tuple,
        iter,
        np.array,
        lambda texts: np.array(texts, dtype=object),
        lambda texts: pd.Series(texts, index=range(len(texts), 0, -1)),
        lambda texts: pd.Series(texts, dtype="category"),
        lambda texts: (np.str_(text) for text in texts),
    ],
)
def test_any_iterable_of_texts(container):
    assert [each.label for each in mien.classify(container(TEXTS), labels="ekman")] == EKMAN
    assert mien.classify(container([])) == []


@pytest.mark.parametrize("threads", [1, 0, 3])
def test_a_large_job_gives_what_single_calls_give(threads):
    classifier = mien.Classifier()
    texts = [*TEXTS * 4000, "I am so sad. " * 400_000, *TEXTS]
    rows = {text: list(classifier.classify(text).scores.values()) for text in set(texts)}
    scores = classifier.scores(texts, threads=threads)
    assert scores.dtype == np.float32 and scores.flags.writeable
    np.testing.assert_array_equal(scores, [rows[text] for text in texts])
    assert classifier.classify(iter(texts), threads=threads)[-5:] == mien.classify(TEXTS)
    assert classifier.scores([]).shape == (0, 28) and classifier.scores(TEXTS[0]).tolist() == rows[TEXTS[0]]


@pytest.mark.parametrize(
    ("bad", "kind", "cause"),
    [
        (None, TypeError, "position 20000 must be a str, not None"),
        (float("nan"), TypeError, "position 20000 must be a str, not NaN"),
        (pd.NA, TypeError, "position 20000 must be a str, not .*NAType"),
        (b"bytes", TypeError, "position 20000 must be a str, not bytes"),
        ("ab\ud83d", ValueError, "position 20000 .* lone surrogate at index 2"),
        (17 << 20, mien.Error, "position 20000: .* the limit is"),
    ],
    ids=["None", "NaN", "NA", "bytes", "surrogate", "too long"],
)
def test_a_bad_text_is_named_by_its_position(bad, kind, cause):
    texts = ["Hi"] * 20000 + ["a" * bad if isinstance(bad, int) else bad, "Hi"]
    for call in (mien.classify, mien.Classifier().scores):
        with pytest.raises(kind, match=cause):
            call(iter(texts))


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (None, "not None"),
        (float("nan"), "not nan"),
        (b"I am so happy!", "not bytes"),
        ({"text": "Hi"}, "not dict"),
        (pd.DataFrame({"text": TEXTS}), "one column of texts, but the DataFrame has 2"),
        (pd.Series(["Hi", None]), "position 1 must be a str, not N"),
    ],
)
def test_what_is_not_texts_is_refused(given, cause):
    with pytest.raises(TypeError, match=cause):
        mien.classify(given)


def test_an_iterator_keeps_its_own_error():
    with pytest.raises(ZeroDivisionError):
        mien.classify(str(1 / number) for number in [1, 0])


def test_a_model_and_a_label_set_of_ones_own(tmp_path):
    folder = tmp_path / "模型 \udcff"
    folder.mkdir()
    (folder / "model.safetensors").symlink_to(mien.__path__[0] + "/models/classifier.safetensors")
    (folder / "sides.toml").write_text(
        'labels = ["up", "down"]\n[includes]\nup = ["joy"]\ndown = ["sadness"]'
    )
    classifier = mien.Classifier(folder / "model.safetensors", labels=folder / "sides.toml")
    assert classifier.labels == ("up", "down") and classifier.multi_label
    assert [each.label for each in classifier.classify(TEXTS[:2])] == ["up", "down"]
    with pytest.raises(mien.Error, match=r"cannot find the model .*模型 \\xff/missing"):
        mien.Classifier(folder / "missing")


@pytest.mark.parametrize(
    ("call", "kind", "cause"),
    [
        (lambda: mien.Classifier(labels="nonsense"), mien.Error, "the built-in ones are .*ekman"),
        (lambda: mien.Classifier("reply-en"), mien.Error, "not a classifier"),
        (lambda: mien.Classifier(3), TypeError, "model must be a str, not int"),
        (lambda: mien.Classifier("classifier\0x"), mien.UsageError, "null character"),
        (lambda: mien.classify("Hi", language="klingon"), mien.Error, "klingon"),
        (lambda: mien.classify("\udc80"), ValueError, "lone surrogate at index 0"),
        (lambda: mien.Classifier().classify(TEXTS, threads=-1), ValueError, "threads"),
    ],
)
def test_errors_name_their_cause(call, kind, cause):
    with pytest.raises(kind, match=cause) as raised:
        call()
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)


def test_driving_words():
    words = mien.Classifier().driving_words("The bus made me furious today")
    assert words[0].word == "furious" and words[0].weight > 0.1


def test_threads_share_the_module_functions():
    expected = mien.classify(TEXTS * 100)

    def work(_):
        return mien.classify(TEXTS * 100) == expected == [mien.classify(text) for text in TEXTS * 100]

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(work, range(64)))


@pytest.mark.parametrize(
    "work",
    [
        lambda: mien.classify("I am so happy! " * 20_000),
        lambda: mien.classify(TEXTS * 3000),
        lambda: mien.perform("I am so happy! " * 3),
        lambda: mien.reply("I am so happy!"),
    ],
    ids=["long text", "list", "perform", "reply"],
)
def test_the_gil_is_released(work):
    """Python is told never to switch threads by itself, so the other one runs only if Mien lets it."""
    work()
    go, ran = threading.Event(), []
    other = threading.Thread(target=lambda: go.wait() and ran.append(True))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        other.start()
        go.set()
        assert any(work() and ran for _ in range(1000))
    finally:
        sys.setswitchinterval(interval)
        other.join()
