"""The BiLSTM as a spaCy component."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from spacy.language import Language
from thinc.api import fix_random_seed

from gistline.classify.readout import Readout
from gistline.data.atomic import atomic_file
from gistline.data.dataset import Dataset
from gistline.extras import require_extra
from gistline.models.neural.settings import BiLstmSettings
from gistline.models.vectors.lookup import Lookup
from gistline.models.vectors.settings import VectorSettings
from gistline.models.vectors.table import WordVectors
from gistline.pipeline.dense.lookups import enough_known, learn_lookup, load_lookup, lookup_state
from gistline.pipeline.dense.runs import VECTORS_FILE, Run
from gistline.pipeline.dense.textcat import DenseTextcat
from gistline.pipeline.dense.vocab import set_vectors
from gistline.pipeline.trainable import labelled_part
from gistline.saving import pack, require, unpack
from gistline.text.batch import Batch
from gistline.text.corpus import Corpus

if TYPE_CHECKING:
    from gistline.models.bilstm.network import BiLstm

logger = logging.getLogger("gistline")

Architecture = Callable[[np.ndarray, int], "BiLstm"]
"""Builds a network from the vector table and the number of outputs."""

_EPOCHS, _LEARN_RATE = 20, 0.003
# A small corpus gets small batches, so that an epoch still has this many steps.
_STEPS_AN_EPOCH, _SMALLEST_BATCH, _LARGEST_BATCH = 100, 8, 128


@dataclass
class BiLstmModel:
    lookup: Lookup
    network: "BiLstm"
    max_length: int
    """A longer text keeps its last words."""
    readout: Readout
    _has_warned: bool = field(default=False, init=False)

    def score(self, batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        reading = self.lookup.read(batch)
        sequences = reading.sequences()
        if not self._has_warned and max(map(len, sequences)) > self.max_length:
            self._has_warned = True
            logger.warning("The BiLSTM reads only the last %d words of a text.", self.max_length)
        margins = self.network.margins([ids[-self.max_length :] for ids in sequences])
        return self.readout.scores(margins, reading.known_shares), reading.known_shares

    def to_state(self) -> dict[str, Any]:
        return {
            "lookup": lookup_state(self.lookup),
            "weights": self.network.weights(),
            "max_length": self.max_length,
            "readout": self.readout.to_state(),
        }


class BiLstmTextcat(DenseTextcat[BiLstmModel]):
    def __init__(
        self,
        nlp: Language,
        name: str,
        architecture: Architecture,
        source: str | None,
        word2vec: VectorSettings,
        settings: BiLstmSettings,
        run: Run,
    ) -> None:
        super().__init__(nlp, name, run.seed)
        self.architecture, self.settings, self.run = architecture, settings, run
        self.source, self.word2vec = source, word2vec

    def learn(self, corpus: Corpus, dataset: Dataset) -> BiLstmModel:
        require_extra("neural", "The BiLSTM")
        from gistline.models.bilstm.network import length_limit

        self.run.check()
        labelled, targets = labelled_part(corpus, dataset)
        lookup = self._lookup(corpus)
        readings = [lookup.read(batch) for batch in labelled.batches]
        whole = [ids for reading in readings for ids in reading.sequences()]
        limit = self.settings.max_length or length_limit(whole)
        fitting = np.mean([len(ids) <= limit for ids in whole])
        logger.info("Texts keep their last %d words; %.0f%% fit whole", limit, 100 * fitting)

        fix_random_seed(self.seed)
        network = self.architecture(lookup.vectors.matrix, len(targets.outputs))
        readout = self.run.train(
            self.nlp,
            network,
            [ids[-limit:] for ids in whole],
            dataset,
            targets,
            self._schedule(len(targets)),
            enough_known(readings),
            origin=(repr(network), network.pooling, lookup.vectors.checksum),
        )
        return BiLstmModel(lookup, network, limit, readout)

    def rebuild(self, state: dict[str, Any]) -> BiLstmModel:
        from gistline.models.neural.devices import current_device

        lookup, readout = load_lookup(self, state["lookup"]), Readout.from_state(state["readout"])
        require(state["max_length"] > 0, "length limit")
        network = self.architecture(lookup.vectors.matrix, readout.outputs)
        network.load_weights(state["weights"])
        return BiLstmModel(lookup, network.to(current_device()), state["max_length"], readout)

    def _lookup(self, corpus: Corpus) -> Lookup:
        """Vectors trained here are kept beside the checkpoint, as threads never repeat them."""
        kept = self.run.work_dir / VECTORS_FILE if self.run.work_dir and not self.source else None
        if kept and self.run.resume and kept.is_file():
            saved = unpack(kept.read_bytes(), lambda state: WordVectors(**state), str(kept))
            set_vectors(self.nlp, saved)
        lookup = learn_lookup(self, corpus, self.source, self.word2vec, self.seed)
        if kept and not self.run.resume:
            with atomic_file(kept) as draft:
                vectors = lookup.vectors
                draft.write_bytes(pack({"words": vectors.words, "matrix": vectors.matrix}))
        return lookup

    def _schedule(self, texts: int) -> BiLstmSettings:
        size = int(np.clip(texts // _STEPS_AN_EPOCH, _SMALLEST_BATCH, _LARGEST_BATCH))
        return self.settings.but(
            epochs=self.settings.epochs or _EPOCHS,
            batch_size=self.settings.batch_size or size,
            learn_rate=self.settings.learn_rate or _LEARN_RATE,
        )
