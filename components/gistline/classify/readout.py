"""The last step of every dense model: margins to calibrated scores, and scores to labels."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from gistline.classify.calibration import calibrate, probabilities
from gistline.classify.decision import Decision, learn_decision
from gistline.classify.familiarity import pull_to_base
from gistline.classify.targets import Targets
from gistline.saving import require


@dataclass(frozen=True)
class Readout:
    slope: float
    shift: float
    base_margins: np.ndarray
    """What a text scores when the model knows none of its words."""
    enough_known: float
    """The share of known words from which a text is fully trusted."""
    decision: Decision
    loss: float
    """The mean log loss of a held-out text."""

    @classmethod
    def learn(
        cls, margins: np.ndarray, held_out: Targets, whole: Targets, enough_known: float
    ) -> Self:
        """`margins` are those of the `held_out` texts, from a model that did not train on them."""
        calibration = calibrate([margins], held_out)
        scores = probabilities(calibration.apply([margins]), whole.multilabel)
        return cls(
            float(calibration.slopes[0]),
            calibration.shift,
            whole.base_margins().astype(np.float32),
            enough_known,
            learn_decision(scores, held_out),
            float(calibration.loss),
        )

    @property
    def outputs(self) -> int:
        return len(self.base_margins)

    def scores(self, margins: np.ndarray, known_shares: np.ndarray) -> np.ndarray:
        margins = self.slope * margins + self.shift
        pull_to_base(margins, known_shares, self.enough_known, self.base_margins)
        return probabilities(margins, self.decision.multilabel)

    def to_state(self) -> dict[str, Any]:
        return vars(self) | {"decision": self.decision.to_state()}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        readout = replace(cls(**state), decision=Decision.from_state(state["decision"]))
        labels = len(readout.decision.labels)
        is_binary = labels == 2 and not readout.decision.multilabel
        require(readout.outputs == labels - is_binary, "labels")
        return readout
