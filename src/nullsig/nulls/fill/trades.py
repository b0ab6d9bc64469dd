"""Trades between two lines that keep the total and the number of non-zero cells of every line.

The heaviest crossing line that both touch is the pivot. Each other shared line makes a δ-swap with
it. Random cells that only one of the two has are exchanged, and the pivot makes up the difference
in weight if it can. No step changes which line is the pivot, and an order of the steps is as likely
as its reverse, so a trade is reversible.
"""

from typing import NamedTuple

import numpy as np

from nullsig._jit import inline, subroutine
from nullsig._jit.rng import Stream, draw_below, keep_state, next_coin, shuffle_front, state_of
from nullsig.nulls.fill.graph import Graph, Rules, exchange, may_join, set_weight
from nullsig.nulls.swap.delta_swaps import redivide
from nullsig.nulls.swap.pairing import Index

Pivot = tuple[float, float]
"""Its weights in a and in b."""
ONE, UNMARKED = np.uint32(1), np.uint32(2**32 - 1)
FEW_EXCHANGES = 8
"""A trade tries up to this many, and one more for each δ-swap. Weights are the slower to mix."""


class TradeBuffers(NamedTuple):
    marks: Index
    """For each node, the slot of a's edge to it. All are unmarked between trades."""
    only_a: Index
    only_b: Index
    shared_a: Index
    shared_b: Index
    order: Index
    """Of the shared lines but the pivot."""


def new_trade_buffers(n_nodes: int) -> TradeBuffers:
    return TradeBuffers(*np.full((6, n_nodes + 2), UNMARKED))


@subroutine
def trade(stream: Stream, graph: Graph, rules: Rules, work: TradeBuffers, a: int, b: int) -> None:
    n_a, n_b, n_shared = _sort_out(graph, work, a, b)
    n_others, pivot = max(n_shared - 1, 0), _heaviest(graph, work, n_shared)
    for place in range(n_others):
        work.order[place] = place + (place >= pivot)
    shuffle_front(stream, work.order, n_others, max(n_others - 1, 0))
    # With no pivot only equal weights are exchanged, which is all that these leave room for.
    least = max(rules.least, 5e-324)
    held = least, least
    if n_shared:
        held = graph.weight[work.shared_a[pivot]], graph.weight[work.shared_b[pivot]]
    swaps_first, most = next_coin(stream), min(2 * min(n_a, n_b), FEW_EXCHANGES + n_others)
    for half in range(2):  # in either order, so that the trade is reversible
        if half != swaps_first:
            held = _swap_shared(stream, graph, rules.least, work, n_others, held)
        elif most:
            held = _exchange_others(stream, graph, rules, work, (a, n_a), (b, n_b), most, held)
    if n_shared:
        set_weight(graph, work.shared_a[pivot], held[0])
        set_weight(graph, work.shared_b[pivot], held[1])


@inline
def _sort_out(graph: Graph, work: TradeBuffers, a: int, b: int) -> tuple[int, int, int]:
    """List the slots of each kind, without branches. Edges among a and b take no part."""
    n_a = n_b = n_shared = np.uint64(0)
    first, stop = np.uint64(graph.first[a]), np.uint64(graph.first[a + ONE])
    for slot in range(first, stop):
        work.marks[graph.end[slot]] = slot
    work.marks[a] = work.marks[b] = UNMARKED
    for slot in range(np.uint64(graph.first[b]), np.uint64(graph.first[b + ONE])):
        end = graph.end[slot]
        own, work.marks[end] = work.marks[end], UNMARKED
        work.shared_a[n_shared], work.shared_b[n_shared], work.only_b[n_b] = own, slot, slot
        n_shared += np.uint64(own != UNMARKED)
        n_b += np.uint64((own == UNMARKED) & (end != a) & (end != b))
    for slot in range(first, stop):
        end, work.only_a[n_a] = graph.end[slot], slot
        n_a += np.uint64(work.marks[end] != UNMARKED)
        work.marks[end] = UNMARKED
    return int(np.int64(n_a)), int(np.int64(n_b)), int(np.int64(n_shared))


@inline
def _heaviest(graph: Graph, work: TradeBuffers, n_shared: int) -> int:
    """Ties go to the first line, since the order of the slots is not the same in all states."""
    heaviest, most, line = 0, -1.0, UNMARKED
    for place in range(n_shared):
        end = graph.end[work.shared_a[place]]
        total = graph.weight[work.shared_a[place]] + graph.weight[work.shared_b[place]]
        if (total > most) | ((total == most) & (end < line)):
            heaviest, most, line = place, total, end
    return heaviest


@inline
def _swap_shared(
    stream: Stream, graph: Graph, least: float, work: TradeBuffers, n: int, held: Pivot
) -> Pivot:
    state, (of_a, of_b) = state_of(stream), held
    for place in range(n):
        at_a, at_b = work.shared_a[work.order[place]], work.shared_b[work.order[place]]
        a, b = graph.weight[at_a], graph.weight[at_b]
        falling, rising = min(of_a, b) - least, min(a, of_b) - least
        new_falling, new_rising, state = redivide(state, falling, rising, least > 0)
        of_a, of_b = of_a - falling + new_falling, of_b - rising + new_rising
        set_weight(graph, at_a, a - rising + new_rising)
        set_weight(graph, at_b, b - falling + new_falling)
    keep_state(stream, state)
    return of_a, of_b


@inline
def _exchange_others(
    stream: Stream,
    graph: Graph,
    rules: Rules,
    work: TradeBuffers,
    line_a: tuple[int, int],
    line_b: tuple[int, int],
    most: int,
    held: Pivot,
) -> Pivot:
    (a, n_a), (b, n_b), (of_a, of_b) = line_a, line_b, held
    # A fixed number of tries could make two short lines change places in every trade.
    n_tries, state = draw_below(state_of(stream), most)
    for _ in range(n_tries + 1):
        place_a, state = draw_below(state, n_a)
        place_b, state = draw_below(state, n_b)
        at_a, at_b = work.only_a[np.uint64(place_a)], work.only_b[np.uint64(place_b)]
        given = graph.weight[at_a] - graph.weight[at_b]
        is_allowed = may_join(rules, a, graph.end[at_b]) & may_join(rules, b, graph.end[at_a])
        if is_allowed & (-of_a < given) & (given < of_b):
            of_a, of_b = of_a + given, of_b - given
            exchange(graph, at_a, a, at_b, b)
    keep_state(stream, state)
    return of_a, of_b
