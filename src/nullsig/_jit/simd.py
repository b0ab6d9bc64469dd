"""A chunk of 32-bit floats as one value, which stays in vector registers.

Numba would keep such a short array in memory, and add it up one number at a time.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from nullsig._jit.intrinsics import CHUNK, repeat, vector_at

_VECTOR = ir.VectorType(ir.FloatType(), CHUNK)


class _Lanes(types.Type):
    pass


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


_LANES = _Lanes("lanes")


@intrinsic
def load(_typing: Any, array: Any, start: Any) -> Any:
    """`array.flat[start:start + CHUNK]`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(vector_at(context, builder, array, args[0], args[1], CHUNK), align=4)

    return _LANES(array, types.int64), build


@intrinsic
def spread(_typing: Any, value: Any) -> Any:
    """The same value in every lane."""
    return _LANES(types.float32), lambda context, builder, signature, args: repeat(builder, args[0])


@intrinsic
def total(_typing: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(_VECTOR.element, [_VECTOR.element, _VECTOR])
        name = f"llvm.vector.reduce.fadd.v{CHUNK}f32"
        function = cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.call(function, [_VECTOR.element(-0.0), args[0]], fastmath=("reassoc",))

    return types.float32(_LANES), build


def _lane_by_lane(operation: Callable[[Any, Any, Any], Any]) -> Any:
    def typed(_typing: Any, a: Any, b: Any) -> Any:
        return _LANES(_LANES, _LANES), lambda _, builder, __, args: operation(builder, *args)

    return intrinsic(typed)


plus = _lane_by_lane(ir.IRBuilder.fadd)
minus = _lane_by_lane(ir.IRBuilder.fsub)
times = _lane_by_lane(ir.IRBuilder.fmul)
lesser = _lane_by_lane(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
greater = _lane_by_lane(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))


@intrinsic
def lane(_typing: Any, lanes: Any, place: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.extract_element(*args)

    return types.float32(_LANES, types.int64), build
