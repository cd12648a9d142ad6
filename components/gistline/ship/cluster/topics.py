"""Trains topics on the partitions of a Dask DataFrame, as one machine does on a large corpus.

Terms, the number of topics and a first fit come from a sample. Each later pass sums the expected
counts of all partitions, so only terms × topics matrices cross the network.
"""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from spacy.language import Language

from gistline.data.dataset import Dataset, as_texts
from gistline.errors import GistlineError
from gistline.features.counter import TermCounter
from gistline.features.csr import CsrMatrix
from gistline.fitting import fit
from gistline.models.topics.fitting import named_model, refine, sum_expected_counts
from gistline.models.topics.lda import Lda
from gistline.models.topics.model import TopicModel
from gistline.models.topics.seeds import Seeds
from gistline.pipeline.assembly import to_pipeline
from gistline.runtime.spec import Components, make_spec
from gistline.ship.cluster.frames import text_column
from gistline.ship.cluster.workers import dask
from gistline.text.corpus import SAMPLE_CHARACTERS, Corpus, random_rows


def train_topics_dask(
    frame: Any,
    text: str = "text",
    lang: str | None = None,
    topics: int | str | None = None,
    seed: int = 0,
    *,
    components: Components | None = None,
    sample_characters: int = SAMPLE_CHARACTERS,
) -> Language:
    """A pipeline with a topic tagger, trained on the current Dask cluster.

    text: The column of texts. `lang`, `topics`, `seed` and `components` are as in `train`.
    sample_characters: About how much text is brought to this process.
    """
    if sample_characters < 1:
        raise GistlineError(f"sample_characters is {sample_characters}. Give a positive number.")
    parts = [dask.delayed(as_texts)(part) for part in text_column(frame, text).to_delayed()]
    lengths, sizes = zip(*dask.compute(*map(dask.delayed(_measure), parts)), strict=True)
    rows, characters = sum(lengths), sum(sizes)
    sample = _take(parts, lengths, random_rows(rows, characters, sample_characters, seed))
    spec = make_spec(lang=lang, topics=topics, seed=seed, components=components)
    model = fit(Dataset.from_values(sample), spec)
    if len(sample) < rows and model.topics and spec.topics and not model.topics.clusters:
        model.topics = _refined(model.topics, spec.topics.all_settings().seed_words, parts, sample)
        model.record = model.record.but(texts=rows, mean_characters=round(characters / rows))
    return to_pipeline(model)


def _refined(first: TopicModel, seed_words: Any, parts: list[Any], sample: list[str]) -> TopicModel:
    counter = dask.delayed(first.counter, traverse=False)
    # Counts are far smaller than texts, and Dask spills them to disk if they still do not fit.
    counts = dask.persist(*(dask.delayed(_count)(counter, part) for part in parts))
    sample_counts = _count(first.counter, sample)
    seeds = Seeds.find(first.counter, seed_words, sample_counts)
    lda = refine(first.lda, seeds, partial(_expected_counts, counts))
    model = named_model(first.counter, lda, seeds, sample_counts, first.spellings)
    return replace(model, attempts=first.attempts)


def _expected_counts(counts: tuple[Any, ...], lda: Lda) -> np.ndarray:
    shared = dask.delayed(lda, traverse=False)
    terms = (dask.delayed(sum_expected_counts)(part, shared) for part in counts)
    arrays = [dask.array.from_delayed(part, lda.term_counts.shape, np.float32) for part in terms]
    return dask.array.stack(arrays).sum(axis=0, dtype=np.float64).compute().astype(np.float32)


def _measure(texts: list[str]) -> tuple[int, int]:
    return len(texts), sum(map(len, texts))


def _take(parts: list[Any], lengths: tuple[int, ...], rows: np.ndarray) -> list[str]:
    """The texts at the ascending `rows`, which count through all the partitions."""
    starts = np.cumsum([0, *lengths[:-1]])
    shares = np.split(rows, rows.searchsorted(starts[1:]))
    pick = dask.delayed(lambda texts, places: [texts[place] for place in places])
    picks = (
        pick(part, taken - start) for part, taken, start in zip(parts, shares, starts, strict=True)
    )
    return [text for picked in dask.compute(*picks) for text in picked]


def _count(counter: TermCounter, texts: Any) -> CsrMatrix:
    return counter.count_all(Corpus(texts).cut(remember=False))
