"""Forced cells split a model into tiers, each fitted and normalised on its own."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig.data.cells import Kind
from nullsig.models.maxent.double_double import DoubleDouble, shifted
from nullsig.models.maxent.margins import diagonal_surplus


class Lines(NamedTuple):
    """The rows or the columns of a model. All but `group` have one entry for each group."""

    group: NDArray[np.intp]
    sizes: NDArray[np.float64]
    sums: NDArray[np.float64]
    multipliers: DoubleDouble
    tiers: NDArray[np.int64]
    """Multipliers count only between lines of one tier. Other cells are forced."""


class Tier:
    """Groups of rows and columns whose cells are all free.

    A vector over a tier has an entry for each row group, and then one for each column group.
    """

    def __init__(self, rows: NDArray, columns: NDArray, all_sizes: NDArray, kind: Kind) -> None:
        """`rows` and `columns` are places in such a vector over the whole model."""
        self.places, self.n_rows = np.append(rows, columns), len(rows)
        self.sizes = all_sizes[self.places]
        self.rows, self.columns = slice(len(rows)), slice(len(rows), None)
        self.surplus = diagonal_surplus(kind)
        nodes = columns - len(all_sizes) // 2
        self.symmetric = kind.undirected and np.array_equal(rows, nodes)
        self.own_rows = self.own_columns = np.empty(0, np.intp)
        """Pairs of a row group and a column group that are the same nodes, by place in the tier."""
        if self.surplus:
            _, self.own_rows, own_columns = np.intersect1d(rows, nodes, True, return_indices=True)
            self.own_columns = own_columns + len(rows)

    @property
    def n_blocks(self) -> int:
        return self.n_rows * (len(self.places) - self.n_rows)

    @cached_property
    def signs(self) -> NDArray:
        """The direction that changes no cell: rows up and columns down."""
        return np.where(np.arange(len(self.places)) < self.n_rows, 1.0, -1.0)

    def total(self, line_sums: NDArray) -> float:
        """Add up a sum over each single row's cells."""
        return float(self.sizes[self.rows] @ line_sums[self.rows])


class TierSplit:
    """Vectors here have an entry for each row group, and then one for each column group."""

    def __init__(self, rows: Lines, columns: Lines, kind: Kind) -> None:
        self.sizes = np.append(rows.sizes, columns.sizes)
        self.n_rows, self.kind = len(rows.sizes), kind
        row_counts = _crossings(rows.tiers, columns.tiers, columns.sizes, diagonal_surplus(kind))
        column_counts = _crossings(-columns.tiers, -rows.tiers, rows.sizes, diagonal_surplus(kind))
        ones, self.free = np.append(row_counts, column_counts, axis=1)
        """`free` counts a single line's free cells, and `ones` its cells that are forced to 1."""
        self.ones = ones * (not kind.weighted)
        self.levels = np.append(rows.tiers, columns.tiers)

    @cached_property
    def tiers(self) -> list[Tier]:
        places = np.flatnonzero(self.free)
        places = places[np.argsort(self.levels[places], kind="stable")]
        parts = np.split(places, np.flatnonzero(np.diff(self.levels[places])) + 1)
        return [
            Tier(part[part < self.n_rows], part[part >= self.n_rows], self.sizes, self.kind)
            for part in parts
            if len(part)
        ]


def _crossings(tiers: NDArray, crossing: NDArray, sizes: NDArray, surplus: int) -> NDArray:
    """For each line, its cells in crossing lines of a lower tier, and those in its own tier."""
    order = np.argsort(crossing, kind="stable")
    ranked, running = crossing[order], np.append(0, np.cumsum(sizes[order]))
    lower = running[np.searchsorted(ranked, tiers)]
    counts = np.array([lower, running[np.searchsorted(ranked, tiers, side="right")] - lower])
    return counts + surplus * np.array([crossing < tiers, crossing == tiers]) if surplus else counts


def shown_multipliers(rows: Lines, columns: Lines, split: TierSplit) -> NDArray[np.float64]:
    """Fix the constant that can move between rows and columns, and mark lines without one."""
    multipliers, kind = np.append(rows.multipliers, columns.multipliers), split.kind
    shown = multipliers.real.copy()
    for tier in [] if kind.undirected else split.tiers:
        own = multipliers[tier.places]
        if kind.weighted:
            # Centring would round away the small t of the heaviest cells.
            own = shifted(own, tier.signs * own[tier.columns].real.max())
            constant = (own[tier.columns].max().real - own[tier.rows].max().real) / 2
        else:
            constant = np.average(own[tier.columns].real, weights=tier.sizes[tier.columns])
        shown[tier.places] = shifted(own, tier.signs * constant).real
    return np.where(split.free > 0, shown, _limits(rows, columns, split))


def _limits(rows: Lines, columns: Lines, split: TierSplit) -> NDArray:
    """+inf for a line that is 1 against every fitted line, -inf if 0, and NaN if some of each."""
    limits = np.full(len(split.sizes), np.nan)
    is_row = np.arange(len(limits)) < split.n_rows
    if len(fitted := split.levels[split.free > 0]):
        upward = np.where(is_row, np.inf, -np.inf)
        limits = np.where(split.levels > fitted.max(), upward, limits)
        limits = np.where(split.levels < fitted.min(), -upward, limits)
    room = np.where(is_row, len(columns.group), len(rows.group)) + diagonal_surplus(split.kind)
    limits[split.ones == room] = np.inf
    limits[np.append(rows.sums, columns.sums) == 0] = -np.inf
    return limits
