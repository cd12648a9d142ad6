"""What decisions rest on: the n-grams of one text, and each label's strongest terms."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gistline.classify.explanation import Evidence, Explanation
from gistline.classify.familiarity import trust
from gistline.features.limits import best
from gistline.models.ngrams.member import Member
from gistline.text.batch import Batch
from gistline.text.cleaning import clean, fold
from gistline.text.vocabulary import DROPPED

if TYPE_CHECKING:
    from gistline.models.ngrams.model import NgramClassifier


class StrongTerm(NamedTuple):
    """A term and its weight for one label."""

    term: str
    weight: float
    """For Naive Bayes without calibration, the log of the odds for the label."""


def explain(model: "NgramClassifier", batch: Batch, label: str | None = None) -> Explanation:
    """Explain the score of `label` for a batch of one text; by default, the predicted label's."""
    readout, decision = model.readout, model.readout.decision
    margins, shares = model.margins(batch)
    scores = readout.scores(margins, shares)
    if label is None:
        label = decision.leading_label(scores)
    output, sign = decision.output_of(label)
    kept = trust(shares[0], readout.enough_known)
    terms: dict[tuple[int, int], str] = {}
    weights: dict[tuple[int, int], float] = defaultdict(float)
    # Members that read words come first, so that their terms name the spans that they share.
    for member in sorted(model.members, key=_reads_characters):
        found = list(_occurrences(member, batch, output))
        if _reads_characters(member):
            found = _gathered_into_words(found, batch, member.counter.vocabulary.view.stream)
        for term, start, end, weight in found:
            terms.setdefault((start, end), term)
            weights[start, end] += float(sign * kept * weight)
    evidence = [Evidence(terms[span], *span, weight) for span, weight in weights.items() if weight]
    bias = kept * sum(member.linear.bias[output] for member in model.members)
    return Explanation(
        batch.texts[0],
        label,
        float(scores[0, decision.labels.index(label)]),
        float(sign * margins[0, output]),
        float(sign * (bias + (1 - kept) * readout.base_margins[output])),
        sorted(evidence, key=lambda item: -abs(item.weight)),
    )


def strongest_terms(
    model: "NgramClassifier", label: str, count: int, length: int | None = None
) -> list[StrongTerm]:
    """The terms, of `length` words if given, with the largest weights for `label`."""
    output, sign = model.readout.decision.output_of(label)
    # Pieces of words mean little to a reader, so they are listed only if there is nothing else.
    members = [member for member in model.members if not _reads_characters(member)]
    totals: dict[str, float] = defaultdict(float)
    for member in members or model.members:
        weights = sign * _weights_of(member, output)
        if length is not None:
            weights[member.counter.lengths != length] = 0
        for column in best(weights, 4 * count):
            totals[member.counter.term(column)] += float(weights[column])
    ranked = sorted(totals.items(), key=lambda item: (-item[1], item[0]))
    return [StrongTerm(term, weight) for term, weight in ranked[:count] if weight > 0]


def _reads_characters(member: Member) -> bool:
    return member.settings.tokens == "characters"


def _gathered_into_words(pieces: list[Evidence], batch: Batch, stream: str) -> list[Evidence]:
    """Give each character n-gram's weight to the words that it overlaps, by their part of it.

    One that overlaps no word, such as a space, goes to the next word. The total stays the same.
    """
    starts, ends = batch.spans(stream.replace("characters", "words"))
    if not (pieces and len(starts)):
        return pieces
    # A placeholder, as for a link, reaches over the tokens after it.
    is_free = starts >= np.maximum.accumulate(np.append(0, ends[:-1]))
    spans = list(zip(starts[is_free].tolist(), ends[is_free].tolist(), strict=True))
    word_ends, weights = [end for _, end in spans], [0.0] * len(spans)
    for _, start, end, weight in pieces:
        first = word = min(bisect_right(word_ends, start), len(spans) - 1)
        overlaps = []
        while (
            word < len(spans)
            and (overlap := min(end, spans[word][1]) - max(start, spans[word][0])) > 0
        ):
            overlaps.append(overlap)
            word += 1
        for word, overlap in enumerate(overlaps or [1], first):
            weights[word] += weight * overlap / max(sum(overlaps), 1)
    text = batch.texts[0]
    return [
        Evidence(fold(clean(text[start:end]).strip()), start, end, weight)
        for (start, end), weight in zip(spans, weights, strict=True)
    ]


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
