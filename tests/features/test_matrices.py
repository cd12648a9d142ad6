"""Our matrices beside scikit-learn's and NLTK's."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.collocations import BigramCollocationFinder
from nltk.metrics import BigramAssocMeasures
from planted import reviews
from scipy.stats import chi2_contingency
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.preprocessing import normalize

from gistline.features.counted import Counted
from gistline.features.counter import UNKNOWN_TERM
from gistline.features.settings import FeatureSettings
from gistline.text.batch import Batch
from gistline.text.corpus import Corpus
from gistline.text.stopwords import stop_list
from gistline.text.view import Normalization

WORDING = Normalization("en", "fold", stop_list("sklearn", "en"))
TEXTS = [f"{text} {text[: 3 * i]} item{i // 3}" for i, text in enumerate(reviews(60)[0])]
BY_LABEL = [np.arange(0, 60, 2), np.arange(1, 60, 2)]


def ours(texts=TEXTS, **options):
    """The terms in order, the matrix of fitting, and that of prediction."""
    settings = FeatureSettings.parse({"tokens": "sklearn", "min_docs": 1} | options)
    counted, rows = Counted(Corpus(texts), WORDING, settings), np.arange(len(texts))
    features = counted.fit(settings, rows, BY_LABEL)
    counter = counted.counter.keep(features.columns)
    order = np.argsort(np.array(counter.terms, object))
    fitting = counted.matrix(features, rows).to_scipy().toarray()[:, order]
    predicting = features.weighting.apply(counter.count(Batch(texts))).to_scipy().toarray()
    assert np.allclose(fitting, predicting[:, order], rtol=1e-6), "fitting and prediction differ"
    return sorted(counter.terms), fitting


@pytest.mark.parametrize(
    ("options", "vectorizer"),
    [
        ({}, CountVectorizer()),
        ({"tf": "presence", "ngrams": (1, 3)}, CountVectorizer(binary=True, ngram_range=(1, 3))),
        ({"ngrams": (2, 4), "min_docs": 3}, CountVectorizer(ngram_range=(2, 4), min_df=3)),
        ({"max_doc_share": 0.3}, CountVectorizer(max_df=0.3)),
        ({"max_terms": 5}, CountVectorizer(max_features=5)),
        (
            {"drop_stop_words": True, "ngrams": (1, 2)},
            CountVectorizer(stop_words="english", ngram_range=(1, 2)),
        ),
        ({"tokens": "nltk"}, CountVectorizer(token_pattern=r"\w+|[^\w\s]+")),
        ({"idf": "smooth"}, TfidfVectorizer(norm=None)),
        ({"idf": "smooth", "tf": "log", "scale_rows": True}, TfidfVectorizer(sublinear_tf=True)),
    ],
)
def test_the_matrix_is_scikit_learns(options, vectorizer):
    expected = vectorizer.fit_transform(TEXTS).toarray()
    terms, matrix = ours(**options)
    assert terms == vectorizer.get_feature_names_out().tolist()
    assert np.allclose(matrix, expected, rtol=1e-5)


@given(
    st.lists(st.lists(st.sampled_from(["aa", "bb", "cc", "dd"])).map(" ".join), max_size=6),
    st.integers(1, 4),
)
def test_ngram_counts_are_scikit_learns_on_any_texts(texts, longest):
    texts = [*texts, "aa"]
    vectorizer = CountVectorizer(ngram_range=(1, longest))
    assert np.array_equal(
        ours(texts, ngrams=(1, longest))[1], vectorizer.fit_transform(texts).toarray()
    )


def test_character_ngrams_are_scikit_learns():
    texts = [" ".join(text.split()) for text in TEXTS]
    vectorizer = CountVectorizer(analyzer="char", ngram_range=(2, 4))
    expected = vectorizer.fit_transform(f" {text} " for text in texts).toarray()
    terms, matrix = ours(texts, tokens="characters", ngrams=(2, 4))
    assert terms == vectorizer.get_feature_names_out().tolist()
    assert np.array_equal(matrix, expected)


def test_idf_forms_and_column_scaling_follow_their_formulas():
    _, counts = ours()
    ratio = len(TEXTS) / (counts > 0).sum(axis=0)
    assert np.allclose(ours(idf="ratio")[1], counts * ratio)
    assert np.allclose(ours(idf="log")[1], counts * np.log(ratio))
    assert np.allclose(ours(scale_columns=True)[1], normalize(counts, axis=0))


def test_naive_bayes_weighting_is_the_absolute_log_count_ratio():
    _, present = ours(tf="presence")
    first, second = (present[rows].sum(axis=0) + 1 for rows in BY_LABEL)
    ratio = np.abs(np.log(first / first.sum() / (second / second.sum())))
    _, weighted = ours(tf="presence", label_weighting="naive_bayes")
    assert np.allclose(weighted, present * ratio, atol=0.02)


def test_selection_keeps_the_terms_with_the_highest_chi_square():
    terms, present = ours(tf="presence", max_doc_share=0.9)
    held = np.array([present[rows].sum(axis=0) for rows in BY_LABEL]).T
    statistic = np.array([chi2_contingency([own, 30 - own], False).statistic for own in held])
    chosen = np.isin(terms, ours(select=8, max_doc_share=0.9)[0])
    assert chosen.sum() == 8
    assert statistic[chosen].min() >= statistic[~chosen].max() - 1e-4


def test_the_unknown_count_is_the_words_outside_the_vocabulary():
    _, everything = ours()
    terms, matrix = ours(min_docs=5, unknown_count=True)
    assert matrix[:, terms.index(UNKNOWN_TERM)].sum() > 0
    assert np.array_equal(matrix.sum(axis=1), everything.sum(axis=1))


def test_collocations_are_nltks():
    terms, matrix = ours(ngrams=(1, 2), collocations=6)
    for text, row in zip(TEXTS, matrix, strict=True):
        finder = BigramCollocationFinder.from_words(CountVectorizer().build_analyzer()(text))
        expected = {" ".join(pair) for pair in finder.nbest(BigramAssocMeasures.chi_sq, 6)}
        assert {
            term for term, count in zip(terms, row, strict=True) if count and " " in term
        } == expected


def test_a_fold_learns_nothing_from_the_rows_that_it_holds_out():
    settings = FeatureSettings(idf="smooth", label_weighting="naive_bayes", select=20)
    rows, by_label = np.arange(40), [part[:20] for part in BY_LABEL]

    def scales(texts):
        counted = Counted(Corpus(texts), WORDING, settings)
        features = counted.fit(settings.but(select=None), rows, by_label)
        terms = counted.counter.keep(features.columns).terms
        return dict(zip(terms, features.weighting.scales.tolist(), strict=True))

    assert scales(TEXTS) == pytest.approx(scales(TEXTS[:40]))
