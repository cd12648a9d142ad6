"""`gistline suggest`."""

import logging
from collections import Counter
from typing import Annotated

from typer import Option

from gistline.cli.arguments import Corrections, Data, Model, Seed
from gistline.cli.reading import reads_data
from gistline.data.options import ReadOptions
from gistline.data.phrases import counted

logger = logging.getLogger("gistline")


@reads_data
def suggest(
    model: Model,
    data: Data,
    reading: ReadOptions,
    output: Annotated[
        str, Option("--output", "-o", help="The sheet to write: Excel, CSV and so on.")
    ] = "next.xlsx",
    count: Annotated[int, Option("--count", "-n", min=1, help="How many rows.")] = 100,
    corrections: Corrections = None,
    seed: Seed = 0,
) -> None:
    """Write the rows that are most worth labelling next."""
    from gistline.workflow.storage import load
    from gistline.workflow.suggest import suggest_files

    chosen = suggest_files(
        load(model), data, output, reading, count=count, corrections=corrections or (), seed=seed
    )
    reasons = sorted(Counter(suggestion.picked for suggestion in chosen).items())
    logger.info(
        'Wrote %s to %s (%s). Fill "correction" on every row, and train with --corrections.',
        counted(len(chosen), "row"),
        "standard output" if output == "-" else output,
        ", ".join(f"{number:,} {reason}" for reason, number in reasons),
    )
