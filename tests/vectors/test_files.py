import bz2
import gzip
import zipfile

import numpy as np
import pytest
from gensim.models import KeyedVectors

from gistline import GistlineError
from gistline.models.vectors.files import read_vectors, write_vectors
from gistline.models.vectors.table import WordVectors

WORDS = ["the", "Movie", "酒店", "007"]
MATRIX = np.random.default_rng(0).normal(size=(4, 5)).astype(np.float32)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("fasttext.vec", {}),
        ("word2vec.txt.bz2", {}),
        ("glove.txt.gz", {"write_header": False}),
        ("word2vec.bin", {"binary": True}),
        ("unnamed.gz", {"binary": True}),
    ],
)
def test_each_format_is_told_by_its_content_and_cut_to_the_first_words(tmp_path, name, options):
    keyed = KeyedVectors(5)
    keyed.add_vectors(WORDS, MATRIX)
    keyed.save_word2vec_format(str(tmp_path / name), **options)
    assert read_vectors(tmp_path / name).words == WORDS
    assert read_vectors(tmp_path / name, max_words=3).matrix == pytest.approx(MATRIX[:3])


@pytest.mark.parametrize("name", ["out.txt", "out.vec.gz", "out.bin", "out.bin.gz"])
def test_gensim_reads_what_is_exported(tmp_path, name):
    write_vectors(WordVectors(WORDS, MATRIX), tmp_path / name)
    keyed = KeyedVectors.load_word2vec_format(tmp_path / name, binary=".bin" in name)
    assert keyed.index_to_key == WORDS
    assert keyed.vectors == pytest.approx(MATRIX)


def test_invalid_bytes_and_spaces_in_words_do_not_stop_the_reading(tmp_path):
    content = b"3 2\r\n\xe9\x85bad 1 2 \r\n. . . 3 4\r\ngood 5 6\r\n"
    (tmp_path / "v.bz2").write_bytes(bz2.compress(content))
    vectors = read_vectors(tmp_path / "v.bz2")
    assert vectors.words == ["\ufffdbad", ". . .", "good"]
    assert vectors.matrix.tolist() == [[1, 2], [3, 4], [5, 6]]


def test_a_zip_of_one_file_is_opened(tmp_path):
    with zipfile.ZipFile(tmp_path / "v.vec.zip", "w") as archive:
        archive.writestr("v.vec", "1 2\ngood 1 2\n")
        archive.writestr("__MACOSX/._v.vec", "")
    assert read_vectors(tmp_path / "v.vec.zip").words == ["good"]


def test_a_zip_with_a_password_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "v.zip", "w") as archive:
        archive.writestr("v.vec", "good 1 2\n")
        archive.getinfo("v.vec").flag_bits |= 1
    with pytest.raises(GistlineError, match="has a password"):
        read_vectors(tmp_path / "v.zip")


def test_a_file_that_expands_out_of_all_proportion_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("gistline.data.limits.FREE_EXPANSION_BYTES", 1000)
    (tmp_path / "v.gz").write_bytes(gzip.compress(b"a 1 2\n" * 100_000))
    with pytest.raises(GistlineError, match="expands to more than"):
        read_vectors(tmp_path / "v.gz")


def test_binary_vectors_may_each_end_in_a_line_break(tmp_path):
    entries = zip(WORDS, MATRIX, strict=True)
    lines = [b"%s %s\n" % (word.encode(), vector.tobytes()) for word, vector in entries]
    (tmp_path / "v.bin").write_bytes(b"".join([b"4 5\n", *lines]))
    vectors = read_vectors(tmp_path / "v.bin")
    assert (vectors.words, vectors.matrix.tolist()) == (WORDS, MATRIX.tolist())


def test_words_that_meet_once_their_spaces_are_joined_still_make_a_whole_file(tmp_path):
    vectors = WordVectors(["new york", "new_york", "city"], MATRIX[:3])
    assert write_vectors(vectors, tmp_path / "v.txt") == 2
    assert read_vectors(tmp_path / "v.txt").matrix == pytest.approx(MATRIX[[0, 2]])


def test_plain_text_is_never_written_under_the_name_of_a_zip(tmp_path):
    with pytest.raises(GistlineError, match=r"end it in \.gz"):
        write_vectors(WordVectors(WORDS, MATRIX), tmp_path / "v.zip")


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        ("v.txt", b"", "line 1 is neither"),
        ("v.txt", b"2 3\na 1 2 3\nb 1\n", "line 3 has 1 numbers, not 3"),
        ("v.txt", b"a 1 2\nb 0.1 0.2 0.3\n", "line 2 has 3 numbers, not 2"),
        ("v.txt", b"this is no vector\n", "line 1 has text"),
        ("v.txt", b"9 2\na 1 2\n", "promises 9 words"),
        ("v.txt", b"a 1 nan\n", "not finite"),
        ("v.bin", b"2 2\na " + bytes(8) + b"b \0", "promises 2 words"),
        ("v.gz", gzip.compress(b"a 1 2\n" * 99)[:-9], "cut short"),
    ],
    ids=range(8),
)
def test_a_malformed_file_is_refused_with_its_fault(tmp_path, name, content, complaint):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(GistlineError, match=f"{name}.*{complaint}"):
        read_vectors(tmp_path / name)
