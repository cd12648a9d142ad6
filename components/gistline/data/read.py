"""Files to a `Dataset`: opens the tables, chooses their columns and accounts for every row."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Any

from gistline.data.cells import NUMBER, cell_text, is_blank
from gistline.data.columns import (
    choose_label,
    choose_text,
    find_column,
    join_text,
    require_column,
    unread_prose,
)
from gistline.data.dataset import Dataset
from gistline.data.decoding import REPLACEMENT, invalid_byte_note
from gistline.data.inputs import Paths, open_tables
from gistline.data.labelling import label_cells, settle_labels
from gistline.data.limits import check_text_lengths
from gistline.data.options import ReadOptions
from gistline.data.phrases import counted, listed, rows_named
from gistline.data.source import plain_name
from gistline.data.split import balance, coverage_warnings
from gistline.data.table import Row, Table
from gistline.errors import GistlineError

_SAMPLE_ROWS = 1000
_DEFAULTS = ReadOptions()


@dataclass
class _Group:
    """The rows of all tables that have the same columns, which are chosen once for them all."""

    table: Table
    rows: list[Row] = field(default_factory=list)
    held_out: list[bool] = field(default_factory=list)


def read_dataset(paths: Paths, options: ReadOptions = _DEFAULTS) -> Dataset:
    """Read every row of one or several inputs, from train/ and test/ folders alike."""
    dataset, _ = read_tables(open_tables(paths, options), options)
    return balance(dataset, options.seed) if options.balance else dataset


def read_splits(paths: Paths, options: ReadOptions = _DEFAULTS) -> tuple[Dataset, Dataset | None]:
    """The training rows, and the test rows if the input sets some apart.

    Only the training rows are balanced, and they carry the notes.
    """
    train, held_out = read_tables(open_tables(paths, options), options)
    test = None
    if any(held_out) and not all(held_out):
        test = train.take(index for index, held in enumerate(held_out) if held)
        train = train.take(index for index, held in enumerate(held_out) if not held)
        test.notes = []
        train.notes.append(f"The input sets {counted(len(test), 'row')} apart for testing.")
        train.notes += coverage_warnings(train, test)
    return (balance(train, options.seed) if options.balance else train), test


def read_tables(tables: list[Table], options: ReadOptions) -> tuple[Dataset, list[bool]]:
    """All usable rows, and for each whether the input sets it apart for testing."""
    dataset = Dataset([], [], columns={name: [] for name in options.keep})
    held_out: list[bool] = []
    groups = _gather(tables, options)
    dataset.notes += dict.fromkeys(note for table in tables for note in table.notes)
    for group in groups:
        held_out += _append(dataset, group, options)
    names = listed(dict.fromkeys(table.name for table in tables), 3)
    if not dataset.texts:
        raise GistlineError(f"{names} has no rows with text in them.")
    check_text_lengths(dataset.texts, dataset.rows)
    pairs = zip(dataset.rows, dataset.texts, strict=True)
    if invalid := [row for row, text in pairs if REPLACEMENT in text]:
        dataset.notes.append(invalid_byte_note(invalid))
    kept = settle_labels(dataset, names, options)
    return dataset.take(kept), [held_out[index] for index in kept]


def _gather(tables: list[Table], options: ReadOptions) -> list[_Group]:
    several = len({table.name for table in tables}) > 1
    groups: dict[tuple[str, ...], _Group] = {}
    for table in tables:
        rows = list(table.rows())
        if table.schemaless:
            for _, cells in rows:
                cells += [None] * (len(table.columns) - len(cells))
        if "file" in (options.label, *options.keep) and find_column(table, "file") is None:
            stem = plain_name(table.name).stem
            rows = [(row, [*cells, stem]) for row, cells in rows]
            table = replace(table, columns=[*table.columns, "file"])
        if several:
            rows = [(f"{table.name}:{row}", cells) for row, cells in rows]
        group = groups.setdefault(tuple(table.columns), _Group(table))
        group.rows += rows
        group.held_out += [table.held_out] * len(rows)
    return [group for group in groups.values() if group.rows]


def _append(dataset: Dataset, group: _Group, options: ReadOptions) -> list[bool]:
    """Add a group's usable rows, with their labels as spelt."""
    table, notes = group.table, dataset.notes
    # Spread over the whole file, which may be sorted by label.
    step = max(1, len(group.rows) // _SAMPLE_ROWS) | 1
    sample = [cells for _, cells in group.rows[::step]]
    text = choose_text(table, sample, options)
    label = choose_label(table, sample, text, options)
    text_names = tuple(table.columns[position] for position in text)
    label_name = ",".join(table.columns[position] for position in label) or None
    dataset.text_columns = dataset.text_columns or text_names
    dataset.label_column = dataset.label_column or label_name
    if not table.fixed_roles:
        labels_from = f'labels from "{label_name}"' if label_name else "no label column"
        notes.append(f'{table.name}: text from "{" + ".join(text_names)}", {labels_from}.')
        chosen = options.text or options.preferred_text
        if not chosen and (others := unread_prose(table, sample, text + label)):
            notes.append(f"There is more text in {listed(others)}. To read it too, repeat --text.")

    usable, skipped = [], defaultdict(list)
    for index, (row, cells) in enumerate(group.rows):
        content = join_text(cells, text)
        if is_blank(content):
            skipped["blank" if all(map(is_blank, cells)) else "no text"].append(row)
        elif cells == table.columns:
            skipped["the header again"].append(row)
        elif index == len(group.rows) - 1 and _is_total(content, cells):
            skipped["a total"].append(row)
        else:
            usable.append(index)
            dataset.texts.append(content)
            dataset.rows.append(row)
    notes += [f"Skipped {rows_named(rows)}: {reason}." for reason, rows in skipped.items()]
    rows = [group.rows[index] for index in usable]
    notes += _spill_notes(table, rows, text, label)
    dataset.labels += label_cells(table, rows, label, options, notes)
    if label_name == "labels" and any(isinstance(cells[label[0]], list) for cells in sample):
        dataset.multilabel = True
    for name, values in dataset.columns.items():
        position = require_column(table, name, None)
        values += [cells[position] for _, cells in rows]
    return [group.held_out[index] for index in usable]


def _is_total(content: str, cells: list[Any]) -> bool:
    """Whether this is the sum that a spreadsheet's last row often holds."""
    named = content.strip(" :").casefold() in ("total", "totals", "grand total", "合计", "总计")
    return named and any(NUMBER.fullmatch(cell_text(cell)) for cell in cells)


def _spill_notes(table: Table, rows: list[Row], text: list[int], label: list[int]) -> list[str]:
    """Report cells to the right of the named columns, where a badly quoted text ends up."""
    named = [index for index, name in enumerate(table.columns) if name not in table.unnamed]
    start = max(named + text + label) + 1
    spilt = [row for row, cells in rows if named and not all(map(is_blank, cells[start:]))]
    if not spilt:
        return []
    return [
        f"{table.name}: the text may spill into unnamed columns in {rows_named(spilt)}. "
        f"They were not read; to add one, repeat --text, as in --text {text[0] + 1} "
        f"--text {start + 1}."
    ]
