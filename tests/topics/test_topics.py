import json
import logging
import os
import random
import subprocess
import sys

import numpy as np
import pytest
import spacy
from planted import SUBJECTS, reviews, subject_labels, topic_corpus

import gistline
from gistline import GistlineError


def train(texts, topics=None, **config):
    return gistline.train(texts, None, "en", topics, components={"topic_tagger": config})


def top_sets(nlp, count):
    return [set(topic.words) for topic in gistline.describe_topics(nlp, words=count)]


@pytest.mark.parametrize("topics", [3, 8, 18])
def test_planted_topics_are_recovered(topics):
    texts, planted = topic_corpus(topics)
    nlp = train(texts, topics)
    matches = [[found <= set(words) for words in planted] for found in top_sets(nlp, 10)]
    assert np.sum(matches, axis=0).tolist() == [1] * topics
    assert np.allclose(nlp.get_pipe("topic_tagger").topic_terms.sum(axis=1), 1)


def test_small_topics_are_found_beside_large_ones():
    _, planted = topic_corpus(18, count=1)
    rng = random.Random(0)
    owners = rng.choices(range(18), [1 / rank for rank in range(1, 19)], k=2000)
    texts = [" ".join(rng.choices(planted[owner], k=20)) for owner in owners]
    found = gistline.predict(train(texts, 18, settings={"max_doc_share": 1}), texts).topic
    assert len(set(zip(owners, found, strict=True))) == len(set(found)) == 18


def test_a_seed_name_that_a_config_cannot_hold_is_refused():
    with pytest.raises(GistlineError, match="size: small"):
        train(reviews(40)[0], 2, seed_words={"size: small": ["bed"]})


def test_a_texts_shares_follow_its_words():
    texts, planted = topic_corpus(4)
    result = gistline.predict(train(texts, 4), [" ".join(planted[0] * 3 + planted[1])])
    assert sorted(result.topics[0], reverse=True) == pytest.approx([0.75, 0.25, 0, 0], abs=0.01)


@pytest.mark.parametrize("topics", [4, 7, 12])
def test_auto_finds_the_planted_number_and_shows_what_it_tried(topics, caplog):
    with caplog.at_level(logging.INFO, "gistline"):
        nlp = train(topic_corpus(topics)[0], "auto")
    assert len(nlp.get_pipe("topic_tagger").labels) == topics
    assert caplog.text.count("stability") == len(nlp.get_pipe("topic_tagger").fitted.attempts) > 5


def test_default_terms_are_lemmas_and_phrases_without_filler():
    extras = ["Special effects!", "<b>2020</b> 3rd x", "Movies.", "", "", "", "", "", "", ""]
    texts = [f"filler, {text}, {extras[i % 10]}" for i, text in enumerate(topic_corpus(18)[0])]
    terms = set(train([f"The {text}" for text in texts], 5).get_pipe("topic_tagger").terms)
    assert {term for term in terms if not term.startswith("zo")} == {"special effects", "movies"}


def test_names_are_distinct_even_when_topics_are_alike():
    names = train(["red green", "green blue", "blue red"] * 20, 3).get_pipe("topic_tagger").labels
    assert len(set(names)) == 3


def test_a_text_has_the_same_shares_in_any_batch_and_process(nlp, tmp_path):
    text, *others = reviews(200, 7)[0]
    texts = [text] * 20 + others
    random.Random(0).shuffle(texts)
    shares = gistline.predict(nlp, texts).topics[np.array(texts) == text]
    nlp.to_disk(tmp_path)
    code = (
        "import spacy, sys, json; _, path, text = sys.argv;"
        "print(json.dumps(spacy.load(path)(text)._.topics))"
    )
    elsewhere = json.loads(subprocess.check_output([sys.executable, "-c", code, tmp_path, text]))
    assert {tuple(row) for row in shares.tolist()} == {tuple(elsewhere.values())}


def test_one_seed_gives_one_model_whatever_the_threads_and_hash_seed():
    code = (
        "import gistline, hashlib, planted;"
        "nlp = gistline.train(*planted.reviews(9000), topics=20);"
        "print([hashlib.md5(pipe.to_bytes()).hexdigest() for _, pipe in nlp.pipeline])"
    )
    outputs = set()
    for number in ("1", "3"):
        names = ("NUMBA_NUM_THREADS", "PYTHONHASHSEED", "OPENBLAS_NUM_THREADS")
        environment = os.environ | dict.fromkeys(names, number) | {"PYTHONPATH": "tests"}
        outputs.add(subprocess.check_output([sys.executable, "-c", code], env=environment))
    assert len(outputs) == 1


def test_seed_words_steer_and_name_topics_and_a_missing_one_is_one_warning(caplog):
    seeds = {"dining": ["Pizzas", "kumquat"], "lodging": ["pillow", "igloo"]}
    nlp = train(reviews(400)[0], 4, seed_words=seeds)
    (warning,) = [record for record in caplog.records if record.levelno == logging.WARNING]
    assert "kumquat, igloo" in warning.getMessage()
    assert nlp.get_pipe("topic_tagger").labels[:2] == ("dining", "lodging")
    assert nlp("soup, salad and pasta")._.topic == "dining"
    assert nlp("towel, shower and bed")._.topic == "lodging"


def test_renamed_and_merged_topics_survive_saving(tmp_path):
    nlp = train(reviews(400)[0], 4)
    tagger, text = nlp.get_pipe("topic_tagger"), "pizza soup actor plot bed"
    food, film, hotel = (nlp(words)._.topic for words in ("pizza soup", "actor plot", "bed towel"))
    before = nlp(text)._.topics
    tagger.rename(hotel, "stays")
    tagger.merge([food, film], "evenings")
    nlp.to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    assert (
        loaded("bed towel")._.topic == gistline.predict(loaded, ["bed towel"]).topic[0] == "stays"
    )
    assert loaded(text)._.topics["evenings"] == pytest.approx(before[food] + before[film], abs=0.03)
    assert [topic.name for topic in gistline.describe_topics(loaded)] == list(loaded(text)._.topics)
    with pytest.raises(GistlineError, match="taken"):
        tagger.rename("stays", "evenings")


def test_a_description_has_typical_texts_and_leans(nlp):
    texts, subjects = reviews(400, 9)[0], subject_labels(400)
    topics = gistline.describe_topics(nlp, texts, subjects)
    assert sum(topic.weight for topic in topics) == pytest.approx(1)
    assert {topic.leans[0].group for topic in topics} == set(SUBJECTS)
    for topic in topics:
        lean = topic.leans[0]
        assert 2 < lean.low < lean.lift <= lean.high <= 4
        assert {subjects[typical.row - 1] for typical in topic.typical} == {lean.group}


def test_a_small_corpus_gets_fewer_topics():
    assert len(gistline.train(*reviews(20)).get_pipe("topic_tagger").labels) == 2


@pytest.mark.parametrize(
    ("topics", "settings", "named"),
    [(50, {}, "topics = 50"), (-1, {}, "topics = -1"), (2, {"min_docs": 30}, "min_docs = 30")],
)
def test_too_much_for_the_corpus_names_the_setting(topics, settings, named):
    with pytest.raises(GistlineError, match=named):
        train(reviews(20)[0], topics, settings=settings)
