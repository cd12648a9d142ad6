"""Any text at all is cut without loss, and in the same way by every route."""

from itertools import pairwise

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from gistline.pipeline.docs import DocBatch
from gistline.text.batch import Batch
from gistline.text.cleaning import mend_surrogates
from gistline.text.tokens import cover, token_spans, tokenize
from gistline.text.view import TOKEN_RULES, Normalization, View

PIECES = [
    *" \n\t\0\xa0<>&;#=/'’´.,!-nNtTsl019é好不我あアก👍🇩🇪🏽¨ﷺİΣ＇．",
    *"\u0301\u0316\u200b\u200d\ufe0f\ufeff\xad\ud800\udfff\ufffd\U00020000\U000e0067",
    *"<br> </b> <!-- --> <style> </style> <a n't 000 高兴 &amp; &lt; &gt; amp; &nbsp;".split(),
    *"&#32; &#39; &#769; &#0; &#1; &#xD800; &#x597D; &#8205; &zwnj; &#59; &#35; &nvlt;".split(),
    *"@ www. http:// .com a@b.c 555 1234567 ( ) + &#64;".split(),
    "<br />",
    "<a href='&amp;'>",
]
texts = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=14).map("".join)
blank = spacy.blank("xx", config={"nlp": {"tokenizer": {"@tokenizers": "gistline.Tokenizer.v1"}}})


def terms(batch, rule):
    view = View(Normalization("xx", "fold", frozenset()), rule)
    tokens = batch.tokens(view.stream)
    found = view.terms(tokens.spell(np.arange(len(tokens.keys))))
    return [list(filter(None, found[start:end])) for start, end in pairwise(tokens.offsets)]


@given(texts)
def test_a_doc_keeps_every_character(text):
    cut, *_ = cover(text, "whole words")
    assert (cut.starts < cut.ends).all()
    assert blank(text).text == mend_surrogates(text)


@pytest.mark.parametrize("rule", TOKEN_RULES)
@given(text=texts)
def test_docs_and_raw_texts_give_the_same_terms(rule, text):
    assert terms(DocBatch([blank.make_doc(text)]), rule) == terms(Batch([text]), rule)


@pytest.mark.parametrize("rule", TOKEN_RULES)
@given(batch=st.lists(texts, max_size=4))
def test_a_text_has_the_same_terms_alone_and_in_a_batch(rule, batch):
    assert terms(Batch(batch), rule) == [terms(Batch([text]), rule)[0] for text in batch]


@pytest.mark.parametrize("stream", ["words", "characters", "runs"])
@given(text=texts)
def test_every_token_has_a_span_in_order_inside_its_text(stream, text):
    starts, ends = token_spans(text, stream)
    assert len(starts) == len(tokenize([text], stream).keys)
    edges = [0, *np.column_stack([starts, ends]).ravel().tolist(), len(text)]
    assert edges == sorted(edges)
