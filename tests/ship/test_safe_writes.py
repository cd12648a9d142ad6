"""Whatever stops a command while it writes, the earlier output is still there."""

import csv
import os
import shutil
import signal
import subprocess
import sys

import pytest
from planted import reviews

from gistline.data.outputs import output_file

resource = pytest.importorskip("resource", reason="These tests use POSIX signals and limits.")

# Sends the signal when the whole draft is written and about to take the output's place.
INTERRUPTED = """
import os, signal, sys
from gistline.cli import main

signal.signal(signal.SIGINT, signal.default_int_handler)
number = int(sys.argv.pop(1))
os.fsync = lambda descriptor: signal.raise_signal(number)
main()
"""
OUTPUTS = {"train": "model", "predict": "scored.csv", "report": "report.html"}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    path = tmp_path_factory.mktemp("writes") / "reviews.csv"
    with path.open("w", newline="") as stream:
        csv.writer(stream).writerows([("text", "label"), *zip(*reviews(60), strict=True)])
    return path


@pytest.fixture(params=OUTPUTS)
def arguments(request, saved, data, tmp_path):
    """Those of a command whose output exists already."""
    output = tmp_path / OUTPUTS[request.param]
    if request.param == "train":
        shutil.copytree(saved, output)
        return ["train", data, "-o", output, "--no-tune", "--lang", "en"]
    with output_file(output) as draft:
        draft.write_text("the earlier output")
    return [request.param, saved, data, "-o", output]


def contents(folder):
    files = filter(lambda path: path.is_file(), folder.rglob("*"))
    return {str(file.relative_to(folder)): file.read_bytes() for file in files}


def interrupt(number, arguments):
    line = [sys.executable, "-c", INTERRUPTED, str(int(number)), *arguments]
    return subprocess.run(line, capture_output=True, text=True, timeout=300)


def test_ctrl_c_leaves_the_earlier_output_and_nothing_else(arguments, tmp_path):
    before = contents(tmp_path)
    finished = interrupt(signal.SIGINT, arguments)
    assert finished.returncode == 130
    assert "Traceback" not in finished.stderr
    assert contents(tmp_path) == before


def test_kill_9_leaves_the_earlier_output(arguments, tmp_path):
    before = contents(tmp_path)
    assert interrupt(signal.SIGKILL, arguments).returncode == -signal.SIGKILL
    after = contents(tmp_path)
    assert {name: kept for name, kept in after.items() if ".partial" not in name} == before


def test_a_full_disk_is_a_plain_error_that_leaves_the_earlier_output(command, arguments, tmp_path):
    # A first run fills the libraries' caches, so that the limit meets only the output.
    command(*arguments, check=True)
    before = contents(tmp_path)
    finished = command(
        *arguments,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert finished.returncode == 1
    assert "Traceback" not in finished.stderr
    assert "Any earlier output is unchanged" in finished.stderr
    assert contents(tmp_path) == before


def test_an_output_that_is_the_input_is_refused_under_any_name(command, saved, data, tmp_path):
    before = data.read_bytes()
    (tmp_path / "link.csv").symlink_to(data)
    finished = command("predict", saved, data, "-o", tmp_path / "link.csv")
    assert "would replace the input" in finished.stderr
    assert data.read_bytes() == before
