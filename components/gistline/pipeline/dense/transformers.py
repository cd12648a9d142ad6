"""The frozen encoder and the fine-tuned transformer as spaCy components.

Once trained they are the same thing: a transformer's mean vector under a linear head.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from spacy.language import Language
from spacy.util import minibatch
from thinc.api import fix_random_seed

from gistline.classify.head import LinearHead, fit_head
from gistline.classify.readout import Readout
from gistline.data.dataset import Dataset
from gistline.extras import require_extra
from gistline.models.neural.settings import EncoderSettings, TransformerSettings
from gistline.models.vectors.table import unit_length
from gistline.pipeline.dense.runs import Run
from gistline.pipeline.dense.textcat import DenseTextcat
from gistline.pipeline.trainable import labelled_part
from gistline.saving import require
from gistline.text.batch import Batch
from gistline.text.corpus import Corpus

if TYPE_CHECKING:
    from gistline.models.encoder.torch_encoder import Encoder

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


@dataclass(frozen=True)
class EncoderModel:
    encoder: "Encoder"
    head: LinearHead
    unit_vectors: bool

    @property
    def readout(self) -> Readout:
        return self.head.readout

    def score(self, batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        sequences = self.encoder.pieces(batch.texts)
        vectors = self.encoder.embed(sequences)
        if self.unit_vectors:
            vectors = unit_length(vectors)
        # Word pieces spell anything, so only an empty text is unknown.
        known = np.array([len(ids) > 0 for ids in sequences], np.float32)
        return self.head.scores(vectors, known), known

    def to_state(self) -> dict[str, Any]:
        from gistline.models.encoder.pretrained import pack_pretrained

        return {
            "transformer": pack_pretrained(self.encoder.pretrained),
            "head": self.head.to_state(),
            "unit_vectors": self.unit_vectors,
        }


class _PretrainedTextcat(DenseTextcat[EncoderModel]):
    base_model: str
    settings: EncoderSettings | TransformerSettings

    def rebuild(self, state: dict[str, Any]) -> EncoderModel:
        from gistline.models.encoder.pretrained import unpack_pretrained
        from gistline.models.encoder.torch_encoder import Encoder

        pretrained = unpack_pretrained(state["transformer"])
        encoder = Encoder(pretrained, self.settings.window, self.settings.precision)
        head = LinearHead.from_state(state["head"])
        require(len(head.weights) == encoder.width, "weights")
        return EncoderModel(encoder, head, state["unit_vectors"])

    def _load_encoder(self) -> "Encoder":
        require_extra("neural", self.name)
        from gistline.models.encoder.pretrained import load_pretrained
        from gistline.models.encoder.torch_encoder import Encoder

        fix_random_seed(self.seed)
        pretrained = load_pretrained(self.base_model)
        return Encoder(pretrained, self.settings.window, self.settings.precision)


class EncoderTextcat(_PretrainedTextcat):
    def __init__(
        self, nlp: Language, name: str, base_model: str | None, settings: EncoderSettings, seed: int
    ) -> None:
        super().__init__(nlp, name, seed)
        self.base_model = base_model or ENCODERS.get(str(nlp.lang), ENCODERS["xx"])
        self.settings = settings

    def learn(self, corpus: Corpus, dataset: Dataset) -> EncoderModel:
        labelled, targets = labelled_part(corpus, dataset)
        encoder = self._load_encoder()
        parts = []
        for sequences in minibatch(_pieces(encoder, labelled.texts), _TEXTS_AT_ONCE):
            parts.append(unit_length(encoder.embed(sequences)))
            logger.info("Encoded %s of %s texts", f"{sum(map(len, parts)):,}", f"{len(targets):,}")
        head = fit_head(np.concatenate(parts), labelled.texts, targets, 1.0, self.seed)
        return EncoderModel(encoder, head, unit_vectors=True)


class TransformerTextcat(_PretrainedTextcat):
    settings: TransformerSettings

    def __init__(
        self,
        nlp: Language,
        name: str,
        base_model: str | None,
        settings: TransformerSettings,
        run: Run,
    ) -> None:
        super().__init__(nlp, name, run.seed)
        self.base_model = base_model or TRANSFORMERS.get(str(nlp.lang), TRANSFORMERS["xx"])
        self.settings, self.run = settings, run

    def learn(self, corpus: Corpus, dataset: Dataset) -> EncoderModel:
        self.run.check()
        labelled, targets = labelled_part(corpus, dataset)
        encoder = self._load_encoder()
        from gistline.models.encoder.finetuning import FineTuned, both_ends, filled

        whole = _pieces(encoder, labelled.texts)
        limit = self.settings.training_windows * encoder.room
        if cut := sum(len(ids) > limit for ids in whole):
            logger.warning(
                "Training reads only the two ends of texts over %d word pieces (%d of them). "
                "Prediction reads every piece.",
                limit,
                cut,
            )
        network = FineTuned(encoder, len(targets.outputs))
        readout = self.run.train(
            self.nlp,
            network,
            [both_ends(ids, limit) for ids in whole],
            dataset,
            targets,
            filled(self.settings, len(targets), encoder.width),
            enough_known=1.0,
            origin=self.base_model,
        )
        weights, biases = (part.numpy(force=True) for part in network.output.parameters())
        return EncoderModel(encoder, LinearHead(weights.T, biases, readout), unit_vectors=False)


def _pieces(encoder: "Encoder", texts: Sequence[str]) -> list[np.ndarray]:
    return [ids for part in minibatch(texts, _TEXTS_AT_ONCE) for ids in encoder.pieces(part)]
