"""Moves word vectors into `nlp.vocab`, where `token.vector` finds them."""

from typing import Any

from spacy.language import Language
from spacy.vectors import Vectors

from gistline.errors import MissingPart
from gistline.models.vectors.sources import vectors_in
from gistline.models.vectors.table import WordVectors
from gistline.text.cleaning import fold


def set_vectors(nlp: Language, vectors: WordVectors) -> None:
    """Each word answers to its usual cases, since spaCy does not save a lookup by lower case."""
    table = Vectors(strings=nlp.vocab.strings, data=vectors.matrix, name=_name(vectors))
    for row, word in enumerate(vectors.words):
        table.add(nlp.vocab.strings.add(word), row=row)
    for word, row in vectors.rows.items():
        for spelling in (word, word.capitalize(), word.upper()):
            key = nlp.vocab.strings.add(spelling)
            if key not in table.key2row and fold(spelling) == word:
                table.add(key, row=row)
    nlp.vocab.vectors = table


def has_shared_vectors(nlp: Language) -> bool:
    """Whether the vectors are those of a classifier, which saves them itself."""
    tables = (getattr(pipe, "word_vectors", None) for _, pipe in nlp.components)
    return nlp.vocab.vectors.name in map(_name, filter(None, tables))


def with_vectors(state: dict[str, Any], nlp: Language) -> dict[str, Any]:
    """A classifier's state with its word vectors. Format 1 kept those in the vocabulary alone."""
    if "checksum" not in state.get("lookup", ()):
        return state
    vectors = vectors_in(nlp.vocab)
    if vectors.checksum != state["lookup"]["checksum"]:
        raise MissingPart(
            "This classifier was saved without its word vectors, and the pipeline has other ones "
            "or none. Load and save the pipeline that it came from, and source it from there."
        )
    table = {"words": vectors.words, "matrix": vectors.matrix}
    return state | {"lookup": state["lookup"] | {"vectors": table}}


def _name(vectors: WordVectors) -> str:
    return f"gistline_{vectors.checksum:08x}"
