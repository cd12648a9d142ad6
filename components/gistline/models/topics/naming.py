"""Ranks a topic's words for a reader, and names the topic after them."""

import re
from collections.abc import Sequence

import numpy as np

from gistline.models.topics.lda import Lda
from gistline.models.topics.quality import top_columns
from gistline.text.characters import is_unspaced

NAME_CANDIDATES = 10
"""How many of a topic's first words are looked at in their context, for its name."""
_FREQUENCY_WEIGHT = 0.6
_WORDS_IN_A_NAME = 3
_SHARED_START = 5


def relevance(lda: Lda) -> np.ndarray:
    """Topics × terms, in the order of λ log P(w | k) + (1 − λ) log (P(w | k) / P(w)).

    That is the relevance of Sievert and Shirley (2014): frequent in the topic, and rare outside it.
    """
    overall = lda.term_counts.sum(axis=1) + lda.beta * lda.topics
    return lda.topic_terms() / overall ** (1 - _FREQUENCY_WEIGHT)


def most_relevant(lda: Lda, count: int) -> np.ndarray:
    """Topics × `count` columns, the most relevant first."""
    return top_columns(relevance(lda), count)


def name_topics(words_by_topic: Sequence[Sequence[str]], given: Sequence[str | None]) -> list[str]:
    """Distinct names. A topic without a `given` one takes its first words that no other took.

    A name does not say one thing twice, as "toilet paper, paper" would.
    """
    names: list[str] = []
    taken: set[str] = set()
    for number, (words, name) in enumerate(zip(words_by_topic, given, strict=True)):
        if name is None:
            chosen: list[str] = []
            for word in sorted(words, key=lambda word: word in taken or _is_hard_to_read(word)):
                if len(chosen) < _WORDS_IN_A_NAME and not any(_overlap(word, w) for w in chosen):
                    chosen.append(word)
            taken.update(chosen)
            name = ", ".join(chosen)
            if name in names or name in given:
                name = f"{name} ({number + 1})"
        names.append(name)
    return names


def _is_hard_to_read(word: str) -> bool:
    """Whether it is a lone Chinese character or a hashtag."""
    return len(word) == 1 or word.startswith("#")


def _overlap(first: str, second: str) -> bool:
    """Whether two terms share a word, or one is the other with an ending."""
    shorter, longer = sorted((first, second), key=len)
    if is_unspaced(shorter[0]):
        return shorter in longer
    if len(shorter) >= _SHARED_START and longer.startswith(shorter):
        return True
    return not set(re.split("[ -]", first)).isdisjoint(re.split("[ -]", second))
