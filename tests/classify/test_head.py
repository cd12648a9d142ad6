import numpy as np
import pytest
from labelled import targets_of
from sklearn.linear_model import LogisticRegression

from gistline.classify.head import fit_head, solve_head

TEXTS = [f"text {number}" for number in range(600)]


def scores_of(fitted, points):
    head, readout = fitted
    return readout.scores(head.margins(points), np.ones(len(points), np.float32))


@pytest.mark.parametrize("classes", [2, 5])
def test_the_head_is_as_accurate_as_scikit_learns_and_calibrated(classes):
    rng = np.random.default_rng(0)
    right = rng.integers(classes, size=2600)
    points = (np.eye(10)[right] * 1.5 + rng.normal(size=(2600, 10)) + 7).astype(np.float32)
    truth = targets_of([(str(label),) for label in right[:600]], False)
    scores = scores_of(fit_head(points[:600], TEXTS, truth, 1.0, 0), points[600:])
    peer = LogisticRegression(max_iter=1000).fit(points[:600], right[:600])
    accuracy = np.mean(scores.argmax(axis=1) == right[600:])
    assert accuracy > peer.score(points[600:], right[600:]) - 0.015
    assert scores.max(axis=1).mean() == pytest.approx(accuracy, abs=0.04)


def test_each_label_of_multi_label_data_is_found():
    points = np.random.default_rng(0).normal(size=(2600, 3)).astype(np.float32)
    labels = [tuple(np.array(["a", "b", "c"])[row > 0]) for row in points[:600]]
    head = fit_head(points[:600], TEXTS, targets_of(labels, True), 1.0, 0)
    chosen = head[1].decision.choose(scores_of(head, points[600:]))
    assert np.mean(chosen == (points[600:] > 0)) > 0.97


def test_one_example_a_label_is_enough():
    points = np.eye(3, dtype=np.float32)
    head = fit_head(points, TEXTS[:3], targets_of(["a", "b", "c"], False), 1.0, 0)
    assert scores_of(head, points).argmax(axis=1).tolist() == [0, 1, 2]


@pytest.mark.parametrize("classes", [2, 4])
def test_weighted_rows_give_scikit_learns_weights(classes):
    rng = np.random.default_rng(0)
    right, weights = rng.integers(classes, size=200), rng.choice([0.1, 5.0], 200)
    points = (np.eye(6)[right] + rng.normal(size=(200, 6))).astype(np.float32)
    head = solve_head(points, targets_of([str(label) for label in right], weights=weights), 0.5)
    peer = LogisticRegression(C=0.5, tol=1e-8).fit(points, right, weights)
    assert head.weights == pytest.approx(peer.coef_.T, abs=0.01)


def test_an_unknown_answer_is_left_out_of_its_labels_fit():
    points = np.random.default_rng(0).normal(size=(300, 2)).astype(np.float32)
    hidden = (points[:, 0] > 0) & (points[:, 1] > 0)
    rows = [("a",) * int(x > 0 and not out) for (x, _), out in zip(points, hidden, strict=True)]
    head = solve_head(points, targets_of(rows, True, [("a",) * int(out) for out in hidden]), 1)
    peer = LogisticRegression(tol=1e-8).fit(points[~hidden], points[~hidden, 0] > 0)
    assert head.weights == pytest.approx(peer.coef_.T, abs=0.02)
