"""Groups of lines that share a multiplier, and the blocks of like cells in which they cross.

A stratified table falls into parts, one for each stratum, with the columns that occur there. Any
other matrix is one part. In a network, row group g and column group g are the same nodes.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig.data.constraints import Constraints

Traits = tuple[list[NDArray], list[NDArray]]
"""Arrays with an entry for each row, and for each column of each part."""


class Blocks(NamedTuple):
    """Groups are numbered part by part, with the longest rows first."""

    part_of_row: NDArray[np.int64]
    row_group: NDArray[np.int64]
    column_keys: NDArray[np.int64]
    """Each part's columns, as part × the number of columns + column. They are sorted."""
    column_group: NDArray[np.int64]
    row_starts: NDArray[np.int64]
    """The first row group of each part, and then their number. Likewise the next two."""
    column_starts: NDArray[np.int64]
    block_starts: NDArray[np.int64]
    """A part's blocks stand column group by column group."""
    n_columns: int

    @property
    def n_blocks(self) -> int:
        return int(self.block_starts[-1])

    def column_places(self, rows: Any, columns: Any) -> NDArray:
        """Where each cell's column stands in `column_keys`, if it occurs in its row's part."""
        columns = np.arange(self.n_columns)[columns]
        if len(self.column_keys) == self.n_columns == self.column_keys[-1] + 1:
            return columns
        keys = self.part_of_row[rows] * self.n_columns + columns
        return np.searchsorted(self.column_keys[:-1], keys)

    def offsets(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """A cell's block is the sum of its row's offset and that of its column's place."""
        parts = self.column_keys // self.n_columns
        across = (self.column_group - self.column_starts[parts]) * np.diff(self.row_starts)[parts]
        return self.row_group - self.row_starts[self.part_of_row], self.block_starts[parts] + across

    def of_cells(self, rows: Any, columns: Any) -> NDArray[np.int64]:
        """The block of each cell, or -1 where its column does not occur in its row's part."""
        keys = self.part_of_row[rows] * self.n_columns + np.arange(self.n_columns)[columns]
        places, (down, across) = self.column_places(rows, columns), self.offsets()
        return np.where(self.column_keys[places] == keys, down[rows] + across[places], -1)

    def ends(self) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """The row group and the column group of each block."""
        widths = np.diff(self.column_starts)
        heights = np.repeat(np.diff(self.row_starts), widths)
        shifts = np.cumsum(heights) - heights - np.repeat(self.row_starts[:-1], widths)
        rows = np.arange(heights.sum(), dtype=np.int32) - np.repeat(
            shifts.astype(np.int32), heights
        )
        return rows, np.repeat(np.arange(len(heights), dtype=np.int32), heights)

    def sizes(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        return np.bincount(self.row_group), np.bincount(self.column_group)

    def cells(self, surplus: int) -> NDArray[np.float64]:
        """The size of each block, if a diagonal cell counts `surplus` times more than once."""
        (rows, columns), (heights, widths) = self.ends(), self.sizes()
        return heights[rows].astype(np.float64) * (widths[columns] + surplus * (rows == columns))

    def examples(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """A row of each row group, and a column of each column group."""
        rows, columns = (np.empty(len(sizes), np.int64) for sizes in self.sizes())
        rows[self.row_group] = np.arange(len(self.row_group))
        columns[self.column_group] = self.column_keys % self.n_columns
        return rows, columns


def find_blocks(constraints: Constraints, traits: Traits | None = None) -> Blocks:
    """Lines share a group if their strata, fixed cells and traits agree: by default their sums."""
    (n_rows, n_columns), strata, fixed = constraints.shape, constraints.strata, constraints.fixed
    stratum = strata.of_row.astype(np.int64) if strata else np.zeros(n_rows, np.int64)
    row_class, column_class = fixed[:2] if fixed else map(np.zeros, constraints.shape)
    parts, columns, sums = constraints.column_sums_by_part
    of_rows, of_columns = traits or ([-constraints.row_sums], [sums])
    row_traits = [stratum, *of_rows, row_class]
    if constraints.kind.network:
        part_of_row = parts
        row_group = column_group = _number([*row_traits, *of_columns, column_class])
    else:
        part_of_row, row_group = stratum, _number(row_traits)
        column_group = _number([parts, *of_columns, column_class[columns]])
    n_parts = part_of_row.max() + 1
    row_starts = _starts(row_group, part_of_row, n_parts)
    column_starts = _starts(column_group, parts, n_parts)
    block_starts = np.append(0, np.cumsum(np.diff(row_starts) * np.diff(column_starts)))
    keys = parts.astype(np.int64) * n_columns + columns
    return Blocks(
        part_of_row,
        row_group,
        keys,
        column_group,
        row_starts,
        column_starts,
        block_starts,
        n_columns,
    )


def _number(traits: list[Any]) -> NDArray[np.int64]:
    """Number the distinct combinations in rising order. The first trait counts most."""
    order = np.lexsort(traits[::-1])
    is_new = np.any([np.diff(trait[order]) != 0 for trait in traits], axis=0)
    numbers = np.empty(len(order), np.int64)
    numbers[order] = np.append(0, np.cumsum(is_new))
    return numbers


def _starts(groups: NDArray, parts: NDArray, n_parts: int) -> NDArray[np.int64]:
    part_of_group = np.empty(groups.max() + 1, np.int64)
    part_of_group[groups] = parts
    return np.searchsorted(part_of_group, np.arange(n_parts + 1))
