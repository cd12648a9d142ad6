"""Bytes to text. chardet names the encoding; an invalid byte becomes U+FFFD and is reported."""

import codecs
import io
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, TypeVar

from gistline.data.phrases import rows_named
from gistline.data.source import Source
from gistline.errors import GistlineError

Key = TypeVar("Key")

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


def decode_documents(
    contents: Mapping[Key, bytes], stated: str | None
) -> tuple[dict[Key, str], str]:
    """Many short files as texts, without the binary ones, and their commonest encoding."""
    if stated:
        encodings: dict[Key, str | None] = dict.fromkeys(contents, codec_name(stated))
    else:
        # chardet also works out each file's language, which is too slow for 100,000 of them.
        encodings = {
            key: "utf-8" if _is_utf8(content) else detect_encoding(content)
            for key, content in contents.items()
        }
    # A short file, or one invalid byte, misleads detection, so files outside Unicode take a vote.
    legacy = Counter(found for found in encodings.values() if found and "utf" not in found)
    winner = max(legacy, key=legacy.__getitem__, default="utf-8")
    texts = {
        key: contents[key]
        .decode(winner if found in legacy else found, "replace")
        .removeprefix("\ufeff")
        for key, found in encodings.items()
        if found
    }
    return texts, winner


def detect_encoding(sample: bytes) -> str | None:
    """The codec's name, or None for bytes that are not text."""
    import chardet

    # chardet drops a character that its own cut divides, so the cut is left to it.
    found = chardet.detect(
        sample, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=_SAMPLE_BYTES
    )["encoding"]
    return found and codec_name("utf-8" if found == "ascii" else found)


def codec_name(encoding: str) -> str:
    """Python's own name for an encoding."""
    try:
        "a".encode(encoding, "replace")  # Python also has codecs that are not for text files.
        return codecs.lookup(encoding).name
    except (LookupError, UnicodeError) as error:
        raise GistlineError(
            f'There is no encoding "{encoding}". Give --encoding one such as utf-8 or cp1252.'
        ) from error


def invalid_byte_note(rows: Sequence[int | str]) -> str:
    """Tell the user which texts hold a byte that could not be decoded."""
    return (
        f"Invalid bytes show as {REPLACEMENT} in {rows_named(rows)}. "
        "If the texts look wrong, give --encoding."
    )


def _is_utf8(content: bytes) -> bool:
    return b"\0" not in content and content.decode("utf-8", "ignore").encode() == content


def _telling_block(source: Source) -> bytes:
    """The first block that is more than ASCII, which says nothing of the encoding.

    For a file of ASCII alone it is empty, and chardet answers without loading its models.
    """
    with source.open() as stream:
        for _ in range(_MOST_BLOCKS_SEARCHED):
            block = stream.read(_SAMPLE_BYTES)
            if not block or not block.isascii() or b"\0" in block:
                break
        return block + stream.read(4)
