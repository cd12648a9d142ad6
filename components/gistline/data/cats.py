"""spaCy's `cats`: a score for each label, where a missing label is one that nobody has judged."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from gistline.data.cells import cell_text
from gistline.data.labels import Labels, as_cats, is_yes, label_key
from gistline.errors import GistlineError

# The keys of the labels that a row gives an answer for. None if it answers for all.
Judged = frozenset[str] | None


def judged_labels(cells: Sequence[Any], rows: Sequence[int | str], where: str) -> list[Judged]:
    """The labels that each cell answers for. Scores that are really class numbers are refused."""
    found = list(map(as_cats, cells))
    scored = [(row, cats) for row, cats in zip(rows, found, strict=True) if cats]
    _check_scores(scored, where)
    # With no "no" anywhere, the cells can only be lists of the labels that apply.
    if all(is_yes(score) for _, cats in scored for score in cats.values()):
        return [None] * len(cells)
    keys = {names: frozenset(map(label_key, names)) for names in {tuple(it) for _, it in scored}}
    return [keys[tuple(cats)] if cats else None for cats in found]


def unjudged_labels(judged: Sequence[Judged], labels: Iterable[str]) -> list[Labels]:
    """For each row, those of `labels` that it gives no answer for."""
    keys = {label: label_key(label) for label in sorted(set(labels))}
    missing: dict[Judged, Labels] = {
        answered: tuple(label for label, key in keys.items() if key not in answered)
        for answered in set(judged)
        if answered is not None
    }
    return [missing.get(answered, ()) for answered in judged]


def _check_scores(scored: Sequence[tuple[int | str, Mapping[str, Any]]], where: str) -> None:
    advice = "Give each label a score from 0 to 1, or give the label's name alone."
    for row, cats in scored:
        for label, score in cats.items():
            if not _is_score(score):
                raise GistlineError(
                    f'{where}, row {row}: "{label}" has the value {cell_text(score)[:40]}, '
                    f"which is not a score. {advice}"
                )
    if any(len(cats) > 1 for _, cats in scored):
        return
    # Two class numbers, 0 and 1, pass for scores. Then one label never applies, and one always.
    pairs = {pair for _, cats in scored for pair in cats.items() if not isinstance(pair[1], bool)}
    if len(scored) > len(pairs) == len(dict(pairs)) == 2 and {*dict(pairs).values()} == {0, 1}:
        raise GistlineError(
            f"{where} gives each label the same number in every row, so the numbers look like "
            f"class ids and not scores. {advice}"
        )


def _is_score(score: Any) -> bool:
    try:
        return 0 <= float(score) <= 1
    except (TypeError, ValueError, OverflowError):
        return isinstance(score, str)
