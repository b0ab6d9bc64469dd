"""Every guess about a table's layout. Infer where one reading is sensible, and otherwise ask.

The steps run in order: titles and header, format, row labels or an edge list's columns, then the
rules that test whether the result is the only sensible one.
"""

from dataclasses import replace

import numpy as np

from nullsig._text import counted
from nullsig.config.reading import ReadOptions
from nullsig.errors import InputError
from nullsig.io.absent import as_zeros_and_ones, with_words_as_values
from nullsig.io.fields import FieldType
from nullsig.io.inference.header import split_header
from nullsig.io.inference.heuristics import is_unique
from nullsig.io.inference.labels import find_label
from nullsig.io.layout import Layout, matching
from nullsig.io.questions import header_question, quoted
from nullsig.io.table import BLANK, Table
from nullsig.io.where import apply_where


def infer_layout(
    table: Table, comments: list[str], options: ReadOptions, notes: list[str]
) -> Layout:
    absent = None if options.format == "baskets" else options.absent
    marked = table if absent is None else with_words_as_values(table, absent)
    body, names = split_header(marked, options, notes)
    n_above = table.n_rows - body.n_rows
    layout = Layout(table.rows(n_above), names, comments, above=table.rows(0, n_above))
    layout = _nonempty(select_columns(layout, options, notes))
    if absent is None:
        return layout
    first = body.row(0)
    # A column's word for "present" may be its own name.
    is_all_names = is_unique(first[1:]) and (table.kinds[first[1:]] == FieldType.TEXT).all()
    if options.header is None and names is None and is_all_names:
        raise header_question(body.lines[0], body.spell(first), "cells").error()
    return as_zeros_and_ones(layout, options, notes)


def with_labels(layout: Layout, format_name: str, options: ReadOptions, notes: list[str]) -> Layout:
    """Labels are judged on every line, before `where` leaves gaps in a counter."""
    labelled = find_label(layout, format_name, options, notes)
    return _nonempty(chosen_lines(labelled, options, notes))


def chosen_lines(layout: Layout, options: ReadOptions, notes: list[str]) -> Layout:
    """Apply `ignore_rows` and `where`."""
    if options.ignore_rows:
        if layout.row_labels is None:
            raise InputError("ignore_rows: the rows have no labels. Give label_column, or `where`.")
        unwanted = matching(layout.row_labels, options.ignore_rows, "row")
        notes.append(f"Left out {counted(len(unwanted), 'row')}: {quoted(*sorted(unwanted))}.")
        is_kept = np.array([label not in unwanted for label in layout.row_labels])
        if not is_kept.any():
            raise InputError("ignore_rows leaves no row. Name fewer.")
        layout = replace(layout, body=layout.body.only_rows(is_kept))
    return apply_where(layout, options.where, notes)


def select_columns(layout: Layout, options: ReadOptions, notes: list[str]) -> Layout:
    grouping = set(map(layout.find, options.grouping_columns))
    ignored = set(map(layout.find, options.ignore_columns or []))
    if options.columns:
        ignored |= set(range(layout.width)).difference(map(layout.find, options.columns))
    if ignored - grouping:
        notes.append(left_out(layout, ignored - grouping))
    body = layout.body
    blank = {
        position
        for position, code in enumerate(body.row(0).tolist())
        if code == BLANK
        and not (layout.names and layout.names[position])
        and not body.column(position).any()
    }
    if blank:
        notes.append(f"Skipped {counted(len(blank), 'column')} with no name and no cells.")
    label = layout.find_optional(options.label_column)
    return replace(layout, ignored=ignored | blank, label=label)


def left_out(layout: Layout, positions: set[int]) -> str:
    names = map(layout.name, sorted(positions))
    return f"Left out {counted(len(positions), 'column')}: {quoted(*names)}."


def _nonempty(layout: Layout) -> Layout:
    if not layout.data.codes.any():
        raise InputError(
            "no data is left beside the row labels and ignored columns. "
            "Check the separator and the columns chosen."
        )
    return layout
