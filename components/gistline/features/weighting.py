"""Turns counts into the values that a learner sees: value = tf(count) × scale, row by row."""

from typing import Any, NamedTuple, get_args

import numpy as np

from gistline.features.csr import CsrMatrix
from gistline.features.settings import TermFrequency
from gistline.native.compiling import kernel
from gistline.saving import require

_TERM_FREQUENCIES = get_args(TermFrequency)
_COUNT, _PRESENCE, _LOG = range(3)
_LOGS = (1 + np.log(np.maximum(np.arange(256), 1))).astype(np.float32)


class Weighting(NamedTuple):
    """The term frequency function, the scale of each column, and whether rows get unit length."""

    tf: str
    scales: np.ndarray
    """float32, for each column: idf, label weighting and column scaling multiplied together."""
    scale_rows: bool

    def apply(self, counts: CsrMatrix, in_place: bool = False) -> CsrMatrix:
        """The weighted values of `counts`."""
        values = counts.values if in_place else np.empty_like(counts.values)
        _weigh(*counts[:3], _TERM_FREQUENCIES.index(self.tf), self.scales, self.scale_rows, values)
        return CsrMatrix(counts.offsets, counts.columns, values, counts.width)

    @staticmethod
    def from_state(state: dict[str, Any], width: int) -> "Weighting":
        scales = state["scales"].astype(np.float32)
        require(scales.shape == (width,) and np.isfinite(scales).all(), "scales")
        require(state["tf"] in _TERM_FREQUENCIES, "tf")
        return Weighting(state["tf"], scales, bool(state["scale_rows"]))


def idf(form: str, doc_freq: np.ndarray, texts: int) -> np.ndarray:
    """The inverse document frequency of terms that occur in `doc_freq` of the `texts`."""
    if form == "smooth":  # scikit-learn's
        return np.log((1 + texts) / (1 + doc_freq)) + 1
    if form == "none":
        return np.ones(len(doc_freq))
    return texts / doc_freq if form == "ratio" else np.log(texts / doc_freq)


@kernel
def _weigh(
    offsets: np.ndarray,
    columns: np.ndarray,
    counts: np.ndarray,
    tf: int,
    scales: np.ndarray,
    scale_rows: bool,
    values: np.ndarray,
) -> None:
    for row in range(len(offsets) - 1):
        entries = range(np.uint64(offsets[row]), np.uint64(offsets[row + 1]))
        squares = 0.0
        for i in entries:
            value = np.float32(1) if tf == _PRESENCE else counts[i]
            if tf == _LOG:
                value = _LOGS[np.uint8(value)] if value < 256 else np.float32(1) + np.log(value)
            values[i] = value = value * scales[columns[i]]
            squares += value * value
        if scale_rows and squares > 0:
            factor = np.float32(1 / np.sqrt(squares))
            for i in entries:
                values[i] *= factor
