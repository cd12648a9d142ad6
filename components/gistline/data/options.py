"""What the user may say about how to read their data. Everything left out is inferred."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class ReadOptions:
    """Columns are given by name or by 1-based number."""

    text: tuple[str, ...] = ()
    # One column, several columns joined by commas, or "none" for data without labels.
    label: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    # "none" keeps every cell whole.
    label_separator: str | None = None
    # A key is a label, or a range of numbers such as "1-2". So is a dropped label.
    label_map: Mapping[str, str] = field(default_factory=dict)
    drop_labels: tuple[str, ...] = ()
    balance: bool = False
    seed: int = 0
    # Other columns to return in `Dataset.columns`.
    keep: tuple[str, ...] = ()
    # Keep the rows that have no text, as `predict` does.
    keep_blank_texts: bool = False
    # Whether the first row names the columns.
    header: bool | None = None
    # Read the texts alone, and look for no label column.
    ignore_labels: bool = False
    # The labels were checked before a split, which may leave a part with one row of each.
    checked_labels: bool = False
    # What a model was trained on: used where the data has them, and never required.
    preferred_text: tuple[str, ...] = ()
    preferred_label: str | None = None
    known_labels: tuple[str, ...] = ()
    # `label_map` and `drop_labels` come from a model, so the data may have no need of them.
    remembered_rules: bool = False

    def __post_init__(self) -> None:
        if self.label == "none":
            object.__setattr__(self, "label", None)
            object.__setattr__(self, "ignore_labels", True)

    def like(
        self, text: tuple[str, ...], label: str | None, labels: Iterable[str]
    ) -> "ReadOptions":
        """These options, preferring the columns and the spellings of labels that other data had."""
        return replace(self, preferred_text=text, preferred_label=label, known_labels=tuple(labels))
