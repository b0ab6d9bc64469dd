"""NODF, in time proportional to the ones rather than to the pairs of lines."""

import math

import numpy as np
from numpy.typing import NDArray

from nullsig.dataset.cells import Cells
from nullsig.jit import kernel
from nullsig.nulls.transpose import transpose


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
