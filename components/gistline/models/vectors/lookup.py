"""Texts to rows of a vector table."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from gistline.classify.familiarity import content_flags, known_shares
from gistline.models.vectors.table import WordVectors, unit_length
from gistline.text.batch import Batch
from gistline.text.view import View
from gistline.text.vocabulary import Vocabulary


class Reading(NamedTuple):
    """Text `i` owns `rows[offsets[i]:offsets[i + 1]]`. An unknown word has a negative row."""

    rows: np.ndarray
    offsets: np.ndarray
    known_shares: np.ndarray

    def sequences(self) -> list[np.ndarray]:
        return np.split(self.rows, self.offsets[1:-1])[: len(self.known_shares)]


class Lookup:
    def __init__(self, vectors: WordVectors, view: View) -> None:
        self.vectors = vectors
        self.view = view
        self._vocabulary = Vocabulary(view, list(vectors.rows))
        self._is_content = content_flags(self._vocabulary)

    def read(self, batch: Batch) -> Reading:
        stream = self._vocabulary.encode(batch).without_dropped()
        return Reading(*stream, known_shares(stream, self._is_content))

    def mean_vectors(self, reading: Reading) -> np.ndarray:
        """Texts × dimensions: the mean of each text's known words, scaled to unit length."""
        weights = (reading.rows >= 0).astype(np.float32)
        shape = len(reading.known_shares), len(self.vectors.words)
        counts = csr_array((weights, np.maximum(reading.rows, 0), reading.offsets), shape)
        return unit_length(counts @ self.vectors.matrix)
