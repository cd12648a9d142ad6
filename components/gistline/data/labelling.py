"""A table's label columns to a dataset's labels, with the user's rules applied and reported."""

from dataclasses import replace
from typing import Any

from gistline.data.dataset import Dataset
from gistline.data.labels import (
    Labels,
    check_classes,
    find_separator,
    is_yes,
    match_rules,
    merge_spellings,
    parse_cell,
    rename,
)
from gistline.data.options import ReadOptions
from gistline.data.phrases import counted, listed, rows_named
from gistline.data.table import Row, Table
from gistline.errors import GistlineError

_REFUSALS = ("reject", "ignore")


def label_cells(
    table: Table, rows: list[Row], label: list[int], options: ReadOptions, notes: list[str]
) -> list[Labels]:
    """Each row's labels as spelt, from one column or from several yes/no columns."""
    if not label:
        return [None] * len(rows)
    if len(label) > 1:
        return [tuple(table.columns[at] for at in label if is_yes(row[at])) for _, row in rows]
    cells: list[Any] = [row[label[0]] for _, row in rows]
    if table.columns[label[0]] == "accept":
        # Prodigy saves a task that was passed over as an empty choice.
        cells = [cell or None for cell in cells]
    if refused := _refused_answers(table, rows, label[0]):
        for index in refused:
            cells[index] = None
        where = rows_named([rows[index][0] for index in refused])
        notes.append(f"Left {where} unlabelled: the answer is reject or ignore.")
    separator = options.label_separator
    guesses = separator is None and not table.fixed_roles
    if guesses and (separator := find_separator(cells, options.known_labels)):
        notes.append(
            f'Split the label cells at "{separator}". '
            "To keep them whole, give --label-separator none."
        )
    return [parse_cell(cell, None if separator == "none" else separator) for cell in cells]


def settle_labels(dataset: Dataset, names: str, options: ReadOptions) -> list[int]:
    """Merge, drop and map the labels in place, and give the positions of the rows that stay."""
    notes = dataset.notes
    merged = merge_spellings(dataset.labels, notes, options.known_labels)
    dataset.multilabel |= any(row is not None and len(row) != 1 for row in merged)
    remembered = options.remembered_rules
    if remembered and dataset.label_column != options.preferred_label:
        # Another column that holds only the model's own labels has been mapped already.
        found = {label for row in merged if row for label in row}
        if found <= set(options.known_labels):
            options = replace(options, label_map={})
    dropped = match_rules(options.drop_labels, merged, "--drop", notes, remembered)
    mapped = match_rules(options.label_map, merged, "--map", notes, remembered)
    if remembered and (dropped or mapped):
        notes.append("Used the --map and --drop that the model was trained with.")
    changes: dict[str, str | None] = {old: options.label_map[rule] for old, rule in mapped.items()}
    changes.update(dict.fromkeys(dropped))
    labels = dataset.labels = rename(merged, changes) if changes else merged
    if renamed := [f"{old} to {new}" for old, new in changes.items() if new]:
        notes.append(f"Mapped {listed(renamed, 12)}.")
    kept = [index for index, row in enumerate(labels) if row != () or dataset.multilabel]
    if dropped and dataset.multilabel:
        notes.append(f"--drop took {listed(dropped)} off every row.")
    elif dropped:
        left_out = counted(len(labels) - len(kept), "row")
        notes.append(f"--drop left out {left_out} labelled {listed(dropped)}.")
    if not kept:
        raise GistlineError(f"--drop leaves no rows of {names}. Drop fewer labels.")
    if not options.checked_labels:
        check_classes(labels, f'{names}: the column "{dataset.label_column}"', options.known_labels)
    if 0 < labels.count(None) < len(labels):
        notes.append(f"No label on {counted(labels.count(None), 'row')}, kept for topics only.")
    return kept


def _refused_answers(table: Table, rows: list[Row], label: int) -> list[int]:
    """The positions of the rows that Prodigy marks as rejected or ignored."""
    if "answer" not in table.columns or table.columns[label] == "answer":
        return []
    position = table.columns.index("answer")
    answers = [cells[position] for _, cells in rows]
    if not all(answer in ("accept", None, *_REFUSALS) for answer in answers):
        return []
    return [index for index, answer in enumerate(answers) if answer in _REFUSALS]
