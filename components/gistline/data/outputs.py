"""Outputs at paths that users choose. Gistline replaces only files that it wrote itself."""

import os
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from gistline.data.atomic import PathLike, atomic_file, draft_for, flush, replace_file, write_errors
from gistline.data.record import RECORD_NAME, Entry, Record, checksum, read_record, recording
from gistline.errors import GistlineError

# A complete new output waits under this name, inside its folder, while its files are moved in.
_READY = ".gistline-ready"


def check_output(path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse a file that `output_file` would refuse. Call it before any long work."""
    if str(path) == "-":
        return
    file = Path(path)
    _check_not_inputs([file], inputs)
    if file.is_dir():
        raise GistlineError(f"{path} is a folder. Give the name of a file to write.")
    if file.is_file():
        target = file.resolve()
        _check_replaceable(target, read_record(target.parent).get(target.name), shown=file)


@contextmanager
def output_file(path: PathLike, inputs: Iterable[PathLike] = ()) -> Iterator[Path]:
    """Give a path to write, which becomes `path` only if the block ends without an error."""

    def replace(draft: Path, target: Path) -> None:
        # The user may have saved a file under this name while the block ran.
        entry = Entry(checksum(draft))
        _check_replaceable(target, read_record(target.parent).get(target.name), entry, Path(path))
        with recording(target.parent, {target.name: entry}):
            replace_file(draft, target)

    if str(path) == "-":
        raise GistlineError("This cannot go to standard output. Give the name of a file to write.")
    check_output(path, inputs)
    with atomic_file(path, replace) as draft:
        yield draft


@dataclass(frozen=True)
class OutputFolder:
    """Several files that are written together, into a folder that may hold other things too."""

    path: Path
    # Such as "pipeline". The files of an earlier output of this kind are replaced or removed.
    kind: str
    inputs: Collection[PathLike] = ()
    # Files that count as part of the earlier output, whatever the record says.
    adopted: Collection[str] = ()

    def check(self, names: Iterable[str] = ()) -> None:
        """Refuse the folder, or any of these files in it. Call it before any long work."""
        if self.path.exists() and not self.path.is_dir():
            raise GistlineError(f"{self.path} is a file. Give the name of a folder to write.")
        _check_not_inputs([self.path], self.inputs)
        self._check_files(dict.fromkeys(names))

    def recorded_files(self) -> list[str]:
        """The names of the files that the record lists as part of an output of this kind."""
        record = read_record(self.path)
        return [name for name, entry in record.items() if entry.part_of == self.kind]

    def finish_interrupted(self) -> None:
        """Complete an output whose process was killed while it moved the files in."""
        if (self.path / _READY).is_dir():
            with write_errors(self.path):
                self._check_files(self._waiting())
                self._move_in()

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """Give an empty folder to fill. Its files move in if the block ends without an error."""
        self.check()
        target = self.path.resolve()
        with draft_for(target, target if target.exists() else target.parent) as draft:
            self.finish_interrupted()
            draft.mkdir()
            yield draft
            new: Record = {}
            for file in sorted(draft.rglob("*")):
                if file.is_file() and file.name != RECORD_NAME:
                    flush(file)
                    new[file.relative_to(draft).as_posix()] = Entry(checksum(file), self.kind)
            with recording(draft, new):
                self._check_files(dict(new))
            if not target.exists():
                draft.rename(target)
                return
            for name in new:
                if (target / name).exists():
                    shutil.copymode(target / name, draft / name)
            draft.rename(target / _READY)
            try:
                self._move_in()
            except KeyboardInterrupt:
                self.finish_interrupted()
                raise

    def _check_files(self, new: dict[str, Entry | None]) -> None:
        record = read_record(self.path)
        _check_not_inputs([self.path / name for name in new], self.inputs)
        for name, entry in new.items():
            file = self.path / name
            for parent in Path(name).parents[:-1]:
                if (self.path / parent).is_symlink() or (self.path / parent).is_file():
                    raise _not_ours(self.path / parent)
            if name not in self.adopted or file.is_dir():
                _check_replaceable(file, record.get(name), entry)

    def _waiting(self) -> dict[str, Entry | None]:
        ready = self.path / _READY
        return {name: entry for name, entry in read_record(ready).items() if _holds(ready, name)}

    def _move_in(self) -> None:
        """Old files go before new ones come, so the folder never holds a mixture of the two."""
        ready = self.path / _READY
        new = read_record(ready)
        with recording(self.path, new):
            # Another process may have moved the files in by now, and then none are waiting.
            waiting = self._waiting()
            earlier = self._earlier_files(new) if waiting else []
            inputs = _by_identity(self.inputs)
            obsolete = [name for name in earlier if _identity(self.path / name) not in inputs]
            for name in [*obsolete, *waiting]:
                (self.path / name).unlink(missing_ok=True)
            for name in waiting:
                (self.path / name).parent.mkdir(parents=True, exist_ok=True)
                (ready / name).replace(self.path / name)
        shutil.rmtree(ready, ignore_errors=True)
        for name in obsolete:
            for parent in Path(name).parents[:-1]:
                with suppress(OSError):  # It fails unless the subfolder is empty.
                    (self.path / parent).rmdir()

    def _earlier_files(self, new: Record) -> list[str]:
        """The unchanged files of the earlier output that the new one does not have."""
        record = read_record(self.path)
        return [
            name
            for name in {*record, *self.adopted}.difference(new)
            if _holds(self.path, name)
            and (name in self.adopted or record[name] == (checksum(self.path / name), self.kind))
        ]


def _holds(folder: Path, name: str) -> bool:
    """Whether `name` is a file inside `folder`, reached by no link and no ".."."""
    file = folder.resolve() / name
    return file.is_file() and file.resolve() == file and file.is_relative_to(folder.resolve())


def _identity(path: Path) -> tuple[int, int] | None:
    """What all the names of one file have in common. None if there is no such file."""
    return (path.stat().st_dev, path.stat().st_ino) if path.exists() else None


def _by_identity(paths: Iterable[PathLike]) -> dict[object, Path]:
    return {_identity(path): path for path in map(Path, paths) if path.exists()}


def _check_not_inputs(outputs: Iterable[Path], inputs: Iterable[PathLike]) -> None:
    known = _by_identity(inputs)
    for output in outputs:
        if given := known.get(_identity(output)):
            raise GistlineError(
                f"Writing {output} would replace the input {given}. Choose another name."
            )
        for place in {output.resolve(), output.parent.resolve() / output.name}:
            for folder in place.parents:
                # Readers skip hidden files and folders.
                hidden = any(part[0] == "." for part in place.relative_to(folder).parts)
                if not hidden and (given := known.get(_identity(folder))) and given.is_dir():
                    raise GistlineError(
                        f'{output} is inside the input folder "{given}", so the next run would '
                        f"read it as data. Write it elsewhere, such as "
                        f"{given / '..' / output.name}, or give the data files by name."
                    )


def _check_replaceable(
    file: Path, recorded: Entry | None, new: Entry | None = None, shown: Path | None = None
) -> None:
    """A file may be replaced if it is empty, as Gistline wrote it, or the same as the new one."""
    if not os.path.lexists(file):
        return
    known = [entry.sha256 for entry in (recorded, new) if entry]
    try:
        if file.is_file() and (not file.stat().st_size or (known and checksum(file) in known)):
            return
    except OSError as error:
        raise GistlineError(f"Cannot write {shown or file}: {error.strerror}.") from error
    if recorded:
        raise GistlineError(
            f"{shown or file} has been changed since Gistline wrote it. Choose another name for "
            "the output, or delete the file."
        )
    raise _not_ours(shown or file)


def _not_ours(path: Path) -> GistlineError:
    return GistlineError(
        f"{path} exists, and Gistline has no record of writing it. Choose another name for the "
        "output, or delete the file."
    )
