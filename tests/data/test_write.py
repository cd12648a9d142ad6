"""Prediction's way through: every row out as it came in."""

import csv
import datetime
import io
import json

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from gistline.data.cells import cell_text
from gistline.data.dataset import Dataset
from gistline.data.options import ReadOptions
from gistline.data.read import read_dataset
from gistline.data.stream import Inputs
from gistline.data.write import write_dataset, write_results, write_table
from gistline.data.writers import excel
from gistline.errors import GistlineError


def score(paths, output):
    inputs = Inputs(paths)
    with write_results(output, inputs, ["predicted"]) as writer:
        for batch in inputs.batches(max_rows=2):
            writer.write(batch, [np.array([len(text) for text in batch.texts])])
    return writer


@pytest.mark.parametrize("suffix", ["csv", "tsv", "csv.gz", "xlsx", "jsonl", "parquet"])
def test_every_row_and_cell_comes_out_as_typed(save, tmp_path, suffix):
    path = save("in.csv", 'id,text,predicted\n007,"two\n""lines""",NA\n\n-1,<r>é & b</r>,1.25\n')
    score(path, tmp_path / f"out.{suffix}")
    output = Inputs(tmp_path / f"out.{suffix}")
    assert output.columns == ["id", "text", "predicted", "predicted_2"]
    assert [list(map(cell_text, row)) for batch in output.batches() for row in batch.cells] == [
        ["007", 'two\n"lines"', "NA", "11"],
        ["", "", "", "0"],
        ["-1", "<r>é & b</r>", "1.25", "12"],
    ]


def test_a_text_never_becomes_a_formula(save, tmp_path, capsys):
    path = save("in.txt", "=1+1\n@SUM(A1)\n@ann hello\n")
    score(path, None)
    assert capsys.readouterr().out == "text,predicted\n'=1+1,4\n'@SUM(A1),8\n@ann hello,10\n"
    score(path, tmp_path / "out.xlsx")
    cell = openpyxl.load_workbook(tmp_path / "out.xlsx").active["A2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


def test_a_late_key_and_another_files_columns_are_kept(save, tmp_path):
    first = save("a.jsonl", '{"text": "so good"}\n' * 600 + '{"text": "last", "late": 1}\n')
    score([first, save("b.csv", "shop,text\nx,so bad\n")], tmp_path / "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet").to_pylist()[-2:] == [
        {"text": "last", "late": 1, "shop": None, "predicted": 4},
        {"text": "so bad", "late": None, "shop": "x", "predicted": 6},
    ]


def test_parquet_columns_keep_their_types(tmp_path):
    table = pa.table({"text": ["a b", None], "n": pa.array([None, 2], pa.int8()), "l": [[1], []]})
    pq.write_table(table, tmp_path / "in.parquet")
    score(tmp_path / "in.parquet", tmp_path / "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet").drop_columns("predicted").equals(table)


def test_the_columns_that_a_model_knows_are_preferred(save):
    path = save("a.csv", "pros,cons\nvery cheap,very slow\n")
    assert next(Inputs(path, ReadOptions(preferred_text=("cons",))).batches()).texts == [
        "very slow"
    ]


def test_excel_goes_on_to_a_new_sheet_and_refuses_an_overlong_cell(save, tmp_path, monkeypatch):
    monkeypatch.setattr(excel, "MAX_ROWS", 3)
    assert "2 sheets" in score(save("a.txt", "a\nb\nc\n"), tmp_path / "out.xlsx").notes[0]
    with pytest.raises(GistlineError, match="32,767"):
        score(save("b.txt", "a" * 40_000), tmp_path / "long.xlsx")
    assert not list(tmp_path.glob("*long*"))


def test_a_lone_surrogate_and_nan_give_valid_json(tmp_path):
    with write_table(tmp_path / "out.jsonl", ["a", "b"]) as write:
        write([["\ud800", float("nan")]])
    assert json.loads((tmp_path / "out.jsonl").read_bytes()) == {"a": "\ud800", "b": None}


@pytest.mark.parametrize(
    "labels", [["x", "y", None], [["x"], ["x", "y"], []], [["x"], ["y"], None]]
)
def test_a_saved_dataset_reads_back(tmp_path, labels):
    dataset = Dataset.from_values(["one\ntwo", "é", "NA"], labels)
    write_dataset(dataset, tmp_path / "a.jsonl")
    again = read_dataset(tmp_path / "a.jsonl")
    assert (again.texts, again.labels) == (dataset.texts, dataset.labels)
    assert again.multilabel == dataset.multilabel


def test_parquet_columns_of_one_name_are_both_kept(tmp_path):
    path = tmp_path / "a.parquet"
    pq.write_table(pa.table([["so very good"], [1], [2]], names=["text", "id", "id"]), path)
    inputs = Inputs(path)
    (batch,) = inputs.batches()
    assert (inputs.columns, batch.cells) == (["text", "id", "id_2"], [["so very good", 1, 2]])


def test_a_gzipped_workbook_is_refused_before_any_work(tmp_path):
    with pytest.raises(GistlineError, match="compressed already"):
        write_table(tmp_path / "a.xlsx.gz", ["text"]).__enter__()


@pytest.mark.parametrize(
    ("runs", "cells"),
    [
        (True, ["=1", " =1", "\t=1", "-$A$1+SUM(B1)", "-2+3", "- A1", '-"a"&B1', "+1-555-0100"]),
        (True, ["- bullet", "@SUM (A1)", "@a+SUM(A1)", "@a|' b'!A0", "+1 2+SUM(A1)", "-\n1+A1"]),
        (False, ["-5", "+3", "-1.5e-3", "-12,5%", "--", "+44(0)20 7946 0000", "+1 (555) 010-0000"]),
        (False, ["@ann hello (again)!", "@bob|@amy no", "a=1", " so good"]),
    ],
)
def test_only_cells_that_a_spreadsheet_would_run_are_altered(tmp_path, runs, cells):
    with write_table(tmp_path / "out.csv", ["text"]) as write:
        write([[cell] for cell in cells])
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as stream:
        assert list(csv.reader(stream))[1:] == [["'" * runs + cell] for cell in cells]


@pytest.mark.parametrize(("given", "written"), [(";", ";"), ("|", "|"), ("\t", ",")])
def test_a_csv_keeps_its_separator(save, tmp_path, given, written):
    rows = [["id", "text"], ["1", "good, cheap"], ["2", "bad; slow|late"]]
    content = io.StringIO()
    csv.writer(content, delimiter=given, lineterminator="\n").writerows(rows)
    score(save("in.csv", content.getvalue()), tmp_path / "out.csv")
    lines = (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()
    assert [row[:2] for row in csv.reader(lines, delimiter=written)] == rows


def test_numbers_in_a_csv_become_numbers_that_show_as_typed(save, tmp_path):
    numbers = {"12": (12, "0"), "-3.50": (-3.5, "0.00"), "123456789012345": (123456789012345, "0")}
    texts = ["007", "1234567890123456", "+1", "1e5", "-0", "1.", "\u0661"]
    lines = [f"{'so very good ' * 9},{cell}\n" for cell in [*numbers, *texts]]
    score(save("in.csv", "text,year\n" + "".join(lines)), tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [(cell.value, cell.number_format) for cell in sheet["B"][1:4]] == list(numbers.values())
    assert [cell.value for cell in sheet["B"][4:]] == texts
    assert (sheet["B1"].value, sheet["B1"].font.b) == ("year", True)
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", "A1:C11")
    assert 61 > sheet.column_dimensions["A"].width > 50 > sheet.column_dimensions["B"].width > 16


@pytest.mark.parametrize(
    ("name", "content", "values"),
    [
        ("in.csv", "text;price\nso good;1,5\nso bad;1.234\n", [1.5, "1.234"]),
        ("in.jsonl", '{"text": "so good", "id": "12"}\n{"text": "so bad", "id": 3}\n', ["12", 3]),
    ],
)
def test_the_input_decides_what_is_a_number(save, tmp_path, name, content, values):
    score(save(name, content), tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [cell.value for cell in sheet["B"][1:]] == values


def test_unknown_labels_are_left_out_of_a_saved_dataset(tmp_path):
    labels, unknown = [("x",), ("x", "y"), (), None], [("y",), (), ("x",), ()]
    write_dataset(Dataset(list("abcd"), labels, True, unknown_labels=unknown), tmp_path / "a.jsonl")
    saved = [json.loads(line)["labels"] for line in (tmp_path / "a.jsonl").read_text().splitlines()]
    assert saved == [{"x": 1}, {"x": 1, "y": 1}, {"y": 0}, None]


def test_a_date_before_excels_first_is_written_as_text(tmp_path):
    with write_table(tmp_path / "out.xlsx", ["born"]) as write:
        write([[datetime.date(1850, 1, 2)], [datetime.date(1950, 1, 2)]])
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active["A"][1:]
    assert [cell.value for cell in cells] == ["1850-01-02", datetime.datetime(1950, 1, 2)]
