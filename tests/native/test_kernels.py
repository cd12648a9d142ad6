import threading

import numba
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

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
from gistline.native.threads import in_parallel, thread_count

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
