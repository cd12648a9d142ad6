"""The frozen encoder and the fine-tuned transformer as classifiers.

Once trained they are the same thing: a transformer's mean vector under a linear head.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from spacy.util import minibatch
from thinc.api import fix_random_seed

from gistline.classify.classifier import Classifier, Task
from gistline.classify.head import LinearHead, fit_head
from gistline.classify.readout import Readout
from gistline.models.encoder.finetuning import FineTuned, both_ends, filled
from gistline.models.encoder.pretrained import load_pretrained, pack_pretrained, unpack_pretrained
from gistline.models.encoder.spec import EncoderSpec, TransformerSpec
from gistline.models.encoder.torch_encoder import Encoder
from gistline.models.neural.run import train_network
from gistline.models.vectors.table import unit_length
from gistline.text.batch import Batch

logger = logging.getLogger("gistline")

# By language; "xx" serves all the others.
ENCODERS = {
    "en": "sentence-transformers/all-mpnet-base-v2",
    "xx": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}
TRANSFORMERS = {
    "en": "FacebookAI/roberta-base",
    "zh": "google-bert/bert-base-chinese",
    "xx": "FacebookAI/xlm-roberta-base",
}
_TEXTS_AT_ONCE = 1_000


@dataclass(eq=False)
class EncoderClassifier(Classifier):
    """A frozen transformer under logistic regression."""

    encoder: Encoder
    head: LinearHead
    readout: Readout
    unit_vectors: bool
    learning_curve: list[dict[str, float]] | None = None
    training_vectors: dict[str, np.ndarray] = field(default_factory=dict)
    """By text, so that a refit encodes only the new ones. They are never saved."""
    uses_all_cores = True

    @classmethod
    def fit(cls, task: Task, spec: Any) -> Self:
        texts = task.corpus.texts
        if isinstance(task.previous, EncoderClassifier):
            encoder, known = task.previous.encoder, task.previous.training_vectors
        else:
            encoder, known = _load_encoder(spec, ENCODERS, task.normalization.lang), {}
        distinct = dict.fromkeys(texts)
        for part in minibatch([text for text in distinct if text not in known], _TEXTS_AT_ONCE):
            known.update(zip(part, unit_length(encoder.embed(encoder.pieces(part))), strict=True))
            logger.info("Encoded %s of %s texts", f"{len(known):,}", f"{len(distinct):,}")
        vectors = np.stack([known[text] for text in texts])
        head, readout = fit_head(vectors, texts, task.targets, 1.0, spec.seed)
        return cls(encoder, head, readout, unit_vectors=True, training_vectors=known)

    def margins(self, batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        sequences = self.encoder.pieces(batch.texts)
        vectors = self.encoder.embed(sequences)
        # Word pieces spell anything, so only an empty text is unknown.
        known = np.array([len(ids) > 0 for ids in sequences], np.float32)
        return self.head.margins(unit_length(vectors) if self.unit_vectors else vectors), known

    def to_state(self) -> dict[str, Any]:
        return {
            "transformer": pack_pretrained(self.encoder.pretrained),
            "head": self.head.to_state(),
            "readout": self.readout.to_state(),
            "unit_vectors": self.unit_vectors,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any], spec: EncoderSpec | TransformerSpec) -> Self:
        pretrained, settings = unpack_pretrained(state["transformer"]), spec.settings
        encoder = Encoder(pretrained, settings.window, settings.precision)
        readout = Readout.from_state(state["readout"])
        head = LinearHead.from_state(state["head"], encoder.width, readout.outputs)
        return cls(encoder, head, readout, state["unit_vectors"])


class TransformerClassifier(EncoderClassifier):
    """The same, with the transformer and the head trained together."""

    @classmethod
    def fit(cls, task: Task, spec: TransformerSpec) -> Self:
        spec.check_checkpoint()
        encoder, settings = (
            _load_encoder(spec, TRANSFORMERS, task.normalization.lang),
            spec.settings,
        )
        whole = _pieces(encoder, task.corpus.texts)
        limit = settings.training_windows * encoder.room
        if cut := sum(len(ids) > limit for ids in whole):
            logger.warning(
                "Training reads only the two ends of texts over %d word pieces (%d of them). "
                "Prediction reads every piece.",
                limit,
                cut,
            )
        network = FineTuned(encoder, len(task.targets.outputs))
        sequences = [both_ends(ids, limit) for ids in whole]
        schedule = filled(
            settings.but(epochs=settings.epochs or spec.epochs), len(whole), encoder.width
        )
        readout, curve = train_network(network, sequences, task, spec, schedule, 1, spec.base_model)
        weights, biases = (part.numpy(force=True) for part in network.output.parameters())
        return cls(encoder, LinearHead(weights.T, biases), readout, False, curve)


def _load_encoder(spec: Any, defaults: dict[str, str], lang: str) -> Encoder:
    fix_random_seed(spec.seed)
    pretrained = load_pretrained(spec.base_model or defaults.get(lang, defaults["xx"]))
    return Encoder(pretrained, spec.settings.window, spec.settings.precision)


def _pieces(encoder: Encoder, texts: Sequence[str]) -> list[np.ndarray]:
    return [ids for part in minibatch(texts, _TEXTS_AT_ONCE) for ids in encoder.pieces(part)]
