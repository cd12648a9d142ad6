"""Class names alone train a model, and labels take over as they come."""

import random

import numpy as np
import spacy
from commands import read_csv, refusal, run, write_csv
from planted import OPINIONS, SUBJECTS, reviews, subject_labels
from quick_models import ENCODER

import gistline
from gistline.data.classes import parse_classes
from gistline.features.dense import unit_length
from gistline.models.encoder.centres import Centres
from gistline.models.encoder.mixture import fit_mixture

TEXTS, TRUTH = reviews(120)[0], subject_labels(120)
UNSEEN, UNSEEN_TRUTH = reviews(40, seed=1)[0], subject_labels(40)


def train(texts, labels=None, **options):
    components = {"encoder_textcat": {"base_model": ENCODER}}
    return gistline.train(texts, labels, "en", topics=0, components=components, **options)


def test_names_and_descriptions_alone_give_a_model_that_claims_nothing(tmp_path):
    data, model = write_csv(tmp_path / "new.csv", text=TEXTS, team=["a", "b"] * 60), tmp_path / "m"
    classes = tmp_path / "classes.txt"
    classes.write_text("\ufeffhotel\nfood\n\nX7: mobile phones, and their parts\nfilm\n", "utf-8")
    options = "--classes", classes, "--base-model", ENCODER, "--topics", 0
    _, out, err = run("train", data, "-o", model, *options)
    assert "Accuracy" not in out and "There is no score" in err
    assert '"team" (a, b) are not among --classes' in err
    nlp = spacy.load(model)
    assert "held_out" not in nlp.meta["gistline"] and not nlp.meta.get("performance")
    right = [label.replace("phone", "X7") for label in UNSEEN_TRUTH]
    assert gistline.evaluate(nlp, UNSEEN, right).accuracy > 0.9
    assert nlp("My son has to move to another school.")._.doubt == "unfamiliar"
    assert "not calibrated" in run("predict", model, data).err
    assert "Retrain it with labels" in refusal("predict", model, data, "--precision", 0.9)
    run("suggest", model, data, "-n", 10, "-o", tmp_path / "next.csv")
    varied = [row for row in read_csv(tmp_path / "next.csv") if row["picked"] == "varied"]
    assert {TRUTH[TEXTS.index(row["text"])] for row in varied} == set(SUBJECTS)


def test_ready_made_sentiment_does_not_split_happy_customers_in_half():
    rng, sides = random.Random(0), ["pos"] * 70 + ["neg"] * 10
    things = [thing for words in SUBJECTS.values() for thing in words]
    texts = [f"The {rng.choice(things)} was {rng.choice(OPINIONS[side])}." for side in sides]
    nlp = gistline.train(texts, classes="positive,negative", lang="en", topics=0)
    right = [{"pos": "positive", "neg": "negative"}[side] for side in sides]
    assert gistline.evaluate(nlp, texts, right).accuracy > 0.95


def test_labels_overrule_the_names_and_a_class_with_no_example_stays():
    swapped = {"hotel": "food", "food": "hotel", "phone": "phone"}
    labels = [swapped.get(label) if row < 80 else None for row, label in enumerate(TRUTH)]
    nlp = train(TEXTS, labels, classes=list(SUBJECTS))
    wanted = [swapped.get(label, label) for label in UNSEEN_TRUTH]
    scores = gistline.evaluate(nlp, UNSEEN, wanted)
    assert min(row["recall"] for row in scores.per_label.values()) > 0.7
    assert len(scores.per_label) == 4


def test_the_mixture_finds_planted_classes_of_unequal_size():
    rng = np.random.default_rng(0)
    truth, directions = rng.choice(3, 900, p=[0.8, 0.1, 0.1]), unit_length(rng.normal(size=(3, 50)))
    points = (0.5 * directions[truth] + rng.normal(0, 0.14, (900, 50))).astype("f")
    names = directions + rng.normal(0, 0.2, (3, 50))
    start = np.eye(3)[(points @ names.T).argmax(axis=1)]
    points -= points.mean(axis=0)
    head = fit_mixture(points, names - names.mean(axis=0), start, np.zeros((900, 3)))
    assert (head.margins(points).argmax(axis=1) == truth).mean() > 0.96
    assert (start.argmax(axis=1) == truth).mean() < 0.94


def test_no_centre_is_the_vector_of_one_text():
    layers = unit_length(np.random.default_rng(0).normal(size=(200, 1, 16))).astype("f")
    layers[0] *= -5  # So far from the rest that it could be a cluster of its own.
    centres = Centres.learn(layers, np.minimum(np.arange(200), 10), seed=0)
    assert len(centres.points) > 10
    assert centres.familiarity(layers).max() < 0.95


def test_a_wording_that_only_two_texts_have_is_familiar():
    layers = np.random.default_rng(0).normal(0, 0.1, (30, 1, 16)).astype("f")
    rare = np.random.default_rng(0).permutation(30)[:2]  # The rows that k-means starts from.
    layers[rare, 0, 0] += 5
    known, new = 5 * np.eye(16, dtype="f")[:2]
    centres = Centres.learn(layers, np.zeros(30, int), seed=0)
    of_known, of_new = centres.familiarity(np.array([[known], [new]]))
    assert of_known > 1.5 * of_new


def test_classes_are_read_in_each_form_and_refused_when_they_cannot_work(tmp_path):
    expected = [["DESC:manner", ""], ["late", "it came at 10:30"]]
    assert parse_classes("DESC:manner, late: it came at 10:30") == expected
    assert parse_classes({"DESC:manner": None, "late": "it came at 10:30"}) == expected
    start = "train", write_csv(tmp_path / "new.csv", text=TEXTS), "-o", tmp_path / "m", "--classes"
    assert "listed twice" in refusal(*start, "food,Food")
    assert "the only class" in refusal(*start, "food")
    assert "not there" in refusal(*start, "missing.txt")
    assert "--model encoder" in refusal(*start, "food,film", "--model", "ngrams")
