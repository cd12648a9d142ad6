"""Awkward texts get sane scores."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from planted import chinese_reviews, reviews

import gistline

ODD = ["", " ", "the", "👍", "\ud800", "\0", "a\nb", "<br />", "&amp;"]


def positive(nlp, *texts):
    return gistline.predict(nlp, texts).scores[:, 1]


def test_a_negation_reaches_the_classifier_with_either_apostrophe(nlp):
    liked, straight, curly = positive(
        nlp, *(f"I {own} the room." for own in ("like", "don't like", "don’t like"))
    )
    assert straight == curly < 0.5 < liked
    assert positive(nlp, "The bed was not good.") < positive(nlp, "The bed was good.")


def test_chinese_is_noticed_and_cut_into_words():
    nlp = gistline.train(*chinese_reviews(300))
    assert nlp.lang == "zh"
    assert {"好", "差", "不"} <= set(nlp.get_pipe("ngram_textcat").terms)
    happy, unhappy = positive(nlp, "我今天高兴", "我今天不高兴")
    assert unhappy < happy
    assert (
        "房间" in nlp.get_pipe("topic_tagger").terms or "浴室" in nlp.get_pipe("topic_tagger").terms
    )


def test_one_character_words_are_features():
    texts = [f"{stars} star, item {number}" for number in range(30) for stars in (1, 5)]
    nlp = gistline.train(texts, ["neg", "pos"] * 30, topics=0)
    assert gistline.predict(nlp, ["1 star", "5 star"]).predicted == ["neg", "pos"]


def test_odd_texts_get_finite_scores_alone_and_in_a_batch(nlp):
    together = gistline.predict(nlp, [*ODD, reviews(1)[0][0] * 50])
    assert np.isfinite(together.scores).all()
    for row, text in enumerate(ODD):
        alone, doc = gistline.predict(nlp, [text]), nlp(text)
        assert alone.scores[0].tolist() == together.scores[row].tolist() == list(doc.cats.values())
        assert alone.topics[0].tolist() == together.topics[row].tolist()
        assert together.topic[row] is doc._.topic is None


def test_digits_and_foreign_text_score_near_the_base_rate():
    texts, labels = reviews(600)
    kept = [row for row in range(600) if labels[row] == "pos" or row % 6 == 0]
    nlp = gistline.train([texts[row] for row in kept], [labels[row] for row in kept], topics=0)
    foreign = ["12345 678", "Das Zimmer war so terrible und schmutzig.", "房间很差"]
    assert positive(nlp, *foreign) == pytest.approx(0.75, abs=0.05)


def test_min_confidence_abstains_on_doubt_and_on_unknown_words(nlp):
    texts = ["The room was superb. I like the bed.", "zzz qqq", "We saw the bed."]
    assert gistline.predict(nlp, texts, min_confidence=0).predicted[:2] == ["pos", None]
    doubt = float(gistline.predict(nlp, texts).confidence[2])
    assert gistline.predict(nlp, texts, min_confidence=doubt + 1e-3).predicted == [
        "pos",
        None,
        None,
    ]


def test_a_verdict_after_word_600_counts(nlp):
    start = "We saw the room, the bed and the lobby. " * 100
    assert positive(nlp, start + "I don't like the bed. It was awful.") < 0.5
    assert positive(nlp, start + "I like the bed. It was superb.") > 0.5


@pytest.mark.parametrize("make", [list, iter, pd.Series, pl.Series, lambda v: np.array(v, object)])
def test_any_column_with_missing_values_keeps_its_rows(nlp, make):
    result = gistline.predict(nlp, make(["The bed was superb.", None, "The bed was awful."]))
    expected = gistline.predict(nlp, ["The bed was superb.", "", "The bed was awful."])
    assert np.array_equal(result.scores, expected.scores)


def test_no_texts_give_empty_results(nlp):
    result = gistline.predict(nlp, [])
    assert (result.scores.shape, result.topics.shape, result.predicted) == ((0, 2), (0, 4), [])


def test_vectorize_gives_the_matrix_behind_the_scores(nlp):
    texts, textcat = reviews(20, 3)[0], nlp.get_pipe("ngram_textcat")
    matrix, members = gistline.vectorize(nlp, texts), textcat.fitted.members
    assert matrix.shape == (20, len(textcat.terms))
    weights = np.concatenate([own.linear.weights.to_scipy().toarray() for own in members])
    margins = matrix @ weights[:, 0] + sum(own.linear.bias[0] for own in members)
    assert np.allclose(1 / (1 + np.exp(-margins)), positive(nlp, *texts), atol=1e-5)
    counts = gistline.vectorize(nlp, ["Pizzas, the pizza and soup"], "topic_tagger").toarray()[0]
    terms = nlp.get_pipe("topic_tagger").terms
    assert {term: n for term, n in zip(terms, counts, strict=True) if n} == {"pizza": 2, "soup": 1}


def test_vectorize_offers_only_the_components_that_have_a_matrix(tmp_path):
    (tmp_path / "words.vec").write_text("good 1 0\nbad 0 1\nthe 1 1\n")
    options = {"vector_textcat": {"vectors": tmp_path / "words.vec"}}
    nlp = gistline.train(*reviews(60), "en", 2, model="vectors", components=options)
    with pytest.raises(gistline.GistlineError, match=r"Choose from: topic_tagger\.$"):
        gistline.vectorize(nlp, ["good"], "vector_textcat")


def test_a_prediction_converts_to_rows_and_to_a_data_frame(nlp):
    result = gistline.predict(nlp, ["The pizza was great.", ""])
    rows, frame = result.rows(scores=True), result.to_frame(index=["a", "b"])
    assert [(row["predicted"], row["doubt"]) for row in rows] == [("pos", None), (None, "blank")]
    assert rows[0]["score:pos"] == rows[0]["confidence"] == frame.loc["a", "confidence"]
    assert list(frame.columns) == ["predicted", "confidence", "doubt", "topic"]
