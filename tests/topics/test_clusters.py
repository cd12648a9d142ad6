"""Topics as clusters of an encoder's vectors. A tiny random encoder tells texts apart by word."""

import random

import numpy as np
import pytest
import spacy
from commands import run, write_csv
from planted import SUBJECTS
from sklearn.metrics import normalized_mutual_info_score
from tiny_encoders import save_tiny_encoder

import gistline
from gistline.models.encoder.encoder import Encoder

RNG = random.Random(0)
LABELS = [list(SUBJECTS)[row % 4] for row in range(240)]
TEXTS = [" ".join(RNG.sample(SUBJECTS[subject], 8)) for subject in LABELS]


@pytest.fixture(scope="module")
def base_model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    save_tiny_encoder(folder)
    return str(folder)


def train(base_model, topics, **options):
    components = {"topic_tagger": {"base_model": base_model, **options}}
    return gistline.train(TEXTS, None, "en", topics, topic_model="clusters", components=components)


def test_the_commands_train_name_merge_and_save_clusters(base_model, tmp_path):
    data, folder = write_csv(tmp_path / "texts.csv", text=TEXTS), tmp_path / "model"
    options = ["--topic-model", "clusters", "--base-model", base_model, "--topics", "auto"]
    run("train", data, "-o", folder, "--lang", "en", *options)
    before = gistline.load(folder).predict([*TEXTS, ""])
    assert normalized_mutual_info_score(LABELS, list(map(str, before.topic[:-1]))) > 0.9
    assert len(before.topic_names) == 4 and before.topic[-1] is None
    for subject, name in zip(SUBJECTS, before.topic, strict=False):
        assert set(name.split(", ")) <= set(SUBJECTS[subject])
    assert base_model not in (folder / "config.cfg").read_text()
    assert "Row " in run("topics", folder, data, "--merge", "3,1=both").out
    merged = dict.fromkeys(before.topic_names[1::2], "both")
    docs = list(spacy.load(folder).pipe(TEXTS[:20]))
    assert [doc._.topic for doc in docs] == [merged.get(name, name) for name in before.topic[:20]]
    alone = gistline.load(folder).predict(TEXTS[7:8]).topics[0]
    assert alone.tolist() == list(docs[7]._.topics.values())


def test_a_seeded_cluster_takes_the_texts_on_its_subject(base_model):
    found = gistline.predict(train(base_model, 4, seed_words={"dining": ["pizza"]}), TEXTS).topic
    assert np.mean((np.array(found) == "dining") == (np.array(LABELS) == "food")) > 0.95


def test_a_text_far_from_every_centre_fits_no_topic(base_model):
    clusters = train(base_model, 4).get_pipe("topic_tagger").fitted.clusters
    unrelated = np.linalg.svd(clusters.centres)[2][-1:]
    assert clusters.assign(np.vstack([clusters.centres[:1], unrelated]))[1].tolist() == [
        clusters.topics[0],
        -1,
    ]


def test_beside_the_encoder_classifier_a_text_is_encoded_once(base_model, monkeypatch):
    components = {"encoder_textcat": {"base_model": base_model}}
    nlp = gistline.train(
        TEXTS[:80],
        LABELS[:80],
        "en",
        4,
        model="encoder",
        topic_model="clusters",
        components=components,
    )
    encoded, pool = [], Encoder.pool
    monkeypatch.setattr(
        Encoder, "pool", lambda self, ids, layers: encoded.extend(ids) or pool(self, ids, layers)
    )
    assert all(gistline.predict(nlp, TEXTS[:10]).topic)
    assert len(encoded) == 10
