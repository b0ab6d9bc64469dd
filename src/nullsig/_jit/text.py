"""Loads of many bytes at once. The bytes must be followed by `SLACK` more, of any value."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from nullsig._jit.intrinsics import vector_at

SLACK = 64


@intrinsic
def eight_bytes(_typing: Any, raw: Any, start: Any) -> Any:
    """`raw[start:start + 8]` as one number, the first byte lowest."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bitcast(
            builder.load(vector_at(context, builder, raw, args[0], args[1], 8), align=1),
            ir.IntType(64),
        )

    return types.uint64(raw, types.int64), build


@intrinsic
def copy_bytes(_typing: Any, target: Any, to: Any, source: Any, start: Any) -> Any:
    """`target[to:to + 32] = source[start:start + 32]`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        chunk = builder.load(vector_at(context, builder, source, args[2], args[3], 32), align=1)
        builder.store(chunk, vector_at(context, builder, target, args[0], args[1], 32), align=1)

    return types.void(target, types.int64, source, types.int64), build


@intrinsic
def places_of(_typing: Any, raw: Any, start: Any, byte: Any) -> Any:
    """Set bit i where `raw[start + i] == byte`, for i below 64."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        chunk = builder.load(vector_at(context, builder, raw, args[0], args[1], 64), align=1)
        first = builder.insert_element(chunk, args[2], ir.IntType(32)(0))
        wanted = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), 64)(None))
        return builder.bitcast(builder.icmp_unsigned("==", chunk, wanted), ir.IntType(64))

    return types.int64(raw, types.int64, types.uint8), build
