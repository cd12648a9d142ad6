"""Label cells to stable string labels: lists, separators, spellings, mapping and dropping."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from gistline.data.cells import NUMBER, cell_text, is_blank
from gistline.data.limits import MAX_LABELS
from gistline.data.phrases import counted, listed
from gistline.errors import GistlineError

Labels = tuple[str, ...] | None

_WHOLE_NUMBER = re.compile(r"\+?(-?(?:0|[1-9]\d*))(?:[.,]0{1,2}|\.0+)?")
_EXPONENT_FORM = re.compile(r"-?\d(\.\d+[eE][-+]?|[eE][-+])\d\d?")
_RANGE = re.compile(r"(-?\d+(?:\.\d+)?)(?:-|\.\.)(-?\d+(?:\.\d+)?)")
_PRINTED_LIST = re.compile(r"""\[\s*(?:(?:'[^']*'|"[^"]*"|-?\d+)[\s,]*)*\]""")
_PRINTED_ITEM = re.compile(r"""'([^']*)'|"([^"]*)"|(-?\d+)""")
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\ufeff"))


def label_key(label: str) -> str:
    """What all spellings of one label have in common."""
    key = unicodedata.normalize("NFKC", _tidy(label)).casefold()
    return key[:-1] if key.endswith(".") and key[-2:-1].isalpha() else key


def parse_cell(cell: Any, separator: str | None = None) -> Labels:
    """The labels in a cell, as spelt: a value, a list, a printed list or spaCy's `cats`."""
    if isinstance(cell, str):
        if cell.startswith("[") and _PRINTED_LIST.fullmatch(cell):
            return parse_cell(["".join(groups) for groups in _PRINTED_ITEM.findall(cell)])
        if is_blank(cell):
            return None
        return parse_cell(cell.split(separator)) if separator else (str(cell),)
    if isinstance(cell, Mapping):
        chosen = [name for name, score in cell.items() if is_yes(score)]
        return parse_cell(chosen) if cell else None
    if isinstance(cell, set | frozenset):
        return parse_cell(sorted(map(cell_text, cell)))
    if isinstance(cell, Iterable) and not isinstance(cell, bytes):
        return tuple(cell_text(item).strip() for item in cell if not is_blank(item))
    return None if is_blank(cell) else (cell_text(cell),)


def is_yes(cell: Any) -> bool:
    """Whether a score or a tick says that its label applies."""
    text = cell_text(cell).strip().casefold()
    try:
        return float(text) >= 0.5
    except ValueError:
        return text in ("true", "yes", "y", "x")


def find_separator(cells: Iterable[Any], known: Sequence[str] = ()) -> str | None:
    """The mark that joins several labels in a cell, if its parts recur in other combinations.

    A model's `known` labels settle it, even in a file too short for anything to recur.
    """
    keys = set(map(label_key, known))
    values = {cell for cell in cells if isinstance(cell, str) and not cell.startswith("[")}
    for separator in "|;,":
        joined = [value for value in values if separator in value]
        if all(NUMBER.fullmatch(value) and value.count(",") == 1 for value in joined):
            continue
        if not keys.isdisjoint(map(label_key, joined)):
            continue
        if any(keys.issuperset(map(label_key, value.split(separator))) for value in joined):
            return separator
        parts = {value: {part.strip() for part in value.split(separator)} for value in values}
        uses = Counter(part for found in parts.values() for part in found)
        shared = sum(any(uses[part] > 1 for part in parts[value]) for value in joined)
        also_alone = any(parts[value] & values for value in joined)
        # Clauses of free text seldom recur, so most would be used only once.
        recurring = sum(count > 1 for count in uses.values()) >= len(uses) / 4
        if shared > len(joined) / 2 and recurring and (also_alone or len(joined) >= 5):
            return separator
    return None


def merge_spellings(
    labels: Sequence[Labels], notes: list[str], known: Sequence[str] = ()
) -> list[Labels]:
    """Give each class one name: a known label's spelling, or else its commonest."""
    counts = Counter(label for row in labels if row for label in row)
    uses: Counter[str] = Counter()
    for spelling, count in counts.items():
        uses[_tidy(spelling)] += count
    spellings: dict[str, list[str]] = defaultdict(list)
    for spelling in sorted(counts, key=lambda label: (-uses[_tidy(label)], label)):
        spellings[label_key(spelling)].append(spelling)
    known_names = {label_key(label): label for label in known}
    names, merges = {}, []
    for key, group in spellings.items():
        name = known_names.get(key, _tidy(group[0]))
        names.update(dict.fromkeys(group, name))
        if len(group) > 1:
            merges.append(" and ".join(f'"{spelling}"' for spelling in group) + f' as "{name}"')
    if merges:
        notes.append(f"Merged spellings of one label: {listed(merges)}.")
    return rename(labels, names)


def rename(labels: Sequence[Labels], names: Mapping[str, str | None]) -> list[Labels]:
    """Replace the labels that `names` has; None removes one."""

    def renamed(row: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(filter(None, dict.fromkeys(names.get(label, label) for label in row)))

    rows = {row: renamed(row) for row in set(labels) if row is not None}
    return [None if row is None else rows[row] for row in labels]


def match_rules(
    rules: Iterable[str], labels: Sequence[Labels], flag: str, notes: list[str], optional: bool
) -> dict[str, str]:
    """Each label that a rule (a label or a range of numbers) covers, with that rule."""
    present = sorted({label for row in labels if row for label in row})
    keys = {label: label_key(label) for label in present}
    matches, unused = {}, []
    for rule in rules:
        key = label_key(rule)
        covered = [label for label in present if keys[label] == key]
        covered = covered or [label for label in present if _in_range(label, key)]
        matches.update(dict.fromkeys(covered, rule))
        if not covered:
            unused.append(rule)
    if unused and not optional:
        message = f"{flag} names {listed(unused)}, but the labels are {listed(present, 12)}."
        # A small test file may lack a dropped class, so only a map that does nothing is refused.
        if flag == "--map" and present and not matches:
            raise GistlineError(message)
        notes.append(message)
    return matches


def check_classes(labels: Sequence[Labels], where: str, known: Sequence[str] = ()) -> None:
    """Refuse labels that are too many, or that are really ids or free text."""
    counts = Counter(label for row in labels if row for label in row)
    uses = counts.total()
    if uses >= 8 and len(counts) > 0.8 * uses and counts.keys().isdisjoint(known):
        raise GistlineError(
            f"{where} has {len(counts):,} different values in {counted(uses, 'row')} "
            f"({listed(counts, 2)}), so it looks like an id or free text, not labels. "
            "Choose another column with --label, or split its cells with --label-separator."
        )
    if len(counts) > MAX_LABELS:
        raise GistlineError(
            f"{where} has {len(counts):,} labels, and the limit is {MAX_LABELS:,}. "
            "Merge some with --map, or choose another column with --label."
        )


def _tidy(label: str) -> str:
    label = " ".join(unicodedata.normalize("NFC", label).translate(_INVISIBLE).split())
    if _EXPONENT_FORM.fullmatch(label):
        label = str(float(label))
    if number := _WHOLE_NUMBER.fullmatch(label.replace("−", "-")):
        return number[1]
    # Spreadsheets, Python and JSON each spell targets values their own way.
    return label.lower() if label.lower() in ("true", "false") else label


def _in_range(label: str, rule: str) -> bool:
    bounds = _RANGE.fullmatch(rule)
    try:
        return bounds is not None and float(bounds[1]) <= float(label) <= float(bounds[2])
    except ValueError:
        return False
