"""Where word vectors come from: a file, a spaCy pipeline, or training."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from gistline.classify.classifier import Task
from gistline.errors import GistlineError
from gistline.models.vectors.files import read_vectors
from gistline.models.vectors.lookup import Lookup
from gistline.models.vectors.spec import VectorSpec
from gistline.models.vectors.table import WordVectors
from gistline.models.vectors.word2vec import train_word2vec, vector_view
from gistline.text.cleaning import fold


def choose_lookup(task: Task, spec: VectorSpec) -> Lookup:
    """With the vectors that the spec names, or else the pipeline's, or else new ones."""
    if spec.vectors:
        vectors = open_vectors(spec.vectors, spec.word2vec.max_words)
    elif task.vocab is not None and task.vocab.vectors.key2row:
        vectors = vectors_in(task.vocab)
    else:
        vectors = train_word2vec(task.all_texts, task.normalization, spec.word2vec, spec.seed)
    return Lookup(vectors, vector_view(spec.word2vec, task.normalization))


def open_vectors(source: str | Path, max_words: int | None = None) -> WordVectors:
    """From a vectors file, a pipeline's folder, or an installed pipeline."""
    from spacy.util import is_package, load_model

    path = Path(source)
    if path.is_file() or not (path.is_dir() or is_package(str(source))):
        return read_vectors(path, max_words)
    try:
        vocab = load_model(path if path.is_dir() else source).vocab
    except (EOFError, KeyError, OSError, ValueError) as error:
        raise GistlineError(
            f"{source} is not a whole pipeline. Give one, or a file of word vectors."
        ) from error
    if not vocab.vectors.key2row:
        raise GistlineError(f"{source} has no word vectors. Make some with gistline vectors train.")
    return vectors_in(vocab, max_words)


def vectors_in(vocab: Any, max_rows: int | None = None) -> WordVectors:
    """The table of a spaCy vocabulary. Where it was pruned, many words share each row."""
    from thinc.api import to_numpy

    pairs = [(vocab.strings[key], row) for key, row in vocab.vectors.key2row.items()]
    firsts = {row: word for word, row in reversed(pairs)}
    rows = sorted(firsts)[:max_rows]
    table = WordVectors.distinct([firsts[row] for row in rows], to_numpy(vocab.vectors.data)[rows])
    new_rows = {row: table.rows.get(fold(firsts[row])) for row in rows}
    folded = {fold(word): new_rows.get(row) for word, row in reversed(pairs)}
    aliases = [(word, row) for word, row in folded.items() if word and word not in table.rows]
    return replace(table, aliases=[(word, row) for word, row in aliases if row is not None])
