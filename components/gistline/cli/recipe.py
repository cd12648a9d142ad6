"""`gistline recipe`"""

from importlib import import_module
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from gistline.cli.reading import reads_data
from gistline.data.options import ReadOptions

Recipe = Literal["imdb", "collocations", "scaling", "word2vec", "bilstm-zh"]
"""Each has a module in `gistline.recipes`."""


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
    run = import_module(f"gistline.recipes.{name.replace('-', '_')}").run
    run(data, output, reading, Path(extra) if extra else None)
