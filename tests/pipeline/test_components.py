import gc
import subprocess
import sys
import weakref

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from planted import reviews
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

import gistline
from gistline import GistlineError
from gistline.pipeline.assembly import assemble
from gistline.runtime.spec import SPECS, StopWordSpec, make_spec
from gistline.text.cleaning import mend_surrogates

TEXTS = [*reviews(30, 1)[0], "", "The <b>agent</b> &amp; the number<br />weren’t  good 好 👍"]
TRAINABLE = ["ngram_textcat", "topic_tagger"]
COMPONENTS = ["lemma_normalizer", "stopword_filter", *TRAINABLE]


def results(docs):
    return [(doc.cats, doc._.topics, doc._.topic) for doc in docs]


def examples(nlp, count=200):
    return [
        Example.from_dict(
            nlp.make_doc(text), {"cats": {"neg": label == "neg", "pos": label == "pos"}}
        )
        for text, label in zip(*reviews(count), strict=True)
    ]


@Language.component("planted_tagger")
def planted_tagger(doc):
    for token in doc:
        after_be = token.i and doc[token.i - 1].lower_ in ("are", "we")
        token.pos_ = "VERB" if after_be else "NOUN"
    return doc


def test_every_route_gives_the_same_results(nlp, tmp_path):
    expected = results(map(nlp, TEXTS))
    nlp.to_disk(tmp_path)
    rebuilt = spacy.blank("en").from_config(nlp.config).from_bytes(nlp.to_bytes())
    assert results(nlp.pipe(TEXTS, batch_size=7)) == expected
    assert results(nlp.pipe(TEXTS, n_process=2, batch_size=7)) == expected
    assert results(spacy.load(tmp_path).pipe(TEXTS)) == expected
    assert results(rebuilt.pipe(TEXTS)) == expected
    bulk = gistline.predict(nlp, TEXTS)
    assert bulk.scores.tolist() == [list(cats.values()) for cats, _, _ in expected]
    assert bulk.topics.tolist() == [list(topics.values()) for _, topics, _ in expected]
    assert bulk.topic == [topic for _, _, topic in expected]


@given(
    st.lists(st.sampled_from([" ", "  ", "\n", "<br>", "&lt;", "n't", "好"]) | st.characters()).map(
        "".join
    )
)
def test_a_doc_keeps_its_text(nlp, text):
    assert nlp(text).text == mend_surrogates(text)


def test_lemmas_and_stop_words_are_set_and_nothing_else_changes(nlp):
    doc = nlp("The Movies weren't worse")
    assert [token.lemma_ for token in doc] == ["the", "movie", "be", "not", "bad"]
    assert [token._.is_filtered for token in doc] == [True, False, True, False, False]
    assert [token.norm_ for token in doc] == [token.norm_ for token in nlp.make_doc(doc.text)]


def test_an_added_stop_word_holds_in_its_own_pipeline_only(nlp, tmp_path):
    words = tmp_path / "words.txt"
    words.write_text("the\nbe\n")
    config = {"base": str(words), "add": ["movie"], "keep": ["was"]}
    assemble("en", [StopWordSpec.parse(config)]).to_disk(tmp_path / "model")
    words.unlink()
    own, text = spacy.load(tmp_path / "model"), "The Movies was a"
    assert [token._.is_filtered for token in own(text)] == [True, True, False, False]
    assert [token._.is_filtered for token in nlp(text)] == [True, False, True, True]
    assert not own("movie")[0].is_stop


def test_consumers_follow_the_components_before_them():
    config = {"lemma_normalizer": {"mode": "porter"}, "stopword_filter": {"add": ["pizza"]}}
    tagger = gistline.train(*reviews(200), components=config).get_pipe("topic_tagger")
    assert "batteri" in tagger.fitted.counter.terms and "battery" in tagger.terms
    assert "pizza" not in tagger.terms


def test_lemmas_by_part_of_speech_reach_training_and_prediction():
    nlp = spacy.blank("en")
    nlp.add_pipe("planted_tagger")
    nlp.add_pipe("gistline_lemma_normalizer", config={"mode": "pos"})
    tagger = nlp.add_pipe("gistline_topic_tagger", config={"topics": 2})
    texts = ["The meeting ran.", "They are meeting friends.", "Cats purr."] * 10
    tagger.fit([Example.from_dict(nlp.make_doc(text), {}) for text in texts])
    assert [token.lemma_ for token in nlp("meeting are meeting")] == ["meeting", "be", "meet"]
    assert {"meeting", "meet"} <= {
        word for term in tagger.fitted.counter.terms for word in term.split()
    }
    assert gistline.predict(nlp, texts[:3]).topic == [nlp(text)._.topic for text in texts[:3]]
    with nlp.select_pipes(disable="planted_tagger"), pytest.raises(GistlineError, match="tagger"):
        nlp("meeting")


@pytest.mark.parametrize("name", TRAINABLE)
def test_a_component_works_alone_with_spacys_tokenizer(name):
    nlp = spacy.blank("en")
    component = nlp.add_pipe(f"gistline_{name}").fit(examples(nlp))
    plain, marked = (
        "The pizza was superb . I like it",
        "The pizza was superb .<br /><br />I like it",
    )
    assert "pizza" in component.terms
    assert results([nlp(marked)]) == results([nlp(plain)])
    result = gistline.predict(nlp, [plain])
    assert {result.predicted[0], result.topic[0]} & set(component.labels)
    assert result.scores[0].tolist() == list(nlp(plain).cats.values())


@pytest.mark.parametrize("name", COMPONENTS)
def test_a_sourced_component_gives_the_same_results(nlp, tmp_path, name):
    def read(doc):
        return {
            "lemma_normalizer": [token.lemma_ for token in doc],
            "stopword_filter": [token._.is_filtered for token in doc],
            "ngram_textcat": doc.cats,
            "topic_tagger": doc._.topics,
        }[name]

    nlp.to_disk(tmp_path / "ours")
    source, other = spacy.load(tmp_path / "ours"), spacy.blank("en")
    source(TEXTS[0])
    other.add_pipe("sentencizer")
    other.add_pipe(name, source=source)
    other.to_disk(tmp_path / "theirs")
    for pipeline in (other, spacy.load(tmp_path / "theirs")):
        assert read(pipeline(TEXTS[0])) == read(nlp(TEXTS[0]))


def test_fit_on_examples_gives_the_model_that_train_gives():
    nlp = assemble("en", make_spec().parts)
    for name in TRAINABLE:
        nlp.get_pipe(name).fit(examples(nlp))
    expected = gistline.predict(gistline.train(*reviews(200), "en"), TEXTS)
    assert np.array_equal(gistline.predict(nlp, TEXTS).scores, expected.scores)
    assert np.array_equal(gistline.predict(nlp, TEXTS).topics, expected.topics)


@Language.component("planted_merger")
def planted_merger(doc):
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:2])
    return doc


def test_a_model_reads_text_as_in_training_after_a_retokenizer_or_in_a_doc_made_by_hand(nlp):
    other = spacy.blank("en", config={"nlp": {"tokenizer": nlp.config["nlp"]["tokenizer"]}})
    other.add_pipe("planted_merger")
    other.add_pipe("topic_tagger", source=nlp)
    expected = nlp("actor plot soup")._.topics
    assert other("actor plot soup")._.topics == expected
    assert nlp(Doc(nlp.vocab, words=["actor plot", "soup"]))._.topics == expected


def test_a_model_trained_behind_a_retokenizer_reads_its_tokens(tmp_path):
    nlp = assemble("en", [])
    nlp.add_pipe("planted_merger")
    tagger = nlp.add_pipe("gistline_topic_tagger", config={"topics": 2})
    texts = [f"{name} {word}" for name in ("new york", "san jose") for word in ("hot", "wet")]
    tagger.fit([Example.from_dict(nlp.make_doc(text), {}) for text in texts * 3])
    nlp.to_disk(tmp_path)
    assert "new york" in tagger.terms
    assert gistline.predict(gistline.load(tmp_path), ["new york"]).topic[0] in tagger.labels


@pytest.mark.parametrize("name", TRAINABLE)
def test_an_untrained_component_and_an_update_loop_both_name_fit(name):
    nlp = assemble("en", [SPECS[name]()])
    nlp.initialize(lambda: examples(nlp, 10))
    for attempt in (
        lambda: nlp("text"),
        lambda: gistline.predict(nlp, ["text"]),
        lambda: nlp.update(examples(nlp, 10)),
    ):
        with pytest.raises(ValueError, match=r"\.fit\(examples\)"):
            attempt()
    with pytest.raises(GistlineError, match="empty"):
        nlp.get_pipe(name).fit([])


def test_a_blank_pipeline_imports_nothing_heavy():
    code = (
        "import spacy, sys; assert spacy.blank('en').has_factory('gistline_topic_tagger');"
        "print(*(name for name in sys.modules if name.startswith(('numba', 'gistline.text'))))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []


def test_a_doc_is_freed_without_waiting_for_the_garbage_collector(nlp):
    nlp(TEXTS[0])
    gc.disable()
    try:
        doc = weakref.ref(nlp(TEXTS[1]))
        assert doc() is None
    finally:
        gc.enable()


def test_a_component_that_sat_out_catches_up_on_the_words_it_missed(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    own = spacy.load(tmp_path)
    with own.select_pipes(disable=TRAINABLE):
        list(own.pipe(TEXTS[:20]))
    assert results(map(own, TEXTS[::-1])) == results(map(nlp, TEXTS[::-1]))
