"""Lightly edited copies form a group, and texts that are only alike do not."""

import random

import numpy as np
import pytest
from commands import SAMPLE, read_csv
from planted import chinese_reviews, reviews

from gistline.data.copies import copy_groups
from gistline.data.dataset import Dataset
from gistline.data.split import fold_numbers, split

TEXTS = [row["review"] for row in read_csv(SAMPLE)]
FOOTER = " ".join(f"clause{number}" for number in range(200))


def edited(texts):
    return [copy for text in texts for copy in (text, f"RE: {text}", f"{text[:-1].upper()}!")]


@pytest.mark.parametrize("footer", ["", FOOTER])
def test_edited_copies_are_grouped_and_a_shared_footer_joins_nothing(footer):
    groups = copy_groups([f"{text} {footer}" for text in edited(TEXTS)])
    assert groups.tolist() == np.repeat(np.arange(len(TEXTS)), 3).tolist()


def test_copies_stay_on_one_side_of_splits_and_folds():
    texts = edited(TEXTS)
    _, test = split(Dataset.from_values(texts, ["a", "a", "a", "b", "b", "b"] * 100), 0.2, seed=0)
    is_tested = np.isin(texts, test.texts).reshape(-1, 3)
    folds = fold_numbers(copy_groups(texts), np.zeros(len(texts)), 5, seed=0).reshape(-1, 3)
    assert is_tested.sum() == 120
    assert (is_tested == is_tested[:, :1]).all() and (folds == folds[:, :1]).all()


def test_a_changed_character_leaves_a_chinese_text_in_its_group():
    rng = random.Random(0)
    texts = ["".join(chr(0x4E00 + rng.randrange(500)) for _ in range(40)) for _ in range(100)]
    groups = copy_groups([*texts, *(f"{text[:20]}某{text[21:]}" for text in texts)])
    assert groups.tolist() == [*range(100), *range(100)]


@pytest.mark.parametrize("count", [20, 400, 5000])
def test_texts_from_one_template_form_no_large_group(count):
    numbered = [
        f"Your order {number} has left our depot and is on its way" for number in range(count)
    ]
    for texts in (reviews(count)[0], chinese_reviews(count)[0], numbered):
        assert np.bincount(copy_groups(texts)).max() <= 3


def test_texts_without_words_are_grouped_only_with_their_repeats():
    assert copy_groups(["", "👍", "?!", " ", "👍", "\ud800"]).tolist() == [0, 1, 2, 0, 1, 3]
    assert copy_groups([]).tolist() == []
