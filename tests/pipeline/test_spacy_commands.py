"""spaCy's own commands, on Gistline's configs."""

import json
from pathlib import Path

import numpy as np
import pytest
import spacy
from planted import reviews
from spacy.cli.apply import apply
from spacy.cli.evaluate import evaluate
from spacy.cli.train import train
from spacy.tokens import DocBin
from spacy.training import Example
from thinc.api import Config

import gistline

CONFIGS = Path(__file__).parents[2] / "configs"


def write_lines(path, texts, labels):
    rows = ({"text": text, "label": label} for text, label in zip(texts, labels, strict=True))
    path.write_text("\n".join(map(json.dumps, rows)))
    return str(path)


def write_docs(path, texts, labels):
    nlp, docs = spacy.blank("en"), DocBin()
    for doc, label in zip(nlp.pipe(texts), labels, strict=True):
        doc.cats = {own: float(own == label) for own in ("neg", "pos")} if label else {}
        docs.add(doc)
    docs.to_disk(path)
    return str(path)


def run(config, output, corpus, dev=None):
    train(config, output, overrides={"paths.train": corpus, "paths.dev": dev or corpus})
    return spacy.load(output / "model-best")


def test_spacy_train_gives_the_model_that_gistline_train_gives(tmp_path, capsys):
    corpus = write_lines(tmp_path / "train.jsonl", *reviews(300))
    texts, labels = reviews(50, 1)
    dev = write_lines(tmp_path / "dev.jsonl", [*texts, "Mail secret@example.org"], [*labels, None])
    nlp = run(CONFIGS / "default.cfg", tmp_path, corpus, dev)
    ours, expected = (gistline.predict(own, texts) for own in (nlp, gistline.train(*reviews(300))))
    assert np.array_equal(ours.scores, expected.scores)
    assert np.array_equal(ours.topics, expected.topics)
    scores = nlp.meta["performance"]
    assert scores["cats_score"] == np.mean(np.array(ours.predicted) == labels)
    assert 0 < scores["ngram_textcat_loss"] < np.log(2) < scores["topic_tagger_loss"]
    assert f"{scores['topic_tagger_loss']:.2f}" in capsys.readouterr().out
    assert "secret" not in nlp.vocab.strings


def test_a_dev_file_with_one_text_a_label_is_read_as_the_training_file_was(tmp_path):
    words = ["apple", "boat", "cloud", "drum", "eagle", "fern", "grape", "house", "ink", "jam"]
    corpus = write_lines(
        tmp_path / "train.jsonl", [f"{w} {n}" for n in range(9) for w in words], words * 9
    )
    dev = write_lines(tmp_path / "dev.jsonl", words, [word.upper() for word in words])
    nlp = run(CONFIGS / "classifier_fixed.cfg", tmp_path, corpus, dev)
    assert nlp.meta["performance"]["cats_score"] == 1


@pytest.mark.parametrize("reader", ["gistline.Corpus.v1", "spacy.Corpus.v1"])
def test_stock_corpora_train_evaluate_and_apply(tmp_path, reader):
    config = Config().from_disk(CONFIGS / "default.cfg", interpolate=False)
    for part in ("train", "dev"):
        config["corpora"][part] = {"@readers": reader, "path": f"${{paths.{part}}}"}
    config.to_disk(tmp_path / "config.cfg", interpolate=False)
    texts, labels = reviews(40, 1)
    test = write_docs(tmp_path / "test.spacy", [*texts, "No label."], [*labels, None])
    run(tmp_path / "config.cfg", tmp_path, write_docs(tmp_path / "train.spacy", *reviews(300)))
    model = str(tmp_path / "model-best")
    assert evaluate(model, Path(test), silent=False)["cats_score"] >= 0.95
    lines = Path(write_lines(tmp_path / "new.jsonl", texts, labels))
    apply(lines, tmp_path / "out.spacy", model, "text", 16, 1)
    docs = list(DocBin().from_disk(tmp_path / "out.spacy").get_docs(spacy.blank("en").vocab))
    assert [doc.cats for doc in docs] == [doc.cats for doc in spacy.load(model).pipe(texts)]


def test_a_loop_on_a_loaded_pipeline_does_not_retrain_on_its_old_corpus(tmp_path):
    nlp = run(
        CONFIGS / "classifier_fixed.cfg",
        tmp_path,
        write_lines(tmp_path / "old.jsonl", *reviews(40)),
    )
    examples = [Example.from_dict(nlp.make_doc("Quite new."), {"cats": {"A": 1}})]
    nlp.initialize(lambda: examples)
    with pytest.raises(gistline.GistlineError, match="fit"):
        nlp.update(examples)


def test_topics_train_on_unlabelled_lines(tmp_path):
    (tmp_path / "texts.txt").write_text("\n".join(reviews(300)[0]))
    nlp = run(CONFIGS / "topics.cfg", tmp_path, str(tmp_path / "texts.txt"))
    assert nlp("pizza and soup")._.topic != nlp("actor and plot")._.topic


def test_the_saved_choice_can_be_pasted_into_a_config(tmp_path):
    corpus = write_lines(tmp_path / "train.jsonl", *reviews(200))
    tuned = run(CONFIGS / "classifier.cfg", tmp_path / "tuned", corpus)
    chosen = Config().from_disk(tmp_path / "tuned/model-best/ngram_textcat/chosen.cfg")
    config = Config().from_disk(CONFIGS / "classifier.cfg", interpolate=False)
    config["components"]["ngram_textcat"] |= chosen["components"]["ngram_textcat"]
    config.to_disk(tmp_path / "pinned.cfg", interpolate=False)
    textcat = run(tmp_path / "pinned.cfg", tmp_path / "pinned", corpus).get_pipe("ngram_textcat")
    assert not textcat.spec.tunes
    assert textcat.chosen == tuned.get_pipe("ngram_textcat").chosen
