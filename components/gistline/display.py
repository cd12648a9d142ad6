"""Explanations and topics as fragments of HTML, for a notebook or for the report.

Styles are inline and colours are translucent, so a fragment reads on any page, light or dark.
"""

import re
from collections.abc import Iterator, Sequence
from html import escape
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

from gistline.text.cleaning import mend_surrogates

if TYPE_CHECKING:
    from gistline.classify.explanation import Explanation
    from gistline.workflow.themes import Topic

_FOR, _AGAINST = "42,111,219", "232,118,26"
_SHADES = 4
_TERMS_LISTED = 8
_BREAKS = r"(?:<br ?/?>)+"
# A word, or else one character. Chinese has no spaces, so each of its characters stands alone.
_PIECE = re.compile(rf'{_BREAKS}|[^\s.,;:!?()<>/"\u2e80-\u9fff\uff00-\uffef]+|.', re.DOTALL)
_FRAME = "font:14px/1.7 system-ui,sans-serif;max-width:60em;overflow-wrap:anywhere"
_CELL = "padding:4px 10px;text-align:left;vertical-align:top;border-bottom:1px solid #8884"


def explanation_html(explanation: "Explanation") -> str:
    """The verdict, the text with its evidence highlighted, and the strongest terms."""
    label = _escape(explanation.label)
    terms = " &nbsp; ".join(
        f"{_mark(item.term, _SHADES // 2 if item.weight > 0 else -_SHADES // 2)} {item.weight:+.2f}"
        for item in explanation.evidence[:_TERMS_LISTED]
    )
    return (
        f'<div style="{_FRAME}"><div><b>{label}</b> scores {explanation.score:.1%}. '
        f"Highlights speak {legend()} it.</div>"
        '<div dir="auto" style="margin:8px 0;padding:4px 12px;border-left:3px solid #8886;'
        f'white-space:pre-wrap">{highlight(explanation)}</div>'
        f"<div>{terms or 'The model knows no term of this text.'}</div></div>"
    )


def topics_html(topics: Sequence["Topic"]) -> str:
    """A table with a row for each topic, and the group with the clearest lift in it."""
    heaviest = max((topic.size for topic in topics), default=1)
    rows = [["Id", "Topic", "Size", "Words", "Coherence", "Leans toward"]]
    for topic in topics:
        bar = f"height:4px;width:{60 * topic.size / heaviest:.0f}px;background:rgb({_FOR})"
        clear = [entry for entry in topic.leans if entry.direction > 0][:1]
        rows.append(
            [
                "" if topic.id is None else str(topic.id),
                f"<b>{_escape(topic.name)}</b>",
                f'{topic.size:.1%}<div style="{bar}"></div>',
                _escape(", ".join(topic.words)),
                "" if topic.coherence is None else f"{topic.coherence:.2f}",
                "".join(f"{_escape(entry.group)} ({entry.lift:.1f}×)" for entry in clear),
            ]
        )
    width = 6 if any(topic.leans for topic in topics) else 5
    lines = (
        "".join(f'<{tag} style="{_CELL}">{cell}</{tag}>' for cell in row[:width])
        for tag, row in zip(["th", *["td"] * len(topics)], rows, strict=True)
    )
    body = "".join(f"<tr>{line}</tr>" for line in lines)
    return f'<table style="{_FRAME};overflow-wrap:normal;border-collapse:collapse">{body}</table>'


def highlight(explanation: "Explanation", most: int | None = None) -> str:
    """The text, shaded by its evidence. Of a text over `most` characters, the telling passage."""
    text, weights = explanation.text, explanation.character_weights()
    start, end = _passage(weights, most or len(text))
    # A word that the passage cuts into is kept whole, unless it is no word of ordinary length.
    spans = [
        (max(piece.start(), start - 30), min(piece.end(), end + 30))
        for piece in _PIECE.finditer(text)
        if piece.end() > start and piece.start() < end
    ]
    shaded = "".join(_runs(text, weights, spans))
    return "… " * (start > 0) + shaded + " …" * (end < len(text))


def mark_breaks(text: str) -> str:
    """Web forms leave a tag at each line break. It is shown as a sign, which is easier to read."""
    return re.sub(_BREAKS, " ↵ ", text)


def legend() -> str:
    """The words "for or against", each in its own highlight."""
    return f"{_mark('for', _SHADES - 1)} or {_mark('against', 1 - _SHADES)}"


def _passage(weights: np.ndarray, length: int) -> tuple[int, int]:
    if len(weights) <= length:
        return 0, len(weights)
    totals = np.append(0, np.cumsum(weights))
    start = int((totals[length:] - totals[:-length]).argmax())
    return start, start + length


def _runs(text: str, weights: np.ndarray, spans: list[tuple[int, int]]) -> Iterator[str]:
    pieces = [mark_breaks(text[start:end]) for start, end in spans]
    sums = np.array([weights[start:end].sum() for start, end in spans])
    sums[[piece.strip() in ("", "↵") for piece in pieces]] = 0
    shades = np.round(_SHADES * sums / (np.abs(sums).max(initial=0) or 1)).astype(int).tolist()
    for shade, run in groupby(zip(shades, pieces, strict=True), key=lambda pair: pair[0]):
        yield _mark("".join(piece for _, piece in run), shade)


def _mark(text: str, shade: int) -> str:
    if not shade:
        return _escape(text)
    colour = f"rgba({_FOR if shade > 0 else _AGAINST},{0.12 * abs(shade):.2f})"
    # The underline tells the sides apart in print and to colour-blind readers.
    underline = ";text-decoration:underline dotted" * (shade < 0)
    style = f"background:{colour};color:inherit;border-radius:3px{underline}"
    return f'<mark style="{style}">{_escape(text)}</mark>'


def _escape(text: str) -> str:
    return escape(mend_surrogates(text))
