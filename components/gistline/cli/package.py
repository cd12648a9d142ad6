"""`gistline package`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from gistline.cli.arguments import Model
from gistline.cli.printing import say


def package(
    model: Model,
    output: Annotated[Path, Option("--output", "-o", help="The folder for the wheel.")],
    name: Annotated[str | None, Option(help="With reviews, it loads as en_reviews.")] = None,
    version: Annotated[str | None, Option(help="Such as 1.2.0.")] = None,
) -> None:
    """Build a wheel that installs and loads without Gistline."""
    from gistline.ship.package import build_wheel

    wheel = build_wheel(model, output, name, version)
    say(f"Built {wheel}")
    say(f'Install it with pip, then call spacy.load("{wheel.name.partition("-")[0]}").')
