import warnings

import numpy as np
import pytest
from planted import reviews, subject_labels
from scipy.sparse import csr_matrix
from sklearn.model_selection import cross_val_score

from gistline.workflow.estimator import TextClassifier


def with_stored_zeros(indicators):
    matrix = csr_matrix(np.ones_like(indicators))
    matrix.data[:] = indicators.ravel()
    return matrix


@pytest.mark.parametrize("spell", [with_stored_zeros, lambda indicators: 2 * indicators - 1])
def test_only_a_positive_entry_of_an_indicator_matrix_is_a_label(spell):
    texts, labels = reviews(80)
    indicators = np.array([[label == "neg", label == "pos"] for label in labels], int)
    fitted = TextClassifier("en", tune=False).fit(texts, spell(indicators))
    assert (fitted.predict(texts) == indicators).mean() > 0.9


def test_scikit_learns_scorers_give_numbers_and_no_warning():
    texts, labels = reviews(90)
    estimator, subjects = TextClassifier("en", tune=False), subject_labels(90)
    two = np.array([np.array(labels) == "pos", np.array(subjects) == "food"], int).T
    with warnings.catch_warnings(action="error"):
        loss = cross_val_score(estimator, texts, subjects, cv=3, scoring="neg_log_loss")
        area = cross_val_score(estimator, texts, two, cv=3, scoring="roc_auc")
    assert loss.min() > -0.5 and area.min() > 0.9


def test_its_pipeline_keeps_edits_until_the_next_fit():
    texts, labels = reviews(60)
    estimator = TextClassifier("en", tune=False).fit(texts, labels)
    estimator.nlp_.meta["name"] = "edited"
    assert estimator.nlp_.meta["name"] == "edited"
    assert len(estimator.fit(texts, subject_labels(60)).nlp_("good").cats) > 2
