"""A training corpus counted once, from which any fold's features are fitted without its texts."""

from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from gistline.features.association import Association
from gistline.features.counter import learn_counter
from gistline.features.csr import CsrMatrix
from gistline.features.independence import Independence
from gistline.features.limits import best, within_limits
from gistline.features.ngrams import Ngrams
from gistline.features.settings import FeatureSettings
from gistline.features.weighting import Weighting, idf
from gistline.text.corpus import Corpus
from gistline.text.view import Normalization, View

counting_key = attrgetter(
    "tokens", "ngrams", "lemmas", "drop_stop_words", "collocations", "unknown_count", "min_docs"
)
"""Settings with the same key can share one `Counted`."""


class Features(NamedTuple):
    """The columns and weighting that were fitted on some rows."""

    columns: np.ndarray
    weighting: Weighting


class Counted:
    """Every term that might pass the limits, and its counts in each text."""

    def __init__(
        self, corpus: Corpus, normalization: Normalization, settings: FeatureSettings
    ) -> None:
        view = View(normalization, settings.tokens, settings.lemmas, settings.drop_stop_words)
        shortest, longest = settings.ngrams
        counter = learn_counter(view, corpus.batches, longest, settings.min_docs)
        nodes = np.flatnonzero(counter.ngrams.lengths >= shortest)
        if settings.unknown_count:
            nodes = np.append(nodes, len(counter.ngrams))
        counter = replace(counter, nodes=nodes, collocations=settings.collocations)
        self.counts = counter.count_all(corpus.batches, narrow=True)
        # A new trie lets the old one's hash tables go, which are nearly as large as the counts.
        self.counter = replace(counter, ngrams=Ngrams(counter.ngrams.parents, counter.ngrams.words))
        self._independence = Independence(self.counter, self.counts, corpus)

    def fit(
        self, settings: FeatureSettings, rows: np.ndarray, rows_by_label: Sequence[np.ndarray]
    ) -> Features:
        """Everything that uses labels or document counts, worked out from `rows` alone."""
        doc_freq = self.counts.doc_freq(rows)
        is_enough = self._independence.enough(doc_freq, settings.min_docs, rows)
        columns = within_limits(doc_freq, len(rows), is_enough, settings.max_doc_share)
        columns = columns[self.counter.lengths[columns] > 0]
        if settings.max_terms:
            totals = self.counts.take(rows, columns).column_sums()
            columns = columns[best(totals, settings.max_terms)]
        scales = idf(settings.idf, doc_freq[columns], len(rows))
        selects = settings.select is not None and settings.select < len(columns)
        if selects or settings.label_weighting != "none":
            with_label = (self.counts.doc_freq(part)[columns] for part in rows_by_label)
            sizes = list(map(len, rows_by_label))
            association = Association(with_label, sizes, doc_freq[columns], len(rows))
            if settings.label_weighting == "naive_bayes":
                scales *= association.naive_bayes_ratio() ** settings.label_power
            elif settings.label_weighting == "information":
                scales *= association.information() ** settings.label_power
            if selects:
                chosen = best(association.chi_square(), settings.select)
                columns, scales = columns[chosen], scales[chosen]
        if settings.unknown_count:
            columns, scales = np.append(columns, self.counts.width - 1), np.append(scales, 1)
        weighting = Weighting(settings.tf, scales.astype(np.float32), False)
        if settings.scale_columns:
            values = self.matrix(Features(columns, weighting), rows)
            lengths = np.sqrt(values._replace(values=values.values**2).column_sums())
            np.divide(weighting.scales, lengths, out=weighting.scales, where=lengths > 0)
        return Features(columns, weighting._replace(scale_rows=settings.scale_rows))

    def matrix(self, features: Features, rows: np.ndarray) -> CsrMatrix:
        """What a counter of `features.columns` and their weighting would make of `rows`."""
        counts = self.counts.take(rows, features.columns)
        if self.counter.counts_unknown:
            counts = self._with_cut_words_as_unknown(counts, features.columns, rows)
        return features.weighting.apply(counts, in_place=True)

    def _with_cut_words_as_unknown(
        self, counts: CsrMatrix, kept: np.ndarray, rows: np.ndarray
    ) -> CsrMatrix:
        from scipy.sparse import hstack

        cut = np.setdiff1d(np.flatnonzero(self.counter.lengths <= 1), kept[:-1])
        unknown = self.counts.take(rows, cut).to_scipy().sum(axis=1)
        return CsrMatrix.from_scipy(hstack([counts.to_scipy()[:, :-1], unknown]))
