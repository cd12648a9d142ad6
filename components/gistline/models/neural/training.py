"""The training loop of both networks: rate schedule, early stopping and checkpoints.

An epoch's randomness and rate depend only on the seed and the curve so far, so a resumed run
ends where an unbroken one would.
"""

import hashlib
import logging
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from gistline.classify.calibration import calibrate, probabilities
from gistline.classify.classifier import Task
from gistline.classify.decision import Decision
from gistline.classify.metrics import micro_f1
from gistline.classify.readout import Readout
from gistline.classify.targets import Targets
from gistline.data.split import split
from gistline.errors import GistlineError
from gistline.models.neural.checkpoint import Progress
from gistline.models.neural.devices import current_device
from gistline.models.neural.network import Network, by_length
from gistline.models.neural.spec import CHECKPOINT_FILE, NetworkSpec, Schedule

logger = logging.getLogger("gistline")

_MOST_HELD_OUT = 2_500
# Under linear decay, the rate rises for this share of the steps.
_WARM_UP = 0.1
# Under plateau decay, the rate falls tenfold after so many epochs without a gain, so many times.
_PLATEAU_EPOCHS, _MOST_CUTS = 2, 2
# Texts are sorted by length within pools of this many batches.
_BATCHES_A_POOL = 8
_SECONDS_TO_ESTIMATE, _SECONDS_A_REPORT = 10, 120


class Examples(NamedTuple):
    """A sequence of ids for each text, and its targets."""

    sequences: Sequence[np.ndarray]
    targets: Targets

    def take(self, rows: np.ndarray) -> "Examples":
        """The examples at these places."""
        return Examples([self.sequences[row] for row in rows], self.targets.take(rows))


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

    schedule: With its epochs, batch size and rate filled in.
    origin: What the network was built from, so that another network's checkpoint is refused.
    """
    train, dev = map(Examples(sequences, task.targets).take, split_rows(task, schedule, spec.seed))
    # More epochs or patience only carry a run further.
    settings = schedule.model_dump(exclude={"epochs", "patience"})
    digest = hashlib.sha256(repr((origin, settings, spec.seed, task.dataset.labels)).encode())
    digest.update(np.concatenate(sequences).data)
    network.start_at(task.targets.base_margins())
    curve = _Trainer(network, schedule, spec).run(train, dev, digest.hexdigest())
    margins = network.margins(dev.sequences)
    return Readout.learn(margins, dev.targets, task.targets, enough_known), curve


def split_rows(task: Task, schedule: Schedule, seed: int) -> list[np.ndarray]:
    """The rows that a network trains on, and those that tell it when to stop."""
    share = min(schedule.held_out, _MOST_HELD_OUT / len(task.dataset))
    numbered = replace(task.dataset, rows=list(range(len(task.dataset))), picked=frozenset())
    sides = split(numbered, share, seed)
    if not len(sides[1]):
        raise GistlineError(
            "There are too few different texts to hold any out. Give several for each label."
        )
    return [np.array(side.rows) for side in sides]


class _Trainer:
    """Trains a network with AdamW."""

    def __init__(self, network: Network, schedule: Schedule, spec: NetworkSpec) -> None:
        self.network, self.schedule, self.spec = network.to(current_device()), schedule, spec
        self.epochs = schedule.epochs or 1
        self.optimizer = torch.optim.AdamW(
            network.parameter_groups(), weight_decay=schedule.weight_decay, fused=True
        )
        self.progress = Progress(network, self.optimizer)

    def run(self, train: Examples, dev: Examples, signature: str) -> list[dict[str, float]]:
        """Leave the network at its best epoch, and return the learning curve."""
        progress = self.progress
        checkpoint = Path(self.spec.work_dir, CHECKPOINT_FILE) if self.spec.work_dir else None
        if checkpoint and self.spec.resume:
            progress.restore(checkpoint, signature)
            logger.info("Resuming after epoch %d", len(progress.curve))
        clock = _Clock(self.epochs - len(progress.curve), train, self.network.device)
        while len(progress.curve) < self.epochs and self.schedule.patience not in progress.stalls():
            epoch = {"epoch": len(progress.curve) + 1, "learn_rate": self._rate(0.5)}
            epoch |= {"loss": self._train_epoch(train, clock)} | self._evaluate(dev)
            progress.curve.append(epoch)
            logger.info(
                "Epoch %(epoch)d: loss %(loss).3f, held-out loss %(dev_loss).3f "
                "and score %(dev_score).3f",
                epoch,
            )
            if progress.stalls()[-1] == 0:
                progress.best = self.network.weights()
            if checkpoint:
                progress.save(checkpoint, signature)
        self.network.load_weights(progress.best)
        self.network.zero_grad()
        return progress.curve

    def _train_epoch(self, train: Examples, clock: "_Clock") -> float:
        generator = np.random.default_rng([self.spec.seed % 2**32, len(self.progress.curve)])
        torch.manual_seed(int(generator.integers(2**32)))
        self.network.train()
        batches = _batches(train.sequences, self.schedule.batch_size or 1, generator)
        total = 0.0
        for step, rows in enumerate(batches):
            for group in self.optimizer.param_groups:
                group["lr"] = group["pace"] * self._rate((step + 0.5) / len(batches))
            batch = train.take(rows)
            total += self._step(batch)
            clock.tick(batch)
        return total / len(train.targets)

    def _step(self, batch: Examples) -> float:
        """One update. Long texts go through a few at a time, and their gradients add up."""
        self.optimizer.zero_grad()
        total = 0.0
        for rows in by_length(batch.sequences, self.network.ids_a_pass):
            sequences, targets = batch.take(np.array(rows))
            right = self.network.tensor(targets.dense()[:, targets.outputs].astype(np.float32))
            weights, margins = self.network.tensor(targets.loss_weights()), self.network(sequences)
            if targets.is_softmax:
                losses = cross_entropy(margins, right, reduction="none")[:, None]
            else:
                losses = binary_cross_entropy_with_logits(margins, right, reduction="none")
            loss = (weights * losses).sum()
            (loss / len(batch.targets)).backward()
            total += loss.item()
        if not np.isfinite(total):
            raise GistlineError("Training diverged: the loss is not finite. Lower learn_rate.")
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
        self.optimizer.step()
        return total

    def _rate(self, share_of_epoch: float) -> float:
        full = self.schedule.learn_rate or 0.0
        if self.schedule.decay == "linear":
            done = (len(self.progress.curve) + share_of_epoch) / self.epochs
            return full * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
        cuts = sum(stall > 0 and stall % _PLATEAU_EPOCHS == 0 for stall in self.progress.stalls())
        return full / 10 ** min(cuts, _MOST_CUTS)

    def _evaluate(self, dev: Examples) -> dict[str, float]:
        """The loss is after calibration, so that overconfidence alone does not stop training."""
        margins, targets = self.network.margins(dev.sequences), dev.targets
        scores = probabilities(margins, targets.multilabel)
        chosen = Decision(targets.labels, targets.multilabel).choose(scores)
        loss = float(calibrate([margins], targets).loss)
        return {"dev_loss": loss, "dev_score": micro_f1(chosen, targets)}


def _batches(
    sequences: Sequence[np.ndarray], size: int, generator: np.random.Generator
) -> list[np.ndarray]:
    """Random batches whose texts are of roughly one length, so that little is padding."""
    order = generator.permutation(len(sequences))
    lengths = np.array([len(sequences[row]) for row in order])
    order = order[np.lexsort((lengths, np.arange(len(order)) // (size * _BATCHES_A_POOL)))]
    starts = generator.permutation(range(0, len(order), size))
    return [order[start : start + size] for start in starts]


class _Clock:
    """Says how long training will take, from the pace of its first seconds, and again later."""

    def __init__(self, epochs: int, train: Examples, device: torch.device) -> None:
        self._left = epochs * _work(train)
        self._device = "CPU" if device.type == "cpu" else "GPU"
        self._done = 0
        self._start: float | None = None
        # A GPU spends its first seconds choosing kernels, which says little of its pace.
        self._next_report = _SECONDS_TO_ESTIMATE if device.type == "cpu" else _SECONDS_A_REPORT

    def tick(self, batch: Examples) -> None:
        self._left -= _work(batch)
        if self._start is None:  # The first step is slow, while kernels are chosen.
            self._start = time.monotonic()
            return
        self._done += _work(batch)
        elapsed = time.monotonic() - self._start
        if elapsed >= self._next_report:
            self._next_report += _SECONDS_A_REPORT
            minutes = elapsed * self._left / self._done / 60
            left = f"{minutes / 60:.1f} hours" if minutes > 90 else f"{max(minutes, 1):.0f} min"
            logger.info("Training will take about %s more on this %s", left, self._device)


def _work(examples: Examples) -> int:
    return sum(len(sequence) + 1 for sequence in examples.sequences)
