"""One training run of a network: what is held out, and where it is checkpointed."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from gistline.classify.classifier import Task
from gistline.classify.readout import Readout
from gistline.data.split import split
from gistline.errors import GistlineError
from gistline.models.neural.checkpoint import Checkpoint
from gistline.models.neural.network import Network
from gistline.models.neural.spec import CHECKPOINT_FILE, NetworkSpec, Schedule
from gistline.models.neural.training import Examples, Trainer

_MOST_HELD_OUT = 2_500


def train_network(
    network: Network,
    sequences: Sequence[np.ndarray],
    task: Task,
    spec: NetworkSpec,
    schedule: Schedule,
    enough_known: float,
    origin: object,
) -> tuple[Readout, list[dict[str, float]]]:
    """Train on a sequence for each labelled row. Gives the readout and the learning curve.

    origin: What the network was built from, so that another network's checkpoint is refused.
    """
    share = min(schedule.held_out, _MOST_HELD_OUT / len(sequences))
    sides = split(replace(task.dataset, rows=list(range(len(sequences)))), share, spec.seed)
    if not len(sides[1]):
        raise GistlineError(
            "There are too few different texts to hold any out. Give several for each label."
        )
    train, dev = (Examples(sequences, task.targets).take(np.array(side.rows)) for side in sides)
    checkpoint = None
    if spec.work_dir:
        # More epochs or patience only carry a run further.
        settings = schedule.model_dump(exclude={"epochs", "patience"})
        digest = hashlib.sha256(repr((origin, settings, spec.seed, task.dataset.labels)).encode())
        digest.update(np.concatenate(sequences).data)
        path = Path(spec.work_dir, CHECKPOINT_FILE)
        checkpoint = Checkpoint(path, digest.hexdigest(), spec.resume)
    network.start_at(task.targets.base_margins())
    curve = Trainer(network, schedule, spec.seed).run(train, dev, checkpoint)
    margins = network.margins(dev.sequences)
    return Readout.learn(margins, dev.targets, task.targets, enough_known), curve
