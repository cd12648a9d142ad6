"""`gistline fetch`."""

from pathlib import Path
from typing import Annotated

from typer import Argument


def fetch(
    path: Annotated[
        Path, Argument(help="Ends in imdb.jsonl (training reviews) or aclImdb_v1.tar.gz (all).")
    ] = Path("assets/imdb.jsonl"),
) -> None:
    """Download the IMDb reviews, unless the file is there already."""
    from gistline.ship.fetch import fetch

    fetch(path)
