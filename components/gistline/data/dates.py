"""Reads a column of dates as people, spreadsheets and programs write them."""

import datetime
import re
import warnings
from collections.abc import Sequence
from typing import Any

from gistline.data.cells import cell_text
from gistline.errors import GistlineError

DATE_ORDERS = ("dmy", "mdy", "ymd")

_NUMERIC = re.compile(r"(?:[^\W\d]+,? )?(\d{1,2})[-/. ] ?(\d{1,2})[-/. ] ?(\d{4}|\d\d)(?:[ T,].*)?")
_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年년] ?(\d{1,2})(?: ?[-/.月월] ?(\d{1,2})?(?!\d).*)?")
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:T?\d{6}Z?)?")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_EXCEL_START, _UNIX_START = datetime.date(1899, 12, 30), datetime.date(1970, 1, 1)
# Excel's days, and Unix time in seconds, milliseconds and nanoseconds (as NumPy lists its times).
# Each kind of number is read only where it gives a date from about 1970 to 2100.
_COUNTED_DATES = (
    (25_000, 73_000, _EXCEL_START, 1),
    (3e8, 4e9, _UNIX_START, 86_400),
    (3e11, 4e12, _UNIX_START, 86_400_000),
    (3e17, 4e18, _UNIX_START, 86_400_000_000_000),
)
_LONGEST = 60
_CENTURY_BREAK = 69  # As in strptime, 68 is 2068 and 69 is 1969.


def read_dates(
    cells: Sequence[Any], column: str, order: str | None = None
) -> list[datetime.date | None]:
    """The day of each cell as it is written, whatever its time zone, or None if it has none.

    order: One of `DATE_ORDERS`, for dates such as 03/04/2024. By default the column decides.
    """
    if order not in (None, *DATE_ORDERS):
        raise GistlineError(f'The date order is "{order}". Give {", ".join(DATE_ORDERS)}.')
    texts = [cell_text(cell).strip() for cell in cells]
    matches = {text: _NUMERIC.fullmatch(text) for text in dict.fromkeys(texts)}
    numeric = {text: match.groups() for text, match in matches.items() if match}
    order = order or _choose_order(numeric, column)
    days = {
        text: _in_order(numeric[text], order) if text in numeric else _unambiguous(text)
        for text in matches
    }
    unread = [text for text in texts if text and days[text] is None]
    if 2 * len(unread) >= len(texts) - texts.count(""):
        example = f'such as "{unread[0][:_LONGEST]}"' if unread else "as it is empty"
        raise GistlineError(
            f'The column "{column}" cannot be read as dates, {example}. Name a column with dates '
            "such as 2024-03-31, or compare its values with --by."
        )
    return [days[text] for text in texts]


def _choose_order(numeric: dict[str, tuple[str, ...]], column: str) -> str:
    """Day first or month first, whichever reads every date that the other does."""
    rows = [(text, _in_order(it, "dmy"), _in_order(it, "mdy")) for text, it in numeric.items()]
    day_first = [text for text, dmy, mdy in rows if dmy and not mdy]
    month_first = [text for text, dmy, mdy in rows if mdy and not dmy]
    advice = "Say which comes first, the day or the month, with --date-order dmy or mdy."
    if day_first and month_first:
        raise GistlineError(
            f'The column "{column}" has both "{day_first[0]}" and "{month_first[0]}". {advice}'
        )
    differing = [text for text, dmy, mdy in rows if dmy != mdy]
    if differing and not (day_first or month_first):
        raise GistlineError(f'In the column "{column}", "{differing[0]}" is ambiguous. {advice}')
    return "mdy" if month_first else "dmy"


def _in_order(parts: tuple[str, ...], order: str) -> datetime.date | None:
    year, month, day = (parts[order.index(letter)] for letter in "ymd")
    century = 0 if len(year) == 4 else 1900 if int(year) >= _CENTURY_BREAK else 2000
    return _date(century + int(year), int(month), int(day))


def _unambiguous(text: str) -> datetime.date | None:
    if len(text) > _LONGEST:
        return None
    if match := _YEAR_FIRST.fullmatch(text) or _COMPACT.fullmatch(text):
        return _date(int(match[1]), int(match[2]), int(match[3] or 1))
    if _NUMBER.fullmatch(text):
        number = float(text.replace(",", "."))
        for low, high, start, in_a_day in _COUNTED_DATES:
            if low <= number < high:
                return start + datetime.timedelta(number // in_a_day)
        return None
    return _with_month_name(text) if re.search("[a-zA-Z]{3}", text) else None


def _with_month_name(text: str) -> datetime.date | None:
    """dateutil fills in what a text lacks, so a year and month count only if two fillings agree."""
    from dateutil.parser import UnknownTimezoneWarning, parse

    fillings = datetime.datetime(2000, 1, 1), datetime.datetime(2004, 3, 1)
    try:
        with warnings.catch_warnings(action="ignore", category=UnknownTimezoneWarning):
            first, second = (parse(text, default=filling).date() for filling in fillings)
    except (ValueError, OverflowError):
        return None
    return first if first == second else None


def _date(year: int, month: int, day: int) -> datetime.date | None:
    try:
        return datetime.date(year, month, day)
    except ValueError:
        return None
