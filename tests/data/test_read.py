"""Columns and labels are chosen, merged and accounted for."""

import gzip
import json

import pandas as pd
import pytest
from commands import run, write_csv

from gistline.data.describe import describe
from gistline.data.options import ReadOptions
from gistline.data.read import read_dataset
from gistline.errors import GistlineError


@pytest.fixture
def read(tmp_path):
    def read_columns(columns, **options):
        size = len(next(iter(columns.values())))
        prose = {"words": [f"this is remark number {number}" for number in range(size)]}
        pd.DataFrame(prose | columns).to_csv(tmp_path / "a.csv", index=False)
        return read_dataset(tmp_path / "a.csv", ReadOptions(**options))

    return read_columns


def test_columns_are_found_by_their_values_and_announced(read):
    dataset = read({"n": range(8), "shop_id": [1, 2] * 4, "verdict": ["a", "b"] * 4})
    assert 'text from "words", labels from "verdict"' in dataset.notes[0]


def test_two_possible_labels_are_a_question(read):
    columns = {"mood": ["a", "b"] * 4, "town": ["x", "x", "y", "y"] * 2}
    with pytest.raises(GistlineError, match=r"\(mood, town\).*--label"):
        read(columns)
    assert read(columns, label="3").label_counts() == {"x": 4, "y": 4}


def test_two_possible_texts_are_a_question_and_can_be_joined(read):
    columns = {"cons": [f"that was fault number {number}" for number in range(8)]}
    with pytest.raises(GistlineError, match="--text"):
        read(columns)
    joined = read(columns, text=("1", "CONS")).texts[0]
    assert joined == "this is remark number 0\n\nthat was fault number 0"


def test_an_unknown_column_lists_the_real_ones(read):
    with pytest.raises(GistlineError, match=r'no column "body"\. Its columns are words, y'):
        read({"y": [0, 1]}, text=("body",))


def test_spellings_of_one_label_are_one_class_and_the_user_is_told(read):
    dataset = read({"label": ["5", "5.0", "-1", "TRUE", "true", "Pos", "pos ", "pos", "0"]})
    assert dataset.label_counts() == {"-1": 1, "0": 1, "5": 2, "pos": 3, "true": 2}
    assert "Merged spellings" in dataset.notes[1]


def test_labels_take_the_spelling_that_a_model_knows(read):
    assert read({"label": ["POS", "x"]}, known_labels=("pos",)).labels == [("pos",), ("x",)]


def test_words_for_nothing_and_padded_ids_stay_as_typed(read):
    typed = ["NA", "None", "null", "007"]
    dataset = read({"id": typed, "words": typed, "label": typed}, text=("words",), keep=("id",))
    assert dataset.texts == dataset.columns["id"] == [label for (label,) in dataset.labels] == typed


@pytest.mark.parametrize("pattern", ["{}", "well, I thought about it {} times"])
def test_an_id_or_free_text_is_refused_as_labels(read, pattern):
    with pytest.raises(GistlineError, match="an id or free text"):
        read({"y": [pattern.format(number) for number in range(30)]}, text=("words",), label="y")


@pytest.mark.parametrize("both", ["a, b", "a|b", "a;b", "['a', 'b']"])
def test_cells_with_several_labels_are_split(read, both):
    dataset = read({"tags": ["a", both, "b", both]})
    assert dataset.multilabel
    assert dataset.labels[:2] == [("a",), ("a", "b")]


def test_a_comma_inside_a_label_is_not_a_separator(read):
    assert not read({"label": ["Food, drink", "Travel"] * 4}).multilabel
    assert not read({"label": ["a", "a,b"] * 4}, label_separator="none").multilabel


def test_yes_or_no_columns_make_multilabel_data(read):
    dataset = read({"rude": [1, 0, 1], "spam": [1, 0, 0]}, label="rude,spam")
    assert dataset.labels == [("rude", "spam"), (), ("rude",)]


def test_stars_are_mapped_and_dropped_with_a_count(read):
    rules = {"1-2": "negative", "4": "positive", "5.0": "positive"}
    dataset = read({"stars": [1, 2, 3, 4, 5] * 2}, label_map=rules, drop_labels=("3",))
    assert dataset.label_counts() == {"negative": 4, "positive": 4}
    assert "--drop left out 2 rows labelled 3." in dataset.notes


def test_a_map_that_matches_nothing_is_refused(read):
    with pytest.raises(GistlineError, match="--map names 9"):
        read({"stars": [1, 2] * 4}, label_map={"9": "x"})


def test_balancing_samples_down_and_keeps_unlabelled_rows(read):
    dataset = read({"label": ["a"] * 9 + ["b"] * 2 + [None]}, balance=True)
    assert (dataset.label_counts(), len(dataset)) == ({"a": 2, "b": 2}, 5)


def test_every_skipped_row_has_a_number_and_a_reason(save):
    dataset = read_dataset(save("a.csv", "text,label\nso good,a\n\n,b\ntext,label\nso bad,\n"))
    assert (dataset.rows, dataset.labels) == ([2, 6], [("a",), None])
    assert dataset.notes[1:4] == [
        "Skipped 1 row (3): blank.",
        "Skipped 1 row (4): no text.",
        "Skipped 1 row (5): the header again.",
    ]


def test_text_that_spills_into_unnamed_columns_is_reported(save):
    dataset = read_dataset(save("a.csv", "label,text,,\na,so good,,\nb,so bad, and late,\n"))
    assert "unnamed columns in 1 row (3)" in dataset.notes[1]


def test_files_can_be_labelled_by_their_names(save):
    paths = [save("pos.txt", "so good\nso nice\n"), save("neg.txt", "so bad\n")]
    assert read_dataset(paths, ReadOptions(label="file")).label_counts() == {"neg": 1, "pos": 2}


def test_a_compressed_file_gives_its_plain_name_as_the_label(save):
    path = save("pos.txt.gz", gzip.compress(b"so very good\n"))
    assert read_dataset(path, ReadOptions(label="file")).labels == [("pos",)]


def test_the_description_is_json(save):
    facts = describe(save("a.csv", "text,label\nso good,a\nso good,a\nSo  good,b\n"))
    assert json.loads(json.dumps(facts)) == facts
    assert (facts["rows"], facts["labels"], facts["repeats"]) == (3, {"a": 2, "b": 1}, 1)


@pytest.mark.parametrize(
    "pattern", ["{} March 2024", "Mar {}, 2024", "2024-03-0{}T10:00:00Z", "1 23{}.50", "$ {}"]
)
def test_dates_and_amounts_are_neither_text_nor_labels(read, pattern):
    values = [pattern.format(number) for number in range(1, 9)]
    dataset = read({"when": values, "verdict": ["a", "b"] * 4})
    assert (dataset.text_columns, dataset.label_column) == (("words",), "verdict")


def test_a_full_stop_or_an_exponent_makes_no_new_label(read):
    dataset = read({"label": ["pos", "pos", "pos.", "1", "1.000e+00"]})
    assert dataset.label_counts() == {"1": 2, "pos": 3}


def test_a_total_row_is_not_an_example(save):
    dataset = read_dataset(save("a.csv", "text,label\nso good,1\nso nice,1\nso bad,0\nTotal,2\n"))
    assert "Skipped 1 row (5): a total." in dataset.notes


def test_labels_are_not_taken_for_a_missing_text(read):
    with pytest.raises(GistlineError, match="no column of prose"):
        read({"words": [""] * 8, "mood": ["a", "b"] * 4})


def test_row_numbers_missing_from_the_header_do_not_shift_it(save):
    path = save("a.csv", '"text","label"\n"1","so good","a"\n"2","so bad","b"\n"3","so so","a"\n')
    assert read_dataset(path).texts == ["so good", "so bad", "so so"]


@pytest.mark.parametrize(
    ("label", "other"),
    [("Class Index", "shop_id"), ("mood", "Unnamed: 0"), ("mood", "label_id"), ("評分", "優先級")],
)
def test_the_label_is_told_from_another_column_of_few_values(read, label, other):
    assert read({other: [1, 1, 2, 2] * 2, label: [1, 2] * 4}).label_column == label


def test_yes_no_columns_are_offered_together_and_found_again(read):
    columns = {"rude": [0, 1] * 4, "spam": [0, 0, 1, 1] * 2}
    with pytest.raises(GistlineError, match='--label "rude,spam"'):
        read(columns)
    assert read(columns, preferred_label="rude,spam").label_counts() == {"rude": 4, "spam": 4}


def test_a_models_columns_settle_a_doubt_in_a_file_with_no_header(save):
    path = save(
        "a.csv", "".join(f"{n % 2},{n % 3},the title {n},the body {n}\n" for n in range(12))
    )
    dataset = read_dataset(
        path, ReadOptions(preferred_text=("column 4",), preferred_label="column 2")
    )
    assert (dataset.texts[2], dataset.labels[2]) == ("the body 2", ("2",))


def test_a_second_column_of_prose_is_pointed_out(read):
    bodies = [f"this is the long body of message {n}, {'and more ' * 9}" for n in range(8)]
    columns = {"body": bodies, "label": ["a", "b"] * 4}
    assert "There is more text in words. To read it too, repeat --text." in read(columns).notes
    assert not any("more text" in note for note in read(columns, text=("body",)).notes)


def test_known_labels_settle_the_separator_in_a_short_file(read):
    known = ("eggs", "milk", "salt, pepper")
    assert read({"label": ["eggs|milk", "eggs"]}, known_labels=known).labels[0] == known[:2]
    assert read({"label": ["salt, pepper", "salt"]}, known_labels=known).labels[0] == known[2:]


def test_a_second_file_is_read_like_the_first(read, save):
    first = read({"mood": ["Good", "Bad"] * 4})
    path = save("b.csv", "town,words,mood\nx,so good,good\ny,so nice,good\nx,so bad,bad\n")
    second = read_dataset(path, first.reading_alike(ReadOptions(balance=True)))
    assert second.labels == [("Good",), ("Good",), ("Bad",)]


@pytest.mark.parametrize(
    "labels",
    [
        ["Loans", "Loans, leases, or cards", "Fees", "Fees, fines"],
        ["Loans", "Loans, leases, or cards", "Loans, leases, cards, or advances", "Fees"],
        ["Billing; refund", "Billing; invoice", "Billing; fee", "Login; code", "Login; reset"],
        ["C", "C#", "F", "F#"],
        [f"Store #{number}" for number in range(6)],
    ],
)
def test_labels_whose_parts_never_occur_apart_stay_whole(read, labels):
    dataset = read({"label": labels * 4})
    assert dataset.label_counts() == dict.fromkeys(labels, 4)


def test_cells_that_may_or_may_not_be_lists_are_a_question(read):
    columns = {"label": ["fees", "cards", "fees, cards", "Yes, often", "No, never"] * 4}
    with pytest.raises(GistlineError, match=r'"fees, cards".*--label-separator ","'):
        read(columns)
    assert len(read(columns, label_separator="none").label_counts()) == 5


@pytest.mark.parametrize(
    ("known", "other"), [("categoria", "sentimiento"), ("Kategorie", "Stimmung"), ("topic", "mood")]
)
def test_a_category_is_not_preferred_to_another_likely_label(read, known, other):
    with pytest.raises(GistlineError, match=rf"\({other}, {known}\).*--label"):
        read({other: ["a", "b"] * 4, known: ["x", "x", "y", "y"] * 2})


@pytest.mark.parametrize(
    "pattern", ["40316760{}", "U0412{}AB", "ann{}@example.org", "+44 20 7946 095{}", "9f3c2ab{}"]
)
def test_the_ids_of_a_few_senders_are_not_labels(read, pattern):
    senders = [pattern.format(number % 3) for number in range(30)]
    assert read({"from": senders}).label_column is None
    assert len(read({"from": senders}, label="from").label_counts()) == 3


def test_label_columns_with_nothing_in_common_are_not_pooled(save):
    first = save("a.csv", "text,sentiment\nso good,pos\nso bad,neg\nso nice,pos\n")
    second = save("b.csv", "text,stars\nvery good,5\nvery bad,1\nvery nice,5\n")
    with pytest.raises(GistlineError, match=r'"sentiment".*"stars".*none in common'):
        read_dataset([first, second])
    mapped = read_dataset([first, second], ReadOptions(label_map={"5": "pos", "1": "neg"}))
    assert mapped.label_counts() == {"neg": 2, "pos": 4}


def test_the_label_none_reads_no_labels(tmp_path, read):
    path = write_csv(tmp_path / "b.csv", text=["so good", "so bad"] * 2, airline=["a", "b"] * 2)
    facts = json.loads(run("inspect", path, "--label", "none", "--json").out)
    assert (facts["label_column"], facts["unlabelled"]) == (None, 4)
    columns = {"none": ["a", "b"] * 4}
    assert read(columns, label="none").label_counts() == {}
    assert read(columns, label="2").label_counts() == {"a": 4, "b": 4}


def test_the_corpus_reader_takes_the_label_none(save):
    from spacy import blank, registry

    path = save("a.csv", "text,airline\nso good,a\nso bad,b\nso nice,a\n")
    (name,) = [name for name in registry.readers.get_all() if name.startswith("gistline")]
    corpus = registry.readers.get(name)(path, options={"label": "none"})
    assert [example.reference.cats for example in corpus(blank("en"))] == [{}] * 3


def test_columns_of_words_that_are_not_yes_or_no_are_refused(read):
    with pytest.raises(GistlineError, match="neither yes and no"):
        read({"rude": ["ja", "nein"] * 4, "spam": ["nein"] * 8}, label="rude,spam")
