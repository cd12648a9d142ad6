"""What every classifier is as a spaCy component: it sets `doc.cats`, and is scored on them."""

from collections.abc import Iterable
from typing import Any, Protocol, TypeVar

import numpy as np
from spacy.training import Example

from gistline.classify.decision import Decision
from gistline.pipeline.docs import DocBatch
from gistline.pipeline.extensions import KNOWN_SHARE
from gistline.pipeline.scoring import score_cats
from gistline.pipeline.trainable import Trainable
from gistline.text.batch import Batch


class Scorer(Protocol):
    def score(self, batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        """Texts × labels scores, and the share of each text that the model can read."""
        ...

    def to_state(self) -> dict[str, Any]: ...


Model = TypeVar("Model", bound=Scorer)


class Textcat(Trainable[Model]):
    learns_labels = True

    def rebuild(self, state: dict[str, Any]) -> Model:
        raise NotImplementedError

    @property
    def decision(self) -> Decision:
        raise NotImplementedError

    @property
    def labels(self) -> tuple[str, ...]:
        return () if self._fitted is None else self.decision.labels

    def annotate(self, batch: DocBatch) -> None:
        scores, known_shares = self.fitted.score(batch)
        labels = self.labels
        for doc, row, share in zip(batch.docs, scores.tolist(), known_shares.tolist(), strict=True):
            doc.cats.update(zip(labels, row, strict=True))
            doc.user_data[KNOWN_SHARE] = share

    def score(self, examples: Iterable[Example], **options: Any) -> dict[str, Any]:
        return score_cats(list(examples), self.decision)

    def to_state(self) -> dict[str, Any]:
        return {"classifier": self._fitted and self._fitted.to_state()}

    def load_state(self, state: dict[str, Any]) -> None:
        self._fitted = state["classifier"] and self.rebuild(state["classifier"])
