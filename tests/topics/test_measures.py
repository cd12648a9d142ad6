import numpy as np
import pytest
from gensim.corpora import Dictionary
from gensim.models import CoherenceModel
from hypothesis import given, settings
from hypothesis import strategies as st
from planted import topic_corpus
from scipy import sparse
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer

import gistline
from gistline.features.csr import CsrMatrix
from gistline.models.topics.lda import Lda
from gistline.models.topics.quality import coherence, perplexity, stability


def test_coherence_is_gensims():
    texts, planted = topic_corpus(4, count=80, length=12)
    vectorizer, words = CountVectorizer(), [text.split() for text in texts]
    counts = CsrMatrix.from_scipy(vectorizer.fit_transform(texts))
    topics = [planted[0][:6], planted[1][:3] + planted[2][:3]]
    # With a window longer than any text, gensim counts the texts that hold both words.
    peer = CoherenceModel(
        topics=topics, texts=words, dictionary=Dictionary(words), coherence="c_npmi",
        window_size=100, topn=6, processes=1,
    )  # fmt: skip
    top = np.array([[vectorizer.vocabulary_[word] for word in topic] for topic in topics])
    assert coherence(top, counts) == pytest.approx(peer.get_coherence_per_topic(), abs=1e-6)


def test_coherence_is_finite_when_a_top_word_is_missing():
    counts = CsrMatrix.from_scipy(sparse.csr_matrix([[1, 1, 0], [0, 0, 0], [1, 1, 0]]))
    assert coherence(np.array([[0, 1, 2]]), counts) == pytest.approx([1 / 3])


def test_held_out_perplexity_is_as_good_as_scikit_learns():
    texts = topic_corpus(6, count=700)[0]
    nlp = gistline.train(texts[:500], None, "en", 6)
    tagger, counts = nlp.get_pipe("topic_tagger"), gistline.vectorize(nlp, texts, "topic_tagger")
    peer = LatentDirichletAllocation(6, max_iter=20, random_state=0).fit(counts[:500])
    held_out, peer_terms = CsrMatrix.from_scipy(counts[500:]), peer.components_
    ours = perplexity(tagger.topic_terms, tagger.fitted.lda.infer, held_out)
    peer_terms = peer_terms / peer_terms.sum(axis=1, keepdims=True)
    assert ours <= 1.01 * perplexity(
        peer_terms, lambda rows: peer.transform(rows.to_scipy()), held_out
    )


@settings(max_examples=30)
@given(st.integers(0, 1000), st.integers(1, 40))
def test_the_kernel_gives_every_word_to_some_topic(seed, topics):
    rng = np.random.default_rng(seed)
    matrix = rng.poisson(0.3, (25, 12))
    counts, lda = (
        CsrMatrix.from_scipy(sparse.csr_matrix(matrix)),
        Lda(rng.random((12, topics)), 0.1, 0.01),
    )
    lda.fit(counts, 3)
    for term_counts in (lda.term_counts, lda.expected_counts(counts)):
        assert (term_counts >= 0).all()
        assert np.allclose(term_counts.sum(axis=1), matrix.sum(axis=0), rtol=1e-4)
    assert np.allclose(lda.infer(counts).sum(axis=1), 1)


def test_stability_ignores_the_order_of_topics():
    assert stability(np.eye(3), np.eye(3)[::-1]) == 1
    assert stability(np.eye(4)[:2], np.eye(4)[1:3]) == 0.5
