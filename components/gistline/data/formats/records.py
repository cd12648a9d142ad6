"""JSON Lines, JSON documents and lines of Python dict literals, which are parsed and never run."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any

from gistline.data.cells import JSON_DECODER, parse_printed
from gistline.data.decoding import TextSource
from gistline.data.labels import is_result
from gistline.data.limits import MAX_JSON_DEPTH, MAX_LINE_CHARACTERS, check_columns
from gistline.data.names import CERTAIN_LABEL_NAMES
from gistline.data.table import Row, Table
from gistline.errors import GistlineError

Records = Iterable[tuple[int, Any]]

_OPENING = re.compile(r"""\s*(\{\s*(u?["']|\})|\[\s*([\[{"]|\(u?["']|\]\s*$))""")
_SUFFIXES = (".json", ".jsonl", ".ndjson")
_SPACE = re.compile(r"\s*")
_SAMPLE_RECORDS = 100
_MOST_NESTED_COLUMNS = 200


def holds_records(text: TextSource) -> bool:
    """Whether the file starts as JSON does, or has a JSON file's ending."""
    return bool(_OPENING.match(text.sample)) or text.source.suffix in _SUFFIXES


def read_records(text: TextSource) -> Table:
    """A table with a row for each record and a column for each key."""
    first, _, rest = re.sub(r"\r\n?", "\n", text.sample).strip().partition("\n")
    try:
        record = parse_printed(first.removesuffix(","))
    except (ValueError, RecursionError):
        record = None
    if record is not None and (rest or (isinstance(record, dict) and not _unwrap(record))):
        kind = "jsonl" if not re.match(r"\{\s*u?'", first) else "python-literals"
        return _table(text, kind, lambda: _lines(text))
    records = list(enumerate(_document(text), 1))
    return _table(text, "json", lambda: records)


def _table(text: TextSource, kind: str, records: Callable[[], Records]) -> Table:
    columns: list[str] = []
    seen: set[str] = set()
    sample = [_fields(record) for _, record in islice(records(), _SAMPLE_RECORDS)]
    paths = {".".join(map(str, path)): path for fields in sample for path in _paths(fields)}
    # An object keyed by ids or words would give columns without end, so the shallowest are kept.
    inner = sorted((name for name in paths if len(paths[name]) > 1), key=lambda it: len(paths[it]))
    nested = {name: paths[name][0] for name in inner[:_MOST_NESTED_COLUMNS]}

    def rows() -> Iterator[Row]:
        for number, record in records():
            fields = _fields(record)
            if nested:
                fields = fields | {name: _follow(fields, paths[name]) for name in nested}
            if not seen.issuperset(fields):
                columns.extend(name for name in fields if name not in seen)
                seen.update(fields)
                check_columns(text.name, len(columns))
            yield number, list(map(fields.get, columns))

    for _ in islice(rows(), _SAMPLE_RECORDS):
        pass
    if not columns:
        raise GistlineError(f"{text.name} holds no records.")
    return Table(text.name, kind, columns, rows, schemaless=True, nested=nested)


def _paths(fields: dict[str, Any]) -> Iterator[tuple[str, ...]]:
    """The keys that lead to each value. An object that holds a row's labels is one value."""
    for key, value in fields.items():
        if isinstance(value, dict) and not _holds_labels(key, value):
            yield from ((key, *path) for path in _paths(value))
        else:
            yield (key,)


def _holds_labels(key: str, value: dict[str, Any]) -> bool:
    scores = key in CERTAIN_LABEL_NAMES and not any(isinstance(it, str) for it in value.values())
    return scores or (len(value) == 1 and is_result(value))


def _follow(value: Any, path: tuple[str, ...]) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _fields(record: Any) -> dict[str, Any]:
    if isinstance(record, dict):
        return record
    if not isinstance(record, list | tuple):
        return {} if record is None else {"text": record}
    # spaCy's examples are pairs: (text, {"cats": ...}).
    if len(record) == 2 and isinstance(record[1], dict):
        return {"text": record[0], **record[1]}
    return {f"column {number}": cell for number, cell in enumerate(record, 1)}


def _lines(text: TextSource) -> Records:
    for number, line in enumerate(map(str.strip, text.lines()), 1):
        if not line:
            continue
        try:
            record = parse_printed(line.removesuffix(","))
            if line.count("[") + line.count("{") > MAX_JSON_DEPTH:
                _check_depth(record)
        except (ValueError, RecursionError) as error:
            raise _refusal(text.name, number, error) from None
        yield number, record


def _check_length(text: TextSource) -> None:
    """Refuse an endless value, or endless expansion, before any of it is held in memory.

    A document may be one long line, so the limit on a line applies between quotes instead.
    """
    unquoted = 0
    with text.open() as stream:
        while block := stream.read(2**16):
            unquoted = 0 if '"' in block or "'" in block else unquoted + len(block)
            if unquoted > MAX_LINE_CHARACTERS:
                raise GistlineError(
                    f"{text.name} has a value of more than {MAX_LINE_CHARACTERS:,} characters, "
                    "which is the limit. Split it into shorter texts."
                )


def _document(text: TextSource) -> list[Any]:
    _check_length(text)
    with text.open() as stream:
        content = stream.read().rstrip("\x1a")
    try:
        values = _values(content)
        _check_depth(values[0] if len(values) == 1 else values)
    except (ValueError, RecursionError) as error:
        raise _refusal(text.name, getattr(error, "lineno", 1), error) from None
    if len(values) != 1:
        return values
    return values[0] if isinstance(values[0], list) else _unwrap(values[0]) or values


def _values(content: str) -> list[Any]:
    """The JSON values that follow one another, as jq prints them, or else one Python literal."""
    values, position = [], 0
    try:
        while (space := _SPACE.match(content, position)) and space.end() < len(content):
            value, position = JSON_DECODER.raw_decode(content, space.end())
            values.append(value)
    except json.JSONDecodeError:
        if values:
            raise
        return [parse_printed(content)]
    return values


def _unwrap(document: Any) -> list[Any] | None:
    """The records inside an object: under one key, by column, by id, or as pandas splits them."""
    if not isinstance(document, dict) or not document or isinstance(document.get("text"), str):
        return None
    # Label Studio writes one task to a file like this. Its annotations are not the records.
    if isinstance(document.get("data"), dict) and "annotations" in document:
        return None
    values = list(document.values())
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        names = list(map(str, document["columns"]))
        return [dict(zip(names, _fields(row).values(), strict=False)) for row in document["data"]]
    lists = [value for value in values if isinstance(value, list) and value]
    if len(tables := [value for value in lists if isinstance(value[0], dict)]) == 1:
        return tables[0]
    if len(lists) == len(values) and len(set(map(len, lists))) == 1:
        return [dict(zip(document, cells, strict=True)) for cells in zip(*lists, strict=True)]
    if len(values) == 1 and (inner := _unwrap(values[0])):
        return inner
    if not all(isinstance(value, dict) for value in values):
        return None
    keys = dict.fromkeys(chain.from_iterable(values))
    if all(str(key).isdecimal() for key in keys):
        return [{name: column.get(key) for name, column in document.items()} for key in keys]
    return [{"id": key, **record} for key, record in document.items()]


def _check_depth(value: Any) -> None:
    level = [value]
    for _ in range(MAX_JSON_DEPTH + 1):
        nested = [item for item in level if isinstance(item, dict | list | tuple)]
        if not nested:
            return
        level = [it for item in nested for it in (item.values() if type(item) is dict else item)]
    raise RecursionError


def _refusal(name: str, line: int, error: Exception) -> GistlineError:
    if isinstance(error, RecursionError):
        return GistlineError(
            f"{name}, line {line} nests more than {MAX_JSON_DEPTH} levels deep. Flatten it."
        )
    cause = getattr(error, "msg", str(error)).removesuffix(" at")
    return GistlineError(
        f"{name}, line {line}: not valid JSON ({cause}). Mend it, unless the file is cut short."
    )
