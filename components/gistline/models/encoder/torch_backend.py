"""Runs any text encoder with torch: other architectures, on a GPU, and while fine-tuning."""

import copy
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby
from typing import Any, Self

import numpy as np
import torch

from gistline.models.encoder.pieces import Window
from gistline.models.encoder.weights import Weights
from gistline.models.neural.devices import current_device, uses_bfloat16
from gistline.models.neural.network import by_length, pad
from gistline.models.neural.spec import Precision

# What one pass may hold: little enough for a CPU's cache, and enough to keep a GPU busy.
_CPU_PIECES, _GPU_PIECES = 2_048, 16_384


class TorchBackend:
    """A model of the transformers library, on the device that spaCy was told to use."""

    def __init__(self, transformer: Any, precision: Precision) -> None:
        self.transformer = transformer.to(current_device())
        self._bfloat16 = uses_bfloat16(precision, transformer.device)
        self._on_cpu = transformer.device.type == "cpu"
        self.pieces_a_pass = _CPU_PIECES if self._on_cpu else _GPU_PIECES

    @classmethod
    def from_weights(cls, weights: Weights, precision: Precision) -> Self:
        """Build the model that the config describes, which must be one of the library's own."""
        from transformers import AutoConfig, AutoModel

        # A config can name a kernel on the hub, which the library would download and run.
        safe = {key: value for key, value in weights.config.items() if "implementation" not in key}
        config = AutoConfig.for_model(**safe)
        transformer = AutoModel.from_config(config, trust_remote_code=False, dtype=torch.float32)
        values = {name: torch.tensor(weights.floats(name)) for name in weights.arrays}
        missing = transformer.load_state_dict(values, strict=False).missing_keys
        if needed := [name for name in missing if not name.startswith("pooler.")]:
            raise ValueError(f"the weights lack {needed[0]}")
        return cls(transformer, precision)

    def pool(self, windows: Sequence[Window], layers: Sequence[int]) -> np.ndarray:
        """Windows × layers × width. The weights must be final."""
        # Padding is masked, but it changes how sums are rounded, so the CPU goes without.
        passes = (
            _equal_passes(windows, self.pieces_a_pass) if self._on_cpu else self._padded(windows)
        )
        pooled = np.zeros((len(windows), len(layers), self.transformer.config.hidden_size), "f")
        with torch.inference_mode():
            for rows in passes:
                vectors = _run(self._frozen, [windows[row] for row in rows], layers)
                pooled[rows] = vectors.cpu().numpy()
        return pooled

    def text_vectors(self, windows: Sequence[Window]) -> torch.Tensor:
        """Texts × width from the last layer, with gradients, in mixed precision."""
        passes, last = self._padded(windows), [self.transformer.config.num_hidden_layers]
        with torch.autocast(self.transformer.device.type, torch.bfloat16, self._bfloat16):
            parts = [_run(self.transformer, [windows[r] for r in rows], last) for rows in passes]
        pooled = torch.cat(parts)[:, 0]
        texts = torch.tensor([windows[row].text for rows in passes for row in rows])
        totals = pooled.new_zeros(windows[-1].text + 1, pooled.shape[1])
        return totals.index_add(0, texts.to(pooled.device), pooled)

    @cached_property
    def _frozen(self) -> Any:
        self.transformer.eval()
        return copy.deepcopy(self.transformer).bfloat16() if self._bfloat16 else self.transformer

    def _padded(self, windows: Sequence[Window]) -> list[list[int]]:
        return by_length([window.ids for window in windows], self.pieces_a_pass)


def _equal_passes(windows: Sequence[Window], pieces: int) -> list[list[int]]:
    """Groups of window numbers, longest first. Each is of one length, and near `pieces` in all."""

    def length_of(row: int) -> int:
        return len(windows[row].ids)

    passes = []
    for length, alike in groupby(
        sorted(range(len(windows)), key=length_of, reverse=True), length_of
    ):
        rows, count = list(alike), max(pieces // max(length, 1), 1)
        passes += [rows[start : start + count] for start in range(0, len(rows), count)]
    return passes


def _run(transformer: Any, windows: Sequence[Window], layers: Sequence[int]) -> torch.Tensor:
    """One pass: windows × layers × width, in float32."""
    shares = np.zeros((len(windows), max(1, *(len(window.ids) for window in windows))), np.float32)
    for padded, window in zip(shares, windows, strict=True):
        padded[: len(window.ids)] = window.shares
    device, config = transformer.device, transformer.config
    ids = torch.from_numpy(pad([window.ids for window in windows], shares.shape[1], -1)).to(device)
    mask = ids >= 0
    output = transformer(
        input_ids=ids.masked_fill(~mask, getattr(config, "pad_token_id", None) or 0),
        attention_mask=mask.long(),
        output_hidden_states=min(layers) < config.num_hidden_layers,
        return_dict=True,
    )
    states = [
        output.hidden_states[layer] if layer < config.num_hidden_layers else output[0]
        for layer in layers
    ]
    with torch.autocast(device.type, enabled=False):
        weights = torch.from_numpy(shares[:, None]).to(device)
        return torch.cat([weights @ layer.float() for layer in states], dim=1)


def named_arrays(transformer: Any) -> dict[str, np.ndarray]:
    """A model's weights, under their usual names."""
    return {name: value.numpy(force=True) for name, value in transformer.state_dict().items()}
