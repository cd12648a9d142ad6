"""A pipeline gives the same results however a service holds it, and for however long."""

import json
import multiprocessing
import os
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest
import spacy
from planted import reviews
from spacy.tokens import Doc, DocBin

import gistline
from gistline.text import type_cache
from gistline.text.type_cache import TypeCache

TEXTS = [*reviews(30, seed=1)[0], "", "👍", "AT&amp;T <br> 很好"]

# The parent scores in bulk first, since threads that were used before a fork can hang the child.
IN_PROCESSES = """
import json, multiprocessing, sys
import gistline, spacy

multiprocessing.set_start_method(sys.argv[2])
nlp, texts = spacy.load(sys.argv[1]), json.load(sys.stdin)
gistline.predict(nlp, texts * 200)
docs = nlp.pipe(texts, n_process=2, batch_size=4)
print(json.dumps([
    [doc.cats, doc._.topics, doc._.topic, [[t.text, t.lemma_, t._.is_filtered] for t in doc]]
    for doc in docs
]))
"""
# Root ignores permissions, so a file stands wherever a cache folder would have to be made.
READ_ONLY = """
import json, sys
import gistline, spacy

print(json.dumps([gistline.__file__, spacy.load(sys.argv[1])(sys.argv[2]).cats]))
"""


def results(doc):
    tokens = [[token.text, token.lemma_, token._.is_filtered] for token in doc]
    return [doc.cats, doc._.topics, doc._.topic, tokens]


def python(script, *arguments, **options):
    line = [sys.executable, "-c", script, *arguments]
    finished = subprocess.run(line, capture_output=True, text=True, timeout=300, **options)
    assert finished.returncode == 0, finished.stderr
    return json.loads(finished.stdout)


def with_new_words(round):
    return [
        f"{text} " + " ".join(f"w{round}x{row}y{n}" for n in range(9))
        for row, text in enumerate(TEXTS)
    ]


@pytest.fixture(scope="module")
def expected(saved):
    return list(map(results, spacy.load(saved).pipe(TEXTS)))


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods()[:2])
def test_two_processes_give_the_same_results(saved, expected, method):
    assert python(IN_PROCESSES, saved, method, input=json.dumps(TEXTS)) == expected


def test_results_survive_a_docbin(nlp, expected):
    content = DocBin(store_user_data=True, docs=nlp.pipe(TEXTS)).to_bytes()
    docs = DocBin(store_user_data=True).from_bytes(content).get_docs(spacy.blank("en").vocab)
    assert list(map(results, docs)) == expected


def test_results_survive_json(nlp, expected):
    content = json.dumps(nlp(TEXTS[0]).to_json(underscore=["topics", "topic"]))
    assert results(Doc(nlp.vocab).from_json(json.loads(content)))[:3] == expected[0][:3]


def test_a_pickled_pipeline_and_pickled_docs_give_the_same_results(nlp, expected):
    assert list(map(results, pickle.loads(pickle.dumps(nlp)).pipe(TEXTS))) == expected
    assert results(pickle.loads(pickle.dumps(nlp(TEXTS[0])))) == expected[0]


def test_threads_agree_while_the_caches_fill_and_start_afresh(nlp, saved, monkeypatch):
    monkeypatch.setattr(type_cache, "MAX_TYPES", 512)

    def score(pipeline, round):
        texts = with_new_words(round)
        bulk = gistline.predict(pipeline, texts)
        return bulk.scores.tolist(), bulk.topics.tolist(), [results(pipeline(t)) for t in texts]

    alone, shared = spacy.load(saved), spacy.load(saved)
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(score, [shared] * 32, range(32)))
    assert together == [score(alone, round) for round in range(32)]


@pytest.mark.parametrize("in_zones", [False, True])
def test_caches_stay_bounded_and_valid_on_endless_new_words(saved, expected, monkeypatch, in_zones):
    monkeypatch.setattr(type_cache, "MAX_TYPES", 512)
    caches, store = set(), TypeCache._store
    monkeypatch.setattr(
        TypeCache, "_store", lambda self, *new: (caches.add(self), store(self, *new))
    )
    nlp = spacy.load(saved)
    nlp(TEXTS[0])
    strings = len(nlp.vocab.strings)
    for round in [*range(20), 0]:  # The last meets words that an earlier zone has freed.
        with nlp.memory_zone() if in_zones else nullcontext():
            texts = with_new_words(round)
            assert [doc[-1].lemma_ for doc in nlp.pipe(texts)] == [t.split()[-1] for t in texts]
        assert max(len(cache) - len(cache._kept[0]) for cache in caches) <= 512
        assert len(nlp.get_pipe("lemma_normalizer")._types._spellings) <= 2 * 512
    assert (len(nlp.vocab.strings) == strings) == in_zones
    assert list(map(results, nlp.pipe(TEXTS))) == expected


def test_bulk_prediction_adds_nothing_to_spacys_vocabulary(saved):
    nlp = spacy.load(saved)
    strings = len(nlp.vocab.strings)
    assert np.isfinite(gistline.predict(nlp, with_new_words(0)).scores).all()
    assert len(nlp.vocab.strings) == strings


def test_an_install_with_nowhere_to_write_loads_and_predicts(saved, expected, tmp_path):
    source, ignore = Path(gistline.__file__).parent, shutil.ignore_patterns("__pycache__")
    install = shutil.copytree(source, tmp_path / "gistline", ignore=ignore)
    for package in list(install.rglob("__init__.py")):
        package.with_name("__pycache__").touch()
    home = str(install / "__pycache__" / "home")
    variables = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], home)
    variables = os.environ | variables | {"PYTHONPATH": str(tmp_path)}
    before = sorted(tmp_path.rglob("*"))
    origin, cats = python(READ_ONLY, saved, TEXTS[0], env=variables)
    assert Path(origin).parent == install
    assert cats == pytest.approx(expected[0][0])
    assert sorted(tmp_path.rglob("*")) == before
