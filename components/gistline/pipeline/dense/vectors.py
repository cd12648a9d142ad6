"""The mean word vector under logistic regression, and where a component's vectors come from."""

import logging
from dataclasses import dataclass
from typing import Any

import numpy as np
from spacy.language import Language

from gistline.classify.familiarity import enough_share
from gistline.data.dataset import Dataset
from gistline.errors import GistlineError
from gistline.pipeline.component import Component
from gistline.pipeline.dense.textcat import DenseTextcat
from gistline.pipeline.dense.vocab import get_vectors, open_vectors, set_vectors
from gistline.pipeline.stopword_filter import wording_before
from gistline.pipeline.trainable import labelled_part
from gistline.saving import require
from gistline.text.batch import Batch
from gistline.text.corpus import Corpus
from gistline.text.view import View
from gistline.vectors.head import LinearHead, fit_head
from gistline.vectors.lookup import Lookup, Reading
from gistline.vectors.readout import Readout
from gistline.vectors.settings import VectorSettings
from gistline.vectors.word2vec import train_word2vec

logger = logging.getLogger("gistline")

_POOR_COVERAGE = 0.5


@dataclass(frozen=True)
class MeanVectorModel:
    lookup: Lookup
    head: LinearHead

    @property
    def readout(self) -> Readout:
        return self.head.readout

    def score(self, batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        reading = self.lookup.read(batch)
        means = self.lookup.mean_vectors(reading)
        return self.head.scores(means, reading.known_shares), reading.known_shares

    def to_state(self) -> dict[str, Any]:
        return {"lookup": lookup_state(self.lookup), "head": self.head.to_state()}


class VectorTextcat(DenseTextcat[MeanVectorModel]):
    extra = None

    def __init__(
        self, nlp: Language, name: str, source: str | None, settings: VectorSettings, seed: int
    ) -> None:
        super().__init__(nlp, name, seed)
        self.source, self.settings = source, settings

    def learn(self, corpus: Corpus, dataset: Dataset) -> MeanVectorModel:
        labelled, truth = labelled_part(corpus, dataset)
        lookup = learn_lookup(self, corpus, self.source, self.settings, self.seed)
        readings = [lookup.read(batch) for batch in labelled.batches]
        means = np.concatenate([lookup.mean_vectors(reading) for reading in readings])
        head = fit_head(means, labelled.texts, truth, enough_known(readings), self.seed)
        return MeanVectorModel(lookup, head)

    def rebuild(self, state: dict[str, Any]) -> MeanVectorModel:
        lookup, head = load_lookup(self, state["lookup"]), LinearHead.from_state(state["head"])
        require(len(head.weights) == lookup.vectors.matrix.shape[1], "weights")
        return MeanVectorModel(lookup, head)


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
