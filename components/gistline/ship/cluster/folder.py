"""Scores partitioned data on a Dask cluster: each worker reads one file and writes one.

No row passes through this process, so the workers must share its file system.
"""

import logging
import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from gistline.data.formats.archive import folder_members
from gistline.data.inputs import Paths, path_list
from gistline.data.outputs import OutputFolder
from gistline.data.phrases import counted, listed, log_notes
from gistline.data.source import plain_suffix
from gistline.data.stream import Inputs
from gistline.data.write import FORMATS
from gistline.errors import GistlineError
from gistline.runtime.doubt import Doubts, log_doubts
from gistline.ship.cluster.job import Job, is_finished, log_resumed, saved_doubts, unfinished
from gistline.ship.cluster.workers import as_completed, connect

logger = logging.getLogger("gistline")


def score_into_folder(job: Job, paths: Paths, output: Path, scheduler: str) -> None:
    """Each result has the name and the format of its input, under the same subfolders."""
    given = path_list(paths)
    destination = OutputFolder(output, "predictions", given)
    destination.check()
    sources = _partitions(given)
    destination.check(name.as_posix() for name in sources)
    _check_partition_names(job, sources)
    # The first partition settles the text column for all that have it.
    first = Inputs(next(iter(sources.values())), job.reading)
    job = replace(job, reading=replace(job.reading, preferred_text=first.text_columns))
    log_notes(first.notes)
    with unfinished(output) as folder:
        results = {name: folder / _result_name(job, source) for name, source in sources.items()}
        missing = {
            sources[name]: result for name, result in results.items() if not is_finished(result)
        }
        log_resumed(len(sources) - len(missing))
        _run(job, missing, scheduler)
        doubts = sum(map(saved_doubts, results.values()), Doubts())
        with destination.writing() as draft:
            for name, result in results.items():
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                result.replace(draft / name)
    logger.info("Wrote %s to %s", counted(len(sources), "partition"), output)
    log_doubts(doubts)


def _check_partition_names(job: Job, names: Iterable[Path]) -> None:
    """A folder such as topic=a/ would hide the result column of that name from every reader."""
    keys = {part.partition("=")[0] for name in names for part in name.parts[:-1] if "=" in part}
    if taken := sorted(keys & job.score_texts([]).keys()):
        raise GistlineError(
            f'The data is partitioned by "{taken[0]}", which is also the name of a result column. '
            "Rename those folders, or give -o the name of one file."
        )


def _run(job: Job, results: dict[Path, Path], scheduler: str) -> None:
    """`results` has the file to write for each file to read."""
    with connect(scheduler) as client:
        futures = client.map(job.score_file, list(results), list(results.values()), pure=False)
        for done, future in enumerate(as_completed(futures, loop=client.loop), 1):
            future.result()
            # Or Dask would score the file again whenever the worker that did it dies.
            future.release()
            if 10 * done // len(futures) > 10 * (done - 1) // len(futures):
                logger.info("Scored %s of %s", f"{done:,}", counted(len(futures), "partition"))


def _partitions(given: list[str]) -> dict[Path, Path]:
    """The absolute path of each input file, under the relative path of its result."""
    paths = [Path(os.path.abspath(path)) for path in given]  # noqa: PTH100  (keeps links' names)
    if absent := [name for name, path in zip(given, paths, strict=True) if not path.exists()]:
        raise GistlineError(f"{absent[0]} is not a file or a folder. Check the path.")
    files = [file for path in paths for file in _files_in(path)]
    tables = [file for file in files if _is_table(file)]
    if not tables:
        raise GistlineError(
            f"{listed(given)} has no file that ends in {', '.join(FORMATS)}. For other data, give "
            "-o the name of one file, such as scored.csv."
        )
    if others := [file.name for file in files if not _is_table(file)]:
        logger.warning("Skipped %s: %s.", counted(len(others), "other file"), listed(others))
    root = os.path.commonpath([path if path.is_dir() else path.parent for path in paths])
    return {table.relative_to(root): table for table in tables}


def _files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return [path.joinpath(*parts) for parts in sorted(folder_members(path))]


def _is_table(file: Path) -> bool:
    return plain_suffix(file.name)[1:] in FORMATS and file.suffix.lower() not in (".bz2", ".xz")


def _result_name(job: Job, source: Path) -> str:
    """A file is known by its size and times, since hashing it would mean reading it all here."""
    status = source.stat()
    key = job.key([str(source), status.st_size, status.st_mtime_ns, status.st_ctime_ns])
    # Each result has a subfolder, so that workers do not wait for one record of written files.
    return f"{key}/result" + plain_suffix(source.name) + ".gz" * (source.suffix.lower() == ".gz")
