"""Moves of single counts to and from the cell where two heavy lines cross, in sparse data.

Random lines i and j seldom find anything to swap there. These moves pick among non-zero cells
instead, and the Metropolis-Hastings rule makes up for how many of those there are.
"""

import numpy as np
from numpy.typing import NDArray

from nullsig.jit import inline, subroutine
from nullsig.nulls.rng import Stream, draw_below, keep_state, state_of
from nullsig.nulls.swap.graph import Work, is_barred, put, take
from nullsig.nulls.swap.pairing import Index
from nullsig.nulls.swap.store import overflowed

CORNERS = 3
# As measured: on denser or more even margins, the moves cost more than the rounds that they save.
MOST_MEAN_COUNT, LEAST_CORNER = 1 / 16, 2


def unit_corners(row_sums: NDArray, column_sums: NDArray) -> int:
    """At how many corners to move counts between two rounds. It looks at the margins only."""
    total, n_cells = row_sums.sum(), np.count_nonzero(row_sums) * np.count_nonzero(column_sums)
    has_hubs = row_sums.max() * column_sums.max() >= LEAST_CORNER * total
    return CORNERS if has_hubs and total < MOST_MEAN_COUNT * n_cells else 0


@subroutine
def move_units(stream: Stream, work: Work, holders: Index, h: int, k: int, n_tries: int) -> None:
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
            if is_barred(rules, h, k, i, j):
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
            if ticket < ends * n_cells and not is_barred(rules, h, k, i, j):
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
def _list_cells(work: Work, holders: Index) -> int:
    lists, n_cells = work.store.lists, np.uint64(0)
    for holder in holders:
        for place in range(np.uint64(lists.first[holder]), np.uint64(lists.stop[holder])):
            work.store.listed[n_cells, 0], work.store.listed[n_cells, 1] = holder, lists.ends[place]
            n_cells += np.uint64(1)
    return int(np.int64(n_cells))
