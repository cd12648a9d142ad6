"""A table of word vectors, and the questions that can be asked of it."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gistline.errors import GistlineError
from gistline.features.dense import unit_length
from gistline.text.cleaning import fold


@dataclass(frozen=True, eq=False)
class WordVectors:
    """A vector for each word, whatever its case or width."""

    words: list[str]
    """As spelled at their source, commonest first. No two fold to the same word."""
    matrix: np.ndarray
    """Words × dimensions."""
    aliases: Sequence[tuple[str, int]] = ()
    """More words, folded, each with the row that it shares."""

    @classmethod
    def distinct(cls, words: Sequence[str], matrix: np.ndarray) -> "WordVectors":
        """Of spellings that differ only in case or width, the first is kept."""
        firsts: dict[str, int] = {}
        for row, word in enumerate(words):
            firsts.setdefault(fold(word), row)
        rows = [row for word, row in firsts.items() if word]
        return cls([words[row] for row in rows], np.asarray(matrix[rows], np.float32))

    @cached_property
    def rows(self) -> dict[str, int]:
        """The row of each folded word."""
        return {fold(word): row for row, word in enumerate(self.words)} | dict(self.aliases)

    @cached_property
    def checksum(self) -> int:
        """Tells this table from another."""
        return zlib.crc32(np.ascontiguousarray(self.matrix).data)

    def similarity(self, first: str, second: str) -> float:
        """The cosine of the two words' vectors."""
        return float(self._units[self._row(first)] @ self._units[self._row(second)])

    def neighbours(
        self, like: Sequence[str], unlike: Sequence[str] = (), count: int = 10
    ) -> list[tuple[str, float]]:
        """The other words nearest to the sum of `like` less `unlike`, with their cosines."""
        added, taken = ([self._row(word) for word in words] for words in (like, unlike))
        target = self._units[added].sum(axis=0) - self._units[taken].sum(axis=0)
        cosines = self._units @ unit_length(target)
        ranked = np.argsort(-cosines, kind="stable")[: count + len(added) + len(taken)].tolist()
        others = [row for row in ranked if row not in added + taken]
        return [(self.words[row], float(cosines[row])) for row in others[:count]]

    def analogy(self, a: str, b: str, c: str, count: int = 10) -> list[tuple[str, float]]:
        """`a` is to `b` as `c` is to what?"""
        return self.neighbours([b, c], [a], count)

    def odd_one_out(self, words: Sequence[str]) -> str:
        """The word that is furthest from the mean of them all."""
        if len(words) < 3:
            raise GistlineError("Finding the odd one out takes three words or more. Add some.")
        units = self._units[[self._row(word) for word in words]]
        return words[int(np.argmin(units @ units.mean(axis=0)))]

    @cached_property
    def _units(self) -> np.ndarray:
        return unit_length(self.matrix)

    def _row(self, word: str) -> int:
        if fold(word) not in self.rows:
            raise GistlineError(
                f'"{word}" is not among the {len(self.words):,} words that have a vector. '
                "Try a commoner word."
            )
        return self.rows[fold(word)]
