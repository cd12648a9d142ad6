"""A pipeline that the first release saved must keep its results in every later one."""

import importlib
import json
from pathlib import Path

import numpy as np
import pytest
import spacy

import gistline

FOLDER = Path(__file__).with_name("format_1")
MODELS = ["chinese", "vectors", "bilstm", "encoder", "transformer"]
RESULTS = ["expected.json", "expected_contacts.json", *(f"{name}/expected.json" for name in MODELS)]


@pytest.mark.parametrize("results", RESULTS)
def test_a_pipeline_of_format_1_opens_and_gives_its_recorded_results(results):
    nlp = spacy.load((FOLDER / results).with_name("pipeline"))
    expected = json.loads((FOLDER / results).read_text())
    result, docs = gistline.predict(nlp, expected["texts"]), list(nlp.pipe(expected["texts"]))
    # A text with no known word scores as the empty one does, and is no longer given a label.
    blank = expected["scores"][expected["texts"].index("")]
    pairs = zip(expected["predicted"], expected["scores"], strict=True)
    assert result.predicted == [None if scores == blank else label for label, scores in pairs]
    for scores in (result.scores, [list(doc.cats.values()) for doc in docs]):
        np.testing.assert_allclose(scores, expected["scores"], atol=1e-4)
    if "topics" in expected:
        assert result.topic == expected["topic"]
        for shares in (result.topics, [list(doc._.topics.values()) for doc in docs]):
            np.testing.assert_allclose(shares, expected["topics"], atol=1e-4)


@pytest.mark.parametrize("results", RESULTS)
def test_it_gives_them_through_gistline_load_and_once_saved_again(results, tmp_path):
    model = gistline.load((FOLDER / results).with_name("pipeline"))
    expected = json.loads((FOLDER / results).read_text())
    gistline.save_pipeline(model, tmp_path)
    for opened in (model, gistline.load(tmp_path)):
        scores = opened.predict(expected["texts"]).scores
        np.testing.assert_allclose(scores, expected["scores"], atol=1e-4)


def test_the_modules_that_its_wheels_import_are_there():
    for module in ("gistline.pipeline.factories", "gistline.pipeline.dense.factories"):
        assert importlib.import_module(module).registry.has("architectures", "gistline.BiLSTM.v1")


def test_a_classifier_that_was_saved_without_its_vectors_says_so():
    state = FOLDER / "vectors" / "pipeline" / "vector_textcat"
    with pytest.raises(gistline.GistlineError, match="without its word vectors"):
        spacy.blank("en").add_pipe("gistline_vector_textcat").from_disk(state)
