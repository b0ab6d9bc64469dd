"""Whether lines of text can only be categorical records. Where in doubt, another reader asks."""

import math
import re
from typing import Any

import numpy as np

from nullsig.config.reading import ReadOptions
from nullsig.errors import InputError
from nullsig.io.document import Document
from nullsig.io.fields import FieldType
from nullsig.io.inference.edge_columns import declared_direction, with_names_from_comments
from nullsig.io.inference.formats import declares_baskets
from nullsig.io.inference.heuristics import (
    COUNT_NAME,
    ID_NAME,
    MANY_ROWS,
    VALUE_KINDS,
    named_ends,
    repeating_share,
    sample,
)
from nullsig.io.inference.record_columns import record_layout
from nullsig.io.layout import Layout
from nullsig.io.table import BLANK, Table

_MAX_LEVELS = 60
_ITEM_NAME = re.compile(r"(item|product|article)s?[ ._]?\d+", re.IGNORECASE)


def is_records(file: Document) -> bool:
    levels = file.contents.levels if file.contents else {}
    return _declares_records(file.split[0], levels, file.options) or _looks_like_records(
        *file.split, file.options
    )


def could_be_other_than_records(file: Document) -> bool:
    """For columns of text that the user may well mean as records: only clear signs count."""
    layout, count, _ = record_layout(*file.split, file.options, [])
    levels = [set(np.unique(layout.body.column(position)).tolist()) for position in layout.kept]
    if count is not None or len(levels) < 2:
        return count is None and layout.body.holds(",;|")
    n_ids = sum(bool(ID_NAME.fullmatch(layout.name(position))) for position in layout.kept)
    if n_ids or _declares_another_format(layout) or max(map(len, levels)) > _MAX_LEVELS:
        return True
    has_many = layout.body.n_rows >= MANY_ROWS and max(map(len, levels)) > 10
    is_unnamed = all(map(str.isdecimal, layout.names or []))
    wanders = sum(map(len, levels)) > 1.2 * len(set.union(*levels))
    return (has_many and _could_be_links(layout, levels, False)) or (
        wanders and (is_unnamed or has_many) and _could_be_items(layout, levels)
    )


def _looks_like_records(table: Table, comments: list[str], options: ReadOptions) -> bool:
    if options.count_column:
        return True
    if options.network or options.source_column or options.value_column:
        return False
    top = table.rows(0, MANY_ROWS // 2)
    if not (
        _deserves_a_look(sample(table))
        or any(map(COUNT_NAME.fullmatch, top.spell(top.codes[top.indptr[1:] - 1])))
    ):
        return False
    try:
        layout, count, _ = record_layout(table, comments, options, [])
        if (count is not None and _is_frequency_table(layout, count)) or _is_plain(
            layout, count is not None
        ):
            return True
        # A few columns chosen from plain records are records too, unless they make a matrix.
        if not (options.columns or options.ignore_columns):
            return False
        if count is None and not layout.data.count(FieldType.TEXT):
            return False
        unchosen = options.model_copy(update={"columns": None, "ignore_columns": None})
        whole, count, _ = record_layout(table, comments, unchosen, [])
    except InputError:
        return False
    return _is_plain(whole, count is not None)


def _declares_records(table: Table, levels: dict[int, set[str]], options: ReadOptions) -> bool:
    """Every column is declared as nominal, and they are neither presence nor links."""
    if not levels or len(levels) < len(table.row(0)) or options.network or options.value_column:
        return False
    names = table.spell(table.row(0))
    return not (named_ends(names) or options.source_column or _share_a_word([*levels.values()]))


def _share_a_word(levels: list[set[Any]]) -> bool:
    varied = [each for each in levels if len(each) > 1]
    return bool(varied and max(map(len, varied)) == 2 and set.intersection(*varied))


def _deserves_a_look(top: Table) -> bool:
    """Spares large baskets and matrices a pass over each of their columns."""
    below = top.rows(min(MANY_ROWS // 2, top.n_rows // 2))
    if below.evenness < 0.9 or below.count(FieldType.TEXT, FieldType.LOGICAL) < below.n_rows:
        return False
    is_mostly_values = below.count(*VALUE_KINDS) > 0.9 * len(below.codes)
    return not is_mostly_values or any(map(COUNT_NAME.fullmatch, top.spell(top.codes)))


def _is_frequency_table(layout: Layout, count: int) -> bool:
    """Each combination of a few levels has at most one line, and most have one."""
    body = layout.body
    if len(layout.kept) < 2 or body.evenness < 1 or _declares_another_format(layout):
        return False
    cells = np.column_stack(list(map(body.column, layout.kept)))
    sizes = [len(np.unique(column)) for column in cells.T]
    least_share = 0.5 if layout.name(count).lower().startswith("freq") else 1
    is_grid = (
        body.n_rows >= least_share * math.prod(sizes)
        and 1 < min(sizes) <= max(sizes) <= _MAX_LEVELS
    )
    return is_grid and len(np.unique(cells, axis=0)) == body.n_rows


def _is_plain(layout: Layout, has_counts: bool) -> bool:
    if len(layout.kept) < 2 or layout.data.evenness < 1 or _declares_another_format(layout):
        return False
    body, levels = layout.body, []
    for position in layout.kept:
        column = body.column(position)
        if BLANK in column or np.mean(body.kinds[column] >= FieldType.NUMBER) > 0.5:
            return False
        levels.append(set(np.unique(column).tolist()))
    most = max(map(len, levels))
    if most > min(_MAX_LEVELS, body.n_rows - 1) or _could_be_links(layout, levels, has_counts):
        return False
    if has_counts:
        return True
    if body.n_rows < max(2 * most, 4 if layout.above.n_rows else MANY_ROWS):
        return False
    return not (_could_be_binary(layout, levels) or _could_be_items(layout, levels))


def _declares_another_format(layout: Layout) -> bool:
    names = layout.names or []
    commented = with_names_from_comments(Layout(layout.body, None, layout.comments, layout.above))
    return bool(
        named_ends(names)
        or named_ends(commented.names or [])
        or declared_direction(layout)
        or declares_baskets(layout)
        or any(word.startswith("{") for word in layout.body.spell(layout.body.row(0)))
        or any(map(_ITEM_NAME.fullmatch, names))
    )


def _could_be_links(layout: Layout, levels: list[set[int]], has_counts: bool) -> bool:
    """An edge list or a long table, whose first two columns hold the names of things."""
    n_ids = sum(bool(ID_NAME.fullmatch(layout.name(position))) for position in layout.kept)
    shares_nodes = bool(levels[0] & levels[1]) and len(levels[0] | levels[1]) > 3
    if len(levels) > 2:
        ends = [layout.body.column(position) for position in layout.kept[:2]]
        return n_ids > 1 or (
            len(levels) <= 4 and shares_nodes and np.mean(ends[0] == ends[1]) < 0.1
        )
    is_small = max(map(len, levels)) <= 10
    has_repeats = layout.body.n_rows >= len(levels[0]) * len(levels[1])
    is_table = is_small and bool(layout.above.n_rows) and (has_counts or has_repeats)
    return bool(n_ids) or shares_nodes or not is_table


def _could_be_binary(layout: Layout, levels: list[set[int]]) -> bool:
    """One word could mean "absent" throughout. A few other words could be slips."""
    table = layout.data
    if _share_a_word(levels):
        return True
    commonest = max(int(np.sort(table.counts)[-2:].sum()), table.count(FieldType.LOGICAL))
    return commonest > 0.9 * len(table.codes)


def _could_be_items(layout: Layout, levels: list[set[int]]) -> bool:
    """Baskets put an item in any column, but seldom twice on a line."""
    places, words = sum(map(len, levels)), len(set.union(*levels))
    has_header = bool(layout.above.n_rows)
    if places <= words * (1.2 if has_header and layout.body.n_rows >= MANY_ROWS else 1):
        return False
    if not has_header and places > words * len(levels) / 2:
        return True
    # A word that fills short baskets repeats, and is the commonest in the last column.
    top = sample(layout.data)
    filler = np.bincount(top.column(top.width - 1)).argmax()
    return repeating_share(top.without_fields(np.flatnonzero(top.codes == filler))) < 0.1
