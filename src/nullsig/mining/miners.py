"""The miners of closed itemsets, by the names that the config uses."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nullsig.config.budget import Budget
from nullsig.dataset.cells import Cells
from nullsig.mining.itemsets import Itemsets
from nullsig.mining.native import collect_native, count_and_best_native, count_native
from nullsig.mining.reference import collect_mlxtend, count_and_best_mlxtend, count_mlxtend
from nullsig.mining.scorer import ItemsetScorer


@dataclass(frozen=True)
class Miner:
    """Three views of the non-empty closed itemsets that at least `min_count` rows hold.

    All take `(cells, min_count, budget)`, read cells as presence, and raise `BudgetError` as
    soon as a limit is passed.
    """

    count: Callable[[Cells, int, Budget], NDArray[np.int64]]
    """Entry k counts those of size k. Only the answer for none, `[0]`, ends in a zero."""
    collect: Callable[[Cells, int, Budget], Itemsets]
    count_and_best: Callable[[Cells, int, Budget, ItemsetScorer], tuple[NDArray[np.int64], float]]
    """The counts, and exactly the lowest score of any of the itemsets: 0 if there is none."""


MINERS: dict[str, Miner] = {
    "native": Miner(count_native, collect_native, count_and_best_native),
    "mlxtend": Miner(count_mlxtend, collect_mlxtend, count_and_best_mlxtend),
}
