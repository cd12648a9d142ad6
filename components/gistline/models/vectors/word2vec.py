"""Trains word2vec with gensim, on the same terms that the models read."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, pairwise

import numpy as np

from gistline.errors import GistlineError
from gistline.extras import require_extra
from gistline.features.counter import learn_counter
from gistline.features.independence import repeated_entries
from gistline.models.vectors.spec import VectorSettings
from gistline.models.vectors.table import WordVectors
from gistline.native.threads import thread_count
from gistline.text.corpus import Corpus
from gistline.text.view import Normalization, View
from gistline.text.vocabulary import TermIds, Vocabulary

logger = logging.getLogger("gistline")

_LONGEST_SENTENCE = 10_000  # gensim ignores the rest of a longer one.
_LARGE_CORPUS = 2_000_000  # Characters
# Passes fall with the square root of the corpus: 40 for 250,000 tokens, and 5 from 16 million.
_PASS_SCALE, _FEWEST_PASSES, _MOST_PASSES = 20_000, 5, 40
# gensim's `sample` threshold. It is raised in a small corpus, so that rarer words keep every use.
_COMMON_SHARE, _COMMON_COUNT = 1e-4, 200


@dataclass
class _Sentences:
    """The known terms of each text, as often as gensim asks for them."""

    words: np.ndarray
    streams: Sequence[TermIds]

    def __iter__(self) -> Iterator[list[str]]:
        for ids, offsets in self.streams:
            for start, end in pairwise(offsets.tolist()):
                for cut in range(start, end, _LONGEST_SENTENCE):
                    part = ids[cut : min(cut + _LONGEST_SENTENCE, end)]
                    yield self.words[part[part >= 0]].tolist()


def _frequent_words(corpus: Corpus, view: View, min_count: int) -> list[str]:
    """The words that occur `min_count` times, commonest first. Repeats count once.

    Unless `min_count` is 1, a word must also be in two texts, as one text may repeat a name.
    """
    counter = learn_counter(view, corpus.batches, 1, min_count)
    counts = counter.count_all(corpus.batches)
    repeats = repeated_entries(counts, corpus)
    is_enough = counts.column_sums() - repeats.column_sums() >= min_count
    is_enough &= counts.doc_freq() - repeats.doc_freq() >= min(min_count, 2)
    return list(compress(counter.vocabulary.words, is_enough))


def vector_view(settings: VectorSettings, normalization: Normalization) -> View:
    """The terms that have vectors."""
    return View(
        normalization, drop_stop_words=settings.drop_stop_words, only_words=settings.only_words
    )


def train_word2vec(
    corpus: Corpus, normalization: Normalization, settings: VectorSettings, seed: int
) -> WordVectors:
    """On one thread, which is the default for a small corpus, a seed gives the same vectors."""
    require_extra("vectors", "Training word vectors")
    from gensim.models import Word2Vec

    is_large = corpus.characters >= _LARGE_CORPUS
    min_count = settings.min_count or (5 if is_large else 2)
    view = vector_view(settings, normalization)
    words = _frequent_words(corpus, view, min_count)
    if len(words) < 2:
        raise GistlineError(
            f"Fewer than two words occur {min_count} times and in different texts, which is too "
            "few for word vectors. Give more texts, a lower min_count, or pretrained vectors."
        )
    vocabulary = Vocabulary(view, words[: settings.max_words])
    streams = [vocabulary.encode(batch) for batch in corpus.batches]
    total = sum(int((stream.ids >= 0).sum()) for stream in streams)
    passes = settings.passes or int(np.clip(_PASS_SCALE / total**0.5, _FEWEST_PASSES, _MOST_PASSES))
    logger.info(
        "Training vectors for %s words, in %s passes over %s tokens",
        *(f"{number:,}" for number in (len(vocabulary.words), passes, total)),
    )
    model = Word2Vec(
        _Sentences(np.array(vocabulary.words, object), streams),
        sg=settings.method == "skipgram",
        vector_size=settings.dimensions,
        window=settings.window,
        min_count=1,
        sample=min(max(_COMMON_SHARE, _COMMON_COUNT / total), 0.5),
        epochs=passes,
        seed=seed % 2**32,
        workers=settings.threads or (thread_count() if is_large else 1),
    )
    return WordVectors.distinct(vocabulary.words, model.wv[vocabulary.words])
