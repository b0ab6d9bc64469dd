"""A NetworkX graph as a reading."""

from typing import Any

from nullsig.errors import InputError
from nullsig.io.reading import Reading


def graph_reading(graph: Any) -> Reading:
    """Weights are the edges' `weight`. Parallel edges add up if weighted, and else collapse."""
    import networkx

    nodes = list(graph)
    if not nodes:
        raise InputError("The graph has no nodes.")
    try:
        matrix = networkx.to_scipy_sparse_array(graph, nodes, dtype=float, format="csr")
    except (TypeError, ValueError) as error:
        raise InputError(f"An edge's `weight` is not a number: {error}") from None
    if all(weight is None for _, _, weight in graph.edges(data="weight")):
        matrix.data[:] = 1
    direction = "directed" if graph.is_directed() else "undirected"
    names = dict.fromkeys(name for node in nodes for name in graph.nodes[node])
    own = {str(name): [graph.nodes[node].get(name) for node in nodes] for name in names}
    return Reading("graph", matrix, nodes, nodes, network=direction, attributes=own)
