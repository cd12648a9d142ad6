"""Scores files on a Dask cluster, with the code that scores them on one machine.

For an output file, this process reads and writes, and the workers see only texts. For an output
folder, see `folder`.
"""

import json
import logging
from collections import deque
from pathlib import Path
from typing import Any, NamedTuple

from gistline.data.atomic import PathLike, atomic_file
from gistline.data.inputs import Paths
from gistline.data.options import ReadOptions
from gistline.data.phrases import counted, log_notes
from gistline.data.stream import Inputs, RowBatch
from gistline.data.write import ResultWriter, write_results
from gistline.runtime.doubt import Doubts, log_doubts
from gistline.ship.cluster.folder import score_into_folder
from gistline.ship.cluster.job import Job, log_resumed, unfinished
from gistline.ship.cluster.workers import Client, SavedModel, connect
from gistline.workflow.predict import Request, rows_at_a_time
from gistline.workflow.storage import reading_for

logger = logging.getLogger("gistline")

# Batches that await their scores. Each is held in memory, and one reader cannot feed more workers.
_MOST_PENDING = 32


class _Pending(NamedTuple):
    batch: RowBatch
    saved: Path
    future: Any
    """None if an earlier run saved the results."""


def predict_on_cluster(
    model_path: str | Path,
    data_paths: Paths,
    output: PathLike | None,
    reading: ReadOptions,
    scheduler: str,
    request: Request = Request(),  # noqa: B008  (a tuple is immutable)
) -> None:
    """Write every row with its results. Run again, a killed job keeps its finished partitions.

    output: A table, "-" or None for standard output, or a folder for a table an input file.
    scheduler: Its address, or "local" to start a cluster on this machine for the job.
    """
    model = SavedModel.at(model_path)
    job = Job(model, reading_for(model.load(), reading), request)
    request.announce(model.load())
    target = None if output in (None, "-") else Path(str(output))
    if target and (target.is_dir() or not (target.suffix or target.exists())):
        score_into_folder(job, data_paths, target, scheduler)
    else:
        _score_into_file(job, Inputs(data_paths, job.reading), target, scheduler)


def _score_into_file(job: Job, inputs: Inputs, output: Path | None, scheduler: str) -> None:
    added = list(job.score_texts([]))
    pending: deque[_Pending] = deque()
    rows, resumed, doubts = 0, 0, Doubts()
    with (
        unfinished(output) as folder,
        write_results(output, inputs, added) as writer,
        connect(scheduler) as client,
    ):
        for batch in inputs.batches(rows_at_a_time(job.model.load())):
            pending.append(_start(job, batch, folder, client))
            rows += len(batch)
            resumed += pending[-1].future is None
            if len(pending) > min(2 * sum(client.nthreads().values()), _MOST_PENDING):
                doubts += _finish(pending.popleft(), writer)
        for partition in pending:
            doubts += _finish(partition, writer)
    log_resumed(resumed)
    log_notes([*inputs.notes, *writer.notes])
    if output:
        logger.info("Wrote %s to %s", counted(rows, "row"), output)
    log_doubts(doubts)


def _start(job: Job, batch: RowBatch, folder: Path, client: Client) -> _Pending:
    saved = folder / f"{job.key(batch.texts)}.json"
    # As one string, because Dask would look inside a list for tasks, a text at a time.
    texts = json.dumps(batch.texts)
    future = None if saved.exists() else client.submit(_score, job, texts, pure=False)
    return _Pending(batch, saved, future)


def _score(job: Job, texts: str) -> bytes:
    return json.dumps(job.score_texts(json.loads(texts))).encode()


def _finish(partition: _Pending, writer: ResultWriter) -> Doubts:
    """Write the partition's rows, and count their doubts."""
    if partition.future is not None:
        results = partition.future.result()
        with atomic_file(partition.saved) as draft:
            draft.write_bytes(results)
    columns = json.loads(partition.saved.read_bytes())
    writer.write(partition.batch, list(columns.values()))
    return Doubts(columns.get("doubt", ()))
