"""Warns when a base model was not made for the language of the texts."""

import logging
from collections.abc import Sequence

from gistline.models.encoder.encoder import Encoder
from gistline.models.encoder.fetching import MULTILINGUAL, fetch_model

logger = logging.getLogger("gistline")

_SAMPLED_TEXTS, _SAMPLED_CHARACTERS = 200, 500
_MANY_UNKNOWN = 0.1


def check_coverage(encoder: Encoder, name: str, lang: str, texts: Sequence[str]) -> None:
    """Judge by the model card that comes with `name`, and by how much of `texts` it can spell."""
    advice = f"Choose a base model for it, such as {MULTILINGUAL}."
    if encoder.name == MULTILINGUAL:
        advice = "Choose a base model for it, or compare this model with ngrams."
    sample = [text[:_SAMPLED_CHARACTERS] for text in texts[:: len(texts) // _SAMPLED_TEXTS + 1]]
    if (languages := _languages(name)) and lang not in languages:
        problem = f'does not list "{lang}", the language of the texts, among its own'
    elif (share := encoder.pieces.unknown_share(sample)) > _MANY_UNKNOWN:
        problem = f"has no word pieces for {share:.0%} of the texts, so it misses their language"
    else:
        return
    logger.warning("%s %s. %s", encoder.name, problem, advice)


def _languages(name: str) -> set[str]:
    """Codes such as "en". A missing or malformed card has none, and "multilingual" is none."""
    from huggingface_hub.repocard import metadata_load
    from yaml import YAMLError

    try:
        card = metadata_load(fetch_model(name) / "README.md") or {}
    except (OSError, ValueError, YAMLError):
        return set()
    stated = [card.get(key) or [] for key in ("language", "language_bcp47")]
    codes = [code for part in stated for code in (part if isinstance(part, list) else [part])]
    return {str(code).partition("-")[0] for code in codes} - {"multilingual"}
