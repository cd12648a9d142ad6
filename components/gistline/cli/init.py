"""`gistline init`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gistline.cli.printing import say


def init(
    folder: Annotated[Path, Argument(help="Where to write it.", show_default=False)],
    force: Annotated[bool, Option("--force", help="Replace files that were changed.")] = False,
) -> None:
    """Write a spaCy project: project.yml and its configs."""
    from gistline.ship.project import write_project

    write_project(folder, force)
    say(f"Wrote {folder / 'project.yml'} and its configs. In that folder, run one of:")
    say("  python -m spacy project run all")
    say("  python -m spacy project run all . --vars.data YOUR_FILE")
