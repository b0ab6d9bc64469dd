"""Which column names the rows."""

from dataclasses import replace

import numpy as np

from nullsig.config.reading import ReadOptions
from nullsig.io.fields import FieldType
from nullsig.io.inference.heuristics import (
    ID_NAME,
    MANY_ROWS,
    TOTAL_NAME,
    column_of_sizes,
    is_counter,
    is_text,
    is_unique,
    rows_rise,
    sample,
    stem,
)
from nullsig.io.layout import Layout
from nullsig.io.table import Table


def find_label(layout: Layout, format_name: str, options: ReadOptions, notes: list[str]) -> Layout:
    """Set the label where the evidence is strong. Weaker evidence leads to a question."""
    may_have_index = format_name == "matrix" or layout.label is not None
    if may_have_index and _opens_with_spare_index(layout, options):
        notes.append(f"Dropped {layout.describe(layout.kept[0])}: it only numbers the rows.")
        layout = replace(layout, ignored=layout.ignored | {layout.kept[0]})
    if options.label_column is not None or not layout.kept:
        return layout
    first = layout.kept[0]
    if options.columns and first > 0:  # the first column can label without being asked for
        first, is_label = 0, _labels_matrix(replace(layout, ignored=set()))
    elif options.columns and not is_text(layout.body, layout.body.column(first)):
        is_label = False
    elif format_name == "matrix":
        is_label = _labels_matrix(layout)
    elif (
        options.format
        and layout.body.n_rows >= MANY_ROWS
        and (at := column_of_sizes(layout.data)) is not None
    ):
        dropped = layout.describe(layout.kept[at]) + " and those before it" * (at > 0)
        notes.append(f"Dropped {dropped}: it is the number of items in the row.")
        return replace(layout, ignored=layout.ignored | {*layout.kept[: at + 1]})
    else:
        is_label = _labels_baskets(layout)
    if not is_label:
        return layout
    notes.append(f"Took {layout.describe(first)} as the row labels.")
    return replace(layout, label=first)


def _is_headed_as_label(layout: Layout) -> bool:
    name = layout.names[layout.kept[0]] if layout.names else None
    return name is not None and (not name or bool(ID_NAME.fullmatch(name)))


def _opens_with_spare_index(layout: Layout, options: ReadOptions) -> bool:
    """A data frame's own index, saved in front of the column that names the rows."""
    if options.columns or len(layout.kept) < 2 or not _is_headed_as_label(layout):
        return False
    body = layout.body
    index, second = (body.column(position) for position in layout.kept[:2])
    if not is_unique(index) or is_text(body, index):
        return False
    if options.label_column is not None:
        return layout.label is not None
    return body.evenness == 1 and body.n_rows > 1 and is_unique(second) and is_text(body, second)


def _labels_matrix(layout: Layout) -> bool:
    table = layout.data
    first = table.column(0)
    if layout.names and not first[-1]:  # a last row of totals often has no label
        first = first[:-1]
    if not is_unique(first):
        return False
    if layout.names and TOTAL_NAME.fullmatch(table.words[first[-1]]):
        return True
    is_no_and_yes = (table.kinds[first] == FieldType.LOGICAL).all() and table.count(
        FieldType.LOGICAL
    ) == 2
    if _is_headed_as_label(layout) or is_text(table, first) or (is_no_and_yes and table.width > 1):
        return True
    return layout.names is not None and table.n_rows >= 5 and is_counter(table.values[first])


def _labels_baskets(layout: Layout) -> bool:
    table = layout.data
    first = table.column(0)
    if table.width < 2 or not is_unique(first) or column_of_sizes(table) is not None:
        return False
    if _is_headed_as_label(layout):
        return True
    if table.n_rows >= MANY_ROWS and is_counter(table.values[first]):
        return not rows_rise(table) or chance_of_lone_openings(table) < 1
    if table.n_rows >= MANY_ROWS // 2 and chance_of_lone_openings(table) < 1e-6:
        return True
    if table.n_rows < 3:
        return False
    items = sample(table).without_columns({0})
    if is_counter(table.values[first]) and not items.count(FieldType.DIGITS):
        return True
    series = set(map(stem, table.spell(first))) if is_text(table, first) else {""}
    if len(series) > 1 or "" in series:
        return False
    return series.isdisjoint(map(stem, table.spell(np.flatnonzero(items.counts))))


def chance_of_lone_openings(table: Table) -> float:
    """How likely it is that every row opens with an item seen once; 1 if they do not."""
    if (table.counts[table.column(0)] != 1).any():
        return 1.0
    lone = np.count_nonzero(table.counts == 1) - table.n_rows
    others = int(table.counts.sum()) - table.n_rows
    return float(((lone + 1) / (others + 2)) ** table.n_rows)
