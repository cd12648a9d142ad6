"""Runs kernels side by side on plain threads.

numba's own `parallel=True` is avoided because it hangs a process that forks afterwards, as
`nlp.pipe(n_process=2)` does. No result depends on the number of threads.
"""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

import numba

Item = TypeVar("Item")
Result = TypeVar("Result")

_ITEMS_A_THREAD = 8
_local = threading.local()


def thread_count() -> int:
    """One inside a worker thread; else `NUMBA_NUM_THREADS` if set; else the usable cores."""
    if hasattr(_local, "is_worker"):
        return 1
    is_set = "NUMBA_NUM_THREADS" in os.environ
    return vars(numba.config)["NUMBA_NUM_THREADS"] if is_set else _usable_cores()


@cache
def _usable_cores() -> int:
    import joblib  # Imported late, so that a job too small for threads does not wait for it.

    return joblib.cpu_count()  # Follows CPU affinity and a container's CPU quota.


@contextmanager
def shared_threads() -> Iterator[ThreadPoolExecutor]:
    """Keep one set of threads alive for every `in_parallel` call inside the block."""
    if hasattr(_local, "pool"):
        yield _local.pool
        return
    _local.pool = ThreadPoolExecutor(thread_count(), initializer=_mark_worker)
    try:
        yield _local.pool
    finally:
        vars(_local).pop("pool").shutdown(cancel_futures=True)


def in_parallel(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`[function(item) for item in items]`, on every core."""
    items = list(items)
    if len(items) < 2 or thread_count() == 1:
        return [function(item) for item in items]
    with shared_threads() as pool:
        return list(pool.map(function, items))


def in_parallel_lazily(
    function: Callable[[Item], Result], items: Sequence[Item]
) -> Iterator[Result]:
    """As `in_parallel`, but with only a few results in memory at a time."""
    step = _ITEMS_A_THREAD * thread_count() if len(items) > 1 else 1
    for start in range(0, len(items), step):
        yield from in_parallel(function, items[start : start + step])


def _mark_worker() -> None:
    _local.is_worker = True
