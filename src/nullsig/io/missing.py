"""The key `missing`: the words that mark a cell as not observed, or impossible.

Inference sees such a cell as 0. In a reading it is `MARK`, which no file can hold, so it follows
the matrix through every later step until the dataset is built.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, issparse

from nullsig.errors import InputError
from nullsig.io.fields import FieldType, interpret
from nullsig.io.layout import Layout
from nullsig.io.table import BLANK, Table, grid_table

MARK = np.inf


def marks_missing(table: Table, words: Sequence[str]) -> NDArray[np.bool_]:
    """Which of the table's words these are, in any letter case."""
    plain = {word.strip().casefold() for word in words}
    spelled = table.spell(np.arange(len(table.kinds)))
    is_marker = np.array([word.strip().casefold() in plain for word in spelled])
    return is_marker | np.isin(interpret(spelled)[1], interpret(list(plain))[1])


def with_missing_as_zeros(table: Table, words: Sequence[str] | None) -> Table:
    if not words:
        return table
    is_zero = marks_missing(table, words) & ~(table.values >= 0)
    is_zero[BLANK] = False
    kinds = np.where(is_zero, FieldType.NUMBER, table.kinds).astype(np.uint8)
    return replace(table, kinds=kinds, values=np.where(is_zero, 0.0, table.values))


def with_blanks_spelled(layout: Layout, words: Sequence[str] | None) -> Layout:
    """A row loses the blanks at its end, so blanks that are cells get a word of their own."""
    body = layout.body
    if words and "" in words:
        grid = np.column_stack([body.column(at) for at in range(layout.width)])
        grid[(grid == BLANK) & np.isin(np.arange(layout.width), layout.kept)] = len(body.words)
        body = replace(grid_table(grid, [*body.words, " "], body.lines), separator=body.separator)
    return replace(layout, body=with_missing_as_zeros(body, words))


def with_marks(matrix: csr_array, missing: Any) -> csr_array:
    """Mark the cells of a matrix in memory: by a boolean array, or by words as in a file."""
    words: Any = [missing] if np.isscalar(missing) else missing
    matrix = matrix.astype(np.float64)
    if not issparse(words) and np.ndim(words) == 1:
        values = interpret([str(word).strip() for word in words])[1]
        if (values == 0).any():
            raise InputError("missing: 0 is a value. Give a boolean array to mark some zeros.")
        matrix.data[np.isin(matrix.data, values)] = MARK
        if np.isnan(values).any():
            matrix.data[np.isnan(matrix.data)] = MARK
        return matrix
    mask: Any = words if issparse(words) else np.asarray(words)
    entries = mask.tocoo().data if issparse(mask) else mask
    if mask.shape != matrix.shape or not np.isin(entries, (0, 1)).all():
        raise InputError(
            f"missing: expected words, or an array of True and False with shape {matrix.shape}, "
            f"not one of {mask.dtype} with shape {mask.shape}."
        )
    marks = csr_array(mask.astype(bool)).astype(np.float64)
    marks.eliminate_zeros()
    if marks.nnz and matrix.nnz:
        matrix.data[marks[matrix.tocoo().coords] > 0] = 0  # they may be NaN
    marks.data[:] = MARK
    return matrix + marks
