"""A chunk of 32-bit floats or of 32-bit words as one value, which stays in vector registers.

Numba would keep such a short array in memory, and work on it one number at a time.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from nullsig._jit.intrinsics import CHUNK, repeat, vector_at


class _Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        super().__init__(f"lanes of {dtype}")
        self.dtype = dtype


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        element = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(element, CHUNK))


_FLOATS = _Lanes(types.float32)


@intrinsic
def load(_typing: Any, array: Any, start: Any) -> Any:
    """`array.flat[start:start + CHUNK]`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(vector_at(context, builder, array, args[0], args[1], CHUNK), align=4)

    return _Lanes(array.dtype)(array, types.int64), build


@intrinsic
def store(_typing: Any, array: Any, start: Any, lanes: Any) -> Any:
    """`array[start:start + CHUNK] = lanes`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], vector_at(context, builder, array, args[0], args[1], CHUNK), align=4)

    return types.void(array, types.int64, _Lanes(array.dtype)), build


def _in_every_lane(dtype: Any) -> Any:
    def typed(_typing: Any, value: Any) -> Any:
        return _Lanes(dtype)(dtype), lambda _, builder, __, args: repeat(builder, args[0])

    return intrinsic(typed)


spread, spread_word = _in_every_lane(types.float32), _in_every_lane(types.uint32)


@intrinsic
def total(_typing: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        number = ir.FloatType()
        kind = ir.FunctionType(number, [number, args[0].type])
        name = f"llvm.vector.reduce.fadd.v{CHUNK}f32"
        function = cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.call(function, [number(-0.0), args[0]], fastmath=("reassoc",))

    return types.float32(_FLOATS), build


def _lane_by_lane(operation: Callable[[Any, Any, Any], Any]) -> Any:
    def typed(_typing: Any, a: Any, b: Any) -> Any:
        return a(a, a), lambda _, builder, __, args: operation(builder, *args)

    return intrinsic(typed)


plus = _lane_by_lane(ir.IRBuilder.fadd)
minus = _lane_by_lane(ir.IRBuilder.fsub)
times = _lane_by_lane(ir.IRBuilder.fmul)
lesser = _lane_by_lane(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
greater = _lane_by_lane(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
in_both = _lane_by_lane(ir.IRBuilder.and_)
in_either = _lane_by_lane(ir.IRBuilder.or_)
in_one = _lane_by_lane(ir.IRBuilder.xor)


@intrinsic
def lane(_typing: Any, lanes: Any, place: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.extract_element(*args)

    return types.float32(_FLOATS, types.int64), build
