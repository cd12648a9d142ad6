"""What a model remembers of its training. It is saved in meta.json, and holds no text."""

from dataclasses import replace
from itertools import compress
from typing import Any, Self

from pydantic import ConfigDict

from gistline.data.dataset import Dataset
from gistline.data.fingerprint import fingerprint
from gistline.data.options import ReadOptions
from gistline.options import Options


class TrainingRecord(Options):
    """It is blank for a pipeline that Gistline did not train."""

    model_config = ConfigDict(extra="allow")

    texts: int = 0
    mean_characters: int = 0
    label_counts: dict[str, int] = {}  # noqa: RUF012  (pydantic copies a default)
    multilabel: bool = False
    text_columns: tuple[str, ...] = ()
    label_column: str | None = None
    label_separator: str | None = None
    label_map: dict[str, str] = {}  # noqa: RUF012
    drop_labels: tuple[str, ...] = ()
    fingerprint: str | list[int] | None = None
    """Tells whether other texts are the labelled training texts. See `data.fingerprint`."""
    last_batch: dict[str, int] | None = None
    """Of the scored "texts", how many the last corrections "fixed", and how many they "broke"."""
    learning_curve: list[dict[str, Any]] | None = None
    held_out: dict[str, Any] | None = None
    """`Evaluation.to_json`, and under "refitted" whether the model then learned those rows."""

    @classmethod
    def of(cls, dataset: Dataset, reading: ReadOptions) -> Self:
        """The record of training on `dataset`, which was read with these options."""
        labelled = list(compress(dataset.texts, (row is not None for row in dataset.labels)))
        return cls(
            texts=len(dataset),
            mean_characters=round(sum(map(len, dataset.texts)) / len(dataset)),
            label_counts=dataset.label_counts(),
            multilabel=dataset.multilabel,
            text_columns=dataset.text_columns,
            label_column=dataset.label_column,
            label_separator=reading.label_separator,
            label_map=dict(reading.label_map),
            drop_labels=reading.drop_labels,
            fingerprint=fingerprint(labelled),
        )

    @classmethod
    def from_meta(cls, meta: dict[str, Any]) -> Self:
        """The record in a pipeline's meta."""
        return cls.parse(meta.get("gistline", {}))

    def to_meta(self) -> dict[str, Any]:
        """What the record adds to a pipeline's meta."""
        return {"gistline": self.model_dump(mode="json", exclude_none=True)}

    def reading_alike(self, reading: ReadOptions) -> ReadOptions:
        """`reading`, with the training data's columns, labels and rules to settle any doubt."""
        if not (reading.label_map or reading.drop_labels):
            rules: Any = {"label_map": self.label_map, "drop_labels": self.drop_labels}
            reading = replace(reading, remembered_rules=True, **rules)
        separator = reading.label_separator or self.label_separator
        reading = replace(reading, label_separator=separator)
        return reading.like(self.text_columns, self.label_column, self.label_counts)
