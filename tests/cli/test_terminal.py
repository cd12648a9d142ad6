import errno
import json
import os
import subprocess
import sys
from importlib.metadata import version

import pytest
from commands import SAMPLE, attempt, refusal, run, write_csv

from gistline.data import describe


def start(*arguments, stdout=subprocess.PIPE, **environment):
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        stdout=stdout,
        stderr=subprocess.PIPE,
        env=os.environ | environment,
        text=True,
    )


def test_help_loads_no_heavy_library():
    done = start("-X", "importtime", "-m", "gistline", "--help")
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "predict" in done.stdout and "typer" in imported
    assert not imported & {"spacy", "numba", "sklearn", "torch"}


def test_a_command_loads_only_the_libraries_that_it_uses():
    done = start("-X", "importtime", "-m", "gistline", "inspect", SAMPLE, "--json")
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0
    assert not imported & {"pyarrow", "xlsxwriter", "python_calamine", "spacy"}


def test_inspect_counts_rows_and_labels():
    facts = json.loads(run("inspect", SAMPLE, "--json").out)
    assert (facts["rows"], facts["labels"]) == (200, {"negative": 100, "positive": 100})


@pytest.mark.parametrize("rule", ["negative", "negative=", "negative= "])
def test_a_map_with_no_new_name_is_refused_and_drops_no_rows(rule):
    assert "gives no new name" in refusal("inspect", SAMPLE, "--map", rule)


def test_markup_and_escapes_are_shown_as_text(tmp_path):
    texts = ["[/bold] :smile: is \x1b[2J here", "[red]plain[/red] words here"] * 3
    data = write_csv(tmp_path / "odd.csv", text=texts, label=["[a]", "b\x07"] * 3)
    out = run("inspect", data).out
    assert "[/bold] :smile: is \\x1b[2J here" in out and "[red]plain[/red]" in out
    assert "\x1b" not in out and "\x07" not in out


def test_an_ascii_terminal_gets_escapes_and_valid_json(tmp_path):
    data = write_csv(tmp_path / "zh.csv", text=["房间很好", "早餐很差"] * 3, label=["好", "é"] * 3)
    shown = start("-m", "gistline", "inspect", data, PYTHONIOENCODING="ascii")
    assert (shown.returncode, shown.stderr) == (0, "") and "\\u597d" in shown.stdout
    dumped = start("-m", "gistline", "inspect", data, "--json", PYTHONIOENCODING="ascii")
    assert json.loads(dumped.stdout)["labels"] == {"好": 3, "é": 3}


def test_a_closed_pipe_ends_the_command_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    done = start("-m", "gistline", "inspect", SAMPLE, stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, "")


@pytest.mark.parametrize(
    ("fault", "status", "message"),
    [
        (KeyboardInterrupt(), 130, ""),
        (OSError(errno.ENOSPC, "No space left", "out.csv"), 1, "Error: out.csv: No space left"),
        (MemoryError(), 1, "Error: Out of memory"),
    ],
)
def test_an_interruption_gives_no_traceback(monkeypatch, fault, status, message):
    def fail(*arguments):
        raise fault

    monkeypatch.setattr(describe, "describe", fail)
    finished = attempt("inspect", SAMPLE)
    assert finished.status == status and finished.err.startswith(message)
    assert finished.err.count("\n") <= 1


def test_the_version_is_that_of_the_install():
    assert run("--version").out == f"gistline {version('gistline')}\n"


def test_a_page_cannot_go_to_standard_output(nlp, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nlp.to_disk("model")
    assert "standard output" in refusal("report", "model", SAMPLE, "-o", "-")
    assert not (tmp_path / "-").exists()
