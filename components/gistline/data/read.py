"""Files to a `Dataset`: opens the tables, chooses their columns and accounts for every row."""

from collections import defaultdict
from typing import Any

from gistline.data.cats import Judged
from gistline.data.cells import NUMBER, cell_text, is_blank
from gistline.data.columns import choose_text, find_column, join_text, require_columns, unread_prose
from gistline.data.dataset import Dataset
from gistline.data.decoding import REPLACEMENT, invalid_byte_note
from gistline.data.exports.export import Export
from gistline.data.exports.qualtrics import extra_header_rows
from gistline.data.exports.tools import interpret
from gistline.data.inputs import Paths, open_tables
from gistline.data.label_columns import choose_label, name_label
from gistline.data.labelling import LabelSource, label_cells, settle_labels
from gistline.data.limits import check_text_lengths
from gistline.data.options import ReadOptions
from gistline.data.phrases import counted, listed, rows_named
from gistline.data.profiles import Sample
from gistline.data.source import plain_name
from gistline.data.split import balance, coverage_warnings
from gistline.data.table import Row, Table, with_columns
from gistline.errors import GistlineError

_SAMPLE_ROWS = 1000
_DEFAULTS = ReadOptions()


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
    if 0 < len(held_out) < len(train):
        test = train.take(sorted(held_out))
        train = train.take(index for index in range(len(train)) if index not in held_out)
        test.notes = []
        train.notes.append(f"The input sets {counted(len(test), 'row')} apart for testing.")
        train.notes += coverage_warnings(train, test)
    return (balance(train, options.seed) if options.balance else train), test


def read_tables(tables: list[Table], options: ReadOptions) -> tuple[Dataset, set[int]]:
    """All usable rows, and the positions of those that the input sets apart for testing."""
    dataset = Dataset([], [], columns={name: [] for name in options.keep})
    groups = _gather(tables, options)
    dataset.notes += dict.fromkeys(note for table in tables for note in table.notes)
    sources: list[LabelSource] = []
    judged: list[Judged] = []
    for group in groups:
        interpret(group, options)
        source, answers = _append(dataset, group, options)
        sources.append(source)
        judged += answers
    names = listed(dict.fromkeys(table.name for table in tables), 3)
    if not dataset.texts:
        raise GistlineError(f"{names} has no rows with text in them.")
    check_text_lengths(dataset.texts, dataset.rows)
    pairs = zip(dataset.rows, dataset.texts, strict=True)
    if invalid := [row for row, text in pairs if REPLACEMENT in text]:
        dataset.notes.append(invalid_byte_note(invalid))
    dataset = dataset.take(settle_labels(dataset, judged, sources, names, options))
    held_out = set().union(*(group.held_out for group in groups))
    return dataset, {index for index, row in enumerate(dataset.rows) if row in held_out}


def _gather(tables: list[Table], options: ReadOptions) -> list[Export]:
    """Pool the rows of tables that have the same columns, which are then chosen once for all."""
    several = len({table.name for table in tables}) > 1
    groups: dict[tuple[str, ...], Export] = {}
    for table in tables:
        header = extra_header_rows(table)
        if header:
            table.notes.append(
                f"{table.name}: skipped {rows_named(header)} of the survey's header."
            )
        if "file" in (options.label, *options.keep) and find_column(table, "file") is None:
            table = with_columns(table, {"file": plain_name(table.name).stem})
        rows = list(table.rows())[len(header) :]
        if table.schemaless:
            for _, cells in rows:
                cells += [None] * (len(table.columns) - len(cells))
        if several:
            rows = [(f"{table.name}:{row}", cells) for row, cells in rows]
        group = groups.setdefault(tuple(table.columns), Export(table))
        group.rows += rows
        if table.held_out:
            group.held_out.update(row for row, _ in rows)
    return [group for group in groups.values() if group.rows]


def _append(
    dataset: Dataset, group: Export, options: ReadOptions
) -> tuple[LabelSource, list[Judged]]:
    """Add a group's usable rows, with their labels as spelt.

    Gives where the labels came from, and the labels that each row answers for.
    """
    table, notes = group.table, dataset.notes
    # Spread over the whole file, which may be sorted by label.
    step = max(1, len(group.rows) // _SAMPLE_ROWS) | 1
    sample = Sample(table, [cells for _, cells in group.rows[::step]], group.bookkeeping)
    text = choose_text(sample, options)
    label = choose_label(sample, text, group.answers, options)
    text_names = tuple(table.columns[position] for position in text)
    label_name = name_label(sample, label)
    dataset.text_columns = dataset.text_columns or text_names
    dataset.label_column = dataset.label_column or label_name
    if not table.fixed_roles:
        labels_from = f'labels from "{label_name}"' if label_name else "no label column"
        notes.append(f'{table.name}: text from "{" + ".join(text_names)}", {labels_from}.')
        chosen = options.text or options.preferred_text
        if not chosen and (others := unread_prose(sample, text + label)):
            notes.append(f"There is more text in {listed(others)}. To read it too, repeat --text.")
    notes += group.notes

    start = len(dataset)
    rows = _append_texts(dataset, group, text, options.keep_blank_texts)
    notes += _spill_notes(table, rows, text, label)
    labels, judged = label_cells(table, rows, label, options, notes)
    dataset.labels += labels
    if label_name == "labels" and any(isinstance(row[label[0]], list) for row in sample.rows):
        dataset.multilabel = True
    for name, values in dataset.columns.items():
        (position,) = require_columns(table, [name], None)
        values += [cells[position] for _, cells in rows]
    return (table.name, label_name, slice(start, len(dataset))), judged


def _append_texts(dataset: Dataset, group: Export, text: list[int], keep_blank: bool) -> list[Row]:
    """Add the texts of the rows that are examples, and give those rows."""
    usable, skipped = [], defaultdict(list)
    for index, (row, cells) in enumerate(group.rows):
        content = join_text(cells, text)
        if is_blank(content) and not keep_blank:
            skipped["blank" if all(map(is_blank, cells)) else "no text"].append(row)
        elif cells == group.table.columns:
            skipped["the header again"].append(row)
        elif index == len(group.rows) - 1 and _is_total(content, cells):
            skipped["a total"].append(row)
        else:
            usable.append((row, cells))
            dataset.texts.append(content)
            dataset.rows.append(row)
    dataset.notes += [f"Skipped {rows_named(rows)}: {reason}." for reason, rows in skipped.items()]
    return usable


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
