"""A dataset made from Python values, with no file."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

from gistline.data.dataset import Dataset, as_texts
from gistline.errors import GistlineError


@pytest.mark.parametrize("kind", [list, iter, np.array, pd.Series, pd.array, pl.Series])
def test_python_values_may_be_missing(kind):
    dataset = Dataset.from_values(kind(["one", None, "NA"]), kind([1.0, 0.0, None]))
    assert (dataset.texts, dataset.labels) == (["one", "", "NA"], [("1",), ("0",), None])
    assert not dataset.multilabel


def test_lists_of_labels_are_multilabel():
    dataset = Dataset.from_values(["a", "b", "c"], [["x"], [], None])
    assert (dataset.multilabel, dataset.labels) == (True, [("x",), (), None])
    assert dataset.labelled().rows == [1, 2]


@pytest.mark.parametrize(
    ("texts", "labels"), [("ab", None), (["a"], [1, 2]), (["a", "b"], "xy"), (pd.DataFrame(), None)]
)
def test_values_of_the_wrong_shape_are_refused(texts, labels):
    with pytest.raises(GistlineError):
        Dataset.from_values(texts, labels)


def test_the_limits_on_length_and_labels_hold():
    with pytest.raises(GistlineError, match=r"row 2.*10,000,000"):
        as_texts(["short", "a" * 10_000_001])
    with pytest.raises(GistlineError, match="limit is 20,000"):
        Dataset.from_values(["a"] * 40_002, list(range(20_001)) * 2)


def test_an_indicator_matrix_is_not_taken_for_label_names():
    with pytest.raises(GistlineError, match="matrix"):
        Dataset.from_values(["a", "b"], np.eye(2))


def test_unknown_labels_stay_with_their_rows():
    dataset = Dataset(["a", "b"], [("x",), ()], multilabel=True, unknown_labels=[(), ("x",)])
    assert dataset.take([1, 0]).unknown_labels == [("x",), ()]
    assert dataset.take([0]).unknown_labels == []
