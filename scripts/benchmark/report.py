"""Measures the report's time and size, and how well the audit finds labels flipped at random.

Usage: python scripts/benchmark/report.py DATA
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import typer
from harness import GISTLINE, load, timed_process

from gistline.data.dataset import Dataset
from gistline.data.write import write_dataset
from gistline.fitting import fit
from gistline.runtime.spec import make_spec
from gistline.workflow.audit import audit
from gistline.workflow.storage import save_pipeline

FLIPPED_SHARE = 0.05
TOP = 500


def main(data: Path, seeds: int = 3) -> None:
    train, test = load(data, "imdb")
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        save_pipeline(fit(train, make_spec()), folder / "model")
        # The small run goes first, so it also pays for any compiling and for the font cache.
        for dataset in (test.take(range(0, len(test), 10)), test):
            seconds, size = measure_report(folder, dataset)
            print(f"Report on {len(dataset):,} reviews: {seconds:.1f} s, {size / 1e6:.2f} MB")
    for seed in range(seeds):
        print(f"Audit, seed {seed}: {audit_precision(train, seed):.1%} of the top {TOP} flipped")


def measure_report(folder: Path, dataset: Dataset) -> tuple[float, int]:
    """The seconds that the whole command takes, and the page's bytes."""
    write_dataset(dataset, folder / "data.jsonl")
    page = folder / "page.html"
    command = timed_process(
        *GISTLINE, "report", folder / "model", folder / "data.jsonl", "-o", page
    )
    return command.seconds, page.stat().st_size


def audit_precision(dataset: Dataset, seed: int) -> float:
    first, second = dataset.label_counts()
    labels = np.array(dataset.labels).ravel()
    count = round(FLIPPED_SHARE * len(labels))
    flipped = np.random.default_rng(seed).choice(len(labels), count, replace=False)
    labels[flipped] = np.where(labels[flipped] == first, second, first)
    found = audit(dataset.texts, labels, top=TOP).mislabelled
    return float(np.isin([finding.row for finding in found], flipped + 1).mean())


if __name__ == "__main__":
    typer.run(main)
