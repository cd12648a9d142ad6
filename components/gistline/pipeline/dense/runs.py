"""One training run of a component's network: what is held out, and where it is checkpointed."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from spacy.language import Language

from gistline.classify.readout import Readout
from gistline.classify.targets import Targets
from gistline.data.dataset import Dataset
from gistline.data.split import split
from gistline.errors import GistlineError
from gistline.models.neural.settings import Schedule
from gistline.pipeline.summary import summary_of

if TYPE_CHECKING:
    from gistline.models.neural.network import Network

CHECKPOINT_FILE = "checkpoint.safetensors"
VECTORS_FILE = "vectors.zip"
_MOST_HELD_OUT = 2_500


class Run:
    def __init__(self, work_dir: str | None, resume: bool, seed: int) -> None:
        self.work_dir = Path(work_dir) if work_dir else None
        self.resume, self.seed = resume, seed

    def check(self) -> None:
        """Call it before any slow step."""
        if self.resume and not (self.work_dir and (self.work_dir / CHECKPOINT_FILE).is_file()):
            place = f"in {self.work_dir}" if self.work_dir else "without a work_dir"
            raise GistlineError(f"There is no checkpoint {place}. Train without resuming.")

    def train(
        self,
        nlp: Language,
        network: "Network",
        sequences: Sequence[np.ndarray],
        dataset: Dataset,
        targets: Targets,
        schedule: Schedule,
        enough_known: float,
        origin: object,
    ) -> Readout:
        """Train on a sequence for each labelled row. `origin` tells one network from another."""
        from gistline.models.neural.checkpoint import Checkpoint
        from gistline.models.neural.training import Examples, Trainer

        whole = Examples(sequences, targets)
        train, dev = map(whole.take, self._split(dataset.labelled(), schedule.held_out))
        checkpoint = None
        if self.work_dir:
            # More epochs or patience only carry a run further.
            settings = schedule.model_dump(exclude={"epochs", "patience"})
            digest = hashlib.sha256(repr((origin, settings, self.seed, dataset.labels)).encode())
            digest.update(np.concatenate(sequences).data)
            checkpoint = Checkpoint(
                self.work_dir / CHECKPOINT_FILE, digest.hexdigest(), self.resume
            )
        network.start_at(targets.base_margins())
        curve = Trainer(network, schedule, self.seed).run(train, dev, checkpoint)
        nlp.meta["gistline"] = summary_of(nlp) | {"learning_curve": curve}
        return Readout.learn(network.margins(dev.sequences), dev.targets, targets, enough_known)

    def _split(self, labelled: Dataset, share: float) -> tuple[np.ndarray, np.ndarray]:
        labelled.rows = list(range(len(labelled)))
        train, dev = split(labelled, min(share, _MOST_HELD_OUT / len(labelled)), self.seed)
        if not len(dev):
            raise GistlineError(
                "There are too few different texts to hold any out. Give several for each label."
            )
        return np.array(train.rows), np.array(dev.rows)


def discard_checkpoints(work_dir: Path) -> None:
    """By name, in case the user keeps anything else there."""
    for name in (CHECKPOINT_FILE, VECTORS_FILE):
        (work_dir / name).unlink(missing_ok=True)
    with suppress(OSError):
        work_dir.rmdir()
