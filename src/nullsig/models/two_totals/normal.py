"""The MaxEnt model of a signed table: normal cells, with each line's sum and sum of squares.

Section 5.2 of De Bie's paper proposes it. A cell's density is in proportion to exp(u x + t x²).
"""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from nullsig.data.dataset import Dataset
from nullsig.models.constrained.block_model import BlockModel
from nullsig.models.constrained.blocks import find_blocks
from nullsig.models.constrained.model import pose_problem

if TYPE_CHECKING:
    from nullsig.models.constrained.solver import Problem
    from nullsig.models.two_totals.solver import Moments

BELOW_ONE = 1 - 2.0**-53


@dataclass(frozen=True, eq=False)
class NormalModel(BlockModel):
    """Independent normal cells with the data's sums and sums of squares, on average.

    Its methods mean the same as those of `MaxEntModel`. Each cell is a block of its own.
    """

    means: NDArray[np.float64] = field(repr=False)
    deviations: NDArray[np.float64] = field(repr=False)
    parameters = ("means", "deviations")

    @classmethod
    def fit(cls, data: Dataset) -> Self:
        from nullsig.models.two_totals.solver import PairProblem, check_size, solve

        n_columns = len(data.constraints.column_sums_by_part[1])
        blocks = find_blocks(data.constraints, ([np.arange(data.shape[0])], [np.arange(n_columns)]))
        check_size(blocks.n_blocks, "Test fewer rows or columns.")
        whole, is_open = pose_problem(data, blocks)
        free = _without_constant_lines(whole, np.flatnonzero(is_open))
        cells, values = whole.only(free), whole.totals[free]
        # A common offset changes nothing in the model, and would swamp the squares.
        centre = values.mean() if len(free) and abs(values.mean()) > values.std() else 0
        values = values - centre
        families, totals = np.array(cells.families, np.uint32), np.array([values, values**2])
        problem = PairProblem(_moments, cells.cells, families, totals, u_is_log_odds=False)
        u, t, trace = solve(problem, *_start(families, values))
        means, deviations = whole.totals.astype(np.float64), np.zeros(blocks.n_blocks)
        means[free], deviations[free] = centre + u / (-2 * t), (-2 * t) ** -0.5
        labels = data.row_labels, data.column_labels
        return cls(data.constraints, blocks, *labels, trace, means, deviations)

    def expected_squares(self) -> tuple[NDArray, NDArray]:
        """Each row's and each column's expected sum of squares."""
        return self.line_sums(self.means**2 + self.deviations**2)

    def block_means(self) -> NDArray:
        return self.means

    def block_variances(self) -> NDArray:
        return self.deviations**2

    def block_chances(self) -> NDArray:
        return ((self.means != 0) | (self.deviations > 0)).astype(np.float64)

    def block_log_tails(self, blocks: NDArray, least: NDArray) -> NDArray:
        from scipy.special import log_ndtr

        with np.errstate(divide="ignore", invalid="ignore"):
            scores = (self.means[blocks] - least) / self.deviations[blocks]
        return log_ndtr(np.where(np.isnan(scores), np.inf, scores))

    def weights(self, blocks: NDArray, units: NDArray) -> NDArray:
        from scipy.special import ndtri

        return self.means[blocks] + self.deviations[blocks] * ndtri(np.minimum(units, BELOW_ONE))


def _without_constant_lines(problem: "Problem", free: NDArray) -> NDArray:
    """A line whose free cells are all equal has no variance, so they are forced."""
    while len(free):
        rest = problem.only(free)
        low, high = np.full((2, rest.n_multipliers), [[np.inf], [-np.inf]])
        for lines in rest.families:
            np.minimum.at(low, lines, rest.totals)
            np.maximum.at(high, lines, rest.totals)
        varies = (low < high)[rest.families].all(axis=0)
        if varies.all():
            break
        free = free[varies]
    return free


def _start(families: NDArray, values: NDArray) -> tuple[NDArray, NDArray]:
    """The exact fit to the rows alone or to the columns alone, whichever explains more."""
    fits = []
    for lines in families:
        sizes = np.bincount(lines)[lines]
        means = np.bincount(lines, values)[lines] / sizes
        fits.append((means, np.bincount(lines, (values - means) ** 2)[lines] / sizes))
    means, variances = min(fits, key=lambda fit: np.log(fit[1]).sum())
    return means / variances, -0.5 / variances


def _moments(u: NDArray, t: NDArray) -> "Moments":
    from nullsig.models.two_totals.solver import Moments

    variance = -0.5 / t
    mean = u * variance
    return Moments(
        (u * mean + np.log(2 * np.pi * variance)) / 2,
        (mean, variance + mean**2),
        (variance, 2 * mean * variance, 2 * variance * (variance + 2 * mean**2)),
    )
