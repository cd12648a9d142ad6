"""Removes what is only presentation: HTML markup from a text, and case and width from a word."""

import html
import re
import unicodedata
from collections.abc import Sequence

import numpy as np

_TAG_NAMES = (
    "br|p|a|b|i|u|s|abbr|article|big|blockquote|body|button|caption|center|cite|code|col|dd|del|"
    "div|dl|dt|em|figure|font|footer|form|h[1-6]|head|header|hr|html|iframe|img|input|ins|label|"
    "li|link|mark|meta|nav|o:p|ol|pre|section|small|span|strike|strong|sub|sup|table|tbody|td|"
    "tfoot|th|thead|title|tr|tt|ul|wbr"
)
# A tag needs a real name, and an attribute needs "=", so "a <b and c> d" and "<IBM>" stay text.
# No branch reads past the next "<", which keeps the search linear.
_TAG = re.compile(
    rf"<(?=[a-zA-Z/!])(?i:/?(?:{_TAG_NAMES})(?:\s*+/?|\s[^<>=]*+=[^<>]*+)>"
    r"|(?:style|script)\b[^<>]*+>[^<]*+</(?:style|script)>"
    r"|!--[^<>]*(?<=--)>|!doctype[^<>]*+>)"
)
_ENTITY = re.compile(r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,30});")
_INVISIBLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe0e\ufe0f\ufeff]"
)
_SURROGATE = re.compile("[\ud800-\udfff]")
_NORMALIZED_AT_ONCE = 128
_STRAIGHT_QUOTES = str.maketrans("’‘ʼ´“”", "''''\"\"")


def clean(text: str) -> str:
    """`text` with each tag blanked to spaces, and each entity decoded."""
    text = _blank_tags(text)
    return _ENTITY.sub(_decode, text) if "&" in text else text


def clean_all(texts: Sequence[str]) -> list[str]:
    """`clean` for each text. Most short ones have no markup, and are spared the call."""
    return [clean(text) if "<" in text or "&" in text else text for text in texts]


def original_positions(text: str) -> np.ndarray:
    """Where each character of `clean(text)` starts in `text`, followed by `len(text)`."""
    kept = np.ones(len(text) + 1, bool)
    for entity in _ENTITY.finditer(_blank_tags(text)):
        kept[entity.start() + len(_decode(entity)) : entity.end()] = False
    return np.flatnonzero(kept)


def fold(word: str) -> str:
    """The one spelling of a token: lower case, NFKC, straight quotes. Empty for markup or space."""
    if word.isalnum() and word.isascii():
        return word.lower()
    # Most other words are letters in normal form too. "ʼ" is the one apostrophe that is a letter.
    if not (word.isalnum() and unicodedata.is_normalized("NFKC", word)) or "ʼ" in word:
        word = _INVISIBLE.sub("", mend_surrogates(clean(word))).translate(_STRAIGHT_QUOTES)
        word = _normalize(word).strip()
    return word.lower().replace("i\u0307", "i")  # The Turkish İ lowers to an i with two dots.


def mend_surrogates(word: str) -> str:
    """`word` with U+FFFD for each lone surrogate, which neither a Doc nor a file can hold."""
    return word if word.isascii() else _SURROGATE.sub("\ufffd", word)


def _normalize(word: str) -> str:
    """NFKC, in pieces, because it sorts each run of combining marks in quadratic time."""
    if len(word) <= _NORMALIZED_AT_ONCE:
        return unicodedata.normalize("NFKC", word)
    starts = range(0, len(word), _NORMALIZED_AT_ONCE)
    return "".join(_normalize(word[start : start + _NORMALIZED_AT_ONCE]) for start in starts)


def _blank_tags(text: str) -> str:
    if "<" not in text:
        return text
    # Web forms turn each line break into this tag, and `replace` is far quicker than `re`.
    text = text.replace("<br />", "      ")
    return _TAG.sub(lambda tag: " " * len(tag[0]), text) if "<" in text else text


def _decode(entity: re.Match[str]) -> str:
    character = html.unescape(entity[0])
    return character if len(character) == 1 else entity[0]
