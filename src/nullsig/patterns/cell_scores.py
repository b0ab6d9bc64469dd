"""How surprising each non-zero cell's weight is, given the totals of its row and its column.

A model's own tail would not do. A very heavy cell raises both its totals, the model then expects
it, and it would rank last. Given the totals it still stands out, because it leaves so little for
the rest of its lines. The tails are approximate: they rank cells, and samples give the p-values.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig._jit import inline, kernel
from nullsig.data.dataset import Dataset
from nullsig.data.knowledge import check_blocks
from nullsig.models.constrained.blocks import Blocks, find_blocks
from nullsig.models.constrained.model import ConstrainedModel, pose_problem
from nullsig.models.maxent.margins import diagonal_surplus
from nullsig.models.two_totals.fill import least_weight, line_totals

MOST_SCALINGS, SCALED = 1000, 1e-9
ROUNDING = 1e-12
LIGHT = 0.7
"""A cell with under this share of its expected excess scores 0, which spares half of the work."""


class CellScorer(NamedTuple):
    description: str
    """Completes "its tail under ...", in the methods."""
    blocks: Blocks
    means: NDArray
    """Of a cell in each block."""
    log_tails: Callable[[NDArray, NDArray, NDArray], NDArray]
    """From the cells' rows, the places of their columns, and their values."""

    def expected(self, rows: NDArray, columns: NDArray) -> NDArray:
        return self.means[self.blocks.of_cells(rows, columns)]

    def scores(self, rows: NDArray, columns: NDArray, values: NDArray) -> NDArray:
        """The log10 of each cell's tail."""
        return self.log_tails(rows, self.blocks.column_places(rows, columns), values) / math.log(10)


class Lines(NamedTuple):
    """The rows, or the columns of each part. An excess is a weight less its least value."""

    excess: NDArray
    n_cells: NDArray
    """Those that hold the excess."""
    offset: NDArray
    """As `Blocks.offsets`."""
    group: NDArray
    sums: NDArray
    """For each group of lines, the model's sums over a line of chance × mean excess^0, 1 and 2."""


def under_swap_fill(null: Any) -> CellScorer:
    """The tail is given that the cell is not 0, so that a rare link does not pass for heavy."""
    model, least = null.scoring_model, least_weight(null.data.domain)
    fill = line_totals(null.data.presence())
    tails = _given_totals(
        null.data, model.blocks, model.chances, model.block_excesses(), fill, least
    )
    description = (
        "the enhanced configuration model (Mastrandrea et al., 2014), given that it is not 0 "
        "and given"
    )
    return CellScorer(description, model.blocks, model.block_means(), tails)


def under_swap(null: Any) -> CellScorer:
    model = (
        null.model if isinstance(null.model, ConstrainedModel) else ConstrainedModel.fit(null.data)
    )
    means = model.block_means()
    tails = _given_totals(null.data, model.blocks, np.ones(len(means)), means, None, 0)
    return CellScorer("the MaxEnt model, given", model.blocks, means, tails)


def _given_totals(
    data: Dataset,
    blocks: Blocks,
    chances: NDArray,
    excesses: NDArray,
    fill: tuple[NDArray, NDArray] | None,
    least: int,
) -> Callable[..., NDArray]:
    in_blocks, sides = blocks.cells(diagonal_surplus(data.kind)) * chances, []
    for side, group in enumerate((blocks.row_group, blocks.column_group)):
        ends, sizes = blocks.ends()[side], blocks.sizes()[side]
        sums = np.array([np.bincount(ends, in_blocks * excesses**k) / sizes for k in range(3)])
        n_cells = fill[side].astype(np.float64) if fill else sums[0, group]
        sides.append(
            Lines(
                line_totals(data)[side] - least * n_cells,
                n_cells,
                blocks.offsets()[side],
                group,
                sums,
            )
        )
    # Half of the error rate is shared out by expected weight, since heavy cells matter most.
    typical = np.sum(in_blocks * (least + excesses)) / max(in_blocks.sum(), 1)
    log_shares = np.log((1 + (least + excesses) / (typical or 1)) / 2)
    by_block, whole = np.column_stack([chances, excesses, log_shares]), data.domain == "integer"
    return lambda rows, places, values: _log_tails(
        sides[0], sides[1], by_block, rows, places, values - least, whole
    )


@kernel
def _log_tails(
    all_rows: Lines,
    all_columns: Lines,
    by_block: NDArray,
    rows: NDArray,
    columns: NDArray,
    excesses: NDArray,
    whole: bool,
) -> NDArray:
    tails = np.zeros(len(rows))
    for cell in range(len(rows)):
        block = all_rows.offset[rows[cell]] + all_columns.offset[columns[cell]]
        chance, mean = by_block[block, 0], by_block[block, 1]
        if excesses[cell] > LIGHT * mean:
            a, shape_a, rate_a = _rest_of_line(all_rows, rows[cell], chance, mean, whole)
            b, shape_b, rate_b = _rest_of_line(all_columns, columns[cell], chance, mean, whole)
            if a > b:
                a, shape_a, b, shape_b = b, shape_b, a, shape_a
            if shape_a and shape_b:
                slope = rate_a + rate_b - _rate(mean, whole)
                tails[cell] = _log_tail(excesses[cell], slope, a, shape_a, b, shape_b)
            tails[cell] = min(tails[cell] - by_block[block, 2], 0)
    return tails


@inline
def _rate(mean: float, whole: bool) -> float:
    return math.log1p(1 / mean) if whole else 1 / mean


@inline
def _rest_of_line(
    lines: Lines, line: int, chance: float, mean: float, whole: bool
) -> tuple[float, float, float]:
    """Take the other cells' sum as gamma. Return where it would be 0, its shape and its rate.

    The shape is 0 if they can hold nothing. For counts, a shift makes it a negative binomial.
    """
    group = lines.group[line]
    n_cells, first, second = lines.sums[0, group], lines.sums[1, group], lines.sums[2, group]
    rest = first - chance * mean
    if lines.n_cells[line] < 1.5 or rest <= ROUNDING * first:
        return 0.0, 0.0, 0.0
    expected = rest * (lines.n_cells[line] - 1) / (n_cells - chance)
    scale = max((second - chance * mean**2) / rest, rest / (n_cells - chance))
    shape = max(expected / scale, 1.0)
    return lines.excess[line] + whole * (shape + 1) / 2, shape, _rate(expected / shape, whole)


@inline
def _log_tail(x: float, slope: float, a: float, shape_a: float, b: float, shape_b: float) -> float:
    """Of the density exp(slope x) (a - x)^(shape_a - 1) (b - x)^(shape_b - 1) on 0 to a ≤ b.

    By Laplace's method on the scale of log(a - x), on which the density has no upper end.
    """
    gap, power = b - a, shape_b - 1
    left, at_mode = max(a - x, ROUNDING * a), a
    if slope > 0:
        half = (shape_a + power - slope * gap) / 2
        root = math.sqrt(half**2 + slope * shape_a * gap)
        at_mode = min(a, (half + root) / slope if half > 0 else shape_a * gap / (root - half))
    above = _mills_ratio(at_mode, slope, shape_a, gap, power)
    to_mode = math.log(a / at_mode) if at_mode < a else 0.0
    below = to_mode * above / math.sqrt(to_mode**2 + above**2)
    log_density = slope * (at_mode - left) + shape_a * math.log(left / at_mode)
    log_density += power * math.log((left + gap) / (at_mode + gap))
    if left > at_mode:
        share_below = math.exp(log_density) * math.log(a / left) / to_mode
        return math.log1p(-share_below * below / (above + below))
    beyond = _mills_ratio(left, slope, shape_a, gap, power)
    return min(log_density + math.log(beyond / (above + below)), 0.0)


@inline
def _mills_ratio(left: float, slope: float, shape: float, gap: float, power: float) -> float:
    """A tail over the density where it starts. It is right for a line, and at a parabola's peak."""
    share = left / (left + gap)
    fall = max(shape + power * share - slope * left, 0.0)
    bend = max(slope * left - power * share * (1 - share), ROUNDING)
    return 2 / (fall + math.sqrt(fall**2 + 8 / math.pi * bend))


def under_shuffle(null: Any) -> CellScorer:
    """The tail of Fisher's exact test of a cell against the rest, by the root of its deviance."""
    from scipy.special import log_ndtr, xlog1py

    data, blocks = null.data, find_blocks(null.data.constraints)
    check_blocks(blocks.n_blocks)
    means, (row_sums, column_sums) = _independent_means(data, blocks), line_totals(data)
    of_stratum = np.bincount(blocks.part_of_row, row_sums)[blocks.part_of_row]

    down, across = blocks.offsets()

    def log_tails(rows: NDArray, places: NDArray, values: NDArray) -> NDArray:
        mean = means[down[rows] + across[places]]
        in_row, in_column = row_sums[rows], column_sums[places]
        rest = of_stratum[rows] - in_row - in_column + mean
        expected = np.maximum([mean, rest, in_row - mean, in_column - mean], ROUNDING)
        surplus = values - 0.5 - mean
        gaps = np.maximum(np.outer([1, 1, -1, -1], surplus), -expected)
        deviance = 2 * np.sum(xlog1py(expected + gaps, gaps / expected) - gaps, axis=0)
        return log_ndtr(-np.sign(surplus) * np.sqrt(np.maximum(deviance, 0)))

    return CellScorer("independence, given", blocks, means, log_tails)


def _independent_means(data: Dataset, blocks: Blocks) -> NDArray:
    """Iterative proportional fitting, which without missing cells is exact at once."""
    problem, is_open = pose_problem(data, blocks)
    fitted, wanted = problem.cells * is_open, problem.sums(problem.totals)
    for _ in range(MOST_SCALINGS):
        for family in problem.families:
            fitted *= (wanted / np.maximum(problem.sums(fitted), 1e-300))[family]
        if np.allclose(problem.sums(fitted), wanted, rtol=SCALED, atol=0):
            break
    return fitted / problem.cells
