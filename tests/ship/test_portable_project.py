"""`spacy project` has no shell, so its commands must run as they are on Windows too."""

import shlex
from pathlib import Path

import srsly

PROJECT = srsly.read_yaml(Path(__file__).parents[2] / "project.yml")
LINES = [line for command in PROJECT["commands"] for line in command["script"]]


def test_every_command_is_python_with_no_shell_syntax():
    assert {shlex.split(line)[0] for line in LINES} == {"python"}
    assert not {"|", ">", "<", "&&", ";"} & {word for line in LINES for word in shlex.split(line)}
