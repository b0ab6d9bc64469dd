"""The two-way tables of a statement `a ~ b | given`, one for each stratum."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from nullsig.data.frequencies import Frequencies
from nullsig.errors import BudgetError
from nullsig.models.loglinear.records import Records, Term, n_cells

MOST_POOLED_CELLS = 25_000_000


class Statement(NamedTuple):
    """Variable numbers. A side with several variables has a level for each combination."""

    a: Term
    b: Term
    given: Term

    def within(self, table: Frequencies) -> "Statement":
        """Also given the user's strata, and the variables on which the structural zeros depend."""
        granted = [table.names.index(table.strata)] if table.strata else []
        if (zeros := table.impossible) is not None:
            granted += [at for at in range(zeros.ndim) if (zeros.any(at) != zeros.all(at)).any()]
        return self._replace(given=tuple(sorted({*self.given, *granted} - {*self.a, *self.b})))


class StratifiedTable:
    """Only the strata in which both sides vary are kept, since the others say nothing."""

    def __init__(self, table: Frequencies, statement: Statement) -> None:
        self.table, self.statement, self.n_records = table, statement, int(table.counts.sum())
        lines = np.flatnonzero(table.counts)
        strata, rows, columns = (
            _level_numbers(table, term, lines) for term in (statement.given, *statement[:2])
        )
        self.shape = int(rows.max()) + 1, int(columns.max()) + 1
        if n_cells(self.shape, (0, 1)) > MOST_POOLED_CELLS:
            raise BudgetError(
                f"The two sides have {self.shape[0]:,} and {self.shape[1]:,} levels, and their "
                f"table may have {MOST_POOLED_CELLS:,} cells. Use fewer variables or levels."
            )
        is_kept = _varies(strata, rows) & _varies(strata, columns)
        a, b, given = statement
        if self.shape == (2, 2) and (zeros := table.impossible_among([*given, *a, *b])) is not None:
            # With one of its four cells impossible, a stratum's totals fix the others.
            is_fixed = np.asarray(zeros.reshape(*zeros.shape[: len(given)], -1).any(axis=-1))
            is_kept[
                strata[
                    np.broadcast_to(
                        is_fixed[tuple(table.levels[list(given)][:, lines])], len(lines)
                    )
                ]
            ] = False
        kept = is_kept[strata]
        self.lines, self.rows, self.columns = lines[kept], rows[kept], columns[kept]
        self.strata, self.counts = (is_kept.cumsum() - 1)[strata[kept]], table.counts[self.lines]
        self.sizes = np.bincount(self.strata, self.counts)

    @cached_property
    def margins(self) -> tuple[csr_array, csr_array]:
        """The totals of each side's levels, with a row for each stratum."""
        first, second = (
            csr_array((self.counts, (self.strata, levels)), (len(self.sizes), size))
            for levels, size in zip((self.rows, self.columns), self.shape, strict=True)
        )
        return first, second

    @cached_property
    def cells(self) -> NDArray:
        """All the tables, by stratum. This is for sides with few levels."""
        places = (self.strata * self.shape[0] + self.rows) * self.shape[1] + self.columns
        length = len(self.sizes) * self.shape[0] * self.shape[1]
        return np.bincount(places, self.counts, length).reshape(-1, *self.shape)

    @cached_property
    def observed(self) -> NDArray:
        """Summed over the strata, as are `expected` and `spread`."""
        places = self.rows * self.shape[1] + self.columns
        return np.bincount(places, self.counts, self.shape[0] * self.shape[1]).reshape(self.shape)

    @cached_property
    def expected(self) -> NDArray[np.float64]:
        return self._products(self.sizes)

    @cached_property
    def spread(self) -> NDArray[np.float64]:
        """Scaled by its root, the cells' excesses have a variance of at most 1 in any direction."""
        return self._products(self.sizes - 1)

    def _products(self, divisors: NDArray) -> NDArray[np.float64]:
        first, second = self.margins
        return (first.T @ (second / divisors[:, None])).toarray()


def _level_numbers(table: Frequencies, term: Term, lines: NDArray) -> NDArray[np.int64]:
    """One variable keeps its own numbers. Several get one for each combination that occurs."""
    levels = Records(table.levels[list(term)][:, lines], tuple(table.sizes[v] for v in term))
    keys = levels.keys(levels.variables)
    if len(term) < 2:
        return keys
    if n_cells(table.sizes, term) > 8 * len(keys):
        return np.unique(keys, return_inverse=True)[1]
    return ((np.bincount(keys) > 0).cumsum() - 1)[keys]


def _varies(strata: NDArray, levels: NDArray) -> NDArray[np.bool_]:
    any_level = np.zeros(strata.max() + 1, np.int64)
    any_level[strata] = levels
    return np.bincount(strata, levels != any_level[strata]) > 0
