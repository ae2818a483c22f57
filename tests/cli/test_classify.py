import csv
import datetime
import json
import select
import subprocess

import openpyxl
import pytest

GLAD = "Thank you so much, I am so happy!"
SAD = "I am so sad and heartbroken."
EKMAN = ("--labels", "ekman")


def rows_of(path, delimiter=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter=delimiter))


def test_json_fields(mien):
    glad, sad = mien.json("classify", GLAD, SAD, *EKMAN)
    assert (glad["text"], glad["label"], glad["language"], glad["supported"]) == (GLAD, "joy", "en", True)
    assert sad["label"] == max(sad["scores"], key=sad["scores"].get) == "sadness"
    assert len(sad["scores"]) == 7


def test_plain_output_is_one_line_a_text(mien):
    (line,) = mien.run("classify", SAD + "\n\x1b", *EKMAN).stdout.splitlines()
    label, score, text = line.split("\t")
    assert (label, text.strip()) == ("sadness", SAD)
    assert 0 < float(score) <= 1


@pytest.mark.parametrize("text", ["", "...", '"a\\b"\t\x01\n', "[sigh] oh, no [cries]", "[]", "{}"])
def test_any_argument_comes_back_unchanged(mien, text):
    assert [result["text"] for result in mien.json("classify", text)] == [text]


def test_one_result_for_each_line_in_order(mien):
    lines = [f"{(GLAD, SAD)[number % 2]} {number}" if number % 7 else "" for number in range(20000)]
    results = mien.json("classify", "--input", "-", stdin="\r\n".join(lines) + "\r\n")
    assert [result["text"] for result in results] == lines
    assert results[0]["label"] == "neutral"
    assert results[-1]["scores"] == mien.json("classify", lines[-1])[0]["scores"]


def test_a_line_of_a_pipe_is_answered_at_once(mien):
    command = [mien.program, "classify", "--input", "-", "--json"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        for sent, answered in [(b"one\n", "one"), (b"two\nthr", "two"), (b"ee\n", "three")]:
            process.stdin.write(sent)
            assert select.select([process.stdout], [], [], 60)[0]
            assert json.loads(process.stdout.readline())["text"] == answered


def test_long_lines(mien):
    assert len(mien.json("classify", "-", stdin="so happy " * 1_200_000)) == 1
    assert "standard input:1: the line is longer" in mien.error("classify", "-", stdin="a" * (17 << 20))


def test_results_before_a_bad_line_are_printed(mien):
    done = mien.run("classify", "--input", "-", stdin=b"fine\ncaf\xe9\n", status=1)
    assert done.stdout.endswith("\tfine\n")
    assert "standard input:2: byte 0xE9" in done.stderr
    assert "not valid UTF-8" in mien.error("classify", b"caf\xe9")


def test_a_failure_leaves_the_old_output(mien):
    (mien.folder / "in.csv").write_text("text,id\n" + "fine,1\n" * 10000 + '"open,2\n')
    (mien.folder / "out.csv").write_text("old")
    assert "in.csv:10002" in mien.error("classify", "--input", "in.csv", "--output", "out.csv")
    assert (mien.folder / "out.csv").read_text() == "old"
    assert len(list(mien.folder.iterdir())) == 2


def test_wrong_calls(mien):
    (mien.folder / "in.csv").write_text("text\nfine\n")
    assert "also an input" in mien.error("classify", "--input", "in.csv", "--output", "./in.csv", status=2)
    assert "also an input" in mien.error("classify", "--input", ".", "--output", "in.csv", status=2)
    assert "not both" in mien.error("classify", "hi", "--input", "in.csv", status=2)
    assert "give a text" in mien.error("classify", status=2)
    assert "--json" in mien.error("classify", "hi", "--json", "--output", "out.xlsx", status=2)
    assert 'no column "body"' in mien.error("classify", "--input", "in.csv", "--column", "body")
    assert "missing.safetensors" in mien.error("classify", "hi", "--model", "missing.safetensors")


def test_csv_rows_come_back_as_they_were(mien):
    (mien.folder / "in.csv").write_text(
        f"Survey\nid;Comment;label;delta\n007;{SAD};x;-1,5\n\n12345678901234567890;=1+1;@y;\n9;;z;+2\n"
    )
    mien.run("classify", "--input", "in.csv", "--output", "out.csv", *EKMAN)
    assert (mien.folder / "out.csv").read_bytes().startswith(b"\xef\xbb\xbfSurvey\r\n")
    _, header, first, blank, formula, empty = rows_of(mien.folder / "out.csv", ";")
    assert header == ["id", "Comment", "label", "delta", "predicted_label", "predicted_score"]
    assert first[:5] == ["007", SAD, "x", "-1,5", "sadness"]
    assert not any(blank)
    assert formula[:3] == ["12345678901234567890", "'=1+1", "'@y"]
    assert empty == ["9", "", "z", "+2", "neutral", "1,0000"]


def test_csv_to_workbook_keeps_ids_and_formulas_as_text(mien):
    (mien.folder / "in.csv").write_text("zip,card,amount,text\n007,1234567890123456,-1.50,=1+1\n")
    mien.run("classify", "--input", "in.csv", "--output", "out.xlsx")
    row = openpyxl.load_workbook(mien.folder / "out.xlsx").active[2]
    assert [cell.value for cell in row[:4]] == ["007", "1234567890123456", -1.5, "=1+1"]
    assert [cell.data_type for cell in row] == ["s", "s", "n", "s", "s", "n"]
    assert row[2].number_format == "0.00"


def test_workbook_keeps_dates_and_numbers(mien):
    values = [datetime.datetime(2024, 2, 29, 18, 30), 42, "17", 0.1, True, None, GLAD]
    book = openpyxl.Workbook()
    book.active.append(["when", "zip", "code", "share", "ok", "gap", "Text"])
    book.active.append(values)
    book.active["B2"].number_format = "00000"
    book.create_sheet("Notes", 0).append(["Read this first"])
    book.save(mien.folder / "in.xlsx")

    mien.run("classify", "--input", "in.xlsx", "--output", "out.xlsx", *EKMAN)
    row = openpyxl.load_workbook(mien.folder / "out.xlsx").active[2]
    assert [cell.value for cell in row[:8]] == [*values, "joy"]
    assert row[1].number_format == "00000"
    mien.run("classify", "--input", "in.xlsx", "--output", "out.tsv")
    shown = rows_of(mien.folder / "out.tsv", "\t")[1]
    assert shown[:7] == ["2024-02-29 18:30:00", "00042", "17", "0.1", "TRUE", "", GLAD]


def test_each_row_of_a_workbook_keeps_its_number(mien):
    book = openpyxl.Workbook()
    for row, text in {2: "Survey", 4: "text", 5: GLAD, 9: SAD}.items():
        book.active.cell(row, 1, text)
    book.active.row_dimensions[1 << 20].height = 20
    book.save(mien.folder / "in.xlsx")
    mien.run("classify", "--input", "in.xlsx", "--output", "out.xlsx", *EKMAN)
    labels = openpyxl.load_workbook(mien.folder / "out.xlsx").active["B"]
    assert {cell.row: cell.value for cell in labels if cell.value} == {4: "label", 5: "joy", 9: "sadness"}
    assert len(labels) == 9


def test_excels_unicode_text_is_a_table(mien):
    (mien.folder / "in.txt").write_text(f"ID\tComment\r\n1\t{GLAD}\r\n2\t{SAD}\r\n", "utf-16")
    results = mien.json("classify", "--input", "in.txt", "--encoding", "utf-16")
    assert [(result["id"], result["text"]) for result in results] == [("1", GLAD), ("2", SAD)]


def test_a_sheet_saved_as_text_with_unusual_names_reads_as_its_csv(mien):
    rows = [("Ticket", "What they told us", "Agent")]
    rows += [(f"{number:04}", f"{(GLAD, SAD)[number % 2]} Day {number}.", "Ann") for number in range(12)]
    for name, delimiter in (("in.txt", "\t"), ("in.csv", ",")):
        with open(mien.folder / name, "w", newline="") as file:
            csv.writer(file, delimiter=delimiter).writerows(rows)
    results = mien.json("classify", "--input", "in.txt")
    assert [result["text"] for result in results] == [row[1] for row in rows[1:]]
    assert results == mien.json("classify", "--input", "in.csv")


def test_columns_of_prose_need_a_choice_but_stray_tabs_are_text(mien):
    lines = [f"Customer number {number}\t{GLAD}\tWe answered on day {number}." for number in range(4)]
    (mien.folder / "in.txt").write_text("\n".join(lines))
    assert "--column" in mien.error("classify", "--input", "in.txt")
    assert [
        result["text"] for result in mien.json("classify", "--input", "in.txt", "--format", "lines")
    ] == lines
    lines = [f"{GLAD}\t{SAD}", f"{SAD}\t{GLAD}\t{SAD}", GLAD]
    (mien.folder / "in.txt").write_text("\n".join(lines))
    assert [result["text"] for result in mien.json("classify", "--input", "in.txt")] == lines


def test_several_sheets_of_texts_need_a_choice(mien):
    book = openpyxl.Workbook()
    for name in ("May", "June"):
        sheet = book.create_sheet(name)
        sheet.append(["text"])
        sheet.append([name])
    book.save(mien.folder / "in.xlsx")
    assert '"May", "June"; choose one with --sheet' in mien.error("classify", "--input", "in.xlsx")
    assert mien.json("classify", "--input", "in.xlsx", "--sheet", "june")[0]["text"] == "June"


def test_json_lines_keep_their_ids_and_empty_texts(mien):
    (mien.folder / "in.jsonl").write_text(
        '{"id": 7, "text": "", "label": "a", "emotion": "b"}\n{"id": "x", "messages": ["hi", "bye"]}\n'
    )
    results = mien.json("classify", "--input", "in.jsonl")
    assert [(result["id"], result["text"]) for result in results] == [("7", ""), ("x", "hi"), ("x", "bye")]


def test_a_table_on_standard_input_with_every_score(mien):
    done = mien.run("classify", "-", "--column", "said", "--scores", *EKMAN, stdin=f"n,said\n1,{SAD}\n")
    (row,) = csv.DictReader(done.stdout.splitlines())
    assert (row["n"], row["label"], row["score"]) == ("1", "sadness", row["score_sadness"])
