import pytest
from planted import chinese_reviews, reviews
from simplemma.strategies import DEFAULT_DICTIONARY_FACTORY
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from gistline import GistlineError
from gistline.text.batch import Batch
from gistline.text.corpus import Corpus
from gistline.text.language import detect_language
from gistline.text.lemmas import check_mode, lemmatizer
from gistline.text.stopwords import make_normalization, stop_list
from gistline.text.view import Normalization, View
from gistline.text.vocabulary import DROPPED, UNKNOWN, Vocabulary, learn_vocabulary


@pytest.mark.parametrize(
    ("lang", "mode", "word", "expected"),
    [
        ("en", "dictionary", "was", "be"),
        ("en", "dictionary", "worse", "bad"),
        ("en", "porter", "was", "wa"),
        ("en", "stem", "worse", "wors"),
        ("en", "fold", "movies", "movies"),
        ("de", "dictionary", "häuser", "haus"),
        ("de", "dictionary", "vertrag", "vertrag"),
        ("de", "dictionary", "geliefert", "liefern"),
        ("es", "dictionary", "hablaron", "hablar"),
        ("zh", "dictionary", "房间", "房间"),
    ],
)
def test_each_lemma_mode_reduces_words(lang, mode, word, expected):
    assert lemmatizer(lang, mode)(word) == expected


def test_a_stemmer_that_a_language_lacks_is_refused():
    with pytest.raises(GistlineError, match='no stemmer for "zh"'):
        check_mode("zh", "stem")


@pytest.mark.parametrize(
    ("lang", "stop", "negation"),
    [("en", "the", "n't"), ("zh", "的", "不"), ("de", "der", "nicht"), ("fr", "le", "pas")],
)
def test_a_language_list_holds_no_negation(lang, stop, negation):
    assert stop in stop_list("language", lang)
    assert negation not in stop_list("language", lang)


def test_the_sklearn_list_is_scikit_learns():
    assert stop_list("sklearn", "en") == ENGLISH_STOP_WORDS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_stop_file_is_read_however_it_was_saved(tmp_path, encoding):
    path = tmp_path / "stop.txt"
    path.write_text("# Mine\r\nCafé\r\n\r\n  The \r\n酒店, room\r\n", encoding)
    assert stop_list(str(path), "en", add=["A"], keep=["ROOM"]) == {"café", "the", "酒店", "a"}


def test_a_missing_stop_file_is_named():
    with pytest.raises(GistlineError, match="nowhere"):
        stop_list("nowhere.txt", "en")


def test_a_vocabulary_numbers_the_commonest_words_first():
    view = View(
        Normalization("en", "dictionary", frozenset({"the"})), lemmas=True, drop_stop_words=True
    )
    (batch,) = Corpus(["The cats saw the dog", "Dogs, dogs and a cat"]).batches
    vocabulary = learn_vocabulary(view, [batch], min_count=2)
    assert vocabulary.words == ["dog", "cat"]
    assert vocabulary.encode(batch).ids[:5].tolist() == [DROPPED, 1, UNKNOWN, DROPPED, 0]


@pytest.mark.parametrize(
    ("texts", "lang"),
    [
        (reviews(20)[0], "en"),
        (chinese_reviews(20)[0], "zh"),
        (["Das Zimmer war sehr sauber und ruhig.", "Wir kommen gern wieder in das Hotel."], "de"),
        (["La comida estaba muy fría.", "No volveremos nunca a este restaurante."], "es"),
        (["Chakula kilikuwa kitamu sana.", "Simu hii ni mbaya, betri inaisha haraka."], "xx"),
        (["Roedd y bwyd yn flasus iawn ac roedd y staff yn gyfeillgar."], "xx"),
        (["battery screen charger", "pizza pasta sauce"], "en"),
        ([f"ERR{number} sku-{number * 37} timeout" for number in range(50)], "en"),
    ],
)
def test_the_language_is_detected(texts, lang):
    assert detect_language(texts) == lang


@pytest.mark.parametrize("lemmas", [True, False])
def test_saved_inflections_read_every_word_as_the_dictionary_does(lemmas, monkeypatch):
    known = "go mouse thank bad life be agency tokenize x-ray café paris frobment a 3.5 !"
    view = View(make_normalization("en", "dictionary", "language"), "words", lemmas, True, True)
    learned = learn_vocabulary(view, [Batch([known, *reviews(50)[0]])])
    entries = list(DEFAULT_DICTIONARY_FACTORY.get_dictionary("en"))
    batch = Batch([known, "Went MICE thanked worse lives isn't it's frobments b cafés", *entries])
    expected, state = learned.encode(batch).ids, learned.to_state()
    assert len(set(expected)) > 20
    monkeypatch.setattr(Normalization, "lemmas", None)
    assert Vocabulary.from_state(state).encode(batch).ids.tolist() == expected.tolist()
