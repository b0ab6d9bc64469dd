"""Statistics of the order of a table's values: covariation and weighted nestedness."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig._jit import inline, kernel
from nullsig.data.cells import Cells
from nullsig.registry import Setting

TIED = 1e-12
"""Values this close are equal, so that rounding does not rank a table's multiples differently."""
STEPS_PER_DENSE_STEP = 25


class SortedLines(NamedTuple):
    """Line i has the places from `starts[i]` up to `starts[i + 1]`, in rising order of value."""

    starts: NDArray[np.int64]
    crossing: NDArray[np.int32]
    values: NDArray[np.float64]


def _sorted_lines(
    lines: NDArray, crossing: NDArray, values: NDArray, order: NDArray, n: int
) -> SortedLines:
    """`order` sorts all the values."""
    starts = np.append(0, np.cumsum(np.bincount(lines, minlength=n)))
    found = SortedLines(starts, np.empty(len(order), np.int32), np.empty(len(order)))
    _deal_out(lines, crossing, values, order, starts.copy(), found)
    return found


@kernel
def _deal_out(
    lines: NDArray, crossing: NDArray, values: NDArray, order: NDArray, at: NDArray, to: SortedLines
) -> None:
    for cell in order:
        place = at[lines[cell]]
        to.crossing[place], to.values[place] = crossing[cell], values[cell]
        at[lines[cell]] = place + 1


@inline
def _end_of_ties(values: NDArray, first: int, stop: int) -> int:
    end = first + 1
    while end < stop and values[end] - values[first] <= TIED * abs(values[first]):
        end += 1
    return end


class Covariation:
    """The mean of Spearman's ρ² over the pairs of columns that vary. Empty rows are left out.

    A column of standardised ranks is a constant, its zeros' value, plus a sparse part. With D for
    the sparse parts and m for their means, the correlations are D'D - n mm'.
    """

    def __init__(self, setting: Setting) -> None:
        self.on_shares = not setting.model.kind.signed
        self.resolved_options: dict[str, Any] = {}

    def __call__(self, cells: Cells) -> float:
        rows, values, n_rows = cells.row_of_cell(), cells.weights(), cells.n_rows
        if self.on_shares:
            sums = np.bincount(rows, values, n_rows)
            values, n_rows = values / sums[rows], int(np.count_nonzero(sums))
        ranks = _sorted_lines(cells.indices, rows, values, np.argsort(values), cells.n_columns)
        means, by_row = np.zeros(cells.n_columns), np.zeros(cells.n_rows)
        n_varying = _standardise_ranks(ranks, n_rows, means, by_row)
        if n_varying < 2:
            return 0.0
        squares = _squared_products(ranks, cells.n_rows)
        squares += (n_rows * np.sum(means**2)) ** 2 - 2 * n_rows * np.sum(by_row**2)
        return max(float(squares - n_varying), 0) / (n_varying * (n_varying - 1))


@kernel
def _standardise_ranks(columns: SortedLines, n_rows: int, means: NDArray, by_row: NDArray) -> int:
    """Turn the values into D, fill in m and Dm, and count the columns that vary."""
    values, n_varying = columns.values, 0
    for column in range(len(means)):
        first, stop = columns.starts[column], columns.starts[column + 1]
        n_zeros, place, n_negative = n_rows - (stop - first), first, 0
        total = squares = 0.0
        for value in values[first:stop]:
            n_negative += value < 0
        while place < stop:
            end = _end_of_ties(values, place, stop)
            above_zeros = (place + end - 1) / 2 - first - n_negative + 0.5
            rank = above_zeros + math.copysign(n_zeros / 2, values[place])
            total, squares = total + rank * (end - place), squares + rank**2 * (end - place)
            values[place:end], place = rank, end
        spread = squares - total**2 / max(n_rows, 1)
        varies = spread > TIED * squares
        scale, n_varying = 1 / math.sqrt(spread) if varies else 0.0, n_varying + varies
        means[column] = scale * total / max(n_rows, 1)
        for place in range(first, stop):
            values[place] *= scale
            by_row[columns.crossing[place]] += values[place] * means[column]
    return n_varying


def _squared_products(columns: SortedLines, n_rows: int) -> float:
    """The sum of squares of D'D, which is also that of DD'. Take the cheapest way to either."""
    from scipy.sparse import csr_array

    starts, rows, values = columns
    shape = len(starts) - 1, n_rows
    costs = [np.sum(np.square(each, dtype=float)) for each in (np.diff(starts), np.bincount(rows))]
    if math.prod(shape) * min(shape) < STEPS_PER_DENSE_STEP * min(costs):
        dense = np.zeros(shape)
        dense[np.repeat(np.arange(shape[0]), np.diff(starts)), rows] = values
        return float(np.sum((dense @ dense.T if shape[0] < shape[1] else dense.T @ dense) ** 2))
    other = csr_array((values, rows, starts), shape).T.tocsr()
    by_rows = SortedLines(other.indptr.astype(np.int64), other.indices.astype(np.int32), other.data)
    return _sparse_squares(*((by_rows, columns) if costs[0] < costs[1] else (columns, by_rows)))


@kernel
def _sparse_squares(lines: SortedLines, crossings: SortedLines) -> float:
    """Each crossing lists its lines so far in its own places, so every pair is visited once."""
    n_lines, total = len(lines.starts) - 1, 0.0
    products, stops = np.zeros(n_lines), crossings.starts.copy()
    for line in range(n_lines):
        own, n_visited = 0.0, 0
        for place in range(lines.starts[line], lines.starts[line + 1]):
            crossing, value = lines.crossing[place], lines.values[place]
            first, stop = np.uint64(crossings.starts[crossing]), np.uint64(stops[crossing])
            for other in range(first, stop):
                products[np.uint32(crossings.crossing[other])] += value * crossings.values[other]
            crossings.crossing[stop], crossings.values[stop] = line, value
            own, n_visited, stops[crossing] = (
                own + value**2,
                n_visited + int(np.int64(stop - first)),
                stop + 1,
            )
        total += own**2
        if n_visited > line:
            for other_line in range(line):
                total, products[other_line] = total + 2 * products[other_line] ** 2, 0
            continue
        for crossing in lines.crossing[lines.starts[line] : lines.starts[line + 1]]:
            for other_line in crossings.crossing[crossings.starts[crossing] : stops[crossing]]:
                total, products[other_line] = total + 2 * products[other_line] ** 2, 0
    return total


def wnodf(cells: Cells) -> float:
    """A pair of lines scores the percentage of the emptier's cells that are below the fuller's.

    Lines with equally many non-zero cells score 0.
    """
    ends, values = (cells.row_of_cell(), cells.indices), cells.weights()
    order, shape, total = np.argsort(values), (cells.n_rows, cells.n_columns), 0.0
    for side in range(2):
        crossings = _sorted_lines(ends[1 - side], ends[side], values, order, shape[1 - side])
        fill = np.bincount(ends[side], minlength=shape[side])
        fullest_first = np.cumsum(np.bincount(fill)[::-1] > 0)[::-1][fill]
        total += _nested_weights(crossings, fill, fullest_first)
    return 100 * total / max(sum(math.comb(size, 2) for size in shape), 1)


@kernel
def _nested_weights(crossings: SortedLines, fill: NDArray, ranks: NDArray) -> float:
    """Count the heavier cells of fuller lines in a Fenwick tree over the ranks of fill, from 1."""
    tree, total = np.zeros(ranks.max() + 1, np.int64), 0.0
    for crossing in range(len(crossings.starts) - 1):
        first, stop = crossings.starts[crossing], crossings.starts[crossing + 1]
        for line in crossings.crossing[first:stop]:
            _add_to_tree(tree, ranks[line], 1)
        while first < stop:
            end = _end_of_ties(crossings.values, first, stop)
            for line in crossings.crossing[first:end]:
                _add_to_tree(tree, ranks[line], -1)
            for line in crossings.crossing[first:end]:
                node, n_fuller = ranks[line] - 1, 0
                while node:
                    node, n_fuller = node & (node - 1), n_fuller + tree[node]
                total += n_fuller / fill[line]
            first = end
    return total


@inline
def _add_to_tree(tree: NDArray, node: int, amount: int) -> None:
    while node < len(tree):
        tree[node] += amount
        node += node & -node
