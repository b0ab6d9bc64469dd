"""Categorical records as level numbers, and their marginal counts without a full table."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig.data.cells import Cells
from nullsig.data.frequencies import Frequencies

Term = tuple[int, ...]
"""Variable numbers, ascending."""
MOST_KEYS = 2**62
DENSE_KEYS_PER_RECORD = 8


class Records(NamedTuple):
    levels: NDArray
    """`levels[v, i]` is the level of variable v in record i."""
    sizes: tuple[int, ...]

    @classmethod
    def expanded(cls, table: Frequencies) -> "Records":
        levels = table.levels.astype(np.min_scalar_type(max(table.sizes)))
        return cls(levels.repeat(table.counts, axis=1), table.sizes)

    @classmethod
    def from_cells(cls, cells: Cells, sizes: tuple[int, ...]) -> "Records":
        return cls((cells.indices.reshape(-1, len(sizes)) - first_columns(sizes)[:-1]).T, sizes)

    @property
    def n_records(self) -> int:
        return self.levels.shape[1]

    @property
    def variables(self) -> Term:
        return tuple(range(len(self.sizes)))

    def to_cells(self) -> Cells:
        starts = first_columns(self.sizes)
        indices = np.ascontiguousarray(self.levels.T + starts[:-1], np.int32).ravel()
        indptr = np.arange(self.n_records + 1, dtype=np.int32) * np.int32(len(self.sizes))
        return Cells(indptr, indices, int(starts[-1]))

    def select(self, term: Sequence[int]) -> "Records":
        return Records(self.levels[list(term)], tuple(self.sizes[v] for v in term))

    def keys(self, term: Iterable[int]) -> NDArray[np.int64]:
        """A number for each record that sorts as its levels of `term` do.

        It is the cell's place in the marginal table, as long as that has at most 2**62 cells.
        """
        keys, bound = np.zeros(self.n_records, np.int64), 1
        for variable in term:
            if bound * self.sizes[variable] > MOST_KEYS:
                keys, bound = np.unique(keys, return_inverse=True)[1], self.n_records
            keys *= self.sizes[variable]
            keys += self.levels[variable]
            bound *= self.sizes[variable]
        return keys

    def dense(self, term: Term) -> NDArray[np.int64]:
        """The marginal table, flat."""
        return np.bincount(self.keys(term), minlength=n_cells(self.sizes, term))

    def distinct(self, term: Sequence[int]) -> tuple[NDArray, NDArray[np.int64]]:
        """The levels of the marginal table's occupied cells, in order, and their counts."""
        _, first, counts = np.unique(self.keys(term), return_index=True, return_counts=True)
        return self.select(term).levels[:, first], counts

    def sum_n_log_n(self, term: Term) -> float:
        """Over the marginal table. The same counts in any order give the same bits."""
        if n_cells(self.sizes, term) <= DENSE_KEYS_PER_RECORD * self.n_records:
            counts = self.dense(term)
        else:
            counts = np.unique(self.keys(term), return_counts=True)[1]
        counts = np.sort(counts[counts > 1])
        return float(np.sum(counts * np.log(counts)))


def n_cells(sizes: Sequence[int], term: Iterable[int]) -> int:
    return math.prod(sizes[variable] for variable in term)


def first_columns(sizes: Sequence[int]) -> NDArray[np.int32]:
    """Where each variable's one-hot columns start, and where the last ones end."""
    return np.cumsum([0, *sizes], dtype=np.int32)


def shared_ranks(one: NDArray, other: NDArray, sizes: Sequence[int]) -> tuple[NDArray, NDArray]:
    """Number the distinct columns of two arrays of levels together, in order."""
    both = Records(np.hstack([one, other]), tuple(sizes))
    ranks = np.unique(both.keys(both.variables), return_inverse=True)[1]
    return ranks[: one.shape[1]], ranks[one.shape[1] :]
