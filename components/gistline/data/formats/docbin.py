"""spaCy's `.spacy` files: each Doc's text and `cats`. No other reader imports spaCy."""

import zlib
from collections.abc import Iterator

import numpy as np

from gistline.data.limits import check_expansion
from gistline.data.source import Source, damaged
from gistline.data.table import Row, Table

_BLOCK_BYTES = 2**14
_SPACES = np.array(["", " "], object)


def read_docbin(source: Source) -> Table:
    """A table with a row for each Doc, whose label cell holds its `cats`."""
    from spacy.strings import StringStore
    from spacy.tokens import DocBin

    with source.open() as stream:
        content = stream.read()
        _check_size(source, content)
    try:
        docs = DocBin().from_bytes(content)
    except (ValueError, KeyError, TypeError) as error:
        raise damaged(source.name, "spaCy cannot open it") from error

    # Building each Doc, only to ask it for its text, would take ten times as long.
    strings = StringStore()
    words = {strings.add(word): word for word in docs.strings}

    def rows() -> Iterator[Row]:
        records = zip(docs.tokens, docs.spaces, docs.cats, strict=False)
        for number, (tokens, spaces, cats) in enumerate(records, 1):
            pieces = [""] * (2 * len(tokens))
            try:
                pieces[::2] = map(words.__getitem__, tokens[:, 0].tolist())  # ORTH is first.
            except KeyError as error:
                raise damaged(source.name, "a token has no string") from error
            pieces[1::2] = _SPACES[spaces.ravel().astype(int)].tolist()
            yield number, ["".join(pieces), cats or None]

    return Table(source.name, "spacy", ["text", "label"], rows, fixed_roles=True)


def _check_size(source: Source, content: bytes) -> None:
    # spaCy decompresses in one call, with no bound.
    decompressor, size = zlib.decompressobj(), 0
    for start in range(0, len(content), _BLOCK_BYTES):
        size += len(decompressor.decompress(content[start : start + _BLOCK_BYTES]))
        check_expansion(source.name, source.size, size)
