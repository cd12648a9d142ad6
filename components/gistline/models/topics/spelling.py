"""Finds how the texts spell each term, so that a topic shows "pending", not "pend"."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from gistline.features.counter import TermCounter
from gistline.models.topics.lda import Lda
from gistline.models.topics.naming import NAME_CANDIDATES, most_relevant
from gistline.text.batch import Batch
from gistline.text.characters import is_unspaced
from gistline.text.cleaning import fold
from gistline.text.corpus import Corpus
from gistline.text.tokens import Tokens

_BATCHES = 8
_SPELLED_TERMS = 50
_LEMMA_SHARE = 0.25
"""A word is shown as its lemma if at least this share of its uses are spelled so."""
_USES_IN_CONTEXT = 24
_THAI_AM = "\u0e4d\u0e32", "\u0e33"
"""Folding takes this one vowel apart, and nobody types it so."""
_VERB_PARTICLES = ("up", "out", "off", "down")


def find_spellings(counter: TermCounter, corpus: Corpus, lda: Lda) -> dict[str, str]:
    """The usual spelling of each topic's most relevant terms, where that is not the term itself.

    The terms that may name a topic also get the neighbours that they mostly have.
    """
    view = counter.vocabulary.view
    if view.is_textbook:
        return {}
    ranked = most_relevant(lda, _SPELLED_TERMS)
    spelled, leading = np.unique(ranked), np.unique(ranked[:, :NAME_CANDIDATES])
    forms: dict[int, Counter[str]] = defaultdict(Counter)
    contexts: dict[int, list[tuple[str, str]]] = defaultdict(list)
    batches = corpus.batches[:: len(corpus.batches) // _BATCHES + 1]
    for batch in batches:
        tokens = batch.tokens(view.stream.replace("lemmas", view.normalization.word_rule))
        ends, columns = _uses(counter, batch, spelled)
        starts = ends + 1 - counter.lengths[columns]
        for column, form, count in _distinct_forms(tokens, starts, ends, columns):
            forms[column][form] += count
        uses = _some_uses(columns, leading, _USES_IN_CONTEXT // len(batches))
        found = _contexts(tokens, starts[uses], ends[uses])
        for column, context in zip(columns[uses].tolist(), found, strict=True):
            contexts[column].append(context)
    spellings = {}
    for column, seen in sorted(forms.items()):
        term = counter.term(column)
        before, after = _usual_context(contexts.get(column, ()))
        if (spelling := before + _usual_form(term, seen, view.normalization.lang) + after) != term:
            spellings[term] = spelling
    return spellings


def _uses(counter: TermCounter, batch: Batch, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The last token of each use of a wanted term, and the term's column."""
    columns = counter.columns_of(counter.find(batch)[0]).max(axis=0)
    ends = np.flatnonzero(np.isin(columns, wanted, kind="table"))
    return ends, columns[ends]


def _distinct_forms(
    tokens: Tokens, starts: np.ndarray, ends: np.ndarray, columns: np.ndarray
) -> Iterator[tuple[int, str, int]]:
    """Each column with each of its spellings, and how often that is used."""
    keys = tokens.keys[starts].astype(np.int64) * 1_000_003 + tokens.keys[ends]
    keys = keys * 1_000_003 + columns
    _, uses, counts = np.unique(keys, return_index=True, return_counts=True)
    lefts, rights = (tokens.spell(side[uses]) for side in (starts, ends))
    are_phrases = (starts[uses] < ends[uses]).tolist()
    for column, left, right, is_phrase, count in zip(
        columns[uses].tolist(), lefts, rights, are_phrases, counts.tolist(), strict=True
    ):
        form = fold(right)
        if is_phrase:
            form = (
                fold(left) + ("" if is_unspaced(left[-1]) and is_unspaced(right[0]) else " ") + form
            )
        yield column, form.replace(*_THAI_AM), count


def _some_uses(columns: np.ndarray, wanted: np.ndarray, most: int) -> np.ndarray:
    """A few places of each wanted column, drawn at random because texts are often sorted."""
    uses = np.random.default_rng(0).permutation(np.flatnonzero(np.isin(columns, wanted)))
    uses = uses[np.argsort(columns[uses], kind="stable")]
    ranks = np.arange(len(uses)) - columns[uses].searchsorted(columns[uses])
    return uses[ranks < most]


def _contexts(tokens: Tokens, starts: np.ndarray, ends: np.ndarray) -> Iterator[tuple[str, str]]:
    """For each use, what a hyphen, a hashtag or a verb's particle adds before it and after it."""

    def spell(places: np.ndarray) -> list[str]:
        return tokens.spell(places.clip(0, len(tokens.keys) - 1))

    def across_hyphens(neighbours: list[str], places: np.ndarray) -> list[str]:
        """The word at each of `places` where the neighbour is a hyphen, and "" elsewhere."""
        is_hyphen = np.array([neighbour == "-" for neighbour in neighbours], bool)
        words = np.full(len(places), "", object)
        words[is_hyphen] = list(map(fold, spell(places[is_hyphen])))
        return words.tolist()

    lefts, rights = spell(starts - 1), spell(ends + 1)
    far_lefts, far_rights = across_hyphens(lefts, starts - 2), across_hyphens(rights, ends + 2)
    for far_left, left, right, far_right in zip(far_lefts, lefts, rights, far_rights, strict=True):
        before = f"{far_left}-" if far_left.isalpha() else ""
        after = f"-{far_right}" if far_right.isalnum() else ""
        if (particle := far_right or right.lower()) in _VERB_PARTICLES:
            after = f" {particle}"
        yield "#" if left == "#" else before, after


def _usual_context(contexts: Sequence[tuple[str, str]]) -> tuple[str, str]:
    """The context of most uses, or none."""
    for context, count in Counter(contexts).most_common(1):
        if count > max(len(contexts) / 2, 2):
            return context
    return "", ""


def _usual_form(term: str, seen: Counter[str], lang: str) -> str:
    if lang == "ko" and len(seen) > 1:
        # The stem of 고양이 is cut too short, but all its forms start with the whole noun.
        shared = os.path.commonprefix(list(seen))  # noqa: RUF071  (these are not paths)
        return shared if shared.startswith(term) else term
    # The Turkish term has i for ı, and only shares its spelling with words in capitals.
    if seen[term] >= _LEMMA_SHARE * seen.total() and not any("ı" in form for form in seen):
        return term
    return min(seen, key=lambda form: (-seen[form], form))
