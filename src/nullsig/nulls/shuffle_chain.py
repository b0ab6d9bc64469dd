"""The shuffle null around missing cells, where no direct deal exists: quasi-independence."""

import math

import numpy as np
from numpy.typing import NDArray

from nullsig._jit import kernel, subroutine
from nullsig._jit.rng import Stream, shuffle_front
from nullsig.config.options import SamplingOptions
from nullsig.data.cells import Cells
from nullsig.data.constraints import Constraints
from nullsig.data.dataset import Dataset
from nullsig.errors import BudgetError
from nullsig.models.cell_model import CellModel
from nullsig.nulls.base import Chain, ChainNull
from nullsig.nulls.shuffle import ShuffleNull, hypergeometric, shuffle_assumption
from nullsig.nulls.swap.loops import MOST_CELLS, dense, rules_for, sparse, walk_loops

MOST_DENSE_CELLS = 20_000_000


class ShuffleChainNull(ChainNull):
    moves = "fresh deals of the counts in pairs of lines"
    contrast, condition = ShuffleNull.contrast, ShuffleNull.condition

    def __init__(
        self, name: str, data: Dataset, model: CellModel, options: SamplingOptions
    ) -> None:
        if math.prod(data.shape) > MOST_DENSE_CELLS:
            raise BudgetError(
                f"With missing cells, `shuffle` takes tables of up to {MOST_DENSE_CELLS:,} cells, "
                f"and this one has {math.prod(data.shape):,}. Leave it out of `nulls`."
            )
        super().__init__(name, data, model, options)

    def chain_from(self, start: Cells) -> Chain:
        return DealChain(start, self.data.constraints)

    @property
    def assumes(self) -> str:
        return shuffle_assumption(self.data.constraints)


class DealChain:
    def __init__(self, start: Cells, constraints: Constraints) -> None:
        rules = rules_for(constraints, shuffled=True)
        self.order = np.argsort(rules.strata, kind="stable")
        self.rules = rules._replace(is_free=rules.is_free[self.order], strata=np.sort(rules.strata))
        self.starts = np.append(0, np.cumsum(np.bincount(rules.strata)))
        self.table = dense(start)[self.order]

    def run(self, stream: Stream, rounds: int) -> Cells:
        table, walks = self.table.copy(), rounds if self.table.size <= MOST_CELLS else 0
        walk_loops(stream, table, self.rules, walks)
        _run(stream, table, self.rules.is_free, self.starts, rounds)
        walk_loops(stream, table, self.rules, walks)
        return sparse(table[np.argsort(self.order)], np.int64)


@kernel
def _run(stream: Stream, table: NDArray, is_free: NDArray, starts: NDArray, rounds: int) -> None:
    """Columns, rows, ..., columns, in each stratum's run of rows."""
    order = np.empty(max(table.shape), np.int64)
    for stratum in range(len(starts) - 1):
        rows = slice(starts[stratum], starts[stratum + 1])
        for number in range(rounds):
            if number % 2:
                _round(stream, table[rows], is_free[rows], order)
            else:
                _round(stream, table[rows].T, is_free[rows].T, order)


@subroutine
def _round(stream: Stream, lines: NDArray, is_free: NDArray, order: NDArray) -> None:
    """Each pair of lines pools its counts where both are free, and draws them again."""
    for place in range(len(lines)):
        order[place] = place
    shuffle_front(stream, order, len(lines), len(lines))
    for place in range(1, len(lines), 2):
        a, b, of_a, of_both = order[place - 1], order[place], 0, 0
        for at in range(lines.shape[1]):
            if is_free[a, at] and is_free[b, at]:
                of_a, of_both = of_a + int(lines[a, at]), of_both + int(lines[a, at] + lines[b, at])
        for at in range(lines.shape[1]):
            pooled = int(lines[a, at] + lines[b, at])
            if pooled and is_free[a, at] and is_free[b, at]:
                drawn = hypergeometric(stream, of_both, pooled, of_a)
                lines[a, at], lines[b, at] = drawn, pooled - drawn
                of_a, of_both = of_a - drawn, of_both - pooled
