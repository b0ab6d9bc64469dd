"""From many links to compressed rows. SciPy's sort of each row would cost most of the reading."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from nullsig._jit import inline, kernel
from nullsig._jit.intrinsics import CHUNK, lanes_at_least, popcount, prefetch, signed, unsigned

_SHORT_ROW = 256  # up to here, comparing every pair of cells beats sorting
_AHEAD = 24


def compress(
    rows: NDArray, columns: NDArray, weights: NDArray | None, shape: tuple[int, int]
) -> csr_array | None:
    """A canonical array, or None if the order in which repeats add up could change a last digit."""
    given = np.empty(0) if weights is None else weights
    indptr = np.zeros(shape[0] + 2, np.int32)
    indices, values = np.empty(len(rows), np.int32), np.empty_like(given)
    _group(rows, columns, given, indptr, indices, values)
    indptr = indptr[:-1]
    for row in np.flatnonzero(np.diff(indptr) > _SHORT_ROW).tolist():
        cells = slice(indptr[row], indptr[row + 1])
        if weights is not None:
            values[cells] = values[cells].take(indices[cells].argsort())
        indices[cells].sort()
    if not _merge(indptr, indices, values):
        return None
    data = np.ones(indptr[-1], bool) if weights is None else values[: indptr[-1]]
    matrix = csr_array((data, indices[: indptr[-1]], indptr), shape=shape)
    matrix.has_canonical_format = True
    return matrix


@kernel
def _group(
    rows: NDArray,
    columns: NDArray,
    weights: NDArray,
    indptr: NDArray,
    indices: NDArray,
    values: NDArray,
) -> None:
    """A counting sort. `indptr[row + 1]` moves from the row's start to its end."""
    for row in rows:
        indptr[unsigned(row + 2)] += 1
    for row in range(2, len(indptr)):
        indptr[row] += indptr[row - 1]
    for link in range(len(rows)):
        soon = indptr[unsigned(rows[unsigned(min(link + _AHEAD, len(rows) - 1))] + 1)]
        prefetch(indices, soon)
        cell = unsigned(indptr[unsigned(rows[link] + 1)])
        indptr[unsigned(rows[link] + 1)] += 1
        indices[cell] = columns[link]
        if len(weights):
            prefetch(values, soon)
            values[cell] = weights[link]


@kernel
def _merge(indptr: NDArray, indices: NDArray, values: NDArray) -> bool:
    """Sort the short rows, and merge repeats. Gives whether any order would give these sums."""
    keys, weights = np.empty(_SHORT_ROW + CHUNK, np.int32), np.empty(_SHORT_ROW)
    ties = np.empty(_SHORT_ROW, np.int32)
    start = end = 0
    for row in range(1, len(indptr)):
        stop = indptr[row]
        if stop - start <= _SHORT_ROW:
            _sort_short(indices, values, start, stop - start, keys, weights, ties)
        previous, n_added, is_whole = -1, 0, True
        for at in range(start, stop):
            column = indices[unsigned(at)]
            if column != previous:
                indices[unsigned(end)] = previous = column
                if len(values):
                    values[unsigned(end)] = values[unsigned(at)]
                end, n_added, is_whole = end + 1, 0, True
            elif len(values):
                is_whole &= values[at] % 1 == 0 and values[end - 1] % 1 == 0
                values[end - 1] += values[at]
                n_added += 1
                if n_added > 1 and not (is_whole and values[end - 1] < 2**53):
                    return False
        start, indptr[row] = stop, end
    return True


@inline
def _sort_short(
    indices: NDArray,
    values: NDArray,
    start: int,
    size: int,
    keys: NDArray,
    weights: NDArray,
    ties: NDArray,
) -> None:
    """A cell's place is the number of smaller columns, plus the equal ones placed before it."""
    for at in range(size):
        keys[at], ties[at] = indices[unsigned(start + at)], 0
        if len(values):
            weights[at] = values[unsigned(start + at)]
    for at in range(size):
        rank, done = size, 0
        while done < size:
            lanes = lanes_at_least(keys, done, keys[at]) & (1 << min(size - done, CHUNK)) - 1
            rank, done = rank - popcount(lanes), done + CHUNK
        place = unsigned(start + rank + signed(ties[unsigned(rank)]))
        ties[unsigned(rank)] += 1
        indices[place] = keys[at]
        if len(values):
            values[place] = weights[at]
