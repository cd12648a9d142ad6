"""Topics as regions among an encoder's vectors."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from gistline.models.encoder.features import Features
from gistline.models.topics.membership import NO_TOPIC
from gistline.saving import require
from gistline.text.batch import Batch

_TEMPERATURE = 6
"""The discriminant takes a vector's dimensions as independent evidence, so it is far too sure."""


@dataclass(frozen=True, eq=False)
class Clusters:
    """Only sums over many texts are kept, never the vector of one."""

    features: Features
    weights: np.ndarray
    biases: np.ndarray
    """Dimensions × clusters, and one for each cluster: a linear discriminant."""
    centres: np.ndarray
    """Clusters × dimensions, of unit length."""
    least_cosine: float
    """A text that is further than this from its cluster's centre fits no topic."""
    topics: np.ndarray
    """The topic of each cluster. A merged topic has several clusters."""

    def infer(self, batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        """Texts × topics shares, and each text's topic or `NO_TOPIC`."""
        shares, leading = self.assign(self.features.vectors(self.features.encode(batch)))
        is_empty = np.array([not any(map(str.isalpha, text)) for text in batch.texts], bool)
        shares[is_empty], leading[is_empty] = 1 / shares.shape[1], NO_TOPIC
        return shares, leading

    def assign(self, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """As `infer`, from the texts' vectors."""
        # One product for each text, because BLAS rounds a row differently in another matrix.
        margins = (vectors[:, None] @ self.weights)[:, 0] + self.biases
        chances = np.exp((margins - margins.max(axis=1, keepdims=True)) / _TEMPERATURE)
        shares = np.zeros((len(vectors), self.topics.max() + 1), np.float32)
        for cluster, topic in enumerate(self.topics):
            shares[:, topic] += chances[:, cluster]
        nearest = margins.argmax(axis=1)
        is_near = (vectors * self.centres[nearest]).sum(axis=1) >= self.least_cosine
        leading = np.where(is_near, self.topics[nearest], NO_TOPIC)
        return shares / shares.sum(axis=1, keepdims=True), leading

    def renumbered(self, new_topics: np.ndarray) -> Self:
        """With topic `k` turned into topic `new_topics[k]`."""
        return replace(self, topics=new_topics[self.topics])

    def to_state(self) -> dict[str, Any]:
        """JSON data and arrays. See `saving`."""
        return vars(self) | {"features": self.features.to_state()}

    @classmethod
    def from_state(cls, state: dict[str, Any], topics: int) -> Self:
        """The inverse of `to_state`, for a model with this many topics."""
        values: dict[str, Any] = state | {"features": Features.from_state(state["features"])}
        clusters = cls(**values)
        shape = len(clusters.topics), int(np.prod(clusters.features.shape))
        require(clusters.centres.shape == clusters.weights.T.shape == shape, "clusters")
        require(clusters.biases.shape == shape[:1], "clusters' biases")
        require(np.array_equal(np.unique(clusters.topics), np.arange(topics)), "clusters' topics")
        return clusters
