"""Prediction's way through: every row out as it came in."""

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
    path = save("in.csv", 'id,text,predicted\n007,"two\n""lines""",NA\n\n-1,<r>é & b</r>,1.50\n')
    score(path, tmp_path / f"out.{suffix}")
    output = Inputs(tmp_path / f"out.{suffix}")
    assert output.columns == ["id", "text", "predicted", "predicted_2"]
    assert [list(map(cell_text, row)) for batch in output.batches() for row in batch.cells] == [
        ["007", 'two\n"lines"', "NA", "11"],
        ["", "", "", "0"],
        ["-1", "<r>é & b</r>", "1.50", "12"],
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
