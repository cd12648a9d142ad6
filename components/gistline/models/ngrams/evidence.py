"""What decisions rest on: the n-grams of one text, and each label's strongest terms."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from gistline.classify.familiarity import trust
from gistline.errors import GistlineError
from gistline.features.limits import best
from gistline.models.ngrams.model import Classifier, Member
from gistline.text.batch import Batch
from gistline.text.vocabulary import DROPPED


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
        return vars(self) | {"evidence": [item._asdict() for item in self.evidence]}

    def character_weights(self) -> np.ndarray:
        """For each character of the text, its part of the evidence, for highlighting."""
        weights = np.zeros(len(self.text))
        for _, start, end, weight in self.evidence:
            weights[start:end] += weight / max(end - start, 1)
        return weights


class StrongTerm(NamedTuple):
    term: str
    weight: float
    """For Naive Bayes without calibration, the log of the odds for the label."""


def explain(model: Classifier, batch: Batch, label: str | None = None) -> Explanation:
    """Explain the score of `label` for a batch of one text; by default, the predicted label's."""
    margins, shares = model.margins(batch)
    scores = model.probabilities(margins)
    if label is None:
        label = model.decision.labels[(scores + model.decision.choose(scores)).argmax()]
    output, sign = _output_of(model, label)
    kept = trust(shares[0], model.enough_share)
    weights: dict[tuple[str, int, int], float] = defaultdict(float)
    for member in model.members:
        for term, start, end, weight in _occurrences(member, batch, output):
            weights[term, start, end] += sign * kept * weight
    evidence = [Evidence(*place, weight) for place, weight in weights.items() if weight]
    bias = kept * sum(member.linear.bias[output] for member in model.members)
    return Explanation(
        batch.texts[0],
        label,
        float(scores[0, model.decision.labels.index(label)]),
        float(sign * margins[0, output]),
        float(sign * (bias + (1 - kept) * model.base_margins[output])),
        sorted(evidence, key=lambda item: -abs(item.weight)),
    )


def strongest_terms(
    model: Classifier, label: str, count: int, length: int | None = None
) -> list[StrongTerm]:
    """The terms, of `length` words if given, with the largest weights for `label`."""
    output, sign = _output_of(model, label)
    # Pieces of words mean little to a reader, so they are listed only if there is nothing else.
    members = [member for member in model.members if member.settings.tokens != "characters"]
    totals: dict[str, float] = defaultdict(float)
    for member in members or model.members:
        weights = sign * _weights_of(member, output)
        if length is not None:
            weights[member.counter.lengths != length] = 0
        for column in best(weights, 4 * count):
            totals[member.counter.term(column)] += float(weights[column])
    ranked = sorted(totals.items(), key=lambda item: (-item[1], item[0]))
    return [StrongTerm(term, weight) for term, weight in ranked[:count] if weight > 0]


def _output_of(model: Classifier, label: str) -> tuple[int, int]:
    """Which margin scores `label`, and with which sign."""
    labels = model.decision.labels
    if label not in labels:
        raise GistlineError(f'The model has no label "{label}". It has {", ".join(labels[:30])}.')
    if len(model.base_margins) < len(labels):
        return 0, 1 if label == labels[1] else -1
    return labels.index(label), 1


def _weights_of(member: Member, output: int) -> np.ndarray:
    """One output's weight for each term."""
    weights = member.linear.weights
    entries = np.flatnonzero(weights.columns == output)
    dense = np.zeros(weights.height, np.float32)
    dense[weights.offsets.searchsorted(entries, "right") - 1] = weights.values[entries]
    return dense


def _occurrences(member: Member, batch: Batch, output: int) -> Iterator[Evidence]:
    """A term's contribution is shared equally among its occurrences."""
    counter = member.counter
    found, stream = counter.find(batch)
    counts = counter.tally(found, stream)
    parts = member.weighting.apply(counts).values * _weights_of(member, output)[counts.columns]
    part_of = dict(zip(counts.columns.tolist(), (parts / counts.values).tolist(), strict=True))
    name_of = {column: member.term(column) for column in part_of}
    is_kept = counter.vocabulary.encode(batch).ids != DROPPED
    starts, ends = (side[is_kept].tolist() for side in batch.spans(counter.vocabulary.view.stream))
    for level, columns in enumerate(counter.columns_of(found).tolist()):
        for last, column in enumerate(columns):
            if column >= 0:
                yield Evidence(name_of[column], starts[last - level], ends[last], part_of[column])
