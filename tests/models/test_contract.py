"""One table of promises over every registered classifier, each really trained."""

import json
import os
import pickle
import subprocess
import sys

import bare_install
import numpy as np
import pytest
import spacy
from commands import ROOT, read_csv, run, write_csv
from planted import reviews, subject_labels
from quick_models import LABELS, QUICK, TEXTS, accuracy, train
from spacy.cli.train import train as spacy_train

import gistline
from gistline.models.registry import CLASSIFIERS
from gistline.runtime.model import Model
from gistline.workflow.storage import save_pipeline

ODD = ["", " ", "the", "👍", "e-mail 3.5km/h, can't", "\ud800", "\0", "[SEP]", " ".join(TEXTS[:40])]


@pytest.fixture(scope="module", params=CLASSIFIERS)
def model(request):
    return request.param


@pytest.fixture(scope="module")
def trained(model):
    return train(model, *reviews(240), topics=4)


@pytest.fixture(scope="module")
def folder(trained, tmp_path_factory):
    path = tmp_path_factory.mktemp("dense") / "model"
    save_pipeline(trained, path)
    return path


def test_it_learns_the_planted_labels_beside_the_topics(model, trained):
    # A mean cannot tell "not good" from "not bad".
    assert accuracy(trained, TEXTS, LABELS) > (0.7 if model == "vectors" else 0.9)
    assert len(trained(TEXTS[0])._.topics) == 4


def test_it_marks_texts_on_another_subject_and_few_of_its_own(trained, folder):
    others = [f"The minister was asked about the {thing} tax." for thing in ("new", "income")]
    for model in (trained, gistline.load(folder)):
        doubts = gistline.predict(model, ["", *others, *TEXTS]).doubt
        assert doubts[:3] == ["blank", "unfamiliar", "unfamiliar"]
        assert doubts[3:].count("unfamiliar") <= len(TEXTS) / 10


def test_it_runs_on_what_its_wheel_requires(trained, folder):
    expected = gistline.predict(trained, bare_install.TEXTS).rows()
    assert bare_install.rows_in_a_bare_install(folder) == list(map(pytest.approx, expected))


def through_docs(nlp, texts):
    return [list(doc.cats.values()) for doc in nlp.pipe(texts)]


def sourced(folder, tmp_path):
    """The classifier behind spaCy's own tokenizer, in another pipeline that was saved too."""
    source, other = spacy.load(folder), spacy.blank("en")
    other.add_pipe("sentencizer")
    other.add_pipe(next(name for name in source.pipe_names if "textcat" in name), source=source)
    other.to_disk(tmp_path)
    return spacy.load(tmp_path)


ROUTES = {
    "alone": lambda nlp, texts, **_: [gistline.predict(nlp, [text]).scores[0] for text in texts],
    "through Docs": lambda nlp, texts, **_: through_docs(nlp, texts),
    "reloaded": lambda texts, folder, **_: [
        *map(list, (doc.cats.values() for doc in map(spacy.load(folder), texts)))
    ],
    "sourced": lambda texts, folder, spare, **_: through_docs(sourced(folder, spare), texts),
    "gistline.load": lambda texts, folder, **_: gistline.load(folder).predict(texts).scores,
}


@pytest.mark.parametrize("route", ROUTES)
def test_every_route_gives_the_scores_of_one_batch(trained, folder, tmp_path, route):
    # spaCy's own tokenizer refuses a lone surrogate.
    texts = [text for text in [*TEXTS[:8], *ODD] if route != "sourced" or text != "\ud800"]
    together = gistline.predict(trained, texts).scores
    scores = ROUTES[route](nlp=trained, texts=texts, folder=folder, spare=tmp_path)
    assert np.array(scores) == pytest.approx(together, abs=1e-4)
    assert together.sum(axis=1) == pytest.approx(1, abs=1e-5)


def test_it_loads_as_a_model_of_its_own_that_saves_the_same_files(folder, tmp_path):
    loaded = gistline.load(folder)
    assert type(loaded) is Model
    assert (loaded.record.texts, loaded.record.label_counts) == (240, {"neg": 120, "pos": 120})
    save_pipeline(loaded, tmp_path)
    for name in ("config.cfg", "meta.json", "topic_tagger/state.zip"):
        assert (tmp_path / name).read_bytes() == (folder / name).read_bytes(), name


def test_the_command_refits_it_on_all_rows_where_that_is_cheap(model, tmp_path):
    data, kind = write_csv(tmp_path / "data.csv", text=TEXTS, label=LABELS), CLASSIFIERS[model]
    options = [f"--set={kind.component}.{k}={json.dumps(v)}" for k, v in QUICK[model].items()]
    run("train", data, "-o", tmp_path / "model", "--model", model, "--topics", 0, *options)
    record = gistline.load(tmp_path / "model").record
    assert record.held_out["refitted"] == (model not in ("bilstm", "transformer"))
    assert record.texts == 60 - record.held_out["texts"] * (not record.held_out["refitted"])


def test_an_empty_text_gets_the_base_rate_and_abstains(trained):
    result = gistline.predict(trained, [""])
    assert result.scores[0] == pytest.approx(0.5, abs=0.01)
    assert result.predicted == [None]


def test_it_survives_pickling(trained):
    copy = pickle.loads(pickle.dumps(trained))
    assert copy(TEXTS[0]).cats == pytest.approx(trained(TEXTS[0]).cats)


def test_worker_processes_agree_with_a_parent_that_has_used_its_threads(folder):
    script = (
        "import spacy, sys; nlp = spacy.load(sys.argv[1]); texts = sys.argv[2:];"
        "print(*(doc.cats['pos'] for doc in nlp.pipe(texts)));"
        "print(*(doc.cats['pos'] for doc in nlp.pipe(texts, n_process=2, batch_size=2)))"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", script, folder, *TEXTS[:4]],
        env=os.environ | {"OMP_NUM_THREADS": "2"},
        timeout=120,
    )
    parent, workers = np.loadtxt(printed.splitlines())
    assert workers == pytest.approx(parent, abs=1e-3)


def test_the_commands_predict_with_it(trained, folder, tmp_path):
    data = write_csv(tmp_path / "new.csv", text=TEXTS)
    run("predict", folder, data, "-o", tmp_path / "out.csv")
    predicted = [row["predicted"] for row in read_csv(tmp_path / "out.csv")]
    assert predicted == gistline.predict(trained, TEXTS).predicted


def test_only_a_network_needs_torch_and_no_model_needs_gensim(model, folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.setitem(sys.modules, "gensim", None)
    if not CLASSIFIERS[model].needs_torch:
        assert spacy.load(folder)(TEXTS[0]).cats.keys() == {"neg", "pos"}
    else:
        with pytest.raises(gistline.GistlineError, match=r'pip install "\.\[neural\]"'):
            spacy.load(folder)


def test_spacy_train_fits_its_config(model, tmp_path):
    texts = reviews(96)[0]
    data = str(write_csv(tmp_path / "data.csv", text=texts, label=subject_labels(96)))
    own = {
        f"components.{CLASSIFIERS[model].component}.{name}": value
        for name, value in QUICK[model].items()
    }
    overrides = {"paths.train": data, "paths.dev": data} | own
    spacy_train(
        ROOT / "configs" / f"{model.replace('ngrams', 'default')}.cfg",
        tmp_path,
        overrides=overrides,
    )
    assert accuracy(spacy.load(tmp_path / "model-best"), TEXTS, subject_labels(60)) > 0.8
