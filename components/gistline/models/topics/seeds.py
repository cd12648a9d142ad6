"""Seed words: the user's way to say what a topic should be about."""

import logging
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from gistline.features.counter import TermCounter
from gistline.models.topics.terms import seed_ids

logger = logging.getLogger("gistline")


class Seeds(NamedTuple):
    """The seeded topics, which are the first of the model."""

    names: list[str]
    columns: list[np.ndarray]

    @staticmethod
    def find(counter: TermCounter, seed_words: Mapping[str, list[str]]) -> "Seeds":
        """A seed that is not a term is named in one warning. A topic left with none is unseeded."""
        seeds, missing = Seeds([], []), []
        for name, words in seed_words.items():
            found = [counter.columns_of(np.array(seed_ids(counter, [word]), int)) for word in words]
            missing += [word for word, ids in zip(words, found, strict=True) if not any(ids >= 0)]
            columns = np.unique(np.concatenate(found))
            if any(columns >= 0):
                seeds.names.append(name)
                seeds.columns.append(columns[columns >= 0])
        if missing:
            logger.warning(
                "These seed words are stop words or too rare in the texts, and were left out: %s.",
                ", ".join(missing),
            )
        return seeds

    def constrain(self, term_counts: np.ndarray) -> None:
        """Move every count of a seed word to the topics that it seeds."""
        if self.names:
            rows = np.unique(np.concatenate(self.columns))
            owners = np.zeros((len(rows), term_counts.shape[1]))
            owners[:, : len(self.names)] = np.array([np.isin(rows, ids) for ids in self.columns]).T
            term_counts[rows] = (
                owners * (term_counts[rows].sum(axis=1) / owners.sum(axis=1))[:, None]
            )
