import math

import pytest
from planted import OPINIONS, SUBJECTS, chinese_reviews, reviews, subject_labels

import gistline

TEXT = "<p>The ROOM &amp; the bed were not good.<br />I don’t like the bed, qqq.</p>"


@pytest.mark.parametrize("text", [TEXT, "", "zzz bed qqq rrr", "good good good"])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        [{"ngrams": [1, 2], "lemmas": True, "drop_stop_words": True}, {"tokens": "characters"}],
        [{"tokens": "sklearn", "unknown_count": True, "min_docs": 8, "learner": "logistic"}],
    ],
)
def test_evidence_and_bias_add_up_to_the_margin_behind_the_score(text, settings):
    nlp = gistline.train(
        *reviews(100), topics=0, components={"ngram_textcat": {"settings": settings}}
    )
    for label in ("neg", "pos"):
        found = gistline.explain(nlp, text, label)
        total = found.bias + sum(item.weight for item in found.evidence)
        assert total == pytest.approx(found.margin, abs=1e-4)
        assert 1 / (1 + math.exp(-total)) == pytest.approx(nlp(text).cats[label], abs=1e-4)


@pytest.mark.parametrize("with_words", [True, False])
def test_character_ngrams_are_shown_as_whole_words(with_words):
    settings = [{"ngrams": [1, 1]}] * with_words + [{"tokens": "characters", "ngrams": [1, 4]}]
    components = {"ngram_textcat": {"settings": settings}}
    nlp = gistline.train(*reviews(100), lang="en", topics=0, components=components)
    found = gistline.explain(nlp, "The soup  was Dreadfully made www.a.com/bad-soup", "neg")
    spans = sorted((item.start, found.text[item.start : item.end]) for item in found.evidence)
    words = ["The", "soup", "was", "Dreadfully", "made", "www.a.com/bad-soup"]
    assert [word for _, word in spans] == words
    assert {item.term: item.weight for item in found.evidence}["dreadfully"] > 0
    assert found.bias + sum(item.weight for item in found.evidence) == pytest.approx(
        found.margin, abs=1e-4
    )


def test_offsets_point_into_the_original_text(nlp):
    found = gistline.explain(nlp, TEXT)
    spans = {TEXT[item.start : item.end]: item.weight for item in found.evidence}
    assert found.label == "neg"
    assert "ROOM" in spans
    assert spans["not good"] > 0
    assert spans["n’t"] > 0


def test_chinese_evidence_points_at_its_words():
    nlp, text = gistline.train(*chinese_reviews(200), topics=0), "早餐很好，但是房间非常糟糕"
    for term, start, end, _ in gistline.explain(nlp, text).evidence:
        assert text[start:end].replace("，", ",") == term.replace(" ", "")


def test_with_many_labels_the_margin_is_that_labels():
    nlp = gistline.train(reviews(200)[0], subject_labels(200), topics=0)
    text = "The pizza and the soup"
    margins = {label: gistline.explain(nlp, text, label).margin for label in SUBJECTS}
    share = math.exp(margins["food"]) / sum(map(math.exp, margins.values()))
    assert gistline.explain(nlp, text).label == "food"
    assert share == pytest.approx(nlp(text).cats["food"], abs=1e-5)
    assert {term for term, _ in gistline.strongest_terms(nlp, 5, 1)["food"]} <= set(
        SUBJECTS["food"]
    )


def test_strongest_terms_can_be_limited_to_one_length(nlp):
    terms = [term for term, _ in gistline.strongest_terms(nlp, 12, length=2)["neg"]]
    assert all(len(term.split()) == 2 for term in terms)
    assert any(term.split()[-1] in OPINIONS["neg"] for term in terms)


def test_an_unknown_label_is_refused(nlp):
    with pytest.raises(gistline.GistlineError, match="neg, pos"):
        gistline.explain(nlp, "good", "positive")
