"""Parquet keeps every column, and its values pass through to a Parquet output unchanged."""

import subprocess
import sys

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from gistline.data.read import read_dataset
from gistline.data.stream import Inputs

COPY_WITHOUT_PANDAS = """
import sys

class NoPandas:
    def find_spec(self, name, path, target=None):
        if name == "pandas":
            raise ModuleNotFoundError(name)

sys.meta_path.insert(0, NoPandas())
from gistline.data.stream import Inputs
from gistline.data.write import write_results

for output in sys.argv[2:]:
    inputs = Inputs(sys.argv[1])
    with write_results(output, inputs, []) as writer:
        for batch in inputs.batches():
            writer.write(batch, [])
"""


def test_a_parquet_file_reads_as_its_frame(tmp_path, reviews):
    path = tmp_path / "a.parquet"
    pd.DataFrame(reviews, columns=["remark", "mood"]).astype({"mood": "category"}).to_parquet(path)
    assert path.read_bytes().startswith(b"PAR1")
    dataset = read_dataset(path)
    assert list(zip(dataset.texts, dataset.labels, strict=True)) == [(t, (y,)) for t, y in reviews]


@pytest.mark.parametrize("labels", [["good/fine", "très mal"], [1, 5], ["007", "8"]])
def test_partition_folders_give_their_columns_back(tmp_path, reviews, labels):
    rows = [[text, "xy"[at // 4], labels[at % 2]] for at, (text, _) in enumerate(reviews)]
    frame = pd.DataFrame(rows, columns=["text", "shop", "label"])
    frame.to_parquet(tmp_path / "data", partition_cols=["label"])
    assert "label" not in pq.read_schema(next(tmp_path.rglob("*.parquet"))).names
    inputs = Inputs(tmp_path / "data")
    assert inputs.columns == list(frame.columns)
    assert sorted(cells for batch in inputs.batches() for cells in batch.cells) == sorted(rows)
    assert set(read_dataset(tmp_path / "data").labels) == {(str(label),) for label in labels}


def test_nanoseconds_and_ordered_categories_pass_through_without_pandas(tmp_path):
    times = [1_700_000_000_123_456_789, 1_700_000_000_000_000_000, None]
    columns = {
        "text": ["the first text", "the second text", "the third text"],
        "at": pa.array(times, pa.timestamp("ns")),
        "zoned": pa.array(times, pa.timestamp("ns", "UTC")),
        "clock": pa.array([1, 2000, None], pa.time64("ns")),
        "took": pa.array([1, 2000, None], pa.duration("ns")),
        "log": pa.array([times, [], None], pa.list_(pa.timestamp("ns"))),
        "level": pa.DictionaryArray.from_arrays([2, None, 0], ["low", "mid", "high"], ordered=True),
    }
    paths = [tmp_path / name for name in ("in.parquet", "out.parquet", "out.csv")]
    pq.write_table(pa.table(columns), paths[0])
    subprocess.run([sys.executable, "-c", COPY_WITHOUT_PANDAS, *paths], check=True)
    copy = pq.read_table(paths[1])
    assert copy.equals(pq.read_table(paths[0]))
    assert copy["level"].chunk(0).dictionary.to_pylist() == ["low", "mid", "high"]
    assert "22:13:20.123456789" in paths[2].read_text("utf-8")
