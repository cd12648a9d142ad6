"""Any input to what `spacy train` needs: train, dev and test files, and a config to match."""

import logging
from pathlib import Path

from gistline.data.dataset import Dataset
from gistline.data.inputs import Paths, path_list
from gistline.data.options import ReadOptions
from gistline.data.outputs import OutputFolder
from gistline.data.read import read_splits
from gistline.data.split import split
from gistline.data.write import write_dataset
from gistline.errors import GistlineError

logger = logging.getLogger("gistline")

SPLITS = ("train", "dev", "test")
# A larger dev set would cost the model more rows than its surer score is worth.
_DEV_SHARE, _MOST_DEV_ROWS = 0.1, 1_000


def prepare(
    paths: Paths,
    folder: Path,
    reading: ReadOptions,
    test_share: float,
    config_path: Path | None,
    lang: str | None,
    topics: int | str | None,
) -> dict[str, int]:
    """Write NAME.jsonl for each split and count its rows. With `config_path`, also config.cfg."""
    inputs = [*path_list(paths), *([str(config_path)] if config_path else [])]
    # Existing files are checked only afterwards: one that equals its replacement may be replaced.
    with OutputFolder(folder, "split", inputs).writing() as draft:
        splits = dict(zip(SPLITS, _three_ways(paths, reading, test_share), strict=True))
        if config_path:
            from gistline.pipeline.configs import fitted_config

            config = fitted_config(config_path, splits["train"], lang, topics)
            (draft / "config.cfg").write_text(config, encoding="utf-8")
        for name, dataset in splits.items():
            write_dataset(dataset, draft / f"{name}.jsonl")
    return {name: len(dataset) for name, dataset in splits.items()}


def _three_ways(paths: Paths, reading: ReadOptions, test_share: float) -> tuple[Dataset, ...]:
    rows, test = read_splits(paths, reading)
    labelled = bool(rows.label_counts())
    if labelled and test is None:
        rows, test = split(rows, test_share, reading.seed)
    rows.log_notes()
    if not labelled:
        logger.info("With no labels to score, dev and test repeat the training texts")
        sample = rows.take(range(0, len(rows), len(rows) // _MOST_DEV_ROWS + 1))
        return rows, sample, test or rows
    dev_share = min(_DEV_SHARE, _MOST_DEV_ROWS / (len(rows) - rows.labels.count(None)))
    train, dev = split(rows, dev_share, reading.seed)
    if not (test and dev):
        raise GistlineError(
            "No rows are left to test on. Add texts, or give a --test-share above 0."
        )
    return train, dev, test
