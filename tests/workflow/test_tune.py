import pickle
import random

import numpy as np
import pytest
from labelled import targets_of
from planted import reviews, subject_labels
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, PredefinedSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MultiLabelBinarizer

import gistline
from gistline.data.copies import copy_groups
from gistline.data.split import fold_numbers


def test_a_grid_scores_as_scikit_learns_does_on_the_same_folds():
    texts, labels = reviews(600)
    texts = [" ".join(random.Random(text).sample(text.split(), 9)) for text in texts]
    fixed = {"tokens": "sklearn", "idf": "smooth", "scale_rows": True, "learner": "logistic"}
    grid = {"C": [0.1, 10], "ngrams": [(1, 1), (1, 2)]}
    rows = gistline.tune(texts, labels, grid, fixed=fixed, plain=True, folds=3)
    strata = targets_of([[label] for label in labels], False).strata()
    peer = GridSearchCV(
        make_pipeline(TfidfVectorizer(min_df=2), LogisticRegression(solver="liblinear")),
        {"logisticregression__C": grid["C"], "tfidfvectorizer__ngram_range": grid["ngrams"]},
        cv=PredefinedSplit(fold_numbers(copy_groups(texts), strata, 3, 0)),
    ).fit(texts, labels)
    expected = np.array([peer.cv_results_[f"split{fold}_test_score"] for fold in range(3)]).T
    assert np.allclose([row.scores for row in rows], expected, atol=0.016)


def test_repeated_texts_cannot_lift_a_score():
    rng = random.Random(0)
    texts = [f"code{number} part{number}" for number in range(100)] * 3
    labels = rng.choices("ab", k=100) * 3
    (row,) = gistline.tune(texts, labels, {"C": [10]})
    assert row.mean < 0.65


def test_an_unknown_option_is_refused_by_name():
    with pytest.raises(gistline.GistlineError, match="gamma"):
        gistline.tune(*reviews(20), {"gamma": [1]})


def test_the_estimator_cross_validates_in_a_pipeline_with_labels_of_any_type():
    texts, labels = reviews(200)
    numbers = np.array([10 if label == "pos" else 9 for label in labels])
    shout = FunctionTransformer(lambda column: [text.upper() for text in column])
    model = make_pipeline(shout, gistline.TextClassifier(tune=False))
    assert cross_val_score(model, texts, numbers, cv=3, scoring="roc_auc").min() > 0.95
    assert clone(model).fit(texts, numbers).predict(texts[:2]).tolist() == [9, 10]


def test_the_estimator_goes_through_a_parallel_search_and_pickle():
    texts, labels = reviews(100)
    grid = {"settings": [{"C": c} for c in np.logspace(-1, 0, 2)]}
    search = GridSearchCV(gistline.TextClassifier(tune=False), grid, cv=2, n_jobs=2)
    best = search.fit(texts, labels).best_estimator_
    assert pickle.loads(pickle.dumps(best)).predict(texts).tolist() == labels


def test_the_estimator_takes_an_indicator_matrix():
    texts, moods = reviews(300)
    matrix = MultiLabelBinarizer().fit_transform(zip(moods, subject_labels(300), strict=True))
    model = gistline.TextClassifier(tune=False).fit(texts[:250], matrix[:250])
    assert model.score(texts[250:], matrix[250:]) > 0.9


def test_the_manuals_arguments_may_be_given_by_position():
    (row,) = gistline.tune(*reviews(60), {"C": [3]}, {"min_docs": 1}, True, 3)
    assert (row.settings.to_json(), len(row.scores)) == ({"min_docs": 1, "C": 3}, 3)
