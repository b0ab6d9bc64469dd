"""Operations on numbers and short vectors that Numba lacks, written in LLVM."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

signed = cast(Callable[[Any], int], np.int64)
"""Numba's `int` leaves an unsigned number unsigned."""
unsigned = cast(Callable[[Any], int], np.uint64)
"""As an index, it spares the check for a negative one."""


@intrinsic
def high_word_of_product(_typing: Any, left: Any, right: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, words: Any) -> Any:
        wide = ir.IntType(128)
        product = builder.mul(*(builder.zext(word, wide) for word in words))
        return builder.trunc(builder.lshr(product, wide(64)), ir.IntType(64))

    return types.uint64(types.uint64, types.uint64), build


@intrinsic
def prefetch(_typing: Any, array: Any, index: Any) -> Any:
    """Start loading `array[index]` into the cache. An index past the end is harmless."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        data = context.make_array(array)(context, builder, args[0]).data
        address = builder.bitcast(builder.gep(data, [args[1]]), cgutils.voidptr_t)
        read, keep_close, is_data = (ir.IntType(32)(flag) for flag in (0, 3, 1))
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[read.type] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, read, keep_close, is_data])

    return types.void(array, types.int64), build


@intrinsic
def popcount(_typing: Any, word: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.ctpop(args[0])

    return types.int64(types.uint64), build


@intrinsic
def lowest_bit(_typing: Any, bits: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return types.int64(types.int64), build


CHUNK = 16
"""The 32-bit entries in a chunk."""
WIDE_CHUNK = 2 * CHUNK
"""For lists whose end would often be mispredicted after one chunk."""
BLOCK = 4
"""The 64-bit words in a block."""

_I32, _I64 = ir.IntType(32), ir.IntType(64)


def vector_at(context: Any, builder: Any, kind: Any, array: Any, start: Any, lanes: int) -> Any:
    """Point at `array[start:start + lanes]`, and honour NUMBA_BOUNDSCHECK."""
    array = context.make_array(kind)(context, builder, array)
    if context.enable_boundscheck:
        for index in (start, builder.add(start, _I64(lanes - 1))):
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    vector = ir.VectorType(context.get_data_type(kind.dtype), lanes)
    return builder.bitcast(builder.gep(array.data, [start]), vector.as_pointer())


def repeat(builder: Any, value: Any, lanes: int = CHUNK) -> Any:
    zeros = ir.VectorType(_I32, lanes)(None)
    first = builder.insert_element(ir.VectorType(value.type, lanes)(None), value, _I32(0))
    return builder.shuffle_vector(first, first, zeros)


def _call(builder: Any, name: str, result: Any, argument: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), [argument])


def _lanes_where(holds: Callable[[Any, Any, Any], Any], n_lanes: int) -> Any:
    """Set bit i where this holds of `array[start + i]` and `value`, for so many entries."""

    def typed(_typing: Any, array: Any, start: Any, value: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            address = vector_at(context, builder, array, args[0], args[1], n_lanes)
            chunk = builder.load(address, align=4)
            lanes = holds(builder, chunk, repeat(builder, args[2], n_lanes))
            return builder.zext(builder.bitcast(lanes, ir.IntType(n_lanes)), _I64)

        return types.int64(array, types.int64, types.uint32), build

    return intrinsic(typed)


lanes_at_least = _lanes_where(lambda builder, a, b: builder.icmp_unsigned(">=", a, b), CHUNK)
lanes_below = _lanes_where(lambda builder, a, b: builder.icmp_unsigned("<", a, b), WIDE_CHUNK)
lanes_equal = _lanes_where(lambda builder, a, b: builder.icmp_unsigned("==", a, b), WIDE_CHUNK)
lanes_sharing_a_bit = _lanes_where(
    lambda builder, a, b: builder.icmp_unsigned("!=", builder.and_(a, b), a.type(None)), CHUNK
)


@intrinsic
def lanes_sharing(_typing: Any, words: Any, start: Any, word: Any, least: Any) -> Any:
    """Set bit i where `words[start + i] & word` has `least` ones or more, for a wide chunk."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = vector_at(context, builder, words, args[0], args[1], WIDE_CHUNK)
        both = builder.and_(builder.load(address, align=8), repeat(builder, args[2], WIDE_CHUNK))
        ones = _call(builder, f"llvm.ctpop.v{WIDE_CHUNK}i64", both.type, both)
        lanes = builder.icmp_signed(">=", ones, repeat(builder, args[3], WIDE_CHUNK))
        return builder.zext(builder.bitcast(lanes, ir.IntType(WIDE_CHUNK)), _I64)

    return types.int64(words, types.int64, types.uint64, types.int64), build


@intrinsic
def copy_chunk(_typing: Any, target: Any, to: Any, source: Any, start: Any) -> Any:
    """`target[to:to + CHUNK] = source[start:start + CHUNK]`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        chunk = builder.load(vector_at(context, builder, source, args[2], args[3], CHUNK), align=4)
        builder.store(chunk, vector_at(context, builder, target, args[0], args[1], CHUNK), align=4)

    return types.void(target, types.int64, source, types.int64), build


@intrinsic
def fill_chunk(_typing: Any, target: Any, to: Any, value: Any) -> Any:
    """`target[to:to + CHUNK] = value`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        chunk = repeat(builder, args[2])
        builder.store(chunk, vector_at(context, builder, target, args[0], args[1], CHUNK), align=4)

    return types.void(target, types.int64, types.uint32), build


@intrinsic
def intersect(
    _typing: Any, words: Any, shifts: Any, to: Any, first: Any, second: Any, width: Any
) -> Any:
    """Store the AND of two runs of `width` words, whole blocks, at `to`, and count its ones.

    Those of word i count `2 ** shifts[i]` times. Left to itself, LLVM spends more on overlap
    checks and remainders than on a short run.
    """

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array, powers, *starts, stop = args
        block = ir.VectorType(_I64, BLOCK)
        total = cgutils.alloca_once_value(builder, block(None))
        with cgutils.for_range_slice(builder, _I64(0), stop, _I64(BLOCK)) as (offset, _):
            target, left, right = (
                vector_at(context, builder, words, array, builder.add(start, offset), BLOCK)
                for start in starts
            )
            both = builder.and_(builder.load(left, align=8), builder.load(right, align=8))
            builder.store(both, target, align=8)
            ones = _call(builder, f"llvm.ctpop.v{BLOCK}i64", block, both)
            power = builder.load(
                vector_at(context, builder, shifts, powers, offset, BLOCK), align=8
            )
            ones = builder.shl(ones, power)
            builder.store(builder.add(builder.load(total), ones), total)
        return _call(builder, f"llvm.vector.reduce.add.v{BLOCK}i64", _I64, builder.load(total))

    return types.int64(words, shifts, types.int64, types.int64, types.int64, types.int64), build
