"""Reaches a Dask cluster, and has each of its workers open a pipeline once.

The other modules take Dask from here, so that a missing extra is explained in one place.
"""

import hashlib
import logging
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from gistline.data.record import checksum
from gistline.data.source import reading
from gistline.errors import GistlineError
from gistline.extras import require_extra
from gistline.native.threads import thread_count
from gistline.runtime.model import Model
from gistline.workflow.storage import find_folder, load

require_extra("dask", "A cluster")

import dask.array  # noqa: E402
import dask.dataframe  # noqa: E402
from distributed import Client, KilledWorker, LocalCluster, as_completed  # noqa: E402

__all__ = ["LOCAL", "Client", "SavedModel", "as_completed", "connect", "dask", "local_cluster"]

LOCAL = "local"

_loading = threading.Lock()


class SavedModel(NamedTuple):
    """A pipeline by reference, small enough to travel with every task."""

    location: str
    """An absolute path, or the name of an installed pipeline."""
    digest: str
    """Of its files, so that every worker is known to have the same ones."""

    @staticmethod
    def at(model: str | Path) -> "SavedModel":
        """The reference to a folder or an installed pipeline, as it is now."""
        location = str(Path(model).resolve() if Path(model).exists() else model)
        return SavedModel(location, _digest(location))

    def load(self) -> Model:
        """Open the model, once in each process."""
        with _loading:  # Otherwise each of a worker's threads would load its own at the start.
            return _load(self)


@contextmanager
def connect(scheduler: str) -> Iterator[Client]:
    """A client of the scheduler at this address, or of a cluster of its own for "local"."""
    with ExitStack() as stack:
        target = stack.enter_context(local_cluster()) if scheduler == LOCAL else scheduler
        try:
            client = stack.enter_context(Client(target, set_as_default=False))
        except (OSError, ValueError) as error:
            raise GistlineError(
                f"No Dask scheduler answers at {scheduler}. Give its address, as in "
                f'tcp://HOST:8786, or "{LOCAL}" to use this machine.'
            ) from error
        try:
            yield client
        except KilledWorker as error:
            raise GistlineError(
                "Several workers died on one partition, most likely for lack of memory. Give "
                "them more, and run the job again: it keeps its finished partitions."
            ) from error
        except CancelledError as error:
            raise GistlineError(
                f"The Dask scheduler ({scheduler}) dropped the job. Run it again: it keeps its "
                "finished partitions."
            ) from error


def local_cluster(workers: int | None = None) -> LocalCluster:
    """A process for each core. Dask runs code for whoever connects, so it stays on loopback."""
    return LocalCluster(
        n_workers=workers or thread_count(),
        threads_per_worker=1,
        env={"NUMBA_NUM_THREADS": "1"},
        host="127.0.0.1",
        # Dask serves health checks even with no dashboard, and by default on every interface.
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=logging.CRITICAL,
    )


@lru_cache(maxsize=2)
def _load(model: SavedModel) -> Model:
    loaded = load(model.location)
    if _digest(model.location) != model.digest:
        raise GistlineError(
            f"{model.location} is not the pipeline that this job began with. Give every worker "
            "the same copy, leave it unchanged, and run the job again."
        )
    return loaded


def _digest(location: str) -> str:
    digest = hashlib.sha256()
    with reading(location):
        for file in sorted(filter(Path.is_file, find_folder(location).rglob("*"))):
            if "__pycache__" not in file.parts:
                digest.update(bytes.fromhex(checksum(file)))
    return digest.hexdigest()
