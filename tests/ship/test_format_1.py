"""A pipeline that the first release saved must keep its results in every later one."""

import json
from pathlib import Path

import numpy as np
import spacy

import gistline

FOLDER = Path(__file__).with_name("format_1")


def test_a_pipeline_of_format_1_opens_and_gives_its_recorded_results():
    nlp = spacy.load(FOLDER / "pipeline")
    expected = json.loads((FOLDER / "expected.json").read_text())
    result = gistline.predict(nlp, expected["texts"])
    assert (result.predicted, result.topic) == (expected["predicted"], expected["topic"])
    np.testing.assert_allclose(result.scores, expected["scores"], atol=1e-4)
    np.testing.assert_allclose(result.topics, expected["topics"], atol=1e-4)
    cats = [list(doc.cats.values()) for doc in nlp.pipe(expected["texts"])]
    np.testing.assert_allclose(cats, expected["scores"], atol=1e-4)
