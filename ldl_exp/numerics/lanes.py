"""For kernels: a row of LANES numbers as one value, which stays in the processor's vector registers.

Numba's own loops over so short a row take several times as long. Lanes add, subtract and multiply, with one another or
with a number on their right. A *tile* is a contiguous matrix with exactly LANES columns; nothing checks a row's number.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from ldl_exp.numerics.arrays import Floats
from ldl_exp.numerics.kernel import kernel

LANES = 32
_CACHE_LINE = 64  # bytes
intrinsic: Callable[..., Any] = extending.intrinsic  # callers leave out an intrinsic's first argument


@kernel
def new_tile(rows: int, dtype: Any) -> Floats:
    """Of zeros. It starts with a cache line, or each load would read two."""
    room = np.zeros(rows * LANES + _CACHE_LINE, dtype)
    start = (_CACHE_LINE - np.int64(room.ctypes.data) % _CACHE_LINE) // room.itemsize
    return room[start : start + rows * LANES].reshape(rows, LANES)


class Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _Registers(models.PrimitiveModel):
    def __init__(self, known: Any, kind: Lanes) -> None:
        super().__init__(known, kind, ir.VectorType(known.lookup(kind.dtype).get_value_type(), LANES))


def _pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """To the row that the first two arguments name."""
    tile, number = signature.args[:2]
    start = context.make_array(tile)(context, builder, arguments[0]).data
    rows = builder.bitcast(start, context.get_value_type(Lanes(tile.dtype)).as_pointer())
    return builder.gep(rows, [context.cast(builder, arguments[1], number, types.intp)])


def _operands(context: Any, builder: Any, signature: Any, arguments: Any) -> tuple[Any, Any]:
    """Lanes, and further lanes or a number, which then stands in every lane."""
    (kind, other), (left, right) = signature.args, arguments
    if not isinstance(other, Lanes):
        number, zeros = context.cast(builder, right, other, kind.dtype), ir.VectorType(ir.IntType(32), LANES)(None)
        right = builder.shuffle_vector(builder.insert_element(left, number, ir.IntType(32)(0)), left, zeros)
    return left, right


def _define(sign: Callable[..., Any], instruction: str) -> None:
    def generate(context: Any, builder: Any, *call: Any) -> Any:
        return getattr(builder, instruction)(*_operands(context, builder, *call), flags=("contract",))

    type_callable(sign)(lambda context: lambda left, right: left if isinstance(left, Lanes) else None)
    lower_builtin(sign, Lanes, types.Any)(generate)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")


@intrinsic
def zeros_for(typing: Any, tile: Any) -> Any:
    kind = Lanes(tile.dtype)
    return kind(tile), lambda context, *_: context.get_value_type(kind)(None)


@intrinsic
def load(typing: Any, tile: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, *call: Any) -> Any:
        return builder.load(_pointer(context, builder, *call), align=4)

    return (Lanes(tile.dtype)(tile, row), generate) if tile.layout == "C" else None


@intrinsic
def store(typing: Any, tile: Any, row: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _pointer(context, builder, signature, arguments), align=4)

    return (types.none(tile, row, lanes), generate) if tile.layout == "C" else None


@intrinsic
def total_of(typing: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        row = arguments[0].type
        name = f"llvm.vector.reduce.fadd.v{LANES}f{lanes.dtype.bitwidth}"
        add_up = cgutils.get_or_insert_function(builder.module, ir.FunctionType(row.element, [row.element, row]), name)
        return builder.call(add_up, [row.element(-0.0), arguments[0]], fastmath=("reassoc",))

    return lanes.dtype(lanes), generate


@intrinsic
def count_above(typing: Any, lanes: Any, bar: Any) -> Any:
    def generate(context: Any, builder: Any, *call: Any) -> Any:
        are_above = builder.fcmp_ordered(">", *_operands(context, builder, *call))
        return builder.zext(builder.ctpop(builder.bitcast(are_above, ir.IntType(LANES))), ir.IntType(64))

    return types.int64(lanes, bar), generate
