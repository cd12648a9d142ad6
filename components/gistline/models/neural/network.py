"""What the training loop needs of a network, and batching by length."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch


class Network(torch.nn.Module):
    """Maps sequences of ids to texts × outputs margins."""

    ids_a_pass: int
    """How many ids, padding included, go through at once. It bounds memory."""
    output: torch.nn.Linear

    @property
    def device(self) -> torch.device:
        """Where its weights are."""
        return self.output.weight.device

    def start_at(self, base_margins: np.ndarray) -> None:
        """Spares the network the many steps that it takes to learn that most labels are rare."""
        self.output.bias.detach().copy_(torch.from_numpy(base_margins))

    def parameter_groups(self) -> list[dict[str, Any]]:
        """For the optimizer. A group's "pace" multiplies the learning rate."""
        return [{"params": list(self.parameters()), "pace": 1.0}]

    def margins(self, sequences: Sequence[np.ndarray]) -> np.ndarray:
        """`forward` for any number of sequences, without dropout or gradients."""
        self.eval()
        groups = by_length(sequences, self.ids_a_pass)
        with torch.no_grad():
            parts = [self([sequences[row] for row in rows]) for rows in groups]
        return torch.cat(parts).float().cpu().numpy()[np.argsort(np.concatenate(groups))]

    def weights(self) -> dict[str, np.ndarray]:
        """A copy of the weights, by name."""
        return {name: value.cpu().numpy().copy() for name, value in self.state_dict().items()}

    def load_weights(self, weights: dict[str, np.ndarray]) -> None:
        """The reverse of `weights`."""
        self.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})

    def tensor(self, array: np.ndarray) -> torch.Tensor:
        """`array` on the network's device."""
        return torch.from_numpy(array).to(self.device)


def by_length(sequences: Sequence[np.ndarray], budget: int) -> list[list[int]]:
    """Groups of positions, shortest first, that each pad to at most `budget` ids if they can."""
    groups: list[list[int]] = []
    for row in sorted(range(len(sequences)), key=lambda row: len(sequences[row])):
        if not groups or (len(groups[-1]) + 1) * max(len(sequences[row]), 1) > budget:
            groups.append([])
        groups[-1].append(row)
    return groups


def pad(sequences: Sequence[np.ndarray], width: int, filler: int) -> np.ndarray:
    """Sequences × `width`, with `filler` after the end of each."""
    padded = np.full((len(sequences), width), filler, np.int64)
    for row, sequence in zip(padded, sequences, strict=True):
        row[: len(sequence)] = sequence
    return padded
