"""A training run's progress, saved after each epoch so that it can be resumed exactly."""

import json
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from gistline.data.atomic import atomic_file
from gistline.errors import GistlineError
from gistline.models.neural.network import Network


@dataclass
class Progress:
    """The learning curve so far, and the best weights."""

    curve: list[dict[str, float]] = field(default_factory=list)
    """For each epoch: "epoch", "loss", "dev_loss", "dev_score" and "learn_rate"."""
    best: dict[str, np.ndarray] = field(default_factory=dict)
    """The weights after the epoch with the lowest "dev_loss"."""

    def stalls(self) -> list[int]:
        """For each epoch, how many had passed since the best one so far."""
        losses = [epoch["dev_loss"] for epoch in self.curve]
        return [end - int(np.argmin(losses[: end + 1])) for end in range(len(losses))]


@dataclass(frozen=True)
class Checkpoint:
    """A safetensors file of the network's weights, the optimizer's state and the progress."""

    path: Path
    signature: str
    """Of the data and settings. A run resumes only from a checkpoint with the same."""
    resume: bool

    def save(self, network: Network, optimizer: torch.optim.Optimizer, progress: Progress) -> None:
        """Replace the file, whole or not at all."""
        sections = {"last": network.weights(), "best": progress.best}
        for number, moments in optimizer.state_dict()["state"].items():
            sections[str(number)] = {name: value.cpu().numpy() for name, value in moments.items()}
        arrays = {
            f"{section}/{name}": array
            for section, named in sections.items()
            for name, array in named.items()
        }
        with atomic_file(self.path) as draft:
            save_file(
                arrays, draft, {"signature": self.signature, "curve": json.dumps(progress.curve)}
            )

    def restore(self, network: Network, optimizer: torch.optim.Optimizer) -> Progress:
        """Load the network and the optimizer, and give the progress."""
        notes, sections = self._read()
        if notes.get("signature") != self.signature:
            raise GistlineError(
                f"{self.path} comes from other data or settings. Repeat the first run's, "
                "or train without resuming."
            )
        network.load_weights(sections.pop("last"))
        progress = Progress(json.loads(notes["curve"]), sections.pop("best"))
        state = {
            int(number): {name: torch.tensor(array) for name, array in moments.items()}
            for number, moments in sections.items()
        }
        optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
        return progress

    def _read(self) -> tuple[dict[str, str], dict[str, dict[str, np.ndarray]]]:
        sections: dict[str, dict[str, np.ndarray]] = {}
        try:
            with safe_open(self.path, "numpy") as saved:
                for key in saved.offset_keys():
                    section, _, name = key.partition("/")
                    sections.setdefault(section, {})[name] = saved.get_tensor(key)
                return saved.metadata() or {}, sections
        except (OSError, SafetensorError) as error:
            raise GistlineError(
                f"{self.path} cannot be read ({error}). Train without resuming."
            ) from error
