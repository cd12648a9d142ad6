"""`gistline recipe`"""

from enum import StrEnum
from importlib import import_module
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gistline.cli.reading import reads_data
from gistline.data.options import ReadOptions


class Recipe(StrEnum):
    """Each has a module in `gistline.recipes`."""

    imdb = "imdb"
    collocations = "collocations"
    scaling = "scaling"
    word2vec = "word2vec"
    bilstm_zh = "bilstm-zh"


@reads_data
def recipe(
    reading: ReadOptions,
    name: Recipe,
    data: Annotated[Path, Argument(help="The corpus.")],
    output: Annotated[Path, Option("--output", "-o", help="A folder for figures and charts.")],
    extra: Annotated[
        str, Option(help="The recipe's second file: a stop list, Yelp's businesses, or vectors.")
    ] = "",
) -> None:
    """Run a classic recipe, and print its figures beside the known ones."""
    run = import_module(f"gistline.recipes.{name.name}").run
    run(data, output, reading, Path(extra) if extra else None)
