"""Compares topics with labels, or with any other grouping of the texts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gistline.classify.intervals import wilson_interval
from gistline.classify.targets import indicators


class GroupLift(NamedTuple):
    """How a group of texts, such as those with one label, shows up in one topic."""

    group: str
    share: float
    """Of the topic's texts, each counted by how much of it is about the topic."""
    overall: float
    """The group's share of all texts."""
    lift: float
    """`share / overall`: above 1 where the topic goes with the group."""
    low: float
    high: float
    """The 95% interval of `lift`."""


def group_lifts(shares: np.ndarray, groups: Sequence[Sequence[str]]) -> list[list[GroupLift]]:
    """For each topic, the lift of each group, the surest first. A text may be in several groups.

    The interval is Wilson's, at Kish's effective number of texts, (Σ share)² / Σ share².
    """
    names = sorted({name for row in groups for name in row})
    members, weights = indicators(groups, names).to_scipy(), shares.astype(np.float64)
    overall = np.asarray(members.mean(axis=0, dtype=np.float64)).ravel()
    masses = weights.sum(axis=0)[:, None]
    within = np.minimum((members.T @ weights).T / masses, 1)
    low, high = wilson_interval(within, masses**2 / (weights**2).sum(axis=0)[:, None])
    lifts = within / overall, low / overall, high / overall
    table = np.stack(np.broadcast_arrays(within, overall, *lifts), axis=-1).tolist()
    return [
        sorted(
            (GroupLift(group, *values) for group, values in zip(names, topic, strict=True)),
            key=lambda entry: -entry.low,
        )
        for topic in table
    ]
