"""Which columns of categorical data are variables, which one counts, and which one labels."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nullsig.config.reading import ReadOptions
from nullsig.errors import InputError
from nullsig.io.inference import left_out, select_columns
from nullsig.io.inference.header import named_columns, split_at
from nullsig.io.inference.heuristics import FEW_ROWS, ID_NAME, is_counter, is_text, is_unique
from nullsig.io.inference.record_header import count_record_titles, opens_with_names
from nullsig.io.layout import Layout
from nullsig.io.levels import Column
from nullsig.io.records import holds_counts, numbers_the_lines
from nullsig.io.table import Table


class RecordLayout(NamedTuple):
    layout: Layout
    """Its kept columns are the variables to read."""
    count_position: int | None
    variables: list[int]
    """Those too that `columns` leaves out, since one of them may hold counts."""


def record_layout(
    table: Table, comments: list[str], options: ReadOptions, notes: list[str]
) -> RecordLayout:
    titles, has_header = 0 if table.is_headed else count_record_titles(table), options.header
    if has_header is None:
        has_header = opens_with_names(table.rows(titles), named_columns(options))
    body, names = split_at(table, titles, has_header, options, notes)
    if names is None:
        names = [f"V{at + 1}" if body.column(at).any() else "" for at in range(body.width)]
        notes.append("There is no header, so the variables are named V1, V2, ... by position.")
    above = table.rows(titles, titles + has_header)
    unchosen = options.model_copy(update={"columns": None})
    layout = select_columns(Layout(body, names, comments, above), unchosen, notes)
    count = _find_count(layout, options)
    if count is not None:
        layout = replace(layout, ignored=layout.ignored | {count})
    layout = _find_label(layout, count is not None, options, notes)
    variables = layout.kept
    if options.columns and (others := set(variables).difference(map(layout.find, options.columns))):
        notes.append(left_out(layout, others))
        layout = replace(layout, ignored=layout.ignored | others)
    if not layout.kept:
        raise InputError(
            "no variable is left beside the counts, labels and ignored columns. "
            "Check the separator and the columns chosen."
        )
    return RecordLayout(layout, count, variables)


def level_column(layout: Layout, position: int) -> Column:
    used, codes = np.unique(layout.body.column(position), return_inverse=True)
    name = (layout.names or [])[position] or f"V{position + 1}"
    return Column(name, layout.body.spell(used), codes.astype(np.int32))


def _find_count(layout: Layout, options: ReadOptions) -> int | None:
    """`columns` chooses among the variables, so the counts apply without being listed there."""
    ignored = set(map(layout.find, options.ignore_columns or [])) | {layout.label}
    if options.count_column is None:
        last = layout.width - 1
        return last if last not in ignored and holds_counts(level_column(layout, last)) else None
    if options.count_column.lower() == "none":
        return None
    count = layout.find(options.count_column)
    if count in ignored:
        raise InputError(f"{layout.describe(count)} holds the counts, so no other key may name it.")
    return count


def _find_label(layout: Layout, has_counts: bool, options: ReadOptions, notes: list[str]) -> Layout:
    body = layout.body
    while len(layout.kept) > 1 and (options.label_column or "").lower() != "none":
        position = layout.kept[0]
        first, name = body.column(position), (layout.names or [])[position]
        if not is_unique(first) or position in map(layout.find, options.columns or []):
            break
        if numbers_the_lines(replace(level_column(layout, position), name=name), has_counts):
            notes.append(f"Dropped {layout.describe(position)}: it only numbers the lines.")
            layout = replace(layout, ignored=layout.ignored | {position})
            continue
        is_series = is_text(body, first) or is_counter(body.values[first])
        is_label = not name or ID_NAME.fullmatch(name) or (is_series and body.n_rows >= FEW_ROWS)
        # A variable of a frequency table may well differ on every line.
        if is_label and not has_counts and layout.label is None:
            notes.append(f"Took {layout.describe(position)} as the row labels.")
            return replace(layout, label=position)
        break
    return layout
