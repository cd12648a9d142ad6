"""Input past a stated limit is refused, and the most awkward input within it is scored."""

import gzip
import json
import unicodedata
import zipfile
from pathlib import Path

import numpy as np
import pytest

import gistline
from gistline.data import limits
from gistline.data.limits import MAX_JSON_DEPTH, MAX_LABELS, MAX_TEXT_CHARACTERS
from gistline.data.read import read_dataset
from gistline.errors import GistlineError
from gistline.text.cleaning import fold

AWKWARD = [
    "a",
    "<",
    "&",
    "我今天不高兴",
    "\u0301\u0316",
    "<a " + " " * 997,
    "good ",
    "👍\u200d",
]


@pytest.mark.parametrize("unit", AWKWARD, ids=lambda unit: ascii(unit[:5]))
def test_the_longest_text_gets_finite_scores(nlp, unit):
    text = (unit * (MAX_TEXT_CHARACTERS // len(unit) + 1))[:MAX_TEXT_CHARACTERS]
    result = gistline.predict(nlp, [text])
    assert result.scores.sum() == pytest.approx(1)
    assert result.topics.sum() == pytest.approx(1, abs=1e-5)


def test_a_run_of_combining_marks_is_normalized_in_short_pieces(monkeypatch):
    lengths, normalize = [], unicodedata.normalize
    monkeypatch.setattr(
        unicodedata,
        "normalize",
        lambda form, word: lengths.append(len(word)) or normalize(form, word),
    )
    assert fold("A" + "\u0301\u0316" * 5000).startswith("á")
    assert max(lengths) <= 128


def test_a_longer_text_is_refused_with_its_row(nlp, tmp_path):
    texts = ["fine", "a" * (MAX_TEXT_CHARACTERS + 1)]
    with pytest.raises(GistlineError, match="row 2 has 10,000,001 characters"):
        gistline.predict(nlp, texts)
    (tmp_path / "long.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in texts))
    with pytest.raises(GistlineError, match="row 2 has 10,000,001 characters"):
        read_dataset(tmp_path / "long.jsonl")


def test_calling_the_pipeline_keeps_spacys_own_limit(nlp):
    with pytest.raises(ValueError, match="E088"):
        nlp("a" * (nlp.max_length + 1))


def test_too_many_labels_are_refused_before_training():
    labels = np.arange(MAX_LABELS + 1).repeat(5).tolist()
    with pytest.raises(GistlineError, match="20,000"):
        gistline.train([f"text {row}" for row in range(len(labels))], labels, lang="en")


@pytest.mark.parametrize("depth", [MAX_JSON_DEPTH + 1, 100_000])
@pytest.mark.parametrize("layout", ["[{}]", '{{"text": "fine"}}\n{}\n'])
def test_deeply_nested_json_is_refused(tmp_path, depth, layout):
    record = '{"text": "a film", "meta": ' + "[" * depth + "]" * depth + "}"
    (tmp_path / "deep.json").write_text(layout.format(record))
    with pytest.raises(GistlineError, match="more than 64 levels"):
        read_dataset(tmp_path / "deep.json")


@pytest.mark.parametrize("name", ["data.txt.gz", "data.zip"])
def test_an_archive_that_expands_out_of_proportion_is_refused(tmp_path, monkeypatch, name):
    monkeypatch.setattr(limits, "FREE_EXPANSION_BYTES", 2**20)
    content = b"a good film\n" * 2**19
    (tmp_path / "data.txt.gz").write_bytes(gzip.compress(content))
    with zipfile.ZipFile(tmp_path / "data.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("data.txt", content)
    with pytest.raises(GistlineError, match="expands to more than 200 times"):
        read_dataset(tmp_path / name)


@pytest.mark.parametrize(("name", "unit"), [("a.txt.gz", b"ab"), ("a.csv.gz", b"a,")])
def test_an_endless_line_is_refused_without_being_read_whole(tmp_path, name, unit):
    # The end is cut off, so a reader that got there would call the file damaged.
    content = gzip.compress(unit * 40_000_000, compresslevel=1)[:-100]
    (tmp_path / name).write_bytes(content)
    with pytest.raises(GistlineError, match="line 1 has more than 25,000,000 characters"):
        read_dataset(tmp_path / name)


@pytest.mark.parametrize("start", [b'{"text": "', b'[{"text": "', b'{"text": "a"}\n{"text": "'])
def test_an_endless_json_text_is_refused_without_being_read_whole(tmp_path, start):
    content = gzip.compress(start + b"ab" * 40_000_000, compresslevel=1)[:-100]
    (tmp_path / "a.json.gz").write_bytes(content)
    with pytest.raises(GistlineError, match="more than 25,000,000 characters"):
        read_dataset(tmp_path / "a.json.gz")


def test_a_json_document_may_be_one_line_of_any_length(tmp_path):
    records = [{"text": "a good film", "page": "x" * 9_000_000}] * 3
    (tmp_path / "a.json").write_text(json.dumps(records))
    assert read_dataset(tmp_path / "a.json").texts == ["a good film"] * 3


def test_json_that_is_cut_short_is_not_parsed_again_as_python(tmp_path, monkeypatch):
    # Python's parser takes about a hundred times the memory of its input.
    monkeypatch.delattr("ast.literal_eval")
    (tmp_path / "a.json").write_text('[{"text": "one"}, {"text": "tw')
    with pytest.raises(GistlineError, match="cut short"):
        read_dataset(tmp_path / "a.json")


def test_json_with_too_many_keys_is_refused(tmp_path):
    record = {"text": "a good film"} | dict.fromkeys(range(limits.MAX_COLUMNS))
    (tmp_path / "a.jsonl").write_text(json.dumps(record))
    with pytest.raises(GistlineError, match="16,385 columns, and the limit is 16,384"):
        read_dataset(tmp_path / "a.jsonl")


def test_the_docs_state_the_limits_that_the_code_has():
    page = (Path(__file__).parents[2] / "docs" / "limits.md").read_text("utf-8")
    stated = {name: value for name, value in vars(limits).items() if name.startswith("MAX_")}
    assert [name for name, value in stated.items() if f"{value:,}" not in page] == []
