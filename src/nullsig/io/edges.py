"""An edge list: each line links two nodes, and may give the link a weight."""

import re

import numpy as np

from nullsig._text import counted
from nullsig.data.dataset import CAUTION
from nullsig.errors import InputError
from nullsig.io.document import Document
from nullsig.io.inference.edge_columns import (
    adds_up,
    declared_direction,
    find_ends,
    find_weights,
    with_names_from_comments,
)
from nullsig.io.inference.heuristics import MANY_ROWS
from nullsig.io.layout import Layout
from nullsig.io.links import TWO_MODE, Links, link_reading
from nullsig.io.pairs import name_codes, number_names, read_values
from nullsig.io.questions import AS_BASKETS, AS_MATRIX, AS_NETWORK, UNWEIGHTED, Question, quoted
from nullsig.io.reading import Reading
from nullsig.io.table import occurring
from nullsig.io.where import apply_where


def read_edges(document: Document) -> Reading:
    options, notes = document.options, document.notes
    layout = with_names_from_comments(document.layout)
    declared = declared_direction(layout)
    if not (declared or options.network):
        choices = [
            *AS_NETWORK,
            *([] if options.format or options.source_column else [AS_MATRIX, AS_BASKETS]),
        ]
        raise Question("the edge list does not say if its links have a direction.", choices).error()
    _check_lengths(layout)
    layout, ends = find_ends(layout, options, notes)
    layout = apply_where(layout, options.where, notes)
    sources, targets = (name_codes(layout, position, "a node") for position in ends)
    position = find_weights(layout, ends, options, notes)
    weights = read_values(layout, position, options, UNWEIGHTED, notes)
    if weights is not None and position is not None and options.value_column is None:
        column, is_binary = (
            layout.describe(position),
            options.domain == "binary" or (weights == 1).all(),
        )
        notes.append(
            f"Read {column} only for whether there is a link."
            if is_binary
            else f"Took {column} as the weights."
        )
    if declared == TWO_MODE:
        (rows, row_of), (columns, column_of) = (
            number_names(layout.body, [codes], "node", notes) for codes in (sources, targets)
        )
    else:
        rows, row_of = columns, column_of = number_names(
            layout.body, [sources, targets], "node", notes
        )
    sources, targets = row_of[sources], column_of[targets]
    if adds_up(layout) and options.value_column is None:
        weights = np.ones(len(sources)) if weights is None else weights
        if "undirected" in (declared, options.network):
            sources, targets = np.minimum(sources, targets), np.maximum(sources, targets)
    links = Links(sources, targets, weights, rows, columns)
    _note_surprises(links, layout.comments, notes)
    says_directed = any(re.match(r"# *directed", line, re.IGNORECASE) for line in layout.comments)
    if says_directed and not options.network and links.are_mirrored:
        notes.append("Read as undirected: the comment says directed, but every arc is mirrored.")
        declared = "undirected"  # SNAP saves its undirected networks so
    return link_reading("edges", links, declared, options, notes)


def _note_surprises(links: Links, comments: list[str], notes: list[str]) -> None:
    n_nodes, n_lines = len(links.rows), len(links.sources)
    snap = re.search(r"^# *Nodes: *(\d+)\s+Edges: *(\d+)", "\n".join(comments), re.MULTILINE)
    if snap and (int(snap[1]), int(snap[2])) != (n_nodes, n_lines):
        notes.append(
            f"A comment says {quoted(snap[0])}, but the list has {counted(n_nodes, 'node')} "
            f"on {counted(n_lines, 'line')}."
        )
    if links.rows is not links.columns or n_lines < MANY_ROWS:
        return
    parts = (slice(10_000), slice(None))  # the first lines usually tell
    if not any(
        (occurring(n_nodes, links.sources[part]) & occurring(n_nodes, links.targets[part])).any()
        for part in parts
    ):
        notes.append(
            f"{CAUTION}No node is in both columns. If they hold two kinds of thing, the data is a "
            "table, and a network's null models do not suit it."
        )


def _check_lengths(layout: Layout) -> None:
    """Without names for the last fields, an odd line could be a name split at its space."""
    body = layout.body
    if body.evenness < 1 and not (layout.names and layout.names[-1]):
        row = int(np.argmax(body.lengths != body.usual_length))
        raise InputError(
            f"line {body.lines[row]} has {counted(body.lengths[row], 'field')} where most have "
            f"{body.usual_length}. Give every line two nodes, and a weight on all lines or none. "
            "Quote a name that contains the separator, and start a title with '# '."
        )
