"""Blüthgen's H2′: where a table's entropy lies between the most and the least for its totals.

Both bounds are those of the R package bipartite. For counts they are heuristics.
"""

import heapq
import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from nullsig._jit import kernel
from nullsig.data.cells import Cells

DOMINANT_SHARE = 0.3679
"""Above a share of 1/e, a larger cell lowers the entropy. Such a table gets one repair."""


def h2(cells: Cells) -> float:
    """From 0, where every row spreads over the columns alike, to 1 for full specialisation."""
    weights, whole = cells.weights(), np.asarray(cells.values).dtype.kind == "i"
    if not len(weights):
        return 0.0
    rows, columns = (np.bincount(ends, weights) for ends in (cells.row_of_cell(), cells.indices))
    least, most = _entropy_range(rows[rows > 0].tobytes(), columns[columns > 0].tobytes(), whole)
    entropy = _entropy(weights)
    width = max(most, entropy) - min(least, entropy)
    return (max(most, entropy) - entropy) / width if width > 1e-12 else 0.0


def _entropy(weights: NDArray) -> float:
    shares = np.sort(weights[weights > 0]) / weights.sum()  # in one order, so that equal tables tie
    return float(-np.sum(shares * np.log(shares)))


@lru_cache(maxsize=4)
def _entropy_range(row_sums: bytes, column_sums: bytes, whole: bool) -> tuple[float, float]:
    """The samples of an exact null all have the same totals, and so share this work."""
    rows, columns = np.frombuffer(row_sums), np.frombuffer(column_sums)
    least = _entropy(_most_concentrated(rows, columns))
    if not whole:
        return least, _entropy(rows) + _entropy(columns)
    expected = np.outer(rows, columns / rows.sum())
    table = np.floor(expected)
    order = np.lexsort(((table - expected).ravel(), table.ravel()))
    _round_up(table, order, rows - table.sum(axis=1), columns - table.sum(axis=0))
    most = _entropy(table)
    if expected.max() > DOMINANT_SHARE * rows.sum():
        _repair(table, expected)
    return least, max(most, _entropy(table))


def _most_concentrated(rows: NDArray, columns: NDArray) -> NDArray:
    """The cells that come of always joining the row and the column that have the most left."""
    sides, cells = [sorted((-sums).tolist()) for sums in (rows, columns)], []
    while all(sides):
        tops = [heapq.heappop(side) for side in sides]
        cells.append(-max(tops))
        for side, top in zip(sides, tops, strict=True):
            if top < max(tops):
                heapq.heappush(side, top - max(tops))
    return np.array(cells)


@kernel
def _round_up(table: NDArray, order: NDArray, rows_left: NDArray, columns_left: NDArray) -> None:
    """Add each count that is left to the lowest cell with room, the furthest below its due first.

    `order` lists the cells in that way. One that has gained waits behind those of its new height.
    """
    width, place, level = table.shape[1], 0, 0.0
    gained, earlier, n_gained = np.empty_like(order), np.empty_like(order), 0
    while place < len(order) or n_gained:
        if not n_gained:
            level = table[order[place] // width, order[place] % width]
        first, n_earlier, n_gained = place, n_gained, 0
        gained, earlier = earlier, gained
        while place < len(order) and table[order[place] // width, order[place] % width] == level:
            place += 1
        for cells in (order[first:place], earlier[:n_earlier]):
            for cell in cells:
                row, column = cell // width, cell % width
                if rows_left[row] > 0 and columns_left[column] > 0:
                    table[row, column], gained[n_gained], n_gained = level + 1, cell, n_gained + 1
                    rows_left[row] -= 1
                    columns_left[column] -= 1
        level += 1


def _repair(table: NDArray, expected: NDArray) -> None:
    """Move a count out of the most overfull cell, to the most wanting one in its row or column."""
    wanting = expected - table
    overfull = np.where(wanting == wanting.min(), table, -math.inf)
    column, row = np.unravel_index(overfull.T.argmax(), table.T.shape)
    if wanting[row].max() < wanting[:, column].max():
        table, wanting, row, column = table.T, wanting.T, column, row
    other_column = wanting[row].argmax()
    other_row = wanting[:, other_column].argmin()
    for line, change in ((row, 1), (other_row, -1)):
        table[line, column] -= change
        table[line, other_column] += change
