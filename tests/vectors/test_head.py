import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from gistline.classify.head import fit_head
from gistline.classify.targets import Targets

TEXTS = [f"text {number}" for number in range(600)]
KNOWN = np.ones(2000)


@pytest.mark.parametrize("classes", [2, 5])
def test_the_head_is_as_accurate_as_scikit_learns_and_calibrated(classes):
    rng = np.random.default_rng(0)
    right = rng.integers(classes, size=2600)
    points = (np.eye(10)[right] * 1.5 + rng.normal(size=(2600, 10)) + 7).astype(np.float32)
    truth = Targets.from_labels([(str(label),) for label in right[:600]], False)
    scores = fit_head(points[:600], TEXTS, truth, 1.0, 0).scores(points[600:], KNOWN)
    peer = LogisticRegression(max_iter=1000).fit(points[:600], right[:600])
    accuracy = np.mean(scores.argmax(axis=1) == right[600:])
    assert accuracy > peer.score(points[600:], right[600:]) - 0.015
    assert scores.max(axis=1).mean() == pytest.approx(accuracy, abs=0.04)


def test_each_label_of_multi_label_data_is_found():
    points = np.random.default_rng(0).normal(size=(2600, 3)).astype(np.float32)
    labels = [tuple(np.array(["a", "b", "c"])[row > 0]) for row in points[:600]]
    head = fit_head(points[:600], TEXTS, Targets.from_labels(labels, True), 1.0, 0)
    chosen = head.readout.decision.choose(head.scores(points[600:], KNOWN))
    assert np.mean(chosen == (points[600:] > 0)) > 0.97


def test_one_example_a_label_is_enough():
    points = np.eye(3, dtype=np.float32)
    head = fit_head(points, TEXTS[:3], Targets.from_labels(["a", "b", "c"], False), 1.0, 0)
    assert head.scores(points, KNOWN[:3]).argmax(axis=1).tolist() == [0, 1, 2]
