"""Curveball trades on a binary table or directed network, on columns and rows in turn.

A round pairs the lines of one side at random, and each pair trades. The round writes its result
transposed, which is the form that the next round reads, so changing sides costs nothing.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig._jit import inline, kernel, subroutine
from nullsig._jit.intrinsics import prefetch
from nullsig._jit.rng import Stream, next_coin
from nullsig._jit.transpose import transpose
from nullsig.data.cells import Cells, Kind
from nullsig.nulls.swap.deal import Deck, Span, TradeLimits, deal, new_deck, trade_limits
from nullsig.nulls.swap.limits import NO_LIMITS, Limits, seen_from_columns, seen_from_rows
from nullsig.nulls.swap.pairing import Index, Traders, draw_order, traders

LINES_AHEAD, ONES_AHEAD = 8, 24
TABLE = Kind()


class TradingSide(NamedTuple):
    """What the margins fix about the rows, or about the columns."""

    indptr: Index
    traders: Traders


class CurveballBuffers(NamedTuple):
    order: Index
    cursor: Index
    """For each line of the other side, where its next one goes."""
    deck: Deck


class CurveballChain:
    """Runs that all begin at one binary table or directed network."""

    def __init__(self, start: Cells, kind: Kind = TABLE, limits: Limits = NO_LIMITS) -> None:
        row_sums = np.diff(start.indptr)
        column_sums = np.bincount(start.indices, minlength=start.n_columns)
        no_diagonal = kind.no_diagonal
        self.rows = _side(row_sums, start.n_columns - no_diagonal, kind, limits.row_strata)
        self.columns = _side(column_sums, start.n_rows - no_diagonal, kind, _column_strata(limits))
        self.trios = find_trios(row_sums, column_sums) if no_diagonal else None
        if self.trios is not None and not limits.are_none:
            self.trios = self.trios[:0]
        self.limits: tuple[TradeLimits | None, TradeLimits | None] = None, None
        if fixed := limits.fixed:
            known = [sorted(items, key=column_sums.__getitem__) for items in limits.known]
            of_rows = trade_limits(seen_from_rows(fixed), known)
            self.limits = of_rows, trade_limits(seen_from_columns(fixed))
        longest = max(start.n_rows, start.n_columns)
        order, cursor = np.empty((2, longest), np.uint32)
        self.work = CurveballBuffers(order, cursor, new_deck(longest))
        self.start = start
        self.by_column = transpose(start.indptr, start.indices, start.n_columns)[1].view(np.uint32)
        self.spare = np.empty_like(self.by_column)

    def run(self, stream: Stream, rounds: int) -> Cells:
        """Trade on columns, rows, ..., columns. An odd `rounds` makes the whole run reversible."""
        indices = np.empty(len(self.by_column), np.int32)
        ones = self.by_column, self.spare, indices.view(np.uint32)
        _run(stream, rounds, self.rows, self.columns, self.trios, *ones, self.work, *self.limits)
        return Cells(self.start.indptr, indices, self.start.n_columns)


def _column_strata(limits: Limits) -> NDArray | None:
    """A known item moves only in trades between rows, which can see whether a row gains a set."""
    if not (limits.fixed and limits.known):
        return limits.column_strata
    strata = np.zeros(len(limits.fixed.column_class), np.int64)
    if limits.column_strata is not None:
        strata += limits.column_strata
    strata[np.concatenate(limits.known)] = -1
    return strata


def _side(sums: NDArray, length: int, kind: Kind, strata: NDArray | None) -> TradingSide:
    indptr = np.append(0, np.cumsum(sums)).astype(np.uint32)
    return TradingSide(indptr, traders(sums, length, bool(kind.network), strata))


def find_trios(out_degrees: NDArray, in_degrees: NDArray) -> Index:
    """The sets of exactly three nodes with equal degrees, one in each row.

    Trades reach every network except that they cannot turn a 3-cycle that all of them contain.
    Its nodes have equal degrees, and a fourth such node could take the place of one.
    """
    degrees = out_degrees.astype(np.int64) * len(in_degrees) + in_degrees
    nodes = np.argsort(degrees, kind="stable")
    sizes = np.unique(degrees, return_counts=True)[1]
    return nodes[np.repeat(sizes == 3, sizes)].reshape(-1, 3).astype(np.uint32)


@kernel
def _run(
    stream: Stream,
    rounds: int,
    rows: TradingSide,
    columns: TradingSide,
    trios: Index | None,
    start: Index,
    by_column: Index,
    by_row: Index,
    work: CurveballBuffers,
    row_limits: TradeLimits | None,
    column_limits: TradeLimits | None,
) -> None:
    """`trios` is None where the diagonal exists. A None compiles all care for it away."""
    _round(stream, columns, start, rows, by_row, trios, work, column_limits)
    for _ in range(rounds // 2):
        if trios is not None:
            turn_cycles(stream, trios, rows.indptr, by_row)
        _round(stream, rows, by_row, columns, by_column, trios, work, row_limits)
        if trios is not None:
            turn_cycles(stream, trios, columns.indptr, by_column)
        _round(stream, columns, by_column, rows, by_row, trios, work, column_limits)


@subroutine
def _round(
    stream: Stream,
    side: TradingSide,
    source: Index,
    other: TradingSide,
    target: Index,
    trios: Index | None,
    work: CurveballBuffers,
    limits: TradeLimits | None,
) -> None:
    for line in range(len(other.indptr) - 1):
        work.cursor[line] = other.indptr[line]
    n_paired = draw_order(stream, side.traders, work.order, 2)
    for place in range(0, n_paired, 2):
        ahead = min(place + LINES_AHEAD, n_paired - 2)
        further = min(place + 4 * LINES_AHEAD, n_paired - 2)
        prefetch(side.indptr, work.order[further])
        prefetch(side.indptr, work.order[further + 1])
        for line in (work.order[ahead], work.order[ahead + 1]):
            prefetch(source, side.indptr[line])
            prefetch(source, side.indptr[line + 1] - 1)
        a, b = work.order[place], work.order[place + 1]
        _trade(stream, side.indptr, source, a, b, trios is not None, target, work, limits)
    for line in work.order[n_paired : len(side.indptr) - 1]:
        _put(target, work.cursor, line, source, _span(side.indptr, line))


@inline
def _trade(
    stream: Stream,
    indptr: Index,
    source: Index,
    a: int,
    b: int,
    no_diagonal: bool,
    target: Index,
    work: CurveballBuffers,
    limits: TradeLimits | None,
) -> None:
    deck, cursor = work.deck, work.cursor
    a, b, n_dealt, n_pool, n_shared, a_keeps_b, b_keeps_a = deal(
        stream, source, a, _span(indptr, a), b, _span(indptr, b), no_diagonal, deck, limits
    )
    _put(target, cursor, a, deck.pool, (np.uint64(0), n_dealt))
    _put(target, cursor, b, deck.pool, (n_dealt, n_pool))
    for shared in range(n_shared):
        one = deck.shared[shared]
        place = cursor[one]
        target[place], target[place + np.uint32(1)], cursor[one] = a, b, place + 2
    if a_keeps_b:
        target[cursor[b]] = a
        cursor[b] += 1
    if b_keeps_a:
        target[cursor[a]] = b
        cursor[a] += 1


@inline
def _span(indptr: Index, line: int | np.uint32) -> Span:
    return np.uint64(indptr[line]), np.uint64(indptr[line + np.uint32(1)])


@inline
def _put(target: Index, cursor: Index, line: int | np.uint32, ones: Index, span: Span) -> None:
    """Enter `line` in each line that it crosses. In a large table each entry misses the cache."""
    first, stop = span
    while first + np.uint64(2 * ONES_AHEAD) < stop:
        prefetch(cursor, ones[first + np.uint64(2 * ONES_AHEAD)])
        prefetch(target, cursor[ones[first + np.uint64(ONES_AHEAD)]])
        _enter(target, cursor, line, ones[first])
        first += np.uint64(1)
    for last in range(first, stop):
        prefetch(target, _enter(target, cursor, line, ones[last]) + 8)


@inline
def _enter(target: Index, cursor: Index, line: int | np.uint32, crossing: np.uint32) -> int:
    place = cursor[crossing]
    target[place], cursor[crossing] = line, place + 1
    return place


@subroutine
def turn_cycles(stream: Stream, trios: Index, indptr: Index, ones: Index) -> None:
    """On the toss of a coin, reverse each trio whose only arcs among themselves form a cycle."""
    for trio in range(len(trios)):
        a, b, c = trios[trio, 0], trios[trio, 1], trios[trio, 2]
        if next_coin(stream):
            at_a = _only_arc(ones, _span(indptr, a), b, c)
            at_b = _only_arc(ones, _span(indptr, b), c, a)
            at_c = _only_arc(ones, _span(indptr, c), a, b)
            if min(at_a, at_b, at_c) < 0:
                continue
            if ones[at_a] == b and ones[at_b] == c and ones[at_c] == a:
                ones[at_a], ones[at_b], ones[at_c] = c, a, b
            elif ones[at_a] == c and ones[at_b] == a and ones[at_c] == b:
                ones[at_a], ones[at_b], ones[at_c] = b, c, a


@subroutine
def _only_arc(ones: Index, span: Span, x: int, y: int) -> int:
    """The place of the line's arc to x or y, or -1 if it has both or neither."""
    n_arcs, found = 0, -1
    for place in range(int(np.int64(span[0])), int(np.int64(span[1]))):
        if ones[place] == x or ones[place] == y:
            n_arcs, found = n_arcs + 1, place
    return found if n_arcs == 1 else -1
