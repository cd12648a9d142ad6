"""The mean word vector under logistic regression, as a spaCy component."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from spacy.language import Language

from gistline.classify.head import LinearHead, fit_head
from gistline.classify.readout import Readout
from gistline.data.dataset import Dataset
from gistline.models.vectors.lookup import Lookup
from gistline.models.vectors.settings import VectorSettings
from gistline.pipeline.dense.lookups import enough_known, learn_lookup, load_lookup, lookup_state
from gistline.pipeline.dense.textcat import DenseTextcat
from gistline.pipeline.trainable import labelled_part
from gistline.saving import require
from gistline.text.batch import Batch
from gistline.text.corpus import Corpus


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
        labelled, targets = labelled_part(corpus, dataset)
        lookup = learn_lookup(self, corpus, self.source, self.settings, self.seed)
        readings = [lookup.read(batch) for batch in labelled.batches]
        means = np.concatenate([lookup.mean_vectors(reading) for reading in readings])
        head = fit_head(means, labelled.texts, targets, enough_known(readings), self.seed)
        return MeanVectorModel(lookup, head)

    def rebuild(self, state: dict[str, Any]) -> MeanVectorModel:
        lookup, head = load_lookup(self, state["lookup"]), LinearHead.from_state(state["head"])
        require(len(head.weights) == lookup.vectors.matrix.shape[1], "weights")
        return MeanVectorModel(lookup, head)
