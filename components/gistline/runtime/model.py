"""A fitted classifier and topics, with the record of their training."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from gistline.classify.classifier import Classifier
from gistline.classify.decision import Decision
from gistline.data.dataset import as_texts
from gistline.errors import GistlineError
from gistline.models.topics.model import TopicModel
from gistline.native.threads import in_parallel
from gistline.runtime.prediction import Prediction, Scores, decide
from gistline.runtime.record import TrainingRecord
from gistline.runtime.spec import Spec
from gistline.text.batch import Batch
from gistline.text.corpus import Corpus, batch_rows
from gistline.text.view import Normalization

if TYPE_CHECKING:
    from gistline.models.ngrams.model import NgramClassifier


@dataclass(eq=False, repr=False)
class Model:
    """What `fit` makes and `gistline.load` opens. Threads may share one."""

    lang: str
    spec: Spec
    normalization: Normalization
    classifier: Classifier | None
    topics: TopicModel | None
    record: TrainingRecord
    meta: dict[str, Any] = field(default_factory=dict)
    """The rest of a saved pipeline's meta.json, such as its name and version."""

    @property
    def decision(self) -> Decision | None:
        """How scores become labels, if there is a classifier."""
        return self.classifier.readout.decision if self.classifier else None

    @property
    def ngrams(self) -> "NgramClassifier | None":
        """The classifier's n-gram model, if it has one."""
        return self.classifier.ngrams if self.classifier else None

    @property
    def labels(self) -> list[str]:
        """The classifier's labels, sorted."""
        return list(self.decision.labels if self.decision else ())

    @property
    def topic_names(self) -> list[str]:
        """A topic's id is its place here."""
        return list(self.topics.names if self.topics else ())

    def predict(self, texts: Iterable[Any], min_confidence: float | None = None) -> Prediction:
        """Labels and topics for `texts`, in order, on every core. See `gistline.predict`."""
        if min_confidence is not None and not 0 <= min_confidence <= 1:
            raise GistlineError(f"min_confidence is {min_confidence}. Give a score from 0 to 1.")
        decision, labels, names = self.decision, self.labels, self.topic_names
        if not (labels or names):
            raise GistlineError("This pipeline has no classifier and no topics to predict with.")
        strings = as_texts(texts)
        scores = Scores.blank(len(strings), len(labels), len(names))
        predicted: list[Any] = [None] * len(strings)
        confidence = np.full(len(strings), np.nan, np.float32)

        def finish(rows: slice) -> None:
            part = Scores(*(column[rows] for column in scores))
            self._score(strings[rows], part)
            if decision:
                predicted[rows], confidence[rows] = decide(
                    decision, part.labels, part.known_shares > 0, min_confidence
                )

        batches = batch_rows(strings, len(labels) + len(names)) if strings else []
        list((in_parallel if self._shares_cores else map)(finish, batches))
        topic = np.array([*names, None], object)[scores.leading_topics].tolist()
        return Prediction(labels, scores.labels, predicted, confidence, names, scores.topics, topic)

    def corpus(self, texts: Sequence[str], reader: Classifier | TopicModel) -> Corpus:
        """`texts` as `reader`, which is the classifier or the topics, meets them."""
        return Corpus(texts)

    @property
    def _shares_cores(self) -> bool:
        return not (self.classifier and self.classifier.uses_all_cores)

    def _score(self, texts: list[str], scores: Scores) -> None:
        batch = Batch(texts)
        if self.classifier:
            scores.labels[:], scores.known_shares[:] = self.classifier.score(batch)
        if self.topics:
            scores.topics[:], scores.leading_topics[:] = self.topics.infer(batch)
