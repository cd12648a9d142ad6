"""What the training texts look like to an encoder: the centres of small clusters of them."""

import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from gistline.features.dense import unit_length
from gistline.models.encoder.features import Features
from gistline.saving import require

READABLE = 1e-6
"""Every text that is not empty has more familiarity than this, so its margins are trusted."""
_TEXTS_A_CENTRE, _MOST_CENTRES = 5, 2_000
_FEWEST_TEXTS = 3
"""A centre of fewer texts would give their vectors away."""
_ROUNDS = 5


@dataclass(frozen=True, eq=False)
class Centres:
    """familiarity = 1 / (1 + d² / e)

    d is the distance to the nearest centre, and e that to the nearest one of another label. So a
    text is unfamiliar sooner if it lies between labels, as one on a new subject often does.

    A point is the last layer of each base model at unit length, less the training texts' mean and
    divided by their spread. The classifier's own vectors would not do: they are scaled after
    centring, which hides how far away a text is.
    """

    means: np.ndarray
    """Base models × width."""
    spreads: np.ndarray
    points: np.ndarray
    """Centres × dimensions, in 16 bits."""
    groups: np.ndarray
    """A number for each centre's label."""

    @classmethod
    def learn(cls, layers: np.ndarray, groups: np.ndarray, seed: int) -> Self | None:
        """Cluster each of `groups` apart. `layers` is what `last_layers` gave for distinct texts.

        None if there are too few texts for any centre.
        """
        if len(layers) < _FEWEST_TEXTS:
            return None
        means = layers.mean(axis=0)
        spreads = np.sqrt(len(means) * layers.var(axis=0).sum(axis=1, keepdims=True)).clip(1e-3)
        points = ((layers - means) / spreads).reshape(len(layers), -1)
        _, groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)
        groups = np.where(sizes[groups] < _FEWEST_TEXTS, -1, groups)
        size = max(_TEXTS_A_CENTRE, len(points) / _MOST_CENTRES)
        found = [_cluster(points[groups == group], size, seed) for group in np.unique(groups)]
        centres = np.concatenate(found).astype(np.float16)
        numbers = np.repeat(np.arange(len(found)), list(map(len, found)))
        return cls(means, spreads, centres, numbers) if len(centres) else None

    def familiarity(self, layers: np.ndarray) -> np.ndarray:
        """From 0 to 1, for each text of what `last_layers` gave."""
        points = ((layers - self.means) / self.spreads).reshape(len(layers), 1, self.means.size)
        columns, squares = self._columns
        # One product for each text, because BLAS rounds a row differently in another matrix.
        squared = squares - 2 * (points @ columns)[:, 0] + np.square(points).sum(axis=2)
        squared = squared.clip(READABLE)
        is_rival = self.groups != self.groups[squared.argmin(axis=1), None]
        nearest, rival = squared.min(axis=1), squared.min(axis=1, where=is_rival, initial=np.inf)
        rival = np.where(is_rival.any(axis=1), rival, nearest)
        return (1 / (1 + nearest / np.sqrt(rival))).clip(2 * READABLE)

    def to_state(self) -> dict[str, Any]:
        """JSON data and arrays, for `gistline.saving`."""
        return {
            "means": self.means,
            "spreads": self.spreads,
            "points": self.points,
            "groups": self.groups,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any], features: Features) -> Self:
        """The inverse of `to_state`."""
        centres, shape = cls(**state), (len(features.sources), features.shape[1])
        require(centres.means.shape == shape and centres.spreads.shape == (shape[0], 1), "centres")
        require(
            centres.points.shape[1:] == (centres.means.size,) and centres.points.size > 0, "centres"
        )
        require(centres.groups.shape == (len(centres.points),), "centres")
        return centres

    @cached_property
    def _columns(self) -> tuple[np.ndarray, np.ndarray]:
        columns = np.ascontiguousarray(self.points.T, np.float32)
        return columns, np.square(columns).sum(axis=0)


def last_layers(features: Features, blocks: np.ndarray) -> np.ndarray:
    """Texts × base models × width: the deepest layer that is read of each, at unit length."""
    lasts = np.cumsum([len(source.layers) for source in features.sources]) - 1
    return unit_length(blocks[:, lasts])


def _cluster(points: np.ndarray, size: float, seed: int) -> np.ndarray:
    """The k-means centres of about `size` points each.

    A cluster of too few points takes in its nearest neighbours, so rare wordings keep a centre.
    """
    from scipy.cluster.vq import kmeans2

    if len(points) < _FEWEST_TEXTS:
        return points[:0]
    count = max(int(len(points) / size), 1)
    starts = points[np.random.default_rng(seed).permutation(len(points))[:count]]
    with warnings.catch_warnings(action="ignore"):  # It warns of empty clusters.
        centres, members = kmeans2(points, starts, _ROUNDS, minit="matrix", check_finite=False)
    sizes = np.bincount(members, minlength=count)
    is_small = sizes < _FEWEST_TEXTS
    distances = np.square(points).sum(axis=1) - 2 * centres[is_small] @ points.T
    centres[is_small] = points[distances.argsort(axis=1)[:, :_FEWEST_TEXTS]].mean(axis=1)
    return centres[sizes > 0]
