"""What is particular to the dense classifiers."""

import shutil

import numpy as np
import pytest
import spacy
from commands import ROOT, refusal, write_csv
from planted import chinese_reviews, reviews, subject_labels
from quick_models import LABELS, TEXTS, accuracy, train
from spacy.training import Example
from spacy.vectors import Vectors
from tiny_encoders import save_tiny_encoder

import gistline
from gistline.workflow.storage import save_pipeline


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
    save_tiny_encoder(tmp_path / "base")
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


def pipeline_with(vectors):
    nlp = spacy.blank("en")
    nlp.vocab.vectors = vectors(nlp.vocab.strings)
    textcat = nlp.add_pipe("gistline_vector_textcat", config={"word2vec": {"dimensions": 8}})
    rows = zip(*reviews(100), strict=True)
    textcat.fit(Example.from_dict(nlp.make_doc(text), {"cats": {label: 1}}) for text, label in rows)
    return nlp


def test_every_word_of_a_pruned_table_is_read(tmp_path):
    def pruned(strings):
        table = Vectors(strings=strings, data=np.eye(2, dtype=np.float32))
        for word, row in {"like": 0, "n't": 1, "adore": 0, "Loathe": 1}.items():
            table.add(strings.add(word), row=row)
        return table

    pipeline_with(pruned).to_disk(tmp_path)
    result = gistline.predict(spacy.load(tmp_path), ["like", "n't", "adore", "loathe"])
    assert result.predicted == ["pos", "neg", "pos", "neg"]


def test_floret_vectors_are_kept():
    data = np.random.default_rng(0).normal(size=(20, 3)).astype(np.float32)
    options = {"mode": "floret", "minn": 2, "maxn": 3, "hash_count": 1}
    nlp = pipeline_with(lambda strings: Vectors(strings=strings, data=data, **options))
    assert nlp.vocab.vectors.mode == "floret" and np.array_equal(nlp.vocab.vectors.data, data)


def test_a_classifiers_vectors_are_saved_once_and_still_reach_tokens(tmp_path):
    nlp = train("vectors", *reviews(100))
    save_pipeline(nlp, tmp_path)
    assert np.load(tmp_path / "vocab" / "vectors").size == 0
    assert spacy.load(tmp_path)("Pizza")[0].vector.tolist() == nlp("pizza")[0].vector.tolist()
    assert nlp("pizza")[0].vector.any()


def test_a_base_model_in_half_precision_reloads_as_it_was_saved(tmp_path):
    base, _ = save_tiny_encoder(tmp_path / "base")
    base.half().save_pretrained(tmp_path / "base")
    options = {"base_model": str(tmp_path / "base"), "settings": {"precision": "float32"}}
    nlp = train("transformer", *reviews(20), epochs=1, **options)
    save_pipeline(nlp, tmp_path / "model")
    reloaded = gistline.predict(spacy.load(tmp_path / "model"), TEXTS).scores
    assert reloaded == pytest.approx(gistline.predict(nlp, TEXTS).scores, abs=1e-6)
    assert str(tmp_path) not in (tmp_path / "model" / "config.cfg").read_text()
