"""Which columns hold the labels: as the user said, or inferred from a sample."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from gistline.data import names
from gistline.data.cells import cell_text, is_blank
from gistline.data.columns import column_question, find_column, require_columns
from gistline.data.exports.tools import is_jira
from gistline.data.labels import are_ticks
from gistline.data.options import ReadOptions
from gistline.data.phrases import listed
from gistline.data.profiles import Profile, Sample

# Gistline reads a second "Labels" as Labels_2, and pandas writes it back as Labels.1.
_REPEAT = re.compile(r"(.+)[_.]\d+")
_RATING = re.compile(r"\d\d?([.,]\d)?")
_CLOSE_AGREEMENT = 2 / 3


def choose_label(
    sample: Sample, text: list[int], answers: Sequence[str], options: ReadOptions
) -> list[int]:
    """The positions of the label columns, if any. `answers` names those of an annotation tool."""
    table = sample.table
    if options.ignore_labels:
        return []
    if options.label:
        whole = find_column(table, options.label) is not None
        wanted = [options.label] if whole else options.label.split(",")
        positions = require_columns(table, map(str.strip, wanted), "--label")
        if set(positions) & set(text):
            problem = f'cannot have "{options.label}" as text and label'
            raise column_question(table, problem, "--label")
        return _with_repeats(sample, positions)
    if table.fixed_roles:
        return [table.columns.index("label")] if "label" in table.columns else []
    if preferred := options.preferred_label:
        wanted = [preferred] if preferred in table.columns else preferred.split(",")
        if set(wanted) <= set(table.columns) - table.unnamed:
            return _with_repeats(sample, require_columns(table, wanted, None))
    profiles = [found for found in sample.eligible if found.position not in text]
    candidates = [found for found in profiles if found.name in answers]
    candidates = candidates or _label_candidates(profiles, sample)
    candidates = [found for found in candidates if found.name == preferred] or candidates
    titles = {found.name for found in candidates}
    candidates = [it for it in profiles if it.name in titles or _original(it.name) in titles]
    positions = [found.position for found in candidates]
    chosen = _with_repeats(sample, [it.position for it in candidates if it.name in titles][:1])
    if set(positions) <= set(chosen):
        return chosen
    choices = listed((found.name for found in candidates), 10)
    flag = "--label"
    if all(found.distinct == 2 for found in candidates) or len(titles) == 1:
        pair = ",".join(found.name for found in candidates[:2])
        flag += f', or several columns as in --label "{pair}"'
    problem = f"has several columns that could be the label ({choices})"
    raise column_question(table, problem, f"{flag}, or give --label none")


def name_label(sample: Sample, label: list[int]) -> str | None:
    """The name by which `--label` finds these columns again."""
    repeats = label and _with_repeats(sample, label[:1]) == label
    return ",".join(sample.table.columns[at] for at in (label[:1] if repeats else label)) or None


def _original(name: str) -> str | None:
    """The name that this one repeats, if it ends in a number."""
    match = _REPEAT.fullmatch(name)
    return match[1] if match else None


def _with_repeats(sample: Sample, positions: list[int]) -> list[int]:
    """Add the columns that repeat a lone column's name, if together they hold a list of labels."""
    if len(positions) != 1:
        return positions
    columns = sample.table.columns
    repeats = [at for at, name in enumerate(columns) if _original(name) == columns[positions[0]]]
    if not repeats or is_jira(sample.table):
        return positions + repeats
    rows = [
        [cell_text(cells[at]) for at in positions + repeats if not is_blank(cells[at])]
        for cells in sample.rows
    ]
    # A second opinion often equals the first, and a subcategory has other values altogether.
    first, later = {row[0] for row in rows if row}, {cell for row in rows for cell in row[1:]}
    is_list = all(len(set(row)) == len(row) for row in rows) and first & later
    return positions + repeats if is_list and not are_ticks(first | later) else positions


def _label_candidates(profiles: list[Profile], sample: Sample) -> list[Profile]:
    if certain := [it for it in profiles if names.name_key(it.name) in names.CERTAIN_LABEL_NAMES]:
        return certain
    possible = [
        found
        for found in profiles
        if not names.is_bookkeeping(found.name)
        and not found.dated
        # Stray cells beside the table are not a column of labels.
        and not (found.name in sample.table.unnamed and found.filled < len(sample.rows) / 2)
    ]
    few = [
        found
        for found in possible
        if found.few_values and (found.named_as_label or not found.identifiers)
    ]
    decisive = names.VERDICT_NAMES | names.CERTAIN_LABEL_NAMES
    if any(found.last_word in decisive for found in few):
        return _without_restated_rating([found for found in few if found.named_as_label], sample)
    return (
        few
        or [found for found in possible if found.named_as_label]
        or [found for found in profiles if names.numbers_labels(found.name) and found.few_values]
    )


def _without_restated_rating(candidates: list[Profile], sample: Sample) -> list[Profile]:
    """Of stars and a sentiment that says the same in words, only the sentiment."""
    if len(candidates) != 2 or any(it.last_word not in names.VERDICT_NAMES for it in candidates):
        return candidates
    verdict, rating = sorted(candidates, key=lambda found: found.distinct)
    words_by_rating: dict[str, Counter[str]] = defaultdict(Counter)
    for cells in sample.rows:
        number, word = (cell_text(cells[it.position]).strip() for it in (rating, verdict))
        if number and word:
            words_by_rating[number][word.casefold()] += 1
    words = sum(words_by_rating.values(), Counter[str]())
    if not all(map(_RATING.fullmatch, words_by_rating)) or any(map(_RATING.fullmatch, words)):
        return candidates
    # Goodman and Kruskal's lambda: the share of wrong guesses that knowing the rating prevents.
    blind = max(words.values(), default=0)
    informed = sum(max(counts.values()) for counts in words_by_rating.values())
    agrees = informed - blind > _CLOSE_AGREEMENT * (words.total() - blind)
    return [verdict] if agrees else candidates
