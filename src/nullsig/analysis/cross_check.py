"""Tell a pattern from a mere difference in how evenly the weights are spread.

A null that draws new weights spreads them in its own way, and with enough data a statistic notices
that. A null that only moves the data's own values does not. A plain finding must beat both.
"""

from collections.abc import Sequence

from nullsig.analysis.pvalues import compare
from nullsig.analysis.summary import CROSS_CHECK
from nullsig.nulls.base import Null
from nullsig.statistics.accumulator import (
    Batch,
    Batches,
    Findings,
    Measurement,
    Sample,
    StatisticAccumulator,
)

SAMPLES, LEVEL = 99, 0.05


class CrossCheck:
    """For each of the first samples of another null, it draws and measures one of its own."""

    def __init__(self, null: Null, statistic: StatisticAccumulator) -> None:
        self.null, self.statistic = null, statistic
        self.name = CROSS_CHECK.format(*statistic.statistics)

    def update(self, sample: Sample) -> Measurement:
        if sample.number >= SAMPLES:
            return {}
        label = f"{self.null.name} sample {sample.number}"
        return self.statistic.update(
            Sample(self.null.draw(sample.number), sample.number, label, {})
        )

    def merge(self, updates: Sequence[Measurement]) -> Batch:
        return self.statistic.merge(updates)

    def finish(self, batches: Batches) -> Findings:
        table = self.statistic.finish(batches)
        table = table._replace(values=table.values[:, : SAMPLES + 1])
        (row,) = compare(table, dataset="", null=self.null.name, exact=True, alpha=None)
        is_higher = row.p_greater <= max(LEVEL, 1 / (row.samples + 1))
        return Findings({}, {"row": row, "keeps": self.null.keeps, "is_higher": is_higher})
