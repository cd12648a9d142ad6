"""The `gistline` command. A command parses its options, makes one call, and prints.

Commands import the workflow inside their functions, so that `--help` does not load spaCy.
"""

import logging
import sys
from importlib import import_module
from importlib.util import find_spec

import typer

from gistline.errors import GistlineError

# Each has a module here, with a function of the same name.
_COMMANDS = (
    "inspect", "train", "predict", "evaluate", "explain", "topics", "report", "audit", "tune",
    "vectors", "package", "init", "fetch", "split", "recipe",
)  # fmt: skip


def make_app() -> typer.Typer:
    app = typer.Typer(
        help="Sort texts into categories and find their topics.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    for name in _COMMANDS:
        if find_spec(f"gistline.cli.{name}"):
            command = getattr(import_module(f"gistline.cli.{name}"), name)
            if isinstance(command, typer.Typer):
                app.add_typer(command, name=name)
            else:
                app.command(name)(command)
    return app


def main() -> None:
    logger = logging.getLogger("gistline")
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
    try:
        make_app()(prog_name="gistline")
    except GistlineError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
