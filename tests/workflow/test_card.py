import spacy
from planted import reviews

import gistline
from gistline.workflow.card import model_card
from gistline.workflow.evaluate import evaluate


def test_the_card_has_data_settings_and_scores_but_no_text(nlp):
    card = model_card(nlp)
    assert "400 texts" in card and "| neg | 200 | 50.0% |" in card and "cross-validation" in card
    assert "tune = true" in card and "svm (C =" in card
    assert not any(sentence in card for text in reviews(400)[0] for sentence in text.split(". "))


def test_held_out_scores_are_shown_when_known(nlp, monkeypatch):
    texts, labels = reviews(20, seed=1)
    labels[0] = "pos"
    scores = evaluate(nlp, texts, labels).to_json(misclassified=False)
    monkeypatch.setitem(nlp.meta["gistline"], "held_out", scores)
    assert "| Accuracy | 0.950 |" in model_card(nlp)


def test_labels_stay_text_in_markdown():
    texts, labels = reviews(40)
    labels = [{"neg": "<b>a|b", "pos": "![c](d)"}[label] for label in labels]
    card = model_card(gistline.train(texts, labels, lang="en", topics=0, tune=False))
    assert r"| &lt;b>a\|b |" in card and r"| \!\[c\](d) |" in card


def test_a_pipeline_without_records_says_so():
    assert "No scores were recorded" in model_card(spacy.blank("en"))
