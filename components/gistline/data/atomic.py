"""Files that appear whole or not at all: written under a hidden name, then renamed.

Nothing here asks whose file it replaces. For a path that a user chose, see `data.outputs`.
"""

import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from gistline.errors import GistlineError

PathLike = str | os.PathLike[str]


def replace_file(draft: Path, target: Path) -> None:
    """Rename `draft` to `target`, keeping the permissions of a file that is there."""
    if target.exists():
        shutil.copymode(target, draft)
    draft.replace(target)


@contextmanager
def atomic_file(
    path: PathLike, replace: Callable[[Path, Path], None] = replace_file
) -> Iterator[Path]:
    """Give a path to write, which `replace` moves to `path` if the block ends without an error."""
    if Path(path).exists() and not (Path(path).is_file() or Path(path).is_dir()):
        # A device or a pipe holds nothing to protect, and must not be renamed over.
        yield Path(path)
        return
    target = Path(path).resolve()
    with draft_for(target, target.parent) as draft:
        draft.touch()
        yield draft
        flush(draft)
        replace(draft, target)


@contextmanager
def draft_for(target: Path, folder: Path) -> Iterator[Path]:
    """Give an unused hidden path in `folder`, and delete whatever is left there afterwards."""
    # The suffix is kept for the libraries that choose a format by it.
    draft = folder / f".{target.stem}.{secrets.token_hex(4)}.partial{target.suffix}"
    with write_errors(target):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
        finally:
            if draft.is_dir():
                shutil.rmtree(draft, ignore_errors=True)
            else:
                draft.unlink(missing_ok=True)


@contextmanager
def write_errors(target: Path) -> Iterator[None]:
    """Turn the system's errors, such as a full disk, into a plain message."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise GistlineError(
            f"Cannot write {target}: {error.strerror or error}. Any earlier output is unchanged."
        ) from error


def flush(file: Path) -> None:
    """Wait until the file's content is on the disk."""
    with file.open("rb+") as stream:
        os.fsync(stream.fileno())
