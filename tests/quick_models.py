"""Trains any classifier in a few seconds."""

from planted import reviews

import gistline
from gistline.models.registry import CLASSIFIERS

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
SMALL = {"dimensions": 32, "passes": 20}
QUICK = {
    "ngrams": {},
    "vectors": {"word2vec": SMALL},
    "bilstm": {"word2vec": SMALL, "epochs": 6},
    "encoder": {"base_model": ENCODER},
    "transformer": {"base_model": ENCODER, "epochs": 2},
}
TEXTS, LABELS = reviews(60, seed=1)


def train(model, texts, labels, topics=0, **options):
    components = {CLASSIFIERS[model].component: QUICK[model] | options}
    return gistline.train(texts, labels, topics=topics, model=model, components=components)


def accuracy(nlp, texts, labels):
    return gistline.evaluate(nlp, texts, labels).accuracy
