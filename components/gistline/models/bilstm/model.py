"""The BiLSTM as a classifier."""

import logging
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
from thinc.api import fix_random_seed

from gistline.classify.classifier import Classifier, Task
from gistline.classify.readout import Readout
from gistline.data.atomic import atomic_file
from gistline.models.bilstm.network import BiLstm, length_limit
from gistline.models.bilstm.spec import BiLstmSpec
from gistline.models.neural.devices import current_device
from gistline.models.neural.spec import VECTORS_FILE
from gistline.models.neural.training import train_network
from gistline.models.vectors.lookup import Lookup, enough_known
from gistline.models.vectors.sources import choose_lookup
from gistline.models.vectors.table import WordVectors
from gistline.saving import pack, require, unpack
from gistline.text.batch import Batch

logger = logging.getLogger("gistline")

_EPOCHS, _LEARN_RATE = 20, 0.003
# A small corpus gets small batches, so that an epoch still has this many steps.
_STEPS_AN_EPOCH, _SMALLEST_BATCH, _LARGEST_BATCH = 100, 8, 128


@dataclass(eq=False)
class BiLstmClassifier(Classifier):
    """Word vectors, the network that reads them, and its readout."""

    lookup: Lookup
    network: BiLstm
    max_length: int
    """A longer text keeps its last words."""
    readout: Readout
    learning_curve: list[dict[str, float]] | None = None
    _has_warned: bool = field(default=False, init=False)
    uses_all_cores = True

    @classmethod
    def fit(cls, task: Task, spec: BiLstmSpec) -> Self:
        spec.check_checkpoint()
        lookup, settings = _resumable_lookup(task, spec), spec.settings
        readings = [lookup.read(batch) for batch in task.corpus.batches]
        whole = [ids for reading in readings for ids in reading.sequences()]
        limit = settings.max_length or length_limit(whole)
        fitting = np.mean([len(ids) <= limit for ids in whole])
        logger.info("Texts keep their last %d words; %.0f%% fit whole", limit, 100 * fitting)
        size = int(np.clip(len(whole) // _STEPS_AN_EPOCH, _SMALLEST_BATCH, _LARGEST_BATCH))
        schedule = settings.but(
            epochs=settings.epochs or spec.epochs or _EPOCHS,
            batch_size=settings.batch_size or size,
            learn_rate=settings.learn_rate or _LEARN_RATE,
        )
        fix_random_seed(spec.seed)
        network = BiLstm(lookup.vectors.matrix, len(task.targets.outputs), spec.model)
        sequences, origin = [ids[-limit:] for ids in whole], (spec.model, lookup.vectors.checksum)
        enough = enough_known(readings)
        readout, curve = train_network(network, sequences, task, spec, schedule, enough, origin)
        readout = readout.familiar_with(lookup.held_out_shares(task.corpus))
        return cls(lookup, network, limit, readout, curve)

    @property
    def word_vectors(self) -> WordVectors:
        return self.lookup.vectors

    def margins(self, batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        reading = self.lookup.read(batch)
        sequences = reading.sequences()
        if not self._has_warned and max(map(len, sequences)) > self.max_length:
            self._has_warned = True
            logger.warning("The BiLSTM reads only the last %d words of a text.", self.max_length)
        margins = self.network.margins([ids[-self.max_length :] for ids in sequences])
        return margins, reading.known_shares

    def to_state(self) -> dict[str, Any]:
        return {
            "lookup": self.lookup.to_state(),
            "weights": self.network.weights(),
            "max_length": self.max_length,
            "readout": self.readout.to_state(),
        }

    @classmethod
    def from_state(cls, state: dict[str, Any], spec: BiLstmSpec) -> Self:
        lookup, readout = Lookup.from_state(state["lookup"]), Readout.from_state(state["readout"])
        require(state["max_length"] > 0, "length limit")
        network = BiLstm(lookup.vectors.matrix, readout.outputs, spec.model)
        network.load_weights(state["weights"])
        return cls(lookup, network.to(current_device()), state["max_length"], readout)


def _resumable_lookup(task: Task, spec: BiLstmSpec) -> Lookup:
    """Trained vectors are kept with the checkpoint, as word2vec on threads is not reproducible."""
    kept = Path(spec.work_dir, VECTORS_FILE) if spec.work_dir and not spec.vectors else None
    if kept and spec.resume and kept.is_file():
        return unpack(kept.read_bytes(), Lookup.from_state, str(kept))
    lookup = choose_lookup(task, spec)
    if kept:
        with atomic_file(kept) as draft:
            draft.write_bytes(pack(lookup.to_state()))
    return lookup
