"""Where a component's word vectors come from, in training and on loading."""

import logging
from typing import Any

import numpy as np

from gistline.classify.familiarity import enough_share
from gistline.errors import GistlineError
from gistline.models.vectors.lookup import Lookup, Reading
from gistline.models.vectors.settings import VectorSettings
from gistline.models.vectors.word2vec import train_word2vec
from gistline.pipeline.component import Component
from gistline.pipeline.dense.vocab import get_vectors, open_vectors, set_vectors
from gistline.pipeline.stopword_filter import wording_before
from gistline.text.corpus import Corpus
from gistline.text.view import View

logger = logging.getLogger("gistline")

_POOR_COVERAGE = 0.5


def learn_lookup(
    component: Component, corpus: Corpus, source: str | None, settings: VectorSettings, seed: int
) -> Lookup:
    """With the vectors of `source`, or else the pipeline's own, or else new ones from `corpus`."""
    nlp, wording = component.nlp, wording_before(component)
    vectors = None if source else get_vectors(nlp.vocab)
    if vectors is None:
        vectors = (
            open_vectors(source, settings.max_words)
            if source
            else train_word2vec(corpus, wording, settings, seed)
        )
        set_vectors(nlp, vectors)
    return Lookup(vectors, settings.view(wording))


def enough_known(readings: list[Reading]) -> float:
    """The share of known words that marks an ordinary text. Refuses vectors that fit none."""
    shares = np.concatenate([reading.known_shares for reading in readings])
    if not shares.any():
        raise GistlineError("No word of the texts has a vector. Give vectors of their language.")
    if shares.mean() < _POOR_COVERAGE:
        logger.warning("Only %.0f%% of the texts' words have a vector.", 100 * shares.mean())
    return max(enough_share(shares), 1e-3)


def lookup_state(lookup: Lookup) -> dict[str, Any]:
    """The vectors themselves are saved once, with the vocabulary."""
    return {"view": lookup.view.to_json(), "checksum": lookup.vectors.checksum}


def load_lookup(component: Component, state: dict[str, Any]) -> Lookup:
    vectors = get_vectors(component.nlp.vocab)
    if vectors is None or vectors.checksum != state["checksum"]:
        raise ValueError("the pipeline's word vectors are not those that it was trained with")
    return Lookup(vectors, View.from_json(state["view"]))
