"""How a base model expects to be used: its pooling, length limit and prefix.

sentence-transformers publishes these in JSON files beside the weights.
"""

import json
import logging
import re
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field

from gistline.models.encoder.weights import first_position
from gistline.options import Options

logger = logging.getLogger("gistline")

Pooling = Literal["mean", "first", "last"]

_POOLINGS: dict[str, Pooling] = {
    "mean": "mean",
    "mean_tokens": "mean",
    "mean_sqrt_len_tokens": "mean",  # It differs from the mean only in length.
    "cls": "first",
    "cls_token": "first",
    "lasttoken": "last",
}
_USUAL_LIMIT = 512
# The E5 models were trained with this prefix, which only their README mentions.
_E5_NAME, _E5_PREFIX = re.compile(r"(?<![a-z0-9])e5-(small|base|large)(?!-instruct)"), "query: "


class Conventions(Options):
    """The defaults suit a model that states none."""

    pooling: Pooling = "mean"
    length_limit: int = Field(_USUAL_LIMIT, ge=4)
    """The most word pieces in a window, with the special ones."""
    prefix: str = ""
    pools_prefix: bool = True
    """Whether the pieces before the text count toward the mean."""
    lower_case: bool = False

    @classmethod
    def read(cls, folder: Path, name: str) -> Self:
        """From the files of the model that the user called `name`."""
        config = read_json(folder / "config.json")
        sentence = read_json(folder / "sentence_bert_config.json")
        pooling = _pooling_config(folder)
        limits = [
            sentence.get("max_seq_length"),
            read_json(folder / "tokenizer_config.json").get("model_max_length"),
            (config.get("max_position_embeddings") or _USUAL_LIMIT) - first_position(config),
        ]
        return cls(
            pooling=_pooling(pooling, name),
            length_limit=int(min((n for n in limits if n and n > 0), default=_USUAL_LIMIT)),
            prefix=_prefix(folder, name),
            pools_prefix=pooling.get("include_prompt", True),
            lower_case=sentence.get("do_lower_case", False),
        )


def read_json(path: Path) -> Any:
    """The file's content, or an empty dict if the model lacks the file."""
    return json.loads(path.read_bytes()) if path.is_file() else {}


def _pooling_config(folder: Path) -> dict[str, Any]:
    for module in read_json(folder / "modules.json"):
        if module["type"].endswith("Pooling"):
            return read_json(folder / Path(module["path"]).name / "config.json")
    return {}


def _pooling(config: dict[str, Any], name: str) -> Pooling:
    """Older files have a flag for each mode, and newer ones name the mode."""
    flags = [key for key, is_on in config.items() if key.startswith("pooling_mode_") and is_on]
    stated = config.get("pooling_mode") or [flag.removeprefix("pooling_mode_") for flag in flags]
    modes = [stated] if isinstance(stated, str) else stated or ["mean"]
    if len(modes) == 1 and modes[0] in _POOLINGS:
        return _POOLINGS[modes[0]]
    logger.warning("%s pools by %s. Gistline takes the mean instead.", name, " and ".join(modes))
    return "mean"


def _prefix(folder: Path, name: str) -> str:
    config = read_json(folder / "config_sentence_transformers.json")
    if prompt := config.get("prompts", {}).get(config.get("default_prompt_name")):
        return prompt
    return _E5_PREFIX if _E5_NAME.search(name.lower()) else ""
