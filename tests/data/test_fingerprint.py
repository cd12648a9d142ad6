"""The fingerprint tells training texts from new ones, both ways, and stays small."""

import json

import pytest
from commands import ROOT, SAMPLE, read_csv

from gistline.data.fingerprint import fingerprint, was_trained_on

FOOTER = " This message is confidential, and is meant only for the person named in it." * 5


def tickets(numbers, footer=""):
    return [f"Ticket {number} is still open.{footer}" for number in numbers]


@pytest.fixture(scope="module", params=[200, 25_000, 200_000])
def training(request):
    return request.param, json.loads(json.dumps(fingerprint(tickets(range(request.param)))))


def test_fifty_training_rows_are_noticed(training):
    size, saved = training
    assert all(was_trained_on(tickets(range(start, size, size // 50)), saved) for start in range(4))


def test_a_small_overlap_is_not_called_training(training):
    size, saved = training
    for count in range(300, 1001, 10):
        new = range(size + 1000 * count, size + 1001 * count)
        assert not was_trained_on(tickets([*range(count // 50), *new]), saved)


def test_a_test_set_that_is_half_training_rows_is_noticed(training):
    size, saved = training
    assert was_trained_on(tickets(range(size - 200, size + 200)), saved)


def test_it_takes_a_few_kilobytes_or_a_bit_a_text(training):
    size, saved = training
    assert len(saved) < max(11_000, size / 5)


def test_a_shared_footer_does_not_make_new_texts_old():
    saved = fingerprint(tickets(range(300), FOOTER))
    assert was_trained_on(tickets(range(50), FOOTER), saved)
    assert not was_trained_on(tickets(range(300, 600), FOOTER), saved)


def test_one_repeated_text_no_text_and_no_fingerprint_prove_nothing():
    saved = fingerprint(tickets(range(300)))
    assert not was_trained_on(tickets([1] * 100), saved)
    assert not was_trained_on([], saved)
    assert not was_trained_on(tickets(range(300)), None)


def test_the_checksums_of_format_1_still_serve():
    meta = json.loads((ROOT / "tests/ship/format_1/pipeline/meta.json").read_text())
    saved = meta["gistline"]["fingerprint"]
    assert was_trained_on([row["review"] for row in read_csv(SAMPLE)][:50], saved)
    assert not was_trained_on(tickets(range(50)), saved)
