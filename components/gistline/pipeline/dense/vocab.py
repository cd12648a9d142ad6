"""Moves word vectors into and out of `nlp.vocab`, where `token.vector` finds them."""

from pathlib import Path

from spacy.language import Language
from spacy.util import is_package, load_model
from spacy.vectors import Vectors
from spacy.vocab import Vocab
from thinc.api import to_numpy

from gistline.errors import GistlineError
from gistline.models.vectors.files import read_vectors
from gistline.models.vectors.table import WordVectors
from gistline.text.cleaning import fold


def set_vectors(nlp: Language, vectors: WordVectors) -> None:
    """Each word answers to its usual cases, since spaCy does not save a lookup by lower case."""
    table = Vectors(
        strings=nlp.vocab.strings, data=vectors.matrix, name=f"gistline_{vectors.checksum:08x}"
    )
    for row, word in enumerate(vectors.words):
        table.add(nlp.vocab.strings.add(word), row=row)
    for word, row in vectors.rows.items():
        for spelling in (word, word.capitalize(), word.upper()):
            key = nlp.vocab.strings.add(spelling)
            if key not in table.key2row and fold(spelling) == word:
                table.add(key, row=row)
    nlp.vocab.vectors = table


def get_vectors(vocab: Vocab, max_words: int | None = None) -> WordVectors | None:
    """A word for each row: the first that was added for it."""
    table = vocab.vectors
    if not table.key2row:
        return None
    keys = {row: key for key, row in reversed(table.key2row.items())}
    rows = sorted(keys)[:max_words]
    words = [vocab.strings[keys[row]] for row in rows]
    return WordVectors.distinct(words, to_numpy(table.data)[rows])


def open_vectors(source: str | Path, max_words: int | None = None) -> WordVectors:
    """From a vectors file, a pipeline's folder, or an installed pipeline."""
    path = Path(source)
    if path.is_file() or not (path.is_dir() or is_package(str(source))):
        return read_vectors(path, max_words)
    try:
        vocab = Vocab().from_disk(path / "vocab") if path.is_dir() else load_model(source).vocab
        vectors = get_vectors(vocab, max_words)
    except (EOFError, KeyError, OSError, ValueError) as error:
        raise GistlineError(
            f"{source} is not a whole pipeline. Give one, or a file of word vectors."
        ) from error
    if vectors is None:
        raise GistlineError(f"{source} has no word vectors. Make some with gistline vectors train.")
    return vectors
