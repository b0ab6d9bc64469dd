"""GML, GraphML and Pajek files, parsed by igraph, and Matrix Market files."""

import html
import re
import warnings
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nullsig._text import counted
from nullsig.errors import InputError
from nullsig.io.attributes import value_of
from nullsig.io.document import Document
from nullsig.io.graph_dialects import DIALECTS, Dialect, find_dialect
from nullsig.io.inference.heuristics import WEIGHT_NAME
from nullsig.io.layout import unknown_label
from nullsig.io.links import TWO_MODE, Links, link_reading, numbered_nodes
from nullsig.io.matrix_market import is_matrix_market, read_matrix_market
from nullsig.io.networkx_graph import is_adjacency_list, read_adjacency_list, second_side
from nullsig.io.questions import UNWEIGHTED, Question, choice, quoted
from nullsig.io.reading import Reading
from nullsig.io.spelling import label_order


def is_graph(document: Document) -> bool:
    text = document.text
    return is_matrix_market(text) or find_dialect(text) is not None or is_adjacency_list(text)


def read_graph(document: Document) -> Reading:
    if is_matrix_market(document.text):
        return read_matrix_market(document)
    if is_adjacency_list(document.text):
        return read_adjacency_list(document)
    dialect = find_dialect(document.text)
    if dialect is None:
        names = ", ".join(dialect.name for dialect in DIALECTS)
        problem = f"this does not open as {names} or Matrix Market do."
        raise Question(problem, [choice("format", "edges", "if it is an edge list")]).error()
    if document.options.format == "matrix":
        raise InputError(f"this is a {dialect.name} file, not a matrix. Leave out `format`.")
    graph = _parse(dialect, document.text)
    document.notes.append(f"Read the file as {dialect.name}.")
    labels, weights = _node_labels(graph, document), _weights(graph, dialect, document)
    ends = np.array(graph.get_edgelist(), np.int32).reshape(-1, 2)
    declared = "directed" if graph.is_directed() else "undirected"
    own = {name: graph.vs[name] for name in graph.vs.attributes()}
    may_be_table = dialect.name == "Pajek" or not document.options.network
    is_column = second_side(own, ends) if may_be_table else None
    if is_column is None and dialect.name == "Pajek" and "type" in own:
        raise InputError("a link joins two nodes of one mode. Mend it, or the *Vertices line.")
    if is_column is not None:
        declared, ends = TWO_MODE, np.where(is_column[ends[:, :1]], ends[:, ::-1], ends)
        rows, row_of = _sorted_nodes(labels, np.flatnonzero(~is_column))
        columns, column_of = _sorted_nodes(labels, np.flatnonzero(is_column))
    else:
        rows, row_of = columns, column_of = _sorted_nodes(labels, np.arange(len(labels)))
    if declared == "undirected" and weights is not None:
        _mirror_doubled_edges(ends, weights)
    links = Links(row_of[ends[:, 0]], column_of[ends[:, 1]], weights, rows, columns)
    reading = link_reading("graph", links, declared, document.options, document.notes)
    node_of = {label: node for node, label in enumerate(labels)}
    own = {name: [value_of(_spell(own[name][node_of[row]])) for row in rows] for name in own}
    return replace(reading, attributes=own)


def _parse(dialect: Dialect, text: str) -> Any:
    import igraph

    with TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # about drawing hints, which are unused
        path = Path(folder, "graph")  # igraph reads only real files
        path.write_text(dialect.prepare(text), encoding="utf-8", newline="\n")
        try:
            graph = getattr(igraph.Graph, f"Read_{dialect.name}")(str(path))
        except igraph.InternalError as error:
            reason = re.sub(r"^Error at \S+ |\.?\s*-- [\w ]+$", "", str(error)).strip()
            raise InputError(
                f"this is not valid {dialect.name}: {reason}. Mend the file, or export it again."
            ) from None
    if not graph.vcount():
        raise InputError("the graph has no nodes. Check the export.")
    return graph


def _find_attribute(stated: str, attributes: list[str], owner: str) -> str | None:
    if stated.lower() == "none":
        return None
    if not attributes:
        raise InputError(f"the {owner}s have no attributes, so there is no {stated!r}.")
    if stated not in attributes:
        raise InputError(unknown_label(f"{owner} attribute", stated, attributes))
    return stated


def _node_labels(graph: Any, document: Document) -> list[str]:
    """The first attribute that tells all nodes apart: a shared name must not merge two."""
    attributes, stated = graph.vs.attributes(), document.options.label_column
    candidates = [a for name in ("name", "label", "id") for a in attributes if a.lower() == name]
    if stated is not None:
        candidates = list(filter(None, [_find_attribute(stated, attributes, "node")]))
    for attribute in candidates:
        labels = list(map(_spell, graph.vs[attribute]))
        if lacking := len(labels) - len(set(labels) - {""}):
            fault = f"{attribute!r} is blank or repeated on {counted(lacking, 'node')}"
            if stated:
                raise InputError(f"{fault}. Give label_column an attribute that names each node.")
            document.notes.append(f"Kept every node apart, although {fault}.")
        else:
            document.notes.append(f"Named the nodes by their {attribute!r}.")
            return labels
    return numbered_nodes(graph.vcount())


def _spell(value: object) -> str:
    if isinstance(value, float):  # igraph holds every number as one
        return "" if np.isnan(value) else repr(value).removesuffix(".0")
    # NetworkX writes accents in GML as character references, which igraph leaves.
    return re.sub(r"&#\d{1,7};", lambda match: html.unescape(match[0]), str(value or "")).strip()


def _weights(graph: Any, dialect: Dialect, document: Document) -> NDArray[np.float64] | None:
    attributes, stated = graph.es.attributes(), document.options.value_column
    if stated is not None:
        attribute = _find_attribute(stated, attributes, "edge")
    elif dialect.name == "Pajek":  # its other attributes are for drawing
        attribute = "weight" if "weight" in attributes else None
    else:
        attribute = _likely_weights(graph)
    if attribute is None:
        return None
    document.notes.append(f"Took the edges' {attribute!r} as the weights.")
    weights = _numbers(graph.es[attribute])
    if dialect.name == "Pajek" and (bare := int(np.isnan(weights).sum())):
        document.notes.append(f"Gave {counted(bare, 'link')} with no weight Pajek's default, 1.")
        weights[np.isnan(weights)] = 1
    return weights


def _likely_weights(graph: Any) -> str | None:
    attributes = [name for name in graph.es.attributes() if name.lower() not in ("id", "key")]
    named = list(filter(WEIGHT_NAME.fullmatch, attributes))
    if len(named) == 1:
        return named[0]
    numeric = named or [name for name in attributes if np.isfinite(_numbers(graph.es[name])).any()]
    if not numeric:
        return None
    choices = [choice("value_column", name, "if it holds weights") for name in numeric[:4]]
    problem = f"it is not clear if there are weights in the edges' {quoted(*numeric)}."
    raise Question(problem, [*choices, UNWEIGHTED]).error()


def _numbers(values: list[Any]) -> NDArray[np.float64]:
    numbers = np.full(len(values), np.nan)
    for at, value in enumerate(values):
        with suppress(TypeError, ValueError):
            numbers[at] = float(value)
    return numbers


def _sorted_nodes(labels: list[str], nodes: NDArray) -> tuple[list[str], NDArray[np.int32]]:
    nodes = nodes[label_order([labels[node] for node in nodes])]
    place_of = np.zeros(len(labels), np.int32)
    place_of[nodes] = np.arange(len(nodes))
    return [labels[node] for node in nodes], place_of


def _mirror_doubled_edges(ends: NDArray[np.int32], weights: NDArray[np.float64]) -> None:
    """igraph forgets which way an edge was written, so a mirrored list comes back doubled."""
    order = np.lexsort(ends.T)
    order = order[ends[order, 0] != ends[order, 1]]
    first, second = order[::2], order[1::2]
    is_doubled = np.array_equal(ends[first], ends[second])
    if is_doubled and np.array_equal(weights[first], weights[second]):
        ends[second] = ends[second, ::-1]
