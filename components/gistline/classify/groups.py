"""Accuracy in each group of the texts, such as a country or a channel."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gistline.classify.intervals import wilson_interval

_FEWEST_TO_JUDGE = 5
_FALSE_DISCOVERY_RATE = 0.05


class GroupScore(NamedTuple):
    """How the model does on the texts of one group."""

    group: str
    texts: int
    accuracy: float
    accuracy_interval: tuple[float, float]
    weak: bool
    """Whether it is below the other texts by more than chance explains, among so many groups."""


def score_groups(groups: Sequence[Sequence[str]], is_right: np.ndarray) -> list[GroupScore]:
    """Each text is in some `groups`. The weak ones come first, and then those surely lowest.

    A group is weak by Fisher's exact test, one-sided, with Benjamini and Hochberg's correction.
    """
    from scipy.stats import false_discovery_control, hypergeom

    sizes = Counter(name for names in groups for name in names)
    counts = Counter(name for row in np.flatnonzero(is_right).tolist() for name in groups[row])
    texts, hits = np.array([(size, counts[name]) for name, size in sizes.items()]).T
    judged, is_weak = texts >= _FEWEST_TO_JUDGE, np.zeros(len(sizes), bool)
    if judged.any():
        chances = hypergeom.cdf(hits[judged], len(is_right), is_right.sum(), texts[judged])
        is_weak[judged] = false_discovery_control(chances.clip(0, 1)) < _FALSE_DISCOVERY_RATE
    intervals = map(tuple, wilson_interval(hits / texts, texts).T.tolist())
    columns = sizes, texts.tolist(), (hits / texts).tolist(), intervals, is_weak.tolist()
    scores = list(map(GroupScore, *columns))
    return sorted(scores, key=lambda row: (not row.weak, row.accuracy_interval[1], row.accuracy))
