"""One table of promises over the four dense models, each really trained."""

import os
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest
import spacy
from commands import ROOT, read_csv, refusal, run, write_csv
from planted import chinese_reviews, reviews, subject_labels
from spacy.cli.train import train as spacy_train

import gistline
from gistline.data.dataset import Dataset
from gistline.models.encoder.pretrained import load_pretrained
from gistline.pipeline.assembly import CLASSIFIERS
from gistline.workflow.neural import train_neural
from gistline.workflow.storage import save_pipeline

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
SMALL = {"dimensions": 32, "passes": 20}
QUICK = {
    "vectors": {"word2vec": SMALL},
    "bilstm": {"word2vec": SMALL, "epochs": 6},
    "encoder": {"base_model": ENCODER},
    "transformer": {"base_model": ENCODER, "epochs": 2},
}
TEXTS, LABELS = reviews(60, seed=1)
ODD = ["", " ", "the", "👍", "\ud800", "\0", "[SEP]", " ".join(TEXTS[:40])]


def train(model, texts, labels, topics=0, **options):
    components = {CLASSIFIERS[model]: QUICK[model] | options}
    return train_neural(
        Dataset.from_values(texts, labels), model, topics=topics, components=components
    )


def accuracy(nlp, texts, labels):
    return gistline.evaluate(nlp, texts, labels).accuracy


@pytest.fixture(scope="module", params=QUICK)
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


def test_a_text_scores_the_same_in_a_batch_and_alone_after_reloading(trained, folder):
    texts = [*TEXTS[:8], *ODD]
    together = gistline.predict(trained, texts).scores
    loaded = spacy.load(folder)
    alone = np.array([list(loaded(text).cats.values()) for text in texts])
    assert alone == pytest.approx(together, abs=1e-3)
    assert together.sum(axis=1) == pytest.approx(1, abs=1e-5)


def test_an_empty_text_gets_the_base_rate_and_abstains(trained):
    result = gistline.predict(trained, [""], min_confidence=0.1)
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
    if model == "vectors":
        assert spacy.load(folder)(TEXTS[0]).cats.keys() == {"neg", "pos"}
    else:
        with pytest.raises(gistline.GistlineError, match=r'pip install "\.\[neural\]"'):
            spacy.load(folder)


def test_spacy_train_fits_its_config(model, tmp_path):
    texts = reviews(96)[0]
    data = str(write_csv(tmp_path / "data.csv", text=texts, label=subject_labels(96)))
    own = {f"components.{CLASSIFIERS[model]}.{name}": value for name, value in QUICK[model].items()}
    overrides = {"paths.train": data, "paths.dev": data} | own
    spacy_train(ROOT / "configs" / f"{model}.cfg", tmp_path, overrides=overrides)
    assert accuracy(spacy.load(tmp_path / "model-best"), TEXTS, subject_labels(60)) > 0.8


def test_a_bilstm_learns_several_labels_a_text():
    texts, opinions = reviews(400)
    labels = [list(pair) for pair in zip(opinions, subject_labels(400), strict=True)]
    nlp = train("bilstm", texts, labels)
    assert accuracy(nlp, TEXTS, list(zip(LABELS, subject_labels(60), strict=True))) > 0.8


def test_a_chinese_bilstm_reads_negation_and_says_that_it_cuts_long_texts(caplog):
    nlp = train("bilstm", *chinese_reviews(300))
    texts = ["房间让我高兴", "房间让我不高兴", "房间很好，" * 50 + "早餐很差，" * 6]
    assert gistline.predict(nlp, texts).predicted == ["pos", "neg", "neg"]
    assert "reads only the last" in caplog.text


def test_pretrained_vectors_are_used_as_they_are(tmp_path):
    (tmp_path / "v.txt").write_text("Like 1 0\nn't 0 1\nunused 1 1\n")
    nlp = train("vectors", *reviews(100), vectors=str(tmp_path / "v.txt"))
    assert nlp("like")[0].vector.tolist() == [1, 0]
    assert gistline.predict(nlp, ["I like it", "I don't like it"]).predicted == ["pos", "neg"]


def test_a_saved_encoder_needs_neither_the_network_nor_its_base_model(tmp_path):
    base = load_pretrained(ENCODER)
    base.transformer.save_pretrained(tmp_path / "base")
    base.tokenizer.save_pretrained(tmp_path / "base")
    nlp = train("encoder", *reviews(20), base_model=str(tmp_path / "base"))
    save_pipeline(nlp, tmp_path / "model")
    shutil.rmtree(tmp_path / "base")
    assert spacy.load(tmp_path / "model")(TEXTS[0]).cats == pytest.approx(nlp(TEXTS[0]).cats)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--model", "bilstm", "--gpu-id", 99], "GPU 99 cannot be used"),
        (["--model", "bilstm", "--resume"], "no checkpoint"),
        (["--model", "bilstm", "--vectors", ROOT / "README.md"], "cannot be read as word vectors"),
        (["--model", "encoder", "--epochs", 2], "no use for --epochs"),
        (["--model", "encoder", "--base-model", "no such model"], "cannot be loaded"),
        (["--model", "transformer", "--base-model", ROOT / "docs"], "save_pretrained"),
    ],
)
def test_a_mistaken_option_is_refused_in_one_line(tmp_path, options, complaint):
    data = write_csv(tmp_path / "data.csv", text=TEXTS, label=LABELS)
    assert complaint in refusal("train", data, "-o", tmp_path / "model", "--topics", 0, *options)
    assert not (tmp_path / "model").exists()


def test_a_download_that_fails_is_explained(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(gistline.GistlineError, match=r"cannot be loaded .* network connection"):
        train("encoder", TEXTS, LABELS, base_model="gistline-tests/never-downloaded")
