"""How steady the scores of 200 rows are, and how often the 95% intervals hold the truth."""

import logging
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from harness import labels_of, lang_of, load, run_sections, show

import gistline
from gistline.data.dataset import Dataset
from gistline.fitting import fit
from gistline.runtime.evaluation import Evaluation
from gistline.runtime.model import Model
from gistline.runtime.spec import make_spec
from gistline.workflow.cross_validation import cross_validate
from gistline.workflow.evaluate import evaluate_dataset

CORPORA = ("sentences", "hotels-zh", "banking77")
ROWS, TRUTH_ROWS = 200, 3_000
DRAWS, COMPARISONS_A_PAIR = 40, 10
FIRST_DRAW = 40
"""The draws before it chose how far `train` widens its interval."""
FILES, SEEDS = 2, 5


def pool_and_truth(data: Path, name: str) -> tuple[Dataset, Dataset]:
    """The corpus is shuffled and cut anew, so that both parts have the same mix of labels."""
    train, test = load(data, name)
    both = replace(
        train, texts=train.texts + test.texts, labels=train.labels + test.labels, rows=[]
    )
    order = np.random.default_rng(0).permutation(len(both))
    return both.take(order[TRUTH_ROWS:]), both.take(order[:TRUTH_ROWS])


def draw(dataset: Dataset, seed: int, *, repeats: bool = False) -> Dataset:
    return dataset.take(np.random.default_rng(seed).choice(len(dataset), ROWS, replace=repeats))


def train(rows: Dataset, name: str, seed: int) -> tuple[Model, Evaluation]:
    """What `gistline train --topics 0` fits and reports."""
    model = fit(rows, make_spec(lang=lang_of(name), topics=0, seed=seed))
    return model, cross_validate(model, rows, seed)


def seeds(data: Path) -> None:
    show(f"Accuracy under {SEEDS} seeds", "lowest", "highest", "points apart")
    for name in CORPORA:
        for file in range(FILES):
            rows = draw(pool_and_truth(data, name)[0], file)
            found = [100 * train(rows, name, seed)[1].accuracy for seed in range(SEEDS)]
            show(f"{name}, sample {file + 1}", min(found), max(found), float(np.ptp(found)))


def coverage(data: Path) -> None:
    show(
        "Intervals that hold the truth",
        "train",
        "mean error",
        "its deviation",
        "half-width",
        "compare",
    )
    for name in CORPORA:
        pool, truth = pool_and_truth(data, name)
        models, reported = zip(
            *(train(draw(pool, FIRST_DRAW + n), name, n) for n in range(DRAWS)), strict=True
        )
        true = np.array([evaluate_dataset(model, truth).accuracy for model in models])
        low, high = np.array([scores.accuracy_interval for scores in reported]).T
        errors = 100 * ([scores.accuracy for scores in reported] - true)
        held = []
        for a, b in pairwise(range(DRAWS)):
            for number in range(COMPARISONS_A_PAIR):
                test = draw(truth, a * COMPARISONS_A_PAIR + number, repeats=True)
                found = gistline.compare(models[a], models[b], test.texts, labels_of(test))
                assert found.difference_interval
                least, most = found.difference_interval
                held.append(least <= true[b] - true[a] <= most)
        by_train = f"{((low <= true) & (true <= high)).sum()} of {DRAWS}"
        figures = errors.mean(), errors.std(ddof=1), 50 * (high - low).mean()
        show(name, by_train, *figures, f"{sum(held)} of {len(held)}")


if __name__ == "__main__":
    logging.disable(logging.WARNING)  # Of labels that a small sample lacks.
    run_sections(__doc__, {"seeds": seeds, "coverage": coverage})
