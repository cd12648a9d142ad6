"""Opens the encoders and transformers of format 1, which kept spacy-transformers' own bytes."""

import json
from typing import Any

import numpy as np

from gistline.models.encoder.conventions import Conventions
from gistline.models.encoder.encoder import Encoder
from gistline.models.encoder.features import Features
from gistline.models.encoder.pieces import WordPieces
from gistline.models.encoder.spec import EncoderSpec, TransformerSpec

_WINDOW_STEP = 8


def features_of_format_1(state: dict[str, Any], spec: EncoderSpec | TransformerSpec) -> Features:
    """They read the mean over a whole text, with no prefix, in windows of a multiple of 8."""
    from safetensors.numpy import load
    from srsly import msgpack_loads
    from transformers import AutoConfig

    from gistline.models.encoder.loading import weights_of

    saved: Any = msgpack_loads(state["transformer"].tobytes())
    weights = weights_of(AutoConfig.for_model(**saved["config"]), load(saved["state"]))
    limits = [
        spec.settings.window,
        json.loads(saved["tokenizer"]["tokenizer_config.json"]).get("model_max_length"),
        weights.config.get("max_position_embeddings"),
    ]
    limit = int(min(limit for limit in limits if limit and limit > 0))
    conventions = Conventions(length_limit=limit // _WINDOW_STEP * _WINDOW_STEP)
    pieces = WordPieces(saved["tokenizer"]["tokenizer.json"], conventions)
    encoder = Encoder(spec.base_model or "its base model", pieces, weights, spec.settings.precision)
    centres = np.zeros((1, weights.width), np.float32) if state["unit_vectors"] else None
    return Features.last_layer(encoder, centres)
