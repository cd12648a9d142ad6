"""The classifiers over a pretrained transformer: frozen beside n-grams, or fine-tuned."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from gistline.classify.classifier import Classifier, Task
from gistline.classify.explanation import Evidence, Explanation
from gistline.classify.head import LinearHead
from gistline.classify.readout import Readout
from gistline.extras import require_extra
from gistline.models.encoder.cascade import Cascade
from gistline.models.encoder.centres import Centres, last_layers
from gistline.models.encoder.evidence import occlusion_evidence
from gistline.models.encoder.features import Features
from gistline.models.encoder.format_1 import features_of_format_1
from gistline.models.encoder.spec import EncoderSpec, TransformerSpec
from gistline.models.ngrams.model import NgramClassifier
from gistline.models.ngrams.spec import NgramSpec
from gistline.saving import require
from gistline.text.batch import Batch


@dataclass(eq=False)
class EncoderClassifier(Classifier):
    """A linear head over a transformer's vectors. Any n-grams join it as `cascade` says."""

    features: Features
    head: LinearHead
    readout: Readout
    first_stage: NgramClassifier | None = None
    cascade: Cascade = Cascade(0, 1, 0)  # noqa: RUF009  (a tuple is immutable)
    centres: Centres | None = None
    """None for a handful of texts, and in format 1. Every text is then familiar."""
    learning_curve: list[dict[str, float]] | None = None
    memory: Any = field(default=None, repr=False)
    """The `fitting.Memory` that a refit starts from. It is never saved or pickled."""
    uses_all_cores = True
    explains = True

    @classmethod
    def fit(cls, task: Task, spec: Any) -> Any:
        from gistline.models.encoder.classes import fit_named, needs_names
        from gistline.models.encoder.fitting import fit_frozen

        return (fit_named if needs_names(task, spec) else fit_frozen)(task, spec)

    @classmethod
    def out_of_fold_scores(cls, task: Task, spec: EncoderSpec) -> np.ndarray:
        from gistline.models.encoder.fitting import out_of_fold_scores

        return out_of_fold_scores(task, spec)

    def margins(self, batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        texts = batch.texts
        margins, is_answered = self._first_answers(batch)
        rows = np.flatnonzero(~is_answered)
        sequences = self.features.split([texts[row] for row in rows.tolist()])
        blocks = self._blocks(batch, rows, sequences)
        margins[rows] = self.cascade.blend(margins[rows], self._head_margins(blocks))
        # Word pieces spell anything, so only an empty text is unknown.
        known = np.ones(len(texts), np.float32)
        known[rows] = [len(ids) > 0 for ids in sequences[0]]
        if self.centres:
            known[rows] *= self.centres.familiarity(last_layers(self.features, blocks))
        return margins, known

    def vectors(self, batch: Batch) -> np.ndarray:
        return self.features.vectors(self.features.encode(batch))

    def explain(self, batch: Batch, label: str | None) -> Explanation:
        """An encoder is not linear in its words, so `bias` holds what they leave unexplained."""
        readout, decision = self.readout, self.readout.decision
        margins, known = self.margins(batch)
        scores = readout.scores(margins, known)
        if label is None:
            label = decision.leading_label(scores)
        output, sign = decision.output_of(label)
        evidence = self._evidence(batch, label) if known[0] else []
        margin = float(sign * margins[0, output])
        score = float(scores[0, decision.labels.index(label)])
        rest = margin - sum(item.weight for item in evidence)
        return Explanation(batch.texts[0], label, score, margin, rest, evidence)

    def describe(self) -> list[str]:
        ngrams = self.first_stage.describe() if self.first_stage else []
        return [f"the encoder {self.features.describe()}", *ngrams]

    def without_choices(self) -> Self:
        memory = self.memory and replace(self.memory, choice=None)
        return replace(self, first_stage=None, memory=memory)

    @property
    def runs_torch(self) -> bool:
        return any(not encoder.weights.scales for encoder, _ in self.features.sources)

    @property
    def ngrams(self) -> NgramClassifier | None:
        return self.first_stage

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"memory": None}

    def to_state(self) -> dict[str, Any]:
        return {
            "features": self.features.to_state(),
            "head": self.head.to_state(),
            "readout": self.readout.to_state(),
            "ngrams": self.first_stage and self.first_stage.to_state(),
            "cascade": self.cascade,
            "centres": self.centres and self.centres.to_state(),
        }

    @classmethod
    def from_state(cls, state: dict[str, Any], spec: EncoderSpec | TransformerSpec) -> Self:
        if "transformer" in state:
            require_extra("neural", spec.component)
            features = features_of_format_1(state, spec)
        else:
            features = Features.from_state(state["features"])
        readout = Readout.from_state(state["readout"])
        head = LinearHead.from_state(state["head"], int(np.prod(features.shape)), readout.outputs)
        ngrams = None
        if state.get("ngrams"):
            ngrams = NgramClassifier.from_state(state["ngrams"], NgramSpec())
            require(ngrams.readout.outputs == readout.outputs, "number of outputs")
        cascade = Cascade(*map(float, state.get("cascade", cls.cascade)))
        require(np.isfinite(cascade).all(), "cascade")
        centres = Centres.from_state(state["centres"], features) if state.get("centres") else None
        return cls(features, head, readout, ngrams, cascade, centres)

    def _first_answers(self, batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        """The n-grams' logits, and which texts need nothing more."""
        if not self.first_stage:
            shape = len(batch), self.readout.outputs
            return np.zeros(shape, np.float32), np.zeros(len(batch), bool)
        readout = self.first_stage.readout
        margins, shares = self.first_stage.margins(batch)
        logits = readout.tail.bend(margins)
        is_familiar = (shares > 0) & (shares >= max(readout.enough_known, readout.least_familiar))
        is_familiar &= self.cascade.is_long(batch.texts)
        return logits, is_familiar & self.cascade.is_sure(logits, readout.decision.multilabel)

    def _evidence(self, batch: Batch, label: str) -> list[Evidence]:
        """The strongest first. Where both models weigh one word, their weights are added."""
        output, sign = self.readout.decision.output_of(label)
        is_encoded = not self._first_answers(batch)[1][0]
        parts = []
        if ngrams := self.first_stage:
            # The blend takes their margins as they are, however few words they know.
            trusting = replace(ngrams, readout=replace(ngrams.readout, enough_known=0.0))
            share = self.cascade.ngram_share if is_encoded else 1
            parts.append((share, trusting.explain(batch, label).evidence))
        if is_encoded:
            words = occlusion_evidence(
                self.features, batch, lambda blocks: self._head_margins(blocks)[:, output]
            )
            parts.append((sign * self.cascade.head_share, words))
        weights: dict[tuple[str, int, int], float] = defaultdict(float)
        for share, found in parts:
            for term, start, end, weight in found:
                weights[term, start, end] += self.readout.slope * share * weight
        evidence = [Evidence(*place, weight) for place, weight in weights.items()]
        return sorted(evidence, key=lambda item: -abs(item.weight))

    def _blocks(self, batch: Batch, rows: np.ndarray, sequences: Any) -> np.ndarray:
        """The vectors of `rows`. Cross-validation scores texts that training has encoded."""
        texts, memory = [batch.texts[row] for row in rows], self.memory
        if memory and texts and all(text in memory.blocks for text in texts):
            return memory.encode(texts)[:, memory.choice.blocks]
        return self.features.blocks(sequences, batch)

    def _head_margins(self, blocks: np.ndarray) -> np.ndarray:
        # One product for each text, because BLAS rounds a row differently in another matrix.
        return self.head.margins(self.features.vectors(blocks)[:, None])[:, 0]


class TransformerClassifier(EncoderClassifier):
    """The transformer and its head are trained together, with no n-grams."""

    @classmethod
    def fit(cls, task: Task, spec: TransformerSpec) -> Self:
        spec.check_checkpoint()
        require_extra("neural", spec.component)
        from gistline.models.encoder.finetuning import fine_tune

        features, head, readout, centres, curve = fine_tune(task, spec)
        return cls(features, head, readout, centres=centres, learning_curve=curve)

    @classmethod
    def out_of_fold_scores(cls, task: Task, spec: Any) -> np.ndarray:
        return Classifier.out_of_fold_scores(task, spec)
