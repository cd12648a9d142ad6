"""A table written by the csv module or pandas comes back from `predict` whole, or is refused."""

import csv
import json
from collections import Counter

import pandas as pd
import pytest
from commands import attempt
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

PIECES = [
    *("\n", "\r\n", '"', '""', "'", ",", ", ", ";", "\t", "|", "\\", " ", "007", "é", "NA"),
    *("text", "label", "id", "Question", "review", "text,label", "好评", "房间很干净,服务也好"),
    *("great", "the room was cold", "Would we come back? Yes."),
]
NAMES = ["id", "label", "Subject", "mood", "spam", "标签", "Price, net", 'Size "XL"', "Line\nbreak"]
TEXT_NAMES = ["text", "Review", "评论", "wording", "How was it?"]
cells = st.lists(st.sampled_from(PIECES), max_size=5).map("".join)


@st.composite
def tables(draw):
    """A header, the position of the text in it, and rows of which each has some text."""
    header = draw(st.lists(st.sampled_from(NAMES), max_size=3, unique=True))
    position = draw(st.integers(0, len(header)))
    # A lone column under an unknown name cannot be told from one with a short first text.
    header.insert(position, draw(st.sampled_from(TEXT_NAMES if header else TEXT_NAMES[:3])))
    prose = st.tuples(cells, st.sampled_from(PIECES[-4:]), cells).map("".join)
    row = st.tuples(*(prose if at == position else cells for at in range(len(header))))
    return header, position, draw(st.lists(row.map(list), min_size=1, max_size=12))


def with_csv(**dialect):
    def write(path, header, rows):
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, **dialect).writerows([header, *rows])

    return write


def with_pandas(path, header, rows):
    pd.DataFrame(rows, columns=header).to_csv(path, index=False)


WRITERS = {
    "csv": ("a.csv", with_csv()),
    "semicolons": ("a.csv", with_csv(delimiter=";")),
    "tabs": ("a.tsv", with_csv(delimiter="\t")),
    "all quoted": ("a.csv", with_csv(quoting=csv.QUOTE_ALL)),
    "pandas": ("a.csv", with_pandas),
}


@pytest.fixture(scope="module")
def model(nlp, tmp_path_factory):
    path = tmp_path_factory.mktemp("round_trip") / "model"
    nlp.to_disk(path)
    return path


@pytest.mark.parametrize("writer", WRITERS)
def test_any_table_comes_back_with_the_same_rows_and_cells(model, tmp_path, writer):
    name, write = WRITERS[writer]
    path, outcomes = tmp_path / name, Counter()

    # Shrinking a failure would run the command thousands of times.
    @settings(max_examples=30, phases=[Phase.generate])
    @given(tables())
    def check(table):
        header, position, rows = table
        write(path, header, rows)
        # A column's number, unlike its name, says nothing about the header.
        status, out, err = attempt(
            "predict", model, path, "--text", position + 1, "--format", "jsonl"
        )
        outcomes[status] += 1
        if status:
            assert path.name in err
            assert "--header" in err
            return
        records = [json.loads(line) for line in out.rstrip("\n").split("\n")]
        assert list(records[0])[: len(header)] == header
        assert [list(record.values())[: len(header)] for record in records] == rows

    check()
    assert outcomes[1] <= outcomes.total() / 10
