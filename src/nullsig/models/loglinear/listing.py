"""The cells of the full table that matter, found without holding it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig.models.loglinear.factors import Factor, join_rows, log_probabilities
from nullsig.models.loglinear.records import Records, shared_ranks

FLOOR_STEP = 4


class Listing(NamedTuple):
    levels: NDArray
    observed: NDArray[np.int64]
    log_fitted: NDArray[np.float64]
    """With very many variables the counts themselves underflow."""

    @property
    def fitted(self) -> NDArray[np.float64]:
        return np.exp(self.log_fitted)

    @property
    def residuals(self) -> NDArray[np.float64]:
        """Deviance residuals: over the full table, their squares sum to the deviance."""
        excess = self.observed - self.fitted
        log_ratio = np.log(np.maximum(self.observed, 1)) - self.log_fitted
        return np.sign(excess) * np.sqrt(2 * np.maximum(self.observed * log_ratio - excess, 0))


def occupied_cells(factors: Sequence[Factor], table: Records) -> Listing:
    levels, counts = table.distinct(table.variables)
    log_shares = log_probabilities(factors, Records(levels, table.sizes))
    return Listing(levels, counts, log_shares + np.log(table.n_records))


def pearson(occupied: Listing) -> float:
    """An empty cell adds its fitted count, and these are what the occupied cells leave."""
    fitted = occupied.fitted
    with np.errstate(divide="ignore", over="ignore"):
        own = np.sum((occupied.observed - fitted) ** 2 / fitted)
    return float(own + max(0, occupied.observed.sum() - fitted.sum()))


def cells_above(
    factors: Sequence[Factor], table: Records, floor: float
) -> tuple[Records, NDArray[np.float64], bool]:
    """The cells with a positive fit of at least `floor`, their fits, and if that is all of them.

    Cells grow a factor at a time. Their counts only fall, so a part below the floor can go.
    """
    rows: list[NDArray] = []
    fitted, complete = np.array([float(table.n_records)]), True
    for factor in factors:
        strata = factor.strata_given(rows, len(fitted))
        heavy = np.flatnonzero(factor.counts >= floor)
        starts = np.searchsorted(heavy, factor.starts)
        widths = np.diff(starts)[strata]
        source = np.arange(len(fitted)).repeat(widths)
        own = heavy[(starts[strata] + widths - widths.cumsum())[source] + np.arange(len(source))]
        fitted = fitted[source] * factor.shares[own]
        kept = fitted >= floor
        complete &= len(heavy) == len(factor.counts) and bool(kept.all())
        rows = [earlier[source[kept]] for earlier in rows] + [own[kept]]
        fitted = fitted[kept]
    return join_rows(factors, rows, table.sizes), fitted, complete


def full_table(factors: Sequence[Factor], table: Records, n_cells: int) -> NDArray:
    cells, fitted, _ = cells_above(factors, table, 0)
    return np.bincount(cells.keys(cells.variables), fitted, n_cells)


def largest_residuals(
    factors: Sequence[Factor], table: Records, occupied: Listing, n: int
) -> Listing:
    """An empty cell's squared residual is twice its fit, so only the heaviest ones can place."""
    floor = float(table.n_records)
    while True:
        cells, fitted, complete = cells_above(factors, table, floor)
        empty = ~np.isin(*shared_ranks(cells.levels, occupied.levels, table.sizes))
        found = Listing(cells.levels[:, empty], np.zeros(empty.sum(), int), np.log(fitted[empty]))
        both = Listing(*map(np.hstack, zip(occupied, found, strict=True)))
        squares = both.residuals**2
        best = np.argsort(-squares, kind="stable")[:n]
        if complete or (len(best) == n and squares[best[-1]] >= 2 * floor):
            return Listing(both.levels[:, best], both.observed[best], both.log_fitted[best])
        floor /= FLOOR_STEP
