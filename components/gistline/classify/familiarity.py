"""How much of a text the model has words for.

Row scaling gives a text with one known word as loud a voice as any other. So a text that is far
less familiar than the training texts, such as one in another language, is pulled to the base rate.
One that is less familiar than nearly all held-out training texts is marked as unfamiliar.
"""

import unicodedata

import numpy as np

from gistline.native.compiling import kernel
from gistline.native.threads import in_parallel
from gistline.text.corpus import Corpus
from gistline.text.vocabulary import DROPPED, UNKNOWN, TermIds, Vocabulary

UNFAMILIAR_SHARE = 0.03
"""Of new texts like the training texts, at most about this share is marked as unfamiliar."""
_FEWEST_HELD_OUT = 19
"""A new text falls below the least familiar of this many one time in twenty."""
_UNUSUAL_PERCENTILE = 2
_SURELY_ENOUGH = 0.8
_SURELY_FAMILIAR = 0.9
"""Long texts have nearly equal shares, so a few new names would put one below all the others."""


def content_flags(vocabulary: Vocabulary) -> np.ndarray:
    """For each word, whether it is a real word or an emoji, and not a number or punctuation."""
    firsts = (word[0] for word in vocabulary.words)
    flags = np.array([c.isalpha() or unicodedata.category(c) == "So" for c in firsts], bool)
    # Where the texts are mostly numbers or codes, those are their words.
    flags |= 2 * flags.sum() < len(flags)
    return np.append(flags, False)  # Negative ids read the extra flag.


def known_shares(stream: TermIds, is_content: np.ndarray) -> np.ndarray:
    """The share of each text's words that the vocabulary has; 0 for a text without words."""
    return _known_shares(stream.ids, stream.offsets, is_content)


def enough_share(training_shares: np.ndarray) -> float:
    """The share from which a text is fully trusted. All but the oddest training texts reach it."""
    return min(float(np.percentile(training_shares, _UNUSUAL_PERCENTILE)), _SURELY_ENOUGH)


def least_familiar(held_out: np.ndarray) -> float:
    """The familiarity that all but `UNFAMILIAR_SHARE` of new texts reach, as a conformal bound.

    Too few held-out texts give 0, so that no text falls below it.
    """
    rank = max(int(UNFAMILIAR_SHARE * (len(held_out) + 1)), int(len(held_out) >= _FEWEST_HELD_OUT))
    return float(np.sort(held_out)[rank - 1]) if rank else 0.0


def held_out_shares(vocabulary: Vocabulary, corpus: Corpus, min_docs: int) -> np.ndarray:
    """The known share that each training text would have if training had left it out.

    A word is known from `min_docs` texts on. Copies of a text count once, and blank texts never.
    No share is given as more than `_SURELY_FAMILIAR`.
    """
    streams = in_parallel(vocabulary.encode, corpus.batches)
    counts, (copies, bounds) = np.ones(len(corpus), bool), corpus.copy_sets
    counts[np.delete(copies, bounds[:-1])] = False
    starts = np.cumsum([0, *map(len, corpus.batches)])
    doc_freq = np.zeros(len(vocabulary.words) + 1, np.int32)
    for stream, start in zip(streams, starts, strict=False):
        _add_doc_freq(stream.ids, stream.offsets, counts[start:], doc_freq)
    flags = content_flags(vocabulary)
    new_ids = np.where(flags & (doc_freq <= min_docs), UNKNOWN, np.arange(len(flags)))
    new_ids = np.append(new_ids[:-1], range(DROPPED, 0)).astype(np.int32)

    def shares(stream: TermIds) -> np.ndarray:
        without_itself = TermIds(new_ids[stream.ids], stream.offsets)
        return known_shares(without_itself, flags)[np.diff(stream.offsets) > 0]

    return np.concatenate(in_parallel(shares, streams)).clip(max=_SURELY_FAMILIAR)


@kernel
def trust(share: float, enough: float) -> float:
    """From 0 to 1: the part of its own margin that a text keeps."""
    ratio = share / enough if share < enough else 1.0
    return ratio * ratio * ratio


@kernel
def scale_and_pull(
    margins: np.ndarray,
    slope: float,
    shift: float,
    shares: np.ndarray,
    enough: float,
    base: np.ndarray,
) -> None:
    """Turn each margin into trust × (slope × margin + shift) + (1 − trust) × base, in place."""
    for text in range(len(shares)):
        kept = trust(shares[text], enough)
        for output in range(len(base)):
            scaled = slope * margins[text, output] + shift
            margins[text, output] = kept * scaled + (1 - kept) * base[output]


@kernel
def _known_shares(ids: np.ndarray, offsets: np.ndarray, is_content: np.ndarray) -> np.ndarray:
    shares = np.zeros(len(offsets) - 1, np.float32)
    last = np.uint32(len(is_content) - 1)
    for text in range(len(shares)):
        known = unknown = 0
        for number in ids[offsets[text] : offsets[text + 1]]:
            known += is_content[min(np.uint32(number), last)]
            unknown += number == UNKNOWN
        shares[text] = known / max(known + unknown, 1)
    return shares


@kernel
def _add_doc_freq(
    ids: np.ndarray, offsets: np.ndarray, counts: np.ndarray, doc_freq: np.ndarray
) -> None:
    last_text = np.full(len(doc_freq), -1, np.int32)
    for text in range(len(offsets) - 1):
        if counts[text]:
            for number in ids[offsets[text] : offsets[text + 1]]:
                if number >= 0:
                    doc_freq[number] += last_text[number] != text
                    last_text[number] = text
