"""Word breaking, case and lemmas that depend on the language, and format 1's lack of them."""

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

import gistline
from gistline.pipeline.docs import DocBatch
from gistline.text.batch import Batch
from gistline.text.boundaries import WORD_RULES
from gistline.text.lemmas import lemmatizer
from gistline.text.stopwords import make_normalization
from gistline.text.view import Normalization, View


def terms(view, batch):
    tokens = batch.tokens(view.stream)
    return list(filter(None, view.terms(tokens.spell(np.arange(len(tokens.keys))))))


def blank(lang, whole_words):
    tokenizer = {"@tokenizers": "gistline.Tokenizer.v1", "whole_words": whole_words}
    return spacy.blank(lang, config={"nlp": {"tokenizer": tokenizer}})


@pytest.mark.parametrize(
    ("lang", "text", "new", "old"),
    [
        ("ja", "眺めも広かった", "眺め も 広い", "眺 めも 広 かった"),
        ("en", "กาแฟดี ok", "กาแฟ ดี ok", "ก า แ ฟ ดี ok"),
        ("ko", "배송이 배송에서도 사과", "배송 배송 사과", "배송이 배송에서도 사과"),
        ("en", "cancelled, thinking", "cancel , think", "cancell , thinke"),
        ("hr", "sobama", "soba", "sobama"),
        ("sr", "собама", "соба", "собама"),
        ("tr", "KIRIK kırıkları", "kirik kirik", "kirik kırık"),
    ],
)
def test_a_new_rule_is_off_in_format_1_for_texts_and_docs_alike(lang, text, new, old):
    saved = {"lang": lang, "lemma_mode": "dictionary", "stop_words": [], "kept_words": []}
    today = Normalization.from_json(make_normalization(lang, "dictionary", "none").to_json())
    docs = [DocBatch([blank(lang, whole_words)(text)]) for whole_words in (True, False)]
    for normalization, expected in ((today, new), (Normalization.from_json(saved), old)):
        for batch in (Batch([text]), *docs):
            assert terms(View(normalization, lemmas=True), batch) == expected.split()


@given(
    st.lists(st.text("กาแฟดี่ำ฿ມາក្រုမ眺めもっー房間a1 .😀\u200d\u3099", max_size=12), max_size=4),
    st.sampled_from(WORD_RULES),
)
def test_word_breaking_loses_nothing_and_ignores_the_batch(texts, rule):
    tokens = Batch(texts).tokens(rule)
    for row, text in enumerate(texts):
        words = tokens.spell(np.arange(*tokens.offsets[row : row + 2]))
        assert "".join(words) == text.replace(" ", "")
        assert len(words) == len(Batch([text]).tokens(rule).keys)


def test_turkish_capitals_score_as_lower_case():
    texts = [
        f"{thing} {state} geldi"
        for state in ("kırık", "sağlam")
        for thing in "kutu cam masa ürün".split()
    ]
    nlp = gistline.train(texts, ["kötü"] * 4 + ["iyi"] * 4, "tr", 0, tune=False)
    result = gistline.predict(nlp, ["kutu kırık geldi", "KUTU KIRIK GELDİ"])
    assert result.predicted == ["kötü", "kötü"]
    assert result.scores[0].tolist() == result.scores[1].tolist()


def test_a_word_that_only_looks_like_an_old_spelling_keeps_its_letters():
    assert list(map(lemmatizer("en", "dictionary"), ["hoping", "filled"])) == ["hope", "fill"]
