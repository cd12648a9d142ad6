"""How some data was read, as plain values for `gistline inspect` to print or to dump as JSON."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from gistline.data.inputs import Paths, open_tables
from gistline.data.options import ReadOptions
from gistline.data.read import read_tables
from gistline.data.repeats import repeat_groups
from gistline.data.split import balance

_FIRST_ROWS = 5
_PREVIEW_CHARACTERS = 200
_DEFAULTS = ReadOptions()


def describe(paths: Paths, options: ReadOptions = _DEFAULTS) -> dict[str, Any]:
    """The facts about the rows that `read_dataset` gives. Lengths are in characters."""
    tables = open_tables(paths, options)
    dataset, held_out = read_tables(tables, options)
    if options.balance:
        dataset = balance(dataset, options.seed)
    lengths = np.fromiter(map(len, dataset.texts), dtype=np.int64)
    first = dataset.take(range(min(_FIRST_ROWS, len(dataset))))
    return {
        "rows": len(dataset),
        "labels": dataset.label_counts(),
        "multilabel": dataset.multilabel,
        "unlabelled": dataset.labels.count(None),
        "test_rows": len(held_out),
        "format": _joined(table.format for table in tables),
        "encoding": _joined(table.encoding for table in tables),
        "columns": list(dict.fromkeys(name for table in tables for name in table.columns)),
        "text_columns": list(dataset.text_columns),
        "label_column": dataset.label_column,
        "lengths": {
            "min": int(lengths.min()),
            "median": float(np.median(lengths)),
            "mean": round(float(lengths.mean()), 1),
            "max": int(lengths.max()),
        },
        "repeats": len(dataset) - len(set(dataset.texts)),
        "repeats_ignoring_case_and_spacing": len(dataset) - len(set(repeat_groups(dataset.texts))),
        "first_rows": [
            {"row": row, "text": text[:_PREVIEW_CHARACTERS], "labels": labels and list(labels)}
            for row, text, labels in zip(first.rows, first.texts, first.labels, strict=True)
        ],
        "notes": dataset.notes,
    }


def _joined(names: Iterable[str | None]) -> str | None:
    return ", ".join(dict.fromkeys(filter(None, names))) or None
