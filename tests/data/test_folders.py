"""Label folders read the same on disk and in archives."""

import shutil
import zipfile
from pathlib import Path

import pytest

from gistline.data.read import read_dataset, read_splits
from gistline.errors import GistlineError


@pytest.fixture
def corpus(save, tmp_path):
    for name in ("train/pos/1", "train/neg/2", "train/unsup/3", "test/pos/4", "test/neg/5"):
        save(f"box/films/{name}.txt", f"text {name[-1]}")
    for name in ("README", "all.vocab", "train/urls_pos.txt", "train/a.feat", "test/pos/.DS_Store"):
        save(f"box/films/{name}", "not data")
    save("box/__MACOSX/films/train/pos/1.txt", b"\0\5")
    return tmp_path / "box"


@pytest.mark.parametrize("packing", [None, "zip", "tar", "xztar"])
def test_label_folders_give_train_and_test_without_stray_files(corpus, packing):
    path = Path(shutil.make_archive(corpus, packing, corpus)) if packing else corpus
    if packing:
        assert {"zip": b"PK\3\4", "tar": b"ustar", "xztar": b"\xfd7zXZ"}[
            packing
        ] in path.read_bytes()[:262]
    train, test = read_splits(path)
    assert train.texts == ["text 2", "text 1", "text 3"]
    assert train.labels == [("neg",), ("pos",), None]
    assert test.rows == ["films/test/neg/5.txt", "films/test/pos/4.txt"]
    assert "urls_pos.txt" in " ".join(train.notes)


@pytest.mark.parametrize("packing", ["zip", "tar", "gztar"])
def test_a_truncated_archive_is_refused(corpus, packing):
    path = Path(shutil.make_archive(corpus, packing, corpus))
    content = path.read_bytes()
    path.write_bytes(content[: 512 * 12 if packing == "tar" else len(content) // 2])
    with pytest.raises(GistlineError, match="cut short"):
        read_dataset(path)


def test_a_file_with_an_invalid_byte_is_named_and_spoils_no_other(save, tmp_path):
    text = "这家酒店的房间很干净，服务也很好，下次还会再来。"
    for name in ("pos/1", "pos/2", "neg/3"):
        save(f"{name}.txt", text, "gbk")
    save("neg/4.txt", text.encode("gbk") + b"\xff")
    dataset = read_dataset(tmp_path)
    assert dataset.texts == [text, f"{text}\ufffd", text, text]
    assert "neg/4.txt" in dataset.notes[0]


def test_a_folder_of_tables_is_split_by_their_names(save, tmp_path):
    save("train.csv", "text,label\nvery good,pos\nvery bad,neg\n")
    save("test.csv", "label,text\nmixed,so so\n")
    train, test = read_splits(tmp_path)
    assert (train.texts, test.texts) == (["very good", "very bad"], ["so so"])
    assert "always counted as an error: mixed" in " ".join(train.notes)


def test_loose_files_are_unlabelled_texts(save, tmp_path):
    save("a.txt", "first line\nsecond line")
    save("b.txt", "another")
    dataset = read_dataset(tmp_path)
    assert (dataset.texts, dataset.labels) == (["first line\nsecond line", "another"], [None, None])


def test_a_linked_label_folder_is_read_and_a_circular_link_is_not_followed(save, tmp_path):
    save("data/pos/1.txt", "good")
    save("elsewhere/2.txt", "bad")
    (tmp_path / "data/neg").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "data/pos/up").symlink_to(tmp_path)
    dataset = read_dataset(tmp_path / "data")
    assert (dataset.texts, dataset.labels) == (["bad", "good"], [("neg",), ("pos",)])
    (tmp_path / "data/mixed").symlink_to(tmp_path / "gone")
    with pytest.raises(GistlineError, match="mixed does not exist"):
        read_dataset(tmp_path / "data")


@pytest.mark.parametrize(
    ("labels", "encoding"),
    [(["好评", "差评"], "gbk"), (["好评", "差评"], "utf-8"), (["négatif", "positif"], "cp437")],
)
def test_zip_names_are_read_in_the_code_page_that_they_were_saved_in(tmp_path, labels, encoding):
    # zipfile would mark such names as UTF-8, so they replace ASCII names of the same length.
    path, names = tmp_path / "a.zip", [label.encode(encoding) for label in labels]
    stand_ins = [letter * len(name) for letter, name in zip("QZ", names, strict=True)]
    with zipfile.ZipFile(path, "w") as archive:
        for stand_in in stand_ins:
            archive.writestr(f"{stand_in}/1.txt", "some text")
    for stand_in, name in zip(stand_ins, names, strict=True):
        path.write_bytes(path.read_bytes().replace(stand_in.encode(), name))
    assert read_dataset(path).labels == [(label,) for label in labels]


def test_a_zip_inside_a_zip_is_named_as_the_cause(corpus, tmp_path):
    with zipfile.ZipFile(tmp_path / "outer.zip", "w") as archive:
        archive.write(shutil.make_archive(corpus, "zip", corpus), "inner.zip")
    with pytest.raises(GistlineError, match=r"inner\.zip is an archive inside"):
        read_dataset(tmp_path / "outer.zip")


def test_files_in_several_encodings_share_a_folder(save, tmp_path, reviews):
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252"):
        save(f"{encoding}.txt", reviews[0][0], encoding)
    assert read_dataset(tmp_path).texts == [reviews[0][0]] * 4


def test_a_damaged_first_file_spoils_no_other(save, tmp_path):
    text = "房间很干净，服务也很好。"
    save("0.txt", text.encode() + b"\xff" + text.encode())
    for name in "123":
        save(f"{name}.txt", text)
    assert read_dataset(tmp_path).texts == [f"{text}\ufffd{text}", text, text, text]


def test_a_folder_of_utf8_is_not_detected_file_by_file(save, tmp_path, monkeypatch):
    import chardet

    calls, detect = [], chardet.detect
    monkeypatch.setattr(chardet, "detect", lambda *a, **k: calls.append(1) or detect(*a, **k))
    for number in range(300):
        save(f"{number}.txt", "un café")
    assert read_dataset(tmp_path).texts == ["un café"] * 300
    assert len(calls) < 5
