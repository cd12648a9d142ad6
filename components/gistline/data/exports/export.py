"""A table's rows as examples, once the conventions of the tool that wrote it are applied."""

from dataclasses import dataclass, field

from gistline.data.table import Row, Table


@dataclass
class Export:
    """Rows that are held in memory for training. Prediction reads the table as it stands."""

    table: Table
    rows: list[Row] = field(default_factory=list)
    # For each row, whether the input sets it apart for testing.
    held_out: list[bool] = field(default_factory=list)
    # The columns that the tool fills with labels. No other column is taken for the label.
    answers: list[str] = field(default_factory=list)
    # The tool's records of the work. They are the text or the label only if the user says so.
    bookkeeping: set[str] = field(default_factory=set)
    # How the rows were understood, for the user.
    notes: list[str] = field(default_factory=list)

    def keep(self, indices: list[int]) -> None:
        """Leave out all rows but these."""
        self.rows = [self.rows[index] for index in indices]
        self.held_out = [self.held_out[index] for index in indices]
