"""One cell of any type, from a file or a data frame, seen as text."""

import ast
import datetime
import json
import re
import warnings
from collections.abc import Mapping
from typing import Any

NUMBER = re.compile(
    r"[-+−(]?[$€£¥]?\s?(\d([\d,.']|\s\d{3})*|[.,]\d+)([eE][-+]?\d+)?\s?[%$€£)]?",
)
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAYS = (
    r"\d{1,4}[-/.年]\d{1,2}[-/.月]\d{1,4}日?",
    rf"\d{{1,2}}\w{{0,2}}[-/. ]+{_MONTH}[-/, ]+\d{{2,4}}",
    rf"{_MONTH} \d{{1,2}}\w{{0,2}},? (\d{{4}}|(?=\d\d:))",
    r"\d{1,2}:\d\d",
)
# A weekday may come before the day, and a time with its zone after it.
DATE = re.compile(
    rf"([a-z]{{3,9}},? )?({'|'.join(_DAYS)})([-+:.,\d\sTZ]|[ap]m|utc|gmt|[ecmp][sd]t){{0,32}}",
    re.IGNORECASE,
)
# Not strict, so that a tab or a line break typed inside a string is accepted.
JSON_DECODER = json.JSONDecoder(strict=False)


class Category(str):
    """A cell of a categorical column. `order` is the Arrow array of all its categories."""

    order: Any


class PreciseTime(str):
    """A time that is finer than a microsecond, as text and as the number that Arrow stores."""

    nanoseconds: int


def is_missing(cell: Any) -> bool:
    """Whether this is None, NaN or a data frame's missing value. The string "NA" is not."""
    if cell is None:
        return True
    # Told by name, so that neither pandas nor pyarrow has to be imported.
    kind = type(cell).__name__
    if kind in ("NAType", "NaTType", "MaskedConstant"):
        return True
    return kind.startswith("float") and bool(cell != cell)


def cell_text(cell: Any) -> str:
    """The cell as its author would type it; empty if it is missing."""
    if isinstance(cell, str):
        return str(cell)
    if is_missing(cell):
        return ""
    if isinstance(cell, bytes):
        return cell.decode("utf-8", "replace")
    if isinstance(cell, list | tuple | Mapping):
        return json.dumps(cell, ensure_ascii=False, default=cell_text)
    if isinstance(cell, datetime.date | datetime.time):
        return cell.isoformat()
    return str(cell)


def is_blank(cell: Any) -> bool:
    """Whether the cell shows nothing."""
    return (not cell or cell.isspace()) if isinstance(cell, str) else is_missing(cell)


def parse_printed(content: str) -> Any:
    """The value that is printed as JSON or as a Python literal. If neither, JSON's error."""
    try:
        return JSON_DECODER.decode(content)
    except json.JSONDecodeError as error:
        # Python's parser takes far more memory, so it is spared content that is cut short.
        if not content.rstrip().endswith(("}", "]", ")", "'")):
            raise
        try:
            with warnings.catch_warnings(action="ignore"):
                value = ast.literal_eval(content.strip())
        except (ValueError, SyntaxError, TypeError, MemoryError):
            raise error from None
    return {str(key): cell for key, cell in value.items()} if isinstance(value, dict) else value


def word_count(text: str) -> float:
    """Roughly how many words there are, also in Thai and the East Asian scripts."""
    unspaced = len(re.findall(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]", text))
    return max(len(text.split()), unspaced / 2)
