"""Statistics of any matrix: co-occurrence, nestedness, χ² and deviance."""

import math

import numpy as np
from numpy.typing import NDArray

from nullsig._jit import inline, kernel
from nullsig._jit.intrinsics import CHUNK, copy_chunk, popcount, prefetch, signed, unsigned
from nullsig._jit.transpose import transpose
from nullsig.data.cells import Cells
from nullsig.statistics.sharing import once_per_matrix

# In steps of the count by lists, as measured.
WORD_COST, PAIR_COST = 0.25, 3
ONES_AHEAD = 16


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
    """Each crossing lists its lines so far, so pairs that share nothing are never visited.

    A line first lays those lists end to end, in whole chunks, since most are short.
    """
    overlap, stop = np.zeros(len(indptr) - 1, np.uint32), crossptr.astype(np.uint32)
    earlier, met = np.empty(len(ones) + CHUNK, np.uint32), np.empty(len(ones) + CHUNK, np.uint32)
    total, last = 0.0, len(ones) - 1
    for line in range(len(overlap)):
        n_met = squares = 0
        for place in range(indptr[line], indptr[line + 1]):
            prefetch(earlier, crossptr[unsigned(ones[unsigned(min(place + ONES_AHEAD, last))])])
            crossing = np.uint32(ones[unsigned(place)])
            first, end = signed(crossptr[crossing]), signed(stop[crossing])
            copy_chunk(met, n_met, earlier, first)
            for done in range(CHUNK, end - first, CHUNK):
                copy_chunk(met, n_met + done, earlier, first + done)
            n_met += end - first
            earlier[unsigned(end)], stop[crossing] = line, end + 1
        for other in met[:n_met]:
            squares += 2 * signed(overlap[other]) + 1  # from n² to (n + 1)²
            overlap[other] += 1
        if n_met * CHUNK < line:
            for other in met[:n_met]:
                overlap[other] = 0
        else:
            overlap[:line] = 0
        total += squares
    return total


def nodf(cells: Cells) -> float:
    """A pair of lines scores the percentage of the shorter that is in the longer, or 0 if tied."""
    n_pairs = math.comb(cells.n_rows, 2) + math.comb(cells.n_columns, 2)
    return 100 * _both_sides(cells.indptr, cells.indices, cells.n_columns) / max(n_pairs, 1)


@kernel
def _both_sides(indptr: NDArray, indices: NDArray, n_columns: int) -> float:
    starts, rows = transpose(indptr, indices, n_columns)
    return _nested_shares(indptr, indices, n_columns) + _nested_shares(
        starts, rows, len(indptr) - 1
    )


@kernel
def _nested_shares(indptr: NDArray, indices: NDArray, n_crossing: int) -> float:
    """Go from long lines to short. `longer` counts the strictly longer lines at each crossing."""
    n_lines = len(indptr) - 1
    # Grouping lines by length is the transposition of a matrix with one cell in each row.
    one_each, lengths = np.zeros(n_lines + 1, np.int32), np.zeros(n_lines, np.int32)
    for line in range(n_lines):
        one_each[line + 1], lengths[line] = line + 1, indptr[line + 1] - indptr[line]
    starts, by_length = transpose(one_each, lengths, n_crossing + 1)
    longer, total = np.zeros(n_crossing, np.int64), 0.0
    for length in range(n_crossing, 0, -1):
        lines, overlap = by_length[starts[length] : starts[length + 1]], 0
        for line in lines:
            for place in range(indptr[line], indptr[line + 1]):
                overlap += longer[indices[place]]
        for line in lines:
            for place in range(indptr[line], indptr[line + 1]):
                longer[indices[place]] += 1
        total += overlap / length
    return total


def chi2(cells: Cells) -> float:
    """Expected cells come from the matrix's own totals. Empty lines add nothing."""
    values = cells.weights()
    column_sums = np.bincount(cells.indices, values, cells.n_columns).astype(float, copy=False)
    return _chi2(cells.indptr, cells.indices, values, column_sums, column_sums.sum())


@kernel
def _chi2(indptr: NDArray, indices: NDArray, values: NDArray, sums: NDArray, total: float) -> float:
    """A zero cell adds its expected value, so a row's zeros add up in one term."""
    statistic = 0.0
    for row in range(len(indptr) - 1):
        row_sum = 0.0
        for place in range(indptr[row], indptr[row + 1]):
            row_sum += values[place]
        uncovered = total
        for place in range(indptr[row], indptr[row + 1]):
            expected = row_sum / total * sums[indices[place]]
            statistic += (values[place] - expected) ** 2 / expected
            uncovered -= sums[indices[place]]
        if row_sum > 0 and indptr[row + 1] - indptr[row] < len(sums):
            statistic += row_sum / total * max(uncovered, 0.0)
    return statistic


def deviance(cells: Cells) -> float:
    """Among exact samples of any model this differs from that model's deviance by a constant."""
    # Two different records get the same sum of random words with a chance of 2**-64.
    words = np.random.PCG64(0).random_raw(cells.n_columns)
    running = np.append(np.uint64(0), np.cumsum(words[cells.indices]))
    records = np.unique(np.diff(running[cells.indptr]), return_counts=True)[1]
    levels = np.bincount(cells.indices)
    return 2 * (_log_likelihood(records, cells.n_rows) - _log_likelihood(levels, cells.n_rows))


def _log_likelihood(counts: NDArray, total: int) -> float:
    seen = np.sort(counts[counts > 0])  # in one order, so that equal tables tie exactly
    return float(np.sum(seen * np.log(seen / total)))
