"""Finds the texts that are the same but for case and spacing."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

_ENDING_LENGTH = 28


def repeat_groups(texts: Sequence[str]) -> np.ndarray:
    """A number for each text, shared by texts that differ only in case and spacing.

    Groups are numbered from 0 in order of first appearance.
    """
    # Endings are cheap to compare, and few texts that share one need to be read in full.
    keys = [_squeeze(text[-2 * _ENDING_LENGTH :])[-_ENDING_LENGTH:] for text in texts]
    for index, text in enumerate(texts):
        if len(keys[index]) < _ENDING_LENGTH < len(text) / 2:
            keys[index] = _squeeze(text)[-_ENDING_LENGTH:]
    counts = Counter(keys)
    firsts = np.arange(len(texts))
    seen: dict[str, int] = {}
    for index in [index for index, key in enumerate(keys) if counts[key] > 1]:
        firsts[index] = seen.setdefault(_squeeze(texts[index]), index)
    return (np.cumsum(firsts == np.arange(len(texts))) - 1)[firsts]


def _squeeze(text: str) -> str:
    return "".join(text.split()).casefold()
