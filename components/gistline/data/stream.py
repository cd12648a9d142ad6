"""Inputs as batches of rows for prediction: every row and cell, as typed and in order."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from gistline.data.columns import choose_text, join_text
from gistline.data.decoding import REPLACEMENT, invalid_byte_note
from gistline.data.exports.qualtrics import extra_header_rows
from gistline.data.inputs import Paths, open_tables, path_list
from gistline.data.limits import MAX_TEXT_CHARACTERS, check_text_lengths
from gistline.data.options import ReadOptions
from gistline.data.profiles import Sample
from gistline.data.table import Table

_SAMPLE_ROWS = 500
_DEFAULTS = ReadOptions()


@dataclass
class RowBatch:
    """Parallel lists: each row's cells, and its text, which is empty if it has none."""

    cells: list[list[Any]] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.texts)


class Inputs:
    """One or several inputs under one header, which has every column that any of them has."""

    def __init__(self, paths: Paths, options: ReadOptions = _DEFAULTS) -> None:
        self.paths = path_list(paths)
        self.tables = open_tables(self.paths, options)
        kinds: dict[str, set[Any]] = defaultdict(set)
        for table in self.tables:
            for name, found in _column_types(table).items():
                kinds[name] |= found - {type(None)}
        self.columns = list(kinds)
        # Each column's Python or Arrow types, for the outputs that must declare one.
        self.types = dict(kinds)
        self._text_positions = [choose_text(_sample(table), options) for table in self.tables]
        self.text_columns = tuple(self.tables[0].columns[at] for at in self._text_positions[0])
        self._invalid: list[int | str] = []

    @property
    def notes(self) -> list[str]:
        """What was chosen or repaired. Complete once the batches have been read."""
        notes = []
        for table, positions in zip(self.tables, self._text_positions, strict=True):
            notes += table.notes
            if not table.fixed_roles:
                chosen = " + ".join(table.columns[position] for position in positions)
                notes.append(f'{table.name}: text from "{chosen}".')
        if self._invalid:
            notes.append(invalid_byte_note(self._invalid))
        return list(dict.fromkeys(notes))

    def batches(self, max_rows: int = 10_000, max_characters: int = 2**22) -> Iterator[RowBatch]:
        """Batches that end at either bound, so that long texts do not fill the memory."""
        self._invalid = []
        batch, characters = RowBatch(), 0
        for table, positions in zip(self.tables, self._text_positions, strict=True):
            aligned = table.columns == self.columns
            header = extra_header_rows(table)
            for row, cells in table.rows():
                text = "" if row in header else join_text(cells, positions)
                if not aligned:
                    named = dict(zip(table.columns, cells, strict=True))
                    cells = list(map(named.get, self.columns))
                if len(text) > MAX_TEXT_CHARACTERS:
                    check_text_lengths([text], [row])
                if REPLACEMENT in text:
                    self._invalid.append(row)
                batch.cells.append(cells)
                batch.texts.append(text)
                characters += len(text)
                if characters >= max_characters or len(batch.texts) >= max_rows:
                    yield batch
                    batch, characters = RowBatch(), 0
        if batch:
            yield batch


def _sample(table: Table) -> Sample:
    rows = islice(table.rows(), len(extra_header_rows(table)), _SAMPLE_ROWS)
    return Sample(table, [cells for _, cells in rows])


def _column_types(table: Table) -> dict[str, set[Any]]:
    """The types in each column. A file with no schema is read through once to find them all."""
    if not table.schemaless:
        return {name: {table.types.get(name, str)} for name in table.columns}
    shapes = {tuple(map(type, cells)) for _, cells in table.rows()}
    return {
        name: {shape[position] for shape in shapes if position < len(shape)}
        for position, name in enumerate(table.columns)
        if name not in table.nested
    }
