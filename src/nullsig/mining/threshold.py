"""Settle the minimum count, and suggest a workable one where it is too low."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from nullsig.config.analysis import MiningOptions
from nullsig.config.budget import Budget
from nullsig.dataset.cells import Cells
from nullsig.errors import BudgetError
from nullsig.mining.itemsets import Itemsets
from nullsig.mining.miners import MINERS
from nullsig.mining.scorer import ItemsetScorer
from nullsig.nulls.maxent.model import MaxEntModel
from nullsig.nulls.maxent.null import pilot_sample

Found = TypeVar("Found")

# A chosen count depends on no clock and no user's budget, so it is the same on every machine.
CHOICE_BUDGET = Budget(max_itemsets=100_000, max_seconds=math.inf, max_memory_mb=10**9)
LOWEST_CHOICE = 2
# A support computed as 2 / 30 can come out a last digit too large, and must still mean 2 rows.
FLOAT_SLACK = 1 - Fraction(1, 2**50)
SUGGESTION_ITEMSETS = 500_000
SUGGESTION_SECONDS = 5


class BudgetedMiner:
    """The user's miner at one minimum count."""

    def __init__(
        self, options: MiningOptions, n_rows: int, model: Callable[[], MaxEntModel]
    ) -> None:
        self.miner, self.model = MINERS[options.miner], model
        self.budget = Budget(options.max_itemsets, options.max_seconds, options.max_memory_mb)
        if options.min_count is not None:
            self.min_count = options.min_count
        elif options.min_support is not None:
            self.min_count = math.ceil(Fraction(options.min_support) * n_rows * FLOAT_SLACK)
        else:
            pilots = [pilot_sample(model())]
            self.min_count = _lowest_count(
                MINERS["native"].count, pilots, CHOICE_BUDGET, LOWEST_CHOICE
            )

    def count(self, cells: Cells) -> NDArray[np.int64]:
        return self._mine(self.miner.count, cells)

    def collect(self, cells: Cells) -> Itemsets:
        return self._mine(self.miner.collect, cells)

    def count_and_best(
        self, cells: Cells, scorer: ItemsetScorer
    ) -> tuple[NDArray[np.int64], float]:
        return self._mine(lambda t, n, limit: self.miner.count_and_best(t, n, limit, scorer), cells)

    def _mine(self, mine: Callable[[Cells, int, Budget], Found], cells: Cells) -> Found:
        try:
            return mine(cells, self.min_count, self.budget)
        except BudgetError as error:
            # Samples vary, so the suggestion leaves room to spare.
            roomy = Budget(
                min(self.budget.max_itemsets // 2, SUGGESTION_ITEMSETS),
                min(self.budget.max_seconds / 4, SUGGESTION_SECONDS),
                max(self.budget.max_memory_mb * 3 // 4, 1),
            )
            tables = [cells, pilot_sample(self.model())]
            workable = _lowest_count(self.miner.collect, tables, roomy, self.min_count + 1)
            mend = "Raise that limit."
            if workable <= np.bincount(cells.indices, minlength=1).max():
                mend = f"Try `min_count: {workable}` (--min-count {workable}), or raise that limit."
            raise BudgetError(
                f"a minimum count of {self.min_count} is too low for the budget: {error}.\n{mend}"
            ) from None


def _lowest_count(
    mine: Callable[[Cells, int, Budget], object],
    tables: Sequence[Cells],
    budget: Budget,
    lowest: int,
) -> int:
    """The lowest count, to within 2%, at which all `tables` can be mined inside `budget`."""

    def fits(count: int) -> bool:
        try:
            for table in tables:
                mine(table, count, budget)
        except BudgetError:
            return False
        return True

    # Small tables fit at once. For the others, bisect on a log scale.
    if fits(lowest):
        return lowest
    fails, passes = lowest, max(tables[0].n_rows, lowest) + 1
    while passes - fails > max(1, fails // 50):
        middle = max(math.isqrt(fails * passes), fails + 1)
        fails, passes = (fails, middle) if fits(middle) else (middle, passes)
    return passes
