"""Weighted edge lists, whose lengths change as weight spreads and gathers."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig.errors import BudgetError
from nullsig.jit import inline, subroutine
from nullsig.nulls.rng import Count
from nullsig.nulls.swap.lists import Lists, find
from nullsig.nulls.swap.pairing import Index

MOST_PLACES = 2**32 - 1


class Store(NamedTuple):
    """A list that outgrows its room moves to the unused places at the end."""

    lists: Lists
    weights: NDArray[np.float64]
    limit: Index
    """Where each list's room ends."""
    used: NDArray[np.int64]
    """One number: the places given out. More than there are means that edges were lost."""
    listed: Index
    """Room for both ends of every edge, if there are moves that pick one at random."""


def new_store(n_nodes: int, n_places: int, listing: bool = False) -> Store:
    if n_places > MOST_PLACES:
        raise BudgetError("A randomised copy of these weights has too many non-zero cells.")
    first, stop, limit = np.zeros((3, n_nodes), np.uint32)
    lists = Lists(first, stop, np.empty(n_places, np.uint32))
    listed = np.empty(((n_places + 1) * listing, 2), np.uint32)
    return Store(lists, np.empty(n_places), limit, np.zeros(1, np.int64), listed)


@inline
def clear(store: Store, rooms: NDArray[np.int64]) -> None:
    used = 0
    for node in range(len(rooms)):
        store.lists.first[node] = store.lists.stop[node] = used
        used += rooms[node]
        store.limit[node] = used
    store.used[0] = used


@inline
def overflowed(store: Store) -> bool:
    return store.used[0] > len(store.weights)


@inline
def append(store: Store, holder: Count, end: Count, weight: float) -> None:
    """A zero is written too, but not counted, which spares a branch that is hard to predict."""
    lists = store.lists
    if lists.stop[holder] == store.limit[holder]:
        _move(store, holder)
    place = lists.stop[holder]
    lists.ends[place], store.weights[place] = end, weight
    lists.stop[holder] = place + (weight > 0)


@subroutine
def remove(store: Store, holder: int, end: int) -> float:
    """Take out an edge, and return its weight, which is 0 if there was none."""
    lists = store.lists
    place = find(lists, holder, end)
    if place < 0:
        return 0.0
    weight, last = store.weights[place], lists.stop[holder] - 1
    lists.ends[place], store.weights[place] = lists.ends[last], store.weights[last]
    lists.stop[holder] = last
    return weight


@subroutine
def _move(store: Store, node: Count) -> None:
    """Double a full list's room. Where the store has none left, drop the list's edges."""
    lists = store.lists
    old, new = np.int64(lists.first[node]), store.used[0]
    length = np.int64(lists.stop[node]) - old
    store.used[0] += 2 * length
    if overflowed(store):
        lists.stop[node] = old
        return
    for offset in range(length):
        lists.ends[new + offset] = lists.ends[old + offset]
        store.weights[new + offset] = store.weights[old + offset]
    lists.first[node], lists.stop[node], store.limit[node] = new, new + length, store.used[0]
