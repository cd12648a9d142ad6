"""Texts with their labels, in memory: what every reader gives and all training takes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from gistline.data.cats import judged_labels, unjudged_labels
from gistline.data.cells import cell_text
from gistline.data.labels import Labels, check_classes, count_labels, merge_spellings, parse_cell
from gistline.data.limits import check_text_lengths
from gistline.data.options import ReadOptions
from gistline.data.phrases import log_notes
from gistline.errors import GistlineError


@dataclass
class Dataset:
    """Parallel lists, one item a row.

    In `labels`, None is an unlabelled row and () is a multi-label row to which no label applies.
    """

    texts: list[str]
    labels: list[Labels]
    multilabel: bool = False
    # Row numbers as the user sees them, or file names. By default 1, 2, 3 and so on.
    rows: list[int | str] = field(default_factory=list)
    # What was chosen, merged or skipped, and why.
    notes: list[str] = field(default_factory=list)
    # The columns that `ReadOptions.keep` asked for.
    columns: dict[str, list[Any]] = field(default_factory=dict)
    text_columns: tuple[str, ...] = ()
    label_column: str | None = None
    # For each row, the labels of which it is not known whether they apply, such as the keys
    # missing from spaCy's `cats` in multi-label data. Empty when every answer is known.
    unknown_labels: list[tuple[str, ...]] = field(default_factory=list)

    # The texts that were labelled for being hard, typical or wrong, and not drawn at random.
    # They are trained on, but would bias a score.
    picked: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        self.rows = self.rows or list(range(1, len(self.texts) + 1))

    def __len__(self) -> int:
        return len(self.texts)

    @classmethod
    def from_values(
        cls, texts: Iterable[Any], labels: Iterable[Any] | None = None, *, any_values: bool = False
    ) -> "Dataset":
        """Take lists, iterators, arrays or data frame columns, keeping every row.

        A text has one label, or a list of them, which makes the data multi-label. With
        `any_values`, the labels are groups that nothing is trained on, so they may be many.
        """
        strings = as_texts(texts)
        if labels is None:
            return cls(strings, [None] * len(strings))
        cells = _as_list(labels, "labels")
        if cells and all(map(_is_indicator_row, cells)):
            raise GistlineError(
                "The labels are a matrix of 0 and 1. Give a list of label names for each text."
            )
        if len(cells) != len(strings):
            raise GistlineError(
                f"There are {len(strings):,} texts but {len(cells):,} labels. "
                "Give one label, or one list of labels, for each text."
            )
        notes: list[str] = []
        parsed = merge_spellings([parse_cell(cell) for cell in cells], notes)
        if not any_values:
            check_classes(parsed, "The list of labels")
        multilabel = any(row is not None and len(row) != 1 for row in parsed) or any(
            issubclass(kind, Iterable) and not issubclass(kind, str | bytes | Mapping)
            for kind in set(map(type, cells))
        )
        dataset = cls(strings, parsed, multilabel, notes=notes)
        judged = judged_labels(cells, dataset.rows, "The list of labels")
        if multilabel and any(judged):
            dataset.set_unknown_labels(unjudged_labels(judged, dataset.label_counts()))
        return dataset

    def set_unknown_labels(self, unknown: Iterable[Labels]) -> None:
        """Record these for each row, apart from any label that the row is known to have."""
        rows = [
            tuple(label for label in missing or () if label not in (labels or ()))
            for missing, labels in zip(unknown, self.labels, strict=True)
        ]
        self.unknown_labels = rows if any(rows) else []

    def take(self, indices: Iterable[int]) -> "Dataset":
        """The rows at these positions, in this order."""
        chosen = list(map(int, indices))
        unknown = [self.unknown_labels[index] for index in chosen] if self.unknown_labels else []
        return replace(
            self,
            texts=[self.texts[index] for index in chosen],
            labels=[self.labels[index] for index in chosen],
            unknown_labels=unknown if any(unknown) else [],
            rows=[self.rows[index] for index in chosen],
            notes=list(self.notes),
            columns={
                name: [cells[index] for index in chosen] for name, cells in self.columns.items()
            },
        )

    def labelled(self) -> "Dataset":
        """The rows that are not unlabelled."""
        return self.take(index for index, row in enumerate(self.labels) if row is not None)

    def is_picked(self) -> np.ndarray:
        """For each row, whether its text is one of `picked`."""
        if not self.picked:
            return np.zeros(len(self), bool)
        return np.array([text in self.picked for text in self.texts], bool)

    def label_counts(self) -> dict[str, int]:
        """How many rows have each label, in the order of the labels' names."""
        return dict(sorted(count_labels(self.labels).items()))

    def with_unlabelled(self, texts: list[str]) -> "Dataset":
        """These rows, and after them an unlabelled row for each of `texts`."""
        more: dict[str, Any] = {"texts": self.texts + texts, "rows": [], "columns": {}}
        unknown = self.unknown_labels and self.unknown_labels + [()] * len(texts)
        return replace(
            self, labels=self.labels + [None] * len(texts), unknown_labels=unknown, **more
        )

    def reading_alike(self, options: ReadOptions) -> ReadOptions:
        """The options that read a second file like this one, and never balance it."""
        alike = options.like(self.text_columns, self.label_column, self.label_counts())
        return replace(alike, balance=False)

    def log_notes(self) -> None:
        """Show the notes as warnings, and forget them so that none is shown twice."""
        log_notes(self.notes)
        self.notes = []


def as_texts(values: Iterable[Any]) -> list[str]:
    """One string for each value; a missing value becomes the empty string."""
    texts = _as_list(values, "texts")
    kinds = set(map(type, texts))
    if any(issubclass(kind, list | tuple | Mapping) for kind in kinds):
        raise GistlineError("The texts hold lists or records. Give one string for each text.")
    if kinds != {str}:
        texts = list(map(cell_text, texts))
    check_text_lengths(texts)
    return texts


def _is_indicator_row(cell: Any) -> bool:
    return isinstance(cell, list) and len(cell) > 1 and all(item in (0, 1) for item in cell)


def _as_list(values: Any, role: str) -> list[Any]:
    if isinstance(values, str | bytes):
        raise GistlineError(f"The {role} are one string. Give a list of {role}, even of one.")
    if isinstance(values, Mapping) or hasattr(values, "columns"):
        raise GistlineError(f"The {role} are a whole table. Give one of its columns.")
    # The columns of pyarrow, pandas, Polars and NumPy give plain Python values by one of these.
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(values, method):
            values = getattr(values, method)()
            break
    if not isinstance(values, Iterable):
        raise GistlineError(f"The {role} are one {type(values).__name__}. Give a list of {role}.")
    return list(values)
