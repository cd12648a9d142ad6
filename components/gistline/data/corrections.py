"""Labels that a person gave in a `correction` column, and how they change a dataset."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from gistline.data.cells import cell_text, is_blank
from gistline.data.correction_sheets import CORRECTION, PICKED, SUGGESTED, read_sheet
from gistline.data.dataset import Dataset
from gistline.data.labels import Labels, count_labels, merge_spellings, parse_cell
from gistline.data.names import name_key
from gistline.data.options import ReadOptions
from gistline.data.repeats import repeat_groups
from gistline.errors import GistlineError

RANDOM = "random"
"""In the column `PICKED`, the mark of a row that was drawn at random."""
_FEWEST_TO_SUSPECT = 5


class Changes(NamedTuple):
    """What a batch of corrections did, counted in distinct texts."""

    added: int
    changed: int
    confirmed: int


def read_corrections(source: Any, reading: ReadOptions) -> Dataset:
    """The corrected rows of one batch. All but those that are marked as random are `picked`.

    source: A file, a mapping from texts to labels, or what `gistline.suggest` gave.
    reading: The options that read a file like the training data.
    """
    if isinstance(source, str | os.PathLike):
        batch, unfilled = read_sheet(source, reading)
    else:
        batch, unfilled = _from_python(source, reading.known_labels)
    is_random = [name_key(cell_text(mark)) == RANDOM for mark in batch.columns[PICKED]]
    guesses = merge_spellings(list(map(parse_cell, batch.columns[SUGGESTED])), [])
    answers = merge_spellings(batch.labels, [], sorted(count_labels(guesses)))
    agreed = sum(map(_are_same, guesses, answers))
    if unfilled and sum(is_random) >= _FEWEST_TO_SUSPECT and not agreed:
        batch.notes.append(
            "Only wrong guesses seem to be corrected, so this batch is not scored. To have it "
            f'scored, fill "{CORRECTION}" on every row, also where the guess is right.'
        )
        is_random = [False] * len(batch)
    picked = frozenset(text for text, fair in zip(batch.texts, is_random, strict=True) if not fair)
    return replace(batch, picked=picked, columns={})


def as_batches(corrections: Any) -> list[Any]:
    """One source of `read_corrections` or a list of them, as a list."""
    if isinstance(corrections, str | os.PathLike | Mapping):
        return [corrections]
    batches = list(corrections or ())
    return [batches] if batches and hasattr(batches[0], CORRECTION) else batches


def matches(texts: Sequence[str], others: Sequence[str]) -> tuple[list[int], list[int]]:
    """A number for each of `texts` and each of `others`, equal where the texts are the same.

    What a spreadsheet may change is ignored: case, spacing, and the ' that guards a formula.
    """
    groups = repeat_groups([text.lstrip("'") for text in (*texts, *others)]).tolist()
    return groups[: len(texts)], groups[len(texts) :]


def apply_corrections(
    dataset: Dataset, batch: Dataset, excluded: Sequence[str] = ()
) -> tuple[Dataset, Changes]:
    """Give each text of `batch` its label, on all its rows. One that `dataset` lacks is added.

    excluded: Texts that must not be added, such as those of a test set.
    """
    ours, theirs = matches([*dataset.texts, *excluded], batch.texts)
    last_row, present = {group: row for row, group in enumerate(theirs)}, set(ours)
    new = [row for group, row in last_row.items() if group not in present]
    groups = ours[: len(dataset)] + [theirs[row] for row in new]
    grown = dataset.with_unlabelled([batch.texts[row] for row in new])
    old_labels: dict[int, list[Labels]] = {}
    for group, labels in zip(groups, grown.labels, strict=True):
        if group in last_row:
            old_labels.setdefault(group, []).extend(() if labels is None else [labels])
    picked = set(dataset.picked)
    for row, group in enumerate(groups):
        if group in last_row:
            grown.labels[row] = batch.labels[last_row[group]]
            if grown.unknown_labels:
                grown.unknown_labels[row] = ()
            # Only a newly labelled row counts as picked. One that had a label can still be scored.
            if not old_labels[group] and batch.texts[last_row[group]] in batch.picked:
                picked.add(grown.texts[row])
    added = sum(not labels for labels in old_labels.values())
    changed = sum(
        not all(_are_same(old, batch.labels[last_row[group]]) for old in labels)
        for group, labels in old_labels.items()
    )
    corrected = replace(
        grown,
        rows=dataset.rows + [batch.rows[row] for row in new],
        multilabel=dataset.multilabel or batch.multilabel,
        picked=frozenset(picked),
    )
    return corrected, Changes(added, changed, len(old_labels) - added - changed)


def _are_same(first: Labels, second: Labels) -> bool:
    return first is not None and second is not None and set(first) == set(second)


def _from_python(source: Any, known: Sequence[str]) -> tuple[Dataset, int]:
    """The corrected rows, and the number of the others."""
    if isinstance(source, Mapping):
        rows = [(text, label, None, None) for text, label in source.items()]
    elif isinstance(source, Iterable) and all(hasattr(it, CORRECTION) for it in source):
        rows = [(it.text, it.correction, it.suggested, it.picked) for it in source]
    else:
        raise GistlineError(
            "A batch of corrections is a file, a dict from texts to labels, or the result of "
            "gistline.suggest. Give one of those, or a list of them."
        )
    filled = [row for row in rows if not (is_blank(row[0]) or is_blank(row[1]))]
    texts, labels, guesses, marks = ([row[place] for row in filled] for place in range(4))
    batch = Dataset.from_values(texts, labels, any_values=True)
    batch.labels = merge_spellings(batch.labels, [], known)
    return replace(batch, columns={SUGGESTED: guesses, PICKED: marks}), len(rows) - len(filled)
