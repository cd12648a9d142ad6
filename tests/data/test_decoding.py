"""A file's encoding is found, or the reader stops and says where to look."""

import pytest

from gistline.data.options import ReadOptions
from gistline.data.read import read_dataset
from gistline.errors import GistlineError

PLAIN = ["Best noodles in the whole town", "Would not go back at all", "The bill was wrong twice"]
FRENCH = ["Le thé était déjà froid à l’arrivée", "Une soirée très réussie près du théâtre"]
CHINESE = ["房间很干净服务也很好", "早餐太少而且隔音很差", "位置方便下次还会再来"]


def table(texts):
    return "".join(f"{text},{'ab'[at % 2]}\n" for at, text in enumerate(texts))


def saved(save, texts, encoding):
    return save("a.csv", f"text,label\n{table(texts)}", encoding)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("text", ["The café was lovely", "It’s fine by me", "It cost £5 too"])
def test_a_few_rows_with_one_accent_are_read(save, encoding, text):
    assert read_dataset(saved(save, [*PLAIN, text], encoding)).texts == [*PLAIN, text]


@pytest.mark.parametrize("repeats", [1, 4000])
@pytest.mark.parametrize(
    ("texts", "encoding"), [(FRENCH, "cp1252"), (FRENCH, "mac-roman"), (CHINESE, "gbk")]
)
def test_an_older_encoding_is_found_after_any_amount_of_ascii(save, texts, encoding, repeats):
    assert (
        read_dataset(saved(save, PLAIN * repeats + texts, encoding)).texts[-len(texts) :] == texts
    )


def test_an_older_encoding_is_announced_with_a_word_to_check(save):
    notes = read_dataset(saved(save, FRENCH, "cp1252")).notes
    assert any('a.csv was read as cp1252, which gives "thé"' in note for note in notes)


def test_an_unclear_encoding_stops_with_the_row_and_can_be_stated(save):
    path = save("a.csv", f"text,label\n{table(CHINESE)}".encode() + b"one \xff byte,b\n")
    with pytest.raises(GistlineError, match=r"row 5 is not UTF-8.*--encoding"):
        read_dataset(path)
    dataset = read_dataset(path, ReadOptions(encoding="utf-8"))
    assert dataset.texts == [*CHINESE, "one \ufffd byte"]
    assert any("1 row (5)" in note for note in dataset.notes)


@pytest.mark.parametrize("encoding", ["utf-9", "hex", "idna", "undefined"])
def test_a_name_that_is_no_text_encoding_is_refused(save, encoding):
    with pytest.raises(GistlineError, match=f'no encoding "{encoding}"'):
        read_dataset(save("a.txt", "some text"), ReadOptions(encoding=encoding))


@pytest.mark.parametrize("padding", ["", "a", "aa"])
def test_a_character_cut_by_the_sample_does_not_change_the_encoding(save, padding):
    content = f"{padding}\n" + f"{CHINESE[0]}\n" * 5000
    assert read_dataset(save("a.txt", content)).texts[-1] == CHINESE[0]


@pytest.mark.parametrize("gap", [1, 4000])
@pytest.mark.parametrize("texts", [["The café was lovely"], ["It’s fine", "It cost £5"], FRENCH])
def test_utf8_with_a_damaged_byte_is_not_taken_for_an_older_encoding(save, texts, gap):
    rest = table(PLAIN * gap + texts).encode()
    path = save("a.csv", b"text,label\none \xe3 byte,b\n" + rest)
    with pytest.raises(GistlineError, match=r"row 2 is not UTF-8.*--encoding utf-8"):
        read_dataset(path)
    assert read_dataset(path, ReadOptions(encoding="utf-8")).texts[-len(texts) :] == texts


def test_a_damaged_utf8_file_in_a_folder_keeps_its_accents(save, tmp_path):
    for name in "12":
        save(f"{name}.txt", FRENCH[1])
    save("3.txt", "The café was lovely ".encode() + b"\xe3")
    assert read_dataset(tmp_path).texts[-1] == "The café was lovely \ufffd"
