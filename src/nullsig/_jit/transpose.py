"""Exchanging the rows and columns of a binary matrix, for kernels."""

import numpy as np
from numpy.typing import NDArray

from nullsig._jit import inline, kernel, subroutine

WORD_BITS = 64
Words = NDArray[np.uint64]


@kernel
def transpose(indptr: NDArray, indices: NDArray, n_columns: int) -> tuple[NDArray, NDArray]:
    """Where each column starts, and its rows in rising order.

    A counting sort. `starts` first holds each column's end, and falls to its start.
    """
    starts, rows = np.zeros(n_columns + 1, np.int32), np.empty(len(indices), np.int32)
    for column in indices:
        starts[np.uint32(column)] += 1
    for column in range(n_columns):
        starts[column + 1] += starts[column]
    for row in range(len(indptr) - 2, -1, -1):
        for place in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            crossing = np.uint32(indices[place])
            starts[crossing] -= 1
            rows[np.uint32(starts[crossing])] = row
    return starts, rows


@subroutine
def transpose_bits(lines: Words) -> None:
    """Transpose 64 words of 64 bits in place."""
    _exchange_corners(lines, np.int64(32), np.uint64(0x00000000FFFFFFFF))
    _exchange_corners(lines, np.int64(16), np.uint64(0x0000FFFF0000FFFF))
    _exchange_corners(lines, np.int64(8), np.uint64(0x00FF00FF00FF00FF))
    _exchange_corners(lines, np.int64(4), np.uint64(0x0F0F0F0F0F0F0F0F))
    _exchange_corners(lines, np.int64(2), np.uint64(0x3333333333333333))
    _exchange_corners(lines, np.int64(1), np.uint64(0x5555555555555555))


@inline
def _exchange_corners(lines: Words, side: np.int64, low_bits: np.uint64) -> None:
    """In each square of twice this side, exchange the two corners off its diagonal."""
    shift = np.uint64(side)
    for square in range(0, WORD_BITS, 2 * side):
        for line in range(square, square + side):
            change = ((lines[line] >> shift) ^ lines[line + side]) & low_bits
            lines[line] ^= change << shift
            lines[line + side] ^= change
