"""Any bytes at all are either read as a table or refused in plain words."""

import csv
import gzip
import io
import json
import tarfile
import zipfile
from contextlib import suppress

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from gistline.data.options import ReadOptions
from gistline.data.read import read_dataset
from gistline.data.stream import Inputs
from gistline.errors import GistlineError

PIECES = [
    *(bytes([byte]) for byte in b",,;|\t\n\n\n\r \"'\\{}[]:0-\0\xff\xe9\x1f\x0c"),
    *b'text label "text" "label" "labels" "cats" null true NaN 1e999 __label__ pos neg'.split(),
    *(
        b"a good film",
        b"text,label\n",
        b'{"text":',
        b'{"text":"a b","label":',
        b"}\n",
        b'"\\ud800"',
    ),
    *("好²".encode(), "²".encode(), b"\xef\xbb\xbf", b"\xff\xfe", b"x\x9c", b"9" * 5000),
]
contents = st.lists(st.sampled_from(PIECES), max_size=24).map(b"".join)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=4,
)
keys = st.sampled_from("text label labels cats accept answer data annotations meta".split())
records = st.lists(st.dictionaries(keys, values | st.just("a good film")), max_size=4)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


def check_read_or_refused(path, content):
    path.write_bytes(content)
    with suppress(GistlineError):
        dataset = read_dataset(path)
        assert len(dataset.texts) == len(dataset.labels) > 0
    with suppress(GistlineError):
        inputs = Inputs(path)
        for batch in inputs.batches():
            assert {len(cells) for cells in batch.cells} == {len(inputs.columns)}


def containers():
    table = b"text,label\na good film,pos\na bad film,neg\n"
    zipped, tarred = io.BytesIO(), io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as archive:
        archive.writestr(zipfile.ZipInfo("a.csv"), table, zipfile.ZIP_DEFLATED)
    with tarfile.open(fileobj=tarred, mode="w") as archive:
        entry = tarfile.TarInfo("a.csv")
        entry.size = len(table)
        archive.addfile(entry, io.BytesIO(table))
    return [gzip.compress(table, mtime=0), zipped.getvalue(), tarred.getvalue()[:2048]]


@given(contents, st.sampled_from(["csv", "tsv", "txt", "json", "jsonl"]))
def test_jumbled_text_is_read_or_refused(folder, content, suffix):
    check_read_or_refused(folder / f"data.{suffix}", content)


@given(records, st.booleans())
def test_records_of_any_shape_are_read_or_refused(folder, rows, as_lines):
    content = "\n".join(map(json.dumps, rows)) if as_lines else json.dumps(rows)
    check_read_or_refused(folder / "data.json", content.encode())


@given(st.sampled_from(containers()), st.data())
def test_an_archive_with_a_changed_byte_is_read_or_refused(folder, content, data):
    changed = bytearray(content)
    changed[data.draw(st.integers(0, len(content) - 1))] = data.draw(st.integers(0, 255))
    check_read_or_refused(folder / "data", changed)


@pytest.mark.parametrize(("place", "byte"), [(78, 64), (140, 1)], ids=["version", "offset"])
def test_a_zip_with_a_damaged_directory_is_refused(folder, place, byte):
    changed = bytearray(containers()[1])
    changed[place] = byte
    (folder / "data.zip").write_bytes(changed)
    with pytest.raises(GistlineError, match="damaged"):
        read_dataset(folder / "data.zip")


def test_one_line_of_countless_cells_is_refused_before_its_columns_are_named(folder):
    (folder / "wide.csv").write_text("text," * 20_000)
    with pytest.raises(GistlineError, match="16,384"):
        read_dataset(folder / "wide.csv")


@example(["a;\r;b"])
@given(st.lists(st.text(' ab,;"\n\r\té', max_size=8).map("a{}b".format), min_size=1, max_size=6))
def test_cells_that_the_csv_module_wrote_come_back_as_typed(folder, texts):
    rows = [[f"{number:03}", text] for number, text in enumerate(texts)]
    with (folder / "typed.csv").open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows([["id", "text"], *rows])
    inputs = Inputs(folder / "typed.csv", ReadOptions(text=("text",), encoding="utf-8"))
    assert next(inputs.batches()).cells == rows
