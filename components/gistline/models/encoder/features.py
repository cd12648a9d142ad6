"""What a linear head reads: the pooled states of chosen layers of one or two base models."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self
from weakref import WeakKeyDictionary

import numpy as np

from gistline.features.dense import unit_length
from gistline.models.encoder.encoder import Encoder
from gistline.models.encoder.pieces import both_ends
from gistline.saving import require
from gistline.text.batch import Batch

_OPENING_SHARE = 1 / 3
"""Of a text that is cut. Its close says more."""

_Pooled = dict[tuple[bytes, int], dict[bytes, np.ndarray]]
"""For an encoder's fingerprint and a layer, the vector of each sequence of ids."""
_POOLED: WeakKeyDictionary[Batch, _Pooled] = WeakKeyDictionary()


class Source(NamedTuple):
    """A base model, and the layers that are read from it."""

    encoder: Encoder
    layers: tuple[int, ...]

    def pool(self, sequences: Sequence[np.ndarray], known: _Pooled) -> np.ndarray:
        """Texts × layers × width. Each distinct sequence that `known` lacks is added to it."""
        tables = [known.setdefault((self.encoder.fingerprint, layer), {}) for layer in self.layers]
        keys = [ids.tobytes() for ids in sequences]
        pairs = zip(keys, sequences, strict=True)
        new = {key: ids for key, ids in pairs if any(key not in table for table in tables)}
        pooled = self.encoder.pool(list(new.values()), self.layers)
        for place, table in enumerate(tables):
            table.update(zip(new, pooled[:, place], strict=True))
        vectors = np.array([[table[key] for table in tables] for key in keys], np.float32)
        return vectors.reshape(len(keys), *pooled.shape[1:])


@dataclass(frozen=True, eq=False)
class Features:
    """A block is the vector of one layer. The base models are equally wide."""

    sources: tuple[Source, ...]
    max_pieces: int | None = None
    """Only the two ends of a longer text are read."""
    centres: np.ndarray | None = None
    """Blocks × width. If given, each block is centred and then scaled to unit length."""

    @classmethod
    def last_layer(cls, encoder: Encoder, centres: np.ndarray | None = None) -> Self:
        """The base model's own vector of the whole text."""
        return cls((Source(encoder, (encoder.weights.depth,)),), None, centres)

    @property
    def shape(self) -> tuple[int, int]:
        """The number of blocks, and their width."""
        return sum(len(layers) for _, layers in self.sources), self.sources[0].encoder.weights.width

    def split(self, texts: Sequence[str]) -> list[list[np.ndarray]]:
        """For each source, the ids of the pieces that it reads of each text."""
        return [list(map(self.cut, encoder.pieces.split(texts))) for encoder, _ in self.sources]

    def cut(self, sequence: np.ndarray) -> np.ndarray:
        """The part of a text's pieces that is read."""
        return both_ends(sequence, self.max_pieces or len(sequence), _OPENING_SHARE)

    def encode(self, batch: Batch) -> np.ndarray:
        """Texts × blocks × width. What another reader of `batch` has encoded is used again."""
        return self.blocks(self.split(batch.texts), batch)

    def blocks(
        self, sequences: Sequence[Sequence[np.ndarray]], batch: Batch | None = None
    ) -> np.ndarray:
        """Texts × blocks × width, from what `split` gave. They are kept while `batch` lives."""
        known = {} if batch is None else _POOLED.setdefault(batch, {})
        pairs = zip(self.sources, sequences, strict=True)
        return np.concatenate([source.pool(ids, known) for source, ids in pairs], axis=1)

    def vectors(self, blocks: np.ndarray) -> np.ndarray:
        """Texts × dimensions, as the head reads them."""
        if self.centres is not None:
            blocks = unit_length(blocks - self.centres)
        return blocks.reshape(len(blocks), blocks.shape[1] * blocks.shape[2])

    def only(self, chosen: Sequence[int], centres: np.ndarray) -> Self:
        """The `chosen` blocks, in their order here. A source without any is dropped."""
        is_chosen = iter(np.isin(np.arange(self.shape[0]), chosen))
        sources = [
            Source(encoder, tuple(layer for layer in layers if next(is_chosen)))
            for encoder, layers in self.sources
        ]
        return replace(self, sources=tuple(s for s in sources if s.layers), centres=centres)

    def describe(self) -> str:
        """Such as "intfloat/e5-small-v2 (layers 6, 9, 12)"."""
        return " and ".join(
            f"{encoder.name} (layer{'s' * (len(layers) > 1)} {', '.join(map(str, layers))})"
            for encoder, layers in self.sources
        )

    def to_state(self) -> dict[str, Any]:
        """JSON data and arrays, for `gistline.saving`."""
        sources = [{"encoder": e.to_state(), "layers": layers} for e, layers in self.sources]
        return vars(self) | {"sources": sources}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        """The inverse of `to_state`."""
        sources = tuple(
            Source(Encoder.from_state(source["encoder"]), tuple(map(int, source["layers"])))
            for source in state["sources"]
        )
        features = cls(sources, state["max_pieces"], state["centres"])
        for encoder, layers in sources:
            require(0 < min(layers) <= max(layers) <= encoder.weights.depth, "layers")
            require(encoder.weights.width == features.shape[1], "width")
        require(features.centres is None or features.centres.shape == features.shape, "centres")
        require(features.max_pieces is None or features.max_pieces > 0, "max_pieces")
        return features
