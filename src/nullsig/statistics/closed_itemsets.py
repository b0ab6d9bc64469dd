"""The number of frequent closed itemsets, in all and by size."""

from typing import Any

from numpy.typing import NDArray

from nullsig.data.cells import Cells
from nullsig.mining.api import BudgetedMiner
from nullsig.registry import TOTAL, Setting


class ClosedItemsets:
    def __init__(self, setting: Setting) -> None:
        model, options, _ = setting
        self.miner = BudgetedMiner(options, model.shape[0], lambda: model)

    @property
    def resolved_options(self) -> dict[str, Any]:
        return {"min_count": self.miner.min_count, "min_support": None}

    def __call__(self, cells: Cells) -> dict[str, float]:
        return by_size(self.miner.count(cells))


def by_size(counts: NDArray) -> dict[str, float]:
    sized = counts.tolist()
    return {TOTAL: sum(sized)} | {str(size): n for size, n in enumerate(sized) if n}
