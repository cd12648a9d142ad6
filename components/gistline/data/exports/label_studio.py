"""Label Studio's tasks: its full JSON, and the flat rows of its CSV and JSON-MIN."""

from collections import Counter
from dataclasses import replace
from typing import Any

from gistline.data.exports.export import Export
from gistline.data.labels import RESULT_KINDS, parse_cell
from gistline.data.phrases import rows_named
from gistline.data.table import unused_names

_FLAT_BOOKKEEPING = frozenset(
    {"annotation_id", "annotator", "agreement", "created_at", "id", "lead_time", "updated_at"}
)

# For each control of the labelling form, by name, the labels that were chosen in it.
_Choices = dict[str, tuple[str, ...]]


def interpret(export: Export) -> None:
    """Set the bookkeeping aside, and give full JSON a column of labels for each control."""
    table = export.table
    if "annotation_id" in table.columns or "lead_time" in table.columns:
        export.bookkeeping |= _FLAT_BOOKKEEPING
    # Before version 1.0, annotations were called completions.
    key = next((name for name in ("annotations", "completions") if name in table.columns), None)
    if key is None or "data" not in table.nested.values():
        return
    export.bookkeeping.update(name for name in table.columns if table.nested.get(name) != "data")
    position = table.columns.index(key)
    votes = [_votes(cells[position]) for _, cells in export.rows]
    controls = dict.fromkeys(name for task in votes for choices in task for name in choices)
    columns = list(table.columns)
    for control in controls:
        columns += unused_names([control], columns)
        export.answers.append(columns[-1])
        tied = []
        for (row, cells), task in zip(export.rows, votes, strict=True):
            ranked = Counter(found[control] for found in task if control in found).most_common(2)
            if len(ranked) == 2 and ranked[0][1] == ranked[1][1]:
                tied.append(row)
                ranked = []
            cells.append(ranked[0][0] if ranked else None)
        if tied:
            export.notes.append(
                f'No "{control}" for {rows_named(tied)}: the annotators are evenly split.'
            )
    export.table = replace(table, columns=columns)


def _votes(annotations: Any) -> list[_Choices]:
    """The choices in each of a task's annotations, or in its ground truth if it has one."""
    done = [
        annotation
        for annotation in _objects(annotations)
        if not (annotation.get("was_cancelled") or annotation.get("skipped"))
    ]
    counted = [annotation for annotation in done if annotation.get("ground_truth")] or done
    return [_choices(annotation) for annotation in counted]


def _choices(annotation: dict[str, Any]) -> _Choices:
    choices: _Choices = {}
    for result in _objects(annotation.get("result")):
        kind, value = result.get("type"), result.get("value")
        # A result with a start is about a part of the text.
        if kind not in RESULT_KINDS or not isinstance(value, dict) or "start" in value:
            continue
        if labels := parse_cell([{kind: value.get(kind)}]):
            choices[str(result.get("from_name") or kind)] = tuple(sorted(labels))
    return choices


def _objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
