"""A fitted classifier and topics, with the record of their training."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from gistline.classify.classifier import Classifier
from gistline.classify.decision import Decision
from gistline.classify.precision import CutOff
from gistline.data.dataset import as_texts
from gistline.errors import GistlineError
from gistline.models.topics.model import TopicModel
from gistline.native.threads import in_parallel, thread_count
from gistline.runtime.prediction import Answers, Policy, Prediction, Scores, prediction_of
from gistline.runtime.record import TrainingRecord
from gistline.runtime.spec import Spec
from gistline.text.batch import Batch
from gistline.text.corpus import Corpus, batch_rows
from gistline.text.view import Normalization

if TYPE_CHECKING:
    from gistline.models.ngrams.model import NgramClassifier

_WARM_UP_TEXT = "It isn't ready: mail a@example.com. Café 你好 สวัสดี"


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

    def cut_off(self, precision: float) -> CutOff | None:
        """The score from which held-out labels were that often right, and what it kept of them.

        None if no score is high enough, or if the model has no held-out scores.
        """
        curve = self.classifier and self.classifier.readout.precisions
        return curve.cut_off(precision) if curve else None

    def predict(
        self,
        texts: Iterable[Any],
        min_confidence: float | None = None,
        precision: float | None = None,
    ) -> Prediction:
        """Labels and topics for `texts`, in order, on every core. See `gistline.predict`."""
        labels, names = self.labels, self.topic_names
        if not (labels or names):
            raise GistlineError("This pipeline has no classifier and no topics to predict with.")
        policy, strings = self.policy(min_confidence, precision), as_texts(texts)
        scores = Scores.blank(len(strings), len(labels), len(names))
        answers = Answers.blank(len(strings))

        def finish(rows: slice) -> None:
            part = Scores(*(column[rows] for column in scores))
            self._score(strings[rows], part)
            if policy:
                decided: Any = policy.decide(strings[rows], part.labels, part.familiarity)
                for column, values in zip(answers, decided, strict=True):
                    column[rows] = values  # type: ignore[index]

        batches = batch_rows(strings, len(labels) + len(names)) if strings else []
        list((in_parallel if self.is_quick else map)(finish, batches))
        return prediction_of(policy, scores, answers, names)

    def warm_up(self) -> None:
        """Compile or load every kernel and dictionary, so that no later call waits for one."""
        texts = [_WARM_UP_TEXT, " ".join(self.labels + self.topic_names)]
        self.predict(texts)
        if self.classifier and self.classifier.explains:
            for text in texts:
                self.classifier.explain(self.corpus([text], self.classifier).batches[0], None)
        thread_count()  # Its first call imports joblib.

    def corpus(self, texts: Sequence[str], reader: Classifier | TopicModel) -> Corpus:
        """`texts` as `reader`, which is the classifier or the topics, meets them."""
        return Corpus(texts)

    @property
    def is_quick(self) -> bool:
        """Whether it runs only Gistline's kernels, so that threads can share out its batches."""
        has_clusters = self.topics and self.topics.clusters  # An encoder uses every core itself.
        return not (has_clusters or (self.classifier and self.classifier.uses_all_cores))

    def policy(
        self, min_confidence: float | None = None, precision: float | None = None
    ) -> Policy | None:
        """When `predict` answers, given these options. None without a classifier."""
        if min_confidence is not None and not 0 <= min_confidence <= 1:
            raise GistlineError(f"min_confidence is {min_confidence}. Give a score from 0 to 1.")
        if precision is not None:
            if min_confidence is not None:
                raise GistlineError("Give --precision or --min-confidence, but not both.")
            min_confidence = self._required_cut_off(precision)
        least = self.classifier.readout.least_familiar if self.classifier else 0.0
        decision = self.decision
        return Policy(decision, least, min_confidence, precision is not None) if decision else None

    def _required_cut_off(self, precision: float) -> float:
        if not 0 < precision < 1:
            raise GistlineError(
                f"The precision is {precision}. Give a share below 1, such as 0.95."
            )
        if cut_off := self.cut_off(precision):
            return cut_off.score
        if not (curve := self.classifier and self.classifier.readout.precisions):
            raise GistlineError(
                "--precision needs a classifier's scores on held-out labelled texts, and this "
                "pipeline has none saved. Retrain it with labels, or use --min-confidence."
            )
        best = int(100 * curve.assured.max(initial=0)) / 100
        raise GistlineError(
            f"A precision of {precision} cannot be reached. The most that this model's held-out "
            f"scores support is {best}. Ask for that, or label more texts (gistline suggest)."
        )

    def _score(self, texts: list[str], scores: Scores) -> None:
        batch = Batch(texts)
        if self.classifier:
            scores.labels[:], scores.familiarity[:] = self.classifier.score(batch)
        if self.topics:
            scores.topics[:], scores.leading_topics[:] = self.topics.infer(batch)
