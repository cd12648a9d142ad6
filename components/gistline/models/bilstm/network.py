"""A bidirectional LSTM over frozen word vectors, feeding a small LSTM and the output."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from gistline.models.bilstm.spec import BiLstmShape
from gistline.models.neural.network import Network, pad

# The recipe's 16 units are a bottleneck for many labels.
_NARROWEST_TOP, _WIDEST_TOP = 16, 256


class BiLstm(Network):
    """Sequences hold rows of `table`, and a negative number for an unknown word.

    Each direction is its own LSTM with the padding at its far end, so padding never reaches a
    state that is read. Packed sequences would do the same, but lose torch's fused CPU kernel.
    """

    ids_a_pass = 65_536
    table: torch.Tensor

    def __init__(self, table: np.ndarray, outputs: int, shape: BiLstmShape) -> None:
        super().__init__()
        # One learning rate then suits vectors from any source. The extra row is for the unknown.
        standard = (table - table.mean(axis=0)) / max(float(table.std(axis=0).mean()), 1e-6)
        rows = np.vstack([standard, np.zeros_like(standard[:1])])
        self.register_buffer("table", torch.from_numpy(rows), persistent=False)
        top_width = shape.top_width or min(max(2 * outputs, _NARROWEST_TOP), _WIDEST_TOP)
        self.pooling = shape.pooling
        self.dropout = nn.Dropout(shape.dropout)
        self.onward = nn.LSTM(table.shape[1], shape.width, batch_first=True)
        self.reverse = nn.LSTM(table.shape[1], shape.width, batch_first=True)
        self.top = nn.LSTM(2 * shape.width, top_width, batch_first=True)
        self.output = nn.Linear(top_width, outputs)

    def forward(self, sequences: Sequence[np.ndarray]) -> torch.Tensor:
        sizes = np.maximum([len(sequence) for sequence in sequences], 1)
        ids = self.tensor(np.maximum(pad(sequences, sizes.max(), -1), -1))
        texts, places = (torch.arange(size, device=ids.device) for size in ids.shape)
        last = self.tensor(sizes - 1)
        mirror = texts[:, None], (last[:, None] - places).clamp(min=0)

        # One mask for all of a text's words: as good for an LSTM, and far fewer random numbers.
        words = self.table[ids]
        words = words * self.dropout(torch.ones_like(words[:, :1]))
        both = torch.cat([self.onward(words)[0], self.reverse(words[mirror])[0][mirror]], dim=2)
        states = self.top(both * self.dropout(torch.ones_like(both[:, :1])))[0]
        if self.pooling == "last":
            return self.output(states[texts, last])
        is_padding = (places > last[:, None])[:, :, None]
        return self.output(states.masked_fill(is_padding, -torch.inf).amax(dim=1))


def length_limit(sequences: Sequence[np.ndarray]) -> int:
    """The mean length plus two standard deviations, which about 95% of texts fit."""
    lengths = np.array([len(sequence) for sequence in sequences])
    return max(int(np.ceil(lengths.mean() + 2 * lengths.std())), 1)
