"""The evidence behind one score."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from gistline.display import explanation_html


class Evidence(NamedTuple):
    """One occurrence of a term, at `text[start:end]`. A positive weight speaks for the label."""

    term: str
    start: int
    end: int
    weight: float


@dataclass(frozen=True)
class Explanation:
    """`bias` and the weights of `evidence` add up to `margin`, from which `score` follows."""

    text: str
    label: str
    score: float
    margin: float
    bias: float
    evidence: list[Evidence]
    """The strongest first."""

    def to_json(self) -> dict[str, Any]:
        """The same fields as JSON data."""
        return vars(self) | {"evidence": [item._asdict() for item in self.evidence]}

    def character_weights(self) -> np.ndarray:
        """For each character of the text, its part of the evidence, for highlighting."""
        weights = np.zeros(len(self.text))
        for _, start, end, weight in self.evidence:
            weights[start:end] += weight / max(end - start, 1)
        return weights

    def _repr_html_(self) -> str:
        return explanation_html(self)
