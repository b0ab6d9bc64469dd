"""Categorical data: each line is a record, or a cell of a frequency table with its count."""

from dataclasses import replace

import numpy as np

from nullsig._text import counted
from nullsig.config.reading import ReadOptions
from nullsig.errors import InputError
from nullsig.io.cross_table import holds_cross_table, read_cross_table
from nullsig.io.document import Document
from nullsig.io.inference import chosen_lines
from nullsig.io.inference.heuristics import is_text, is_unique
from nullsig.io.inference.record_columns import level_column, record_layout
from nullsig.io.layout import Layout
from nullsig.io.levels import Column
from nullsig.io.questions import AS_RECORDS, Question, also, choice
from nullsig.io.reading import Reading
from nullsig.io.records import (
    FILE,
    Lines,
    Origin,
    ask_about_counts,
    records_reading,
    refuse_record_keys,
)


def read_categorical(document: Document) -> Reading:
    options = document.options
    refuse_record_keys(options)
    layout, count, variables = record_layout(*document.split, options, document.notes)
    _check_lines(layout)
    if _is_cross_table(layout, count, options):
        return read_cross_table(replace(document, notes=[]))
    layout = chosen_lines(layout, options, document.notes)

    def offer(key: str, value: str, purpose: str) -> str:
        return choice(
            key, also(options.ignore_columns if key == "ignore_columns" else None, value), purpose
        )

    origin = Origin(lambda row: f"line {layout.body.lines[row]}", offer)
    column_at = {position: level_column(layout, position) for position in variables}
    columns = [column_at[position] for position in layout.kept]
    if count is None and options.count_column is None:
        ask_about_counts(list(column_at.values()), origin)
    counts = None if count is None else level_column(layout, count)
    reading = records_reading(Lines(columns, counts, layout.row_labels, origin, []), options)
    if problem := _odd_line(columns, origin):
        if options.format is None:
            raise Question(f"{problem} Remove it if it is no record, or use:", [AS_RECORDS]).error()
        document.notes.append(f"Kept every line as a record, although {problem}")
    return reading


def _is_cross_table(layout: Layout, count: int | None, options: ReadOptions) -> bool:
    if count is not None or options.count_column or not layout.above.n_rows:
        return False
    first, *others = layout.kept if layout.label is None else [layout.label, *layout.kept]
    body, labels = layout.body, layout.body.column(first)
    is_labelled = is_unique(labels) and (is_text(body, labels) or not (layout.names or [])[first])
    if not (is_labelled and others):
        return False
    return holds_cross_table(body.values[np.column_stack(list(map(body.column, others)))], FILE)


def _odd_line(columns: list[Column], origin: Origin) -> str | None:
    """A line of units, or a remark at the foot, has a level of its own in every column."""
    is_odd = np.all([np.bincount(column.codes)[column.codes] == 1 for column in columns], axis=0)
    if len(columns) < 2 or not is_odd.any() or is_odd.mean() > 0.25:
        return None
    return f"no level on {origin.place(int(is_odd.argmax()))} occurs on another line."


def _check_lines(layout: Layout) -> None:
    body, above = layout.body, layout.above
    is_headed = above.n_rows and above.lengths[-1] >= body.width - 1 and above.lengths[-1] > 1
    width = max(body.usual_length, int(above.lengths[-1]) if is_headed else 0)
    is_long = body.lengths > width
    if is_long.any() and layout.kept[-1] >= width:
        row = int(is_long.argmax())
        raise InputError(
            f"line {body.lines[row]} has {counted(int(body.lengths[row]), 'field')} where most "
            f"have {width}. Quote a level that holds the separator, or state `separator`."
        )
    names = {word: code for code, word in enumerate(body.words) if word in (layout.names or [])}
    is_header = np.ones(body.n_rows, bool)
    for position in layout.kept:
        is_header &= body.column(position) == names.get(layout.name(position), -1)
    if is_header.any() and len(layout.kept) > 1 and is_header.mean() < 0.2:
        raise InputError(f"line {body.lines[is_header.argmax()]} repeats the header. Remove it.")
