"""The general move for tiny matrices of counts, where trades and paths can miss some states.

An excursion swaps single counts with no regard to anything but the totals, which can reach every
matrix. A penalty draws it back, and it ends at the first matrix that meets all the constraints. It
is undone if it takes too long. Read backwards it is just as likely, so the move is reversible.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig._jit import inline, kernel, subroutine
from nullsig._jit.rng import Stream, next_below, next_unit
from nullsig.data.cells import Cells
from nullsig.data.constraints import Constraints
from nullsig.nulls.base import Chain
from nullsig.nulls.swap.loops import dense, rules_for, sparse

MOST_CELLS = 64
EXCURSIONS_PER_ROUND, MOST_STEPS = 100, 300
PENALTY = 0.6
"""The log of the factor by which each unit of a broken constraint makes a matrix less likely."""


class Ledger(NamedTuple):
    """Which sums each cell counts towards. All sums have one numbering."""

    fills: NDArray[np.int64]
    """Three for each cell: those of its row, its column and its stratum."""
    weight: NDArray[np.int64]
    """That of its stratum, or one for all the cells that must stay 0."""
    undirected: bool


class ExcursionChain:
    """Excursions, a run of trades, and as many excursions again, which reads the same backwards."""

    def __init__(
        self, start: Cells, constraints: Constraints, trades_from: Callable[[Cells], Chain]
    ) -> None:
        self.start, self.ledger, self.trades_from = start, _ledger(constraints), trades_from

    def run(self, stream: Stream, rounds: int) -> Cells:
        traded = self.trades_from(self._wander(stream, self.start, rounds)).run(stream, rounds)
        return self._wander(stream, traded, rounds)

    def _wander(self, stream: Stream, cells: Cells, rounds: int) -> Cells:
        table = dense(cells)
        _make_excursions(stream, table, self.ledger, EXCURSIONS_PER_ROUND * rounds)
        return sparse(table, np.int64)


def _ledger(constraints: Constraints) -> Ledger:
    rules, (rows, columns) = rules_for(constraints), np.indices(constraints.shape)
    size, own = max(constraints.shape), rules.strata[rows]
    other = rules.strata[columns] if rules.is_network else columns
    if rules.undirected:
        own, other = np.minimum(own, other), np.maximum(own, other)
    strata = 2 * size + own * size + other
    fills = np.stack([rows, columns + size * (not rules.undirected), strata], axis=2)
    return Ledger(
        fills, np.where(rules.is_free, strata + size**2 + 1, strata.max() + 1), rules.undirected
    )


@kernel
def _make_excursions(stream: Stream, table: NDArray, ledger: Ledger, n_excursions: int) -> None:
    gaps = np.zeros(ledger.weight.max() + 1, np.int64)
    steps = np.empty((MOST_STEPS, 4), np.int64)
    for _ in range(n_excursions):
        n_taken = missed = 0
        for _ in range(MOST_STEPS):
            step = steps[n_taken]
            for place in range(4):
                step[place] = next_below(stream, table.shape[place // 2])
            if _has_counts(table, step, ledger.undirected):
                worse = _swap(table, ledger, gaps, step, 1)
                if worse <= 0 or next_unit(stream) < math.exp(-PENALTY * worse):
                    n_taken, missed = n_taken + 1, missed + worse
                else:
                    _swap(table, ledger, gaps, step, -1)
            if not missed:
                break
        for taken in range(n_taken if missed else 0, 0, -1):
            _swap(table, ledger, gaps, steps[taken - 1], -1)


@inline
def _has_counts(table: NDArray, step: NDArray, undirected: bool) -> bool:
    a, b, i, j = step[0], step[1], step[2], step[3]
    is_one_edge = undirected and a == j and b == i
    return a != b and i != j and table[a, i] > is_one_edge and table[b, j] > 0


@subroutine
def _swap(table: NDArray, ledger: Ledger, gaps: NDArray, step: NDArray, sign: int) -> int:
    """Move a count from ai and bj to aj and bi, or back. Return the rise in all that is missed."""
    worse = 0
    for corner in range(4):
        row, column = step[corner // 2], step[2 + corner % 2]
        change, had = -sign if corner in (0, 3) else sign, table[row, column] > 0
        table[row, column] += change
        if ledger.undirected:
            table[column, row] = table[row, column]
        worse += _book(gaps, ledger.weight[row, column], change)
        for place in range(3):
            worse += _book(gaps, ledger.fills[row, column, place], (table[row, column] > 0) - had)
    return worse


@inline
def _book(gaps: NDArray, number: int, change: int) -> int:
    gaps[number] += change
    return int(abs(gaps[number]) - abs(gaps[number] - change))
