"""spaCy's `.spacy` files: each Doc's text and `cats`. The only use of spaCy in this layer."""

import zlib
from collections.abc import Iterator

from gistline.data.limits import check_expansion
from gistline.data.source import Source, damaged
from gistline.data.table import Row, Table

_BLOCK_BYTES = 2**14


def read_docbin(source: Source) -> Table:
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    with source.open() as stream:
        content = stream.read()
        _check_size(source, content)
    try:
        docs = DocBin().from_bytes(content)
    except (ValueError, KeyError, TypeError) as error:
        raise damaged(source.name, "spaCy cannot open it") from error

    def rows() -> Iterator[Row]:
        for number, doc in enumerate(docs.get_docs(Vocab()), 1):
            yield number, [doc.text, doc.cats or None]

    return Table(source.name, "spacy", ["text", "label"], rows, fixed_roles=True)


def _check_size(source: Source, content: bytes) -> None:
    # spaCy decompresses in one call, with no bound.
    decompressor, size = zlib.decompressobj(), 0
    for start in range(0, len(content), _BLOCK_BYTES):
        size += len(decompressor.decompress(content[start : start + _BLOCK_BYTES]))
        check_expansion(source.name, source.size, size)
