"""Moves between rounds, for the weight that trades would shift among the heaviest lines slowly."""

import numpy as np
from numpy.typing import NDArray

from nullsig.jit import inline, subroutine
from nullsig.nulls.rng import State, Stream, draw_below, keep_state, next_unit, state_of
from nullsig.nulls.swap.graph import Work, is_barred, mirror_of, put, take
from nullsig.nulls.swap.pairing import Index, Traders
from nullsig.nulls.swap.shifts import redivide
from nullsig.nulls.swap.store import append, remove
from nullsig.nulls.swap.units import move_units


@subroutine
def swap_with_corners(stream: Stream, work: Work, holders: Traders, others: Traders) -> None:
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
        if rules.hollow and k == mirror_of(rules, h):
            continue
        at_h, at_k = work.pair.a, work.pair.a if h == k else work.pair.b
        _lift(work, holders.lines, h, k, at_h, at_k)
        if corner == at_random:
            _swap_at_random(stream, work, holders, others, h, k, at_h, at_k)
        elif h != k:
            n_tries = max(holders.n_trading, others.n_trading) // 2
            move_units(stream, work, holders.lines, h, k, n_tries)
        for node in range(len(work.schedule.turn)):
            if at_h[node]:
                put(work, np.uint32(node), h, at_h[node])
            if at_k[node] and h != k:
                put(work, k, np.uint32(node), at_k[node])


@inline
def _swap_at_random(
    stream: Stream,
    work: Work,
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
        if i == h or j == k or is_barred(rules, h, k, i, j):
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
    return side.lines[(int(1 / next_unit(stream)) - 1) % side.n_trading]


@inline
def _any_line(state: State, side: Traders) -> tuple[int, State]:
    """Heavier lines come more often, as they are the more likely to meet h or k."""
    place, state = draw_below(state, side.n_trading)
    return side.lines[place * place // side.n_trading], state


@inline
def _lift(work: Work, holders: Index, h: int, k: int, at_h: NDArray, at_k: NDArray) -> None:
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
def turn_cycle(stream: Stream, work: Work, trio: Index, holders: int) -> None:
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
