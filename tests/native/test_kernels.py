import threading

import numba
import numpy as np
import scipy.linalg  # noqa: F401  (loads its own BLAS before the limits are read)
from hypothesis import given
from hypothesis import strategies as st
from threadpoolctl import threadpool_info, threadpool_limits

from gistline.native.flags import blank_flags, flagged_places
from gistline.native.lanes import LANES, larger, load, padded, store, total
from gistline.native.table import (
    MISSING,
    SievedTables,
    look_up,
    look_up_sieved,
    make_table,
    number_distinct,
)
from gistline.native.threads import in_parallel, in_parallel_lazily, one_blas_thread, thread_count

KEYS = st.integers(-(2**63), 2**63 - 1)


@given(st.dictionaries(KEYS.filter(bool), st.integers(0, 2**62)), st.lists(KEYS))
def test_a_table_answers_as_a_dict_does(entries, others):
    table = make_table(
        np.array(list(entries), np.int64), np.array(list(entries.values()), np.int64)
    )
    asked = [*entries, *others, 0]
    expected = [entries.get(key, MISSING) for key in asked]
    assert look_up(table, np.array(asked, np.int64)).tolist() == expected
    sieved = SievedTables.of([tuple(table[table[:, 0] != 0].T.copy())])
    found = np.empty(len(asked), np.int64)
    look_up_sieved(sieved.sieve, sieved.slots, np.array(asked, np.int64), found)
    assert found.tolist() == expected


@given(st.lists(st.integers(-3, 3) | KEYS))
def test_distinct_keys_are_numbered_in_order_of_appearance(keys):
    numbers = np.empty(len(keys), np.int64)
    firsts = number_distinct(np.array(keys, np.int64), np.arange(len(keys)), numbers)
    distinct = list(dict.fromkeys(keys))
    assert firsts.tolist() == list(map(keys.index, distinct))
    assert numbers.tolist() == list(map(distinct.index, keys))


@given(st.lists(st.booleans(), max_size=200))
def test_flagged_places_are_numpys(values):
    flags = blank_flags(len(values))
    flags[: len(values)] = values
    assert flagged_places(flags).tolist() == np.flatnonzero(values).tolist()


def test_lanes_compute_as_numpy_does():
    @numba.njit
    def combine(matrix):
        first, second = load(matrix, 0, 0), load(matrix, 1, 0)
        store(matrix, 2, 0, larger(first - second, np.float32(0)) * first + second)
        return total(first)

    values = np.random.default_rng(0).normal(size=(3, 11))
    matrix = padded(values)
    assert matrix.shape == (3, LANES)
    assert np.isclose(combine(matrix), values[0].sum(), atol=1e-5)
    expected = np.maximum(values[0] - values[1], 0) * values[0] + values[1]
    assert np.allclose(matrix[2, :11], expected, atol=1e-5)


def test_parallel_work_keeps_its_order_and_does_not_nest_pools():
    before = threading.active_count()
    results = in_parallel(lambda n: (in_parallel(str, range(n)), thread_count()), range(5))
    assert [len(inner) for inner, _ in results] == list(range(5))
    assert {threads for _, threads in results} == {1}
    assert threading.active_count() == before


def test_a_sieved_table_finds_more_keys_than_it_reads_at_once():
    rng = np.random.default_rng(0)
    keys, asked = rng.permutation(np.arange(1, 9_000))[:4_096], rng.integers(0, 9_000, 5_000)
    sieved, found = SievedTables.of([(keys, keys * 2)]), np.empty(len(asked), np.int32)
    look_up_sieved(sieved.sieve, sieved.slots, asked, found)
    assert np.array_equal(found, np.where(np.isin(asked, keys), asked * 2, MISSING))


def test_lazy_work_keeps_its_order_and_stays_close_to_its_reader():
    started = []
    results = in_parallel_lazily(lambda n: started.append(n) or n, range(10_000))
    assert next(results) == 0
    assert len(started) < 10 * thread_count()
    assert list(results) == list(range(1, 10_000))


def test_blas_gets_its_threads_back_when_the_last_block_ends():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    first, second = one_blas_thread(), one_blas_thread()
    with threadpool_limits(2, "blas"):
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)  # Blocks on two threads need not end in turn.
        assert 1 in threads()
        second.__exit__(None, None, None)
        assert threads() == {2}
