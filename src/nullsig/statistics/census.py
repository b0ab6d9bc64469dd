"""One pass over a network that finds its ties and its triangles. Self-loops are ignored.

A tie joins two nodes by one arc or both. It is stored once, at the node of lower degree, which
bounds the search for triangles by links^1.5 however large the hubs are.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig.dataset.cells import Cells
from nullsig.jit import inline, kernel
from nullsig.statistics.sharing import once_per_matrix

FORWARD, BACKWARD, BOTH = 1, 2, 3
"""A tie's arcs, as seen from one end."""
FROM_OTHER_END = (0, BACKWARD, FORWARD, BOTH)


class Census(NamedTuple):
    ties: NDArray[np.int64]
    """For each node, how many ties it has with each set of arcs."""
    corners: NDArray[np.int64]
    """For each node, how many triangles it is in."""
    shapes: NDArray[np.int64]
    """The triangles u, v, w, counted by the arcs of u to v, u to w and v to w."""


class Ties(NamedTuple):
    """Node u has the places from `starts[u]` to `stops[u]`."""

    starts: NDArray[np.int64]
    stops: NDArray[np.int64]
    others: NDArray[np.uint32]
    arcs: NDArray[np.uint8]


@once_per_matrix
def take_census(cells: Cells) -> Census:
    ties, counts = find_ties(cells)
    census = Census(counts, np.zeros(cells.n_rows, np.int64), np.zeros((4, 4, 4), np.int64))
    _find_triangles(ties, np.zeros(cells.n_rows, np.uint8), census)
    return census


@once_per_matrix
def find_ties(cells: Cells) -> tuple[Ties, NDArray[np.int64]]:
    """The ties, and their counts as in `Census.ties`."""
    n, n_arcs = cells.n_rows, len(cells.indices)
    degrees = np.diff(cells.indptr) + np.bincount(cells.indices, minlength=n)
    starts, stops = np.zeros((2, n), np.int64)
    ties = Ties(starts, stops, np.empty(n_arcs, np.uint32), np.empty(n_arcs, np.uint8))
    counts = np.zeros((n, 4), np.int64)
    _gather_arcs(cells.indptr, cells.indices.view(np.uint32), degrees, ties)
    _merge_arcs(ties, np.zeros(n, np.uint8), counts)
    return ties, counts


@inline
def _is_lower(degrees: NDArray, node: int, other: int) -> bool:
    return degrees[node] < degrees[other] + (node < other)


@kernel
def _gather_arcs(indptr: NDArray, indices: NDArray, degrees: NDArray, ties: Ties) -> None:
    for source in range(len(degrees)):
        for target in indices[indptr[source] : indptr[source + 1]]:
            ties.stops[source if _is_lower(degrees, source, target) else target] += 1
    used = 0
    for node in range(len(degrees)):
        ties.starts[node], ties.stops[node], used = used, used, used + ties.stops[node]
    for source in range(len(degrees)):
        for target in indices[indptr[source] : indptr[source + 1]]:
            if source != target:
                forward = _is_lower(degrees, source, target)
                node, other = (source, target) if forward else (target, source)
                place = ties.stops[node]
                ties.others[place], ties.arcs[place] = other, FORWARD if forward else BACKWARD
                ties.stops[node] = place + 1


@kernel
def _merge_arcs(ties: Ties, marks: NDArray, counts: NDArray) -> None:
    """Make an arc and its reverse one tie. `marks` is zero before and after."""
    for node in range(len(marks)):
        kept, stop = ties.starts[node], ties.stops[node]
        for place in range(kept, stop):
            marks[ties.others[place]] |= ties.arcs[place]
        for other in ties.others[kept:stop]:
            arcs = np.int64(marks[other])
            if arcs:
                ties.others[kept], ties.arcs[kept], marks[other] = other, arcs, 0
                counts[node, arcs] += 1
                counts[other, FROM_OTHER_END[arcs]] += 1
                kept += 1
        ties.stops[node] = kept


@kernel
def _find_triangles(ties: Ties, marks: NDArray, census: Census) -> None:
    for u in range(len(marks)):
        for place in range(ties.starts[u], ties.stops[u]):
            marks[ties.others[place]] = ties.arcs[place]
        for place in range(ties.starts[u], ties.stops[u]):
            v = ties.others[place]
            for onward in range(np.uint64(ties.starts[v]), np.uint64(ties.stops[v])):
                w = ties.others[onward]
                if marks[w]:
                    census.shapes[ties.arcs[place], marks[w], ties.arcs[onward]] += 1
                    for corner in (np.uint32(u), v, w):
                        census.corners[corner] += 1
        for place in range(ties.starts[u], ties.stops[u]):
            marks[ties.others[place]] = 0
