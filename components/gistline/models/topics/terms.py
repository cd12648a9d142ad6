"""Chooses the terms that topics are made of: content words and set phrases, without filler."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from gistline.features.collocations import chi_square
from gistline.features.counter import TermCounter, learn_counter
from gistline.features.csr import CsrMatrix, stack
from gistline.features.independence import Independence
from gistline.features.limits import best, within_limits
from gistline.features.ngrams import ROOT
from gistline.models.topics.spec import USUAL_TOPICS, TopicSettings
from gistline.native.threads import in_parallel
from gistline.text.batch import Batch
from gistline.text.characters import FIRST_IDEOGRAPH
from gistline.text.cleaning import fold
from gistline.text.corpus import Corpus
from gistline.text.view import Normalization, View

# Filler is whatever is in more than 15% of texts. In a corpus on a few subjects that would be
# most of the words, so the limit gives way until two thirds of them are left. It also starts
# higher when few topics are asked for, since a topic's own words are then in many texts.
_SHARE_LIMITS = (0.15, 0.3, 0.5, 1.0)
_WORDS_LEFT = 2 / 3
# The vocabulary is the commonest 10,000 terms, or as many as cover 90% of the words.
_USUAL_TERMS = 10_000
_COVERAGE = 0.9
_PHRASE_DOCS = 8
_PHRASE_CORRELATION = 0.2
_PHRASE_LIFT = 15
_SPELLED_BATCHES = 8


def choose_terms(
    corpus: Corpus, normalization: Normalization, settings: TopicSettings
) -> tuple[TermCounter, CsrMatrix]:
    """The counter of topic terms, and its counts of `corpus`."""
    only_words = settings.tokens == "words"
    view = View(
        normalization, settings.tokens, settings.lemmas, settings.drop_stop_words, only_words
    )
    longest = 2 if settings.phrases else 1
    counter = learn_counter(view, corpus.batches, longest, settings.min_docs, phrases=True)
    seeds = [word for words in settings.seed_words.values() for word in seed_ids(counter, words)]
    if settings.phrases:
        counter = replace(
            counter, nodes=_words_and_phrases(counter, corpus, seeds, settings.min_docs)
        )
    counts = counter.count_all(corpus.batches)
    is_enough = Independence(counter, counts, corpus).enough(counts.doc_freq(), settings.min_docs)
    kept = _within_limits(counts, settings, is_enough, np.isin(counter.nodes, seeds))
    # Counted again, because a phrase that was cut gives its words back.
    return counter.keep(kept), replace(counter, nodes=counter.nodes[kept]).count_all(corpus.batches)


def seed_ids(counter: TermCounter, seeds: list[str]) -> list[int]:
    """The vocabulary's ids for the words of `seeds`, which are read as any text is."""
    vocabulary, tokens = counter.vocabulary, Batch(seeds).tokens("words")
    terms = vocabulary.view.terms(tokens.spell(np.arange(len(tokens.keys))))
    return [vocabulary.ids[term] for term in terms if term and term in vocabulary.ids]


def spell_phrases(counter: TermCounter, corpus: Corpus) -> dict[str, str]:
    """How each phrase is usually written, where that differs: "special effects", not "effect"."""
    spellings: dict[int, Counter[str]] = defaultdict(Counter)
    if not (counter.lengths > 1).any():
        return {}
    for batch in corpus.batches[:: len(corpus.batches) // _SPELLED_BATCHES + 1]:
        phrases = counter.columns_of(counter.find(batch)[0][1])
        ends = np.flatnonzero(phrases >= 0)
        stream = counter.vocabulary.view.stream
        spell = batch.tokens(stream.replace("lemmas", "words")).spell
        for column, left, right in zip(
            phrases[ends].tolist(), spell(ends - 1), spell(ends), strict=True
        ):
            space = "" if min(left[-1], right[0]) >= FIRST_IDEOGRAPH else " "
            spellings[column][fold(left) + space + fold(right)] += 1
    usual = {counter.term(column): seen.most_common(1)[0][0] for column, seen in spellings.items()}
    return {term: spelling for term, spelling in sorted(usual.items()) if term != spelling}


def _words_and_phrases(
    counter: TermCounter, corpus: Corpus, seeds: list[int], min_docs: int
) -> np.ndarray:
    """The nodes of all words, and of the pairs that stand together far more than by chance."""

    def count_both(batch: Batch) -> CsrMatrix:
        stream = counter.vocabulary.encode(batch)
        return counter.tally(counter.ngrams.find(stream), stream)

    counts, ngrams = stack(in_parallel(count_both, corpus.batches)), counter.ngrams
    totals, is_word = counts.column_sums(), ngrams.parents == ROOT
    words, left, right = totals[is_word].sum(), totals[ngrams.parents], totals[ngrams.words]
    # A phrase would hide its words from the count of repeats, so one with a repeated word is out.
    doc_freq = counts.doc_freq()
    is_phrase = (
        (doc_freq >= _PHRASE_DOCS)
        & Independence(counter, counts, corpus).enough(doc_freq, min_docs)
        & (totals * words >= _PHRASE_LIFT * left * right)
        & (chi_square(totals, left, right, words) >= _PHRASE_CORRELATION**2 * words)
        & (ngrams.parents != ngrams.words)
        & ~np.isin(ngrams.parents, seeds)
        & ~np.isin(ngrams.words, seeds)
    )
    return np.flatnonzero(is_word | is_phrase)


def _within_limits(
    counts: CsrMatrix, settings: TopicSettings, is_enough: np.ndarray, is_seed: np.ndarray
) -> np.ndarray:
    """The columns to keep. A seed word is exempt from all limits but `min_docs`."""
    doc_freq, totals = counts.doc_freq(), counts.column_sums()
    few = isinstance(settings.topics, int) and settings.topics < USUAL_TOPICS
    lowest = min(2 / int(settings.topics or 1), 0.5) if few else 0
    limits = [limit for limit in _SHARE_LIMITS if limit >= lowest]
    for share in [settings.max_doc_share] if settings.max_doc_share else limits:
        kept = within_limits(doc_freq, counts.height, is_enough, share)
        if totals[kept].sum() >= _WORDS_LEFT * totals[is_enough].sum():
            break
    covered = np.cumsum(np.sort(totals[kept])[::-1])
    most = max(_USUAL_TERMS, int(covered.searchsorted(_COVERAGE * totals[kept].sum())) + 1)
    kept = kept[best(totals[kept], settings.max_terms or most)]
    return np.union1d(kept, np.flatnonzero(is_seed & is_enough))
