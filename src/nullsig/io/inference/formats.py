"""Edges, baskets or a matrix: the likeliest, which the rules then test."""

from typing import TYPE_CHECKING

import numpy as np

from nullsig.io.fields import FieldType
from nullsig.io.inference.edge_columns import declared_direction, with_names_from_comments
from nullsig.io.inference.heuristics import (
    VALUE_KINDS,
    has_sequence_marks,
    is_unique,
    named_ends,
    rows_rise,
    sample,
)
from nullsig.io.layout import Layout
from nullsig.io.questions import AS_MATRIX, Question, choice

if TYPE_CHECKING:
    from nullsig.io.document import Document

_MANY_COLUMNS = 5  # an edge list or a long table has fewer


def is_long(file: "Document") -> bool:
    return file.options.value_column is not None


def is_baskets(file: "Document") -> bool:
    return looks_like_baskets(file.layout)


def is_edges(file: "Document") -> bool:
    layout, options = file.layout, file.options
    if options.source_column or named_ends(with_names_from_comments(layout).names or []):
        return True
    if layout.width < _MANY_COLUMNS and declared_direction(layout):
        return True
    return bool(options.network and (options.value_column or not _suits_adjacency(layout)))


def _suits_adjacency(layout: Layout) -> bool:
    table, width = layout.data, len(layout.kept)
    if width >= _MANY_COLUMNS:
        return not looks_like_baskets(layout)
    if layout.label is not None:
        return True
    if layout.names and set(layout.names[1:]) == set(table.spell(sample(table).column(0))):
        return True
    side = table.n_rows
    if side < 2 or width - side not in (0, 1) or table.evenness < 1:
        return False
    cells = table.values[table.codes].reshape(side, -1)[:, -side:]
    if np.isnan(cells).any() or (width > side and not is_unique(table.column(0))):
        return False
    if width == side and (cells.max() <= 1 or (side > 2 and not cells.diagonal().any())):
        return True
    problem = f"these {side} lines could be an adjacency matrix or a short edge list."
    raise Question(problem, [AS_MATRIX, choice("format", "edges", "if each is a link")]).error()


def looks_like_baskets(layout: Layout) -> bool:
    table = layout.data
    if declares_baskets(layout):
        return True
    cells = sample(table)
    if layout.label is None and cells.width > 1:
        cells = cells.without_columns({0})  # it may be the label
    values = cells.count(*VALUE_KINDS)
    if values < max(cells.count(FieldType.TEXT), 1):
        return True
    if layout.names and layout.names[-1] and table.evenness >= 0.5:
        return False
    if cells.count(FieldType.DIGITS) < values / 2:
        return table.evenness < 0.5
    if table.evenness < 0.75:
        return True
    is_long = table.usual_length >= _MANY_COLUMNS and table.n_rows >= 3
    are_codes = not cells.count(FieldType.NUMBER, FieldType.LOGICAL) and bool(np.all(cells.codes))
    if are_codes and (is_long or table.evenness < 0.9) and rows_rise(cells):
        may_be_labelled = layout.label is None and is_unique(table.column(0))
        if rows_rise(table.without_columns({0}) if may_be_labelled else table):
            return True
    return False


def declares_baskets(layout: Layout) -> bool:
    names_items = any(comment.startswith("@ITEM=") for comment in layout.comments)
    return names_items or has_sequence_marks(layout.data)
