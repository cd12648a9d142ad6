"""Groups texts that are copies of each other, exact or lightly edited, in near-linear time.

A text is a set of shingles, its pairs of adjacent words, and is summed up by a MinHash sketch with
one permutation (Li, Owen and Zhang, 2012). Two texts are copies if they share most of their
sketches. Texts that only share a template or a footer are kept apart in two ways: the sketches
leave out shingles that are common in a sample, and copies must share half of their rare ones.
"""

from collections.abc import Sequence

import numpy as np

from gistline.data.repeats import repeat_groups
from gistline.data.shingles import shingles
from gistline.native.compiling import kernel, subroutine
from gistline.native.threads import in_parallel

_BIN_BITS = 5
_BINS = 1 << _BIN_BITS
_EMPTY = 0xFFFFFFFF
_JACCARD, _FEWEST_SHARED = 0.6, 3
# A shingle is rare if at most a tenth of the texts have it, kept within these bounds.
_RARE_SHARE, _RARE_BOUNDS = 0.1, (4, 32)
# No group takes more differently worded texts than this, so that none grows by chaining.
_MOST_VERSIONS = 64
_CHARACTERS_AT_ONCE = 300_000
_SAMPLED_TEXTS, _SAMPLED_CHARACTERS = 1_000, 2_000_000
_BUCKETS = 1 << 18


def copy_groups(texts: Sequence[str]) -> np.ndarray:
    """A number for each text, shared by repeats and lightly edited copies.

    Groups are numbered from 0 in order of first appearance.
    """
    repeats = repeat_groups(texts)
    distinct = [texts[row] for row in np.unique(repeats, return_index=True)[1].tolist()]
    if not distinct:
        return repeats
    sketches, digests = _sketch_texts(distinct)
    # Texts that differ only in punctuation are one version, however many there are.
    _, firsts, versions = np.unique(digests, return_index=True, return_inverse=True)
    sketches = sketches[firsts]
    most = _rare_limit(len(firsts))
    partners = np.full(sketches.shape, -1, np.int32, order="F")

    def note_partners(column: int) -> None:
        keys = sketches[:, column].astype(np.uint64) << np.uint64(32)
        keys |= np.arange(len(firsts), dtype=np.uint64)
        _note_partners(np.sort(keys), most, partners[:, column])

    in_parallel(note_partners, range(_BINS))
    groups = _join_copies(sketches, np.ascontiguousarray(partners))[versions][repeats]
    _, firsts, numbers = np.unique(groups, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[numbers]


def first_copies(texts: Sequence[str]) -> np.ndarray:
    """The row of the first text of each of `copy_groups`."""
    return np.unique(copy_groups(texts), return_index=True)[1]


def _rare_limit(texts: int) -> int:
    """The most texts that a rare shingle is in."""
    return int(np.clip(_RARE_SHARE * texts, *_RARE_BOUNDS))


def _sketch_texts(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Texts × bins of the least hash in each bin, and a hash of all the words of each text."""
    bounds = np.cumsum([0, *map(len, texts)])
    step = max(len(texts) // _SAMPLED_TEXTS, bounds[-1] // _SAMPLED_CHARACTERS) + 1
    # An odd step meets both kinds of text in a file that alternates between two.
    sample = texts[:: step | 1]
    is_common = _document_frequencies(*shingles(sample)) > _rare_limit(len(sample))
    sketches = np.full((len(texts), _BINS), _EMPTY, np.uint32)
    digests = np.empty(len(texts), np.uint64)

    def sketch(rows: slice) -> None:
        _sketch(*shingles(texts[rows]), is_common, sketches[rows], digests[rows])

    cuts = np.unique(bounds[:-1] // _CHARACTERS_AT_ONCE, return_index=True)[1].tolist()
    in_parallel(sketch, map(slice, cuts, [*cuts[1:], len(texts)]))
    wordless = np.flatnonzero(digests == 0)
    digests[wordless] = wordless
    return sketches, digests


@kernel
def _document_frequencies(hashes: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """How many texts have a shingle in each bucket."""
    counts, last_text = np.zeros(_BUCKETS, np.int32), np.full(_BUCKETS, -1, np.int32)
    for text in range(len(offsets) - 1):
        for shingle in hashes[offsets[text] : offsets[text + 1]]:
            bucket = shingle % np.uint64(_BUCKETS)
            counts[bucket] += last_text[bucket] != text
            last_text[bucket] = text
    return counts


@kernel
def _sketch(
    hashes: np.ndarray,
    offsets: np.ndarray,
    is_common: np.ndarray,
    sketches: np.ndarray,
    digests: np.ndarray,
) -> None:
    for text in range(len(sketches)):
        sketch, digest = sketches[text], np.uint64(0)
        for shingle in hashes[offsets[text] : offsets[text + 1]]:
            column = shingle >> np.uint64(64 - _BIN_BITS)
            blank = np.uint64(_EMPTY) * np.uint64(is_common[shingle % np.uint64(_BUCKETS)])
            sketch[column] = min(sketch[column], np.uint32(shingle >> np.uint64(24) | blank))
            digest = digest * np.uint64(31) + shingle
        digests[text] = digest


@kernel
def _note_partners(keys: np.ndarray, most: int, partners: np.ndarray) -> None:
    """Where a text has a rare shingle in this bin, note the first text that has the same.

    keys: Each text's hash and row, as the high and the low half, sorted.
    """
    start, half, low = 0, np.uint64(32), np.uint64(0xFFFFFFFF)
    for end in range(1, len(keys) + 1):
        if end == len(keys) or keys[end] >> half != keys[start] >> half:
            if end - start <= most and keys[start] >> half != _EMPTY:
                for key in keys[start:end]:
                    partners[key & low] = keys[start] & low
            start = end


@kernel
def _join_copies(sketches: np.ndarray, partners: np.ndarray) -> np.ndarray:
    """For each text, the text that stands for its group, by union-find."""
    parents, sizes = np.arange(len(sketches)), np.ones(len(sketches), np.int32)
    for text in range(len(sketches)):
        for other in partners[text]:
            if other < 0 or other == text or not _are_copies(sketches, partners, text, other):
                continue
            root, other_root = _root(parents, text), _root(parents, np.int64(other))
            if root != other_root and sizes[root] + sizes[other_root] <= _MOST_VERSIONS:
                parents[root] = other_root
                sizes[other_root] += sizes[root]
    for text in range(len(sketches)):
        parents[text] = _root(parents, text)
    return parents


@subroutine
def _are_copies(sketches: np.ndarray, partners: np.ndarray, first: int, second: int) -> bool:
    filled = shared = shared_rare = first_rare = second_rare = 0
    for column in range(_BINS):
        left, right = sketches[first, column], sketches[second, column]
        filled += min(left, right) != _EMPTY
        shared += (left == right) & (left != _EMPTY)
        shared_rare += (left == right) & (partners[first, column] >= 0)
        first_rare += partners[first, column] >= 0
        second_rare += partners[second, column] >= 0
    enough_rare = max(min(first_rare, second_rare) / 2, _FEWEST_SHARED)
    return shared >= _JACCARD * filled and shared_rare >= enough_rare


@subroutine
def _root(parents: np.ndarray, text: int) -> int:
    while parents[text] != text:
        text = parents[text]
    return text
