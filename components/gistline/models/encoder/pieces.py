"""Cuts texts into word pieces, and pieces into windows, and says how much each piece counts.

A long text is cut into equal windows that do not overlap, so each piece is read exactly once.
A text's vector is the sum, over its windows, of each piece's share times its hidden state.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from tokenizers import Encoding, Tokenizer

from gistline.errors import GistlineError
from gistline.models.encoder.conventions import Conventions
from gistline.native.threads import thread_count
from gistline.text.cleaning import clean, mend_surrogates, original_positions

_TEXTS_AT_ONCE = 256
"""The tokenizer's own result for a text is far larger than its ids."""


class Window(NamedTuple):
    """What a transformer reads at once."""

    text: int
    """The number of the text that it is part of."""
    ids: np.ndarray
    shares: np.ndarray
    """Each piece's part in the text's vector."""


class WordPieces:
    """A base model's tokenizer, with the conventions that frame and pool its windows."""

    def __init__(self, tokenizer_json: bytes, conventions: Conventions) -> None:
        self.tokenizer_json, self.conventions = tokenizer_json, conventions
        probe = self._tokenizer.encode("a")
        inside = np.flatnonzero(1 - np.array(probe.special_tokens_mask))
        prefix = self._encode(conventions.prefix.rstrip()).ids
        self.opening = np.array(probe.ids[: inside[0]] + prefix, np.int32)
        self.closing = np.array(probe.ids[inside[-1] + 1 :], np.int32)
        self.room = conventions.length_limit - len(self.opening) - len(self.closing)
        """How many of a text's pieces fit in a window."""
        if self.room < 1:
            raise GistlineError(
                f"A window of {conventions.length_limit} word pieces leaves no room for the text "
                f'after the prefix "{conventions.prefix}". Raise window, or shorten prefix.'
            )

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.tokenizer_json, self.conventions)

    @property
    def vocabulary_size(self) -> int:
        """The number of different pieces."""
        return self._tokenizer.get_vocab_size()

    def split(self, texts: Sequence[str]) -> list[np.ndarray]:
        """The piece ids of each text, without its markup."""

        def encode(plain: list[str]) -> Iterable[Encoding]:
            if thread_count() == 1:  # The tokenizer's own threads know nothing of that limit.
                return map(self._encode, plain)
            cased = list(map(self._cased, plain))
            return self._tokenizer.encode_batch_fast(cased, add_special_tokens=False)

        pieces = []
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            encodings = encode(list(map(self._plain, texts[start : start + _TEXTS_AT_ONCE])))
            pieces += [np.array(encoding.ids, np.int32) for encoding in encodings]
        return pieces

    def positions(self, text: str) -> np.ndarray:
        """For each piece of `text`, the place in `text` of its last character."""
        plain = self._plain(text)
        if not plain:
            return np.zeros(0, np.int64)
        # `plain` has the characters of the cleaned text that are not spaces, in their order.
        places = original_positions(text)[:-1][[not char.isspace() for char in clean(text)]]
        ranks = np.cumsum([char != " " for char in plain]) - 1
        lasts = np.array([end - 1 for _, end in self._encode(plain).offsets], np.int64)
        return places[ranks[lasts.clip(0, len(plain) - 1)].clip(0)]

    def unknown_share(self, texts: Sequence[str]) -> float:
        """The share of the pieces of `texts` that stand for something it cannot spell."""
        added = self._tokenizer.get_added_tokens_decoder()
        specials = [number for number, token in added.items() if token.special]
        ids = np.concatenate([np.zeros(0, np.int32), *self.split(texts)])
        return float(np.isin(ids, specials).sum() / max(len(ids), 1))

    def windows(self, sequences: Sequence[np.ndarray]) -> list[Window]:
        """The windows of each sequence of ids in turn. An empty sequence has one too."""
        windows = []
        for text, sequence in enumerate(sequences):
            parts = np.array_split(sequence, max(-(-len(sequence) // self.room), 1))
            framed = [np.concatenate([self.opening, part, self.closing]) for part in parts]
            counts = [self._counts(len(ids)) for ids in framed]
            total = max(sum(count.sum() for count in counts), 1)
            pairs = zip(framed, counts, strict=True)
            windows += [Window(text, ids, count / total) for ids, count in pairs]
        return windows

    def to_state(self) -> dict[str, Any]:
        """JSON data and arrays, for `gistline.saving`."""
        return {
            "tokenizer": np.frombuffer(self.tokenizer_json, np.uint8),
            "conventions": self.conventions.to_json(),
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        """The inverse of `to_state`."""
        return cls(state["tokenizer"].tobytes(), Conventions.parse(state["conventions"]))

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        tokenizer = Tokenizer.from_buffer(self.tokenizer_json)
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True  # "[SEP]" in a text is only text.
        return tokenizer

    def _encode(self, text: str) -> Encoding:
        return self._tokenizer.encode(self._cased(text), add_special_tokens=False)

    def _cased(self, text: str) -> str:
        return text.lower() if self.conventions.lower_case else text

    def _plain(self, text: str) -> str:
        plain = " ".join(mend_surrogates(clean(text)).split())
        # RoBERTa spells a word differently after a space.
        return " " + plain if plain and self.conventions.prefix.endswith(" ") else plain

    def _counts(self, length: int) -> np.ndarray:
        """How much each piece of a window counts. A window counts as much as it is long."""
        counts = np.zeros(length, np.float32)
        if self.conventions.pooling == "mean":
            is_skipped = self.conventions.prefix and not self.conventions.pools_prefix
            counts[len(self.opening) if is_skipped else 0 :] = 1
        elif length:
            counts[0 if self.conventions.pooling == "first" else -1] = length
        return counts


def both_ends(sequence: np.ndarray, limit: int, opening_share: float = 0.5) -> np.ndarray:
    """At most `limit` pieces: the opening and the close, where a text usually makes its point."""
    if len(sequence) <= limit:
        return sequence
    opening = int(limit * opening_share)
    return np.concatenate([sequence[:opening], sequence[len(sequence) - limit + opening :]])
