"""Outputs that appear whole or not at all: written beside their place, then renamed into it."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from gistline.errors import GistlineError

PathLike = str | os.PathLike[str]


def check_output(path: PathLike, inputs: Iterable[PathLike]) -> None:
    """Refuse an output that is an input, under any name, or a folder that holds one."""
    output = Path(path)
    for given in map(Path, inputs):
        if not (output.exists() and given.exists()):
            continue
        if output.samefile(given) or output.resolve() in given.resolve().parents:
            raise GistlineError(f"Writing {path} would replace the input {given}. Change -o.")


@contextmanager
def atomic_file(path: PathLike, inputs: Iterable[PathLike] = ()) -> Iterator[Path]:
    """Give a path to write, which becomes `path` only if the block ends without an error."""
    check_output(path, inputs)
    if Path(path).is_dir():
        raise GistlineError(f"{path} is a folder. Give -o the name of a file.")
    if Path(path).exists() and not Path(path).is_file():
        # A device or a pipe holds nothing to protect, and must not be renamed over.
        yield Path(path)
        return
    target = Path(path).resolve()
    with _draft_for(target) as draft:
        draft.touch()
        yield draft
        _flush(draft)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)


@contextmanager
def atomic_folder(path: PathLike, inputs: Iterable[PathLike] = ()) -> Iterator[Path]:
    """Give an empty folder to fill, which replaces `path` if the block ends without an error.

    The caller decides whether a folder already at `path` may be replaced. No portable call swaps
    two folders, so between two renames the old one is `.NAME.previous`; if the process is killed
    at that instant, the next call puts it back.
    """
    check_output(path, inputs)
    target = Path(path).resolve()
    if target.exists() and not target.is_dir():
        raise GistlineError(f"{path} is a file. Give -o the name of a folder.")
    previous = target.with_name(f".{target.name}.previous")
    with _draft_for(target) as draft:
        _settle(previous, target)
        draft.mkdir()
        yield draft
        for file in filter(Path.is_file, draft.rglob("*")):
            _flush(file)
        try:
            if target.exists():
                target.rename(previous)
            draft.rename(target)
        finally:
            _settle(previous, target)


@contextmanager
def _draft_for(target: Path) -> Iterator[Path]:
    # The suffix is kept for the libraries that choose a format by it.
    draft = target.with_name(f".{target.stem}.{secrets.token_hex(4)}.partial{target.suffix}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
        finally:
            if draft.is_dir():
                shutil.rmtree(draft, ignore_errors=True)
            else:
                draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise GistlineError(
            f"Cannot write {target}: {error.strerror or error}. Any earlier output is unchanged."
        ) from error


def _settle(previous: Path, target: Path) -> None:
    if previous.exists() and target.exists():
        shutil.rmtree(previous)
    elif previous.exists():
        previous.rename(target)


def _flush(file: Path) -> None:
    with file.open("rb+") as stream:
        os.fsync(stream.fileno())
