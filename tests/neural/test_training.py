import logging
import random

import numpy as np
import pytest
from planted import reviews

import gistline
from gistline.data.dataset import Dataset
from gistline.fitting import fit
from gistline.pipeline.assembly import to_pipeline
from gistline.runtime.spec import make_spec

TEXTS, LABELS = reviews(120)


def train(labels=LABELS, **options):
    components = {"bilstm_textcat": {"word2vec": {"dimensions": 16, "passes": 5}}}
    dataset = Dataset.from_values(TEXTS, labels)
    return to_pipeline(fit(dataset, make_spec("bilstm", "en", 0, components=components, **options)))


def curve(nlp):
    return nlp.meta["gistline"]["learning_curve"]


def scores(nlp):
    return gistline.predict(nlp, TEXTS).scores


def test_a_resumed_run_ends_where_an_unbroken_one_does(tmp_path, caplog):
    caplog.set_level(logging.INFO, "gistline")
    train(epochs=2, work_dir=tmp_path)
    resumed, unbroken = train(epochs=4, work_dir=tmp_path, resume=True), train(epochs=4)
    assert "Resuming after epoch 2" in caplog.text
    assert curve(resumed) == curve(unbroken)
    assert np.array_equal(scores(resumed), scores(unbroken))
    assert str(tmp_path) not in resumed.config.to_str()


def test_a_checkpoint_of_other_data_or_a_damaged_one_is_refused(tmp_path):
    train(epochs=1, work_dir=tmp_path)
    with pytest.raises(gistline.GistlineError, match="other data or settings"):
        train(LABELS[::-1], work_dir=tmp_path, resume=True)
    (tmp_path / "checkpoint.safetensors").write_bytes(b"cut short")
    with pytest.raises(gistline.GistlineError, match="cannot be read"):
        train(work_dir=tmp_path, resume=True)


def test_on_a_plateau_the_rate_is_cut_and_training_stops_at_its_best_epoch():
    noise = random.Random(0).sample(LABELS, len(LABELS))
    nlp = train(noise, epochs=50)
    best = min(curve(nlp), key=lambda epoch: epoch["dev_loss"])
    assert len(curve(nlp)) == best["epoch"] + 5
    assert curve(nlp)[-1]["learn_rate"] == pytest.approx(curve(nlp)[0]["learn_rate"] / 100)
    assert np.array_equal(scores(nlp), scores(train(noise, epochs=best["epoch"])))


def test_a_run_says_how_long_it_will_take(monkeypatch, caplog):
    caplog.set_level(logging.INFO, "gistline")
    monkeypatch.setattr("gistline.models.neural.training._SECONDS_TO_ESTIMATE", 0)
    train(epochs=1)
    assert caplog.text.index("Training will take about") < caplog.text.index("Epoch 1")
