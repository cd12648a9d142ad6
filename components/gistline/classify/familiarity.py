"""How much of a text the model has words for.

Row scaling gives a text with one known word as loud a voice as any other. So a text that is far
less familiar than the training texts, such as one in another language, is pulled to the base rate.
"""

import unicodedata

import numpy as np

from gistline.native.compiling import kernel
from gistline.text.vocabulary import UNKNOWN, TermIds, Vocabulary

_UNUSUAL_PERCENTILE = 2
_SURELY_ENOUGH = 0.8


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
