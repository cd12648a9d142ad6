"""Reads and writes word2vec, GloVe and fastText vector files, compressed or not.

Text is parsed here rather than by gensim, which names no line in its errors, stops at the
GloVe words that hold spaces, and stretches a line of one number over a whole vector.
"""

import lzma
import re
import shutil
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import smart_open

from gistline.data.atomic import atomic_file
from gistline.errors import GistlineError
from gistline.extras import require_extra
from gistline.vectors.table import WordVectors

_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?(\d+)\s+(\d+)\s*")
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1a]")
_DAMAGE = (EOFError, OSError, ValueError, lzma.LZMAError, zipfile.BadZipFile, zlib.error)


def read_vectors(path: Path, max_words: int | None = None) -> WordVectors:
    """The first `max_words` entries of a file. Invalid bytes in a word become U+FFFD."""
    if not path.is_file():
        raise GistlineError(f"{path} is not a file. Give the path of a file of word vectors.")
    try:
        with _unzipped(path) as file:
            words, matrix = _read(file, max_words)
        if not np.isfinite(matrix).all():
            raise ValueError("some values are not finite numbers")
        return WordVectors.distinct(words, matrix)
    except GistlineError:
        raise
    except (*_DAMAGE, MemoryError) as error:
        raise GistlineError(
            f"{path} cannot be read as word vectors: {str(error).rstrip('.')}. Give a whole "
            "word2vec file (text or binary), GloVe file or fastText .vec file."
        ) from error


def write_vectors(vectors: WordVectors, path: Path, inputs: Iterable[Path] = ()) -> None:
    """In word2vec's format: binary if the name has ".bin", and compressed as its ending says."""
    require_extra("vectors", "Writing word vectors")
    from gensim.models import KeyedVectors

    keyed = KeyedVectors(vectors.matrix.shape[1])
    keyed.add_vectors(["_".join(word.split()) for word in vectors.words], vectors.matrix)
    for row in range(len(keyed)):
        keyed.set_vecattr(row, "count", len(keyed) - row)  # gensim writes in this order.
    with atomic_file(path, inputs) as draft:
        keyed.save_word2vec_format(str(draft), binary=".bin" in path.suffixes)


@contextmanager
def _unzipped(path: Path) -> Iterator[Path]:
    if path.suffix != ".zip":
        yield path.resolve()
        return
    with zipfile.ZipFile(path) as archive, TemporaryDirectory() as folder:
        if len(names := archive.namelist()) != 1:
            raise GistlineError(f"{path} holds {len(names)} files. Unzip it, and give one of them.")
        with archive.open(names[0]) as packed, Path(folder, "vectors").open("wb") as plain:
            shutil.copyfileobj(packed, plain)
        yield Path(folder, "vectors")


def _read(path: Path, limit: int | None) -> tuple[list[str], np.ndarray]:
    with smart_open.open(path, "rb") as stream:
        first, opening = stream.readline(1 << 20), stream.read(1 << 16)
    header = _HEADER.fullmatch(first)
    if header and _is_binary(opening, int(header[2])):
        return _read_binary(path, limit)
    width = int(header[2]) if header else len(first.split()) - 1
    if width < 2:
        raise ValueError("line 1 is neither a header nor a word with its numbers")
    with smart_open.open(path, "rb") as stream:
        lines = (pair for pair in enumerate(stream, 1) if pair[1].strip())
        kept = islice(islice(lines, bool(header), None), limit)
        entries = [_parse_line(number, line, width) for number, line in kept]
    if header and len(entries) < min(int(header[1]), limit or int(header[1])):
        raise ValueError(f"it promises {int(header[1]):,} words but ends after {len(entries):,}")
    if not entries:
        raise ValueError("it has no words")
    return [word for word, _ in entries], np.stack([vector for _, vector in entries])


def _is_binary(opening: bytes, width: int) -> bool:
    """Whether what follows the first word is raw floats rather than their digits."""
    values = opening.lstrip(b"\n").partition(b" ")[2][: 4 * width]
    first_line = values.partition(b"\n")[0]
    is_digits = re.fullmatch(rb"[ -~\t\r]{3,}", first_line)
    return bool(_CONTROL_BYTE.search(values)) or not (is_digits or values.isascii())


def _parse_line(number: int, line: bytes, width: int) -> tuple[str, np.ndarray]:
    word, *values = line.rsplit(None, width)
    # A word may hold spaces, but one that ends in a fraction is the start of too long a vector.
    if len(values) != width or re.search(rb"\s-?\d+\.\d+$", word):
        raise ValueError(f"line {number:,} has {len(line.split()) - 1} numbers, not {width}")
    try:
        return word.decode("utf-8-sig", "replace"), np.array(values, np.float32)
    except ValueError:
        raise ValueError(f"line {number:,} has text where numbers belong") from None


def _read_binary(path: Path, limit: int | None) -> tuple[list[str], np.ndarray]:
    require_extra("vectors", "Reading binary word vectors")
    from gensim.models import KeyedVectors

    keyed = KeyedVectors.load_word2vec_format(
        str(path), binary=True, limit=limit, unicode_errors="replace"
    )
    return keyed.index_to_key[: len(keyed.key_to_index)], keyed.vectors
