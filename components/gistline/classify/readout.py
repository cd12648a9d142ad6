"""The last step of every classifier: margins to calibrated scores, and scores to labels."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from gistline.classify.calibration import Tail, calibrate_with_tail, probabilities
from gistline.classify.decision import Decision, learn_decision
from gistline.classify.familiarity import least_familiar, scale_and_pull
from gistline.classify.metrics import micro_f1
from gistline.classify.precision import PrecisionCurve
from gistline.classify.targets import Targets
from gistline.saving import require

FEWEST_TO_CALIBRATE = 30


@dataclass(frozen=True)
class Readout:
    """score = link(tail(trust × (slope × margin + shift) + (1 − trust) × base margin))

    The link is a sigmoid or a softmax. For trust, see `familiarity`.
    """

    decision: Decision
    base_margins: np.ndarray
    """What a text scores when the model knows none of its words."""
    validation: dict[str, float]
    """What was measured on held-out training texts: "texts", "loss" and "score".

    It is empty if there were none, or if they were not an unbiased sample.
    """
    enough_known: float = 0.0
    """The share of known words from which a text is fully trusted."""
    slope: float = 1.0
    shift: float = 0.0
    tail: Tail = Tail()  # noqa: RUF009  (a tuple is immutable)
    least_familiar: float = 0.0
    """A text with less familiarity than this is marked as unfamiliar."""
    precisions: PrecisionCurve | None = None
    """None if no texts were held out, or if the pipeline has format 1."""

    @classmethod
    def learn(cls, margins: np.ndarray, held_out: Targets, whole: Targets, enough: float) -> Self:
        """`margins` are those of the `held_out` texts, from a model that did not train on them.

        Texts that were picked for being hard are left out, unless too few others remain.
        """
        fair = np.flatnonzero(~held_out.is_picked)
        if FEWEST_TO_CALIBRATE <= len(fair) < len(held_out):
            margins, held_out = margins[fair], held_out.take(fair)
        calibration = calibrate_with_tail(margins, held_out)
        scores = probabilities(calibration.apply([margins]), whole.multilabel)
        decision = learn_decision(scores, held_out)
        chosen = decision.choose(scores)
        score = micro_f1(chosen, held_out)
        validation = {"texts": len(held_out), "loss": float(calibration.loss), "score": score}
        (slope,), shift, _, tail = calibration
        base_margins = tail.unbend(whole.base_margins())
        curve = PrecisionCurve.of(scores, chosen & held_out.known(), held_out.dense())
        readout = cls(decision, base_margins, {}, enough, float(slope), shift, tail)
        if held_out.is_picked.any():
            return readout
        return replace(readout, validation=validation, precisions=curve)

    def familiar_with(self, held_out: np.ndarray) -> Self:
        """Set `least_familiar` from the familiarity of texts that the model did not learn from."""
        return replace(self, least_familiar=least_familiar(held_out))

    @property
    def outputs(self) -> int:
        """How many margins a text has: one for each label, or one for two exclusive labels."""
        return len(self.base_margins)

    def scores(self, margins: np.ndarray, known_shares: np.ndarray) -> np.ndarray:
        """Texts × labels. `margins` is overwritten with the margins that the tail then bends."""
        scale_and_pull(
            margins, self.slope, self.shift, known_shares, self.enough_known, self.base_margins
        )
        return probabilities(self.tail.bend(margins), self.decision.multilabel)

    def to_state(self) -> dict[str, Any]:
        """JSON data and arrays, for `gistline.saving`."""
        precisions = self.precisions and self.precisions.to_state()
        return vars(self) | {"decision": self.decision.to_state(), "precisions": precisions}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        """The inverse of `to_state`."""
        decision, base = Decision.from_state(state["decision"]), state["base_margins"].astype("f")
        enough, slope, shift = (float(state[name]) for name in ("enough_known", "slope", "shift"))
        tail = Tail(*map(float, state["tail"]))
        is_binary = len(decision.labels) == 2 and not decision.multilabel
        require(base.shape == (len(decision.labels) - is_binary,), "number of outputs")
        require(np.isfinite([*base, *tail, slope, shift]).all(), "calibration")
        require(tail.steepening >= 0 and 0 <= enough <= 1, "calibration")
        least = float(state["least_familiar"])
        curve = state["precisions"] and PrecisionCurve.from_state(state["precisions"])
        return cls(decision, base, state["validation"], enough, slope, shift, tail, least, curve)
