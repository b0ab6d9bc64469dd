"""The general move: shift weight round a closed walk along rows and columns.

Trades cannot reach every matrix around fixed cells, and this move can. It works on a dense copy, so
it joins in only for small matrices, where the gaps that trades leave can matter.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig._jit import inline, kernel, subroutine
from nullsig._jit.rng import Stream, keep_state, next_below, next_unit, state_of
from nullsig.data.cells import Cells
from nullsig.data.constraints import Constraints
from nullsig.data.knowledge import FREE
from nullsig.nulls.base import Chain
from nullsig.nulls.swap.delta_swaps import redivide
from nullsig.nulls.swap.limits import Bans, bans_of, completes

MOST_CELLS = 40_000
WALKS = 40
"""For each round, over the root of the number of cells."""


class Rules(NamedTuple):
    is_free: NDArray[np.bool_]
    strata: NDArray[np.int64]
    bans: Bans
    is_network: bool
    undirected: bool
    binary: bool
    whole: bool
    shuffled: bool
    """Whether a table's chance is 1 over the product of its cells' factorials, and not uniform."""


def rules_for(constraints: Constraints, shuffled: bool = False) -> Rules:
    kind, (n_rows, n_columns), fixed = constraints.kind, constraints.shape, constraints.fixed
    is_free = np.ones(constraints.shape, bool)
    if fixed:
        is_free = fixed.state(*np.ogrid[:n_rows, :n_columns]) == FREE
    if kind.no_diagonal:
        np.fill_diagonal(is_free, False)
    strata = constraints.strata.of_row if constraints.strata else np.zeros(n_rows)
    bans = bans_of(() if kind.network else constraints.known, n_columns)
    flags = bool(kind.network), kind.undirected, not kind.weighted, kind.domain != "real", shuffled
    return Rules(is_free, strata.astype(np.int64), bans, *flags)


def walk_loops(stream: Stream, table: NDArray[np.float64], rules: Rules, rounds: int) -> None:
    _walk_loops(stream, table, rules, math.ceil(WALKS * rounds / math.sqrt(table.size)))


class LoopChain:
    """Walks, a run of trades, and as many walks again, which reads the same backwards."""

    def __init__(
        self, start: Cells, constraints: Constraints, trades_from: Callable[[Cells], Chain]
    ) -> None:
        self.table, self.rules = dense(start), rules_for(constraints)
        self.trades_from, self.value_type = trades_from, constraints.kind.value_type

    def run(self, stream: Stream, rounds: int) -> Cells:
        table = self.table.copy()
        walk_loops(stream, table, self.rules, rounds)
        table = dense(self.trades_from(sparse(table, self.value_type)).run(stream, rounds))
        walk_loops(stream, table, self.rules, rounds)
        return sparse(table, self.value_type)


def dense(cells: Cells) -> NDArray[np.float64]:
    table = np.zeros((cells.n_rows, cells.n_columns))
    table[cells.row_of_cell(), cells.indices] = 1 if cells.values is None else cells.values
    return table


def sparse(table: NDArray, value_type: type | None) -> Cells:
    places, (n_rows, n_columns) = np.flatnonzero(table != 0), table.shape
    indptr = np.searchsorted(places, np.arange(n_rows + 1) * n_columns).astype(np.int32)
    values: NDArray | None = (
        None if value_type is None else table.ravel()[places].astype(value_type)
    )
    return Cells(indptr, (places % n_columns).astype(np.int32), n_columns, values)


@kernel
def _walk_loops(stream: Stream, table: NDArray, rules: Rules, n_walks: int) -> None:
    """A walk is a row, a column, a row and so on. Cell k joins lines k and k + 1."""
    lines = np.empty(table.shape[0] + table.shape[1] + 2, np.int64)
    exits, before = np.empty(max(table.shape), np.int64), np.empty(len(lines))
    for _ in range(n_walks):
        first, stop, n_ways = _walk(stream, table, rules, lines, exits)
        if stop - first < 4 or not _is_allowed(rules, lines, first, stop):
            continue
        for k in range(first, stop):
            before[k] = table[_cell(lines, k)]
        odds = _shift(stream, table, rules, lines, first, stop)
        if rules.binary:
            odds = n_ways / _ways_back(table, rules, lines, stop, exits)
        if next_unit(stream) > odds or _gains_an_itemset(table, rules, lines, first, stop):
            for k in range(first, stop):
                _set(table, rules, lines, k, before[k])


@inline
def _cell(lines: NDArray, k: int) -> tuple[int, int]:
    return (lines[k + 1], lines[k]) if k % 2 else (lines[k], lines[k + 1])


@inline
def _set(table: NDArray, rules: Rules, lines: NDArray, k: int, value: float) -> None:
    row, column = _cell(lines, k)
    table[row, column] = value
    if rules.undirected:
        table[column, row] = value


@subroutine
def _walk(
    stream: Stream, table: NDArray, rules: Rules, lines: NDArray, exits: NDArray
) -> tuple[int, int, float]:
    """Go on until a line repeats. Return the loop's cells, and the product of the choices."""
    lines[0], n_ways = next_below(stream, table.shape[0]), 1.0
    for k in range(1, len(lines)):
        n_exits = _list_exits(table, rules, lines, k - 1, exits)
        if not n_exits:
            break
        n_ways *= n_exits
        lines[k] = exits[next_below(stream, n_exits)]
        for earlier in range(k % 2, k, 2):
            if lines[earlier] == lines[k]:
                return earlier, k, n_ways
    return 0, 0, 0.0


@subroutine
def _list_exits(table: NDArray, rules: Rules, lines: NDArray, k: int, exits: NDArray) -> int:
    """A binary walk leaves a row along a 1 and a column along a 0. Any other takes a free cell."""
    n_exits, is_column = 0, k % 2
    for other in range(table.shape[1 - is_column]):
        row, column = (other, lines[k]) if is_column else (lines[k], other)
        if rules.binary:
            is_exit = table[row, column] != is_column
        else:
            is_exit = k == 0 or other != lines[k - 1]
        is_near = rules.is_network or rules.strata[row] == rules.strata[lines[0]]
        exits[n_exits] = other
        n_exits += is_exit and is_near and rules.is_free[row, column]
    return n_exits


@subroutine
def _ways_back(table: NDArray, rules: Rules, lines: NDArray, stop: int, exits: NDArray) -> float:
    """The way back leaves the same lines. Only self-loops can change their numbers of exits."""
    n_ways = 1.0
    for k in range(stop):
        n_ways *= _list_exits(table, rules, lines, k, exits)
    return n_ways


@subroutine
def _is_allowed(rules: Rules, lines: NDArray, first: int, stop: int) -> bool:
    """In a network no edge may come twice, and each pair of strata must gain what it loses."""
    for k in range(stop if rules.is_network else 0):
        row, column = _cell(lines, k)
        ends, balance = (rules.strata[row], rules.strata[column]), 0
        for other in range(stop):
            i, j = _cell(lines, other)
            if rules.undirected and other != k and (i, j) == (column, row):
                return False
            its, sign = (rules.strata[i], rules.strata[j]), 1 if other % 2 else -1
            if other >= first and (its == ends or (rules.undirected and (its[1], its[0]) == ends)):
                balance += sign
        if balance:
            return False
    return True


@subroutine
def _shift(
    stream: Stream, table: NDArray, rules: Rules, lines: NDArray, first: int, stop: int
) -> float:
    """Move weight between the loop's even and odd cells, and return the odds of keeping that."""
    even = odd = np.inf
    for k in range(first, stop):
        value = table[_cell(lines, k)]
        even, odd = (even, min(odd, value)) if k % 2 else (min(even, value), odd)
    new_even, new_odd, log_odds = odd, even, 0.0
    if not rules.binary:
        new_even, new_odd, state = redivide(state_of(stream), even, odd, rules.whole)
        keep_state(stream, state)
    for k in range(first, stop):
        value = table[_cell(lines, k)]
        new = value - odd + new_odd if k % 2 else value - even + new_even
        _set(table, rules, lines, k, new)
        if rules.shuffled:
            log_odds += math.lgamma(value + 1) - math.lgamma(new + 1)
    return math.exp(log_odds)


@subroutine
def _gains_an_itemset(table: NDArray, rules: Rules, lines: NDArray, first: int, stop: int) -> bool:
    for k in range(first, stop):
        row, column = _cell(lines, k)
        if table[row, column] and completes(rules.bans, column, table[row], 1):
            return True
    return False
