"""Links, e-mail addresses, @handles and long numbers are one placeholder term each."""

import re

import numpy as np
import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from planted import reviews

import gistline
from gistline.pipeline.docs import DocBatch
from gistline.text.batch import Batch
from gistline.text.characters import code_points
from gistline.text.contacts import EMAIL, HANDLE, LINK, NUMBER, find_contacts
from gistline.text.view import Normalization, View

WORD = "[a-z0-9_é]"
NAME = rf"{WORD}++(?:[.+-]{WORD}++)*+"
ENDING = r"(?<=\.com)|(?<=\.org)|(?<=\.[a-z]{2})(?=/)|(?<=\.[a-z]{3})(?=/)"
HOST = rf"www\.{NAME}|{WORD}++[.+-]{NAME}(?:{ENDING})"
PATH = rf"(?:(?=[/:?])[!#-;=?-~é]*(?:{WORD}|/))?"
ADDRESS = re.compile(
    rf"(?P<email>{NAME}@(?={WORD}+(?:[+-]{WORD}+)*\.{WORD}){NAME})"
    rf"|(?P<link>(?:{NAME}(?=://)|{HOST}){PATH})"
    rf"|(?P<handle>(?<!{WORD})@(?!\d){NAME})|{NAME}"
)
PRICE = r"(?<=\$)\d{1,8}+(?!\d)(?:\.\d+)*|\d{1,8}+\.\d{1,2}+(?!\.?\d)"
DIGITS = re.compile(rf"{PRICE}|(?P<number>\d+(?:\)?(?: - |[ .-])?\(?\d+)*)")
KINDS = {"link": LINK, "email": EMAIL, "handle": HANDLE}


def by_regular_expressions(text):
    text, found, at = text.lower(), [], 0
    while match := ADDRESS.search(text, at):
        start, at = match.span()
        if match.lastgroup:
            found.append([start, at, KINDS[match.lastgroup]])
            text = text[:start] + "\0" * (at - start) + text[at:]
    for match in DIGITS.finditer(text):
        groups = re.findall(r"\d+", match["number"] or "")
        digits = len("".join(groups))
        others = [len(group) for group in groups if not re.fullmatch(r"(19|20)\d\d", group)]
        if others and (digits >= 9 or (digits >= 7 and max(others) >= 4)):
            start = match.start() - text[: match.start()].endswith("+")
            found.append([start, match.end(), NUMBER])
    return found


ADDRESS_PIECES = [*" \n..@@//:?+-_,<aé好7", "www.", "://", ".com", ".ORG", ".ly", "Ann", "5551234"]
NUMBER_PIECES = [*"  ..--()+$,a1", " - ", "19", "20", "55", "123", "2019", "4111", "@b", "7654321"]


@pytest.mark.parametrize("pieces", [ADDRESS_PIECES, NUMBER_PIECES])
@settings(max_examples=1500)
@given(data=st.data())
def test_the_kernel_finds_what_regular_expressions_find(pieces, data):
    text = "".join(data.draw(st.lists(st.sampled_from(pieces), min_size=4, max_size=20)))
    assert find_contacts(code_points(text)).tolist() == by_regular_expressions(text)


def terms(batch, rule="words"):
    view = View(Normalization("en", "dictionary", frozenset()), rule)
    tokens = batch.tokens(view.stream)
    return list(filter(None, view.terms(tokens.spell(np.arange(len(tokens.keys))))))


HIDDEN = {
    "[link]": ["https://a.example/b?c=1&amp;d=2", "WWW.shop.example", "bit.ly/x7", "example.com"],
    "[email]": ["zeb.q+shop@mail.example", "josé1234567@example.org", "zeb＠example.org"],
    "[handle]": ["@zeb_q", "@Zeb.Q"],
    "[number]": [
        "4111111111111111",
        "4111 1111 1111 1111",
        "4111-1111-1111-1111",
        "+44 (0)7700 900123",
        "212) 555-2019",
        "06.12.34.56.78",
        "555-0123",
        "7700900123.0",
        "１３８００１３８０００",
        "٠٥٠١٢٣٤٥٦٧",
    ],
}


@pytest.mark.parametrize(
    ("placeholder", "detail"), [(term, detail) for term in HIDDEN for detail in HIDDEN[term]]
)
def test_a_detail_is_one_term_by_every_route(placeholder, detail):
    text = f"Try {detail}, ok"
    assert terms(Batch([text])) == ["try", placeholder, ",", "ok"]
    assert terms(DocBatch([spacy.blank("xx")(text)])) == ["try", placeholder, ",", "ok"]
    assert terms(Batch([text]), "characters") == [*" try ", placeholder, *", ok "]
    assert placeholder not in terms(Batch([text]), "nltk")


def test_chinese_around_a_detail_stays():
    found = terms(Batch(["电话13800138000网址http://t.example/a，很好"]))
    assert "".join(found) == "电话[number]网址[link],很好"


@pytest.mark.parametrize(
    "text",
    [
        "1939-1945, 2019 2020 2021 and 2024-01-15",
        "$1500000, 1,250,000, 1.250.000, 1234567.89 or 199.99-249.99",
        "10/10, 4.5 4.0 3.5 5.0 4.5",
        "meet @ 5 or @7pm, b@d and/or good.Really",
    ],
)
def test_years_prices_and_ratings_stay(text):
    assert not len(find_contacts(code_points(text)))


@pytest.mark.parametrize("piece", ["a.", "a@", "@a.", "1 ", "1.", "a://", "a-", "1234567,", "a:/"])
def test_a_million_hostile_characters_are_read(piece):
    """A search that took quadratic time would not end."""
    count = len(find_contacts(code_points(piece * (1_000_000 // len(piece)))))
    assert count == {"@a.": 333_333, "1 ": 1, "1.": 1, "a://": 1, "1234567,": 125_000}.get(piece, 0)


def test_a_model_learns_from_placeholders_and_explains_them():
    texts = reviews(200)[0]
    texts[::2] = [f"{text} See https://s{row}.example/{row}" for row, text in enumerate(texts[::2])]
    texts[1::2] = [f"{text} See" for text in reviews(200, seed=1)[0][::2]]
    nlp = gistline.train(texts, ["spam", "ham"] * 100, lang="en", topics=4)
    link = "www.other.example/a?b=1&amp;c=2"
    text = f"<b>The</b> pizza &amp; soup was bad. See {link}"
    result, doc = gistline.predict(nlp, [text]), nlp(text)
    assert result.predicted == ["spam"]
    assert list(doc.cats.values()) == pytest.approx(result.scores[0], abs=1e-5)
    assert doc.text == text and "other" in [token.text for token in doc]
    evidence = gistline.explain(nlp, text).evidence
    assert {text[item.start : item.end] for item in evidence if item.term == "[link]"} == {link}
    topic_words = {word for topic in gistline.describe_topics(nlp) for word in topic.words}
    assert "pizza" in topic_words and not topic_words & {"[link]", "https", "example"}
