"""The MaxEnt model that keeps each line's total and its number of non-zero cells.

For networks it is known as the enhanced configuration model (Mastrandrea et al., 2014). A cell's
excess is what it holds above the least non-zero value: 1 for counts, and 0 for real weights. A cell
is 0, or else has an excess e with a chance in proportion to exp(u + t e).
"""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from nullsig.data.dataset import Dataset
from nullsig.models.constrained.block_model import BlockModel
from nullsig.models.constrained.blocks import Blocks, find_blocks
from nullsig.models.constrained.model import pose_problem
from nullsig.models.maxent.domains import DOMAINS

if TYPE_CHECKING:
    from nullsig.models.constrained.solver import Problem
    from nullsig.models.two_totals.solver import Moments

FINEST_STEP, COARSER = 0.01, 1.3


@dataclass(frozen=True, eq=False)
class FillModel(BlockModel):
    """Independent cells with the data's totals and numbers of non-zero cells, on average.

    Its methods mean the same as those of `MaxEntModel`.
    """

    chances: NDArray[np.float64] = field(repr=False)
    """For each block, that a cell is not 0."""
    t: NDArray[np.float64] = field(repr=False)
    """The natural parameter of the excess, which is -inf where there is never any."""
    parameters = ("chances", "t")

    @classmethod
    def fit(cls, data: Dataset, most_blocks: int | None = None) -> Self:
        """To stay within `most_blocks`, lines that are merely similar share their multipliers."""
        from nullsig.models.two_totals.solver import check_size

        blocks = _blocks_of(data, most_blocks)
        check_size(blocks.n_blocks, "Use `swap_fill`, which has no such limit.")
        fill, is_open = pose_problem(data.presence(), blocks)
        weight = pose_problem(data, blocks)[0]
        excess = weight._replace(totals=weight.totals - least_weight(data.domain) * fill.totals)
        chances, t, trace = _solve(fill, excess, is_open, data.kind.undirected)
        constraints = replace(data.constraints, fill=True)
        return cls(constraints, blocks, data.row_labels, data.column_labels, trace, chances, t)

    def expected_fill(self) -> tuple[NDArray, NDArray]:
        """Each row's and each column's expected number of non-zero cells."""
        return self.line_sums(self.chances)

    def block_excesses(self) -> NDArray:
        """The mean excess of a cell that is not 0."""
        return DOMAINS[self.domain].mean(self.t)

    def block_means(self) -> NDArray:
        return self.chances * (least_weight(self.domain) + self.block_excesses())

    def block_variances(self) -> NDArray:
        excess = self.block_excesses()
        spread = DOMAINS[self.domain].variance(self.t, excess)
        mean = least_weight(self.domain) + excess
        return self.chances * (spread + (1 - self.chances) * mean**2)

    def block_chances(self) -> NDArray:
        return self.chances

    def block_log_tails(self, blocks: NDArray, least: NDArray) -> NDArray:
        excess = np.ceil(least) - 1 if self.domain == "integer" else least
        with np.errstate(divide="ignore", invalid="ignore"):
            tails = np.log(self.chances[blocks]) + np.where(excess > 0, self.t[blocks] * excess, 0)
        return np.where(least > 0, tails, 0.0)

    def weights(self, blocks: NDArray, units: NDArray) -> NDArray:
        return DOMAINS[self.domain].weight(self.t[blocks], units)


def least_weight(domain: str) -> int:
    return int(domain == "integer")


def _blocks_of(data: Dataset, most_blocks: int | None) -> Blocks:
    """Group lines by their fill and mean excess, in ever wider steps until the blocks are few."""
    sides = []
    for sums, fill in zip(*map(line_totals, (data, data.presence())), strict=True):
        sides.append([fill, (sums - least_weight(data.domain) * fill) / np.maximum(fill, 1)])
    blocks, step = find_blocks(data.constraints, (sides[0], sides[1])), FINEST_STEP
    while most_blocks and blocks.n_blocks > most_blocks and step < 2:
        rows, columns = ([np.round(np.log(each + 1e-300) / step) for each in own] for own in sides)
        blocks, step = find_blocks(data.constraints, (rows, columns)), COARSER * step
    return blocks


def line_totals(data: Dataset) -> tuple[NDArray, NDArray]:
    """Of the rows, and of the columns of each part."""
    return data.row_sums, data.constraints.column_sums_by_part[2]


def _solve(
    fill: "Problem", excess: "Problem", is_open: NDArray, undirected: bool
) -> tuple[NDArray, NDArray, NDArray]:
    """Each block's chance and t, and the trace of the fit."""
    from nullsig.models.two_totals.solver import PairProblem, solve

    may_vary, may_exceed = _what_is_free(fill, excess, is_open)
    is_live, families = may_vary | (fill.totals > 0), np.array(fill.families, np.uint32)
    cells, totals = fill.cells, np.array([fill.totals, excess.totals])
    if undirected:
        # A block and its mirror image are the same edges, so one stands for both.
        side = int(families[0].max()) + 1
        mirror = np.arange(side**2).reshape(side, side).T.ravel()
        families[1] -= side
        families[2:] = np.minimum(families[2:], families[2:, mirror])
        share = (1 + np.sign(mirror - np.arange(side**2))) / 2
        cells, totals, is_live = cells * share, totals * share, is_live & (share > 0)
    moments = partial(_moments, excess.domain)
    live = np.flatnonzero(is_live)
    problem = PairProblem(moments, cells[live], families.take(live, 1), totals.take(live, 1), True)
    n_cells, n_filled, in_excess = problem.sums(problem.cells, *problem.totals)
    domain, ends = DOMAINS[excess.domain], problem.families[:2]
    with np.errstate(divide="ignore", invalid="ignore"):  # some multipliers have no such block
        own_t = domain.parameter(in_excess / n_filled)
        own_u = np.log((n_filled + 0.1) / (n_cells - n_filled + 0.1))
        overall = own_u[ends[0]] @ problem.cells / problem.cells.sum()
        own_u -= overall / 2 + _log_odds_from_excess(excess.domain, own_t)[0] / 2
        u = np.where(may_vary[live], own_u[ends].sum(axis=0), np.inf)
        t = np.where(may_exceed[live], own_t[ends].mean(axis=0), -np.inf)
    chances, all_t = np.zeros(len(cells)), np.full(len(cells), -np.inf)
    u, all_t[live], trace = solve(problem, u, t)
    chances[live] = moments(u, all_t[live]).means[0]
    if undirected:
        return np.maximum(chances, chances[mirror]), np.maximum(all_t, all_t[mirror]), trace
    return chances, all_t, trace


def _what_is_free(fill: "Problem", excess: "Problem", is_open: NDArray) -> tuple[NDArray, NDArray]:
    """The blocks whose cells may or may not be 0, and those whose cells may have an excess."""
    from nullsig.models.constrained.solver import free_blocks

    def narrowed(problem: "Problem", among: NDArray) -> NDArray:
        is_free = among.copy()
        is_free[among] = free_blocks(problem.only(among))[0] if among.any() else False
        return is_free

    may_vary, may_exceed = is_open, is_open
    while True:
        varies = narrowed(fill, may_vary)
        exceeds = narrowed(excess, may_exceed & (varies | (fill.totals > 0)))
        is_final = (
            len(fill.families) == 2 or (np.array([may_vary, may_exceed]) == [varies, exceeds]).all()
        )
        may_vary, may_exceed = varies, exceeds
        if excess.domain == "real" and (varies & ~exceeds).any():
            may_vary = varies & exceeds  # a real weight is all excess
        elif is_final:
            return may_vary, may_exceed


def _log_odds_from_excess(domain: str, t: NDArray) -> tuple[NDArray, NDArray]:
    """What all the non-zero values add to the log odds of a non-zero, and their mean excess."""
    mean = DOMAINS[domain].mean(t)
    return DOMAINS[domain].log_partition(t, mean), mean


def _moments(domain: str, u: NDArray, t: NDArray) -> "Moments":
    from nullsig.models.two_totals.solver import Moments

    of_excess, excess = _log_odds_from_excess(domain, t)
    log_odds = u + of_excess
    odds = np.exp(-np.abs(log_odds))
    likelier = 1 / (1 + odds)
    chance, variance = np.where(log_odds > 0, likelier, odds * likelier), odds * likelier**2
    log_partition = np.where(u < np.inf, np.maximum(log_odds, 0) + np.log1p(odds), of_excess)
    both = variance * excess
    spread = chance * DOMAINS[domain].variance(t, excess) + both * excess
    return Moments(log_partition, (chance, chance * excess), (variance, both, spread))
