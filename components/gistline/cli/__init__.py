"""The `gistline` command. A command parses its options, makes one call, and prints.

Commands import the workflow inside their functions, so that `--help` does not load spaCy.
"""

import atexit
import gc
import io
import logging
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import Annotated, NoReturn

import typer

from gistline import __version__
from gistline.cli.printing import printable
from gistline.errors import GistlineError

# Each command has a module here, with a function of the same name.
_COMMANDS_BY_JOB = {
    "From labelled texts to a model": ("inspect", "train", "evaluate", "predict", "package"),
    "From no labels to a router (start with train --classes)": ("suggest", "serve"),
    "From feedback to themes (start with train --label none)": ("topics", "report"),
    "Check and improve a model": ("explain", "audit", "compare", "tune", "vectors"),
    "Work in a spaCy project": ("init", "fetch", "split", "recipe"),
}
_JOBS = {name: job for job, names in _COMMANDS_BY_JOB.items() for name in names}


def make_app(only: str | None = None) -> typer.Typer:
    """The Typer application. If `only` names a command, the others are not loaded."""
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback()(_top_level)
    for name in [only] if only in _JOBS else _JOBS:
        command = getattr(import_module(f"gistline.cli.{name}"), name)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, rich_help_panel=_JOBS[name])
        else:
            app.command(name, rich_help_panel=_JOBS[name])(command)
    return app


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"gistline {__version__}")
        raise typer.Exit


def _top_level(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Sort texts into categories and find their topics."""


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command, then exit: with 1 after an error, 2 after a misuse and 130 after Ctrl-C."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # The locale may lack a text's letters.
    # Imports and rows make many objects and few cycles, and each full collection takes 0.1 s.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)  # Spares the collections that Python runs as it exits.
    arguments = sys.argv[1:] if arguments is None else arguments
    if sys.platform == "win32":  # There, `spacy project` passes on the quotes round a value.
        arguments = [re.sub(r'^"(.*)"$', r"\1", argument) for argument in arguments]
    try:
        with _logging_to_standard_error():
            try:
                make_app(next(iter(arguments), None))(arguments, prog_name="gistline")
            finally:
                _flush_output()
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:  # The reader, such as `head`, has all that it wants.
        sys.exit(1)
    except GistlineError as error:
        _fail(str(error))
    except OSError as error:
        _fail(": ".join(map(str, filter(None, [error.filename, error.strerror or error]))))
    except MemoryError:
        _fail("Out of memory. Try a part of the data, or a machine with more memory.")


class _PrintableFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(super().format(record))


@contextmanager
def _logging_to_standard_error() -> Iterator[None]:
    logger, handler = logging.getLogger("gistline"), logging.StreamHandler()
    level = logger.level
    handler.setFormatter(_PrintableFormatter())
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)


def _flush_output() -> None:
    try:
        sys.stdout.flush()
    except OSError:
        # Python would try again as it exits, and print that failure itself.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise


def _fail(message: str) -> NoReturn:
    print(f"Error: {printable(message)}", file=sys.stderr)
    sys.exit(1)
