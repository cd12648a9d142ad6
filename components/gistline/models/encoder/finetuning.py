"""A transformer under a linear layer, trained end to end."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import nn

from gistline.models.encoder.spec import TransformerSettings
from gistline.models.encoder.torch_encoder import Encoder
from gistline.models.neural.network import Network

_BASE_WIDTH, _BASE_RATE = 768, 2e-5
_OUTPUT_PACE = 20.0  # The output starts from nothing, so it must learn faster than the rest.
_USUAL_EPOCHS, _MOST_EPOCHS, _FEWEST_STEPS = 3, 20, 300


class FineTuned(Network):
    def __init__(self, encoder: Encoder, outputs: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.ids_a_pass = encoder.pieces_a_pass
        self.transformer = encoder.transformer
        self.dropout = nn.Dropout(0.1)
        self.output = nn.Linear(encoder.width, outputs)

    def forward(self, sequences: Sequence[np.ndarray]) -> torch.Tensor:
        return self.output(self.dropout(self.encoder.pool(sequences)))

    def parameter_groups(self) -> list[dict[str, Any]]:
        return [
            {"params": list(self.transformer.parameters()), "pace": 1.0},
            {"params": list(self.output.parameters()), "pace": _OUTPUT_PACE},
        ]


def filled(settings: TransformerSettings, texts: int, width: int) -> TransformerSettings:
    """Small corpora get more epochs, and narrow models a higher rate."""
    batch_size = settings.batch_size or (32 if texts >= 2_000 else 16)
    epochs = int(np.clip(_FEWEST_STEPS * batch_size // texts, _USUAL_EPOCHS, _MOST_EPOCHS))
    rate = min(_BASE_RATE * (_BASE_WIDTH / width) ** 2, 3e-4)
    return settings.but(
        batch_size=batch_size,
        epochs=settings.epochs or epochs,
        learn_rate=settings.learn_rate or rate,
    )


def both_ends(sequence: np.ndarray, limit: int) -> np.ndarray:
    """At most `limit` pieces: the opening and the close, where a text usually makes its point."""
    if len(sequence) <= limit:
        return sequence
    return np.concatenate([sequence[: limit // 2], sequence[limit // 2 - limit :]])
