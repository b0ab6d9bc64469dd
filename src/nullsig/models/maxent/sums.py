"""Sums over each line's cells in a tier, without a pass over the cells.

On a domain's `level` scale a cell's mean is a logistic function of its line, whose poles are π
from the real axis. Twelve Chebyshev points on each unit of that scale then match every cell to
about 1e-13 of its own value, and so every sum of cells too.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.polynomial import chebyshev
from numpy.typing import NDArray

from nullsig.errors import BudgetError
from nullsig.models.maxent.domains import Domain
from nullsig.models.maxent.double_double import DoubleDouble, rounded_sum, shifted
from nullsig.models.maxent.tiers import Tier

if TYPE_CHECKING:
    from scipy.sparse import csr_array

ORDER = 12
POINTS = chebyshev.chebpts1(ORDER)
TO_LAGRANGE = np.linalg.inv(chebyshev.chebvander(POINTS, ORDER - 1))
LINES_AT_ONCE = 4096


class OutOfRangeError(ArithmeticError):
    """Multipliers at which some cell has no distribution."""


class Anchors(NamedTuple):
    """The lines of one side at which cells are computed."""

    multipliers: DoubleDouble
    of_line: NDArray[np.intp]
    """The anchor that is the line itself, or -1."""
    shares: "csr_array | None" = None
    """Each line as a mix of anchors. None if every line is its own anchor."""

    def spread(self, on_lines: NDArray) -> NDArray:
        return on_lines if self.shares is None else self.shares.T @ on_lines

    def gather(self, on_anchors: NDArray) -> NDArray:
        return on_anchors if self.shares is None else self.shares @ on_anchors


def every_line(multipliers: DoubleDouble) -> Anchors:
    return Anchors(multipliers, np.arange(len(multipliers)))


def few_anchors(
    domain: Domain, multipliers: DoubleDouble, top: DoubleDouble, kept: NDArray
) -> Anchors:
    """Interpolate all lines but those in `kept`. `top` is the other side's largest multiplier."""
    from scipy.sparse import csr_array

    if len(multipliers) <= ORDER:
        return every_line(multipliers)
    t = rounded_sum(multipliers, top)
    t[kept] = t.min()
    if not t.max() < domain.ceiling:
        raise OutOfRangeError
    levels = domain.level(t)
    # Panels run down from the highest line, since an anchor above it could be out of range.
    depths = levels.max() - levels
    panels = depths.astype(np.int32)
    used = np.bincount(panels) > 0
    anchor_depths = (np.flatnonzero(used)[:, None] + (POINTS + 1) / 2).ravel()
    if len(anchor_depths) >= len(multipliers):
        return every_line(multipliers)
    anchors = shifted(-top, domain.at_level(levels.max() - anchor_depths))
    weights = _lagrange_weights(2 * (depths - panels) - 1)
    firsts = (ORDER * (np.cumsum(used) - 1)).astype(np.int32)[panels]
    places = firsts[:, None] + np.arange(ORDER, dtype=np.int32)
    of_line = np.full(len(multipliers), -1)
    of_line[kept] = len(anchors) + np.arange(len(kept))
    weights[kept], places[kept] = np.arange(ORDER) == 0, of_line[kept, None]
    index_type = np.int32 if weights.size < 2**31 else np.int64
    starts = np.arange(0, weights.size + 1, ORDER, dtype=index_type)
    shape = len(multipliers), len(anchors) + len(kept)
    shares = csr_array((weights.ravel(), places.ravel(), starts), shape)
    return Anchors(np.append(anchors, multipliers[kept]), of_line, shares)


def _lagrange_weights(positions: NDArray) -> NDArray:
    weights = np.empty((len(positions), ORDER))
    for start in range(0, len(positions), LINES_AT_ONCE):
        part = slice(start, start + LINES_AT_ONCE)
        np.matmul(chebyshev.chebvander(positions[part], ORDER - 1), TO_LAGRANGE, out=weights[part])
    return weights


MAX_EXACT_BLOCKS = 300_000
MAX_BLOCKS = 50_000_000

CellFunction = Callable[[NDArray, NDArray], NDArray]
"""Takes cells' t and their means, which are the slow part of most such functions."""


def the_mean(t: NDArray, mean: NDArray) -> NDArray:
    return mean


class Parameters:
    """The natural parameters of a tier's cells, held for each pair of anchors."""

    def __init__(self, domain: Domain, tier: Tier, multipliers: DoubleDouble) -> None:
        self.tier, self.exact = tier, tier.n_blocks <= MAX_EXACT_BLOCKS
        if self.exact:
            self.rows = every_line(multipliers[tier.rows])
            self.columns = every_line(multipliers[tier.columns])
        else:
            self.rows, self.columns = _interpolate(domain, tier, multipliers)
        if len(self.rows.multipliers) * len(self.columns.multipliers) > MAX_BLOCKS:
            raise BudgetError(
                "These margins have too many distinct values over too wide a range: the fit needs "
                f"{len(self.rows.multipliers):,} × {len(self.columns.multipliers):,} blocks of "
                f"cells, and the limit is {MAX_BLOCKS:,}."
            )
        sides, bounded = (self.rows.multipliers, self.columns.multipliers), domain.ceiling < np.inf
        # Only a t next to the ceiling needs the multipliers' second halves.
        self.blocks = (
            rounded_sum(sides[0][:, None], sides[1])
            if bounded
            else np.add.outer(*(side.real.copy() for side in sides))
        )
        # A diagonal between two anchors rescales its block. Any other is added on afterwards.
        rows = self.rows.of_line[tier.own_rows]
        columns = self.columns.of_line[tier.own_columns - tier.n_rows]
        anchored = (rows >= 0) & (columns >= 0)
        self.own_blocks = rows[anchored], columns[anchored]
        self.own_scales = 1 + tier.surplus / tier.sizes[tier.own_rows[anchored]]
        self.loose_rows, self.loose_columns = tier.own_rows[~anchored], tier.own_columns[~anchored]
        self.loose = rounded_sum(multipliers[self.loose_rows], multipliers[self.loose_columns])
        # A lone node's missing cell may be out of range, so a harmless value stands there.
        self.blocks[self.own_blocks] = np.where(self.own_scales, self.blocks[self.own_blocks], -1)
        if bounded and not self.blocks.max() < domain.ceiling:
            raise OutOfRangeError
        self.block_means, self.loose_means = domain.mean(self.blocks), domain.mean(self.loose)

    def apply(self, function: CellFunction) -> "CellValues":
        blocks = function(self.blocks, self.block_means)
        if len(self.own_scales):
            blocks = blocks.copy()
            blocks[self.own_blocks] *= self.own_scales
        return CellValues(self, blocks, self.tier.surplus * function(self.loose, self.loose_means))


class CellValues(NamedTuple):
    """Some function of each cell in a tier."""

    at: Parameters
    blocks: NDArray
    loose: NDArray

    def line_sums(self, factors: NDArray | None = None) -> NDArray:
        """Each single line's sum, with every cell times the factor of the line that crosses it."""
        at, tier = self.at, self.at.tier
        weights = tier.sizes if factors is None else tier.sizes * factors
        sums = np.empty(len(weights))
        sums[tier.rows] = at.rows.gather(self.blocks @ at.columns.spread(weights[tier.columns]))
        sums[at.loose_rows] += self.loose * (1 if factors is None else factors[at.loose_columns])
        if tier.symmetric:
            sums[tier.columns] = sums[tier.rows]
            return sums
        sums[tier.columns] = at.columns.gather(at.rows.spread(weights[tier.rows]) @ self.blocks)
        sums[at.loose_columns] += self.loose * (1 if factors is None else factors[at.loose_rows])
        return sums


def _interpolate(domain: Domain, tier: Tier, multipliers: DoubleDouble) -> tuple[Anchors, Anchors]:
    rows, columns = multipliers[tier.rows], multipliers[tier.columns]
    top_row, top_column = rows.argmax(), columns.argmax()
    # Only the top nodes' diagonal cells can be out of range, or outweigh the rest of their lines.
    tops = (tier.own_rows == top_row) | (tier.own_columns == top_column + tier.n_rows)
    row_anchors = few_anchors(domain, rows, columns[top_column], tier.own_rows[tops])
    if tier.symmetric:
        return row_anchors, row_anchors
    kept_columns = tier.own_columns[tops] - tier.n_rows
    return row_anchors, few_anchors(domain, columns, rows[top_row], kept_columns)
