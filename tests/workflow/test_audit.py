import csv

import pytest
from commands import run, write_csv
from planted import reviews, subject_labels
from typer.testing import CliRunner

from gistline import GistlineError
from gistline.cli import make_app
from gistline.workflow.audit import audit

OTHER = {"neg": "pos", "pos": "neg"}


def test_flipped_labels_lead_the_list_with_their_right_label():
    texts, right = reviews(400)
    labels = [OTHER[label] if index % 21 == 0 else label for index, label in enumerate(right)]
    found = audit(texts, labels, top=20).mislabelled
    assert {finding.row for finding in found} == set(range(1, 401, 21))
    assert all(finding.suggested == right[finding.row - 1] for finding in found)
    assert [own.label_score for own in found] == sorted(own.label_score for own in found)


def test_a_flipped_label_is_found_among_long_texts():
    texts, labels = reviews(200)
    labels[6] = "pos"
    padded = [f"{'We went there on a Monday. ' * 30}{text}" for text in texts]
    assert audit(padded, labels).mislabelled[0].row == 7


def test_clean_data_has_no_findings():
    assert audit(*reviews(300)).findings == []


def test_a_wrong_label_cannot_vouch_for_its_own_copies():
    texts, labels = reviews(300)
    found = audit(texts + [f"{texts[0]} Zork quux."] * 8, labels + ["pos"] * 8)
    assert {finding.row for finding in found.mislabelled} >= set(range(301, 309))


def test_unlabelled_rows_keep_their_place_among_several_labels():
    labels = subject_labels(200)
    labels[3], labels[8] = None, "film"
    first = audit(reviews(200)[0], labels).mislabelled[0]
    assert (first.row, first.label, first.suggested) == (9, "film", "hotel")


def test_a_missing_label_of_multilabel_data_is_suggested():
    texts, moods = reviews(300)
    labels = [list(pair) for pair in zip(moods, subject_labels(300), strict=True)]
    labels[0] = ["neg"]
    first = audit(texts, labels).mislabelled[0]
    assert (first.row, first.suggested) == (1, "hotel, neg")


def test_repeats_and_overlap_are_found_whatever_their_case_and_spacing():
    texts, labels = reviews(60)
    found = audit(
        [*texts, texts[0].upper(), texts[1]], [*labels, "pos", "pos"], ["new", f" {texts[4]}"]
    )
    assert [(own.row, own.same_as) for own in found.conflicts] == [(1, "61"), (61, "1")]
    assert [(own.row, own.same_as) for own in found.overlap] == [(2, "5")]


@pytest.mark.parametrize(
    ("labels", "message"), [([None] * 4, "no labels"), (["a", "b", "a", "b"], "at least 5")]
)
def test_too_little_data_is_refused_in_plain_words(labels, message):
    with pytest.raises(GistlineError, match=message):
        audit(reviews(4)[0], labels)


def test_a_negative_seed_is_refused_as_in_training():
    with pytest.raises(GistlineError, match="seed = -1"):
        audit(*reviews(20), seed=-1)


def test_the_command_writes_row_numbers_as_a_spreadsheet_shows_them(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts, labels = reviews(200)
    labels[10] = "pos"
    for name, count in (("train.csv", 200), ("test.csv", 2)):
        with (tmp_path / name).open("w", newline="") as file:
            csv.writer(file).writerows(
                [("text", "label"), *zip(texts[:count], labels, strict=False)]
            )
    done = CliRunner().invoke(
        make_app(), ["audit", "train.csv", "--test", "test.csv", "--top", "1"]
    )
    assert "also in training: 2 rows" in done.output
    with (tmp_path / "audit.csv").open(encoding="utf-8-sig") as file:
        first, *overlap = csv.DictReader(file)
    assert (first["row"], first["suggested"], first["text"]) == ("12", "neg", texts[10])
    assert [own["same_as"] for own in overlap] == ["2", "3"]


def test_overlap_is_sought_in_the_column_that_training_has_its_texts_in(tmp_path):
    texts, labels = reviews(60)
    train = write_csv(tmp_path / "train.csv", remark=texts, label=labels)
    replies = [f"Thank you for writing to us about your visit number {n}. " * 9 for n in range(9)]
    test = write_csv(tmp_path / "test.csv", text=replies, remark=texts[:9], label=labels[:9])
    printed = run("audit", train, "--test", test, "-o", tmp_path / "audit.csv").out
    assert "also in training: 9 rows" in printed
