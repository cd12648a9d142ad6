"""The hidden record, in each output folder, of the files that Gistline wrote there."""

import hashlib
import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

RECORD_NAME = ".gistline-written"
# An update takes milliseconds, so an older lock was left by a process that was killed.
_STALE_LOCK_SECONDS = 10


class Entry(NamedTuple):
    """What is known of a file that Gistline wrote."""

    sha256: str
    # The kind of folder output that the file is part of, such as "pipeline". None for a lone file.
    part_of: str | None = None


# The keys are paths relative to the folder, with forward slashes.
Record = dict[str, Entry]


def checksum(file: Path) -> str:
    """The SHA-256 of the file's content."""
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def read_record(folder: Path) -> Record:
    """The folder's record. A missing or damaged one is empty, so it lets nothing be replaced."""
    try:
        entries = json.loads((folder / RECORD_NAME).read_bytes())
        return {name: Entry(*entry) for name, entry in entries.items()}
    except (OSError, ValueError, TypeError, AttributeError):
        return {}


@contextmanager
def recording(folder: Path, added: Record) -> Iterator[None]:
    """Record the files that the block puts into `folder`, and forget those that are gone.

    The new record is written before the block runs, so a full disk stops the work in time. Its
    draft is also a lock, which makes other processes wait until the draft has been renamed.
    """
    draft = folder / f"{RECORD_NAME}.lock"
    _create_when_free(draft)
    try:
        kept = {
            name: entry for name, entry in read_record(folder).items() if (folder / name).exists()
        }
        draft.write_text(json.dumps(kept | added, sort_keys=True) + "\n", encoding="utf-8")
        yield
        try:
            draft.replace(folder / RECORD_NAME)
        except PermissionError:
            # In a shared folder such as /tmp, the record may belong to another user.
            draft.unlink()
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


def _create_when_free(lock: Path) -> None:
    while True:
        with suppress(FileExistsError):
            return lock.touch(exist_ok=False)
        with suppress(FileNotFoundError):
            if abs(time.time() - lock.lstat().st_mtime) > _STALE_LOCK_SECONDS:
                lock.unlink()
        time.sleep(0.005)
