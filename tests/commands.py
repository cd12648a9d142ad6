"""Runs the command line inside the test's process, and writes and reads its files."""

import csv
import io
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

from gistline.cli import main

ROOT = Path(__file__).parents[1]
SAMPLE = ROOT / "tests" / "short_reviews.csv"
"""200 model-written reviews, quick to train on. The pipelines of format 1 learned from them."""


class Finished(NamedTuple):
    status: int
    out: str
    err: str


def attempt(*arguments):
    out, err = io.TextIOWrapper(io.BytesIO(), "utf-8"), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        try:
            main(list(map(str, arguments)))
        except SystemExit as exit:
            status = exit.code
    return Finished(status, out.buffer.getvalue().decode(), err.getvalue())


def run(*arguments):
    """Run a command that should succeed."""
    finished = attempt(*arguments)
    assert finished.status == 0, finished.err
    return finished


def refusal(*arguments):
    """Run a command that should fail, and give its one line of error."""
    status, out, err = attempt(*arguments)
    assert (status, out) == (1, ""), err
    assert err.splitlines()[-1].startswith("Error: ")
    return err.splitlines()[-1]


def write_csv(path, **columns):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([list(columns), *zip(*columns.values(), strict=True)])
    return path


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
