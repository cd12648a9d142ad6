"""The cut-off from which a classifier's labels are right as often as the user asks."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from gistline.classify.intervals import wilson_interval
from gistline.saving import require

_MOST_CUT_OFFS = 400
_STANDARD_ERRORS = 1.0
"""The best of many cut-offs looks better than it is, so it has to pass by this margin."""


class CutOff(NamedTuple):
    """A least score, and what it did on held-out texts."""

    score: float
    kept: float
    """The share of the texts that keep a label."""
    precision: float
    """The share of the kept labels that are right."""


@dataclass(frozen=True, eq=False)
class PrecisionCurve:
    """What some cut-offs, in ascending order, keep of a classifier's held-out answers."""

    scores: np.ndarray
    kept: np.ndarray
    """The share of the texts that have a label with at least each score."""
    answers: np.ndarray
    """How many predicted labels have at least each score."""
    right: np.ndarray
    """How many of those are right."""

    @classmethod
    def of(cls, scores: np.ndarray, chosen: np.ndarray, right: np.ndarray) -> Self:
        """Each is texts × labels: probabilities, what was predicted, and what is right."""
        every = np.sort(scores[chosen])
        cut_offs = np.unique(every[:: len(every) // _MOST_CUT_OFFS + 1])

        def reaching(values: np.ndarray) -> np.ndarray:
            return len(values) - np.sort(values).searchsorted(cut_offs)

        kept = reaching(scores.max(axis=1, where=chosen, initial=-1)) / max(len(scores), 1)
        return cls(cut_offs, kept, reaching(every), reaching(scores[chosen & right]))

    @property
    def assured(self) -> np.ndarray:
        """The precision of each cut-off, less the margin for chance."""
        return wilson_interval(self.right / self.answers, self.answers, _STANDARD_ERRORS)[0]

    def cut_off(self, precision: float) -> CutOff | None:
        """The lowest cut-off that assures `precision`, or None if there is none."""
        for place in np.flatnonzero(self.assured >= precision)[:1]:
            reached = self.right[place] / self.answers[place]
            # If every held-out answer may stay, so may one that scores a little lower.
            score = float(self.scores[place]) if place else 0.0
            return CutOff(score, float(self.kept[place]), float(reached))
        return None

    def to_state(self) -> dict[str, Any]:
        """JSON data and arrays, for `gistline.saving`."""
        return dict(vars(self))

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        """The inverse of `to_state`."""
        curve = cls(**state)
        require({part.shape for part in state.values()} == {(len(curve.scores),)}, "cut-offs")
        require(((curve.answers > 0) & (curve.right <= curve.answers)).all(), "cut-offs")
        return curve
