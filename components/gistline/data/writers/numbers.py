"""Texts that a spreadsheet can hold as numbers and still show as they were typed."""

import re

# Excel keeps 15 digits of a number.
MAX_DIGITS = 15
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(?:([.,])([0-9]+))?")


def as_number(text: str, decimal_mark: str = ".") -> tuple[float, int] | None:
    """The number and its count of decimals. None for 007, +1, 1e5 or a 16-digit id."""
    match = _PLAIN_NUMBER.fullmatch(text)
    if not match or match[2] not in (None, decimal_mark):
        return None
    whole, decimals = match[1], match[3] or ""
    if len(whole + decimals) > MAX_DIGITS:
        return None
    value = float(text.replace(",", "."))
    return None if value == 0 and text[0] == "-" else (value, len(decimals))
