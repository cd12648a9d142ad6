"""The right labels of a training corpus, as numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from gistline.errors import GistlineError
from gistline.features.rows import Rows


@dataclass(frozen=True)
class Targets:
    labels: tuple[str, ...]
    matrix: Rows
    """Texts × labels, with an entry where the text has the label."""
    multilabel: bool

    @classmethod
    def from_labels(cls, rows: Sequence[Sequence[str]], multilabel: bool) -> Self:
        labels = tuple(sorted({label for row in rows for label in row}))
        if not labels:
            raise GistlineError(
                "No training text has a label. Give labelled texts, or train topics alone."
            )
        if len(labels) == 1 and all(rows):
            raise GistlineError(
                f'Every training text has the label "{labels[0]}". A classifier needs at least '
                "two labels: add examples of another one, or train topics alone."
            )
        numbers = {label: number for number, label in enumerate(labels)}
        columns = np.array([numbers[label] for row in rows for label in row], np.uint32)
        offsets = np.cumsum([0, *map(len, rows)])
        matrix = Rows(offsets, columns, np.ones(len(columns), np.float32), len(labels))
        return cls(labels, matrix, multilabel)

    def __len__(self) -> int:
        return self.matrix.height

    @property
    def is_binary(self) -> bool:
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
        return replace(self, matrix=self.matrix.take(rows))

    def dense(self) -> np.ndarray:
        return self.matrix.to_scipy().astype(bool).toarray()

    def rows_by_label(self) -> list[np.ndarray]:
        by_label = self.matrix.transposed()
        return np.split(by_label.columns.astype(np.int64), by_label.offsets[1:-1])

    def strata(self) -> np.ndarray:
        """Each text's rarest label, by rank, so that folds share out the rare ones too."""
        ranks = np.argsort(np.argsort(-self.matrix.holders(), kind="stable"))
        strata = np.full(len(self), -1)
        texts = np.repeat(np.arange(len(self)), np.diff(self.matrix.offsets))
        np.maximum.at(strata, texts, ranks[self.matrix.columns])
        return strata

    def base_margins(self) -> np.ndarray:
        """The margins at which each label scores its share of the texts."""
        counts = self.matrix.holders() + 0.5
        odds = counts / (len(self) + 1 - counts)
        return np.log(counts / len(self) if self.is_softmax else odds)[self.outputs]
