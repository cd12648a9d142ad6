"""Applies the conventions of whichever tool wrote a table. Each is known by its column names."""

import re

from gistline.data.exports import label_studio, prodigy, qualtrics
from gistline.data.exports.export import Export
from gistline.data.options import ReadOptions
from gistline.data.table import Table

_JIRA_COMMENT = re.compile(r"Comment([_.]\d+)?")


def interpret(export: Export, options: ReadOptions) -> None:
    """Change the rows in place so that their labels are plain cells."""
    columns = export.table.columns
    export.bookkeeping |= qualtrics.bookkeeping(export.table)
    if is_jira(export.table):
        export.bookkeeping.update(filter(_JIRA_COMMENT.fullmatch, columns))
    label_studio.interpret(export)
    if not options.ignore_labels:
        prodigy.interpret(export, options.known_labels)
        _unlabel_doccano_blanks(export)


def is_jira(table: Table) -> bool:
    """Whether this is Jira's CSV, which repeats a column for each value of a field."""
    return "Issue key" in table.columns or "Issue id" in table.columns


def _unlabel_doccano_blanks(export: Export) -> None:
    """Take an empty list as unlabelled, since doccano gives one to a text that nobody has seen."""
    columns = export.table.columns
    if not {"id", "label"} <= set(columns):
        return
    position = columns.index("label")
    lists = [cells for _, cells in export.rows if isinstance(cells[position], list)]
    # Older versions write no "Comments", so the file could be any multi-label data.
    if "Comments" in columns or all(len(cells[position]) < 2 for cells in lists):
        for cells in lists:
            cells[position] = cells[position] or None
