"""Label folders read the same on disk and in archives."""

import shutil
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
    train, test = read_splits(shutil.make_archive(corpus, packing, corpus) if packing else corpus)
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
