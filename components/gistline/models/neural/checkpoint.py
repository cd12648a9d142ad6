"""A training run's progress, saved after each epoch so that it can be resumed exactly."""

import json
from collections import defaultdict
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
    """Everything that training changes. A checkpoint is this, as a safetensors file."""

    network: Network
    optimizer: torch.optim.Optimizer
    curve: list[dict[str, float]] = field(default_factory=list)
    """For each epoch: "epoch", "loss", "dev_loss", "dev_score" and "learn_rate"."""
    best: dict[str, np.ndarray] = field(default_factory=dict)
    """The weights after the epoch with the lowest "dev_loss"."""

    def stalls(self) -> list[int]:
        """For each epoch, how many had passed since the best one so far."""
        losses = [epoch["dev_loss"] for epoch in self.curve]
        return [end - int(np.argmin(losses[: end + 1])) for end in range(len(losses))]

    def save(self, path: Path, signature: str) -> None:
        """Replace the checkpoint, whole or not at all. `signature` stands for data and settings."""
        arrays = {f"last/{name}": array for name, array in self.network.weights().items()}
        arrays |= {f"best/{name}": array for name, array in self.best.items()}
        for number, moments in self.optimizer.state_dict()["state"].items():
            arrays |= {f"{number}/{name}": value.cpu().numpy() for name, value in moments.items()}
        with atomic_file(path) as draft:
            save_file(arrays, draft, {"signature": signature, "curve": json.dumps(self.curve)})

    def restore(self, path: Path, signature: str) -> None:
        """Go on from a checkpoint, if it was saved with the same `signature`."""
        sections: dict[str, dict[str, np.ndarray]] = defaultdict(dict)
        try:
            with safe_open(path, "numpy") as saved:
                notes = saved.metadata() or {}
                for key in saved.offset_keys():
                    section, _, name = key.partition("/")
                    sections[section][name] = saved.get_tensor(key)
        except (OSError, SafetensorError) as error:
            message = f"{path} cannot be read ({error}). Train without resuming."
            raise GistlineError(message) from error
        if notes.get("signature") != signature:
            raise GistlineError(
                f"{path} comes from other data or settings. Repeat the first run's, "
                "or train without resuming."
            )
        self.network.load_weights(sections.pop("last"))
        self.curve, self.best = json.loads(notes["curve"]), sections.pop("best")
        state = {
            int(number): {name: torch.tensor(array) for name, array in moments.items()}
            for number, moments in sections.items()
        }
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": state})
