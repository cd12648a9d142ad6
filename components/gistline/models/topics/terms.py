"""Chooses the terms that topics are made of: content words and set phrases, without filler."""

import re
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gistline.features.collocations import chi_square
from gistline.features.counter import TermCounter, learn_counter
from gistline.features.csr import CsrMatrix, stack
from gistline.features.independence import Independence
from gistline.features.limits import best, within_limits
from gistline.features.ngrams import ROOT
from gistline.models.topics.spec import USUAL_TOPICS, TopicSettings
from gistline.native.threads import in_parallel_lazily
from gistline.text.batch import Batch
from gistline.text.content import COMPOUNDING_LANGUAGES, for_topics, is_fragment
from gistline.text.corpus import Corpus
from gistline.text.view import Normalization, View

# Filler is whatever is in more than 15% of texts. In a corpus on a few subjects that would be
# most of the words, so the limit gives way until two thirds of them are left. It also starts
# higher when few topics are asked for, since a topic's main words are then in many texts.
_SHARE_LIMITS = (0.15, 0.3, 0.5, 1.0)
_WORDS_LEFT = 2 / 3
_BOILERPLATE_SHARE = 0.9
"""A term in more of the texts, such as the name of an e-mail header, is always filler."""
# The vocabulary is the commonest 10,000 terms, or as many as cover 90% of the words.
_USUAL_TERMS = 10_000
_COVERAGE = 0.9
_HASHTAG, _TAG_START = re.compile(r"#([^\W_]+)"), 5


class _PhraseRule(NamedTuple):
    """The least that a pair of words needs to become one term."""

    texts: int
    lift: float
    correlation: float
    contested: bool = False
    """Whether it must also be stronger than the pairs that it usually overlaps."""


_PHRASES = _PhraseRule(8, 15, 0.2)
_COMPOUNDS = _PhraseRule(3, 3, 0.15, contested=True)


def choose_terms(
    corpus: Corpus, normalization: Normalization, settings: TopicSettings
) -> tuple[TermCounter, CsrMatrix]:
    """The counter of topic terms, and its counts of `corpus`.

    The counter still knows every word of the corpus, so it reads that quickly. See `pruned`.
    """
    only_words = settings.tokens == "words"
    seed_words = [word for words in settings.seed_words.values() for word in words]
    listed = normalization.stop_words
    if only_words and settings.drop_stop_words:
        normalization = for_topics(normalization, corpus.texts, seed_words)
    view = View(
        normalization, settings.tokens, settings.lemmas, settings.drop_stop_words, only_words
    )
    longest = 2 if settings.phrases else 1
    counter = learn_counter(view, corpus.batches, longest, settings.min_docs, phrases=True)
    seeds = seed_ids(counter, seed_words)
    has_compounds = only_words and normalization.lang in COMPOUNDING_LANGUAGES
    if settings.phrases:
        rule = _COMPOUNDS if has_compounds else _PHRASES
        nodes = _words_and_phrases(counter, corpus, seeds, settings.min_docs, rule)
        counter = replace(counter, nodes=nodes)
    counts = counter.count_all(corpus.batches)
    is_enough = Independence(counter, counts, corpus).enough(counts.doc_freq(), settings.min_docs)
    is_seed = np.isin(counter.nodes, seeds)
    if only_words:
        is_enough &= (
            ~(_have_fragments(counter) | _are_filler_tags(counter, counts, corpus)) | is_seed
        )
    if has_compounds and settings.drop_stop_words:
        is_enough &= _are_whole_words(counter, counts, listed) | is_seed
    kept = _within_limits(counts, settings, is_enough, is_seed, counter.lengths > 1)
    # Counted again, because a phrase that was cut gives its words back.
    counter = replace(counter, nodes=counter.nodes[kept])
    return counter, counter.count_all(corpus.batches)


def seed_ids(counter: TermCounter, seeds: list[str]) -> list[int]:
    """The vocabulary's ids for the words of `seeds`, which are read as any text is."""
    vocabulary = counter.vocabulary
    tokens = Batch(seeds).tokens(vocabulary.view.normalization.word_rule)
    terms = vocabulary.view.terms(tokens.spell(np.arange(len(tokens.keys))))
    return [vocabulary.ids[term] for term in terms if term and term in vocabulary.ids]


def _words_and_phrases(
    counter: TermCounter, corpus: Corpus, seeds: list[int], min_docs: int, rule: _PhraseRule
) -> np.ndarray:
    """The nodes of all words, and of the pairs that stand together far more than by chance."""

    def count_both(batch: Batch) -> CsrMatrix:
        stream = counter.vocabulary.encode(batch)
        return counter.tally(counter.ngrams.find(stream), stream)

    batches, ngrams = corpus.batches, counter.ngrams
    counts = stack(in_parallel_lazily(count_both, batches), len(batches))
    totals, is_word = counts.column_sums(), ngrams.parents == ROOT
    words, left, right = totals[is_word].sum(), totals[ngrams.parents], totals[ngrams.words]
    # A word that only copies of one text have must not reach the model inside a phrase.
    doc_freq = counts.doc_freq()
    strengths = chi_square(totals, left, right, words)
    is_phrase = (
        (doc_freq >= rule.texts)
        & Independence(counter, counts, corpus).enough(doc_freq, min_docs)
        & (totals * words >= rule.lift * left * right)
        & (strengths >= rule.correlation**2 * words)
        & (ngrams.parents != ngrams.words)
        & ~np.isin(ngrams.parents, seeds)
        & ~np.isin(ngrams.words, seeds)
    )
    if rule.contested:
        is_phrase &= _times_beaten(counter, corpus, strengths * (is_phrase & ~is_word)) < totals / 2
    return np.flatnonzero(is_word | is_phrase)


def _times_beaten(counter: TermCounter, corpus: Corpus, strengths: np.ndarray) -> np.ndarray:
    """For each pair, how often a stronger one overlaps it.

    In "chất lượng sản phẩm", the pair in the middle is frequent, but both of its neighbours win.
    """
    times = np.zeros(len(strengths), np.int64)
    for batch in corpus.batches:
        for pairs in counter.ngrams.find(counter.vocabulary.encode(batch))[1:]:
            here = np.pad(np.where(pairs >= 0, strengths[pairs.clip(0)], 0), 1)
            is_beaten = (pairs >= 0) & (here[1:-1] < np.maximum(here[:-2], here[2:]))
            times += np.bincount(pairs[is_beaten], minlength=len(times))
    return times


def _have_fragments(counter: TermCounter) -> np.ndarray:
    """For each term, whether one of its words is no word by itself."""
    # The last place, which ROOT reads, stands for the first word of a term that has only one.
    flags = np.array([*map(is_fragment, counter.vocabulary.words), False])
    return flags[counter.ngrams.words[counter.nodes]] | flags[counter.ngrams.parents[counter.nodes]]


def _are_filler_tags(counter: TermCounter, counts: CsrMatrix, corpus: Corpus) -> np.ndarray:
    """For each term, whether it is a hashtag that starts as a word of very many texts does.

    Among posts that are all about an election, #election2024 and #electionday are no topic.
    """
    tags = Counter(
        tag.lower() for text in corpus.texts if "#" in text for tag in _HASHTAG.findall(text)
    )
    is_tag = np.zeros(counts.width, bool)
    if tags:
        common = np.flatnonzero(counts.doc_freq() > _SHARE_LIMITS[0] * counts.height)
        starts = {counter.term(column)[:_TAG_START] for column in common.tolist()}
        totals, ids = counts.column_sums(), counter.vocabulary.ids
        for tag, uses in tags.items():
            if tag[:_TAG_START] in starts and tag in ids:
                column = counter.columns_of(np.array(ids[tag]))
                is_tag[column] = uses > totals[column] / 2
        is_tag[common] = False  # The limit on a term's share of texts decides about these.
    return is_tag


def _are_whole_words(
    counter: TermCounter, counts: CsrMatrix, stop_words: frozenset[str]
) -> np.ndarray:
    """For each term, whether it is neither a stop word nor mostly the half of a pair."""
    totals, is_pair = counts.column_sums(), counter.lengths > 1
    in_pairs = np.zeros(len(counter.ngrams))
    for side in (counter.ngrams.parents, counter.ngrams.words):
        np.add.at(in_pairs, side[counter.nodes[is_pair]], totals[is_pair])
    # spaCy's lists join a word's halves with an underscore in Vietnamese, and directly in Thai.
    spellings = ({term.replace(" ", joint) for joint in (" ", "_", "")} for term in counter.terms)
    is_listed = [not stop_words.isdisjoint(forms) for forms in spellings]
    return (totals > in_pairs[counter.nodes]) & ~np.array(is_listed, bool)


def _within_limits(
    counts: CsrMatrix,
    settings: TopicSettings,
    is_enough: np.ndarray,
    is_seed: np.ndarray,
    is_phrase: np.ndarray,
) -> np.ndarray:
    """The columns to keep. A seed word is exempt from all limits but `min_docs`."""
    doc_freq, totals = counts.doc_freq(), counts.column_sums()
    candidates = is_enough
    if not settings.max_doc_share:
        is_boilerplate = doc_freq > _BOILERPLATE_SHARE * counts.height
        candidates = (
            is_enough & ~is_boilerplate if np.any(is_enough & ~is_boilerplate) else is_enough
        )
        # A phrase such as "grocery store" names a subject, even if it is a common one.
        doc_freq = np.where(is_phrase, doc_freq / 2, doc_freq)
    few = isinstance(settings.topics, int) and settings.topics < USUAL_TOPICS
    lowest = min(2 / int(settings.topics or 1), 0.5) if few else 0
    limits = [limit for limit in _SHARE_LIMITS if limit >= lowest]
    for share in [settings.max_doc_share] if settings.max_doc_share else limits:
        kept = within_limits(doc_freq, counts.height, candidates, share)
        if totals[kept].sum() >= _WORDS_LEFT * totals[candidates].sum():
            break
    covered = np.cumsum(np.sort(totals[kept])[::-1])
    most = max(_USUAL_TERMS, int(covered.searchsorted(_COVERAGE * totals[kept].sum())) + 1)
    kept = kept[best(totals[kept], settings.max_terms or most)]
    return np.union1d(kept, np.flatnonzero(is_seed & is_enough))
