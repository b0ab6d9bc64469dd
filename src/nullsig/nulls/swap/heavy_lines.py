"""Extra moves for the weight that trades would shift slowly among the heaviest lines.

Random lines i and j seldom find anything to swap there. These moves pick among non-zero cells
instead, and the Metropolis-Hastings rule makes up for how many of those there are.
"""

import numpy as np
from numpy.typing import NDArray

from nullsig._jit import inline, subroutine
from nullsig._jit.rng import State, Stream, draw_below, keep_state, next_unit, state_of
from nullsig.nulls.swap.delta_swaps import (
    NodeLimits,
    WeightedGraph,
    is_barred,
    mirror_of,
    put,
    redivide,
    take,
)
from nullsig.nulls.swap.edge_lists import append, overflowed, remove
from nullsig.nulls.swap.pairing import Index, Traders


@subroutine
def swap_with_corners(
    stream: Stream,
    work: WeightedGraph,
    limits: NodeLimits | None,
    holders: Traders,
    others: Traders,
) -> None:
    """Make many swaps {hk, ij} ↔ {hj, ik}, for heavy lines h and k.

    In sparse data the cell hk can gather much of the weight of both lines, and a trade brings it
    only what one light partner holds. `holders` trade next, but the chances would be the same
    with the sides exchanged, and with the corners in reverse order, as a reversible run needs.
    """
    if min(holders.n_trading, others.n_trading) < 2:
        return
    rules, at_random = work.rules, np.int64(0)
    if rules.unit_corners:
        at_random, state = draw_below(state_of(stream), rules.unit_corners + 1)
        keep_state(stream, state)
    for corner in range(rules.unit_corners + 1):
        h, k = _heavy_line(stream, holders), _heavy_line(stream, others)
        if rules.no_diagonal and k == mirror_of(rules, h):
            continue
        at_h, at_k = work.pair.a, work.pair.a if h == k else work.pair.b
        _lift(work, holders.lines, h, k, at_h, at_k)
        if corner == at_random:
            _swap_at_random(stream, work, limits, holders, others, h, k, at_h, at_k)
        elif h != k:
            n_tries = max(holders.n_trading, others.n_trading) // 2
            move_units(stream, work, limits, holders.lines, h, k, n_tries)
        for node in range(len(work.schedule.turn)):
            if at_h[node]:
                put(work, np.uint32(node), h, at_h[node])
            if at_k[node] and h != k:
                put(work, k, np.uint32(node), at_k[node])


@inline
def _swap_at_random(
    stream: Stream,
    work: WeightedGraph,
    limits: NodeLimits | None,
    holders: Traders,
    others: Traders,
    h: int,
    k: int,
    at_h: NDArray,
    at_k: NDArray,
) -> None:
    """Swap any amount, with independent random lines i and j."""
    rules, state = work.rules, state_of(stream)
    for _ in range(max(holders.n_trading, others.n_trading)):
        i, state = _any_line(state, holders)
        j, state = _any_line(state, others)
        if i == h or j == k or is_barred(rules, limits, h, k, i, j):
            continue
        weight = take(work, j, i)
        falling, rising = min(at_h[k], weight), min(at_h[j], at_k[i])
        new_falling, new_rising, state = redivide(state, falling, rising, rules.whole)
        at_h[k] = at_h[k] - falling + new_falling
        at_h[j], at_k[i] = at_h[j] - rising + new_rising, at_k[i] - rising + new_rising
        put(work, j, i, weight - falling + new_falling)
    keep_state(stream, state)


@inline
def _heavy_line(stream: Stream, side: Traders) -> int:
    """A line beyond the n heaviest has a chance of about 1 / (n + 1)."""
    return side.heaviest[(int(1 / next_unit(stream)) - 1) % side.n_trading]


@inline
def _any_line(state: State, side: Traders) -> tuple[int, State]:
    """Heavier lines come more often, as they are the more likely to meet h or k."""
    place, state = draw_below(state, side.n_trading)
    return side.heaviest[place * place // side.n_trading], state


@inline
def _lift(
    work: WeightedGraph, holders: Index, h: int, k: int, at_h: NDArray, at_k: NDArray
) -> None:
    """Move the edges of h and k out of the lists, into arrays over their other ends."""
    lists, weights = work.store.lists, work.store.weights
    for node in range(len(at_h)):
        at_h[node] = at_k[node] = 0
    for holder in holders:
        kept = np.uint64(lists.first[holder])
        for place in range(kept, np.uint64(lists.stop[holder])):
            end = lists.ends[place]
            if holder == h or end == h:
                at_h[holder ^ end ^ h] = weights[place]
            elif holder == k or end == k:
                at_k[holder ^ end ^ k] = weights[place]
            else:
                lists.ends[kept], weights[kept] = end, weights[place]
                kept += np.uint64(1)
        lists.stop[holder] = kept


@subroutine
def turn_cycle(stream: Stream, work: WeightedGraph, trio: Index, holders: int) -> None:
    """Shift between a 3-cycle and its reverse. The side that begins at `holders` has the arcs."""
    store, (forward, backward) = work.store, (work.pair.a, work.pair.b)
    ends = work.rules.first_column - holders
    for at in range(3):
        forward[at] = remove(store, holders + trio[at], ends + trio[(at + 1) % 3])
        backward[at] = remove(store, holders + trio[at], ends + trio[(at + 2) % 3])
    ahead = min(forward[0], forward[1], forward[2])
    back = min(backward[0], backward[1], backward[2])
    new_ahead, new_back, state = redivide(state_of(stream), ahead, back, work.rules.whole)
    keep_state(stream, state)
    for at in range(3):
        holder = holders + trio[at]
        append(store, holder, ends + trio[(at + 1) % 3], forward[at] - ahead + new_ahead)
        append(store, holder, ends + trio[(at + 2) % 3], backward[at] - back + new_back)


CORNERS = 3
# As measured: on denser or more even margins, the moves cost more than the rounds that they save.
MOST_MEAN_COUNT, LEAST_CORNER = 1 / 16, 2


def unit_corners(row_sums: NDArray, column_sums: NDArray) -> int:
    """At how many corners to move counts between two rounds. It looks at the margins only."""
    total, n_cells = row_sums.sum(), np.count_nonzero(row_sums) * np.count_nonzero(column_sums)
    has_hubs = row_sums.max() * column_sums.max() >= LEAST_CORNER * total
    return CORNERS if has_hubs and total < MOST_MEAN_COUNT * n_cells else 0


@subroutine
def move_units(
    stream: Stream,
    work: WeightedGraph,
    limits: NodeLimits | None,
    holders: Index,
    h: int,
    k: int,
    n_tries: int,
) -> None:
    """Each try is {hj, ik} → {hk, ij} or its reverse, on the toss of a coin.

    The edges of h and k have been lifted into the two lines of the pair. Only a cell that was
    picked can fall to 0, so its place in the list that it was picked from is known.
    """
    rules, cells, at_h, at_k = work.rules, work.store.listed, work.pair.a, work.pair.b
    of_h, of_k = work.pair.crossing, work.pair.order
    n_h, n_k = _list_ends(at_h, h, k, of_h), _list_ends(at_k, h, k, of_k)
    n_cells, state = _list_cells(work, holders), state_of(stream)
    # An undirected edge can be picked from either end.
    ends = 1 + rules.undirected
    for _ in range(n_tries):
        if overflowed(work.store):
            break
        inward, state = draw_below(state, 2)
        if inward and n_h and n_k:
            place_h, state = draw_below(state, n_h)
            place_k, state = draw_below(state, n_k)
            i, j = of_k[place_k], of_h[place_h]
            if is_barred(rules, limits, h, k, i, j):
                continue
            weight = take(work, j, i)
            ticket, state = draw_below(state, ends * (n_cells + (weight == 0)))
            if ticket < n_h * n_k:
                if weight == 0:
                    cells[n_cells, 0], cells[n_cells, 1] = i, j
                    n_cells += 1
                at_h[k], at_h[j], at_k[i] = at_h[k] + 1, at_h[j] - 1, at_k[i] - 1
                weight += 1
                if at_h[j] == 0:
                    n_h, of_h[place_h] = n_h - 1, of_h[n_h - 1]
                if at_k[i] == 0:
                    n_k, of_k[place_k] = n_k - 1, of_k[n_k - 1]
            put(work, j, i, weight)
        elif not inward and n_cells and at_h[k]:
            place, state = draw_below(state, n_cells)
            end, state = draw_below(state, ends)
            i, j = cells[place, end], cells[place, 1 - end]
            more_h, more_k = n_h + (at_h[j] == 0), n_k + (at_k[i] == 0)
            ticket, state = draw_below(state, more_h * more_k)
            if ticket < ends * n_cells and not is_barred(rules, limits, h, k, i, j):
                of_h[n_h], of_k[n_k], n_h, n_k = j, i, more_h, more_k
                at_h[k], at_h[j], at_k[i] = at_h[k] - 1, at_h[j] + 1, at_k[i] + 1
                weight = take(work, j, i) - 1
                put(work, j, i, weight)
                if weight == 0:
                    n_cells -= 1
                    cells[place, 0], cells[place, 1] = cells[n_cells, 0], cells[n_cells, 1]
    keep_state(stream, state)


@inline
def _list_ends(weights: NDArray, h: int, k: int, ends: Index) -> int:
    n_ends = 0
    for node in range(len(weights)):
        ends[n_ends] = node
        n_ends += (weights[node] > 0) & (node != h) & (node != k)
    return n_ends


@inline
def _list_cells(work: WeightedGraph, holders: Index) -> int:
    lists, n_cells = work.store.lists, np.uint64(0)
    for holder in holders:
        for place in range(np.uint64(lists.first[holder]), np.uint64(lists.stop[holder])):
            work.store.listed[n_cells, 0], work.store.listed[n_cells, 1] = holder, lists.ends[place]
            n_cells += np.uint64(1)
    return int(np.int64(n_cells))
