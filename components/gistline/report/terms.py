"""The terms that the report lists: each label's strongest, and the extremes of tf-idf and idf."""

from collections.abc import Mapping, Sequence

import numpy as np

from gistline.features.weighting import idf
from gistline.models.ngrams.evidence import StrongTerm, strongest_terms
from gistline.models.ngrams.model import NgramClassifier
from gistline.native.threads import in_parallel
from gistline.runtime.model import Model
from gistline.text.batch import Batch

MOST_LABELS = 100
ANY_LENGTH = "all"
_TERMS_EACH_WAY, _TERMS_AMONG_MANY = 40, 15
_EXTREMES = 20
_FEWEST_TEXTS = 5

Terms = dict[str, list[StrongTerm]]


def terms_by_length(model: NgramClassifier, sizes: Mapping[str, int]) -> dict[str, Terms]:
    """Under `ANY_LENGTH`, then "1", "2" and so on: the terms of each of the commonest labels."""
    by_size = sorted(model.readout.decision.labels, key=lambda label: -sizes.get(label, 0))
    labels = by_size[:MOST_LABELS]
    count = _TERMS_EACH_WAY if len(labels) <= 2 else _TERMS_AMONG_MANY
    longest = max(member.settings.ngrams[1] for member in model.members)

    def rank(length: int) -> Terms:
        return {label: strongest_terms(model, label, count, length or None) for label in labels}

    lengths = range(longest + 1 if longest > 1 else 1)
    return {
        str(length or ANY_LENGTH): terms
        for length, terms in zip(lengths, in_parallel(rank, lengths), strict=True)
        if any(terms.values())
    }


def extreme_terms(model: Model, texts: Sequence[str]) -> dict[str, list[tuple[str, float]]]:
    """The model's shortest terms at both ends of idf, and of their peak count × idf in `texts`."""
    if (reader := model.ngrams or model.topics) is None:
        return {}
    counter = reader.members[0].counter if isinstance(reader, NgramClassifier) else reader.counter
    shortest = min(set(counter.lengths.tolist()) - {0}, default=0)
    counter = counter.keep(np.flatnonzero(counter.lengths == shortest))

    def tally(batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        counts = counter.count(batch)
        return counts.doc_freq(), counts.column_maxima()

    tallies = in_parallel(tally, model.corpus(texts, reader).cut(remember=False))
    by_batch, peaks = zip(*tallies, strict=True)
    doc_freq = np.sum(by_batch, axis=0)
    # Punctuation would fill the lists, and a term in a text or two is extreme by accident.
    columns = [
        column
        for column in np.flatnonzero(doc_freq >= _FEWEST_TEXTS).tolist()
        if any(map(str.isalpha, counter.term(column)))
    ]
    idfs = idf("smooth", doc_freq[columns], len(texts))
    tf_idfs = np.max(peaks, axis=0)[columns] * idfs

    def first(values: np.ndarray, sign: int) -> list[tuple[str, float]]:
        places = np.argsort(sign * values, kind="stable")[:_EXTREMES]
        return [(counter.term(columns[place]), float(values[place])) for place in places]

    lists = {
        "Highest tf-idf": first(tf_idfs, -1),
        "Lowest tf-idf": first(tf_idfs, 1),
        "Highest idf": first(idfs, -1),
        "Lowest idf": first(idfs, 1),
    }
    return lists if columns else {}
