"""A NetworkX graph, or the adjacency list that NetworkX writes, as a reading."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nullsig.errors import InputError
from nullsig.io.document import Document
from nullsig.io.links import Links, link_reading
from nullsig.io.pairs import number_names
from nullsig.io.questions import AS_NETWORK, Question
from nullsig.io.reading import Reading
from nullsig.io.splitting import split_rows


def is_adjacency_list(text: str) -> bool:
    return bool(re.match(r"#.*\n# GMT .*\n#", text))


def read_adjacency_list(document: Document) -> Reading:
    """Each line has a node, and then its neighbours."""
    if "{" in document.text:
        raise InputError("this is NetworkX's multiline adjacency list. Use write_graphml instead.")
    if not document.options.network:
        problem = "NetworkX's adjacency list does not say if its links have a direction."
        raise Question(problem, AS_NETWORK).error()
    quoted_tuples = re.sub(r"\([^()\n]*\)", r'"\g<0>"', re.sub(r"#.*", "", document.text))
    table = split_rows(quoted_tuples, " ", 1)
    nodes, place_of = number_names(table, [table.codes], "node", document.notes)
    sources = place_of[table.column(0)].repeat(table.lengths - 1)
    links = Links(sources, place_of[table.without_columns({0}).codes], None, nodes, nodes)
    return link_reading("graph", links, None, document.options, document.notes)


def second_side(attributes: Mapping[str, list[Any]], ends: NDArray) -> NDArray[np.bool_] | None:
    """Which nodes are the columns, if NetworkX's or igraph's mark makes the graph a table."""
    for name in ("bipartite", "type"):
        values = attributes.get(name, [None])
        kinds = sorted(set(map(str, values)))
        is_mark = name == "bipartite" or all(value in (0, 1) for value in values)
        if is_mark and len(kinds) == 2 and "None" not in kinds:
            is_column = np.array(list(map(str, values))) == kinds[1]
            if (is_column[ends[:, 0]] != is_column[ends[:, 1]]).all():
                return is_column
    return None


def graph_reading(graph: Any, network: str | None = None) -> Reading:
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
    is_column = None if network else second_side(own, np.transpose(matrix.nonzero()))
    if is_column is None:
        if not network and len(set(map(str, own.get("bipartite", [])))) > 1:
            raise InputError(
                "The nodes' `bipartite` attribute does not give two sides with all links between "
                "them. Mend it, or give `network` to take the nodes as one set."
            )
        return Reading("graph", matrix, nodes, nodes, network=direction, attributes=own)
    rows, columns = np.flatnonzero(~is_column), np.flatnonzero(is_column)
    table = matrix.maximum(matrix.T).tocsr()[rows][:, columns]
    labels = [nodes[at] for at in rows], [nodes[at] for at in columns]
    own = {name: [values[at] for at in rows] for name, values in own.items()}
    return Reading("graph", table, *labels, attributes=own)
