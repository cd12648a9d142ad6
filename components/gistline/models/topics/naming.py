"""Ranks a topic's words for a reader, and names the topic after them."""

from collections.abc import Sequence

import numpy as np

from gistline.models.topics.lda import Lda
from gistline.models.topics.quality import top_columns

_FREQUENCY_WEIGHT = 0.6
_WORDS_IN_A_NAME = 3


def most_relevant(lda: Lda, count: int) -> np.ndarray:
    """Topics × `count` columns, by λ log P(w | k) + (1 − λ) log (P(w | k) / P(w)).

    That is the relevance of Sievert and Shirley (2014): frequent in the topic, and its own.
    """
    overall = lda.term_counts.sum(axis=1) + lda.beta * lda.topics
    return top_columns(lda.topic_terms() / overall ** (1 - _FREQUENCY_WEIGHT), count)


def name_topics(words_by_topic: Sequence[Sequence[str]], given: Sequence[str | None]) -> list[str]:
    """Distinct names. A topic without a `given` one takes its first words that no other took."""
    names: list[str] = []
    taken: set[str] = set()
    for number, (words, name) in enumerate(zip(words_by_topic, given, strict=True)):
        if name is None:
            chosen = sorted(words, key=taken.__contains__)[:_WORDS_IN_A_NAME]
            taken.update(chosen)
            name = ", ".join(chosen)
            if name in names or name in given:
                name = f"{name} ({number + 1})"
        names.append(name)
    return names
