import re
import unicodedata

import numpy as np
import pytest
import rjieba
from hypothesis import given
from hypothesis import strategies as st

from gistline.text.cleaning import fold
from gistline.text.tokens import token_spans, tokenize
from gistline.text.type_cache import TypeCache

PIECES = "a N't 's 1 . , ' ’ - \n 好 酒店 é 👍 <br/> <b < > & &amp; &#39; \u0301".split(" ")
TEXTS = st.lists(st.sampled_from([*PIECES, " "]) | st.characters(codec="utf-8")).map("".join)
STREAMS = ["masked whole words", "masked characters", "runs"]


def words(text, stream="words"):
    tokens = tokenize([text], stream)
    return tokens.spell(np.arange(len(tokens.keys)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I don't like it", "I do n't like it"),
        ("don’t, CAN'T, it's, we'll", "do n’t , CA N'T , it 's , we 'll"),
        ("O'Brien's 'quote' l'homme", "O'Brien 's ' quote ' l' homme"),
        ("3.5 stars, 1,000 or 1,2. 1st", "3.5 stars , 1,000 or 1 , 2 . 1st"),
        ("wow!!! what?!", "wow !!! what ? !"),
        ("👍👍🏽 👨‍👩‍👧 🇫🇷🇩🇪", "👍 👍🏽 👨‍👩‍👧 🇫🇷 🇩🇪"),
        ("हिन्दी भाषा", "हिन्दी भाषा"),
        ("iPhone很好", "iPhone 很 好"),
        ("a < b and c > d <3", "a < b and c > d < 3"),
        ("x <b and c> y <IBM>", "x < b and c > y < IBM >"),
        ("AT&amp;T caf&eacute; don&#39;t", "AT & T café do n't"),
        ('one<br />two<A href="x y">three</a><!-- no -->', "one two three"),
        ("<style>p { color: red }</style>Hello", "Hello"),
    ],
)
def test_text_is_cut_as_a_reader_would_cut_it(text, expected):
    assert words(text) == expected.split()


def test_chinese_is_cut_as_jieba_cuts_it():
    text = "我今天不高兴因为酒店卫生条件非常不好"
    assert words(text) == rjieba.cut(text)


def test_case_width_quotes_and_normal_form_fold_together():
    variants = ["Café don't 1", "CAFÉ DON’T １", "Ｃａｆé ｄｏｎ＇ｔ 1"]
    variants.append(unicodedata.normalize("NFD", variants[0]))
    assert {tuple(map(fold, words(text))) for text in variants} == {("café", "do", "n't", "1")}


def test_the_turkish_capital_i_folds_to_a_plain_one():
    assert fold("İyi") == "iyi"


@given(TEXTS)
def test_runs_are_what_the_textbook_pattern_finds(text):
    assert words(text, "runs") == re.findall(r"\w+|[^\w\s]+", text)


@given(st.lists(TEXTS, max_size=4), st.sampled_from(["words", "characters", "runs"]))
def test_a_text_has_the_same_tokens_in_any_batch(texts, stream):
    together = tokenize(texts, stream)
    for number, text in enumerate(texts):
        own = together.keys[together.offsets[number] : together.offsets[number + 1]]
        assert own.tolist() == tokenize([text], stream).keys.tolist()


@given(TEXTS)
def test_keys_are_equal_exactly_where_spellings_are_but_for_ascii_case(text):
    lowered = [
        word.lower() if word.isascii() and word.isprintable() else word for word in words(text)
    ]
    pairs = set(zip(lowered, tokenize([text]).keys.tolist(), strict=True))
    assert len(pairs) == len({word for word, _ in pairs}) == len({key for _, key in pairs})
    assert all(key % 2 == bool(re.fullmatch("[a-z]+", word)) for word, key in pairs)


@given(TEXTS)
def test_spans_point_at_the_tokens_in_the_original_text(text):
    found = [fold(text[start:end]) for start, end in zip(*token_spans(text), strict=True)]
    assert found == [fold(word) for word in words(text)]


@given(st.lists(TEXTS | st.just("Mail A@b.com or a@B.com")), st.sampled_from(STREAMS))
def test_the_compact_form_reads_as_the_same_tokens(texts, stream):
    def read(compact):
        tokens = tokenize(texts, stream, compact)
        spelled = list(map(str.lower, tokens.spell(np.arange(len(tokens.keys)))))
        hashes = TypeCache().map(tokens, lambda words: [hash(word.lower()) for word in words])
        return spelled, hashes.tolist(), tokens.offsets.tolist()

    assert read(True) == read(False)
