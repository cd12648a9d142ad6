"""Texts to a matrix of term counts: the one route that fitting and prediction both take."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np

from gistline.features.collocations import in_best_bigrams
from gistline.features.csr import CsrMatrix, stack
from gistline.features.ngrams import ROOT, Ngrams, learn_ngrams, tally
from gistline.native.compiling import kernel
from gistline.native.threads import in_parallel, in_parallel_lazily
from gistline.saving import require
from gistline.text.batch import Batch
from gistline.text.view import View
from gistline.text.vocabulary import DROPPED, UNKNOWN, TermIds, Vocabulary, learn_vocabulary

UNKNOWN_TERM = "[unknown]"


@dataclass(frozen=True, eq=False)
class TermCounter:
    """Counts a fixed list of n-grams, one for each column."""

    vocabulary: Vocabulary
    ngrams: Ngrams
    nodes: np.ndarray
    """The trie node of each column, ascending. A node past the trie's end counts unknown words."""
    collocations: int = 0
    """If set, a text's bigrams count only if they are among its best so many by chi-square."""
    phrases: bool = False
    """Whether a bigram replaces its words, and needs them side by side with nothing dropped."""

    def count(self, batch: Batch) -> CsrMatrix:
        """Texts × terms: how often each term occurs."""
        return self.tally(*self.find(batch))

    def count_all(self, batches: Sequence[Batch], narrow: bool = False) -> CsrMatrix:
        """`count` for many batches, on every core. For `narrow`, see `CsrMatrix.narrowed`."""
        count = (lambda batch: self.count(batch).narrowed()) if narrow else self.count
        return stack(in_parallel_lazily(count, batches), len(batches))

    def find(self, batch: Batch) -> tuple[np.ndarray, TermIds]:
        """The n-grams to count, laid out as by `Ngrams.find`, and the stream of words."""
        tokens = self.vocabulary.encode(batch)
        stream = tokens if self.phrases else tokens.without_dropped()
        found = self.ngrams.find(stream)
        if self.phrases and len(found) > 1:
            _replace_words_by_phrases(found[0], found[1], self._columns)
        if self.collocations and len(found) > 1:
            found[1, ~self._in_best_bigrams(batch, tokens, stream)] = UNKNOWN
        if self.counts_unknown:
            found[0, self.columns_of(stream.ids) < 0] = len(self.ngrams)
        return found, stream

    def tally(self, found: np.ndarray, stream: TermIds) -> CsrMatrix:
        """The counts of what `find` found."""
        return tally(found, stream.offsets, self._columns, len(self.nodes))

    def columns_of(self, found: np.ndarray) -> np.ndarray:
        """The column of each node, or -1."""
        return self._columns[np.maximum(found, -1)]

    def keep(self, columns: np.ndarray) -> Self:
        """A counter of the ascending `columns` alone. Words that they do not use are dropped."""
        nodes = self.nodes[columns]
        ngrams, kept = self.ngrams.keep(nodes[nodes < len(self.ngrams)])
        words = [self.vocabulary.words[node] for node in kept[ngrams.parents == ROOT].tolist()]
        vocabulary = Vocabulary(self.vocabulary.view, words)
        return replace(self, vocabulary=vocabulary, ngrams=ngrams, nodes=kept.searchsorted(nodes))

    def pruned(self) -> Self:
        """The same columns, without the words that none of them uses."""
        return self.keep(np.arange(len(self.nodes)))

    @cached_property
    def counts_unknown(self) -> bool:
        """Whether the last column is the number of unknown words."""
        return bool(len(self.nodes) and self.nodes[-1] == len(self.ngrams))

    @cached_property
    def lengths(self) -> np.ndarray:
        """The number of words in each column's n-gram; 0 for the unknown-word count."""
        return np.append(self.ngrams.lengths, 0)[self.nodes]

    @cached_property
    def terms(self) -> list[str]:
        """Each column's `term`."""
        words, joint = self.vocabulary.words, self._joint
        spellings = list(words)
        parents, lasts = (
            side[len(words) :].tolist() for side in (self.ngrams.parents, self.ngrams.words)
        )
        for parent, last in zip(parents, lasts, strict=True):
            spellings.append(spellings[parent] + joint + words[last])
        spellings.append(UNKNOWN_TERM)
        return [spellings[node] for node in self.nodes.tolist()]

    def term(self, column: int) -> str:
        """The spelling of one column's n-gram."""
        if self.nodes[column] == len(self.ngrams):
            return UNKNOWN_TERM
        words = [self.vocabulary.words[word] for word in self.ngrams.spell(self.nodes[column])]
        return self._joint.join(words)

    @property
    def _joint(self) -> str:
        return "" if self.vocabulary.view.tokens == "characters" else " "

    def to_state(self) -> dict[str, Any]:
        is_column = np.zeros(len(self.ngrams) + 1, bool)
        is_column[self.nodes] = True
        return self.vocabulary.to_state() | {
            # Parents ascend, so their steps are small and compress well.
            "parent_steps": np.diff(self.ngrams.parents, prepend=np.int32(0)),
            "last_words": self.ngrams.words,
            "is_column": is_column,
            "collocations": self.collocations,
            "phrases": self.phrases,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        vocabulary = Vocabulary.from_state(state)
        ngrams = Ngrams(np.cumsum(state["parent_steps"]), state["last_words"])
        size, words = len(ngrams), len(vocabulary.words)
        require(ngrams.parents.shape == ngrams.words.shape == (size,), "n-gram lists")
        require(state["is_column"].shape == (size + 1,) and words <= size, "column list")
        require(np.all((ngrams.parents >= ROOT) & (ngrams.parents < np.arange(size))), "n-grams")
        require(np.all(state["parent_steps"][1:] >= 0), "order of n-grams")
        require(np.all((ngrams.words >= 0) & (ngrams.words < words)), "n-gram words")
        nodes = np.flatnonzero(state["is_column"])
        return cls(vocabulary, ngrams, nodes, int(state["collocations"]), state["phrases"])

    @cached_property
    def _columns(self) -> np.ndarray:
        """The column of each trie node, or -1. The last place lets node -1 read as -1 too."""
        columns = np.full(len(self.ngrams) + 2, -1, np.int32)
        columns[self.nodes] = np.arange(len(self.nodes))
        return columns

    def _in_best_bigrams(self, batch: Batch, tokens: TermIds, stream: TermIds) -> np.ndarray:
        # Unknown words weigh on the statistic too, so this needs spellings and not ids.
        view = self.vocabulary.view
        spelled = batch.tokens(view.stream).spell(np.flatnonzero(tokens.ids != DROPPED))
        words = view.terms(spelled)
        texts = (words[start:end] for start, end in pairwise(stream.offsets))
        return np.concatenate([in_best_bigrams(text, self.collocations) for text in texts])


def learn_counter(
    view: View, batches: Sequence[Batch], longest: int, min_count: int, phrases: bool = False
) -> TermCounter:
    """A counter of every n-gram up to `longest` words that occurs at least `min_count` times."""
    vocabulary = learn_vocabulary(view, batches, min_count)

    def encode(batch: Batch) -> TermIds:
        tokens = vocabulary.encode(batch)
        return tokens if phrases else tokens.without_dropped()

    streams = in_parallel(encode, batches) if longest > 1 else []
    ngrams = learn_ngrams(streams, len(vocabulary.words), longest, min_count)
    return TermCounter(vocabulary, ngrams, np.arange(len(ngrams)), phrases=phrases)


@kernel
def _replace_words_by_phrases(words: np.ndarray, pairs: np.ndarray, columns: np.ndarray) -> None:
    """A pair is a phrase if it has a column. Of two that overlap, the left one wins."""
    for i in range(1, len(pairs)):
        if pairs[i] >= 0:
            if columns[pairs[i]] >= 0 and pairs[i - 1] < 0:
                words[i - 1] = words[i] = UNKNOWN
            else:
                pairs[i] = UNKNOWN
