"""Makes an `Encoder` of a published model. The model's own code is never run."""

import json
import logging
from pathlib import Path
from typing import Any

import numpy as np

from gistline.errors import GistlineError, brief_cause
from gistline.extras import require_extra
from gistline.models.encoder.conventions import Conventions, read_json
from gistline.models.encoder.encoder import Encoder
from gistline.models.encoder.fetching import fetch_model
from gistline.models.encoder.pieces import WordPieces
from gistline.models.encoder.weights import Weights, is_bert_like
from gistline.models.neural.spec import Precision

logger = logging.getLogger("gistline")

_FOLDER_ADVICE = "Give a folder that save_pretrained wrote, with the model and its tokenizer."


def load_encoder(
    name: str, window: int | None = None, prefix: str | None = None, precision: Precision = "auto"
) -> Encoder:
    """The model `name`, from the Hugging Face hub or a folder, ready to encode texts.

    `window` lowers the model's own length limit, and `prefix` replaces its own.
    """
    return load_unquantized(name, window, prefix, precision).quantized()


def load_unquantized(
    name: str, window: int | None, prefix: str | None, precision: Precision
) -> Encoder:
    """As `load_encoder`, with the weights in float32."""
    logger.info("Loading %s", name)
    folder = fetch_model(name)
    try:
        tokenizer_json, weights = _read(folder, name)
        conventions = Conventions.read(folder, name)
        limit = min(window or conventions.length_limit, conventions.length_limit)
        prefix = conventions.prefix if prefix is None else prefix
        pieces = WordPieces(tokenizer_json, conventions.but(length_limit=limit, prefix=prefix))
    except GistlineError:
        raise
    except Exception as error:  # tokenizers, safetensors and torch each have their own.
        raise GistlineError(
            f'The model "{name}" cannot be loaded ({brief_cause(error)}). {_FOLDER_ADVICE}'
        ) from error
    # A folder's path would tell of this computer in every saved pipeline.
    return Encoder(folder.name if folder == Path(name) else name, pieces, weights, precision)


def weights_of(config: Any, arrays: dict[str, np.ndarray]) -> Weights:
    """From a config of the transformers library, and its model's arrays."""
    values = json.loads(config.to_json_string(use_diff=False))
    values.pop("_name_or_path", None)
    if is_bert_like(values):
        return Weights.of_bert(values, arrays)
    # Architectures have their own names for these two, and every config translates them.
    sizes = {"hidden_size": config.hidden_size, "num_hidden_layers": config.num_hidden_layers}
    return Weights(values | sizes, arrays)


def _read(folder: Path, name: str) -> tuple[bytes, Weights]:
    """The content of tokenizer.json, and the weights."""
    import ml_dtypes  # noqa: F401  It teaches NumPy bfloat16, which some models are published in.
    from safetensors.numpy import load_file

    config = read_json(folder / "config.json")
    if not config:
        raise FileNotFoundError("it has no config.json")
    tokenizer, arrays = folder / "tokenizer.json", folder / "model.safetensors"
    if is_bert_like(config) and tokenizer.is_file() and arrays.is_file():
        config.pop("_name_or_path", None)
        return tokenizer.read_bytes(), Weights.of_bert(config, load_file(arrays))
    require_extra(
        "neural",
        f'"{name}" is not a BERT, RoBERTa or XLM-R model with the files model.safetensors and '
        "tokenizer.json. So it",
    )
    return _read_with_torch(name)


def _read_with_torch(name: str) -> tuple[bytes, Weights]:
    from spacy_transformers.layers.transformer_model import huggingface_from_pretrained

    from gistline.models.encoder.torch_backend import named_arrays

    safe = {"trust_remote_code": False}
    loaded = huggingface_from_pretrained(name, dict(safe), dict(safe))
    model = loaded.transformer
    if model.config.is_encoder_decoder or model.main_input_name != "input_ids":
        raise GistlineError(
            f'"{name}" is a {model.config.model_type} model, not a text encoder. '
            "Choose one such as FacebookAI/roberta-base."
        )
    tokenizer_json = loaded.tokenizer.backend_tokenizer.to_str().encode()
    return tokenizer_json, weights_of(model.config, named_arrays(model.float()))
