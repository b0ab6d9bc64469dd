"""Means over all pairs of columns, of functions of the number S of rows that a pair shares."""

import math

import numpy as np
from numpy.typing import NDArray

from nullsig.dataset.cells import Cells
from nullsig.intrinsics.scalars import popcount
from nullsig.jit import inline, kernel
from nullsig.nulls.transpose import transpose
from nullsig.statistics.sharing import once_per_matrix

# In steps of the count by lists, as measured.
WORD_COST, PAIR_COST = 0.25, 3


def s2bar(cells: Cells) -> float:
    return _sums(cells)[0] / _n_pairs(cells)


def c_score(cells: Cells) -> float:
    """The mean of (total_a - S)(total_b - S), which counts the pair's checkerboards."""
    return _sums(cells)[1] / _n_pairs(cells)


def _n_pairs(cells: Cells) -> int:
    return max(math.comb(cells.n_columns, 2), 1)


@once_per_matrix
def _sums(cells: Cells) -> tuple[float, float]:
    return _pair_sums(cells.indptr, cells.indices, cells.n_columns)


@kernel
def _pair_sums(indptr: NDArray, indices: NDArray, n_columns: int) -> tuple[float, float]:
    """Sum S², and the checkerboards."""
    starts, rows = transpose(indptr, indices, n_columns)
    row_squares, column_squares = _squared_lengths(indptr), _squared_lengths(starts)
    # The products of columns and those of rows have the same sum of squares. Take the cheaper.
    n_rows = len(indptr) - 1
    by_rows = min(column_squares, _cost_of_bits(n_rows, n_columns))
    if min(row_squares, _cost_of_bits(n_columns, n_rows)) <= by_rows:
        squares = _squared_overlaps(starts, rows, indptr)
    else:
        squares = _squared_overlaps(indptr, indices, starts) + (row_squares - column_squares) / 2
    shared_by_totals = 0.0
    for row in range(n_rows):
        others = indptr[row + 1] - indptr[row] - 1.0
        for place in range(indptr[row], indptr[row + 1]):
            shared_by_totals += others * (starts[indices[place] + 1] - starts[indices[place]])
    products = (float(len(indices)) * len(indices) - column_squares) / 2
    return squares, products - shared_by_totals + squares


@kernel
def _squared_lengths(indptr: NDArray) -> float:
    total = 0.0
    for line in range(len(indptr) - 1):
        length = float(indptr[line + 1] - indptr[line])
        total += length * length
    return total


@inline
def _cost_of_bits(n_lines: int, n_crossing: int) -> float:
    return float(n_lines) * n_lines * (PAIR_COST + WORD_COST * n_crossing / 64)


@kernel
def _squared_overlaps(indptr: NDArray, ones: NDArray, crossptr: NDArray) -> float:
    """Over the pairs of lines. `crossptr` is to the lines that cross them what `indptr` is."""
    n_crossing = len(crossptr) - 1
    if _cost_of_bits(len(indptr) - 1, n_crossing) < _squared_lengths(crossptr):
        return _overlaps_by_bits(indptr, ones, n_crossing)
    return _overlaps_by_lists(indptr, ones, crossptr)


@kernel
def _overlaps_by_bits(indptr: NDArray, ones: NDArray, n_crossing: int) -> float:
    n_lines, width = len(indptr) - 1, (n_crossing + 63) // 64
    words, total = np.zeros(n_lines * width, np.uint64), 0.0
    for line in range(n_lines):
        start, squares = line * width, 0
        for one in ones[indptr[line] : indptr[line + 1]]:
            words[start + (one >> 6)] |= np.uint64(1) << np.uint64(one & 63)
        for earlier in range(0, start, width):
            overlap = 0
            for word in range(width):
                overlap += popcount(
                    words[np.uint64(start + word)] & words[np.uint64(earlier + word)]
                )
            squares += overlap * overlap
        total += squares
    return total


@kernel
def _overlaps_by_lists(indptr: NDArray, ones: NDArray, crossptr: NDArray) -> float:
    """Each crossing lists its lines so far, so pairs that share nothing are never visited."""
    n_lines = len(indptr) - 1
    overlap, last_seen = np.zeros(n_lines, np.int32), np.zeros(n_lines, np.int32)
    earlier, n_earlier = np.empty(len(ones), np.int32), np.zeros(len(crossptr), np.int32)
    total = 0.0
    for line in range(n_lines):
        squares = 0
        for one in ones[indptr[line] : indptr[line + 1]]:
            crossing = np.uint32(one)
            stop = np.uint64(crossptr[crossing] + n_earlier[crossing])
            for place in range(np.uint64(crossptr[crossing]), stop):
                other = np.uint32(earlier[place])
                so_far = overlap[other] * (last_seen[other] == line)
                squares += 2 * so_far + 1  # from so_far² to (so_far + 1)²
                overlap[other], last_seen[other] = so_far + 1, line
            earlier[stop] = line
            n_earlier[crossing] += 1
        total += squares
    return total
