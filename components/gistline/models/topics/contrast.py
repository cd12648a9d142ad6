"""Counts the texts of each topic by label, or by any other grouping, and tests the differences."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gistline.classify.intervals import wilson_interval

ERROR_RATE = 0.05
"""The chance that a whole table of mere noise shows any difference as clear."""


class GroupLift(NamedTuple):
    """How a group of texts, such as those with one label, shows up in one topic."""

    group: str
    share: float
    """Of the topic's texts."""
    overall: float
    """The group's share of all texts."""
    lift: float
    """`share / overall`: above 1 where the topic goes with the group."""
    low: float
    high: float
    """The 95% interval of `lift`."""
    texts: int
    """How many texts are in both the topic and the group."""
    share_of_group: float
    direction: int
    """1 or -1 if the lift is above or below 1 beyond chance, and otherwise 0."""


@dataclass(frozen=True, eq=False)
class Breakdown:
    """A pivot table of texts, with a row for each topic and a column for each group."""

    title: str
    """What the groups are, such as the name of a column."""
    groups: list[str]
    counts: np.ndarray
    """Topics × groups."""
    topic_sizes: np.ndarray
    """How many of each topic's texts take part. A text may be in several groups, or in none."""
    error_rate: float = ERROR_RATE

    @staticmethod
    def of(
        title: str,
        topics: np.ndarray,
        topic_count: int,
        groups: Sequence[Sequence[str] | None],
        names: list[str] | None = None,
    ) -> "Breakdown":
        """From each text's topic and groups. None leaves a text out. By default, largest first."""
        sizes = Counter(name for row in groups for name in row or ())
        names = names or sorted(sizes, key=lambda name: (-sizes[name], name))
        columns = {name: column for column, name in enumerate(names)}
        pairs = zip(topics.tolist(), groups, strict=True)
        cells = [topic * len(names) + columns[name] for topic, row in pairs for name in row or ()]
        counts = np.bincount(np.array(cells, int), minlength=topic_count * len(names))
        taking_part = topics[np.array([row is not None for row in groups], bool)]
        topic_sizes = np.bincount(taking_part, minlength=topic_count)
        return Breakdown(title, names, counts.reshape(topic_count, len(names)), topic_sizes)

    @cached_property
    def group_sizes(self) -> np.ndarray:
        """How many texts each group has."""
        return self.counts.sum(axis=0)

    @cached_property
    def shares_of_groups(self) -> np.ndarray:
        """Topics × groups: the share of each group's texts that is in each topic."""
        return self.counts / np.maximum(self.group_sizes, 1)

    @cached_property
    def directions(self) -> np.ndarray:
        """Topics × groups: 1 or -1 where a count is above or below chance, and otherwise 0.

        Each cell has Fisher's exact test, and Bonferroni's correction for the number of cells.
        """
        from scipy.stats import hypergeom

        total, counts = self.topic_sizes.sum(), self.counts
        rows, columns = np.broadcast_arrays(self.topic_sizes[:, None], self.group_sizes)
        limit = self.error_rate / 2 / max(int(np.count_nonzero(rows * columns)), 1)
        is_above = counts * total > rows * columns
        # A tail is at least as likely as its end, so this quick test leaves few cells for the slow.
        rare = np.nonzero(hypergeom.logpmf(counts, total, rows, columns) < np.log(limit))
        shape = total, rows[rare], columns[rare]
        above, below = hypergeom.sf(counts[rare] - 1, *shape), hypergeom.cdf(counts[rare], *shape)
        directions = np.zeros(counts.shape, int)
        directions[rare] = np.where(is_above[rare], above < limit, -1 * (below < limit))
        return directions

    def lifts(self, topic: int) -> list[GroupLift]:
        """The lift of each group in one topic, the surest first. The interval is Wilson's."""
        size = self.topic_sizes[topic]
        if not size:
            return []
        within = self.counts[topic] / size
        overall = np.maximum(self.group_sizes, 1e-9) / self.topic_sizes.sum()
        low, high = wilson_interval(within, size) / overall
        columns = [within, overall, within / overall, low, high, self.counts[topic]]
        columns += [self.shares_of_groups[topic], self.directions[topic]]
        entries = map(GroupLift, self.groups, *(column.tolist() for column in columns))
        return sorted(entries, key=lambda entry: (-entry.direction, -entry.low))
