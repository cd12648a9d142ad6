"""How strongly each term goes with the labels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gistline.features.collocations import chi_square
from gistline.features.csr import CsrMatrix


class Association(NamedTuple):
    """For each label, the terms that occur in its texts, and in how many of those texts."""

    terms: list[np.ndarray]
    joint: list[np.ndarray]
    label_sizes: np.ndarray
    doc_freq: np.ndarray
    texts: int

    @staticmethod
    def measure(
        counts: CsrMatrix,
        rows_by_label: Sequence[np.ndarray],
        columns: np.ndarray,
        doc_freq: np.ndarray,
        texts: int,
    ) -> "Association":
        """Only `columns` are measured. `doc_freq` is their document frequency in all `texts`."""
        terms, joint = [], []
        for rows in rows_by_label:
            with_label = counts.doc_freq(rows)[columns]
            terms.append(np.flatnonzero(with_label))
            joint.append(with_label[terms[-1]].astype(np.float32))
        sizes = np.array([len(rows) for rows in rows_by_label])
        return Association(terms, joint, sizes, doc_freq.astype(np.float32), texts)

    def chi_square(self) -> np.ndarray:
        """The largest statistic of each term with any label that it occurs with."""
        largest = np.zeros(len(self.doc_freq), np.float32)
        for terms, joint, size in zip(self.terms, self.joint, self.label_sizes, strict=True):
            statistic = chi_square(joint, self.doc_freq[terms], float(size), float(self.texts))
            largest[terms] = np.maximum(largest[terms], statistic)
        return largest

    def naive_bayes_ratio(self) -> np.ndarray:
        """The log-count ratio of Wang and Manning (2012), for the label that the term favours most.

        With two labels that is |log (p / Σp) − log (q / Σq)|, where p and q count the texts of
        each label that hold the term, plus one.
        """
        largest = np.zeros(len(self.doc_freq), np.float32)
        everything = float(self.doc_freq.sum(dtype=np.float64))
        for terms, joint in zip(self.terms, self.joint, strict=True):
            inside = float(joint.sum(dtype=np.float64))
            balance = (everything - inside + len(largest)) / (inside + len(largest) or 1)
            ratio = np.log((joint + 1) / (self.doc_freq[terms] - joint + 1) * balance)
            largest[terms] = np.maximum(largest[terms], ratio)
        return largest

    def information(self) -> np.ndarray:
        """KL(P(label | term) ‖ P(label)), shrunk for a term in few texts."""
        terms, joint = np.concatenate(self.terms), np.concatenate(self.joint)
        size = len(self.doc_freq)
        masses = np.array([counts.sum(dtype=np.float64) for counts in self.joint])
        prior = np.repeat(masses / max(masses.sum(), 1), [len(part) for part in self.terms])
        given_term = joint / np.bincount(terms, joint, size)[terms]
        divergence = np.bincount(terms, given_term * np.log(given_term / prior), size)
        return np.maximum(divergence, 0) * self.doc_freq / (self.doc_freq + 2)
