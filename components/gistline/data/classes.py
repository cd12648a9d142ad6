"""The classes that the user names before any text has a label."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from gistline.data.labels import label_key, merge_spellings
from gistline.data.limits import MAX_LABELS
from gistline.errors import GistlineError

_DESCRIPTION_MARK = re.compile(r":\s|:$|：")


def parse_classes(classes: str | Mapping[Any, str | None] | Iterable[Any]) -> list[list[str]]:
    """A name and a description, which may be empty, for each class.

    classes: "a,b", or a mapping from names to descriptions, or some items that are each "name",
        "name: description" or a pair.
    """
    if isinstance(classes, str):
        classes = re.split("[,，]", classes)
    items = classes.items() if isinstance(classes, Mapping) else classes
    pairs = [pair for pair in map(_pair, items) if any(pair)]
    for name, description in pairs:
        if not name:
            raise GistlineError(
                f'The class "{description}" has no name. Write "name: description".'
            )
    for key, count in Counter(label_key(name) for name, _ in pairs).items():
        if count > 1:
            raise GistlineError(f'The class "{key}" is listed twice. Give each class once.')
    if len(pairs) > MAX_LABELS:
        raise GistlineError(f"There are {len(pairs):,} classes. Give at most {MAX_LABELS:,}.")
    # Spelt as a label cell would be read, so that the two match.
    names = merge_spellings([(name,) for name, _ in pairs], [])
    return [[*(name or ()), pair[1]] for name, pair in zip(names, pairs, strict=True)]


def _pair(item: Any) -> tuple[str, str]:
    if not isinstance(item, list | tuple):
        item = [*_DESCRIPTION_MARK.split(str(item), maxsplit=1), ""][:2]
    if len(item) != 2:
        raise GistlineError(f'The class {item} is neither "name" nor "name: description".')
    return str(item[0]).strip(), str(item[1] or "").strip()
