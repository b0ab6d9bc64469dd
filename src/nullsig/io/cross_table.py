"""A two-way table of counts, read as the records that it counts."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from nullsig.config.reading import ReadOptions
from nullsig.errors import InputError
from nullsig.io.document import Document
from nullsig.io.levels import Column
from nullsig.io.matrix import read_matrix
from nullsig.io.missing import MARK
from nullsig.io.questions import Question, quoted
from nullsig.io.reading import Reading
from nullsig.io.records import FILE, MAX_CELLS, Lines, Origin, records_reading, refuse_record_keys

FEW_LINES, MOST_LINES = 10, 200


def holds_cross_table(values: NDArray, origin: Origin) -> bool:
    """Whether labelled lines of numbers are counts, and not records with a code for each level."""
    numbers = values[np.isfinite(values)]
    if len(values) > MOST_LINES or values.shape[1] < 2 or numbers.size <= values.size / 2:
        return False
    if numbers.min() < 0 or (numbers % 1).any() or numbers.max() <= 1:
        return False
    n_distinct = len(np.unique(numbers))
    if len(values) <= FEW_LINES or n_distinct > max(numbers.size / 3, FEW_LINES):
        return True
    if numbers.max() <= n_distinct <= FEW_LINES:  # codes are few, and leave no gaps
        return False
    choices = [
        origin.choice("format", "crosstab", "if each is a count of records"),
        origin.choice("count_column", "none", "if each line is a record"),
    ]
    raise Question("the numbers could be the counts of a cross table.", choices).error()


def read_cross_table(document: Document) -> Reading:
    refuse_record_keys(document.options)
    document = document.with_keys(format="matrix", incomplete=None)
    table = read_matrix(document)
    if table.row_labels is None or table.column_labels is None:
        raise InputError(
            "a cross table needs levels in its first line and its first column. If they are "
            "numbers, set `header: true` and `label_column: 1`."
        )
    if len(table.row_labels) * len(table.column_labels) > MAX_CELLS // 10:
        raise InputError(f"a cross table may have up to {MAX_CELLS // 10:,} cells.")
    layout = document.layout
    corner = (layout.names or [""])[layout.label or 0]
    # People write both names in the corner, as in hair\eye.
    names = [name.strip() for name in re.split(r"[\\/]", corner, maxsplit=1)]
    lines = cross_table_lines(table.matrix.toarray(), table.row_labels, table.column_labels, names)
    return records_reading(lines._replace(notes=[*table.notes, *lines.notes]), ReadOptions())


def cross_table_lines(
    counts: NDArray, rows: Sequence[str], columns: Sequence[str], names: Sequence[str]
) -> Lines:
    """A line for each cell. `MARK` is a structural zero."""
    first, second = (
        name or default for name, default in zip([*names, ""], ("row", "column"), strict=False)
    )
    row, column = np.indices(counts.shape).reshape(2, -1)
    variables = [Column(first, list(rows), row, True), Column(second, list(columns), column, True)]
    is_impossible = counts.ravel() == MARK
    values, codes = np.unique(np.where(is_impossible, 0, counts.ravel()), return_inverse=True)
    count = Column("", [f"{value:.16g}" for value in values.tolist()], codes)
    note = f"Took the table as the counts of {quoted(first)} by {quoted(second)}."
    origin = FILE._replace(place=lambda at: f"row {rows[row[at]]!r} of {columns[column[at]]!r}")
    return Lines(variables, count, None, origin, [note], is_impossible)
