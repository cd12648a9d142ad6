"""A `--vars` value reaches the project's commands as the user typed it."""

import re
import runpy
import shlex
import shutil
import subprocess
import sys

import pytest
from commands import ROOT, write_csv
from planted import reviews
from weasel.cli import run as weasel_run
from weasel.util import commands as weasel_commands
from weasel.util import load_project_config, parse_config_overrides

escaped_variables = runpy.run_path(str(ROOT / "scripts" / "bootstrap.py"))["escaped_variables"]
ON_WINDOWS = [r"C:\Users\me\new reviews.xlsx", r"\\server\share\a.csv", "C:\\data\\", "a$b $$.csv"]
NAMES = [*ON_WINDOWS, 'a "b".csv', r"a\"b", "it's 5%d.csv", "a--b=c.csv", "1.10", "评论😀.csv"]


@pytest.fixture
def project(tmp_path):
    shutil.copy(ROOT / "project.yml", tmp_path)
    shutil.copytree(ROOT / "configs", tmp_path / "configs")
    return tmp_path


def split_step(project, monkeypatch, options):
    """The arguments that weasel runs the `split` step with, and the data file that it watches."""
    config = load_project_config(project, overrides=parse_config_overrides(options))
    (step,) = (command for command in config["commands"] if command["name"] == "split")
    started = []
    monkeypatch.setattr(weasel_run, "run_command", lambda command, **_: started.append(command))
    weasel_run.run_commands(step["script"], silent=True)
    return started[0], step["deps"][0]


@pytest.mark.parametrize("name", NAMES)
def test_a_value_reaches_its_command_as_typed(project, monkeypatch, name):
    for options in (
        ["--vars.data", name, "--vars.text", name],
        [f"--vars.data={name}", f"--vars.text={name}"],
    ):
        command, watched = split_step(project, monkeypatch, escaped_variables(options))
        assert command[4] == command[command.index("--text") + 1] == watched == name


@pytest.mark.parametrize("name", ON_WINDOWS)
def test_a_path_reaches_its_command_on_windows(project, monkeypatch, name):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        options = escaped_variables(["--vars.data", name])
    monkeypatch.setattr(weasel_commands, "is_windows", True)
    command, watched = split_step(project, monkeypatch, options)
    assert (command[4], watched) == (f'"{name}"', name)  # `gistline` removes the quotes there.


def test_other_options_are_left_alone():
    options = ["--force", "--vars.data", "--dry"]
    assert escaped_variables(options) == options


def test_a_name_that_spacy_would_read_as_a_variable_is_refused():
    with pytest.raises(SystemExit, match="Rename"):
        escaped_variables(["--vars.data", "a${b}.csv"])


def test_the_forms_in_the_manual_work_with_plain_spacy(project, monkeypatch):
    manual = (ROOT / "docs" / "project.md").read_text("utf-8")
    rows = re.findall(r"^\| `(.+?)` \| `(--vars\.data .+?)`", manual, re.MULTILINE)
    assert len(rows) == 3
    for name, options in rows:
        command, watched = split_step(project, monkeypatch, shlex.split(options))
        assert command[4] == watched == name.replace("\\", "/")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no such file name")
def test_spacy_splits_a_file_with_every_special_character(project):
    texts, labels = reviews(60)
    data = write_csv(project / 'C:\\Users\\it\'s "5%" $a.csv', text=texts, label=labels)
    options = escaped_variables(["--vars.data", data.name, "--vars.lang=en"])
    command = [sys.executable, "-m", "spacy", "project", "run", "split", ".", *options]
    subprocess.run(command, cwd=project, check=True)
    parts = (project / "corpus").glob("*.jsonl")
    assert sum(len(part.read_text("utf-8").splitlines()) for part in parts) == len(texts)
