"""Label cells to stable string labels: lists, spellings, mapping and dropping."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from gistline.data.cells import NUMBER, cell_text, is_blank, parse_printed
from gistline.data.limits import MAX_LABELS
from gistline.data.phrases import counted, listed
from gistline.errors import GistlineError

Labels = tuple[str, ...] | None

# The kinds of Label Studio result that classify a whole text.
RESULT_KINDS = ("choices", "taxonomy", "rating")
# How a cell starts if it is an object, or a list of objects, written out as text.
PRINTED_OBJECTS = ('{"', '[{"', "{'", "[{'")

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
    """The labels in a cell, as spelt.

    It may hold a value, a list, spaCy's `cats` or a Label Studio result, or any of these printed.
    """
    cell = decoded(cell)
    if isinstance(cell, str):
        if cell.startswith("[") and _PRINTED_LIST.fullmatch(cell):
            return parse_cell(["".join(groups) for groups in _PRINTED_ITEM.findall(cell)])
        if is_blank(cell):
            return None
        return parse_cell(cell.split(separator)) if separator else (str(cell),)
    if isinstance(cell, Mapping):
        if cats := as_cats(cell):
            return parse_cell([name for name, score in cats.items() if is_yes(score)])
        return (parse_cell([cell]) or None) if is_result(cell) else None
    if isinstance(cell, set | frozenset):
        return parse_cell(sorted(map(cell_text, cell)))
    if isinstance(cell, Iterable) and not isinstance(cell, bytes):
        items = (label for item in cell for label in _result_labels(item))
        return tuple(cell_text(item).strip() for item in items if not is_blank(item))
    return None if is_blank(cell) else (cell_text(cell),)


def decoded(cell: Any) -> Any:
    """The objects that a cell holds, as JSON or as pandas prints them; or else the cell."""
    if not (isinstance(cell, str) and cell.startswith(PRINTED_OBJECTS)):
        return cell
    try:
        return parse_printed(cell)
    except (ValueError, RecursionError):
        return cell


def as_cats(cell: Any) -> dict[str, Any]:
    """The labels and scores of a cell that holds spaCy's `cats`. Empty for any other cell."""
    cell = decoded(cell)
    if isinstance(cell, str) or not isinstance(cell, Mapping) or is_result(cell):
        return {}
    return {cell_text(name): score for name, score in cell.items() if not is_blank(score)}


def is_result(cell: Mapping[str, Any]) -> bool:
    """Whether this is what Label Studio writes for several choices or a taxonomy."""
    return isinstance(cell.get("choices", cell.get("taxonomy")), list)


def _result_labels(item: Any) -> list[Any]:
    """The labels in a Label Studio result. Any other item of a list is one label."""
    if isinstance(item, dict) and len(item) == 1:
        ((kind, value),) = item.items()
        if kind in RESULT_KINDS:
            # A choice in a taxonomy is the path that leads to it.
            return [
                "/".join(map(cell_text, choice)) if isinstance(choice, list) else choice
                for choice in (value if isinstance(value, list) else [value])
            ]
    return [item]


def is_yes(cell: Any) -> bool:
    """Whether a score or a tick says that its label applies."""
    text = cell_text(cell).strip().casefold()
    try:
        return float(text) >= 0.5
    except ValueError:
        return text in ("true", "yes", "y", "x")


def are_ticks(values: Collection[str]) -> bool:
    """Whether most of these different values say yes or no, or are scores."""
    words = {value.strip().casefold() for value in values} - {""}
    ticks = [it for it in words if is_yes(it) or it in ("false", "no", "n") or NUMBER.fullmatch(it)]
    return len(ticks) >= len(words) / 2


def count_labels(labels: Iterable[Labels]) -> Counter[str]:
    """How many rows have each label."""
    return Counter(label for row in labels if row for label in row)


def merge_spellings(
    labels: Sequence[Labels], notes: list[str], known: Sequence[str] = ()
) -> list[Labels]:
    """Give each class one name: a known label's spelling, or else its commonest."""
    counts = count_labels(labels)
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
    rules: Iterable[str], labels: Iterable[str], flag: str, notes: list[str], optional: bool
) -> dict[str, str]:
    """Each label that a rule (a label or a range of numbers) covers, with that rule."""
    present = sorted(labels)
    spellings = defaultdict(list)
    for label in present:
        spellings[label_key(label)].append(label)
    matches, unused = {}, []
    for rule in rules:
        key = label_key(rule)
        covered = spellings.get(key, [])
        if not covered and (bounds := _RANGE.fullmatch(key)):
            covered = [label for label in present if _in_range(label, bounds)]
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
    counts = count_labels(labels)
    uses = counts.total()
    if uses >= 8 and len(counts) > 0.8 * uses and counts.keys().isdisjoint(known):
        raise GistlineError(
            f"{where} has {len(counts):,} different values in {counted(uses, 'row')} "
            f"({listed(counts, 2)}), so it looks like an id or free text, not labels. "
            "Choose another column with --label, split its cells with --label-separator, "
            "or give --label none."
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
    # Spreadsheets, Python and JSON each spell truth values their own way.
    return label.lower() if label.lower() in ("true", "false") else label


def _in_range(label: str, bounds: re.Match[str]) -> bool:
    try:
        return float(bounds[1]) <= float(label) <= float(bounds[2])
    except ValueError:
        return False
