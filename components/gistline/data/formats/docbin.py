"""spaCy's `.spacy` files: each Doc's text and `cats`. No other reader imports spaCy."""

import zlib
from collections.abc import Iterator

import numpy as np

from gistline.data.limits import check_expansion
from gistline.data.source import Source, damaged
from gistline.data.table import Row, Table
from gistline.errors import GistlineError

_BLOCK_BYTES = 2**14
_SPACES = np.array(["", " "], object)


def read_docbin(source: Source) -> Table:
    """A table with a row for each Doc, whose label cell holds its `cats`.

    It reads the fields that spaCy documents for a DocBin. Building each Doc, only to ask it for its
    text, would take ten times as long.
    """
    import srsly
    from spacy.strings import StringStore

    try:
        fields = srsly.msgpack_loads(_decompressed(source))
        ends = np.cumsum(np.frombuffer(fields["lengths"], np.int32))
        tokens = np.frombuffer(fields["tokens"], np.uint64).reshape(-1, len(fields["attrs"]))
        spaces, strings = np.frombuffer(fields["spaces"], bool), StringStore()
        words = {strings.add(word): word for word in fields["strings"]}
        orths = tokens[:, 0].copy()  # ORTH is always the first attribute.
        docs = list(zip(*(np.split(it, ends)[:-1] for it in (orths, spaces)), strict=True))
        all_cats = list(fields["cats"])
        if len(orths) != len(spaces):
            raise ValueError
    except GistlineError:
        raise
    except (ValueError, KeyError, TypeError, zlib.error) as error:
        raise damaged(source.name, "spaCy cannot open it") from error

    def rows() -> Iterator[Row]:
        for number, ((ids, has_space), cats) in enumerate(zip(docs, all_cats, strict=False), 1):
            pieces = [""] * (2 * len(ids))
            try:
                pieces[::2] = map(words.__getitem__, ids.tolist())
            except KeyError as error:
                raise damaged(source.name, "a token has no string") from error
            pieces[1::2] = _SPACES[has_space.astype(int)].tolist()
            yield number, ["".join(pieces), cats or None]

    return Table(source.name, "spacy", ["text", "label"], rows, fixed_roles=True)


def _decompressed(source: Source) -> bytearray:
    """spaCy's own reader decompresses in one call, with no bound."""
    decompressor, content = zlib.decompressobj(), bytearray()
    with source.open() as stream:
        while block := stream.read(_BLOCK_BYTES):
            content += decompressor.decompress(block)
            check_expansion(source.name, source.size, len(content))
    if not decompressor.eof:
        raise zlib.error
    return content
