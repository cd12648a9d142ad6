"""The files in a folder, a zip or a tar archive. Nothing is unpacked to disk."""

import io
import re
import tarfile
import zipfile
from functools import partial
from pathlib import Path
from typing import IO

from gistline.data.limits import MAX_ARCHIVE_MEMBERS, check_expansion
from gistline.data.source import Source, damaged, reading
from gistline.errors import GistlineError

# Each file under its path inside the container.
Members = dict[tuple[str, ...], Source]

_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_SYSTEM_NAMES = {"__macosx", "thumbs.db", "desktop.ini", "_success", "__pycache__"}
_ENCRYPTED, _UTF8_NAMES = 0x1, 0x800


def folder_members(folder: Path) -> Members:
    with reading(str(folder)):
        paths = {path.relative_to(folder).parts: path for path in folder.rglob("*")}
        return {
            parts: Source.from_path(path)
            for parts, path in paths.items()
            if _is_visible(parts) and path.is_file()
        }


def zip_members(source: Source) -> Members | None:
    """None if the zip is really a workbook."""
    # The archive outlives this call, and in memory it leaves no file open.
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
    members = {}
    for entry in entries:
        parts = _parts(_zip_name(entry))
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
                members[parts] = Source.from_bytes("/".join((source.name, *parts)), file.read())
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


def _zip_name(entry: zipfile.ZipInfo) -> str:
    """Many tools write names in UTF-8 without saying so."""
    try:
        marked = entry.flag_bits & _UTF8_NAMES
        return entry.filename if marked else entry.filename.encode("cp437").decode()
    except UnicodeError:
        return entry.filename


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
