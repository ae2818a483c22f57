import csv
import json
import random

import numpy as np
import openpyxl
import pytest
from sacrebleu.metrics import BLEU

WORDS = ["I", "i", "you", "it's", "don’t", "the", "cat", "Cat", "É", "3.5", "1,000", "5-6", "well-known"]
ENGLISH = [*WORDS, *".,?!$\u00a0", "...", "(yes)", "&amp;"]
CHINESE = [*"我你很好今天气真不错，。！？“”…—𠀀😀☀", "OK", "3.5", ".", "5-", " ", "\u3000"]
MEASURE = ["eval", "--data", "data.jsonl", "--task", "reply"]


def write_case(folder, references, emotions=None, **systems):
    rows = [{"post": f"post {n}", "response": reference} for n, reference in enumerate(references)]
    for row, emotion in zip(rows, emotions or [], strict=False):
        row["emotion"] = emotion
    (folder / "data.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    call = list(MEASURE)
    for name, replies in systems.items():
        (folder / f"{name}.txt").write_text("".join(reply + "\n" for reply in replies))
        call += ["--outputs", f"{name}.txt"]
    return call


@pytest.mark.parametrize("lowercase", [False, True])
@pytest.mark.parametrize("pieces, gaps, tokenize", [(ENGLISH, [" ", " ", ""], "13a"), (CHINESE, [""], "zh")])
def test_bleu_agrees_with_sacrebleu(mien, pieces, gaps, tokenize, lowercase):
    chance = random.Random(4)
    sentences = [[p + chance.choice(gaps) for p in chance.choices(pieces, k=15)] for _ in range(300)]
    references = ["".join(sentence) for sentence in sentences]
    replies = ["".join(p for p in sentence if chance.random() < 0.8) for sentence in sentences]
    replies[7] = ""
    [result] = mien.json(*write_case(mien.folder, references, a=replies), *["--lowercase"] * lowercase)
    for key, order in [("bleu", 4), ("bleu_1", 1), ("bleu_2", 2)]:
        bleu = BLEU(tokenize=tokenize, lowercase=lowercase, max_ngram_order=order)
        assert result[key] == pytest.approx(bleu.corpus_score(replies, [references]).score, abs=1e-6)
    assert str(bleu.get_signature()).rsplit("|", 1)[0] in result["notes"][0]


@pytest.mark.parametrize("reply", ["the dog sat by a red mat", "the cat", "nothing in common at all"])
def test_bleu_is_smoothed_like_sacrebleu(mien, reply):
    reference = "the cat sat on the mat"
    [result] = mien.json(*write_case(mien.folder, [reference], a=[reply]))
    assert result["bleu"] == pytest.approx(BLEU().corpus_score([reply], [[reference]]).score, abs=1e-6)


def test_distinct_does_not_depend_on_case_or_spacing(mien):
    call = write_case(mien.folder, ["a", "b"], a=["Yes, yes!", "我喜欢你"], b=["yes , YES !", "我 喜 欢 你"])
    first, second = mien.json(*call)
    assert first["distinct_1"] == second["distinct_1"] == pytest.approx(6 / 7)
    assert first["distinct_2"] == second["distinct_2"] == 1


def test_embedding_measures(mien):
    vectors = {"cat": [1, 0, 2], "dog": [2, -3, 1], "sat": [0, 1, -1], "ran": [-4, 1, 1]}
    (mien.folder / "vectors.txt").write_text(
        "".join(f"{w} {x} {y} {z}\n" for w, (x, y, z) in vectors.items())
    )
    call = write_case(mien.folder, ["The cat sat", "dog", "unknown"], a=["Dog ran, cat", "what", "cat"])
    [result] = mien.json(*call, "--vectors", "vectors.txt")

    def cosine(a, b):
        return np.dot(a, b) / np.linalg.norm(a) / np.linalg.norm(b)

    table = np.array(
        [[cosine(vectors[a], vectors[b]) for b in ["cat", "sat"]] for a in ["dog", "ran", "cat"]]
    )
    # The second row scores 0, and the third does not count.
    assert result["embedding_average"] == pytest.approx(cosine([-1, -2, 4], [1, 1, 1]) / 2)
    assert result["embedding_greedy"] == pytest.approx((table.max(0).mean() + table.max(1).mean()) / 4)
    assert result["embedding_extrema"] == pytest.approx(cosine([-4, -3, 2], [1, 1, 2]) / 2)


def test_emotion_measures(mien):
    glad, sad = "I am so happy, this is wonderful!", "I am so sad and I feel like crying."
    call = write_case(mien.folder, [glad, sad, sad], ["joy", "sadness", "sadness"], a=[glad, glad, sad])
    (mien.folder / "words.csv").write_text("label,word\nhappy,Wonderful\nsad,like crying\nsad,won\n")
    [result] = mien.json(*call, "--judge", "classifier", "--lexicon", "words.csv")
    assert (result["emotion_a"], result["emotion_w"]) == pytest.approx((2 / 3, 2 / 3))
    assert result["judge_accuracy"] == 1
    [result] = mien.json(*call, "--judge", "classifier", "--lexicon", "words.csv", "--emotion", "sad")
    assert (result["emotion_a"], result["emotion_w"]) == pytest.approx((1 / 3, 1 / 3))


def test_chinese_emotion_words(mien):
    call = write_case(
        mien.folder, ["好", "唉", "嗯"], ["高兴", "悲伤", "无"], a=["我很开心", "我很开心", "嗯"]
    )
    (mien.folder / "words.csv").write_text("emotion,word\njoy,开心\nsadness,难过\n")
    assert mien.json(*call, "--lexicon", "words.csv")[0]["emotion_w"] == 0.5


def test_a_reply_model_scores_as_its_saved_replies_do(mien):
    call = write_case(mien.folder, ["That is great news!", "I am sorry to hear that."], ["joy", "sadness"])
    [model] = mien.json(*call, "--model", "reply-en", "--save-rows", "rows.xlsx")
    assert 1 < model["perplexity"] < 1000 and "emotion_w" in model
    [saved] = mien.json(*call, "--outputs", "rows.xlsx", "--outputs-column", "reply-en")
    assert "perplexity" not in saved
    assert all(saved[key] == model[key] for key in ["bleu_1", "distinct_1", "length"])
    assert "separate runs" in mien.error(*call, "--model", "classifier", status=2)


def test_labelled_dialogues_need_a_task(mien):
    write_case(mien.folder, ["Fine."], ["joy"], a=["Good."])
    assert "--task" in mien.error("eval", "--data", "data.jsonl", "--outputs", "a.txt", status=2)


def make_sheet(mien, name):
    good, poor = [f"good {n}" for n in range(19)], [f"=poor({n})" for n in range(19)]
    call = write_case(mien.folder, ["Hello."] * 20, alpha=[*good, "same"], beta=[*poor, "same"])
    call += ["--rating-sheet", name, "--rating-key", "key.csv"]
    mien.run(*call)
    return call


def test_a_workbook_is_blind_shuffled_and_totalled(mien):
    call = make_sheet(mien, "sheet.xlsx")
    book = openpyxl.load_workbook(mien.folder / "sheet.xlsx")
    rows = list(book.active.iter_rows(min_row=2))
    assert len(rows) == 39 and all(cell.data_type != "f" for row in rows for cell in row)
    assert "alpha" not in str(list(book.active.values))
    kinds = "".join(row[3].value[0] for row in rows)
    assert "gg" in kinds and "g=" in kinds and "=g" in kinds
    for number, kind in enumerate(kinds, 2):
        book.active.cell(number, 5, {"g": 5, "=": 2, "s": 3}[kind])
        book.active.cell(number, 6, 4)
    book.save(mien.folder / "sheet.xlsx")
    alpha, beta = mien.json("eval", "--ratings", "sheet.xlsx", "--rating-key", "key.csv")
    assert (alpha["system"], alpha["coherence"], beta["coherence"]) == ("alpha", 4.9, 2.05)
    assert beta["differences"]["coherence"]["p"] < 0.01 and beta["differences"]["emotional_fit"]["p"] == 1
    assert "sheet.xlsx exists" in mien.error(*call)


def test_filled_sheets_are_read_as_people_save_them(mien):
    make_sheet(mien, "sheet.csv")
    header, *rows = csv.reader((mien.folder / "sheet.csv").read_text("utf-8-sig").splitlines())
    assert not any(row[3].startswith("=") for row in rows)

    def save(name, ratings, rows=rows):
        lines = [["My ratings"], [], [*map(str.upper, header), "notes"]]
        lines += [[*row[:4], *ratings[row[3].startswith("good")], ""] for row in rows]
        with open(mien.folder / name, "w", newline="", encoding="utf-8-sig") as file:
            csv.writer(file, delimiter=";").writerows(lines)
        return ["--ratings", name]

    total = ["eval", "--rating-key", "key.csv"]
    sheets = save("ann.csv", [("1", ""), (" 4,0 ", "３")]) + save("bo.csv", [(1, 3), (5, 3)], rows[::-1])
    alpha, beta = mien.json(*total, *sheets)
    assert (alpha["coherence"], beta["coherence"], beta["emotional_fit"]) == ((19 * 4.5 + 1) / 20, 1, 3)
    values = np.array([1] * 40 + [4, 5] * 19)
    assert alpha["coherence_alpha"] == pytest.approx(1 - (2 * 19 / 78) / (2 * values.var(ddof=1)))
    assert "ann.csv lacks 20 of 78 ratings." in alpha["notes"]
    assert 'x.csv:4: "6" under' in mien.error(*total, *save("x.csv", [(6, 1)] * 2))
    assert "there twice" in mien.error(*total, *save("x.csv", [(1, 1)] * 2, rows * 2))
    assert "not in the key" in mien.error(*total, *save("x.csv", [(1, 1)] * 2, [["r0-1", "", "", ""]]))
    assert "no ratings" in mien.error(*total, "--ratings", "sheet.csv")
