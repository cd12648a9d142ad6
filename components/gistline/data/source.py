"""Named bytes that can be read more than once: a file, standard input or an archive's member."""

import bz2
import gzip
import io
import lzma
import re
import shutil
import tarfile
import tempfile
import weakref
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO, Any

from gistline.data.limits import check_expansion
from gistline.errors import GistlineError, brief_cause

_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b\x08": gzip.open,
    rb"BZh[1-9]1AY": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
_COMPRESSED_SUFFIX = re.compile(r"\.(gz|bz2|xz)$", re.IGNORECASE)
_DAMAGE = (EOFError, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile)
_BUFFER_BYTES = 2**18


@dataclass(frozen=True)
class Source:
    """One input. `size` and `open_raw` describe its bytes as stored, before decompression."""

    name: str
    size: int
    open_raw: Callable[[], IO[bytes]]

    @classmethod
    def from_path(cls, path: Path) -> "Source":
        """A file on disk, or a named pipe."""
        with reading(str(path)):
            if path.exists() and not path.is_file():
                with path.open("rb") as pipe:
                    return cls.from_stream(str(path), pipe)
            return cls(str(path), path.stat().st_size, lambda: path.open("rb"))

    @classmethod
    def from_stream(cls, name: str, stream: IO[bytes]) -> "Source":
        """Copy a pipe to a private file, since telling its format means reading it twice."""
        with tempfile.NamedTemporaryFile(prefix="gistline-", delete=False) as copy:
            path = Path(copy.name)

            def open_copy() -> IO[bytes]:
                return path.open("rb")

            weakref.finalize(open_copy, path.unlink, missing_ok=True)
            shutil.copyfileobj(stream, copy)
            return cls(name, copy.tell(), open_copy)

    @property
    def suffix(self) -> str:
        """The extension in lower case, without that of any compression."""
        return plain_suffix(self.name)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The bytes, decompressed if need be, from start to end."""
        with reading(self.name), self.open_raw() as raw:
            start = raw.read(8)
            raw.seek(0)
            for magic, decompressor in _DECOMPRESSORS.items():
                if re.match(magic, start):
                    with decompressor(raw) as expanded:
                        yield io.BufferedReader(_Bounded(expanded, self), _BUFFER_BYTES)
                    return
            yield raw

    @contextmanager
    def open_seekable(self) -> Iterator[IO[bytes]]:
        """As `open`, but seekable, for the formats that keep their index at the end."""
        with self.open() as stream:
            yield stream if stream.seekable() else io.BytesIO(stream.read())

    def head(self, size: int) -> bytes:
        """The first `size` bytes after decompression, or all of them if `size` is -1."""
        with self.open() as stream:
            return stream.read(size)


def plain_name(name: str) -> PurePath:
    """The name without the extension of any compression."""
    return PurePath(_COMPRESSED_SUFFIX.sub("", name))


def plain_suffix(name: str) -> str:
    """Give ".csv" for both reviews.csv and reviews.CSV.gz."""
    return plain_name(name).suffix.lower()


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Turn what goes wrong in reading bytes into one line."""
    try:
        yield
    except FileNotFoundError as error:
        raise GistlineError(f"{name} does not exist. Check the path.") from error
    except _DAMAGE as error:
        raise damaged(name, error) from error
    except OSError as error:
        raise GistlineError(f"Cannot read {name}: {error.strerror or error}.") from error


def damaged(name: str, cause: object) -> GistlineError:
    """The error for a file that its format's library rejects."""
    detail = brief_cause(cause)
    return GistlineError(f"{name} is damaged or cut short ({detail}). Save or copy it again.")


class _Bounded(io.RawIOBase):
    """A decompressing stream that stops at the limit on expansion."""

    def __init__(self, stream: io.BufferedIOBase, source: Source) -> None:
        self._stream, self._source, self._count = stream, source, 0

    def readable(self) -> bool:
        """Always true."""
        return True

    def readinto(self, buffer: Any) -> int:
        """Fill the buffer, and refuse the source once it has expanded too far."""
        size = self._stream.readinto(buffer)
        self._count += size
        check_expansion(self._source.name, self._source.size, self._count)
        return size
