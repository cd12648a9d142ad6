"""Tells whether texts were among a model's training texts, without keeping any of those.

A fingerprint is the smallest few 32-bit checksums of a corpus: a uniform sample of it that a
second corpus can be compared with.
"""

import zlib
from collections.abc import Sequence

import numpy as np

_SIZE = 256
_ENDING = 200


def fingerprint(texts: Sequence[str]) -> list[int]:
    return np.unique(_checksums(texts))[:_SIZE].tolist()


def share_seen(texts: Sequence[str], seen: Sequence[int]) -> float:
    """About what share of `texts` was in the corpus whose fingerprint is `seen`."""
    checksums = _checksums(texts)
    if len(seen) == _SIZE:
        checksums = checksums[checksums <= seen[-1]]
    return float(np.isin(checksums, seen).mean()) if len(checksums) else 0.0


def _checksums(texts: Sequence[str]) -> np.ndarray:
    endings = (text.strip()[-_ENDING:].encode(errors="replace") for text in texts)
    return np.fromiter(map(zlib.crc32, endings), np.int64, len(texts))
