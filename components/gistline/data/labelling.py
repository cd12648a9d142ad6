"""A table's label columns to a dataset's labels, with the user's rules applied and reported."""

from dataclasses import replace
from itertools import combinations
from typing import Any

from gistline.data.cats import Judged, judged_labels, unjudged_labels
from gistline.data.cells import cell_text
from gistline.data.dataset import Dataset
from gistline.data.exports.tools import is_jira
from gistline.data.labels import (
    Labels,
    are_ticks,
    check_classes,
    count_labels,
    decoded,
    is_yes,
    match_rules,
    merge_spellings,
    parse_cell,
    rename,
)
from gistline.data.names import name_key
from gistline.data.options import ReadOptions
from gistline.data.phrases import counted, listed
from gistline.data.separators import find_separator
from gistline.data.table import Row, Table
from gistline.errors import GistlineError

# A file, its label column, and the rows of a dataset that have their labels from it.
LabelSource = tuple[str, str | None, slice]


def label_cells(
    table: Table, rows: list[Row], label: list[int], options: ReadOptions, notes: list[str]
) -> tuple[list[Labels], list[Judged]]:
    """Each row's labels as spelt, and the labels that it answers for."""
    complete: list[Judged] = [None] * len(rows)
    if not label:
        return [None] * len(rows), complete
    if len(label) > 1:
        return _from_several_columns(table, rows, label), complete
    cells: list[Any] = [row[label[0]] for _, row in rows]
    where = f'{table.name}, column "{table.columns[label[0]]}"'
    judged = judged_labels(cells, [row for row, _ in rows], where)
    separator = options.label_separator
    if separator is None and not table.fixed_roles:
        separator, doubtful = find_separator(cells, options.known_labels)
        if doubtful:
            raise GistlineError(
                f'{where}: a cell such as "{listed([doubtful])}" could be one label or several. '
                f'Give --label-separator "{separator}" to split such cells, or --label-separator '
                "none to keep them whole."
            )
        if separator:
            advice = "To keep them whole, give --label-separator none."
            notes.append(f'Split the label cells at "{separator}". {advice}')
    labels = [parse_cell(cell, None if separator == "none" else separator) for cell in cells]
    for (row, _), cell, found in zip(rows, cells, labels, strict=True):
        if found and found[0].startswith(("{", "[")) and _holds_records(cell):
            raise GistlineError(
                f"{where}, row {row}: the cell holds spans or records, not labels of the whole "
                "text. Choose another column with --label, or give --label none."
            )
    return labels, judged


def _holds_records(cell: Any) -> bool:
    cell = decoded(cell)
    return isinstance(cell, list) and any(isinstance(item, list | dict) for item in cell)


def _from_several_columns(table: Table, rows: list[Row], label: list[int]) -> list[Labels]:
    """Yes/no columns give their names as labels, and other columns give their values."""
    values = {cell_text(cells[position]) for _, cells in rows for position in label}
    if are_ticks(values) and not is_jira(table):
        yes = set(filter(is_yes, values))
        return [
            tuple(table.columns[at] for at in label if cell_text(cells[at]) in yes)
            for _, cells in rows
        ]
    labels = [parse_cell([cells[at] for at in label]) or None for _, cells in rows]
    repeating = sum(len(set(row)) < len(row) for row in labels if row)
    if repeating > len(rows) / 10:
        raise GistlineError(
            f"{table.name}: the columns {listed(table.columns[at] for at in label)} hold neither "
            f"yes and no nor a list of labels, but {listed(sorted(values - {''}), 4)}. "
            "Write 1 and 0 in them, or choose one column with --label."
        )
    return labels


def settle_labels(
    dataset: Dataset,
    judged: list[Judged],
    sources: list[LabelSource],
    names: str,
    options: ReadOptions,
) -> list[int]:
    """Merge, drop and map the labels in place, and give the positions of the rows that stay."""
    notes = dataset.notes
    merged = merge_spellings(dataset.labels, notes, options.known_labels)
    dataset.multilabel |= any(row is not None and len(row) != 1 for row in merged)
    remembered = options.remembered_rules
    spelt, known = set(count_labels(merged)), set(options.known_labels)
    # Another column that holds only the model's labels has been mapped already.
    if remembered and dataset.label_column != options.preferred_label and spelt <= known:
        options = replace(options, label_map={})
    dropped = match_rules(options.drop_labels, spelt, "--drop", notes, remembered)
    mapped = match_rules(options.label_map, spelt, "--map", notes, remembered)
    if remembered and (dropped or mapped):
        notes.append("Used the --map and --drop that the model was trained with.")
    changes: dict[str, str | None] = {old: options.label_map[rule] for old, rule in mapped.items()}
    changes.update(dict.fromkeys(dropped))
    labels = dataset.labels = rename(merged, changes) if changes else merged
    if renamed := [f"{old} to {new}" for old, new in changes.items() if new]:
        notes.append(f"Mapped {listed(renamed, 12)}.")
    if not options.label:
        _check_sources(sources, labels)
    if dataset.multilabel and any(judged):
        # A model's labels have been mapped already, so the data knows them by other names.
        spelt |= known - set(options.label_map.values())
        dataset.set_unknown_labels(rename(unjudged_labels(judged, spelt), changes))
    if partial := sum(map(bool, dataset.unknown_labels)):
        notes.append(
            f"No answer for some labels on {counted(partial, 'row')}. They count as unknown there."
        )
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
        notes.append(f"No label on {counted(labels.count(None), 'row')}, kept as unlabelled text.")
    return kept


def _check_sources(sources: list[LabelSource], labels: list[Labels]) -> None:
    """Refuse to pool label columns that have neither a name nor a value in common."""
    columns: dict[str, tuple[str, str, set[str]]] = {}
    for file, column, rows in sources:
        if column and (found := count_labels(labels[rows])):
            columns.setdefault(name_key(column), (file, column, set()))[2].update(found)
    for (file, column, ours), (other_file, other, theirs) in combinations(columns.values(), 2):
        if ours.isdisjoint(theirs):
            raise GistlineError(
                f'{file} has its labels in "{column}" ({listed(sorted(ours), 3)}) and '
                f'{other_file} in "{other}" ({listed(sorted(theirs), 3)}), with none in '
                "common. Make them agree with --map, give the columns one name, or give "
                "--label none."
            )
