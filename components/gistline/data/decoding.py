"""Bytes to text. chardet names the encoding; an invalid byte becomes U+FFFD and is reported."""

import codecs
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import IO, NamedTuple, TypeVar

from gistline.data.limits import MAX_LINE_CHARACTERS
from gistline.data.phrases import rows_named
from gistline.data.source import Source
from gistline.errors import GistlineError

Key = TypeVar("Key")

REPLACEMENT = "\ufffd"
_BLOCK_BYTES = 2**17
_MOST_BLOCKS_SEARCHED, _MOST_BLOCKS_JUDGED = 512, 8
_EVIDENCE_BYTES = 2**14
_LEAST_CONFIDENCE = 0.03
_FILES_JUDGED_TOGETHER = 200
_LONG_ASCII_RUN = re.compile(rb"(?<![\x01-\x7f])([\x01-\x7f]{50})[\x01-\x7f]+([\x01-\x7f]{50})")
# A pasted terminal log has bells, backspaces and escapes, which chardet takes for binary data.
_WITHOUT_TERMINAL_CODES = bytes.maketrans(b"\a\b\x1b", b"   ")
# What Windows, Excel for Mac and the web save text in. More candidates give more wrong answers.
_FILE_ENCODINGS = """ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be
    cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 cp874 koi8-r mac-roman
    gb18030 big5hkscs cp932 euc-jp cp949""".split()  # noqa: SIM905


class Detection(NamedTuple):
    """chardet's answer: how sure it is, from 0 to 1, and the encoding, or None if none fits."""

    confidence: float
    encoding: str | None

    @property
    def unclear(self) -> bool:
        """Whether chardet could not tell. Binary data is clear: it has no encoding."""
        return self.confidence < _LEAST_CONFIDENCE


def detect_encoding(
    content: bytes, candidates: Sequence[str] = _FILE_ENCODINGS, max_bytes: int = _EVIDENCE_BYTES
) -> Detection:
    """Ask chardet which of the candidates the bytes are in."""
    import chardet

    # ASCII is the same in most encodings, and much of it makes chardet sure of a wrong answer.
    evidence = _LONG_ASCII_RUN.sub(rb"\1 \2", content.translate(_WITHOUT_TERMINAL_CODES))
    found = chardet.detect(
        evidence, include_encodings=candidates, no_match_encoding=None, max_bytes=max_bytes
    )
    name = "utf-8" if found["encoding"] == "ascii" else found["encoding"]
    if is_older(name) and _is_mostly_utf8(evidence):
        # A single invalid byte makes chardet rule out UTF-8, so its answer cannot be trusted.
        return Detection(0, "utf-8")
    return Detection(found["confidence"], name and codec_name(name))


@dataclass(frozen=True)
class TextSource:
    """A source with its encoding settled, and its first lines for telling the format."""

    source: Source
    encoding: str
    sample: str

    @classmethod
    def decode(cls, source: Source, stated: str | None) -> "TextSource":
        """Use the stated encoding, or else detect it. An unclear one is an error."""
        encoding = codec_name(stated) if stated else _encoding_of(source)
        with cls(source, encoding, "").open() as stream:
            # The last line is completed, even if it is a row of thousands of columns.
            sample = stream.read(_BLOCK_BYTES) + stream.readline(16 * _BLOCK_BYTES)
        if stated and sample.count(REPLACEMENT) > max(10, _count_non_ascii(sample) / 4):
            raise GistlineError(f"{source.name} is not {stated}. Change or leave out --encoding.")
        return cls(source, encoding, sample)

    @property
    def name(self) -> str:
        """The source's name, for messages."""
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

    def lines(self) -> Iterator[str]:
        """Each line with its ending. A line past the limit is refused before it is read whole."""
        with self.open() as stream:
            number = 0
            while line := stream.readline(MAX_LINE_CHARACTERS + 1):
                number += 1
                if len(line) > MAX_LINE_CHARACTERS:
                    raise GistlineError(
                        f"{self.name}, line {number} has more than {MAX_LINE_CHARACTERS:,} "
                        "characters, which is the limit. Put each text on a line of its own."
                    )
                # Files that were joined on Windows keep their byte order marks, and end in Ctrl-Z.
                if line != "\x1a":
                    yield line.lstrip("\ufeff")


def decode_documents(
    name: str, contents: Mapping[Key, bytes], stated: str | None
) -> tuple[dict[Key, str], str]:
    """A folder's files as texts, without the binary ones, and the folder's encoding.

    A short or damaged file gives chardet too little to go on. So every file that is not
    Unicode is read in the encoding of the one such file that chardet is surest of.
    """
    if stated:
        found = dict.fromkeys(contents, Detection(1, codec_name(stated)))
    else:
        found = dict(zip(contents, _detect_each(list(contents.values())), strict=True))
    older = {key: it for key, it in found.items() if it.unclear or is_older(it.encoding)}
    surest = max(older.values(), key=lambda it: it.confidence, default=Detection(1, "utf-8"))
    if surest.unclear and len(older) > len(found) / 2:
        raise GistlineError(
            f"Cannot tell the encoding of the files in {name}. Give it with --encoding."
        )
    shared = "utf-8" if surest.unclear else str(surest.encoding)
    encodings = {key: it.encoding for key, it in found.items()} | dict.fromkeys(older, shared)
    texts = {key: contents[key].decode(it, "replace") for key, it in encodings.items() if it}
    return {key: text.removeprefix("\ufeff") for key, text in texts.items()}, shared


def is_older(encoding: str | None) -> bool:
    """Whether this is an encoding, and not one of Unicode's."""
    return encoding is not None and not encoding.lower().startswith("utf")


def codec_name(encoding: str) -> str:
    """Python's name for an encoding."""
    try:
        "a".encode(encoding, "replace")  # Python also has codecs that are not for text files.
        return codecs.lookup(encoding).name
    except (LookupError, UnicodeError) as error:
        raise GistlineError(
            f'There is no encoding "{encoding}". Give --encoding one such as utf-8 or cp1252.'
        ) from error


def older_encoding_note(text: TextSource) -> str:
    """Name a detected encoding that is not Unicode, with a word by which to check it."""
    word = re.search(r"\w{0,15}[^\x00-\x7f]\w{0,15}", text.sample)
    example = f', which gives "{word[0]}"' if word else ""
    return (
        f"{text.name} was read as {text.encoding}{example}. "
        "If the texts look wrong, give --encoding."
    )


def invalid_byte_note(rows: Sequence[int | str]) -> str:
    """Tell the user which texts hold a byte that could not be decoded."""
    return (
        f"Invalid bytes show as {REPLACEMENT} in {rows_named(rows)}. "
        "If the texts look wrong, give --encoding."
    )


def _is_mostly_utf8(content: bytes) -> bool:
    """Whether UTF-8 finds at least as many characters beyond ASCII as it finds faults."""
    text = content.decode("utf-8", "replace")
    faults = text.count(REPLACEMENT)
    return 0 < 2 * faults <= _count_non_ascii(text)


def _count_non_ascii(text: str) -> int:
    return len(text) - len(text.encode("ascii", "ignore"))


def _detect_each(contents: list[bytes]) -> Iterator[Detection]:
    """One answer for each file. A batch that is UTF-8 throughout needs only one call."""
    for start in range(0, len(contents), _FILES_JUDGED_TOGETHER):
        batch = contents[start : start + _FILES_JUDGED_TOGETHER]
        joined = b"\n".join([b"", *batch, b""])
        together = detect_encoding(joined, max_bytes=len(joined))
        settled = together.encoding == "utf-8" and not together.unclear
        for content in batch:
            yield together if settled and b"\0" not in content else detect_encoding(content)


def _encoding_of(source: Source) -> str:
    """Detect the encoding from the first blocks that are more than plain ASCII."""
    with source.open() as stream:
        blocks = islice(iter(lambda: stream.read(_BLOCK_BYTES), b""), _MOST_BLOCKS_SEARCHED)
        telling = (block for block in blocks if not block.isascii() or b"\0" in block)
        evidence = b"".join(islice(telling, _MOST_BLOCKS_JUDGED))
    found = detect_encoding(evidence or source.head(_EVIDENCE_BYTES))
    if found.unclear:
        raise GistlineError(
            f"Cannot tell the encoding of {source.name}{_first_invalid_row(source)}. Save it as "
            "UTF-8, or give the data's encoding with --encoding. If only a few bytes are "
            "damaged, --encoding utf-8 reads the rest."
        )
    if found.encoding is None:
        raise GistlineError(
            f"{source.name} is binary data in no format that Gistline reads. "
            "If it is text, give its encoding with --encoding."
        )
    return found.encoding


def _first_invalid_row(source: Source) -> str:
    """Where the user should look, as a clause for the message."""
    unit = "row"
    for number, line in enumerate(TextSource(source, "utf-8", "").lines(), 1):
        if REPLACEMENT in line:
            return f": {unit} {number} is not UTF-8"
        if line.count('"') % 2:
            unit = "line"  # After a cell of several lines, rows and lines are numbered apart.
    return ""
