"""Work that several statistics need from one matrix, done once."""

import weakref
from collections.abc import Callable
from functools import wraps
from typing import TypeVar

from nullsig.data.cells import Cells

Result = TypeVar("Result")


def once_per_matrix(function: Callable[[Cells], Result]) -> Callable[[Cells], Result]:
    """Keep the result as long as the matrix's `indices` live. Callers must change neither."""
    kept: dict[int, tuple[object, int, Result]] = {}

    @wraps(function)
    def shared(cells: Cells) -> Result:
        key = id(cells.indices)
        if key not in kept:
            kept[key] = cells.indptr, cells.n_columns, function(cells)
            weakref.finalize(cells.indices, kept.pop, key, None)
        indptr, n_columns, result = kept[key]
        same = indptr is cells.indptr and n_columns == cells.n_columns
        return result if same else function(cells)

    return shared
