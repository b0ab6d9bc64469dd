"""Curveball trades on a binary undirected network, one after another in random order."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig._jit import inline, kernel, subroutine
from nullsig._jit.intrinsics import prefetch
from nullsig._jit.rng import Stream, next_coin
from nullsig.data.cells import Cells, Kind
from nullsig.nulls.swap.deal import Deck, Span, TradeLimits, deal, new_deck, trade_limits
from nullsig.nulls.swap.edge_lists import EdgeLists, find, to_cells
from nullsig.nulls.swap.limits import NO_LIMITS, Limits, seen_from_rows
from nullsig.nulls.swap.pairing import (
    Index,
    Schedule,
    Traders,
    advance,
    draw_order,
    end_turn,
    holder_first,
    new_schedule,
    traders,
)

NODES_AHEAD = 8


class UndirectedBuffers(NamedTuple):
    lists: EdgeLists
    """Each node has room for as many edges as its degree."""
    schedule: Schedule
    deck: Deck


class UndirectedChain:
    """Runs that all begin at one binary undirected network."""

    def __init__(self, start: Cells, kind: Kind, limits: Limits = NO_LIMITS) -> None:
        n_nodes, rows = start.n_rows, start.row_of_cell()
        degrees = np.diff(start.indptr)
        degrees[rows[rows == start.indices]] += 1
        self.nodes = traders(
            degrees, n_nodes + (1 if kind.self_loops else -1), strata=limits.row_strata
        )
        self.limits = trade_limits(seen_from_rows(limits.fixed)) if limits.fixed else None
        self.start = start.indptr.view(np.uint32), start.indices.view(np.uint32)
        first = (np.cumsum(degrees) - degrees).astype(np.uint32)
        lists = EdgeLists(first, first.copy(), np.empty(degrees.sum(), np.uint32))
        self.work = UndirectedBuffers(lists, new_schedule(n_nodes), new_deck(n_nodes))
        self.trios = np.empty(n_nodes, np.uint32) if kind.self_loops else None
        self.shape = n_nodes, n_nodes

    def run(self, stream: Stream, rounds: int) -> Cells:
        _run(stream, rounds, *self.start, self.nodes, self.trios, self.work, self.limits)
        return to_cells(self.work.lists, None, self.shape, mirrored=True)


@kernel
def _run(
    stream: Stream,
    rounds: int,
    indptr: Index,
    indices: Index,
    nodes: Traders,
    trios: Index | None,
    work: UndirectedBuffers,
    limits: TradeLimits | None,
) -> None:
    """`trios` is room for an order of the nodes, or None where there are no self-loops."""
    advance(stream, work.schedule, nodes, np.int64(0))
    for node in nodes.lines:
        end_turn(work.schedule, node)
    _load(indptr, indices, work.lists, work.schedule.turn)
    for number in range(rounds):
        if trios is not None and number and limits is None:
            for place in range(0, draw_order(stream, nodes, trios, 3), 3):
                if next_coin(stream):
                    _exchange_triangle(work, trios[place], trios[place + 1], trios[place + 2])
        advance(stream, work.schedule, nodes, number + 1)
        _round(stream, nodes.n_paired, trios, work, limits)


@subroutine
def _load(indptr: Index, indices: Index, lists: EdgeLists, turn: NDArray) -> None:
    """Each node takes those of its edges whose other end trades later."""
    for node in range(len(turn)):
        stop = np.uint64(lists.first[node])
        for place in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
            lists.ends[stop] = indices[place]
            stop += np.uint64(turn[node] <= turn[indices[place]])
        lists.stop[node] = stop


@inline
def _round(
    stream: Stream,
    n_paired: int,
    trios: Index | None,
    work: UndirectedBuffers,
    limits: TradeLimits | None,
) -> None:
    order, lists = work.schedule.order, work.lists
    for place in range(0, n_paired, 2):
        ahead = min(place + NODES_AHEAD, n_paired - 2)
        for node in (order[ahead], order[ahead + 1]):
            prefetch(lists.ends, lists.first[node])
        a, b = order[place], order[place + 1]
        if trios is None:
            _trade(stream, work, a, b, True, limits)
        else:
            _trade_with_loops(stream, work, a, b, limits)
    for node in order[n_paired:]:
        # An edge that stays moves towards the list's start, so it overwrites none that waits.
        for place in range(*_empty(work, node)):
            _put(work, node, lists.ends[place])


@inline
def _trade(
    stream: Stream,
    work: UndirectedBuffers,
    a: int,
    b: int,
    no_diagonal: bool,
    limits: TradeLimits | None,
) -> None:
    deck = work.deck
    a, b, n_dealt, n_pool, n_shared, a_keeps_b, b_keeps_a = deal(
        stream, work.lists.ends, a, _empty(work, a), b, _empty(work, b), no_diagonal, deck, limits
    )
    for place in range(n_pool):
        _put(work, a if place < n_dealt else b, deck.pool[place])
    for place in range(n_shared):
        _put(work, a, deck.shared[place])
        _put(work, b, deck.shared[place])
    if a_keeps_b or b_keeps_a:
        _put(work, a, b)


@subroutine
def _trade_with_loops(
    stream: Stream, work: UndirectedBuffers, a: int, b: int, limits: TradeLimits | None
) -> None:
    """Node b is dealt like any other neighbour, which exchanges {ab, bc} and {bb, ac}."""
    if next_coin(stream):
        a, b = b, a
    looped = _take(work, a, a)
    if _take(work, a, b):
        _append(work.lists, a, b)
    _trade(stream, work, a, b, False, limits)
    if looped:
        _put(work, a, a)


@subroutine
def _exchange_triangle(work: UndirectedBuffers, a: int, b: int, c: int) -> None:
    """Exchange {aa, bb, cc} and {ab, bc, ca}, which no series of trades need be able to do."""
    old, new = ((a, a), (b, b), (c, c)), ((a, b), (b, c), (c, a))
    if not _has(work, a, a):
        old, new = new, old
    for side in range(3):
        if not _has(work, *old[side]) or _has(work, *new[side]):
            return
    for edge in old:
        _take(work, *edge)
    for edge in new:
        _put(work, *edge)


@inline
def _empty(work: UndirectedBuffers, node: int | np.uint32) -> Span:
    """End a node's turn. Its edges stay readable, at the places returned, until others come."""
    first, stop = work.lists.first[node], work.lists.stop[node]
    work.lists.stop[node] = first
    end_turn(work.schedule, node)
    return np.uint64(first), np.uint64(stop)


@inline
def _put(work: UndirectedBuffers, a: int, b: int) -> None:
    _append(work.lists, *holder_first(work.schedule, a, b))


@inline
def _append(lists: EdgeLists, holder: int, end: int) -> None:
    place = lists.stop[holder]
    lists.ends[place], lists.stop[holder] = end, place + 1


@subroutine
def _has(work: UndirectedBuffers, a: int, b: int) -> bool:
    return find(work.lists, *holder_first(work.schedule, a, b)) >= 0


@subroutine
def _take(work: UndirectedBuffers, a: int, b: int) -> bool:
    """Remove an edge, and say whether it was there."""
    lists, (holder, end) = work.lists, holder_first(work.schedule, a, b)
    place = find(lists, holder, end)
    if place >= 0:
        lists.stop[holder] -= 1
        lists.ends[place] = lists.ends[lists.stop[holder]]
    return place >= 0
