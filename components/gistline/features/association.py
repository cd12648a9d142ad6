"""How strongly each term goes with the labels."""

from collections.abc import Iterable

import numpy as np

from gistline.features.collocations import chi_square


class Association:
    """For each label, the terms that occur in its texts, and in how many of those texts."""

    def __init__(
        self, with_label: Iterable[np.ndarray], sizes: list[int], doc_freq: np.ndarray, texts: int
    ) -> None:
        """The terms' document frequency in the texts of each label, and in all `texts`."""
        self.label_sizes, self.doc_freq, self.texts = sizes, doc_freq.astype(np.float32), texts
        self.terms: list[np.ndarray] = []
        self.joint: list[np.ndarray] = []
        for counts in with_label:
            self.terms.append(np.flatnonzero(counts))
            self.joint.append(counts[self.terms[-1]].astype(np.float32))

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
