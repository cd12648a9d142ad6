"""Runs kernels side by side on plain threads.

numba's own `parallel=True` is avoided because it hangs a process that forks afterwards, as
`nlp.pipe(n_process=2)` does. No result depends on the number of threads.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import numba

Item = TypeVar("Item")
Result = TypeVar("Result")

_ITEMS_A_THREAD = 4
_local = threading.local()
_blas_lock = threading.Lock()
_blas_limits: list[Any] = []
"""One entry for each `one_blas_thread` block that is running."""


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
    if len(items) < 2 or thread_count() == 1:
        yield from map(function, items)
        return
    with shared_threads() as pool:
        running: deque[Future[Result]] = deque()
        for item in items:
            running.append(pool.submit(function, item))
            if len(running) > _ITEMS_A_THREAD * thread_count():
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """For small matrices. After a call, BLAS's threads spin for a while and slow our own.

    The limit holds for the whole process, so it is lifted when the last such block ends.
    """
    with _blas_lock:
        _blas_limits.append(_blas_limits[0] if _blas_limits else _blas().limit(limits=1))
    try:
        yield
    finally:
        with _blas_lock:
            limit = _blas_limits.pop()
            if not _blas_limits:
                limit.restore_original_limits()


@cache
def _blas() -> Any:
    import scipy.linalg  # noqa: F401  (SciPy's own BLAS is only found once it is loaded)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def _mark_worker() -> None:
    _local.is_worker = True
