"""The fitted classifier: a blend of linear models, which is itself linear in its terms."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from gistline.classify.calibration import Tail, probabilities
from gistline.classify.decision import Decision
from gistline.classify.familiarity import content_flags, known_shares, pull_to_base
from gistline.features.counter import TermCounter
from gistline.features.rows import Rows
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

    def matrix(self, batch: Batch) -> Rows:
        return self.weighting.apply(self.counter.count(batch), in_place=True)

    def margins(self, batch: Batch) -> tuple[np.ndarray, TermIds]:
        """Texts × outputs, and the terms that were read."""
        found, stream = self.counter.find(batch)
        counts = self.counter.tally(found, stream)
        return self.linear.margins(self.weighting.apply(counts, in_place=True)), stream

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
        linear = Linear(Rows.from_state(state["weights"], terms, outputs), bias)
        weighting = Weighting.from_state(state["weighting"], terms)
        return Member(Settings.parse(state["settings"]), counter, weighting, linear)


class Scored(NamedTuple):
    scores: np.ndarray
    """Texts × labels."""
    known_shares: np.ndarray
    """The share of each text's words that the model knows."""


@dataclass(frozen=True, eq=False)
class Classifier:
    """margin = trust × Σ members' margins + (1 − trust) × base margin; see `familiarity`."""

    members: tuple[Member, ...]
    decision: Decision
    tail: Tail
    base_margins: np.ndarray
    enough_share: float
    validation: dict[str, float]
    """What was measured on held-out training texts: "texts", "loss" and "score"."""

    def score(self, batch: Batch) -> Scored:
        margins, shares = self.margins(batch)
        return Scored(self.probabilities(margins), shares)

    def probabilities(self, margins: np.ndarray) -> np.ndarray:
        return probabilities(self.tail.bend(margins), self.decision.multilabel)

    def margins(self, batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        """Texts × outputs, and each text's share of known words."""
        first, *others = self.members
        margins, stream = first.margins(batch)
        for member in others:
            margins += member.margins(batch)[0]
        shares = known_shares(stream, self._content_flags)
        pull_to_base(margins, shares, self.enough_share, self.base_margins)
        return margins, shares

    @cached_property
    def terms(self) -> list[str]:
        """The members' terms, one list after another."""
        members = self.members
        return [own.term(column) for own in members for column in range(len(own.counter.nodes))]

    def to_state(self) -> dict[str, Any]:
        return {
            "members": [member.to_state() for member in self.members],
            "decision": self.decision.to_state(),
            "tail": self.tail,
            "base_margins": self.base_margins,
            "enough_share": self.enough_share,
            "validation": self.validation,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        decision = Decision.from_state(state["decision"])
        outputs = len(decision.labels) - (len(decision.labels) == 2 and not decision.multilabel)
        members = tuple(Member.from_state(member, outputs) for member in state["members"])
        base_margins = state["base_margins"].astype(np.float32)
        require(len(members) > 0 and base_margins.shape == (outputs,), "classifier")
        require(np.isfinite(base_margins).all() and 0 <= state["enough_share"] <= 1, "base rate")
        tail = Tail(*map(float, state["tail"]))
        require(np.isfinite(tail).all() and tail.steepening >= 0, "tail")
        return cls(
            members, decision, tail, base_margins, state["enough_share"], state["validation"]
        )

    @cached_property
    def _content_flags(self) -> np.ndarray:
        return content_flags(self.members[0].counter.vocabulary)
