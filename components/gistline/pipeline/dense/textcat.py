"""What the four dense classifiers share as spaCy components. Each sets `doc.cats`."""

from collections.abc import Iterable
from typing import Any, Protocol, Self, TypeVar

import numpy as np
from spacy.language import Language
from spacy.training import Example

from gistline.classify.decision import Decision
from gistline.data.dataset import Dataset
from gistline.extras import require_extra
from gistline.pipeline.docs import DocBatch
from gistline.pipeline.extensions import KNOWN_SHARE
from gistline.pipeline.scoring import score_cats
from gistline.pipeline.trainable import Trainable
from gistline.text.batch import Batch
from gistline.text.corpus import Corpus
from gistline.vectors.readout import Readout


class DenseModel(Protocol):
    @property
    def readout(self) -> Readout: ...

    def score(self, batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        """Texts × labels scores, and the share of each text that the model can read."""
        ...

    def to_state(self) -> dict[str, Any]: ...


Model = TypeVar("Model", bound=DenseModel)


class DenseTextcat(Trainable[Model]):
    reads_docs = True
    """`gistline.predict` reaches these models through `nlp.pipe`."""
    extra: str | None = "neural"
    """What must be installed to predict."""

    def __init__(self, nlp: Language, name: str, seed: int) -> None:
        super().__init__(nlp, name)
        self.seed = seed

    def rebuild(self, state: dict[str, Any]) -> Model:
        raise NotImplementedError

    @property
    def decision(self) -> Decision:
        return self.fitted.readout.decision

    @property
    def labels(self) -> tuple[str, ...]:
        return () if self._fitted is None else self.decision.labels

    def annotate(self, batch: DocBatch) -> None:
        scores, known_shares = self.fitted.score(batch)
        for doc, row, share in zip(batch.docs, scores.tolist(), known_shares.tolist(), strict=True):
            doc.cats.update(zip(self.labels, row, strict=True))
            doc.user_data[KNOWN_SHARE] = share

    def loss(self, corpus: Corpus, dataset: Dataset) -> float:
        """The mean log loss of the texts that training held out."""
        return self.fitted.readout.loss

    def score(self, examples: Iterable[Example], **options: Any) -> dict[str, Any]:
        return score_cats(list(examples), self.decision)

    def from_bytes(self, content: bytes, *, exclude: Iterable[str] = ()) -> Self:
        if self.extra:
            require_extra(self.extra, self.name)
        return super().from_bytes(content)

    def to_state(self) -> dict[str, Any]:
        return {"classifier": self._fitted and self._fitted.to_state()}

    def load_state(self, state: dict[str, Any]) -> None:
        self._fitted = state["classifier"] and self.rebuild(state["classifier"])
