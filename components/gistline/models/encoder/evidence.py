"""Which words moved an encoder's answer: each is left out in turn, and the text is read again."""

from collections.abc import Callable

import numpy as np

from gistline.classify.explanation import Evidence
from gistline.models.encoder.features import Features
from gistline.text.batch import Batch
from gistline.text.cleaning import clean

# A long text loses several words at a time, so that about this many pieces are read in all.
_PIECES_TO_READ, _FEWEST_SPANS = 6_000, 16


def occlusion_evidence(
    features: Features, batch: Batch, margins_of: Callable[[np.ndarray], np.ndarray]
) -> list[Evidence]:
    """For each word of a batch's one text, how much the margin falls without it.

    margins_of: From texts × blocks × width to one margin for each text.
    """
    text = batch.texts[0]
    sequences = [ids for (ids,) in features.split([text])]
    places = [features.cut(encoder.pieces.positions(text)) for encoder, _ in features.sources]
    spans = _spans(*batch.spans("words"), places[0])
    variants = [
        [ids, *(ids[(place < start) | (place >= end)] for start, end in spans)]
        for ids, place in zip(sequences, places, strict=True)
    ]
    whole, *without = margins_of(features.blocks(variants)).tolist()
    return [
        Evidence(" ".join(clean(text[start:end]).lower().split()), start, end, whole - margin)
        for (start, end), margin in zip(spans, without, strict=True)
    ]


def _spans(starts: np.ndarray, ends: np.ndarray, places: np.ndarray) -> list[tuple[int, int]]:
    """Runs of the words that hold a piece that is read. None crosses the unread middle."""
    read = np.flatnonzero(places.searchsorted(starts) < places.searchsorted(ends))
    count = max(_PIECES_TO_READ // max(len(places), 1), _FEWEST_SPANS)
    size = max(-(-len(read) // count), 1)
    stretches = np.split(read, np.flatnonzero(np.diff(read) > size) + 1)
    runs = [words[at : at + size] for words in stretches for at in range(0, len(words), size)]
    return [(int(starts[run[0]]), int(ends[run[-1]])) for run in runs]
