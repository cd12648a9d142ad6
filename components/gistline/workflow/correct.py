"""Applies batches of corrections before training, and tells the user what they did."""

import logging
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from gistline.data.corrections import apply_corrections, as_batches, read_corrections
from gistline.data.dataset import Dataset
from gistline.data.options import ReadOptions
from gistline.data.phrases import counted, listed
from gistline.runtime.evaluation import Evaluation
from gistline.workflow.audit import conflicting_repeats

logger = logging.getLogger("gistline")

_CLEAR = 0.1
"""A batch clearly helped, or harmed, if a one-sided sign test gives less than this."""


class Rows(NamedTuple):
    """What there is to train on and to score."""

    train: Dataset
    test: Dataset | None = None
    earlier: Dataset | None = None
    """The training rows before the last batch that added or changed a label."""


def correct(rows: Rows, corrections: Any, reading: ReadOptions, classes: Sequence[str]) -> Rows:
    """Apply each batch in turn. A correction of a test text changes the test set alone."""
    train, test, earlier = rows
    for number, source in enumerate(as_batches(corrections), 1):
        known = (*classes, *train.label_counts())
        batch = read_corrections(source, replace(train.reading_alike(reading), known_labels=known))
        batch.log_notes()
        name = str(source) if isinstance(source, str | os.PathLike) else f"Batch {number}"
        corrected, changes = apply_corrections(train, batch, test.texts if test else ())
        logger.info(
            "%s: %s added, %s changed, %s confirmed",
            name,
            counted(changes.added, "label"),
            f"{changes.changed:,}",
            f"{changes.confirmed:,}",
        )
        if known and (new := batch.label_counts().keys() - known):
            logger.warning("%s has new classes: %s.", name, listed(sorted(new), 12))
        if test:
            test, in_test = apply_corrections(test, batch, batch.texts)
            if relabelled := in_test.added + in_test.changed:
                logger.info("%s: %s changed in the test set", name, counted(relabelled, "label"))
        train, earlier = corrected, train if changes.added or changes.changed else earlier
    return Rows(train, test, earlier)


def compare_batches(before: Evaluation, after: Evaluation) -> dict[str, int]:
    """Tell the user whether the last batch helped. Gives `TrainingRecord.last_batch`."""
    from scipy.special import bdtr

    was_right, is_right = before.outcomes.is_right, after.outcomes.is_right
    fixed, broke = int((is_right & ~was_right).sum()), int((was_right & ~is_right).sum())
    if fixed != broke and bdtr(min(fixed, broke), fixed + broke, 0.5) < _CLEAR:
        verdict = "It still helped." if fixed > broke else "It did harm, so check its labels."
    elif fixed > broke:
        verdict = "It may have helped, but so small a gain could be chance."
    else:
        verdict = "These rows show no gain from it."
    logger.info(
        "The last batch took the accuracy on %s from %.1f%% to %.1f%% (%d fixed, %d broken). %s",
        counted(after.texts, "held-out row"),
        100 * before.accuracy,
        100 * after.accuracy,
        fixed,
        broke,
        verdict,
    )
    return {"texts": after.texts, "fixed": fixed, "broke": broke}


def warn_of_conflicts(dataset: Dataset) -> None:
    """Warn of texts that have one label in one input file, and another in another."""
    # The rows of several files are named as in "a.csv:7".
    files = [str(row).rpartition(":")[0] for row in dataset.rows]
    if len(set(files)) < 2:
        return
    conflicts = [
        " and ".join(Path(str(dataset.rows[row])).name for row in (rows[0], rows[-1]))
        for rows in conflicting_repeats(dataset)
        if files[rows[0]] != files[rows[-1]]
    ]
    if conflicts:
        logger.warning(
            "The files disagree on the label of %s (%s), and all are trained on. To let a file "
            'win, name its label column "correction" and give it with --corrections.',
            counted(len(conflicts), "text"),
            listed(conflicts, 3),
        )
