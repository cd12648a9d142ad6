"""One linear model of a blend, with the terms that it reads."""

from typing import Any, NamedTuple

import numpy as np

from gistline.features.counter import TermCounter
from gistline.features.csr import CsrMatrix
from gistline.features.weighting import Weighting
from gistline.models.ngrams.learners import Linear
from gistline.models.ngrams.settings import Settings
from gistline.saving import require
from gistline.text.batch import Batch
from gistline.text.vocabulary import TermIds


class Member(NamedTuple):
    """One model of the blend. Its weights include its share and the calibration."""

    settings: Settings
    counter: TermCounter
    weighting: Weighting
    linear: Linear

    def matrix(self, batch: Batch) -> CsrMatrix:
        """Texts × terms, weighted."""
        return self.weighting.apply(self.counter.count(batch), in_place=True)

    def margins(self, batch: Batch) -> tuple[np.ndarray, TermIds, np.ndarray]:
        """Texts × outputs, the words that were read, and whether each text has any term."""
        found, stream = self.counter.find(batch)
        counts = self.counter.tally(found, stream)
        margins = self.linear.margins(self.weighting.apply(counts, in_place=True))
        return margins, stream, counts.offsets[1:] > counts.offsets[:-1]

    def term(self, column: int) -> str:
        """Character n-grams stand in brackets, to tell them from words."""
        term = self.counter.term(column)
        return f"[{term}]" if self.settings.tokens == "characters" else term

    def to_state(self) -> dict[str, Any]:
        return {
            "settings": self.settings.to_json(),
            "counter": self.counter.to_state(),
            "weighting": self.weighting._asdict(),
            "weights": self.linear.weights.to_state(),
            "bias": self.linear.bias,
        }

    @staticmethod
    def from_state(state: dict[str, Any], outputs: int) -> "Member":
        counter = TermCounter.from_state(state["counter"])
        terms, bias = len(counter.nodes), state["bias"].astype(np.float32)
        require(bias.shape == (outputs,) and np.isfinite(bias).all(), "bias")
        linear = Linear(CsrMatrix.from_state(state["weights"], terms, outputs), bias)
        weighting = Weighting.from_state(state["weighting"], terms)
        return Member(Settings.parse(state["settings"]), counter, weighting, linear)
