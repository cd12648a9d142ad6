"""How Gistline compiles its hot loops with numba."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

import numba
import numba.extending
from llvmlite import ir
from numba.core import caching, cgutils, event
from numba.core.runtime import rtsys

logger = logging.getLogger("gistline")

# Sums may be reordered, so that they vectorize. NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {
    "no_cfunc_wrapper": True,  # The C wrapper is never used, and is slow to compile.
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz"},
}


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile `function` on first use, to run without the GIL and without bounds checks."""
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    with suppress(RuntimeError):  # A read-only install with no writable home has nowhere to cache.
        compiled._cache = _KernelCache(function)
    return compiled


def subroutine(function: Callable[..., Any]) -> Callable[..., Any]:
    """As `kernel`, for a function that only kernels call. It compiles sooner, with no wrapper."""
    options: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True}
    return numba.njit(**options)(function)


class _KernelCache(caching.FunctionCache):
    """numba's disk cache, but it loads machine code without first setting up the compiler.

    That set-up imports SciPy and most of numba, which is a third of a small job's time.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


class _CompileListener(event.Listener):
    def on_start(self, event: Any) -> None:
        if str(event.data["dispatcher"].py_func.__module__).startswith("gistline."):
            _announce_compiling()

    def on_end(self, event: Any) -> None:
        pass


@cache
def _announce_compiling() -> None:
    logger.info("Compiling for this computer's processor. Later runs skip these few seconds")


event.register("numba:compile", _CompileListener())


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
