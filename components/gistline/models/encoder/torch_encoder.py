"""A transformer as one vector a text: the mean of its last layer over all the text's pieces.

A long text is cut into equal windows that do not overlap, so each piece is read exactly once.
"""

import copy
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np
import torch
from spacy_transformers.data_classes import HFObjects

from gistline.models.neural.devices import uses_bfloat16
from gistline.models.neural.network import by_length, pad
from gistline.models.neural.spec import Precision
from gistline.text.cleaning import clean, mend_surrogates

_WIDTH_STEP = 8
# What one pass may hold: little enough for a CPU's cache, and enough to keep a GPU busy.
_CPU_PIECES, _GPU_PIECES = 2_048, 16_384


class Encoder:
    def __init__(self, pretrained: HFObjects, window: int, precision: Precision) -> None:
        self.pretrained = pretrained
        self.transformer, self._tokenizer = pretrained.transformer, pretrained.tokenizer
        self.bfloat16 = uses_bfloat16(precision, self.transformer.device)
        self._on_cpu = self.transformer.device.type == "cpu"
        self.pieces_a_pass = _CPU_PIECES if self._on_cpu else _GPU_PIECES

        probe = self._tokenizer("a", return_special_tokens_mask=True)
        ids, plain = (
            np.array(probe["input_ids"]),
            np.flatnonzero(1 - np.array(probe["special_tokens_mask"])),
        )
        self._opening, self._closing = ids[: plain[0]], ids[plain[-1] + 1 :]
        positions = getattr(self.transformer.config, "max_position_embeddings", 0)
        longest = min(
            window, self._tokenizer.model_max_length, positions if positions > 0 else window
        )
        self._longest = longest // _WIDTH_STEP * _WIDTH_STEP
        self.room = self._longest - len(self._opening) - len(self._closing)
        """How many of a text's pieces fit in a window."""

    @property
    def width(self) -> int:
        return self.transformer.config.hidden_size

    def pieces(self, texts: Sequence[str]) -> list[np.ndarray]:
        """The word piece ids of each text, without its markup."""
        plain = [" ".join(mend_surrogates(clean(text)).split()) for text in texts]
        encoded = self._tokenizer(
            plain, add_special_tokens=False, split_special_tokens=True, verbose=False
        )
        return [np.array(ids, np.int32) for ids in encoded["input_ids"]]

    def pool(self, sequences: Sequence[np.ndarray]) -> torch.Tensor:
        """Texts × width, for training: in mixed precision, over float32 weights."""
        with torch.autocast(self.transformer.device.type, torch.bfloat16, self.bfloat16):
            return self._pool(self.transformer, sequences, fixed_widths=False)

    def embed(self, sequences: Sequence[np.ndarray]) -> np.ndarray:
        """Texts × width, once the weights are final."""
        with torch.inference_mode():
            return self._pool(self._frozen, sequences, fixed_widths=self._on_cpu).cpu().numpy()

    @cached_property
    def _frozen(self) -> Any:
        self.transformer.eval()
        return copy.deepcopy(self.transformer).bfloat16() if self.bfloat16 else self.transformer

    def _pool(
        self, transformer: Any, sequences: Sequence[np.ndarray], fixed_widths: bool
    ) -> torch.Tensor:
        counts = [max(-(-len(sequence) // self.room), 1) for sequence in sequences]
        windows = [
            np.concatenate([self._opening, part, self._closing])
            for sequence, count in zip(sequences, counts, strict=True)
            for part in np.array_split(sequence, count)
        ]
        groups = by_length(windows, self.pieces_a_pass)
        if fixed_widths:
            # Padding is masked, but it changes how sums are rounded. So that a text scores the
            # same in any company, its windows are padded to a width that is theirs alone.
            groups = [
                list(alike)
                for rows in groups
                for _, alike in groupby(rows, lambda row: _padded_width(windows[row]))
            ]
        sums = torch.cat(
            [self._sum(transformer, [windows[row] for row in rows]) for rows in groups]
        )
        owners = np.repeat(np.arange(len(sequences)), counts)
        sizes = np.bincount(owners, [len(window) for window in windows]).clip(1)
        places = torch.from_numpy(owners[np.concatenate(groups)]).to(sums.device)
        totals = sums.new_zeros(len(sequences), sums.shape[1]).index_add(0, places, sums)
        return totals / sums.new_tensor(sizes)[:, None]

    def _sum(self, transformer: Any, windows: list[np.ndarray]) -> torch.Tensor:
        padded = pad(windows, max(map(_padded_width, windows)), -1)
        ids = torch.from_numpy(padded).to(transformer.device)
        mask = ids >= 0
        ids = ids.masked_fill(~mask, self._tokenizer.pad_token_id or 0)
        states = transformer(input_ids=ids, attention_mask=mask.long()).last_hidden_state
        return states.masked_fill(~mask[:, :, None], 0).sum(dim=1, dtype=torch.float32)


def _padded_width(window: np.ndarray) -> int:
    return max(-(-len(window) // _WIDTH_STEP), 1) * _WIDTH_STEP
