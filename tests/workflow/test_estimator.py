import numpy as np
import pytest
from planted import reviews
from scipy.sparse import csr_matrix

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
