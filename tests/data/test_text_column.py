"""Prediction finds the text column of a new file, or stops and asks."""

import pytest
from commands import write_csv

from gistline.data.options import ReadOptions
from gistline.data.stream import Inputs
from gistline.errors import GistlineError

REMARKS = [f"it broke on day {word} of the trip" for word in ("one", "two", "six", "ten")]
ADDRESSES = [f"{n} Long Acre Road, Flat {n}, Little Hill, Surrey, United Kingdom" for n in range(4)]


def text_for_a_model(tmp_path, columns):
    path = write_csv(tmp_path / "new.csv", id=range(4), **columns)
    return Inputs(path, ReadOptions(preferred_text=("review",))).text_columns


@pytest.mark.parametrize(
    "columns",
    [
        {"review": [""] * 4, "comment": REMARKS},
        {"review": ["yes", "no"] * 2, "comment": REMARKS},
        {"review": ["needs review", "all done"] * 2, "comment": REMARKS},
        {"review": [1, 2, 3, 4], "comment": REMARKS},
        {"says": ["too slow", "very good", "not again", "love it"], "ships to": ADDRESSES},
        {"says": ["slow", "good", "bad", "ok"], "ships to": ADDRESSES},
        {"says": ["too slow", "very good", "not again", "love it"], "our reply": REMARKS},
    ],
)
def test_prediction_stops_where_the_text_column_is_in_doubt(tmp_path, columns):
    with pytest.raises(GistlineError, match=rf"columns are id, {', '.join(columns)}\..*--text"):
        text_for_a_model(tmp_path, columns)


@pytest.mark.parametrize(
    ("columns", "text"),
    [
        ({"says": REMARKS}, "says"),
        ({"says": REMARKS, "who": ["Ann Lee", "Bo Li", "Cy Day", "Di Fox"]}, "says"),
        ({"review": ["too slow", "very good", "not again", "ok"], "ships to": ADDRESSES}, "review"),
        ({"review": ["slow", "good", "bad", "ok"]}, "review"),
    ],
)
def test_prediction_finds_an_obvious_text_column(tmp_path, columns, text):
    assert text_for_a_model(tmp_path, columns) == (text,)
