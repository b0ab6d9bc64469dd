"""A weighted matrix as a graph in which no node's degree ever changes.

The nodes are the rows and then the columns, or those of an undirected network. A node has a slot
for each of its edges, and an edge joins two slots, which are each other's mates. Both slots of a
self-loop are at one node. Counts are held as floats, which is exact because their total is limited.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig._jit import inline
from nullsig._jit.rng import Count
from nullsig.data.cells import Cells, Kind
from nullsig.nulls.swap.delta_swaps import NodeLimits, holds_still
from nullsig.nulls.swap.pairing import Index


class Graph(NamedTuple):
    first: Index
    """Node i has the slots from `first[i]` up to `first[i + 1]`."""
    mate: Index
    end: Index
    """The node at the far end of each slot's edge."""
    weight: NDArray[np.float64]


class Rules(NamedTuple):
    least: float
    """The least weight of an edge: 1 for counts, and 0 for real weights."""
    barred: Index
    """For each node, the one that would put their edge on a missing diagonal, or no node."""
    limits: NodeLimits


def as_graph(cells: Cells, kind: Kind) -> Graph:
    assert cells.values is not None
    first_column = 0 if kind.undirected else cells.n_rows
    rows, columns = cells.row_of_cell(), cells.indices + first_column
    once = rows <= columns
    nodes, n_edges = np.append(rows[once], columns[once]), np.count_nonzero(once)
    order, slots = np.argsort(nodes, kind="stable"), np.empty(2 * n_edges, np.uint32)
    slots[order] = np.arange(2 * n_edges)
    degrees = np.bincount(nodes, minlength=first_column + cells.n_columns)
    return Graph(
        np.append(0, np.cumsum(degrees)).astype(np.uint32),
        np.roll(slots, n_edges)[order],
        np.roll(nodes, n_edges)[order].astype(np.uint32),
        np.tile(cells.values[once], 2)[order].astype(np.float64),
    )


def as_cells(graph: Graph, shape: tuple[int, int], kind: Kind) -> Cells:
    indptr = graph.first[: shape[0] + 1].astype(np.int32)
    ends = graph.end[: indptr[-1]].astype(np.int32) - (0 if kind.undirected else shape[0])
    cells = Cells(indptr, ends, shape[1], graph.weight[: indptr[-1]].astype(kind.value_type))
    if not (kind.undirected and kind.self_loops):
        return cells
    is_kept = (cells.row_of_cell() != ends) | (np.arange(len(ends)) < graph.mate)
    indptr = np.append(0, np.cumsum(is_kept))[indptr].astype(np.int32)
    return Cells(indptr, ends[is_kept], shape[1], np.asarray(cells.values)[is_kept])


@inline
def may_join(rules: Rules, a: Count, b: Count) -> bool:
    return (rules.barred[a] != b) & ~holds_still(rules.limits, a, b)


@inline
def set_weight(graph: Graph, slot: Count, weight: float) -> None:
    graph.weight[slot] = graph.weight[graph.mate[slot]] = weight


@inline
def exchange(graph: Graph, slot: Count, a: Count, other: Count, b: Count) -> None:
    """Nodes a and b exchange the edges in these slots. The far ends keep their weights."""
    mate, other_mate = graph.mate[slot], graph.mate[other]
    graph.mate[slot], graph.mate[other] = other_mate, mate
    graph.end[slot], graph.end[other] = graph.end[other], graph.end[slot]
    graph.weight[slot], graph.weight[other] = graph.weight[other], graph.weight[slot]
    graph.mate[mate], graph.mate[other_mate] = other, slot
    graph.end[mate], graph.end[other_mate] = b, a
