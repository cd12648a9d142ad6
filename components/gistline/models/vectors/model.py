"""The mean of a text's word vectors, under logistic regression."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from gistline.classify.classifier import Classifier, Task
from gistline.classify.head import LinearHead, fit_head
from gistline.classify.readout import Readout
from gistline.models.vectors.lookup import Lookup, enough_known
from gistline.models.vectors.sources import choose_lookup
from gistline.models.vectors.spec import VectorSpec
from gistline.models.vectors.table import WordVectors
from gistline.text.batch import Batch


@dataclass(frozen=True, eq=False)
class VectorClassifier(Classifier):
    """Word vectors, the head over their mean, and its readout."""

    lookup: Lookup
    head: LinearHead
    readout: Readout

    @classmethod
    def fit(cls, task: Task, spec: VectorSpec) -> Self:
        previous, texts = task.previous, task.corpus.texts
        lookup = previous.lookup if isinstance(previous, cls) else choose_lookup(task, spec)
        readings = [lookup.read(batch) for batch in task.corpus.batches]
        means = np.concatenate([lookup.mean_vectors(reading) for reading in readings])
        head, readout = fit_head(means, texts, task.targets, enough_known(readings), spec.seed)
        return cls(lookup, head, readout.familiar_with(lookup.held_out_shares(task.corpus)))

    def without_choices(self) -> Self:
        return self  # A refit takes only the word vectors, which never saw a label.

    @property
    def word_vectors(self) -> WordVectors:
        return self.lookup.vectors

    def margins(self, batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        reading = self.lookup.read(batch)
        return self.head.margins(self.lookup.mean_vectors(reading)), reading.known_shares

    def to_state(self) -> dict[str, Any]:
        return {name: part.to_state() for name, part in vars(self).items()}

    @classmethod
    def from_state(cls, state: dict[str, Any], spec: VectorSpec) -> Self:
        lookup, readout = Lookup.from_state(state["lookup"]), Readout.from_state(state["readout"])
        width = lookup.vectors.matrix.shape[1]
        return cls(lookup, LinearHead.from_state(state["head"], width, readout.outputs), readout)
