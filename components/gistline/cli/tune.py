"""`gistline tune`"""

import json
import re
import shlex
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from gistline.cli.arguments import Data, Seed
from gistline.cli.printing import print_table, say
from gistline.cli.reading import reads_data
from gistline.data.options import ReadOptions
from gistline.errors import GistlineError


@reads_data
def tune(
    reading: ReadOptions,
    data: Data,
    output: Annotated[Path | None, Option("--output", "-o", help="Save the table here.")] = None,
    grid: Annotated[
        list[str] | None,
        Option(help="An option and its values, as in C=0.1,1 or ngrams=1-1,1-2. May repeat."),
    ] = None,
    plain: Annotated[bool, Option("--plain", help="Start from plain word counts.")] = False,
    folds: Annotated[int, Option(help="How many folds.")] = 5,
    lang: Annotated[str | None, Option(help="A language code. By default it is detected.")] = None,
    stop_words: Annotated[str, Option(help="language, sklearn, none, or a file.")] = "language",
    lemma_mode: Annotated[str, Option(help="dictionary, stem, porter or fold.")] = "dictionary",
    seed: Seed = 0,
) -> None:
    """Cross-validate every combination of some classifier options."""
    from gistline.data.outputs import check_output
    from gistline.data.read import read_splits
    from gistline.workflow import tune as workflow

    values = dict(map(_parse_axis, grid or [])) or workflow.USUAL_GRID
    if output:
        check_output(output, data)
    dataset, _ = read_splits(data, reading)
    dataset.log_notes()
    words: dict[str, Any] = {"lang": lang, "stop_words": stop_words, "lemma_mode": lemma_mode}
    rows = workflow.tune_dataset(dataset, values, plain=plain, folds=folds, seed=seed, **words)
    if output:
        workflow.save_grid(rows, output, data)
    columns, cells = workflow.grid_table(rows)
    summary = [[*row[: len(values)], f"{row[-2]:.4f}", f"{row[-1]:.4f}"] for row in cells]
    print_table([*values, *columns[-2:]], summary)
    best = json.dumps([workflow.best_row(rows).settings.to_json()])
    options = ["--set", f"ngram_textcat.settings={best}", *(["--lang", lang] if lang else [])]
    options += ["--set", f"stopword_filter.base={stop_words}"] * (stop_words != "language")
    options += ["--set", f"lemma_normalizer.mode={lemma_mode}"] * (lemma_mode != "dictionary")
    say(f"\nTo train the best, give gistline train: {shlex.join(options)}")


def _parse_axis(axis: str) -> tuple[str, list[Any]]:
    name, equals, values = axis.partition("=")
    if not equals:
        raise GistlineError(f'--grid "{axis}" has no "=". Write it as in --grid C=0.1,1,10.')
    return name.strip(), [_parse_value(value.strip()) for value in values.split(",")]


def _parse_value(value: str) -> Any:
    """Numbers and truth values stay strings here: the settings know each option's type."""
    if lengths := re.fullmatch(r"(\d+)-(\d+)", value):
        return int(lengths[1]), int(lengths[2])
    return None if value == "null" else value
