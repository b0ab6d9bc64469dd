"""Where categorical records start. Text above text is a header if it never recurs in its column."""

import re

import numpy as np
from numpy.typing import NDArray

from nullsig.io.fields import FieldType
from nullsig.io.inference.heuristics import COUNT_NAME, is_counter
from nullsig.io.questions import header_question
from nullsig.io.table import Table

_MAX_TITLES = 9
_DEFAULT_NAME = re.compile(r"v\d+")


def count_record_titles(table: Table) -> int:
    """A record with missing cells is no title, because its levels recur."""
    for index in range(min(_MAX_TITLES, table.n_rows - 1)):
        row, below = table.row(index), table.row(index + 1)
        filled, filled_below = np.count_nonzero(row), np.count_nonzero(below)
        spans = len(row) == table.rows(index + 1).usual_length and filled + 1 >= filled_below
        is_over_names = filled != filled_below and table.counts[below].max() == 1
        if spans or table.counts[row].max() > 1 or not (filled == 1 or is_over_names):
            return index
    return min(_MAX_TITLES, table.n_rows - 1)


def opens_with_names(table: Table, named: set[str]) -> bool:
    """`named` are the columns that the keys call by name. Asks where the evidence is mixed."""
    row = table.row(0)
    words = table.spell(row)
    # A column may be called by the name it gets when there is no header.
    if any(not _DEFAULT_NAME.fullmatch(name) for name in named):
        return True
    grid = np.column_stack([table.column(at) for at in np.flatnonzero(row).tolist()])
    is_lone = np.column_stack([_occurrences(column) == 1 for column in grid.T])
    is_number = table.kinds[grid] >= FieldType.NUMBER
    if table.n_rows > 1:
        is_over_numbers = (table.kinds[grid[0]] == FieldType.TEXT) & (
            is_number[1:].mean(axis=0) > 0.5
        )
        if is_over_numbers[-1] and COUNT_NAME.fullmatch(words[-1]):
            return True
        # In a column of labels or counts, a word that occurs once says nothing.
        is_telling = is_over_numbers | (is_lone[1:].mean(axis=0) < 0.5)
        is_text = not is_number[0].any() or (
            is_counter(table.values[row]) and not is_number[1].any()
        )
        stands_alone = is_over_numbers.any() or not is_lone[1:].all(axis=1).any()
        if is_lone[0].all() and is_text and is_telling.any() and stands_alone:
            return True
        is_odd = is_lone[0].all() or (is_lone[0] & is_telling).any()
        if not (is_odd or is_counter(table.values[row]) or _recurs_only_whole(grid)):
            return False
    raise header_question(table.lines[0], words, "a record").error()


def _occurrences(column: NDArray) -> NDArray:
    _, inverse, counts = np.unique(column, return_inverse=True, return_counts=True)
    return counts[inverse]


def _recurs_only_whole(grid: NDArray) -> bool:
    """As a header does in files that were joined end to end."""
    is_same = grid == grid[0]
    is_copy = is_same.all(axis=1)
    return bool(grid.shape[1] > 1 and is_copy.mean() < 0.2 and not is_same[~is_copy].any())
