"""Prodigy's tasks, each with an answer: accept, reject or ignore."""

from collections.abc import Sequence
from typing import Any

from gistline.data.cells import cell_text, is_blank
from gistline.data.exports.export import Export
from gistline.data.labels import label_key, parse_cell
from gistline.data.names import CERTAIN_LABEL_NAMES
from gistline.data.phrases import counted, rows_named

_ANSWERS = ("accept", "reject", "ignore")


def interpret(export: Export, known_labels: Sequence[str]) -> None:
    """Turn choices and yes/no answers into labels, and unlabel the tasks that were passed over."""
    columns = export.table.columns
    if "answer" not in columns:
        return
    answer = columns.index("answer")
    given = [cells[answer] for _, cells in export.rows if not is_blank(cells[answer])]
    if not given or not all(cell in _ANSWERS for cell in given):
        return
    # A binary task shows one label, and to reject it says that the label does not apply.
    binary = "label" in columns and "accept" not in columns
    refusals = ("ignore",) if binary else ("reject", "ignore")
    if refused := [(row, cells) for row, cells in export.rows if cells[answer] in refusals]:
        positions = [index for index, name in enumerate(columns) if name in CERTAIN_LABEL_NAMES]
        for _, cells in refused:
            for position in positions + [answer] * (cells[answer] == "ignore"):
                cells[position] = None
        where = rows_named([row for row, _ in refused])
        export.notes.append(f"Left {where} unlabelled: the answer is {' or '.join(refusals)}.")
    if "accept" in columns:
        _read_choices(export)
    elif binary:
        _read_binary(export, answer, known_labels)


def _read_choices(export: Export) -> None:
    columns = export.table.columns
    export.answers.append("accept")
    accept = columns.index("accept")
    several = any(len(parse_cell(cells[accept]) or ()) > 1 for _, cells in export.rows)
    for _, cells in export.rows:
        chosen = parse_cell(cells[accept])
        # Where only one option may be chosen, a task with none was passed over.
        if chosen is None or not (chosen or several):
            cells[accept] = None
            continue
        names = _option_names(cells[columns.index("options")]) if "options" in columns else {}
        cells[accept] = [names.get(option, option) for option in chosen]


def _option_names(options: Any) -> dict[str, str]:
    """The text of each option whose id is only a number."""
    return {
        str(option["id"]): cell_text(option["text"])
        for option in (options if isinstance(options, list) else ())
        if isinstance(option, dict) and isinstance(option.get("id"), int) and option.get("text")
    }


def _read_binary(export: Export, answer: int, known_labels: Sequence[str]) -> None:
    label = export.table.columns.index("label")
    export.answers.append("label")
    answered = []
    for _, cells in export.rows:
        if is_blank(cells[answer]) or is_blank(cells[label]):
            cells[label] = None
        else:
            answered.append(cells)
    asked = {cell_text(cells[label]) for cells in answered}
    rejects = any(cells[answer] == "reject" for cells in answered)
    known = set(map(label_key, known_labels))
    one_question = len(asked) == 1 and known.isdisjoint(map(label_key, asked))
    if one_question and (rejects or "accept" in known):
        for cells in answered:
            cells[label] = cells[answer]
        export.notes.append(
            f'Every task asks about "{asked.pop()}", so the labels are accept and reject. '
            "Rename them with --map."
        )
    elif rejects:
        _gather_answers(export, label, answer)


def _gather_answers(export: Export, label: int, answer: int) -> None:
    """Give each text one row, with its answers as spaCy's `cats`. A later answer overrules."""
    columns = export.table.columns
    text = columns.index("text") if "text" in columns else None
    answers: dict[object, dict[str, bool]] = {}
    kept = []
    for index, (row, cells) in enumerate(export.rows):
        key = index if text is None else (cell_text(cells[text]), row in export.held_out)
        if key not in answers:
            kept.append((row, cells))
        cats = answers.setdefault(key, {})
        if cells[label] is not None:
            cats[cell_text(cells[label])] = cells[answer] == "accept"
        cells[label] = cats
    export.notes.append(
        f"Read {counted(len(export.rows), 'task')} as yes/no answers about "
        f"{counted(len(kept), 'text')}."
    )
    export.rows = kept
