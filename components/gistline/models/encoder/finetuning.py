"""A transformer under a linear layer, trained end to end."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from thinc.api import fix_random_seed
from torch import nn

from gistline.classify.classifier import Task
from gistline.classify.head import LinearHead
from gistline.classify.readout import Readout
from gistline.data.copies import first_copies
from gistline.models.encoder.centres import READABLE, Centres, last_layers
from gistline.models.encoder.coverage import check_coverage
from gistline.models.encoder.encoder import Encoder
from gistline.models.encoder.features import Features
from gistline.models.encoder.loading import load_unquantized, weights_of
from gistline.models.encoder.onnx_backend import OnnxBackend
from gistline.models.encoder.pieces import both_ends
from gistline.models.encoder.spec import TransformerSettings, TransformerSpec
from gistline.models.encoder.torch_backend import TorchBackend, named_arrays
from gistline.models.neural.network import Network
from gistline.models.neural.training import split_rows, train_network

logger = logging.getLogger("gistline")

BASE_MODELS = {
    "en": "FacebookAI/roberta-base",
    "zh": "google-bert/bert-base-chinese",
    "xx": "FacebookAI/xlm-roberta-base",
}
"""By language; "xx" serves all the others."""
_BASE_WIDTH, _BASE_RATE = 768, 2e-5
_OUTPUT_PACE = 20.0  # The output starts from nothing, so it must learn faster than the rest.
_USUAL_EPOCHS, _MOST_EPOCHS, _FEWEST_STEPS = 3, 20, 300
_TEXTS_FOR_CENTRES = 500
# 8-bit weights are kept if they move the margins of some texts by at most this share of their size.
_COMPARED_WINDOWS, _TOLERABLE_ERROR = 64, 0.15


class FineTuned(Network):
    """A base model's vector of a text, under dropout and a linear layer."""

    def __init__(self, encoder: Encoder, outputs: int) -> None:
        super().__init__()
        self.pieces = encoder.pieces
        self.backend = TorchBackend.from_weights(encoder.weights, encoder.precision)
        self.ids_a_pass = self.backend.pieces_a_pass
        self.transformer = self.backend.transformer
        self.dropout = nn.Dropout(0.1)
        self.output = nn.Linear(encoder.weights.width, outputs)

    def forward(self, sequences: Sequence[np.ndarray]) -> torch.Tensor:
        return self.output(self.dropout(self.backend.text_vectors(self.pieces.windows(sequences))))

    def parameter_groups(self) -> list[dict[str, Any]]:
        return [
            {"params": list(self.transformer.parameters()), "pace": 1.0},
            {"params": list(self.output.parameters()), "pace": _OUTPUT_PACE},
        ]


def fine_tune(
    task: Task, spec: TransformerSpec
) -> tuple[Features, LinearHead, Readout, Centres | None, list[dict[str, float]]]:
    """The trained transformer and its head, with their readout, centres and learning curve."""
    settings, lang = spec.settings, task.normalization.lang
    name = spec.base_model or BASE_MODELS.get(lang, BASE_MODELS["xx"])
    encoder = load_unquantized(name, settings.window, settings.prefix, settings.precision)
    check_coverage(encoder, name, lang, task.corpus.texts)
    whole = encoder.pieces.split(task.corpus.texts)
    limit = settings.training_windows * encoder.pieces.room
    if cut := sum(len(ids) > limit for ids in whole):
        logger.warning(
            "Training reads only the two ends of texts over %d word pieces (%d of them). "
            "Prediction reads every piece.",
            limit,
            cut,
        )
    sequences = [both_ends(ids, limit) for ids in whole]
    fix_random_seed(spec.seed)
    network = FineTuned(encoder, len(task.targets.outputs))
    settings = settings.but(epochs=settings.epochs or spec.epochs)
    schedule = filled(settings, len(whole), encoder.weights.width)
    readout, curve = train_network(
        network, sequences, task, spec, schedule, READABLE, spec.base_model
    )
    weights, biases = (part.numpy(force=True) for part in network.output.parameters())
    head = LinearHead(np.ascontiguousarray(weights.T), biases)
    trained = weights_of(network.transformer.config, named_arrays(network.transformer))
    encoder = _for_scoring(replace(encoder, weights=trained), network.backend, head, sequences)
    features = Features.last_layer(encoder)
    # Fine-tuning draws the training texts together, so only the held-out ones are like new texts.
    train, dev = (_sample(task, rows, spec.seed) for rows in split_rows(task, schedule, spec.seed))

    def layers(rows: np.ndarray) -> np.ndarray:
        return last_layers(features, features.blocks([[sequences[row] for row in rows]]))

    if centres := Centres.learn(layers(train), task.targets.strata()[train], spec.seed):
        readout = readout.familiar_with(centres.familiarity(layers(dev)))
    return features, head, readout, centres, curve


def _sample(task: Task, rows: np.ndarray, seed: int) -> np.ndarray:
    """Some of `rows` whose texts are distinct, and few enough to encode quickly."""
    rows = np.random.default_rng(seed).permutation(rows)[:_TEXTS_FOR_CENTRES]
    return rows[first_copies([task.corpus.texts[row] for row in rows])]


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


def _for_scoring(
    encoder: Encoder, exact: TorchBackend, head: LinearHead, sequences: Sequence[np.ndarray]
) -> Encoder:
    """`encoder` in 8 bits, unless fine-tuning has left it too sensitive to rounding."""
    quantized = encoder.quantized()
    if not quantized.weights.scales:
        return encoder
    sample = sequences[:: len(sequences) // _COMPARED_WINDOWS + 1]
    windows = encoder.pieces.windows([both_ends(ids, encoder.pieces.room) for ids in sample])
    wanted, rounded = (
        backend.pool(windows, [encoder.weights.depth])[:, 0] @ head.weights
        for backend in (exact, OnnxBackend(quantized.weights))
    )
    if np.linalg.norm(rounded - wanted) <= _TOLERABLE_ERROR * np.linalg.norm(wanted):
        return quantized
    logger.warning("8-bit weights would change this model's scores, so it needs torch to predict.")
    return encoder
