"""Fetches and stores Hugging Face models, by way of spacy-transformers.

The stored bytes are what its own `transformer` component keeps: weights, config and tokenizer.
"""

import logging
from pathlib import Path
from textwrap import shorten

import numpy as np
from spacy_transformers.data_classes import HFObjects
from spacy_transformers.layers.hf_shim import HFShim
from spacy_transformers.layers.transformer_model import huggingface_from_pretrained

from gistline.errors import GistlineError

logger = logging.getLogger("gistline")


def load_pretrained(name: str) -> HFObjects:
    """`name` is a model on the Hugging Face hub, or a folder. Its own code is never run."""
    logger.info("Loading %s", name)
    safe = {"trust_remote_code": False}
    try:
        loaded = huggingface_from_pretrained(name, dict(safe), dict(safe))
    except Exception as error:  # The hub's client, tokenizers and torch each have their own.
        cause = shorten(str(error).partition("\n")[0], 200).rstrip(".") or type(error).__name__
        advice = (
            "Give a folder that save_pretrained wrote, with the model and its tokenizer."
            if Path(name).is_dir()
            else "Check the name and the network connection, or give the folder of a saved model."
        )
        raise GistlineError(f'The model "{name}" cannot be loaded ({cause}). {advice}') from error
    model = loaded.transformer
    if model.config.is_encoder_decoder or model.main_input_name != "input_ids":
        raise GistlineError(
            f'"{name}" is a {model.config.model_type} model, not a text encoder. '
            "Choose one such as FacebookAI/roberta-base."
        )
    model.float()  # Some are published in half precision, which is too coarse to train.
    model.config.dtype = model.dtype  # Loading builds the model in the precision of its config.
    return loaded


def pack_pretrained(loaded: HFObjects) -> np.ndarray:
    return np.frombuffer(HFShim(loaded, grad_scaler_config={}).to_bytes(), np.uint8)


def unpack_pretrained(content: np.ndarray) -> HFObjects:
    shim = HFShim(HFObjects(None, None, None), grad_scaler_config={})
    return shim.from_bytes(content.tobytes())._hfmodel
