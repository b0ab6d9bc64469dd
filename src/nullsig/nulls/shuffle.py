"""Deal out the single counts of a table afresh, as Fisher's exact test and R's `r2dtable` do."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig._jit import inline, kernel, subroutine
from nullsig._jit.rng import Stream, draw_below, keep_state, named_stream, next_unit, state_of
from nullsig.config.options import SamplingOptions
from nullsig.data.cells import Cells
from nullsig.data.constraints import Constraints
from nullsig.data.dataset import Dataset
from nullsig.models.cell_model import CellModel, check_sample_size
from nullsig.nulls.base import Null

Counts = NDArray[np.int64]
MOST_SINGLE_DRAWS = 40
STIRLING_FROM = 1000
# Stadlober's hat for the ratio of uniforms is this many deviations wide, and a little more.
HAT_DEVIATIONS = 2 * math.sqrt(2 / math.e)
HAT_EXTRA = 3 - 2 * math.sqrt(3 / math.e)


class Parts(NamedTuple):
    """Each stratum has a tree of its own, over the columns that occur in it."""

    stratum_of_row: NDArray[np.int32]
    tree_starts: Counts
    column_starts: Counts
    columns: NDArray[np.int32]


class ShuffleNull(Null):
    """Each row in turn draws its total, without replacement, from what the columns have left."""

    contrast = (
        "A shuffle deals out the single counts independently, so its tables are even. The other "
        "nulls give a very uneven table the same chance as an even one, and most tables are very "
        "uneven. Shuffle suits counts of independent individuals. If they come in clumps, as most "
        "counts from the field do, it finds an association in any table."
    )
    condition = "each count is an independent observation"

    def __init__(
        self, name: str, data: Dataset, model: CellModel, options: SamplingOptions
    ) -> None:
        super().__init__(name, data, model, options)
        constraints, (n_rows, self.n_columns) = data.constraints, data.shape
        strata = constraints.strata.of_row if constraints.strata else np.zeros(n_rows, np.int32)
        parts, columns, column_sums = constraints.column_sums_by_part
        starts = np.searchsorted(parts, np.arange(strata.max() + 2))
        sums = np.split(column_sums.astype(np.int64), starts[1:-1])
        trees = list(map(_sum_tree, sums))
        self.row_sums, self.trees = data.row_sums, np.concatenate(trees)
        self.parts = Parts(
            strata, np.cumsum([0, *map(len, trees)]), starts, columns.astype(np.int32)
        )
        rows = np.split(data.row_sums[np.argsort(strata)], np.cumsum(np.bincount(strata))[:-1])
        nonzeros = sum(map(_most_expected_nonzeros, rows, sums))
        check_sample_size(nonzeros)
        self.room = math.ceil(nonzeros) + self.n_columns

    def draw(self, index: int) -> Cells:
        indptr, room = np.zeros(len(self.row_sums) + 1, np.int32), self.room
        while True:
            # A second try has the same random numbers, so the room biases nothing.
            stream, trees = named_stream(self.seed, "shuffle", index), self.trees.copy()
            indices, values = np.empty(room, np.int32), np.empty(room, np.int64)
            if _deal_rows(stream, self.row_sums, self.parts, trees, indptr, indices, values):
                return Cells(indptr, indices[: indptr[-1]], self.n_columns, values[: indptr[-1]])
            room *= 2

    @property
    def assumes(self) -> str:
        return shuffle_assumption(self.data.constraints)


def shuffle_null(name: str, data: Dataset, model: CellModel, options: SamplingOptions) -> Null:
    if not data.constraints.fixed:
        return ShuffleNull(name, data, model, options)
    from nullsig.nulls.shuffle_chain import ShuffleChainNull

    return ShuffleChainNull(name, data, model, options)


def shuffle_assumption(constraints: Constraints) -> str:
    return (
        "Each single count falls in a row and a column independently, given exactly the data's "
        f"{constraints.in_full}."
    )


def _most_expected_nonzeros(row_sums: Counts, column_sums: Counts) -> float:
    """The sum over all cells of the mean or 1, whichever is less."""
    shares = np.sort(column_sums) / max(column_sums.sum(), 1)
    rows = row_sums[row_sums > 0]
    n_below_one = np.searchsorted(shares, 1 / rows)
    return float(
        np.sum(rows * np.append(0, shares.cumsum())[n_below_one] + len(shares) - n_below_one)
    )


def _sum_tree(column_sums: Counts) -> Counts:
    """Node i is the sum of nodes 2i and 2i + 1, and the second half are the columns."""
    levels = [np.zeros(1 << (len(column_sums) - 1).bit_length(), np.int64)]
    levels[0][: len(column_sums)] = column_sums
    while len(levels[-1]) > 1:
        levels.append(levels[-1].reshape(-1, 2).sum(axis=1))
    return np.concatenate([[0], *reversed(levels)])


@kernel
def _deal_rows(
    stream: Stream,
    row_sums: Counts,
    parts: Parts,
    trees: Counts,
    indptr: NDArray,
    indices: NDArray,
    values: Counts,
) -> bool:
    """Split each row's total down the tree, only where it is not 0. False means too little room."""
    n_cells, waiting = 0, np.empty((64, 2), np.int64)
    for row in range(len(row_sums)):
        stratum = parts.stratum_of_row[row]
        tree = trees[parts.tree_starts[stratum] : parts.tree_starts[stratum + 1]]
        first_leaf, first_column = len(tree) // 2, parts.column_starts[stratum]
        waiting[0, 0], waiting[0, 1], n_waiting = 1, row_sums[row], int(row_sums[row] > 0)
        while n_waiting:
            n_waiting -= 1
            node, count = waiting[n_waiting, 0], waiting[n_waiting, 1]
            while node < first_leaf:
                left = hypergeometric(stream, tree[node], tree[2 * node], count)
                tree[node] -= count
                waiting[n_waiting, 0], waiting[n_waiting, 1] = 2 * node + 1, count - left
                n_waiting += 0 < left < count
                node, count = 2 * node + (left == 0), left if left else count
            if n_cells == len(indices):
                return False
            tree[node] -= count
            indices[n_cells], values[n_cells] = (
                parts.columns[first_column + node - first_leaf],
                count,
            )
            n_cells += 1
        indptr[row + 1] = n_cells
    return True


@inline
def hypergeometric(stream: Stream, total: int, marked: int, drawn: int) -> int:
    """How many of `drawn` items are among the `marked`. NumPy's own stops at 10**9 of either."""
    if drawn == 1:
        return _draw_singly(stream, total, marked, 1)
    few_marked, few_drawn = min(marked, total - marked), min(drawn, total - drawn)
    if min(few_marked, few_drawn) <= MOST_SINGLE_DRAWS:
        both = _draw_singly(stream, total, max(few_marked, few_drawn), min(few_marked, few_drawn))
    else:
        both = _draw_by_ratio(stream, total, few_marked, few_drawn)
    if few_drawn < drawn:
        both = few_marked - both
    return drawn - both if few_marked < marked else both


@inline
def _draw_singly(stream: Stream, total: int, marked: int, drawn: int) -> int:
    state, both = state_of(stream), 0
    for gone in range(drawn):
        item, state = draw_below(state, total - gone)
        both += int(item < marked - both)
    keep_state(stream, state)
    return both


@subroutine
def _draw_by_ratio(stream: Stream, total: int, marked: int, drawn: int) -> int:
    """Stadlober's ratio of uniforms, where at most half are marked and at most half drawn."""
    mean = drawn * (marked / total)
    variance = mean * (1 - marked / total) * ((total - drawn) / (total - 1))
    width = HAT_DEVIATIONS * math.sqrt(variance + 0.5) + HAT_EXTRA
    mode = math.floor((drawn + 1) * ((marked + 1) / (total + 2)))
    while True:
        height = next_unit(stream)
        offset = mean - mode + 0.5 + width * (next_unit(stream) - 0.5) / height
        if -mode <= offset < min(marked, drawn) - mode + 1:
            step = math.floor(offset)
            fall = _log_factorial_rise(mode, step)
            fall += _log_factorial_rise(total - marked - drawn + mode, step)
            fall += _log_factorial_rise(marked - mode, -step)
            fall += _log_factorial_rise(drawn - mode, -step)
            if 2 * math.log(height) <= -fall:
                return mode + step


@subroutine
def _log_factorial_rise(n: int, step: int) -> float:
    """log((n + step)! / n!). Subtracting the two logarithms would lose it where n is large."""
    end = n + step
    if min(n, end) < STIRLING_FROM:
        return math.lgamma(end + 1.0) - math.lgamma(n + 1.0)
    leading = (n + 0.5) * math.log1p(step / n) + step * (math.log(end) - 1)
    return leading + (1 / end - 1 / n) / 12
