"""Whether a column's cells each join several labels, and with which mark."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from gistline.data.cells import NUMBER
from gistline.data.labels import PRINTED_OBJECTS, label_key

# doccano joins labels with "#".
_MARKS = "|;,#"
_STRUCTURED = ("[", *PRINTED_OBJECTS)


def find_separator(cells: Iterable[Any], known: Sequence[str] = ()) -> tuple[str | None, str]:
    """The mark whose parts also occur apart, if any, and a cell to ask about if that is in doubt.

    A model's `known` labels decide it, even in a file too short for anything to recur.
    """
    values = {cell for cell in cells if isinstance(cell, str) and not cell.startswith(_STRUCTURED)}
    keys = set(map(label_key, known))
    found = filter(None, (_weigh(mark, values, keys) for mark in _MARKS))
    return min(found, key=lambda it: bool(it[1]), default=(None, ""))


def _weigh(mark: str, values: set[str], known: set[str]) -> tuple[str, str] | None:
    marked = [value for value in values if mark in value]
    # A decimal comma joins nothing.
    if all(NUMBER.fullmatch(value) and value.count(",") == 1 for value in marked):
        return None
    parts = {
        value: frozenset(filter(None, (label_key(part) for part in value.split(mark))))
        for value in values
    }
    joined = sorted(value for value in marked if len(parts[value]) > 1)
    if not joined or not known.isdisjoint(map(label_key, joined)):
        return None
    if any(known >= parts[value] for value in joined):
        return mark, ""
    combinations = set(parts.values())
    uses = Counter(part for combination in combinations for part in combination)
    # Clauses of free text seldom recur, so most would be used only once.
    if sum(count > 1 for count in uses.values()) < len(uses) / 4:
        return None
    apart = {value: sum(uses[part] > 1 for part in parts[value]) for value in joined}
    lists = [value for value in joined if apart[value] == len(parts[value])]
    also_alone = any({part} in combinations for value in joined for part in parts[value])
    # A mark with a space beside it may be the punctuation of one name, which takes more proof.
    punctuation = any(f"{mark} " in value or f" {mark}" in value for value in joined)
    lenient = mark == "|" or (also_alone and not punctuation)
    if not (lists or lenient):
        return None
    most = sum(count >= (1 if lenient else 2) for count in apart.values()) > len(joined) / 2
    if most and (also_alone or len(joined) >= 5):
        return mark, ""
    return (mark, lists[0]) if lists else None
