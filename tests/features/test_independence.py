"""Copies and signatures count once toward `min_docs`."""

import numpy as np
import pytest

from gistline.features.counted import Counted
from gistline.features.settings import FeatureSettings
from gistline.text.corpus import Corpus
from gistline.text.view import Normalization

OTHERS = ["the soup was cold", "a cold room", "the lift broke"]


def kept_terms(texts, **options):
    settings = FeatureSettings(**options)
    counted = Counted(Corpus(texts), Normalization("en", "fold", frozenset()), settings)
    columns = counted.fit(settings, np.arange(len(texts)), []).columns
    return {counted.counter.term(column) for column in columns}


@pytest.mark.parametrize(
    ("rule", "expected"),
    [("words", {"the", "cold"}), ("sklearn", {"the", "cold", "ask", "zebulon"})],
)
def test_repeats_count_once_except_under_a_textbook_rule(rule, expected):
    assert kept_terms([*OTHERS, "ask Zebulon", "Ask  zebulon"], tokens=rule) == expected


def test_a_short_answer_that_many_give_counts_each_time_and_a_long_text_does_not():
    repeated = ["superb", "please ask for Zebulon Quackenbush at home"] * 5
    assert kept_terms([*OTHERS, *repeated]) == {"the", "cold", "superb"}


def test_a_signature_counts_once_and_what_its_texts_say_counts_in_full():
    bodies = ["slow van .", "slow driver .", "rude staff !", "lost parcel ?"]
    signed = [f"{body} Zebulon Quack z@example.com" for body in bodies]
    expected = {"the", "cold", "slow", ".", "[email]"}
    assert kept_terms([*OTHERS, *signed], ngrams=(1, 2)) == expected


def test_a_sentence_that_recurs_with_different_numbers_counts_in_full():
    texts = [f"{text} . quota exceeded on {7654321 + row}" for row, text in enumerate(OTHERS)]
    assert {"quota", "exceeded", "[number]"} <= kept_terms(texts)
