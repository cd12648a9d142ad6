import os

import numba
import numpy as np
import pytest

from gistline.native.lanes import LANES, load, store


@pytest.fixture(scope="module")
def accesses():
    """A load and a store. Under test_bounds.py, only NUMBA_BOUNDSCHECK=1 turns their checks on."""
    checked = numba.njit(boundscheck="NUMBA_BOUNDSCHECK" not in os.environ)

    @checked
    def read(matrix, row, column, result):
        store(result, 0, 0, load(matrix, row, column))

    @checked
    def write(matrix, row, column, source):
        store(matrix, row, column, load(source, 0, 0))

    return {"load": read, "store": write}


@pytest.mark.parametrize("access", ["load", "store"])
@pytest.mark.parametrize(
    ("shape", "last", "outside"),
    [
        ((3, 2 * LANES), (2, LANES), [(3, 0), (-1, 0), (0, LANES + 1), (1, -1)]),
        ((3,), (2, 0), [(3, 0), (-1, 0)]),
    ],
)
def test_lanes_out_of_range_raise_when_bounds_are_checked(accesses, access, shape, last, outside):
    # The array lies inside a larger one, so that an unchecked store corrupts nothing.
    matrix = np.zeros((3, *shape), np.float32)[1]
    other = np.ones(shape, np.float32)
    for row, column in outside:
        with pytest.raises(IndexError):
            accesses[access](matrix, row, column, other)
    assert not matrix.base.any()
    accesses[access](matrix, *last, other)
    assert other.flat[0] == matrix.flat[-1]


def test_lanes_are_checked_only_when_asked():
    read = numba.njit(lambda matrix, row: load(matrix, row, 0))
    read(np.zeros(1, np.float32), 0)
    (code,) = read.inspect_llvm().values()
    assert ("index is out of bounds" in code) == ("NUMBA_BOUNDSCHECK" in os.environ)
