"""A transformer as a function from texts to vectors."""

import hashlib
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol, Self

import numpy as np

from gistline.extras import require_extra
from gistline.models.encoder.pieces import Window, WordPieces
from gistline.models.encoder.weights import WORD_TABLE, Weights, first_position
from gistline.models.neural.spec import Precision
from gistline.saving import require

_TEXTS_AT_ONCE = 1_000
_FINGERPRINTED = 1_024
"""Of each array's numbers."""


class Backend(Protocol):
    """Runs a transformer. Pieces, windows and pooling are decided before it is called."""

    def pool(self, windows: Sequence[Window], layers: Sequence[int]) -> np.ndarray:
        """Windows × layers × width: each window's shares times its states after `layers`."""


@dataclass(frozen=True, eq=False)
class Encoder:
    """A base model. It can be pickled, shared by threads and used after a fork."""

    name: str
    pieces: WordPieces
    weights: Weights
    precision: Precision = "auto"
    """What torch computes in."""

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """Texts × width: the model's own sentence vectors, not scaled to unit length."""
        return self.pool(self.pieces.split(texts), [self.weights.depth])[:, 0]

    def pool(self, sequences: Sequence[np.ndarray], layers: Sequence[int]) -> np.ndarray:
        """Texts × layers × width, from each text's piece ids. Layers count from 1."""
        vectors = np.zeros((len(sequences), len(layers), self.weights.width), np.float32)
        for start in range(0, len(sequences), _TEXTS_AT_ONCE):
            windows = self.pieces.windows(sequences[start : start + _TEXTS_AT_ONCE])
            windows = [window for window in windows if len(window.ids)]
            for window, pooled in zip(windows, self.backend.pool(windows, layers), strict=True):
                vectors[start + window.text] += pooled
        return vectors

    def quantized(self) -> Self:
        """With 8-bit weights, if it is BERT-like and no other precision was asked for."""
        return replace(self, weights=self.weights.quantized()) if self.precision == "auto" else self

    @cached_property
    def fingerprint(self) -> bytes:
        """The same for two encoders that give the same vectors, such as two loads of one model."""
        digest = hashlib.sha256(repr((self.pieces.conventions, self.precision)).encode())
        for name in sorted(self.weights.arrays):
            digest.update(self.weights.arrays[name].ravel()[:_FINGERPRINTED].tobytes())
        return digest.digest()

    @cached_property
    def backend(self) -> Backend:
        """ONNX Runtime for 8-bit weights on a CPU, and torch for everything else."""
        if self.weights.scales and not uses_gpu():
            from gistline.models.encoder.onnx_backend import OnnxBackend

            return OnnxBackend(self.weights)
        require_extra("neural", f"The base model {self.name}")
        from gistline.models.encoder.torch_backend import TorchBackend

        return TorchBackend.from_weights(self.weights, self.precision)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.name, self.pieces, self.weights, self.precision)

    def to_state(self) -> dict[str, Any]:
        """JSON data and arrays, for `gistline.saving`."""
        return {
            "name": self.name,
            "pieces": self.pieces.to_state(),
            "weights": self.weights.to_state(),
            "precision": self.precision,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        """The inverse of `to_state`."""
        pieces = WordPieces.from_state(state["pieces"])
        weights = Weights.from_state(state["weights"])
        if weights.scales:
            positions = weights.config["max_position_embeddings"] - first_position(weights.config)
            require(pieces.conventions.length_limit <= positions, "length limit")
            require(pieces.vocabulary_size <= len(weights.arrays[WORD_TABLE]), "tokenizer")
        else:
            require_extra("neural", f"The base model {state['name']}")
        return cls(state["name"], pieces, weights, state["precision"])


def uses_gpu() -> bool:
    """Whether `spacy.require_gpu` was called, which cannot be so if thinc was never imported."""
    thinc = sys.modules.get("thinc.api")
    return thinc is not None and thinc.get_current_ops().device_type == "gpu"
