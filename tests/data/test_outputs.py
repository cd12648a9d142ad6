"""Gistline replaces only what it wrote, and an output appears whole or not at all."""

import errno
import json
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from gistline.data import outputs
from gistline.data.outputs import OutputFolder, check_output, output_file
from gistline.data.record import RECORD_NAME, checksum, read_record
from gistline.errors import GistlineError

posix = pytest.mark.skipif(os.name != "posix", reason="It needs modes, links or pipes.")


def write(path, text, inputs=()):
    with output_file(path, inputs) as draft:
        draft.write_text(text)


def fill(folder, files, kind="pipeline", **options):
    with OutputFolder(folder, kind, **options).writing() as draft:
        for name, text in files.items():
            (draft / name).parent.mkdir(exist_ok=True)
            (draft / name).write_text(text)


def contents(folder):
    files = [path for path in folder.rglob("*") if path.is_file() and path.name != RECORD_NAME]
    return {file.relative_to(folder).as_posix(): file.read_text() for file in files}


def test_an_earlier_output_and_an_empty_file_are_replaced(tmp_path):
    (tmp_path / "a.csv").touch()
    for text in ("first", "second"):
        write(tmp_path / "a.csv", text)
        assert contents(tmp_path) == {"a.csv": text}


def test_a_users_file_and_an_edited_output_are_refused_before_any_work(save, tmp_path):
    write(tmp_path / "filled.csv", "ours")
    for name, problem in [("mine.csv", "no record"), ("filled.csv", "has been changed")]:
        with pytest.raises(GistlineError, match=f"{problem}.*delete the file"):
            output_file(save(name, "mine")).__enter__()
    assert contents(tmp_path) == {"mine.csv": "mine", "filled.csv": "mine"}


def test_a_file_saved_during_the_work_is_kept(save, tmp_path):
    with pytest.raises(GistlineError, match="no record"), output_file(tmp_path / "a") as draft:
        draft.write_text("ours")
        save("a", "mine")
    assert contents(tmp_path) == {"a": "mine"}


def test_an_input_and_a_place_that_the_next_run_would_read_are_refused(tmp_path):
    data = tmp_path / "data"
    write(data / "a.csv", "rows")
    with pytest.raises(GistlineError, match="replace the input"):
        check_output(data / ".." / "data" / "a.csv", [data / "a.csv"])
    for name in ("a.csv", "new.csv", "deeper/new.csv"):
        with pytest.raises(GistlineError, match=r"inside the input folder.*by name"):
            check_output(data / name, [data])
    with pytest.raises(GistlineError, match="inside the input folder"):
        fill(data / "model", {"a": "new"}, inputs=[data])
    with pytest.raises(GistlineError, match="replace the input"):
        fill(data, {"a.csv": "new"}, inputs=[data / "a.csv"])
    write(data / ".hidden" / "b.csv", "unread", [data])
    assert contents(data) == {"a.csv": "rows", ".hidden/b.csv": "unread"}


def test_the_record_is_relative_and_forgets_deleted_files(tmp_path):
    write(tmp_path / "old" / "a", "one")
    write(tmp_path / "old" / "b", "two")
    folder = (tmp_path / "old").rename(tmp_path / "moved")
    (folder / "a").unlink()
    write(folder / "b", "three")
    assert list(read_record(folder)) == ["b"]


@pytest.mark.parametrize("damage", ["{", "[1]", '{"a": 3}'])
def test_a_damaged_record_lets_nothing_be_replaced(save, tmp_path, damage):
    write(tmp_path / "a", "ours")
    save(RECORD_NAME, damage)
    with pytest.raises(GistlineError, match="no record"):
        write(tmp_path / "a", "new")


def test_processes_that_share_a_folder_lose_no_entry(tmp_path):
    code = (
        "import sys; from gistline.data.outputs import output_file\n"
        "for number in range(40):\n"
        "    with output_file(f'{sys.argv[1]}{number}') as draft: draft.write_text('rows')"
    )
    runs = [subprocess.Popen([sys.executable, "-c", code, tmp_path / name]) for name in "abc"]
    assert [run.wait() for run in runs] == [0, 0, 0]
    assert len(read_record(tmp_path)) == len(contents(tmp_path)) == 120


def test_the_lock_of_a_killed_process_is_taken_over(save, tmp_path):
    os.utime(save(f"{RECORD_NAME}.lock", ""), (0, 0))
    write(tmp_path / "a", "ours")
    assert contents(tmp_path) == {"a": "ours"}


def test_a_folder_keeps_everything_but_the_earlier_output(save, tmp_path):
    folder = tmp_path / "out"
    fill(folder, {"a": "old", "sub/b": "old", "gone/c": "old", "edited": "old"})
    write(folder / "report.html", "another output")
    mine = dict.fromkeys(["NOTES.md", ".git/HEAD", "sub/notes", "edited"], "mine")
    for name in mine:
        save(f"out/{name}", "mine")
    fill(folder, {"a": "new", "sub/d": "new"})
    assert contents(folder) == {"a": "new", "sub/d": "new", "report.html": "another output"} | mine
    assert not (folder / "gone").exists()


def test_one_file_of_the_users_stops_the_whole_folder_unless_it_is_identical(save, tmp_path):
    fill(tmp_path, {"a": "old"})
    save("b", "mine")
    with pytest.raises(GistlineError, match="b exists"):
        fill(tmp_path, {"a": "new", "b": "new"})
    assert contents(tmp_path) == {"a": "old", "b": "mine"}
    fill(tmp_path, {"a": "new", "b": "mine"})
    assert contents(tmp_path) == {"a": "new", "b": "mine"}


def test_a_record_cannot_name_a_file_outside_its_folder(save, tmp_path):
    outside = save("thesis", "mine")
    save(f"out/{RECORD_NAME}", json.dumps({"../thesis": [checksum(outside), "pipeline"]}))
    fill(tmp_path / "out", {"a": "new"})
    assert outside.read_text() == "mine"


@posix
def test_modes_stay(tmp_path):
    fill(tmp_path / "out", {"sub/a": "old"})
    write(tmp_path / "b", "old")
    modes = {"out": 0o700, "out/sub": 0o750, "out/sub/a": 0o600, "b": 0o640}
    for name, mode in modes.items():
        (tmp_path / name).chmod(mode)
    fill(tmp_path / "out", {"sub/a": "new"})
    write(tmp_path / "b", "new")
    assert {name: stat.S_IMODE((tmp_path / name).stat().st_mode) for name in modes} == modes


@posix
def test_a_pipe_is_written_through(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    write(tmp_path / "pipe", "rows")
    assert os.read(reader, 10) == b"rows"
    os.close(reader)


@pytest.mark.parametrize("fault", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left")])
@pytest.mark.parametrize("whole_folder", [False, True])
def test_a_failed_write_leaves_only_the_earlier_output(tmp_path, fault, whole_folder):
    fill(tmp_path / "out", {"a": "old"})
    folder = OutputFolder(tmp_path / "out", "pipeline")
    writing = folder.writing() if whole_folder else output_file(folder.path / "a")
    with pytest.raises((KeyboardInterrupt, GistlineError)), writing as draft:
        (draft / "a" if whole_folder else draft).write_text("new")
        raise fault
    assert contents(tmp_path) == {"out/a": "old"}


@pytest.mark.parametrize("fault", [KeyboardInterrupt, SystemExit])
def test_files_that_were_moving_in_are_never_mixed_and_all_arrive(tmp_path, monkeypatch, fault):
    fill(tmp_path, dict.fromkeys("abc", "old"))
    replace = Path.replace

    def stop_at_b(source, target):
        if source.name == "b":
            monkeypatch.undo()
            raise fault
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", stop_at_b)
    with pytest.raises(fault):
        fill(tmp_path, dict.fromkeys("ab", "new"))
    assert "old" not in contents(tmp_path).values()
    if fault is SystemExit:  # It stands for a kill, after which the next command finishes the job.
        OutputFolder(tmp_path, "pipeline").finish_interrupted()
    assert contents(tmp_path) == dict.fromkeys("ab", "new")


def test_a_reader_that_finishes_the_move_first_does_the_writer_no_harm(tmp_path, monkeypatch):
    fill(tmp_path, {"a": "old"})
    recording = outputs.recording

    def let_a_reader_in(folder, added):
        if folder == tmp_path:
            monkeypatch.undo()
            OutputFolder(tmp_path, "pipeline").finish_interrupted()
        return recording(folder, added)

    monkeypatch.setattr(outputs, "recording", let_a_reader_in)
    fill(tmp_path, {"a": "new"})
    assert contents(tmp_path) == {"a": "new"}


def test_many_outputs_are_checked_against_many_inputs_in_linear_time(save, tmp_path, monkeypatch):
    names = [f"{number}.csv" for number in range(100)]
    inputs = [save(f"in/{name}", "rows") for name in names]
    fill(tmp_path / "out", dict.fromkeys(names, "old"))
    calls, stat_of = [], os.stat
    monkeypatch.setattr(os, "stat", lambda *a, **k: calls.append(1) or stat_of(*a, **k))
    OutputFolder(tmp_path / "out", "pipeline", inputs).check(names)
    assert 100 < len(calls) < 10_000
