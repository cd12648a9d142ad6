"""A pipeline that the first release saved must keep its results in every later one."""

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
    assert result.predicted == expected["predicted"]
    for scores in (result.scores, [list(doc.cats.values()) for doc in docs]):
        np.testing.assert_allclose(scores, expected["scores"], atol=1e-4)
    if "topics" in expected:
        assert result.topic == expected["topic"]
        for shares in (result.topics, [list(doc._.topics.values()) for doc in docs]):
            np.testing.assert_allclose(shares, expected["topics"], atol=1e-4)
