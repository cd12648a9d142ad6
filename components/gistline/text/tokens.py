"""Cuts a batch of texts into one flat stream of tokens, without making a string for each."""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from gistline.native.compiling import kernel, subroutine
from gistline.native.flags import blank_flags, flagged_places
from gistline.native.table import number_distinct
from gistline.text.boundaries import GAP, INSIDE, START, mark_characters, mark_runs, mark_words
from gistline.text.characters import code_points
from gistline.text.cleaning import clean, clean_all, original_positions
from gistline.text.contacts import find_contacts
from gistline.text.hashing import hash_tokens
from gistline.text.placeholders import MASKED, Spell, mask_keys, masked_spelling

# The ways to cut a text besides the word rules. Only "runs", the textbook one, leaves markup in.
_MARKERS = {"characters": mark_characters, "runs": mark_runs}


class Tokens(NamedTuple):
    """The tokens of several texts, end to end."""

    keys: np.ndarray
    """A 64-bit hash a token, equal for equal spellings. It may ignore ASCII case."""
    offsets: np.ndarray
    """Text `i` owns `keys[offsets[i]:offsets[i + 1]]`."""
    spell: Spell
    """Gives the strings at some positions of `keys`."""
    flags_plain_words: bool = False
    """Whether the odd keys are those of plain words, which have only the letters a to z."""
    shared_map: Callable[..., np.ndarray] | None = None
    """Stands in for `TypeCache.map`. See `WordTypes`."""
    distinct: "Tokens | None" = None
    """If given, each spelling once. `keys` then holds places in it, and not hashes."""


class Cut(NamedTuple):
    """One string and its tokens: token `i` is `text[starts[i]:ends[i]]`."""

    text: str
    starts: np.ndarray
    ends: np.ndarray
    keys: np.ndarray

    def spaces(self) -> list[bool]:
        """For each token, whether something stands between it and the next, or the end."""
        return _spaces(self.starts, self.ends, len(self.text)).tolist()

    def spell(self, positions: np.ndarray) -> list[str]:
        text, starts, ends = self.text, self.starts[positions], self.ends[positions]
        return [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]


def tokenize(texts: Sequence[str], stream: str = "words", compact: bool = False) -> Tokens:
    """The tokens of one of the streams of `Batch.tokens`.

    compact: Give them in a third of the memory, for a job that keeps them and reads them often.
    """
    cut, codes, text_starts = _cut_joined(texts, stream.removeprefix(MASKED))
    offsets, is_masked = cut.starts.searchsorted(text_starts), False
    if stream.startswith(MASKED) and len(contacts := find_contacts(codes)):
        mask_keys(cut.keys, cut.starts, cut.ends, contacts)
        is_masked = True
    if compact:
        places = np.empty(len(cut.keys), np.int64)
        firsts = number_distinct(cut.keys, np.arange(len(places)), places)
        cut = _only(cut, codes, firsts)
    spell = masked_spelling(cut.keys, cut.spell) if is_masked else cut.spell
    if not compact:
        return Tokens(cut.keys, offsets, spell, True)
    places = places.astype(np.min_scalar_type(len(firsts)))
    distinct = Tokens(cut.keys, np.array([0, len(firsts)]), spell, True)
    return Tokens(places, offsets, lambda positions: spell(places[positions]), distinct=distinct)


def _only(cut: Cut, codes: np.ndarray, tokens: np.ndarray) -> Cut:
    """Some of the tokens, in a string that has nothing else."""
    lengths = cut.ends[tokens] - cut.starts[tokens]
    ends = np.cumsum(lengths, dtype=np.int32)
    places = np.repeat(cut.ends[tokens] - ends, lengths) + np.arange(lengths.sum())
    text = codes[places].tobytes().decode("utf-32-le", "surrogatepass")
    return Cut(text, ends - lengths, ends, cut.keys[tokens])


def token_spans(text: str, stream: str = "words") -> tuple[np.ndarray, np.ndarray]:
    """Where each token of `tokenize([text], stream)` starts and ends in `text` itself."""
    cut, _, _ = _cut_joined([text], stream)
    positions = np.arange(len(text) + 1) if stream == "runs" else original_positions(text)
    return positions.take(cut.starts - 1, mode="clip"), positions.take(cut.ends - 1, mode="clip")


def cover(text: str, rule: str = "words") -> tuple[Cut, bool, bool]:
    """Cut `text` as a Doc needs it: markup and odd spacing are tokens too, so nothing is lost.

    Also tells whether the text has anything that a placeholder stands for, and whether another
    word rule might cut it differently.
    """
    cleaned = clean(text)
    codes = code_points(cleaned)
    marks, depends_on_rule = mark_words(codes, rule)
    has_contacts = len(find_contacts(codes)) > 0
    if len(cleaned) != len(text):
        positions = original_positions(text)
        marks, first_marks = np.repeat(np.minimum(marks, INSIDE), np.diff(positions)), marks
        marks[positions[:-1]] = first_marks
    if cleaned is not text:
        codes = code_points(text)
    _mark_gaps(codes, marks)
    return Cut(text, *_cut(codes, marks, False)), has_contacts, depends_on_rule


def _cut_joined(texts: Sequence[str], stream: str) -> tuple[Cut, np.ndarray, np.ndarray]:
    """Cut all the texts as one string, with two spaces between neighbours.

    Also gives that string's code points, and where each text starts in it.
    """
    cleaned = texts if stream == "runs" else clean_all(texts)
    joined = "  ".join(["", *cleaned, ""])[1:-1]
    text_starts = np.fromiter(accumulate(map(len, cleaned), initial=0), np.int32)
    text_starts += np.arange(0, 2 * len(text_starts), 2, dtype=np.int32)
    codes = code_points(joined)
    marks = _MARKERS[stream](codes) if stream in _MARKERS else mark_words(codes, stream)[0]
    if stream == "characters":
        marks[text_starts[:-1]] = START  # The opening space tells where the first word begins.
    # Every view lowers the case, so "The" and "the" can share a key, and be looked at once.
    return Cut(joined, *_cut(codes, marks, True)), codes, text_starts


@kernel
def _cut(
    codes: np.ndarray, marks: np.ndarray, ignore_case: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    starts, ends = _edges(marks)
    return starts, ends, hash_tokens(codes, starts, ends, ignore_case)


@subroutine
def _edges(marks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each token starts, and where it ends."""
    begins, stops = blank_flags(len(marks)), blank_flags(len(marks))
    for i in range(len(marks)):
        begins[i] = marks[i] == START
    after, stops_after = marks[1:], stops[1:]
    for i in range(len(after)):
        stops_after[i] = (marks[i] != GAP) & (after[i] != INSIDE)
    stops[len(marks)] = len(marks) > 0 and marks[-1] != GAP
    return flagged_places(begins), flagged_places(stops)


@kernel
def _mark_gaps(codes: np.ndarray, marks: np.ndarray) -> None:
    """Make a token of each gap, but for the one space that a Doc keeps as a flag on a token."""
    is_token = blank_flags(len(marks))
    is_token[0] = len(marks) > 0 and marks[0] == GAP
    after, codes_after, is_token_after = marks[1:], codes[1:], is_token[1:]
    for i in range(len(after)):
        is_token_after[i] = (after[i] == GAP) & ((marks[i] == GAP) | (codes_after[i] != 32))
    for i in flagged_places(is_token):
        marks[i] = INSIDE if i > 0 and is_token[i - 1] else START


@kernel
def _spaces(starts: np.ndarray, ends: np.ndarray, length: int) -> np.ndarray:
    spaces = np.empty(len(ends), np.bool_)
    for i in range(len(ends)):
        spaces[i] = ends[i] < (starts[i + 1] if i + 1 < len(ends) else length)
    return spaces
