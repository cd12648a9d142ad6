"""Bytes to text. chardet names the encoding; an invalid byte becomes U+FFFD and is reported."""

import codecs
import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO

from gistline.data.phrases import rows_named
from gistline.data.source import Source
from gistline.errors import GistlineError

REPLACEMENT = "\ufffd"
_SAMPLE_BYTES = 2**17
_MOST_BLOCKS_SEARCHED = 512


@dataclass(frozen=True)
class TextSource:
    """A source with its encoding settled, and its first lines for telling the format."""

    source: Source
    encoding: str
    sample: str

    @classmethod
    def decode(cls, source: Source, stated: str | None) -> "TextSource":
        encoding = codec_name(stated) if stated else detect_encoding(_telling_block(source))
        if encoding is None:
            raise GistlineError(
                f"{source.name} is binary data in no format that Gistline reads. "
                "If it is text, give its encoding with --encoding."
            )
        with cls(source, encoding, "").open() as stream:
            sample = stream.read(_SAMPLE_BYTES) + stream.readline(_SAMPLE_BYTES)
        foreign = len(sample) - len(sample.encode("ascii", "ignore"))
        if stated and sample.count(REPLACEMENT) > max(10, foreign / 4):
            raise GistlineError(f"{source.name} is not {stated}. Change or leave out --encoding.")
        return cls(source, encoding, sample)

    @property
    def name(self) -> str:
        return self.source.name

    @contextmanager
    def open(self) -> Iterator[IO[str]]:
        """The text, with line endings as they are and without a byte order mark."""
        encoding = "utf-8-sig" if self.encoding == "utf-8" else self.encoding
        with self.source.open() as stream:
            try:
                yield io.TextIOWrapper(stream, encoding, errors="replace", newline="")
            except UnicodeError as error:
                raise GistlineError(f"{self.name} is not {encoding}. Check --encoding.") from error


def detect_encoding(sample: bytes) -> str | None:
    """The codec's name, or None for bytes that are not text."""
    if _is_plain(sample):
        return "utf-8"
    import chardet

    # chardet drops a character that its own cut divides, so the cut is left to it.
    found = chardet.detect(
        sample, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=_SAMPLE_BYTES
    )["encoding"]
    return found and codec_name("utf-8" if found == "ascii" else found)


def codec_name(encoding: str) -> str:
    """Python's own name for an encoding."""
    try:
        "".encode(encoding)
        return codecs.lookup(encoding).name
    except LookupError as error:
        raise GistlineError(
            f'There is no encoding "{encoding}". Give --encoding one such as utf-8 or cp1252.'
        ) from error


def invalid_byte_note(rows: Sequence[int | str]) -> str:
    """Tell the user which texts hold a byte that could not be decoded."""
    return (
        f"Invalid bytes show as {REPLACEMENT} in {rows_named(rows)}. "
        "If the texts look wrong, give --encoding."
    )


def _is_plain(block: bytes) -> bool:
    return block.isascii() and b"\0" not in block


def _telling_block(source: Source) -> bytes:
    """The first block that is more than ASCII, which says nothing of the encoding."""
    with source.open() as stream:
        for _ in range(_MOST_BLOCKS_SEARCHED):
            block = stream.read(_SAMPLE_BYTES)
            if not block or not _is_plain(block):
                break
        return block + stream.read(4)
