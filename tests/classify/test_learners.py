"""Our solvers beside scikit-learn's, and our Naive Bayes beside NLTK's."""

import nltk
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from labelled import targets_of
from planted import reviews, subject_labels
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

import gistline
from gistline.features.csr import CsrMatrix
from gistline.features.products import Multiplier
from gistline.models.ngrams.learners import fit_linear, margins_along
from gistline.models.ngrams.solver import Solver, squared_norms
from gistline.native.lanes import LANES

PEERS = {
    False: lambda c: LinearSVC(C=c, tol=1e-8, max_iter=100_000),
    True: lambda c: LogisticRegression(C=c, solver="liblinear", tol=1e-8),
}


def problem(seed):
    rng = np.random.default_rng(seed)
    matrix = sparse.random(80, 30, 0.2, "csr", np.float32, rng)
    return matrix, matrix @ rng.normal(size=30) + rng.normal(size=80) / 2 > 0


def solver_of(rows, truth, logistic):
    signs, costs = np.where(truth, 1, -1).astype(np.float32), np.ones(len(truth), np.float32)
    return Solver(rows, squared_norms(rows.offsets, rows.values), signs, costs, logistic)


@settings(max_examples=10)
@given(st.integers(0, 1000), st.booleans())
def test_weighted_and_unknown_rows_give_scikit_learns_weights(seed, logistic):
    (matrix, truth), rng = problem(seed), np.random.default_rng(seed)
    known, costs = rng.random(80) < 0.7, rng.choice([0.2, 3.0], 80).astype(np.float32)
    rows, signs = CsrMatrix.from_scipy(matrix), (np.where(truth, 1, -1) * known).astype(np.float32)
    solver = Solver(rows, squared_norms(rows.offsets, rows.values), signs, costs, logistic)
    peer = PEERS[logistic](1).fit(matrix[known].astype(float), truth[known], costs[known])
    assert np.allclose(solver.fit(1, 1e-5), np.append(peer.coef_, peer.intercept_), atol=2e-3)


def test_under_naive_bayes_a_weight_of_two_is_a_repeated_row():
    matrix, truth = problem(0)
    labels, twice = [[str(label)] for label in truth], np.r_[:80, :30]
    rows = CsrMatrix.from_scipy((matrix > 0).astype(np.float32))
    weighted = targets_of(labels, weights=np.bincount(twice))
    fits = [(rows, weighted), (rows.take(twice), targets_of(labels).take(twice))]
    ours, expected = (fit_linear(*pair, "naive_bayes", 1).margins(rows) for pair in fits)
    assert np.allclose(ours, expected, atol=1e-5)


@settings(max_examples=20)
@given(st.integers(0, 1000), st.booleans())
def test_a_warm_started_path_finds_scikit_learns_weights(seed, logistic):
    matrix, truth = problem(seed)
    rows = CsrMatrix.from_scipy(matrix)
    solver = solver_of(rows, truth, logistic)
    for c in (0.001, 0.1, 2):
        peer = PEERS[logistic](c).fit(matrix.astype(float), truth)
        expected = np.append(peer.coef_, peer.intercept_)
        assert np.allclose(solver.fit(c, 1e-5), expected, atol=2e-3)


@settings(max_examples=5)
@given(st.integers(0, 1000))
def test_labels_fitted_together_each_find_scikit_learns_weights(seed):
    matrix, rng = problem(seed)[0], np.random.default_rng(seed)
    margins = matrix @ rng.normal(size=(30, LANES)) + rng.normal(size=(80, LANES)) / 2
    truth = margins > np.percentile(margins, 80, axis=0)
    rows = CsrMatrix.from_scipy(matrix)
    weights = solver_of(rows, truth, False).fit(2, 1e-5)
    for own, labels in zip(weights.T, truth.T, strict=True):
        peer = PEERS[False](2).fit(matrix.astype(float), labels)
        assert np.allclose(own, np.append(peer.coef_, peer.intercept_), atol=2e-3)


@pytest.mark.parametrize("count", [2, 3, 6, 17, 20])
@pytest.mark.parametrize("learner", ["svm", "logistic", "naive_bayes"])
def test_validation_scores_with_the_model_that_would_be_kept(learner, count):
    rows = CsrMatrix.from_scipy(problem(count)[0])
    truth = targets_of([[str(row % count)] for row in range(80)], False)
    (margins,) = margins_along(rows, truth, learner, [1], rows)
    assert np.allclose(margins, fit_linear(rows, truth, learner, 1).margins(rows), atol=0.01)


@given(st.integers(0, 1000), st.integers(1, 40), st.sampled_from([0.1, 0.3, 1.0]))
def test_the_sparse_product_is_scipys(seed, width, density):
    left, right = problem(seed)[0], sparse.random(30, width, density, "csr", np.float32, seed)
    bias = np.arange(width, dtype=np.float32) - 1
    product = Multiplier(CsrMatrix.from_scipy(right)).times(CsrMatrix.from_scipy(left), bias)
    assert np.allclose(product, (left @ right).toarray() + bias, atol=1e-5)


@pytest.mark.parametrize("labels", [reviews(90)[1], subject_labels(90)])
def test_naive_bayes_gives_nltks_probabilities(labels):
    texts = [" ".join(text.split()[i % 5 :: 3]) for i, text in enumerate(reviews(120)[0])]
    bags = [dict.fromkeys(nltk.wordpunct_tokenize(text.lower()), True) for text in texts]
    peer = nltk.NaiveBayesClassifier.train(zip(bags, labels, strict=False))
    options = {"tokens": "nltk", "learner": "naive_bayes", "min_docs": 1}
    config = {"ngram_textcat": {"settings": [options], "calibrate": False}}
    nlp = gistline.train(texts[:90], labels, "en", 0, components=config)
    result = gistline.predict(nlp, texts[90:])
    expected = [list(map(peer.prob_classify(bag).prob, result.labels)) for bag in bags[90:]]
    assert np.allclose(result.scores, expected, atol=1e-4)


def test_weights_stay_sparse_with_hundreds_of_labels():
    rng = np.random.default_rng(0)
    labels = np.arange(3000) % 300
    columns = labels[:, None] * 20 + rng.integers(20, size=(3000, 5))
    columns[:, 0] = rng.integers(6000, size=3000)
    matrix = sparse.csr_matrix((np.full(15000, 0.45), columns.ravel(), np.arange(0, 15001, 5)))
    matrix.sum_duplicates()
    truth = targets_of([[f"{label:03}"] for label in labels], False)
    rows = CsrMatrix.from_scipy(matrix)
    linear = fit_linear(rows, truth, "svm", 1)
    assert (linear.margins(rows).argmax(axis=1) == labels).all()
    assert len(linear.weights.values) < 0.5 * 300 * rows.width
