"""`gistline split`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option

from gistline.cli.arguments import Balance, Data, Seed, TestShare
from gistline.cli.printing import say
from gistline.cli.reading import reads_data
from gistline.cli.settings import parse_topics
from gistline.data.options import ReadOptions
from gistline.data.phrases import counted


@reads_data
def split(
    data: Data,
    reading: ReadOptions,
    output: Annotated[Path, Option("--output", "-o", help="The folder to write in.")],
    test_share: TestShare = 0.2,
    seed: Seed = 0,
    balance: Balance = False,
    config: Annotated[
        Path | None, Option(help="Also write this config, fitted to the data, as config.cfg.")
    ] = None,
    lang: Annotated[str | None, Option(help="The config's language. By default, detected.")] = None,
    topics: Annotated[str | None, Option(help="The config's topics: a number, auto or 0.")] = None,
) -> None:
    """Write train.jsonl, dev.jsonl and test.jsonl for spacy train."""
    from gistline.workflow.split import prepare

    reading = replace(reading, balance=balance, seed=seed)
    sizes = prepare(data, output, reading, test_share, config, lang, parse_topics(topics))
    for name, size in sizes.items():
        say(f"{output / name}.jsonl: {counted(size, 'row')}")
