"""A transformer's weights as plain arrays, under the names that the transformers library uses."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from gistline.saving import require

FAMILIES = ("bert", "roberta", "xlm-roberta", "camembert")
"""The model types that run without torch. CamemBERT is RoBERTa under another name."""
WORD_TABLE = "embeddings.word_embeddings.weight"
LARGEST_FACTOR = 64
"""The range of a matrix's integers. An x86 CPU without VNNI adds two products of an unsigned and
a signed byte in 16 bits, and saturates past 32,767. 2 × 255 × 64 stays below that."""

_LARGEST_BYTE = 127
_LEAST_SMOOTHING, _TINY = 0.1, 1e-30
ROLES = [f"attention.self.{role}" for role in ("query", "key", "value")]
_USED = re.compile(r"(?:bert\.|roberta\.)?((?:embeddings|encoder)\..*\.)(weight|bias|gamma|beta)")
_OLD_NAMES = {"gamma": "weight", "beta": "bias"}


def is_bert_like(config: dict[str, Any]) -> bool:
    """Whether a model of this config computes what `onnx_backend` does."""
    return (
        config.get("model_type") in FAMILIES
        and config.get("hidden_act", "gelu") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and not config.get("is_decoder")
        and not config.get("auto_map")
    )


def first_position(config: dict[str, Any]) -> int:
    """The row of the position table that a window starts at. RoBERTa's follows its padding id."""
    counts_from_padding = config["model_type"] in (*FAMILIES[1:], "mpnet", "longformer")
    return config.get("pad_token_id", 1) + 1 if counts_from_padding else 0


@dataclass(frozen=True, eq=False)
class Weights:
    """A transformer's config and arrays. An array with `scales` holds 8-bit integers."""

    config: dict[str, Any]
    arrays: dict[str, np.ndarray]
    scales: dict[str, np.ndarray] = field(default_factory=dict)
    """For each 8-bit array, the value of one step in each of its rows."""
    smoothing: dict[str, np.ndarray] = field(default_factory=dict)
    """For some 8-bit matrices, factors that their columns were divided by and their inputs need."""

    @classmethod
    def of_bert(cls, config: dict[str, Any], published: Mapping[str, np.ndarray]) -> Self:
        """A BERT-like model in float32, without any task head that it was published with."""
        arrays = {
            match[1] + _OLD_NAMES.get(match[2], match[2]): array.astype(np.float32, copy=False)
            for name, array in published.items()
            if (match := _USED.fullmatch(name))
        }
        weights = cls(config, arrays)
        check_shapes(weights)
        return weights

    def quantized(self) -> Self:
        """With a BERT-like model's matrices and word vectors in 8 bits. Others stay as they are."""
        if self.scales or not is_bert_like(self.config):
            return self
        arrays, scales, smoothing = dict(self.arrays), {}, _smoothing(self)
        for name, array in self.arrays.items():
            if name == WORD_TABLE:
                arrays[name], scales[name] = _quantize(array, _LARGEST_BYTE)
            elif name.startswith("encoder.") and array.ndim == 2:
                smooth = array / smoothing[name] if name in smoothing else array
                arrays[name], scales[name] = _quantize(smooth, LARGEST_FACTOR)
        return type(self)(self.config, arrays, scales, smoothing)

    @property
    def width(self) -> int:
        """The length of a piece's vector."""
        return self.config["hidden_size"]

    @property
    def depth(self) -> int:
        """The number of layers."""
        return self.config["num_hidden_layers"]

    def floats(self, name: str) -> np.ndarray:
        """An array, with any quantization undone."""
        if name not in self.scales:
            return self.arrays[name]
        floats = self.arrays[name] * self.scales[name][..., None]
        return floats * self.smoothing[name] if name in self.smoothing else floats

    def to_state(self) -> dict[str, Any]:
        """JSON data and arrays, for `gistline.saving`."""
        return dict(vars(self))

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        """The inverse of `to_state`."""
        weights = cls(**state)
        for name, scales in weights.scales.items():
            array = weights.arrays[name]
            require(array.dtype == np.int8 and scales.shape == array.shape[:1], name)
        for name, factors in weights.smoothing.items():
            require(factors.shape == (weights.width,), name)
        if weights.scales:
            check_shapes(weights)
        return weights


def check_shapes(weights: Weights) -> None:
    """Raise ValueError unless a BERT-like model has each array that its config calls for."""
    config, width = weights.config, weights.width
    inner = config["intermediate_size"]
    shapes: dict[str, tuple[int, ...]] = {
        WORD_TABLE: (config["vocab_size"], width),
        "embeddings.position_embeddings.weight": (config["max_position_embeddings"], width),
        "embeddings.token_type_embeddings.weight": (config.get("type_vocab_size", 2), width),
        "embeddings.LayerNorm.weight": (width,),
        "embeddings.LayerNorm.bias": (width,),
    }
    parts = {
        **dict.fromkeys(ROLES, (width, width)),
        "attention.output.dense": (width, width),
        "attention.output.LayerNorm": (width,),
        "intermediate.dense": (inner, width),
        "output.dense": (width, inner),
        "output.LayerNorm": (width,),
    }
    require(0 < weights.depth < len(weights.arrays), "number of layers")
    heads = config["num_attention_heads"]
    require(isinstance(heads, int) and heads > 0 and width % heads == 0, "number of heads")
    for layer in range(weights.depth):
        for part, shape in parts.items():
            shapes[f"encoder.layer.{layer}.{part}.weight"] = shape
            shapes[f"encoder.layer.{layer}.{part}.bias"] = shape[:1]
    for name, shape in shapes.items():
        require(name in weights.arrays and weights.arrays[name].shape == shape, name)


def _smoothing(weights: Weights) -> dict[str, np.ndarray]:
    """Factors that damp the few huge dimensions of a layer's input, which would set its scale.

    This is SmoothQuant (Xiao et al. 2023) without sample texts: training gives those dimensions
    small weights, so each factor is the relative size of its column.
    """
    smoothing: dict[str, np.ndarray] = {}
    for layer in range(weights.depth):
        for parts in (ROLES, ["intermediate.dense"]):
            names = [f"encoder.layer.{layer}.{part}.weight" for part in parts]
            squares = sum(np.square(weights.arrays[name]).mean(axis=0) for name in names)
            relative = squares / max(np.mean(squares), _TINY)
            factors = np.clip(np.sqrt(relative), _LEAST_SMOOTHING, None).astype(np.float32)
            smoothing |= dict.fromkeys(names, factors)
    return smoothing


def _quantize(matrix: np.ndarray, largest: int) -> tuple[np.ndarray, np.ndarray]:
    """Integers from −`largest` to `largest`, and a scale for each row."""
    peaks = np.maximum(matrix.max(axis=1), -matrix.min(axis=1))
    scales = np.where(peaks > 0, peaks / largest, 1).astype(np.float32)
    steps = matrix / scales[:, None]
    return np.rint(steps, out=steps).astype(np.int8), scales
