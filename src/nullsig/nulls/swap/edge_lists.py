"""Edge lists that hold each edge at one of its ends, with or without weights."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig._jit import inline, kernel, subroutine
from nullsig._jit.rng import Count
from nullsig.data.cells import Cells
from nullsig.errors import BudgetError
from nullsig.nulls.swap.pairing import Index


class EdgeLists(NamedTuple):
    """Node i holds the edges to `ends[first[i]:stop[i]]`."""

    first: Index
    stop: Index
    ends: Index


@subroutine
def find(lists: EdgeLists, holder: int, end: int) -> int:
    """The place of an edge, or -1."""
    for place in range(lists.first[holder], lists.stop[holder]):
        if lists.ends[place] == end:
            return int(np.int64(place))
    return -1


def to_cells(
    lists: EdgeLists, weights: NDArray | None, shape: tuple[int, int], mirrored: bool
) -> Cells:
    """The rows hold every cell, or if `mirrored` one of each two. Columns are the last nodes."""
    n_rows, n_columns = shape
    indptr = np.zeros(n_rows + 2, np.int32)
    _count_cells(*lists, mirrored, indptr)
    indices = np.empty(indptr[-1], np.int32)
    values = None if weights is None else np.empty(len(indices))
    _write_cells(*lists, weights, mirrored, len(lists.first) - n_columns, indptr, indices, values)
    return Cells(indptr[:-1], indices, n_columns, values)


@kernel
def _count_cells(first: Index, stop: Index, ends: Index, mirrored: bool, indptr: NDArray) -> None:
    """Leave the start of row i at `indptr[i + 1]`, where writing the row turns it into its stop."""
    n_rows = len(indptr) - 2
    for row in range(n_rows):
        indptr[row + 2] += stop[row] - first[row]
        if mirrored:
            for place in range(first[row], stop[row]):
                indptr[ends[place] + 2] += ends[place] != row
    for row in range(n_rows):
        indptr[row + 2] += indptr[row + 1]


@kernel
def _write_cells(
    first: Index,
    stop: Index,
    ends: Index,
    weights: NDArray | None,
    mirrored: bool,
    first_column: int,
    indptr: NDArray,
    indices: NDArray,
    values: NDArray | None,
) -> None:
    for row in range(len(indptr) - 2):
        for place in range(first[row], stop[row]):
            line, other = row, ends[place] - first_column
            for _ in range(2 if mirrored and line != other else 1):
                cell = indptr[line + 1]
                indices[cell], indptr[line + 1] = other, cell + 1
                if weights is not None and values is not None:
                    values[cell] = weights[place]
                line, other = other, line


MOST_PLACES = 2**32 - 1


class WeightedEdgeLists(NamedTuple):
    """A list that outgrows its room moves to the unused places at the end."""

    lists: EdgeLists
    weights: NDArray[np.float64]
    limit: Index
    """Where each list's room ends."""
    used: NDArray[np.int64]
    """One number: the places given out. More than there are means that edges were lost."""
    listed: Index
    """Room for both ends of every edge, if there are moves that pick one at random."""


def new_store(n_nodes: int, n_places: int, listing: bool = False) -> WeightedEdgeLists:
    if n_places > MOST_PLACES:
        raise BudgetError("A randomised copy of these weights has too many non-zero cells.")
    first, stop, limit = np.zeros((3, n_nodes), np.uint32)
    lists = EdgeLists(first, stop, np.empty(n_places, np.uint32))
    listed = np.empty(((n_places + 1) * listing, 2), np.uint32)
    return WeightedEdgeLists(lists, np.empty(n_places), limit, np.zeros(1, np.int64), listed)


@inline
def clear(store: WeightedEdgeLists, rooms: NDArray[np.int64]) -> None:
    used = 0
    for node in range(len(rooms)):
        store.lists.first[node] = store.lists.stop[node] = used
        used += rooms[node]
        store.limit[node] = used
    store.used[0] = used


@inline
def overflowed(store: WeightedEdgeLists) -> bool:
    return store.used[0] > len(store.weights)


@inline
def append(store: WeightedEdgeLists, holder: Count, end: Count, weight: float) -> None:
    """A zero is written too, but not counted, which spares a branch that is hard to predict."""
    lists = store.lists
    if lists.stop[holder] == store.limit[holder]:
        _move(store, holder)
    place = lists.stop[holder]
    lists.ends[place], store.weights[place] = end, weight
    lists.stop[holder] = place + (weight > 0)


@subroutine
def remove(store: WeightedEdgeLists, holder: int, end: int) -> float:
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
def _move(store: WeightedEdgeLists, node: Count) -> None:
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
