"""Statistics of networks: triangles, triads, reciprocity and assortativity.

A tie joins two nodes by one arc or both. It is stored once, at the node of lower degree, which
bounds the search for triangles by links^1.5 however high the degrees are.

A name gives the numbers of mutual, one-way and absent ties, then a letter for their layout.
"""

import math
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig._jit import inline, kernel
from nullsig.data.cells import Cells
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
    closing = np.empty(len(marks), np.uint64)
    for u in range(len(marks)):
        for place in range(ties.starts[u], ties.stops[u]):
            marks[ties.others[place]] = ties.arcs[place]
        for place in range(ties.starts[u], ties.stops[u]):
            v, n_closing = ties.others[place], 0
            # Which ties close a triangle cannot be predicted, so they are listed without a branch.
            for onward in range(np.uint64(ties.starts[v]), np.uint64(ties.stops[v])):
                closing[np.uint64(n_closing)] = onward
                n_closing += marks[ties.others[onward]] != 0
            for found in range(n_closing):
                w = ties.others[closing[found]]
                census.shapes[ties.arcs[place], marks[w], ties.arcs[closing[found]]] += 1
                census.corners[w] += 1
            if n_closing:
                census.corners[u] += n_closing
                census.corners[v] += n_closing
        for place in range(ties.starts[u], ties.stops[u]):
            marks[ties.others[place]] = 0


def triangles(cells: Cells) -> float:
    return int(take_census(cells).shapes.sum())


def clustering(cells: Cells) -> float:
    """The mean share of a node's pairs of neighbours that are tied, 0 where it has no pair."""
    census = take_census(cells)
    degrees = census.ties.sum(axis=1)
    return float(np.mean(2 * census.corners / np.maximum(degrees * (degrees - 1), 1)))


TRIADS = "003 012 102 021D 021U 021C 111D 111U 030T 030C 201 120D 120U 120C 210 300".split()  # noqa: SIM905
OPEN = {
    (FORWARD, FORWARD): "021D",
    (BACKWARD, BACKWARD): "021U",
    (FORWARD, BACKWARD): "021C",
    (BACKWARD, BOTH): "111D",
    (FORWARD, BOTH): "111U",
    (BOTH, BOTH): "201",
}
"""The triad that two ties make, seen from the node that they share, if no third closes it."""


def _describe_triangle(uv: int, uw: int, vw: int) -> tuple[str, list[str]]:
    """A triangle's name, and the open triad that each of its corners looks like."""
    seen = [(uv, uw), (FROM_OTHER_END[uv], vw), (FROM_OTHER_END[uw], FROM_OTHER_END[vw])]
    corners = [OPEN[min(pair), max(pair)] for pair in seen]
    mutual = (uv, uw, vw).count(BOTH)
    if mutual == 0:
        return "030T" if "021D" in corners else "030C", corners
    if mutual == 1:
        return next(f"120{corner[3]}" for corner in corners if corner.startswith("021")), corners
    return "210" if mutual == 2 else "300", corners


TRIANGLES = {
    arcs: _describe_triangle(*arcs) for arcs in product((FORWARD, BACKWARD, BOTH), repeat=3)
}


def triads(cells: Cells) -> dict[str, int]:
    census, n = take_census(cells), cells.n_rows
    ties, tie_pairs = census.ties.sum(axis=0).tolist(), (census.ties.T @ census.ties).tolist()
    counts = dict.fromkeys(TRIADS, 0)
    for (a, b), name in OPEN.items():
        counts[name] = (tie_pairs[a][a] - ties[a]) // 2 if a == b else tie_pairs[a][b]
    for arcs, (name, corners) in TRIANGLES.items():
        if found := int(census.shapes[arcs]):
            counts[name] += found
            for corner in corners:
                counts[corner] -= found
    # Each tie lies in n - 2 triads. Those not yet counted have no other tie.
    for name, digit, n_ties in (("102", 0, ties[BOTH] // 2), ("012", 1, ties[FORWARD])):
        counts[name] = n_ties * (n - 2) - sum(int(key[digit]) * k for key, k in counts.items())
    counts["003"] = math.comb(n, 3) - sum(counts.values())
    return counts


def reciprocity(cells: Cells) -> float:
    ties = find_ties(cells)[1].sum(axis=0)
    return float(ties[BOTH] / max(ties[BOTH] + ties[FORWARD], 1))


def assortativity(cells: Cells) -> float:
    """The source's out-degree against the target's in-degree. It is 0 if either never varies."""
    sources, targets = cells.row_of_cell(), cells.indices
    between = sources != targets
    sources, targets = sources[between], targets[between]
    x, y = (np.bincount(ends).astype(float)[ends] for ends in (sources, targets))
    # Whole sums make equal networks tie exactly, in whatever order their links are stored.
    n, sum_x, sum_y = len(x), int(x.sum()), int(y.sum())
    spread = (n * int(x @ x) - sum_x**2) * (n * int(y @ y) - sum_y**2)
    varies = n > 0 and x.min() < x.max() and y.min() < y.max()
    return (n * int(x @ y) - sum_x * sum_y) / math.sqrt(spread) if varies else 0.0
