"""How Gistline compiles its hot loops with numba."""

from collections.abc import Callable
from typing import Any

import numba
import numba.extending
from llvmlite import ir
from numba.core import cgutils

# Sums may be reordered, so that they vectorize. NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "no_cfunc_wrapper": True,  # The C wrapper is never used, and is slow to compile.
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz"},
}


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile `function` on first use, to run without the GIL and without bounds checks."""
    try:
        return numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # A read-only install with no writable home has nowhere to cache.
        return numba.njit(**_OPTIONS)(function)


def intrinsic(function: Callable[..., Any]) -> Callable[..., Any]:
    """Make `function`, which emits LLVM instructions, callable inside kernels."""
    return numba.extending.intrinsic(function)


@intrinsic
def prefetch(typing_context: Any, array: Any, row: Any) -> Any:
    """Inside a kernel, start loading `array[row]` into the cache. Any row number is safe."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        view = context.make_array(array)(context, builder, arguments[0])
        index = context.cast(builder, arguments[1], row, numba.intp)
        shift = builder.mul(index, builder.extract_value(view.strides, 0))
        address = cgutils.pointer_add(builder, view.data, shift, cgutils.voidptr_t)
        integer = ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, integer, integer, integer])
        hint = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        for_reading, all_levels, as_data = integer(0), integer(3), integer(1)
        builder.call(hint, [address, for_reading, all_levels, as_data])
        return context.get_dummy_value()

    return numba.void(array, row), generate
