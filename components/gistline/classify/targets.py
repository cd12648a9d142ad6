"""The right labels of a training corpus, as numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from gistline.data.dataset import Dataset
from gistline.errors import GistlineError
from gistline.features.csr import CsrMatrix


@dataclass(frozen=True)
class Targets:
    """What a classifier should answer for each text, and how much each answer counts."""

    labels: tuple[str, ...]
    matrix: CsrMatrix
    """Texts × labels, with an entry where the text has the label."""
    multilabel: bool
    unknown: CsrMatrix
    """Texts × labels, with an entry where it is not known whether the text has the label."""
    row_weights: np.ndarray
    """Positive float32 numbers that multiply each text's loss."""
    is_picked: np.ndarray
    """Whether each text is one of `Dataset.picked`, and so unfit to calibrate on."""

    @classmethod
    def of(
        cls, dataset: Dataset, row_weights: np.ndarray | None = None, classes: Sequence[str] = ()
    ) -> Self:
        """The targets of a dataset whose rows are all labelled. `classes` need no example."""
        rows = [row or () for row in dataset.labels]
        labels = tuple(sorted({*dataset.label_counts(), *classes}))
        if not labels:
            raise GistlineError(
                "No training text has a label. Give labelled texts or --classes, or train "
                "topics alone."
            )
        if classes and len(labels) == 1:
            raise GistlineError(
                f'"{labels[0]}" is the only class. Give at least two, as in --classes a,b.'
            )
        if len(labels) == 1 and all(rows):
            raise GistlineError(
                f'Every training text has the label "{labels[0]}". A classifier needs at least '
                "two labels: add examples of another one, or train topics alone."
            )
        unknown = indicators(dataset.unknown_labels or [()] * len(rows), labels)
        weights = np.ones(len(rows)) if row_weights is None else row_weights
        matrix = indicators(rows, labels)
        return cls(
            labels, matrix, dataset.multilabel, unknown, weights.astype("f"), dataset.is_picked()
        )

    @classmethod
    def exclusive(cls, labels: tuple[str, ...], answers: np.ndarray, weights: np.ndarray) -> Self:
        """The targets of texts that each have the one label at their place in `answers`."""
        matrix = indicators([(labels[answer],) for answer in answers], labels)
        unknown, is_picked = indicators([()] * len(answers), labels), np.zeros(len(answers), bool)
        return cls(labels, matrix, False, unknown, weights.astype("f"), is_picked)

    def __len__(self) -> int:
        return self.matrix.height

    @property
    def is_binary(self) -> bool:
        """Whether there are two exclusive labels."""
        return len(self.labels) == 2 and not self.multilabel

    @property
    def is_softmax(self) -> bool:
        """Whether the outputs compete, where otherwise each has a sigmoid of its own."""
        return not (self.multilabel or self.is_binary)

    @property
    def outputs(self) -> range:
        """The labels that get a margin. Of two exclusive labels, the second stands for both."""
        return range(int(self.is_binary), len(self.labels))

    def take(self, rows: np.ndarray) -> Self:
        """The targets of some of the texts."""
        matrix, unknown = self.matrix.take(rows), self.unknown.take(rows)
        weights, is_picked = self.row_weights[rows], self.is_picked[rows]
        return replace(
            self, matrix=matrix, unknown=unknown, row_weights=weights, is_picked=is_picked
        )

    def dense(self) -> np.ndarray:
        """Texts × labels: whether the text has the label."""
        return self.matrix.to_scipy().astype(bool).toarray()

    def known(self) -> np.ndarray:
        """Whether each answer is known, in a shape that broadcasts to texts × labels."""
        if not len(self.unknown.values):
            return np.ones((len(self), 1), bool)
        return ~self.unknown.to_scipy().astype(bool).toarray()

    def loss_weights(self) -> np.ndarray:
        """The weight of each answer, shaped as `known` is. An unknown answer weighs nothing."""
        return self.known() * self.row_weights[:, None]

    def strata(self) -> np.ndarray:
        """Each text's rarest label, by rank, so that folds share out the rare ones too."""
        ranks = np.argsort(np.argsort(-self.matrix.doc_freq(), kind="stable"))
        strata = np.full(len(self), -1)
        texts = np.repeat(np.arange(len(self)), np.diff(self.matrix.offsets))
        np.maximum.at(strata, texts, ranks[self.matrix.columns])
        return strata

    def base_margins(self) -> np.ndarray:
        """The margins at which each label scores its share of the texts."""
        weights = self.row_weights.astype(np.float64)
        counts = weights @ self.matrix.to_scipy() + 0.5
        totals = weights.sum() - weights @ self.unknown.to_scipy()
        rates = counts / totals if self.is_softmax else counts / (totals + 1 - counts)
        return np.log(rates)[self.outputs].astype(np.float32)


def indicators(rows: Sequence[Sequence[str]], labels: Sequence[str]) -> CsrMatrix:
    """Rows × `labels`, with a one for each label that a row names. Other names are left out."""
    numbers = {label: number for number, label in enumerate(labels)}
    columns = np.array([numbers.get(name, -1) for row in rows for name in row], np.int64)
    offsets = np.append(0, np.cumsum(columns >= 0))[np.cumsum([0, *map(len, rows)])]
    columns = columns[columns >= 0].astype(np.uint32)
    return CsrMatrix(offsets, columns, np.ones(len(columns), np.float32), len(labels))


def rows_by_label(matrix: CsrMatrix) -> list[np.ndarray]:
    """For each column of a texts × labels matrix, the texts that have an entry in it."""
    by_label = matrix.transposed()
    return np.split(by_label.columns.astype(np.int64), by_label.offsets[1:-1])
