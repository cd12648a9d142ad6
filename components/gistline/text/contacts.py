"""Finds links, e-mail addresses, @handles and long numbers in a text, in linear time.

tests/text/test_placeholders.py states the same rules as regular expressions.
"""

import string
from functools import cache

import numpy as np

from gistline.native.compiling import kernel, subroutine
from gistline.native.flags import blank_flags, flagged_places
from gistline.text.characters import LETTER, MARK, code_points, token_classes

LINK, EMAIL, HANDLE, NUMBER = range(4)
_NONE = -1

_SPACE, _DOT, _DASH, _PLUS, _AT, _SLASH, _COLON, _QUERY = b" .-+@/:?"
_OPEN, _CLOSE, _UNDERSCORE, _CURRENCY, _ZERO, _NINE, _A, _Z = b"()_$09az"
_AROUND_LINKS = tuple(b'<>"')
_OTHER, _OTHER_LETTER = 0, 128
# Characters packed a byte each as `_four` reads them.
_WWW, _COM, _ORG = (int.from_bytes(part) for part in (b"www.", b".com", b".org"))
_SPACED_DASH = int.from_bytes(b" - ")
# The margin of blanks around a text, so that looking a few characters away is always safe.
_MARGIN = 8
# A number is long from 9 digits, or from 7 if one of its groups has 4 and is not a year.
_LONG, _SHORTEST, _LONG_GROUP = 9, 7, 4


def find_contacts(codes: np.ndarray) -> np.ndarray:
    """A row of start, end and kind for each contact detail among the code points.

    The numbers come last, and no two rows overlap.
    """
    return _find_contacts(codes, _simple_characters())


@cache
def _simple_characters() -> np.ndarray:
    """For each code point, a byte that stands for it: mostly its lower-case ASCII form."""
    classes = token_classes()
    simple = ((classes == LETTER) | (classes == MARK)) * np.uint8(_OTHER_LETTER)
    simple[:0x10000][np.strings.isdecimal(np.arange(0x10000, dtype=np.uint32).view("U1"))] = _ZERO
    simple[32:127] = np.arange(32, 127)
    simple[code_points(string.ascii_uppercase)] += 32
    simple[0xFF01:0xFF5F] = simple[33:127]  # Full-width forms
    simple[code_points("\xa0\u2009\u202f\u3000")] = _SPACE
    simple[0x2010:0x2014] = _DASH
    simple[code_points("£€¥￥₹₩₽")] = _CURRENCY
    return simple


@subroutine
def _simplify(codes: np.ndarray, simple: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The simple characters between margins, and where a contact detail may be among them."""
    text, flags = np.zeros(len(codes) + 2 * _MARGIN, np.uint8), blank_flags(len(codes))
    here, after = text[_MARGIN:], text[_MARGIN + 1 :]
    # Arithmetic vectorizes and a lookup does not, so only what is beyond ASCII is looked up.
    for i in range(len(codes)):
        here[i] = min(codes[i], np.uint32(_OTHER_LETTER))
    for i in range(len(codes)):
        here[i] |= np.uint8(32 * (np.uint8(here[i] - np.uint8(65)) < 26))
    for i in range(len(codes)):
        is_loose = (here[i] == _DOT) & (after[i] < _SLASH)  # It ends a sentence.
        flags[i] = ((_is_mark(here[i]) | _is_digit(here[i])) & ~is_loose) | (here[i] > 127)
    places, count = flagged_places(flags), 0
    for i in places:
        here[i], places[count] = simple[codes[i]], i + _MARGIN
        count += _is_mark(here[i]) | _is_digit(here[i])
    return text, places[:count]


@kernel
def _find_contacts(codes: np.ndarray, simple: np.ndarray) -> np.ndarray:
    """Addresses come first, and are blanked, so that no number is found inside one."""
    text, places = _simplify(codes, simple)
    found, count = np.empty((len(places), 3), np.int64), 0
    for is_number in (False, True):
        done = np.int64(_MARGIN)  # A constant would compile `_address` once more, for its value.
        for place in places:
            at = np.int64(place)
            if at < done or not (_is_digit(text[at]) if is_number else _is_mark(text[at])):
                continue
            start, done, kind = _number(text, at) if is_number else _address(text, at, done)
            if kind != _NONE:
                found[count, 0], found[count, 1] = start - _MARGIN, done - _MARGIN
                found[count, 2] = kind
                count += 1
                for i in range(start, done):
                    text[i] = _OTHER
    return found[:count]


@subroutine
def _address(text: np.ndarray, at: int, earliest: int) -> tuple[int, int, int]:
    """The start, end and kind of what holds the dot, colon or @ at `at`."""
    if not _is_word(text[at - 1]):
        if text[at] == _AT and _is_word(text[at + 1]) and not _is_digit(text[at + 1]):
            return at, _name_end(text, at + 1), HANDLE
        return at, at + 1, _NONE
    start = at
    while start > earliest and (_is_word(text[start - 1]) or _joins_words(text, start - 1)):
        start -= 1
    end = _name_end(text, at)
    if start < end and text[end] == _AT and _is_word(text[end + 1]):
        host_end = _name_end(text, end + 1)
        for i in range(end, host_end):
            if text[i] == _DOT:
                return start, host_end, EMAIL
    if start < end and _is_link(text, start, end):
        return start, _link_end(text, end), LINK
    return start, max(end, at + 1), _NONE


@subroutine
def _name_end(text: np.ndarray, at: int) -> int:
    """A name is words joined by single dots, dashes or plus signs, as in "mail.example-shop"."""
    while _is_word(text[at]) or _joins_words(text, at):
        at += 1
    return at


@subroutine
def _is_link(text: np.ndarray, start: int, end: int) -> bool:
    """Whether the name from `start` to `end` is a link's scheme or its host."""
    if text[end] == _COLON and text[end + 1] == _SLASH and text[end + 2] == _SLASH:
        return True
    if end - start > 4 and (_four(text, start) == _WWW or _four(text, end - 4) in (_COM, _ORG)):
        return True
    letters = 0
    while letters < 4 and _A <= text[end - 1 - letters] <= _Z:
        letters += 1
    dot = end - 1 - letters
    return bool(2 <= letters <= 3 and dot > start and text[dot] == _DOT and text[end] == _SLASH)


@subroutine
def _link_end(text: np.ndarray, at: int) -> int:
    """The end of the path that may start at `at`, without the punctuation that follows it."""
    end = at
    if text[at] == _SLASH or text[at] == _COLON or text[at] == _QUERY:
        while text[at] > _SPACE and text[at] not in _AROUND_LINKS:
            at += 1
            if _is_word(text[at - 1]) or text[at - 1] == _SLASH:
                end = at
    return end


@subroutine
def _number(text: np.ndarray, start: int) -> tuple[int, int, int]:
    """The start, end and kind of the groups of digits that begin at `start`."""
    end = _digits_end(text, start)
    decimals = _digits_end(text, end + 1) - end - 1 if text[end] == _DOT else 0
    after = end + 1 + decimals
    is_decimal = 1 <= decimals <= 2 and not (text[after] == _DOT and _is_digit(text[after + 1]))
    if end - start < _LONG and (is_decimal or text[start - 1] == _CURRENCY):
        while text[end] == _DOT and _is_digit(text[end + 1]):
            end = _digits_end(text, end + 1)
        return start, end, _NONE  # A price or a rating
    group, digits, longest = start, 0, 0
    while _is_digit(text[group]):
        end = _digits_end(text, group)
        digits += end - group
        century = 10 * (text[group] - _ZERO) + text[group + 1] - _ZERO
        if not (end - group == 4 and 19 <= century <= 20):
            longest = max(longest, end - group)
        group = end + (text[end] == _CLOSE)
        if _four(text, group) >> 8 == _SPACED_DASH:
            group += 3
        elif text[group] == _SPACE or text[group] == _DASH or text[group] == _DOT:
            group += 1
        group += text[group] == _OPEN
    if not ((digits >= _LONG and longest) or (digits >= _SHORTEST and longest >= _LONG_GROUP)):
        return start, end, _NONE
    start -= text[start - 1] == _PLUS
    return start, end, NUMBER


@subroutine
def _digits_end(text: np.ndarray, at: int) -> int:
    while _is_digit(text[at]):
        at += 1
    return at


@subroutine
def _four(text: np.ndarray, at: int) -> int:
    packed = 0
    for i in range(at, at + 4):
        packed = packed << 8 | text[i]
    return packed


@subroutine
def _joins_words(text: np.ndarray, at: int) -> bool:
    is_joiner = text[at] == _DOT or text[at] == _DASH or text[at] == _PLUS
    return bool(is_joiner and _is_word(text[at - 1]) and _is_word(text[at + 1]))


@subroutine
def _is_word(code: int) -> bool:
    return _A <= code <= _Z or _is_digit(code) or code in (_UNDERSCORE, _OTHER_LETTER)


@subroutine
def _is_digit(code: int) -> bool:
    return (code >= _ZERO) & (code <= _NINE)


@subroutine
def _is_mark(code: int) -> bool:
    """Whether it is one of the characters that every link, address and handle has one of."""
    return (code == _DOT) | (code == _COLON) | (code == _AT)
