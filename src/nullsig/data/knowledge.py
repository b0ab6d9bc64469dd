"""What the user already knows about the data: strata, missing cells and known patterns."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig.data.cells import Cells
from nullsig.errors import BudgetError

if TYPE_CHECKING:
    from scipy.sparse import csr_array

FREE, ZERO, ONE = 0, 1, 2
MOST_BLOCKS = 30_000_000


class Strata(NamedTuple):
    name: str
    """Of their column, or empty if it has none."""
    levels: list[str]
    of_row: NDArray[np.int32]


class Knowledge(NamedTuple):
    strata: Strata | None = None
    missing: Cells | None = None
    """The cells that are 0 in the data and in every sample."""
    known: Sequence[list[int]] = ()
    """The columns of each known itemset, or the nodes of each known group."""
    known_from_data: bool = False
    """Whether they come from a table of nullsig's findings."""

    @property
    def is_empty(self) -> bool:
        return not (self.strata or self.missing or self.known)


class FixedCells(NamedTuple):
    """Lines with the same fixed cells form a class, so a panel takes no more room than a cell."""

    row_class: NDArray[np.int32]
    column_class: NDArray[np.int32]
    states: NDArray[np.uint8]
    """FREE, ZERO or ONE, for each pair of classes."""

    def state(self, rows: Any, columns: Any) -> NDArray[np.uint8]:
        return self.states[self.row_class[rows], self.column_class[columns]]


def rows_holding(by_column: Any, items: Sequence[int]) -> NDArray:
    """The rows of a CSC array that have all these columns."""
    rows = [
        by_column.indices[by_column.indptr[item] : by_column.indptr[item + 1]] for item in items
    ]
    return np.flatnonzero(np.bincount(np.concatenate(rows)) == len(items))


def fixed_cells(matrix: "csr_array", knowledge: Knowledge, is_network: bool) -> FixedCells | None:
    """The missing cells, and those of the known patterns with their values in `matrix`."""
    from scipy.sparse import csr_array

    if not (knowledge.missing or knowledge.known):
        return None
    places = []
    if missing := knowledge.missing:
        places.append(np.stack([missing.row_of_cell(), missing.indices]))
    by_column = matrix.tocsc() if knowledge.known else None
    for items in knowledge.known:
        rows = items if is_network else rows_holding(by_column, items)
        block = np.stack(np.meshgrid(rows, items)).reshape(2, -1)
        places.append(block[:, block[0] != block[1]] if is_network else block)
    rows, columns = np.concatenate(places, axis=1)
    is_fixed = csr_array((np.ones(len(rows), bool), (rows, columns)), shape=matrix.shape)
    states = is_fixed.astype(np.uint8) + is_fixed.multiply(matrix.astype(bool))
    (row_class, some_rows), (column_class, some_columns) = _classes(states), _classes(states.T)
    check_blocks(len(some_rows) * len(some_columns))
    return FixedCells(row_class, column_class, states[some_rows][:, some_columns].toarray())


def _classes(states: Any) -> tuple[NDArray[np.int32], NDArray]:
    """Each row's class, and a row of each class. Rows are told apart by a random sum."""
    sums = states @ np.random.PCG64(0).random_raw(states.shape[1])
    _, firsts, classes = np.unique(sums, return_index=True, return_inverse=True)
    return classes.astype(np.int32), firsts


def check_blocks(n_blocks: int) -> None:
    if n_blocks > MOST_BLOCKS:
        raise BudgetError(
            f"With these strata, missing cells and known patterns there are {n_blocks:,} different "
            f"kinds of cell, and the limit is {MOST_BLOCKS:,}. Grant less, leave out rare items, "
            "or split the data with `by`."
        )
