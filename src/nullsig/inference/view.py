"""One way of seeing a dataset, with its weights or as presence, and the statistics taken on it."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from nullsig.dataset.cells import Cells
from nullsig.dataset.dataset import Dataset
from nullsig.errors import BudgetError, StatisticError
from nullsig.inference.pool import Measurement
from nullsig.nulls.maxent.model import MaxEntModel
from nullsig.registry.statistics import TOTAL, Statistic


class View(NamedTuple):
    name: str
    """`weights` or `presence` for weighted data. Binary data has one view, with no name."""
    data: Dataset
    model: MaxEntModel
    statistics: Mapping[str, Statistic]

    def measure(self, cells: Cells, label: str) -> Measurement:
        """Any failure stops the analysis: to drop or redraw a sample would bias the p-value."""
        measurement = {}
        for name, statistic in self.statistics.items():
            try:
                values = statistic(cells)
            except BudgetError as error:
                raise BudgetError(f"In {label}, {error}") from None
            except StatisticError as error:
                raise StatisticError(f"{name} failed on {label}: {error}") from error.__cause__
            parts = measurement[name] = values if isinstance(values, Mapping) else {TOTAL: values}
            if not all(map(math.isfinite, parts.values())):
                raise StatisticError(
                    f"{name} gave {values} on {label}. To skip that would bias the p-value, so "
                    "make the function return a finite number for every matrix."
                )
        return measurement
