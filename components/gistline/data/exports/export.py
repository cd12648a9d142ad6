"""A table's rows as examples, once the conventions of the tool that wrote it are applied."""

from dataclasses import dataclass, field

from gistline.data.table import Row, Table


@dataclass
class Export:
    """Rows that are held in memory for training. Prediction reads the table as it stands."""

    table: Table
    rows: list[Row] = field(default_factory=list)
    # The rows that the input sets apart for testing.
    held_out: set[int | str] = field(default_factory=set)
    # The columns that the tool fills with labels. No other column is taken for the label.
    answers: list[str] = field(default_factory=list)
    # The tool's records of the work. They are the text or the label only if the user says so.
    bookkeeping: set[str] = field(default_factory=set)
    # How the rows were understood, for the user.
    notes: list[str] = field(default_factory=list)
