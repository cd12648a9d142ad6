"""Tells whether a model was trained on some texts, without keeping any of its training texts.

A fingerprint is a Bloom filter with one hash function, in base64: each training text sets one bit.
A new text may find its bit set by chance, so the filter proves little of a single text. But a few
dozen training texts find theirs set far more often than chance allows.
"""

import base64
import zlib
from collections.abc import Iterable, Sequence

import numpy as np

# The filter has 16 bits a text until it takes 8 KB. It grows again to keep one bit a text.
_BITS_A_TEXT, _USUAL_BITS = 16, 1 << 16
_HARMLESS_OVERLAP = 0.1
_SIGNIFICANCE = 0.001
_SPREAD = np.uint64(0x9E3779B97F4A7C15)
# Format 1 saved a list instead: the smallest 256 checksums of the texts' last 200 characters.
_LISTED, _ENDING = 256, 200


def fingerprint(texts: Sequence[str]) -> str:
    """What `was_trained_on` needs to know of the training texts, ready for JSON."""
    checksums = _checksums(text.strip() for text in texts)
    size = max(min(_BITS_A_TEXT * len(checksums), _USUAL_BITS), len(checksums))
    bits = np.zeros(size // 8 * 8 + 8, bool)
    bits[_places(checksums, len(bits))] = True
    return base64.b64encode(np.packbits(bits).tobytes()).decode()


def was_trained_on(texts: Sequence[str], fingerprint: str | Sequence[int] | None) -> bool:
    """Whether clearly more than a tenth of the distinct `texts` were training texts.

    This is a one-sided binomial test. Without a fingerprint the answer is no.
    """
    from scipy.special import bdtrc

    if not fingerprint:
        return False
    if isinstance(fingerprint, str):
        bits = _bits(fingerprint)
        hits = bits[_places(_checksums(text.strip() for text in texts), len(bits))]
        chance = bits.mean()
    else:
        checksums = _checksums(text.strip()[-_ENDING:] for text in texts)
        if len(fingerprint) == _LISTED:
            checksums = checksums[checksums <= fingerprint[-1]]
        hits, chance = np.isin(checksums, fingerprint), 0.0
    harmless_rate = chance + _HARMLESS_OVERLAP * (1 - chance)
    return bool(bdtrc(int(hits.sum()) - 1, len(hits), harmless_rate) < _SIGNIFICANCE)


def may_be_among(texts: Sequence[str], fingerprint: str) -> tuple[np.ndarray, float]:
    """Whether each text may be a training text, and the chance of a yes for one that is not."""
    bits = _bits(fingerprint)
    checksums = np.array([_checksum(text.strip()) for text in texts], np.int64)
    return bits[_places(checksums, len(bits))].astype(bool), float(bits.mean())


def _bits(fingerprint: str) -> np.ndarray:
    return np.unpackbits(np.frombuffer(base64.b64decode(fingerprint), np.uint8))


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def _checksums(texts: Iterable[str]) -> np.ndarray:
    """The distinct CRC-32 checksums of `texts`."""
    return np.unique(np.fromiter(map(_checksum, texts), np.int64))


def _places(checksums: np.ndarray, size: int) -> np.ndarray:
    """The bit of each checksum. Multiplying spreads out the checksums of similar texts."""
    return (checksums.astype(np.uint64) * _SPREAD >> np.uint64(32)) % np.uint64(size)
