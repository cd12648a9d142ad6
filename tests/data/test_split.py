"""Splits and folds are stratified, seeded and never part repeats."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from gistline.data.copies import copy_groups
from gistline.data.dataset import Dataset
from gistline.data.repeats import repeat_groups
from gistline.data.split import fold_numbers, split


def numbered(labels):
    return Dataset.from_values([f"text {number}" for number in range(len(labels))], labels)


def test_a_file_sorted_by_label_is_split_in_proportion():
    train, test = split(numbered(["a"] * 80 + ["b"] * 20 + ["lone", None]), 0.2, seed=0)
    assert test.label_counts() == {"a": 16, "b": 4}
    assert None in train.labels
    assert "Only one example, so trained on but not tested: lone." in train.notes


def test_a_one_percent_minority_is_on_both_sides():
    for side in split(numbered(["a"] * 198 + ["b"] * 2), 0.1, seed=0):
        assert side.label_counts()["b"] == 1


def test_the_seed_decides_the_split():
    dataset = numbered(["a", "b"] * 30)
    first, again, other = (split(dataset, 0.3, seed)[1].rows for seed in (1, 1, 2))
    assert first == again != other


def test_many_rare_labels_still_give_the_share():
    _, test = split(numbered([["all", f"tag{number // 2}"] for number in range(200)]), 0.2, seed=0)
    assert len(test) == 40


def test_repeats_are_never_on_both_sides():
    texts = [spelling.format(n) for n in range(30) for spelling in ("text {}", " TEXT  {}")]
    train, test = split(Dataset.from_values(texts, ["a", "b", "b", None] * 15), 0.3, seed=0)
    assert test.texts
    assert not {text.split()[1] for text in train.texts} & {text.split()[1] for text in test.texts}
    folds = fold_numbers(copy_groups(texts), np.arange(60) % 2, 5, seed=0)
    assert (folds[::2] == folds[1::2]).all()


def test_folds_are_stratified_even_with_a_class_of_one():
    strata = np.array([0] * 50 + [1] * 10 + [2])
    folds = fold_numbers(np.arange(61), strata, 5, seed=0)
    assert np.bincount(folds[strata == 0]).tolist() == [10] * 5
    assert np.bincount(folds[strata == 1]).tolist() == [2] * 5


PIECES = st.sampled_from(["a", "A", "ß", "SS", " ", "\n" * 50, "long ending " * 6])


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.lists(st.lists(PIECES, max_size=4).map("".join), max_size=12))
def test_groups_equal_those_from_reading_every_text_in_full(texts):
    numbers = {}
    keys = ["".join(text.split()).casefold() for text in texts]
    assert repeat_groups(texts).tolist() == [numbers.setdefault(key, len(numbers)) for key in keys]
