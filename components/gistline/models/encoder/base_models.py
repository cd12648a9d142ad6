"""The frozen base models of each language, ready to turn texts into vectors."""

from collections.abc import Sequence

from gistline.models.encoder.coverage import check_coverage
from gistline.models.encoder.features import Features, Source
from gistline.models.encoder.fetching import E5, MINILM, MULTILINGUAL
from gistline.models.encoder.loading import load_encoder
from gistline.models.encoder.spec import EncoderSettings

USUAL_PIECES = 252
"""What one window of E5 holds of a text."""


def default_models(lang: str) -> list[str]:
    """In English, E5 is better on opinions, and MiniLM is quicker and better on subjects."""
    return [E5, MINILM] if lang == "en" else [MULTILINGUAL]


def load_features(
    names: Sequence[str], lang: str, texts: Sequence[str], settings: EncoderSettings | None = None
) -> Features:
    """The last layer of each named model. One that does not cover `texts` is warned of."""
    settings, sources = settings or EncoderSettings(), []
    for name in names:
        encoder = load_encoder(name, settings.window, settings.prefix, settings.precision)
        if lang != "en" or name not in default_models(lang):
            check_coverage(encoder, name, lang, texts)
        sources.append(Source(encoder, (encoder.weights.depth,)))
    return Features(tuple(sources), settings.max_pieces or USUAL_PIECES)
