"""Texts to rows of a vector table."""

import logging
from typing import Any, NamedTuple, Self

import numpy as np

from gistline.classify.familiarity import content_flags, enough_share, held_out_shares, known_shares
from gistline.errors import GistlineError
from gistline.features.dense import unit_length
from gistline.models.vectors.table import WordVectors
from gistline.saving import require
from gistline.text.batch import Batch
from gistline.text.corpus import Corpus
from gistline.text.view import View
from gistline.text.vocabulary import Vocabulary

logger = logging.getLogger("gistline")

_POOR_COVERAGE = 0.5
_RARE_DOCS = 2


class Reading(NamedTuple):
    """Text `i` owns `rows[offsets[i]:offsets[i + 1]]`. An unknown word has a negative row."""

    rows: np.ndarray
    offsets: np.ndarray
    known_shares: np.ndarray

    def sequences(self) -> list[np.ndarray]:
        """The rows of each text, as an array of its own."""
        return np.split(self.rows, self.offsets[1:-1])[: len(self.known_shares)]


class Lookup:
    """Word vectors, and the view by which texts are read into them."""

    def __init__(self, vectors: WordVectors, view: View) -> None:
        self.vectors = vectors
        self.view = view
        rows: dict[str, int] = {}
        for word, term in zip(
            vectors.rows, view.normalization.caseless(list(vectors.rows)), strict=True
        ):
            rows.setdefault(term, vectors.rows[word])
        self._vocabulary = Vocabulary(view, list(rows))
        self._is_content = content_flags(self._vocabulary)
        # The last place, which index -1 reads, is that of an unknown word.
        self._rows = np.array([*rows.values(), -1], np.int32)

    def read(self, batch: Batch) -> Reading:
        """The row of each word of the texts."""
        stream = self._vocabulary.encode(batch).without_dropped()
        rows = self._rows[np.maximum(stream.ids, -1)]
        return Reading(rows, stream.offsets, known_shares(stream, self._is_content))

    def mean_vectors(self, reading: Reading) -> np.ndarray:
        """Texts × dimensions: the mean of each text's known words, scaled to unit length."""
        from scipy.sparse import csr_array

        weights = (reading.rows >= 0).astype(np.float32)
        shape = len(reading.known_shares), len(self.vectors.words)
        counts = csr_array((weights, np.maximum(reading.rows, 0), reading.offsets), shape)
        return unit_length(counts @ self.vectors.matrix)

    def held_out_shares(self, corpus: Corpus) -> np.ndarray:
        """The known shares of training texts, as if their rarest words had been given no vector."""
        return held_out_shares(self._vocabulary, corpus, _RARE_DOCS)

    def to_state(self) -> dict[str, Any]:
        table = {name: getattr(self.vectors, name) for name in ("words", "matrix", "aliases")}
        return {"view": self.view.to_json(), "vectors": table}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        vectors = WordVectors(**state["vectors"])
        require(vectors.matrix.shape[:-1] == (len(vectors.words),), "word vectors")
        require(all(0 <= row < len(vectors.words) for _, row in vectors.aliases), "shared rows")
        return cls(vectors, View.from_json(state["view"]))


def enough_known(readings: list[Reading]) -> float:
    """The share of known words that marks an ordinary text. Refuses vectors that fit none."""
    shares = np.concatenate([reading.known_shares for reading in readings])
    if not shares.any():
        raise GistlineError("No word of the texts has a vector. Give vectors of their language.")
    if shares.mean() < _POOR_COVERAGE:
        logger.warning("Only %.0f%% of the texts' words have a vector.", 100 * shares.mean())
    return max(enough_share(shares), 1e-3)
