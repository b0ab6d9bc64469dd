"""A sparse frame's rows once more, with a bit for each item.

A child of few rows then counts 512 items at a time, and never sees the cells of its rare items.
"""

from typing import Any

from numpy import uint32, uint64
from numpy.typing import NDArray

from nullsig._jit import inline, subroutine
from nullsig._jit.intrinsics import (
    CHUNK,
    fill_chunk,
    lanes_at_least,
    lanes_sharing_a_bit,
    lowest_bit,
    popcount,
    signed,
)
from nullsig._jit.simd import in_both, in_either, in_one, load, spread_word, store
from nullsig.mining.lists import rows_at_cursor
from nullsig.mining.workspace import Record, Scratch, kept_cell

FEW_ROWS = 64
MOST_ENTRIES_PER_CELL, LEAST_SHARE_READ = 8, 0.5
MOST_ENTRIES = 2**22
"""So that these optional copies take little of the memory budget."""
COUNTER_LIMIT = 16


@inline
def row_stride(n_items: int) -> int:
    """The 32-bit entries of one row."""
    return (n_items + 31) >> 5


@inline
def row_bits_length(
    parent: Record, scratch: Scratch, n_items: int, n_rows: int, n_cells: int
) -> int:
    """For a new frame. It is 0 where the bits would be too sparse, or too little used, to pay."""
    length, n_read = n_rows * row_stride(n_items), 0
    for i in range(n_items):
        count = scratch.totals[i]
        n_read += count * ((scratch.frequent[i] <= parent.cursor) & (count <= FEW_ROWS))
    is_small = length <= min(MOST_ENTRIES_PER_CELL * n_cells, MOST_ENTRIES)
    return (length + CHUNK) * (is_small and n_read >= LEAST_SHARE_READ * n_rows)


@subroutine
def fill_row_bits(lists: NDArray[uint32], frame: Record, scratch: Scratch, n_cells: int) -> None:
    first, stride = frame.row_bits, row_stride(frame.n_items)
    for at in range(first, frame.stop - CHUNK, CHUNK):
        fill_chunk(lists, at, 0)
    for cell in range(n_cells):
        item, row = kept_cell(scratch, cell)
        at = first + signed(row) * stride + (signed(item) >> 5)
        lists[uint64(at)] |= 1 << (signed(item) & 31)


@inline
def find_frequent_by_bits(
    lists: NDArray[uint32], frame: Record, scratch: Scratch, min_count: int
) -> tuple[int, int]:
    """For the child at the cursor, list the frequent items with their totals and words.

    Return the number of its rows and of those items.
    """
    (first, n_rows), stride = rows_at_cursor(lists, frame), row_stride(frame.n_items)
    # The child's own item is often the only one, and needs no second look.
    starts, own, n_frequent = scratch.row_starts, frame.cursor, 1
    scratch.frequent[0], scratch.totals[0] = own, n_rows
    for row in range(uint64(n_rows)):
        starts[row] = frame.row_bits + lists[uint64(first) + row] * stride
    for chunk in range(0, stride, CHUNK):
        store(scratch.common, 0, _common_bits(lists, starts, n_rows, chunk, min_count))
        # A row's last chunk reaches into the next row.
        lanes = lanes_at_least(scratch.common, 0, 1) & ((1 << min(stride - chunk, CHUNK)) - 1)
        while lanes:
            lane = lowest_bit(lanes)
            lanes &= lanes - 1
            bits = scratch.common[uint64(lane)] & ~((chunk + lane == own >> 5) << (own & 31))
            for row in range(uint64(n_rows if bits else 0)):
                scratch.row_words[row] = lists[uint64(starts[row] + chunk + lane)]
            while bits:
                item = uint64(32 * (chunk + lane) + lowest_bit(bits))
                word = _rows_with(scratch.row_words, n_rows, bits & -bits)
                bits &= bits - 1
                scratch.words[item] = word
                scratch.frequent[uint64(n_frequent)] = item
                scratch.totals[uint64(n_frequent)] = popcount(word)
                n_frequent += popcount(word) >= min_count
    return n_rows, n_frequent


@inline
def _common_bits(
    lists: NDArray[uint32], starts: NDArray, n_rows: int, chunk: int, min_count: int
) -> Any:
    """The bits of a chunk that `min_count` rows have, or `COUNTER_LIMIT` if that is less.

    Each bit has a counter of four binary digits, which starts so far from overflowing.
    """
    start = COUNTER_LIMIT - min(min_count, COUNTER_LIMIT)
    ones, twos = spread_word(-(start & 1)), spread_word(-(start >> 1 & 1))
    fours, eights = spread_word(-(start >> 2 & 1)), spread_word(-(start >> 3 & 1))
    overflowed = spread_word(0)
    for row in range(uint64(n_rows)):
        carry = load(lists, starts[row] + chunk)
        ones, carry = in_one(ones, carry), in_both(ones, carry)
        twos, carry = in_one(twos, carry), in_both(twos, carry)
        fours, carry = in_one(fours, carry), in_both(fours, carry)
        eights, carry = in_one(eights, carry), in_both(eights, carry)
        overflowed = in_either(overflowed, carry)
    return overflowed


@inline
def _rows_with(row_words: NDArray[uint32], n_rows: int, bit: int) -> uint64:
    rows = 0
    for first in range(0, FEW_ROWS, CHUNK):
        rows |= lanes_sharing_a_bit(row_words, first, bit) << first
    return uint64(rows) & (~uint64(0) >> uint64(64 - n_rows))
