"""Seed words: the user's way to say what a topic should be about."""

import logging
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from gistline.features.counter import TermCounter
from gistline.features.csr import CsrMatrix
from gistline.models.topics.terms import seed_ids

logger = logging.getLogger("gistline")

_COMPANION_Z = 3
"""A companion is in the seed words' texts this many standard deviations more often than chance."""
_CLOSEST_COMPANIONS = 10


class Seeds(NamedTuple):
    """The seeded topics, which are the first of the model."""

    names: list[str]
    columns: list[np.ndarray]
    limits: list[np.ndarray]
    """For each topic, the largest share of each term's uses that it may take."""

    @staticmethod
    def find(
        counter: TermCounter, seed_words: Mapping[str, list[str]], counts: CsrMatrix
    ) -> "Seeds":
        """A seed that is not a term is named in one warning. A topic left with none is unseeded."""
        seeds, missing = Seeds([], [], []), []
        for name, words in seed_words.items():
            found = [counter.columns_of(np.array(seed_ids(counter, [word]), int)) for word in words]
            missing += [word for word, ids in zip(words, found, strict=True) if not any(ids >= 0)]
            columns = np.unique(np.concatenate(found))
            if any(columns >= 0):
                seeds.names.append(name)
                seeds.columns.append(columns[columns >= 0])
                seeds.limits.append(_limits(counts, columns[columns >= 0]))
        if missing:
            logger.warning(
                "These seed words are stop words or too rare in the texts, and were left out: %s.",
                ", ".join(missing),
            )
        return seeds

    def constrain(self, term_counts: np.ndarray) -> None:
        """Give each seed word to the topics that it seeds, and hold those within their limits."""
        seeded = len(self.names)
        if not seeded:
            return
        totals = term_counts.sum(axis=1, keepdims=True)
        if seeded < term_counts.shape[1]:
            ours, others = term_counts[:, :seeded], term_counts[:, seeded:]
            excess = np.maximum(ours - totals * np.column_stack(self.limits), 0)
            ours -= excess
            weights = others + np.float32(1e-6)
            others += weights * (excess.sum(axis=1) / weights.sum(axis=1))[:, None]
        rows = np.unique(np.concatenate(self.columns))
        owners = np.zeros((len(rows), term_counts.shape[1]))
        owners[:, :seeded] = np.array([np.isin(rows, ids) for ids in self.columns]).T
        term_counts[rows] = owners * totals[rows] / owners.sum(axis=1, keepdims=True)


def texts_with(counts: CsrMatrix, columns: np.ndarray) -> np.ndarray:
    """The rows that have any of `columns`."""
    return np.flatnonzero(np.diff(counts.take(columns=columns).offsets))


def _limits(counts: CsrMatrix, columns: np.ndarray) -> np.ndarray:
    """For each term, the share of its texts that are on the subject of the seed `columns`.

    Without a limit, a topic on a rare subject fills up with other subjects to the usual size.
    Only some texts on the subject have a seed word. That fraction is read off the words that go
    most closely with the seeds, and the share of each such companion is scaled up by it.
    """
    seeded = counts.take(texts_with(counts, columns))
    together, doc_freq = seeded.doc_freq(), np.maximum(counts.doc_freq(), 1)
    shares, chance = together / doc_freq, together.sum() / doc_freq.sum()
    z_scores = (shares - chance) * np.sqrt(doc_freq / max(chance * (1 - chance), 1e-9))
    is_companion = (z_scores >= _COMPANION_Z) & (together >= 3)
    is_companion[columns] = False
    if not is_companion.any():
        return shares
    closest = np.argsort(-z_scores * is_companion)[: min(_CLOSEST_COMPANIONS, is_companion.sum())]
    # The median is not swayed by the few companions that are common on other subjects too.
    with_seed = np.median(shares[closest])
    scaled = ((shares - chance) / (with_seed - chance)).clip(shares, 1)
    return np.where(is_companion, scaled, shares)
