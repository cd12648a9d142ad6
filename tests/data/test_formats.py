"""The same table reads the same in every format, and a broken file gives one line."""

import bz2
import csv
import gzip
import io
import json
import lzma
import random
import subprocess
import sys
import zipfile
import zlib
from contextlib import suppress

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gistline.data import limits
from gistline.data.inputs import open_tables
from gistline.data.options import ReadOptions
from gistline.data.read import read_dataset
from gistline.data.stream import Inputs
from gistline.errors import GistlineError


def pairs(path, **options):
    dataset = read_dataset(path, ReadOptions(**options))
    return [(text, *(row or ())) for text, row in zip(dataset.texts, dataset.labels, strict=True)]


def as_csv(rows, **dialect):
    stream = io.StringIO()
    csv.writer(stream, **dialect).writerows(rows)
    return stream.getvalue()


def as_lines(records, dump=json.dumps):
    return "".join(f"{dump(record)}\n" for record in records)


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("header", [[], [("remark", "mood")], [("Export",), (), ("text", "y")]])
@pytest.mark.parametrize(
    "quoting",
    [
        {},
        {"quoting": csv.QUOTE_ALL, "lineterminator": "\r"},
        {"quoting": csv.QUOTE_ALL, "quotechar": "'"},
        {"quoting": csv.QUOTE_ALL, "doublequote": False, "escapechar": "\\"},
    ],
)
def test_any_separator_quoting_and_header_reads_the_same(save, reviews, delimiter, header, quoting):
    assert pairs(save("a.csv", as_csv(header + reviews, delimiter=delimiter, **quoting))) == reviews


@pytest.mark.parametrize(
    ("module", "magic"),
    [(gzip, b"\x1f\x8b"), (bz2, b"BZh"), (lzma, b"\xfd7zXZ")],
    ids=["gz", "bz2", "xz"],
)
def test_compression_is_told_from_the_content(save, reviews, module, magic):
    path = save("data", module.compress(as_csv(reviews).encode()))
    assert path.read_bytes().startswith(magic)
    assert pairs(path) == reviews


@pytest.mark.parametrize(
    ("engine", "part", "mark", "kind"),
    [
        ("openpyxl", "[Content_Types].xml", b"spreadsheetml.sheet.main", "excel"),
        ("odf", "mimetype", b"application/vnd.oasis.opendocument.spreadsheet", "ods"),
    ],
    ids=["xlsx", "ods"],
)
def test_workbooks_read_the_same_under_any_name(tmp_path, reviews, engine, part, mark, kind):
    path = tmp_path / "book"
    frame = pd.DataFrame(reviews, columns=["remark", "mood"])
    frame.to_excel(path, engine=engine, sheet_name="May", startrow=2)
    with zipfile.ZipFile(path) as book:
        assert mark in book.read(part)
    assert pairs(path) == reviews
    (table,) = open_tables(path, ReadOptions())
    assert (table.format, table.sheet, table.header_row) == (kind, "May", 3)


def test_a_stray_cell_far_from_the_table_is_named_as_the_cause(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["text", "label"])
    book.active["XFD20001"] = "stray"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(GistlineError, match="stray cell far from the table"):
        pairs(tmp_path / "a.xlsx")


def test_the_longest_sheet_is_read_unless_another_is_named(tmp_path, reviews):
    path = tmp_path / "a.xlsx"
    with pd.ExcelWriter(path) as book:
        for name, rows in {"Few": reviews[:4], "All": reviews}.items():
            pd.DataFrame(rows, columns=["text", "label"]).to_excel(book, sheet_name=name)
    assert pairs(path) == reviews
    assert pairs(path, sheet="few") == reviews[:4]
    with pytest.raises(GistlineError, match=r"Few, All.*--sheet"):
        pairs(path, sheet="Other")


@pytest.mark.parametrize("orient", ["records", "columns", "index", "split", "table"])
def test_json_documents_read_the_same(save, reviews, orient):
    frame = pd.DataFrame(reviews, columns=["text", "label"])
    assert pairs(save("a.json", frame.to_json(orient=orient))) == reviews


@pytest.mark.parametrize(
    "line",
    [
        lambda text, label: json.dumps({"text": text, "label": label}),
        lambda text, label: json.dumps({"text": text, "cats": {"other": 0.0, label: 1.0}}),
        lambda text, label: json.dumps({"text": text, "accept": [label], "answer": "accept"}),
        lambda text, label: json.dumps({"text": text, "label": label}, indent=2),
        lambda text, label: repr({"text": text, "label": label}),
        lambda text, label: f"__label__{label} {text}",
    ],
)
def test_a_record_a_line_reads_the_same_under_any_extension(save, reviews, line):
    path = save("a.txt", "\n".join(line(*review) for review in reviews))
    assert pairs(path) == reviews
    assert not read_dataset(path).multilabel


def test_python_literals_are_never_run(save, tmp_path):
    code = f"{{'text': open({str(tmp_path / 'ran')!r}, 'w')}}"
    with pytest.raises(GistlineError, match="line 2"):
        read_dataset(save("a.txt", f"{{'text': 'fine'}}\n{code}\n"))
    assert not (tmp_path / "ran").exists()


def test_spacy_files_give_their_cats(tmp_path, reviews):
    from spacy.tokens import Doc, DocBin
    from spacy.vocab import Vocab

    docs = DocBin()
    for text, label in reviews:
        doc = Doc(Vocab(), words=[text], spaces=[False])
        doc.cats = {"pos": 0, "neg": 0, label: 1}
        docs.add(doc)
    docs.to_disk(tmp_path / "a.spacy")
    assert b"cats" in zlib.decompress((tmp_path / "a.spacy").read_bytes())
    assert pairs(tmp_path / "a.spacy") == reviews


def test_sentences_with_commas_are_plain_lines(save):
    lines = ["Good food, poor service", "Came for lunch, stayed late", "Too loud, too dark"]
    assert pairs(save("a.txt", "\n".join(lines))) == [(line,) for line in lines]


def test_standard_input_is_read(monkeypatch, reviews):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(as_csv(reviews).encode())))
    assert pairs("-") == reviews


def test_a_stray_quote_does_not_swallow_rows(save, reviews):
    rows = [*reviews[4:] * 2000, ('"Odd start', "pos"), reviews[4], ('a 5" nail', "neg")]
    assert pairs(save("a.tsv", as_lines(rows, "\t".join))) == rows


def test_unquoted_commas_go_back_into_the_text(save, reviews):
    rows = [("text", "label"), *reviews[4:], ("Good, cheap, quick", "pos")]
    dataset = read_dataset(save("a.csv", as_lines(rows, ",".join)))
    assert (dataset.texts[-1], dataset.labels[-1]) == ("Good, cheap, quick", ("pos",))
    assert "too many cells in 1 row (6)" in dataset.notes[0]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", b"", "empty"),
        ("a.csv", b" \n\n", "empty"),
        ("a.csv", b"text,label\n", "no rows"),
        ("a.csv", random.Random(0).randbytes(4000), "binary"),
        ("a.csv", b'label,text\npos,"all good"\nneg,"not so', "row 3.*cut short"),
        ("a.jsonl", b'{"text": "one"}\n{"text": "tw', "line 2.*cut short"),
        ("a.json", b'[{"text": "one"},\n{"text": "tw', "line 2.*cut short"),
        ("a.json", b"[" * 100 + b"]" * 100, "levels deep"),
        ("a.json", b"[" * 100_000, "levels deep"),
        ("a.csv.gz", gzip.compress(b"text\n" * 999)[:-12], "cut short"),
        ("a.txt", b"% Tickets\n\n@RELATION t\n@attribute text string\n@data\n'a',b\n", "ARFF"),
        ("a.xlsx", b"PK\x03\x04 and no more", "cut short"),
        ("a.parquet", b"PAR1\x15 and no more", "cut short"),
        ("a.spacy", b"\x78\x9c and no more", "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_file_gives_one_line_with_its_cause(save, name, content, cause):
    with pytest.raises(GistlineError, match=f"{name}.*{cause}") as caught:
        read_dataset(save(name, content))
    assert "\n" not in str(caught.value)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(GistlineError, match=r"gone\.csv does not exist"):
        read_dataset(tmp_path / "gone.csv")


def test_expansion_is_bounded(save, monkeypatch):
    monkeypatch.setattr(limits, "FREE_EXPANSION_BYTES", 1000)
    with pytest.raises(GistlineError, match="expands"):
        read_dataset(save("a.txt.gz", gzip.compress(b"a" * 10**6)))


def test_importing_the_layer_loads_no_heavy_library():
    code = (
        "import sys, gistline.data.describe, gistline.data.write;"
        "print({'spacy', 'pyarrow', 'chardet', 'xlsxwriter', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


PIECES = [*"{}[](),;:\t\n\r\"'\\ 1é\0", "text", '"text"', '"label"', "null", "__label__", "a b"]


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25), st.sampled_from(["csv", "json", "txt"]))
def test_any_content_is_read_or_refused_without_a_crash(tmp_path_factory, pieces, suffix):
    path = tmp_path_factory.getbasetemp() / f"fuzz.{suffix}"
    path.write_bytes("".join(pieces).encode())
    with suppress(GistlineError):
        dataset = read_dataset(path, ReadOptions(encoding="utf-8"))
        assert len(dataset.texts) == len(dataset.labels) == len(dataset.rows)


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
def test_one_named_column_keeps_its_commas(save, name):
    lines = ["Good food, poor service", "fine", "Too loud, too dark", "Came early, left late"]
    assert pairs(save(name, "\n".join(["Review", *lines]))) == [(line,) for line in lines]


@pytest.mark.parametrize("separator", "\t,")
def test_a_valid_cell_whose_lines_look_like_rows_stays_whole_and_is_named(save, reviews, separator):
    text = "\n".join(["Odd start", *(f"pos{separator}{text}" for text, _ in reviews[4:])])
    rows = [*reviews, (text, "pos")]
    path = save("a.csv", as_csv((row[::-1] for row in rows), delimiter=separator))
    assert pairs(path) == rows
    assert any("look like rows in 1 row (9)" in note for note in read_dataset(path).notes)


@pytest.mark.parametrize(
    "text",
    ["Hello,team\nMy parcel is late,again\nThanks", "第一次点,很失望\n饭是凉的,菜也少\n不再来了"],
)
def test_a_cell_with_a_comma_on_each_line_stays_whole(save, reviews, text):
    rows = [*reviews, (text, "pos")]
    assert pairs(save("a.csv", as_csv([("text", "label"), *rows]))) == rows


def test_nested_keys_are_columns_that_outputs_leave_nested(save, reviews):
    records = [{"review": {"text": text}, "label": {"name": label}} for text, label in reviews]
    path = save("a.jsonl", as_lines(records))
    assert pairs(path) == pairs(path, text=("review.text",), label="label.name") == reviews
    (batch,) = Inputs(path).batches()
    assert batch.texts == [text for text, _ in reviews]
    assert batch.cells == [list(record.values()) for record in records]


@pytest.mark.parametrize("engine", ["openpyxl", "odf"])
def test_a_label_merged_down_several_rows_labels_them_all(tmp_path, reviews, engine):
    rows = sorted(reviews, key=lambda row: row[1])
    frame = pd.DataFrame(rows, columns=["text", "label"]).reset_index(names="id")
    frame.set_index(["label", "id"]).to_excel(
        tmp_path / "book", engine=engine, merge_cells=True, startrow=2
    )
    assert pairs(tmp_path / "book") == rows


def test_csv_files_that_were_joined_on_windows_read_as_one(save, reviews):
    part = "\ufeff" + as_csv([("Feedback", "Team"), *reviews])
    assert pairs(save("a.csv", f"{part}{part}\x1a")) == reviews * 2


def test_a_printed_list_of_spacy_examples_is_read(save, reviews):
    examples = [(text, {"cats": {label: 1}}) for text, label in reviews]
    assert pairs(save("a.txt", repr(examples))) == reviews


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
def test_many_blank_lines_may_come_before_a_table(save, reviews, name):
    assert pairs(save(name, "\n" * 200 + as_csv([("text", "label"), *reviews]))) == reviews
