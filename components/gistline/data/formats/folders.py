"""Label folders: a file is one text, and the folder that it is in is its label."""

import re
from collections.abc import Iterable

from gistline.data.decoding import decode_documents
from gistline.data.formats.archive import Members
from gistline.data.table import Row, Table

Parts = tuple[str, ...]

_SIDE = re.compile(r"(?:.*[-_.])?(train|test|dev|val|valid|validation)(?:ing)?", re.IGNORECASE)
_UNLABELLED = {"unsup", "unlabelled", "unlabeled"}


def side_of(name: str) -> str | None:
    """The side of a split (train, test, dev) that a folder or a file is named for, if any."""
    match = _SIDE.fullmatch(name)
    return match[1].lower() if match else None


def read_folders(name: str, members: Members, encoding: str | None) -> list[Table]:
    """One table, or two where there is a test folder."""
    places = _place(members)
    contents = {parts: members[parts].head(-1) for parts in sorted(places)}
    texts, found = decode_documents(name, contents, encoding)
    sides: dict[bool, list[Row]] = {}
    for parts, text in sorted(texts.items()):
        side, label = places[parts]
        path = "/".join(parts)
        sides.setdefault(side == "test", []).append((path, [path, text, label]))
    columns = ["file", "text", "label"]
    return [
        Table(name, "folders", columns, rows.copy, found, fixed_roles=True, held_out=held_out)
        for held_out, rows in sorted(sides.items())
    ]


def _place(paths: Iterable[Parts]) -> dict[Parts, tuple[str | None, str | None]]:
    """The side and the label of each file, leaving out those that lie beside label folders."""
    folders = _strip_wrapping({parts: parts[:-1] for parts in paths})
    tops = {folder[0] for folder in folders.values() if folder}
    has_sides = "train" in map(side_of, tops)
    places: dict[Parts, tuple[str | None, str | None]] = {}
    for parts, folder in folders.items():
        if not has_sides:
            places[parts] = None, folder[0] if folder else None
        elif folder and (side := side_of(folder[0])):
            places[parts] = side, folder[1] if len(folder) > 1 else None
        elif folder and folder[0].lower() in _UNLABELLED:
            places[parts] = None, folder[0]
    labelled_sides = {side for side, label in places.values() if label}
    return {
        parts: (side, None if label and label.lower() in _UNLABELLED else label)
        for parts, (side, label) in places.items()
        if label or side not in labelled_sides
    }


def _strip_wrapping(folders: dict[Parts, Parts]) -> dict[Parts, Parts]:
    """Step inside a lone folder for as long as it holds most of the files."""
    while True:
        inside = {parts: folder for parts, folder in folders.items() if folder}
        if len({folder[0] for folder in inside.values()}) != 1 or len(inside) <= len(folders) / 2:
            return folders
        folders = {parts: folder[1:] for parts, folder in inside.items()}
