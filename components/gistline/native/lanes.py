"""Sixteen float32 numbers as one value inside a kernel, so that short loops vectorize.

numba's own vectorizer only pays off on loops far longer than a count of topics or labels. LLVM
maps these values onto whatever vector registers the processor has.

Every operation but `total` and `maximum` also takes a plain number, and `load` reads one from a
1-D array. So a kernel that is written once compiles both for one label and for sixteen.
"""

import operator
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, codegen
from numba.extending import models, overload, register_model

from gistline.native.compiling import intrinsic

LANES = 16
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INDEX = ir.IntType(32)


class _Lanes(numba.types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        super().__init__(manager, lanes, _VECTOR)


_lanes = _Lanes()


def has_wide_registers() -> bool:
    """Whether kernels are compiled for a processor that holds all the lanes in one register."""
    features = vars(numba.config)["CPU_FEATURES"]
    return "+avx512f" in (codegen.get_host_cpu_features() if features is None else features)


def blank(height: int, width: int = LANES) -> np.ndarray:
    """Zeros in float32, with `width` rounded up to whole, cache-aligned vectors."""
    width = -(-width // LANES) * LANES
    memory = np.zeros(height * width + LANES, np.float32)
    start = -memory.ctypes.data // 4 % LANES
    return memory[start : start + height * width].reshape(height, width)


def padded(matrix: np.ndarray) -> np.ndarray:
    """A float32 copy of `matrix`, aligned and padded with zero columns as `blank` makes it."""
    copy = blank(*matrix.shape)
    copy[:, : matrix.shape[1]] = matrix
    return copy


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """The pointer for a load or store. NUMBA_BOUNDSCHECK=1 checks it; no index may be negative."""
    view = context.make_array(signature.args[0])(context, builder, arguments[0])
    row, column = (
        context.cast(builder, arguments[i], signature.args[i], numba.intp) for i in (1, 2)
    )
    if context.enable_boundscheck:
        shape = cgutils.unpack_tuple(builder, view.shape)
        cgutils.do_boundscheck(context, builder, row, shape[0])
        if len(shape) == 2:
            for end in (column, builder.add(column, column.type(LANES - 1))):
                cgutils.do_boundscheck(context, builder, end, shape[1])
    if signature.args[0].ndim == 1:
        return builder.gep(view.data, [row])
    place = builder.add(builder.mul(row, builder.extract_value(view.shape, 1)), column)
    return builder.bitcast(builder.gep(view.data, [place]), _VECTOR.as_pointer())


def _value_type(matrix: Any) -> Any:
    return numba.float32 if matrix.ndim == 1 else _lanes


@intrinsic
def load(typing_context: Any, matrix: Any, row: Any, column: Any) -> Any:
    """`matrix[row, column:column + LANES]` of a contiguous float32 matrix; `matrix[row]` if 1-D."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        return builder.load(address, align=4, typ=context.get_value_type(signature.return_type))

    return _value_type(matrix)(matrix, row, column), generate


@intrinsic
def store(typing_context: Any, matrix: Any, row: Any, column: Any, value: Any) -> Any:
    """Write `value` to the place that `load` reads."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[3], _address(context, builder, signature, arguments), align=4)
        return context.get_dummy_value()

    return numba.void(matrix, row, column, _value_type(matrix)), generate


def _spread(builder: Any, value: Any) -> Any:
    if value.type == _VECTOR:
        return value
    first = builder.insert_element(_VECTOR(None), value, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, LANES)(None))


def _reduction(operation: str, *start: Any) -> Callable[..., Any]:
    """An operation on all the lanes, none of them NaN. Some take a number to `start` from."""

    def apply(typing_context: Any, value: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            shape = ir.FunctionType(ir.FloatType(), [*(first.type for first in start), _VECTOR])
            name = f"llvm.vector.reduce.{operation}.v{LANES}f32"
            reduce = cgutils.get_or_insert_function(builder.module, shape, name)
            return builder.call(reduce, [*start, arguments[0]], fastmath=("reassoc", "nnan"))

        return numba.float32(_lanes), generate

    return intrinsic(apply)


total = _reduction("fadd", ir.FloatType()(-0.0))
"""The sum of the lanes."""
maximum = _reduction("fmax")
"""The largest of the lanes."""


@intrinsic
def anywhere(typing_context: Any, value: Any) -> Any:
    """Whether any lane is not zero."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        flags = builder.fcmp_ordered("!=", arguments[0], arguments[0].type(None))
        bits = builder.bitcast(flags, ir.IntType(LANES if value == _lanes else 1))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return numba.boolean(value), generate


def _pairwise(emit: Callable[[Any, Any, Any], Any]) -> Callable[..., Any]:
    """An operation on two values, lane by lane. A plain number is used in every lane."""

    def apply(typing_context: Any, left: Any, right: Any) -> Any:
        kinds = [side if side == _lanes else numba.float32 for side in (left, right)]
        result = _lanes if _lanes in kinds else numba.float32

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            sides = (_spread(builder, side) if result == _lanes else side for side in arguments)
            return emit(builder, *sides)

        return result(*kinds), generate

    return intrinsic(apply)


larger = _pairwise(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
"""The larger of two values, lane by lane."""
differs = _pairwise(lambda builder, a, b: builder.uitofp(builder.fcmp_ordered("!=", a, b), a.type))
"""One in each lane where two values differ, and zero elsewhere."""


def _define(operation: Callable[[Any, Any], Any], instruction: str) -> None:
    flags = ("contract", "reassoc")
    apply = _pairwise(lambda builder, a, b: getattr(builder, instruction)(a, b, flags=flags))

    @overload(operation)
    def choose(left, right):  # type: ignore[no-untyped-def]  # Must match the lambda's signature.
        return (lambda left, right: apply(left, right)) if _lanes in (left, right) else None


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
