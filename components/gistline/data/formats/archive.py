"""The files in a folder, a zip or a tar archive. Nothing is unpacked to disk."""

import io
import re
import tarfile
import zipfile
from functools import partial
from pathlib import Path
from typing import IO

from gistline.data.decoding import codec_name, detect_encoding
from gistline.data.limits import MAX_ARCHIVE_MEMBERS, check_expansion
from gistline.data.source import Source, damaged, reading
from gistline.errors import GistlineError

# Each file under its path inside the container.
Members = dict[tuple[str, ...], Source]

_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_SYSTEM_NAMES = {"__macosx", "thumbs.db", "desktop.ini", "_success", "__pycache__"}
_ENCRYPTED, _UTF8_NAMES = 0x1, 0x800
# The code pages in which Windows names the files of a zip, and UTF-8 for other systems.
_NAME_ENCODINGS = ("utf-8", "cp850", "cp866", "gb18030", "big5hkscs", "cp932", "cp949")


def folder_members(folder: Path, visited: tuple[Path, ...] = ()) -> Members:
    """The visible files at any depth, also behind symbolic links."""
    members: Members = {}
    with reading(str(folder)):
        visited = (*visited, folder.resolve())
        for path in filter(lambda path: _is_visible((path.name,)), folder.iterdir()):
            # A broken link is an error, since it may have been a label's folder.
            if path.is_file() or not path.exists():
                members[(path.name,)] = Source.from_path(path)
            # A link back to a folder that is being read, or to one above it, would never end.
            elif path.is_dir() and not any(it.is_relative_to(path.resolve()) for it in visited):
                for parts, source in folder_members(path, visited).items():
                    members[(path.name, *parts)] = source
    return members


def zip_members(source: Source, encoding: str | None = None) -> Members | None:
    """The visible files in a zip archive. None if the zip is really a workbook."""
    # The members are read after this call returns. A copy in memory leaves no file open.
    with source.open() as stream:
        content = io.BytesIO(stream.read())
    try:
        archive = zipfile.ZipFile(content)
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise damaged(source.name, error) from error
    entries = archive.infolist()
    _check_size(source, len(entries), sum(entry.file_size for entry in entries))
    if _WORKBOOK_PARTS.intersection(archive.namelist()):
        return None
    if "word/document.xml" in archive.namelist():
        raise GistlineError(f"{source.name} is a Word document. Save it as plain text.")
    members, paths = {}, _zip_names(source.name, entries, encoding)
    for entry in entries:
        parts = _parts(paths.get(entry.filename, entry.filename))
        if entry.flag_bits & _ENCRYPTED:
            raise GistlineError(f"{source.name} has a password. Unpack it, and pass the folder.")
        if not entry.is_dir() and _is_visible(parts):
            name = "/".join((source.name, *parts))
            members[parts] = Source(name, entry.file_size, partial(_open_entry, archive, entry))
    return members


def tar_members(source: Source) -> Members:
    """Read the archive once, in order, since a compressed one cannot be read in any other."""
    members, size = {}, 0
    with source.open() as stream, tarfile.open(fileobj=stream, mode="r|") as archive:
        for count, entry in enumerate(archive, 1):
            size += entry.size
            _check_size(source, count, size)
            parts = _parts(entry.name)
            if entry.isfile() and _is_visible(parts) and (file := archive.extractfile(entry)):
                name = "/".join((source.name, *parts))
                members[parts] = Source(name, entry.size, partial(io.BytesIO, file.read()))
        # tarfile takes a cut between two files for the end, which is properly a block of zeros.
        if archive.fileobj.tell() < archive.offset + tarfile.BLOCKSIZE:
            raise EOFError("the archive has no end")
    return members


def _open_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    try:
        return archive.open(entry)
    except ValueError as error:
        raise zipfile.BadZipFile(error) from error
    except NotImplementedError as error:
        raise OSError("its compression is not supported; unpack the archive first") from error


def _zip_names(archive: str, entries: list[zipfile.ZipInfo], stated: str | None) -> dict[str, str]:
    """The true path of each entry that is not marked as UTF-8, but is in its maker's code page."""
    # zipfile decodes such a path as cp437, which can be undone.
    unmarked = {
        entry.filename: entry.orig_filename.encode("cp437")
        for entry in entries
        if not entry.flag_bits & _UTF8_NAMES and not entry.orig_filename.isascii()
    }
    if not unmarked:
        return {}
    names = {name for path in unmarked.values() for name in path.split(b"/") if not name.isascii()}
    found = detect_encoding(b"\n".join([*sorted(names), b""]), _NAME_ENCODINGS)
    # A doubtful answer will do if it is the zip format's default, or if no folder's name, which
    # would be a label, depends on it.
    labels = any(not path.rpartition(b"/")[0].isascii() for path in unmarked.values())
    doubtful = found.unclear and labels and found.encoding != "cp850"
    encoding = stated if doubtful else found.encoding or "cp437"
    if encoding is None:
        raise GistlineError(
            f"Cannot tell the encoding of the names in {archive}. Unpack it and pass the "
            "folder, or give --encoding if the names and the texts have the same one."
        )
    return {name: path.decode(codec_name(encoding), "replace") for name, path in unmarked.items()}


def _check_size(source: Source, count: int, size: int) -> None:
    check_expansion(source.name, source.size, size)
    if count > MAX_ARCHIVE_MEMBERS:
        raise GistlineError(
            f"{source.name} has more than {MAX_ARCHIVE_MEMBERS:,} files. Put the texts in a table."
        )


def _parts(name: str) -> tuple[str, ...]:
    return tuple(part for part in re.split(r"[/\\]", name) if part not in ("", ".", ".."))


def _is_visible(parts: tuple[str, ...]) -> bool:
    hidden = (part.startswith((".", "~$")) or part.lower() in _SYSTEM_NAMES for part in parts)
    return bool(parts) and not any(hidden)
