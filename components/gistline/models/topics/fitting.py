"""Trains the topic model: choose terms, choose the number of topics, fit, and name them."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from operator import itemgetter
from typing import TYPE_CHECKING

import numpy as np

from gistline.classify.classifier import Classifier
from gistline.errors import GistlineError
from gistline.features.counter import TermCounter
from gistline.features.csr import CsrMatrix
from gistline.features.spilling import spilled
from gistline.models.topics.choosing import Attempt, choose_count
from gistline.models.topics.lda import Lda
from gistline.models.topics.model import TopicModel
from gistline.models.topics.naming import name_topics
from gistline.models.topics.quality import coherence, too_few_texts, top_columns
from gistline.models.topics.seeds import Seeds, texts_with
from gistline.models.topics.spec import USUAL_TOPICS, TopicSettings, TopicSpec
from gistline.models.topics.spelling import find_spellings
from gistline.models.topics.start import first_guess
from gistline.models.topics.terms import choose_terms
from gistline.native.threads import in_parallel
from gistline.text.corpus import Corpus
from gistline.text.view import Normalization

if TYPE_CHECKING:
    from gistline.models.topics.clusters import Clusters

logger = logging.getLogger("gistline")

_MOST_FULL_PASSES = 25
_TEXTS_A_TOPIC = 10
_START_TEXTS = 8_000
_STARTS, _TRIAL_PASSES = 4, 6
_LARGE_CORPUS = 5_000
_TEXTS_IN_MEMORY = 50_000
_CLUSTERED_TEXTS = 15_000


class NoTopicTerms(GistlineError):
    """The texts leave nothing to make topics of."""


def fit_topics(
    corpus: Corpus, normalization: Normalization, spec: TopicSpec, classifier: Classifier | None
) -> TopicModel:
    """The topics of `corpus`. Clusters share the encoder of `classifier`, if it has one."""
    settings, seed, is_lda = spec.all_settings(), spec.seed, spec.model == "lda"
    sample = corpus.take(corpus.sample_rows(seed) if is_lda else _rows_to_cluster(corpus, seed))
    counter, counts = choose_terms(sample, normalization, settings)
    if not counts.width:
        raise NoTopicTerms(
            f"No term is left for topics in the {len(corpus):,} texts, after stop words, min_docs "
            f"= {settings.min_docs} and max_doc_share = {settings.max_doc_share or 1.0}. "
            "Add texts, loosen these settings, or set topics to 0."
        )
    seeds = Seeds.find(counter, settings.seed_words, counts)
    fewest, most = _range_of_counts(counts, settings, len(seeds.names))
    attempts: list[Attempt] = []
    clusters, topics = None, most
    if is_lda:
        fit = partial(_fit_lda, settings, seeds)
        if fewest < most:
            topics, attempts = choose_count(counts, fit, fewest, most, seed)
        lda = fit(counts, topics, seed)
        if sample is not corpus:
            with spilled(counter.count, corpus.cut(remember=False)) as everything:
                lda = refine(lda, seeds, partial(sum_expected_counts, everything))
    else:
        from gistline.models.topics.clustering import choose_cluster_count, encode, fit_clusters

        features, vectors = encode(sample, normalization.lang, spec.base_model, classifier)
        if fewest < most:
            topics = choose_cluster_count(vectors, fewest, most, seed)
        seeded = [texts_with(counts, columns) for columns in seeds.columns]
        clusters = fit_clusters(features, vectors, topics, seeded, seed)
        lda = _words_of_clusters(counts, clusters, vectors, settings)
    if caution := too_few_texts(len(corpus), lda.topics):
        logger.warning(caution)
    spellings = find_spellings(counter, sample, lda)
    model = named_model(counter.pruned(), lda, seeds, counts, spellings, clusters)
    return replace(model, attempts=tuple(attempts))


def _rows_to_cluster(corpus: Corpus, seed: int) -> np.ndarray:
    """A sample of the texts that have a letter. Its bound is also one on time and memory."""
    rows = np.flatnonzero([any(map(str.isalpha, text)) for text in corpus.texts])
    return np.sort(np.random.default_rng(seed).permutation(rows)[:_CLUSTERED_TEXTS])


def _words_of_clusters(
    counts: CsrMatrix, clusters: "Clusters", vectors: np.ndarray, settings: TopicSettings
) -> Lda:
    """How often the texts of each cluster use each term."""
    members, topics = clusters.assign(vectors)[1], range(len(clusters.topics))
    sums = [counts.take(np.flatnonzero(members == topic)).column_sums() for topic in topics]
    return Lda(np.column_stack(sums), settings.alpha, _beta(settings, len(topics)))


def refine(lda: Lda, seeds: Seeds, expected_counts: Callable[[Lda], np.ndarray]) -> Lda:
    """Improve topics on a corpus that only `expected_counts` sees, be it on disk or a cluster."""
    for _ in range(_MOST_FULL_PASSES):
        before, term_counts = lda, expected_counts(lda)
        seeds.constrain(term_counts)
        lda = Lda(term_counts, lda.alpha, lda.beta)
        if lda.is_near(before):
            break
    return lda


def sum_expected_counts(counts: CsrMatrix, lda: Lda) -> np.ndarray:
    """`Lda.expected_counts` of a matrix that is read a part at a time."""
    parts = np.array_split(np.arange(counts.height), counts.height // _TEXTS_IN_MEMORY + 1)
    return np.asarray(sum(lda.expected_counts(counts.take(rows)) for rows in parts))


def _range_of_counts(counts: CsrMatrix, settings: TopicSettings, seeded: int) -> tuple[int, int]:
    """The fewest and the most topics to fit. They differ only for "auto"."""
    texts = int(np.count_nonzero(np.diff(counts.offsets)))
    possible = min(texts // 2, counts.width) or 1
    wanted = max(settings.topics if isinstance(settings.topics, int) else 1, seeded)
    if wanted > possible:
        raise GistlineError(
            f"topics = {wanted} is more than {texts:,} texts with {counts.width:,} terms can "
            f"carry. Ask for at most {possible}, or add texts."
        )
    comfortable = max(min(texts // _TEXTS_A_TOPIC, counts.width // 3), min(2, possible), seeded)
    if settings.topics == "auto" and comfortable > 2:
        return max(2, seeded), comfortable
    topics = min(max(USUAL_TOPICS, seeded + 1), comfortable)
    return (settings.topics,) * 2 if isinstance(settings.topics, int) else (topics, topics)


def _beta(settings: TopicSettings, topics: int) -> float:
    return settings.beta or max(0.01, 0.3 / max(topics, USUAL_TOPICS))


def _fit_lda(
    settings: TopicSettings, seeds: Seeds, counts: CsrMatrix, topics: int, seed: int
) -> Lda:
    beta = _beta(settings, topics)

    def start(sample: CsrMatrix, start_seed: int) -> Lda:
        return Lda(first_guess(sample, topics, seeds.columns, start_seed), settings.alpha, beta)

    def trial(sample: CsrMatrix, number: int) -> tuple[float, Lda]:
        lda = start(sample, seed * _STARTS + number)
        lda.fit(sample, _TRIAL_PASSES, seeds.constrain, settings.learn_alpha)
        return coherence(top_columns(lda.term_counts.T), sample).mean(), lda

    filled = np.random.default_rng(seed).permutation(np.flatnonzero(np.diff(counts.offsets)))
    sample = counts.take(np.sort(filled[: max(_START_TEXTS, 100 * topics)]))
    # With few topics the start decides much, and on a large corpus a few trials cost little.
    if topics <= 2 * USUAL_TOPICS and len(filled) > _LARGE_CORPUS:
        _, lda = max(in_parallel(partial(trial, sample), range(_STARTS)), key=itemgetter(0))
    else:
        lda = start(sample, seed)
    lda.fit(counts, settings.max_passes, seeds.constrain, settings.learn_alpha)
    return lda


def named_model(
    counter: TermCounter,
    lda: Lda,
    seeds: Seeds,
    counts: CsrMatrix,
    spellings: dict[str, str],
    clusters: "Clusters | None" = None,
) -> TopicModel:
    """Seeded topics come first, and the others from the largest down."""
    sizes = lda.term_counts.sum(axis=0)
    sizes[: len(seeds.names)] = np.inf
    order = np.argsort(-sizes, kind="stable")
    lda, clusters = lda.take(order), clusters and clusters.renumbered(np.argsort(order))
    model = TopicModel(
        counter,
        lda,
        (),
        coherence(top_columns(lda.term_counts.T), counts),
        spellings,
        clusters=clusters,
    )
    given = [*seeds.names, *[None] * (lda.topics - len(seeds.names))]
    return replace(model, names=tuple(name_topics(model.words(), given)))
