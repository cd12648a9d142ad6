"""Docs as a batch of tokens, so that models read them exactly as they read raw texts."""

from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

import numpy as np
from spacy.attrs import IDX, LEMMA, LENGTH, ORTH
from spacy.tokens import Doc

from gistline.pipeline.extensions import has_gistline_tokens
from gistline.text.batch import Batch
from gistline.text.boundaries import WORD_RULES
from gistline.text.characters import code_points
from gistline.text.cleaning import clean, original_positions
from gistline.text.contacts import find_contacts
from gistline.text.placeholders import MASKED, mask_keys, masked_spelling
from gistline.text.tokens import Tokens
from gistline.text.type_cache import TypeCache
from gistline.text.word_types import WordTypes

HAS_CONTACTS = "gistline.has_contacts"
"""A key in `doc.user_data`, by which Gistline's tokenizer spares a search for placeholders."""
WORD_RULE = "gistline.word_rule"
"""The key in `doc.user_data` of the rule that cut the text, if another might cut it otherwise."""
DOC_TOKENS = "doc tokens"
"""The stream that has exactly one token for each token of the Docs."""

_fragments = TypeCache()


class DocBatch(Batch):
    """`types` lets the components of one pipeline share their lookups of each word."""

    def __init__(
        self, docs: Sequence[Doc], remember: bool = True, types: WordTypes | None = None
    ) -> None:
        super().__init__((), remember)
        self.docs, self._types = docs, types
        self._lengths = list(map(len, docs))

    def __len__(self) -> int:
        return len(self.docs)

    def is_of(self, docs: Sequence[Doc]) -> bool:
        """Whether these are its Docs, with no tokens merged or split since."""
        return self.docs == docs and self._lengths == list(map(len, docs))

    @cached_property
    def texts(self) -> Sequence[str]:
        return [doc.text for doc in self.docs]

    @property
    def with_gistline_tokens(self) -> Batch:
        """The Docs as Gistline's tokenizer cuts them."""
        return self if all(map(has_gistline_tokens, self.docs)) else self._retokenized

    @cached_property
    def _retokenized(self) -> Batch:
        return Batch(self.texts)

    def _spans(self, stream: str) -> tuple[np.ndarray, np.ndarray]:
        is_in_docs = stream in (DOC_TOKENS, "lemmas") or self._follows_rule(stream)
        return _spans(self.docs[0]) if is_in_docs else super()._spans(stream)

    def _follows_rule(self, stream: str) -> bool:
        """Whether `stream` is a word rule, and no Doc was cut differently by another one."""
        rules = (doc.user_data.get(WORD_RULE, stream) for doc in self.docs)
        return stream in WORD_RULES and all(map(stream.__eq__, rules))

    def column(self, attribute: int) -> Tokens:
        """One attribute of every token, as keys that spell through the string store."""
        parts = [doc.to_array(attribute) for doc in self.docs]
        ids = parts[0] if len(parts) == 1 else np.concatenate([np.empty(0, np.uint64), *parts])
        offsets = np.array([0, *accumulate(self._lengths)])
        docs = self.docs  # If `spell` used `self`, a reference cycle would keep Docs alive.

        def spell(positions: np.ndarray) -> list[str]:
            return list(map(docs[0].vocab.strings.__getitem__, ids[positions].tolist()))

        return Tokens(ids.view(np.int64), offsets, spell)

    def _tokenize(self, stream: str) -> Tokens:
        unmasked = stream.removeprefix(MASKED)
        if self._follows_rule(unmasked):
            return self.tokens(stream.replace(unmasked, DOC_TOKENS))
        if stream in (MASKED + DOC_TOKENS, MASKED + "lemmas"):
            return self._masked(self.tokens(unmasked))
        if stream == DOC_TOKENS:
            words = self._without_markup(self.column(ORTH))
            return self._types.attach(words) if self._types else words
        if stream == "lemmas" and (lemmas := self.column(LEMMA)).keys.all():
            return lemmas
        return super()._tokenize(stream)

    def _masked(self, tokens: Tokens) -> Tokens:
        """`tokens`, one for each token of the Docs, with placeholders."""
        rows = [row for row, doc in enumerate(self.docs) if doc.user_data.get(HAS_CONTACTS, True)]
        if not rows:
            return tokens
        keys = tokens.keys.copy()
        for row in rows:
            doc = self.docs[row]
            if len(contacts := _contacts(doc.text)):
                mask_keys(keys[tokens.offsets[row] :][: len(doc)], *_spans(doc), contacts)
        masked = Tokens(keys, tokens.offsets, masked_spelling(keys, tokens.spell))
        return self._types.attach(masked) if self._types and tokens.shared_map else masked

    def _without_markup(self, tokens: Tokens) -> Tokens:
        """Another tokenizer cuts markup into pieces, such as "/><br", that do not look like it."""
        if all(map(has_gistline_tokens, self.docs)):
            return tokens
        suspects = _fragments.map(tokens, _find_fragments).nonzero()[0]
        if not len(suspects):
            return tokens
        respelled: dict[int, str] = {}
        for owner in set((tokens.offsets.searchsorted(suspects, "right") - 1).tolist()):
            changes = _cleaned_tokens(self.docs[owner])
            respelled |= {int(tokens.offsets[owner]) + i: word for i, word in changes.items()}
        tokens.keys[list(respelled)] = [hash(word) or 1 for word in respelled.values()]
        original = tokens.spell

        def spell(positions: np.ndarray) -> list[str]:
            words = [respelled.get(position) for position in positions.tolist()]
            others = iter(original(positions[[word is None for word in words]]))
            return [next(others) if word is None else word for word in words]

        return tokens._replace(spell=spell)


def _find_fragments(words: list[str]) -> list[int]:
    return [int("<" in word or "&" in word) for word in map(clean, words)]


def _contacts(text: str) -> np.ndarray:
    """The contact details of the cleaned text, at their places in `text` itself."""
    cleaned = clean(text)
    contacts = find_contacts(code_points(cleaned))
    if len(cleaned) != len(text):
        contacts[:, :2] = original_positions(text)[contacts[:, :2]]
    return contacts


def _spans(doc: Doc) -> tuple[np.ndarray, np.ndarray]:
    starts, lengths = doc.to_array([IDX, LENGTH]).astype(np.int64).T
    return np.ascontiguousarray(starts), starts + lengths


def _cleaned_tokens(doc: Doc) -> dict[int, str]:
    """By index, the tokens that read differently in the cleaned text."""
    text = doc.text
    if (cleaned := clean(text)) == text:
        return {}
    starts, ends = (original_positions(text).searchsorted(side).tolist() for side in _spans(doc))
    words = (cleaned[start:end] for start, end in zip(starts, ends, strict=True))
    return {token.i: word for token, word in zip(doc, words, strict=True) if word != token.text}
