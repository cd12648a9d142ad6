"""Test shares, folds and balanced samples: seeded, stratified, and never parting copies."""

from collections import Counter, defaultdict

import numpy as np

from gistline.data.copies import copy_groups
from gistline.data.dataset import Dataset
from gistline.data.phrases import counted, listed
from gistline.errors import GistlineError


def fold_numbers(groups: np.ndarray, strata: np.ndarray, folds: int, seed: int) -> np.ndarray:
    """A fold from 0 to `folds` - 1 for each text, with each stratum dealt out evenly.

    groups: The texts' `copy_groups`, each of which stays in one fold.
    """
    _, firsts, sizes = np.unique(groups, return_index=True, return_counts=True)
    shuffle = np.random.default_rng(seed).permutation(len(firsts))
    order = np.lexsort((shuffle, -sizes, np.asarray(strata)[firsts]))
    fold_of_group = np.empty(len(firsts), dtype=np.int64)
    fold_of_group[order] = np.arange(len(firsts)) % folds
    return fold_of_group[groups]


def label_strata(dataset: Dataset) -> np.ndarray:
    """A stratum for each row: the rank of its rarest label, or -1 if it has none."""
    counts = dataset.label_counts()
    ranks = {label: rank for rank, label in enumerate(sorted(counts, key=counts.__getitem__))}
    strata = [min(ranks[label] for label in row) if row else -1 for row in dataset.labels]
    return np.array(strata, dtype=np.int64)


def split(dataset: Dataset, share: float, seed: int) -> tuple[Dataset, Dataset]:
    """Hold out about `share` of the labelled rows. Warnings are added to the training notes."""
    if not 0 <= share < 1:
        raise GistlineError(f"The test share is {share}. Give a share from 0 to below 1, as 0.2.")
    groups = copy_groups(dataset.texts)
    in_test = _choose_test_groups(dataset, groups, share, seed)[groups]
    train = dataset.take(np.flatnonzero(~in_test))
    test = dataset.take(np.flatnonzero(in_test))
    test.notes = []
    if repeats := len(groups) - len(np.unique(groups)):
        copies = counted(repeats, "repeated or lightly edited text")
        train.notes.append(f"Kept {copies} on one side of the split.")
    if share:
        train.notes += coverage_warnings(train, test)
    return train, test


def coverage_warnings(train: Dataset, test: Dataset) -> list[str]:
    """Name the labels that only one side has."""
    trained, tested = train.label_counts(), test.label_counts()
    single = [label for label, count in trained.items() if count == 1 and label not in tested]
    untested = [label for label, count in trained.items() if count > 1 and label not in tested]
    unseen = [label for label in tested if label not in trained]
    warnings = {
        "Only one example, so trained on but not tested": single,
        "No example in the test set, so not tested": untested,
        "Only in the test set, so always counted as an error": unseen,
    }
    return [f"{warning}: {listed(labels)}." for warning, labels in warnings.items() if labels]


def balance(dataset: Dataset, seed: int) -> Dataset:
    """Sample every class down to the size of the smallest. Unlabelled rows all stay."""
    if dataset.multilabel:
        raise GistlineError("--balance needs one label a row, and this data is multi-label.")
    counts = dataset.label_counts()
    if not counts:
        raise GistlineError("--balance needs labels. Choose a label column with --label.")
    smallest = min(counts, key=counts.__getitem__)
    taken: Counter[tuple[str, ...] | None] = Counter()
    kept = []
    for index in np.random.default_rng(seed).permutation(len(dataset)).tolist():
        row = dataset.labels[index]
        taken[row] += 1
        if row is None or taken[row] <= counts[smallest]:
            kept.append(index)
    balanced = dataset.take(sorted(kept))
    balanced.notes.append(
        f"--balance left out {counted(len(dataset) - len(kept), 'row')}, "
        f'so that every label has {counts[smallest]:,}, as "{smallest}" does.'
    )
    return balanced


def _choose_test_groups(
    dataset: Dataset, groups: np.ndarray, share: float, seed: int
) -> np.ndarray:
    _, firsts, sizes = np.unique(groups, return_index=True, return_counts=True)
    strata = label_strata(dataset)[firsts]
    # An unlabelled row goes to training, so its repeats must go there too. So does a picked one.
    pinned = {group for group, row in zip(groups, dataset.labels, strict=True) if row is None}
    pinned.update(groups[dataset.is_picked()].tolist())
    members: dict[int, list[int]] = defaultdict(list)
    for group in np.random.default_rng(seed).permutation(len(firsts)).tolist():
        if group not in pinned:
            members[int(strata[group])].append(group)
    chosen = np.zeros(len(firsts), dtype=bool)
    # What rounding leaves over is carried on, so that many small classes still add up to the share.
    owed = 0.0
    for stratum in sorted(members):
        owed += share * sizes[members[stratum]].sum()
        needs_one = share > 0 and not dataset.multilabel
        # Groups too large to fit come last, and the very last trains, so no class is lost.
        *candidates, _ = sorted(members[stratum], key=lambda group: sizes[group] > owed)
        for group in candidates:
            if needs_one or sizes[group] <= owed + 0.5:
                chosen[group], needs_one = True, False
                owed -= sizes[group]
        owed = float(np.clip(owed, -0.5, 1))
    return chosen
