"""Makes pipelines that hold word vectors, from texts or from a file."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from spacy.language import Language

from gistline.models.vectors.sources import open_vectors
from gistline.models.vectors.spec import VectorSettings
from gistline.models.vectors.word2vec import train_word2vec
from gistline.pipeline.assembly import assemble
from gistline.pipeline.dense.vocab import set_vectors
from gistline.text.corpus import Corpus
from gistline.text.language import choose_language
from gistline.text.stopwords import make_normalization


def train_vectors(
    texts: Sequence[str],
    lang: str | None = None,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
) -> Language:
    """A pipeline of the tokenizer and word2vec vectors. See `VectorSettings` for `settings`."""
    parsed = VectorSettings.parse(settings or {})
    lang = choose_language(lang, texts)
    nlp = assemble(lang, [])
    normalization = make_normalization(lang, "dictionary", "language")
    set_vectors(nlp, train_word2vec(Corpus(texts), normalization, parsed, seed))
    return nlp


def import_vectors(source: Path, lang: str = "xx", max_words: int | None = None) -> Language:
    """A pipeline of the tokenizer and the first `max_words` vectors of a file."""
    nlp = assemble(lang, [])
    set_vectors(nlp, open_vectors(source, max_words))
    return nlp
