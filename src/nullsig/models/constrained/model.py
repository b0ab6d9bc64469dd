"""A MaxEnt model that keeps strata and fixed cells as well as the totals."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from nullsig.data.dataset import Dataset
from nullsig.data.knowledge import FREE, check_blocks
from nullsig.models.constrained.block_model import BlockModel
from nullsig.models.constrained.blocks import Blocks, find_blocks
from nullsig.models.maxent.domains import DOMAINS, Domain
from nullsig.models.maxent.margins import diagonal_surplus

if TYPE_CHECKING:
    from nullsig.models.constrained.solver import Problem


@dataclass(frozen=True, eq=False)
class ConstrainedModel(BlockModel):
    """Independent cells that meet `constraints` on average, and their fixed cells exactly.

    Its methods mean the same as those of `MaxEntModel`.
    """

    t: NDArray[np.float64] = field(repr=False)
    """Each block's natural parameter: -inf if its cells are always 0, and +inf if always 1."""
    parameters = ("t",)

    @classmethod
    def fit(cls, data: Dataset) -> Self:
        from nullsig.models.constrained.solver import solve

        blocks = find_blocks(data.constraints)
        check_blocks(blocks.n_blocks)
        problem, is_open = pose_problem(data, blocks)
        t = np.where(problem.totals > 0, np.inf, -np.inf)
        t[is_open], trace = solve(problem.only(is_open))
        return cls(data.constraints, blocks, data.row_labels, data.column_labels, trace, t)

    @property
    def distribution(self) -> Domain:
        return DOMAINS[self.domain]

    @property
    def entropy(self) -> float:
        is_free = np.isfinite(self.t)
        t, cells = self.t[is_free], self.blocks.cells(diagonal_surplus(self.kind))[is_free]
        mean = self.distribution.mean(t)
        each = self.distribution.log_partition(t, mean) - t * mean
        return float(cells @ each) / (1 + self.kind.undirected)

    def block_means(self) -> NDArray:
        return self.distribution.mean(self.t)

    def block_variances(self) -> NDArray:
        return self.distribution.variance(self.t, self.block_means()) * np.isfinite(self.t)

    def block_chances(self) -> NDArray:
        return np.where(self.t > -np.inf, self.distribution.presence(self.t), 0.0)

    def block_log_tails(self, blocks: NDArray, least: NDArray) -> NDArray:
        tails = self.distribution.log_tail(self.t[blocks], np.maximum(least, 1e-300))
        return np.where(least > 0, tails, 0.0)

    def weights(self, blocks: NDArray, units: NDArray) -> NDArray:
        return self.distribution.weight(self.t[blocks], units)


def pose_problem(data: Dataset, blocks: Blocks) -> tuple["Problem", NDArray[np.bool_]]:
    """The totals to meet in all blocks, and which blocks have cells that are not fixed."""
    from nullsig.models.constrained.solver import Problem

    constraints, kind = data.constraints, data.kind
    (rows, columns), (some_row, some_column) = blocks.ends(), blocks.examples()
    cells, (*places, values) = blocks.cells(diagonal_surplus(kind)), data.counted_cells()
    totals = np.bincount(blocks.of_cells(*places), values, len(cells))
    families, is_open = [rows, columns + len(some_row)], cells > 0
    if constraints.strata and kind.network:
        stratum = constraints.strata.of_row[some_row].astype(np.int64)
        pairs = stratum[rows] * len(constraints.strata.levels) + stratum[columns]
        families.append(pairs + 2 * len(some_row))
    if constraints.fixed:
        is_open &= constraints.fixed.state(some_row[rows], some_column[columns]) == FREE
    return Problem(kind.domain, cells, totals, families), is_open
