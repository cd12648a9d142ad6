"""Reads and writes word2vec, GloVe and fastText vector files, compressed or not.

Files are parsed here rather than by gensim, which names no line in its errors, stops at the
GloVe words that hold spaces, and stretches a line of one number over a whole vector.
"""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice, takewhile
from pathlib import Path
from typing import IO

import numpy as np

from gistline.data.formats.archive import zip_members
from gistline.data.outputs import output_file
from gistline.data.source import Source
from gistline.errors import GistlineError
from gistline.extras import require_extra
from gistline.models.vectors.table import WordVectors

_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?(\d+)\s+(\d+)\s*")
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1a]")

_Entries = Iterator[tuple[bytes, bytes]]
"""Each word, with its vector as float32."""


def read_vectors(path: Path, max_words: int | None = None) -> WordVectors:
    """The first `max_words` entries of a file. Invalid bytes in a word become U+FFFD."""
    if not path.is_file():
        raise GistlineError(f"{path} is not a file. Give the path of a file of word vectors.")
    try:
        return _read(_unzipped(Source.from_path(path)), max_words)
    except GistlineError:
        raise
    except (MemoryError, OverflowError, ValueError) as error:
        raise GistlineError(
            f"{path} cannot be read as word vectors: {str(error).rstrip('.')}. Give a whole "
            "word2vec file (text or binary), GloVe file or fastText .vec file."
        ) from error


def write_vectors(vectors: WordVectors, path: Path, inputs: Iterable[Path] = ()) -> int:
    """Write word2vec's format, and count the words.

    It is binary if the name has ".bin", and compressed as its ending says.
    """
    if path.suffix == ".zip":
        raise GistlineError(f"{path} cannot be written as a zip. To compress it, end it in .gz.")
    require_extra("vectors", "Writing word vectors")
    from gensim.models import KeyedVectors

    # The format has no room for a space, and "new york" may then meet "new_york".
    joined = ["_".join(word.split()) for word in vectors.words]
    written = WordVectors.distinct(joined, vectors.matrix)
    keyed = KeyedVectors(written.matrix.shape[1])
    keyed.add_vectors(written.words, written.matrix)
    for row in range(len(keyed)):
        keyed.set_vecattr(row, "count", len(keyed) - row)  # gensim writes in this order.
    with output_file(path, inputs) as draft:
        keyed.save_word2vec_format(str(draft), binary=".bin" in path.suffixes)
    return len(keyed)


def _unzipped(source: Source) -> Source:
    if source.suffix != ".zip":
        return source
    members = list((zip_members(source, None) or {}).values())
    if len(members) != 1:
        raise GistlineError(
            f"{source.name} holds {len(members)} files. Unzip it, and give one of them."
        )
    return members[0]


def _read(source: Source, limit: int | None) -> WordVectors:
    with source.open() as stream:
        first, opening = stream.readline(1 << 20), stream.read(1 << 16)
    header = _HEADER.fullmatch(first)
    promised, width = map(int, header.groups()) if header else (0, len(first.split()) - 1)
    if width < 2:
        raise ValueError("line 1 is neither a header nor a word with its numbers")
    words, values = [], bytearray()
    with source.open() as stream:
        if header and _is_binary(opening, width):
            entries: _Entries = islice(_binary_entries(stream, width), promised)
        else:
            entries = _text_entries(stream, width, has_header=bool(header))
        for word, vector in islice(entries, limit):
            words.append(word.decode("utf-8-sig", "replace"))
            values += vector
    if len(words) < min(promised, limit or promised):
        raise ValueError(f"it promises {promised:,} words but ends after {len(words):,}")
    if not words:
        raise ValueError("it has no words")
    matrix = np.frombuffer(values, np.float32).reshape(-1, width)
    if not np.isfinite(matrix).all():
        raise ValueError("some values are not finite numbers")
    return WordVectors.distinct(words, matrix)


def _is_binary(opening: bytes, width: int) -> bool:
    """Whether what follows the first word is raw floats rather than their digits."""
    values = opening.lstrip(b"\n").partition(b" ")[2][: 4 * width]
    first_line = values.partition(b"\n")[0]
    is_digits = re.fullmatch(rb"[ -~\t\r]{3,}", first_line)
    return bool(_CONTROL_BYTE.search(values)) or not (is_digits or values.isascii())


def _binary_entries(stream: IO[bytes], width: int) -> _Entries:
    stream.readline()
    single_bytes = iter(partial(stream.read, 1), b"")
    while True:
        word = b"".join(takewhile(lambda byte: byte != b" ", single_bytes))
        vector = stream.read(4 * width)
        if len(vector) < 4 * width:
            return
        yield word.lstrip(b"\n"), vector  # Some writers end each vector with a line break.


def _text_entries(stream: IO[bytes], width: int, has_header: bool) -> _Entries:
    for number, line in islice(enumerate(stream, 1), has_header, None):
        if not line.strip():
            continue
        word, *values = line.rsplit(None, width)
        # A word may hold spaces, but one that ends in a fraction is the start of too long a vector.
        if len(values) != width or re.search(rb"\s-?\d+\.\d+$", word):
            raise ValueError(f"line {number:,} has {len(line.split()) - 1} numbers, not {width}")
        try:
            vector = np.array(values, np.float32)
        except ValueError:
            raise ValueError(f"line {number:,} has text where numbers belong") from None
        yield word, vector.tobytes()
