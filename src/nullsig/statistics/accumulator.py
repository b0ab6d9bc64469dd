"""How samples add up to a result: the accumulator protocol, and the one for statistics."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from nullsig.data.cells import Cells
from nullsig.errors import StatisticError
from nullsig.registry import TOTAL, Statistic

if TYPE_CHECKING:
    from pandas import DataFrame

Measurement = dict[str, Mapping[str, float]]
"""The values of one matrix, by statistic and then by part."""
Outcome = TypeVar("Outcome", covariant=True)


class Sample(NamedTuple):
    """One matrix on its way through the accumulators."""

    cells: Cells
    number: int
    label: str
    """Its name in an error message."""
    measured: Measurement
    """The statistics that an earlier accumulator found on the way, to spare a second pass."""


class Batch(NamedTuple):
    """What consecutive samples added to one accumulator."""

    values: NDArray
    """An entry, or a row, for each sample."""
    columns: Sequence[Any] = ()
    """The names of the columns, where they depend on the samples."""


Batches = Callable[[], Iterable[Batch]]
"""Gives the batches of all samples in order, as often as asked. They may come from disk."""


class Accumulator(Protocol[Outcome]):
    """Its outcome must not depend on how the samples were split into batches."""

    name: str

    def update(self, sample: Sample) -> Any:
        """What one sample adds. It changes no state, so any thread may call it."""

    def merge(self, updates: Sequence[Any]) -> Batch:
        """Pack the updates of consecutive samples."""

    def finish(self, batches: Batches) -> Outcome:
        """Compare the data with all the samples."""


class Findings(NamedTuple):
    """The outcome of an accumulator that makes tables of its own."""

    tables: Mapping[str, Callable[[], Iterable["DataFrame"]]]
    """By name. Each comes in one or more pieces, since it may have millions of lines."""
    excerpt: dict[str, Any]
    """The part that the report shows, as plain data of a bounded size."""


class StatisticTable(NamedTuple):
    """The statistics of the data and of one null's samples."""

    keys: list[tuple[str, str]]
    """Every (statistic, part) that any matrix has."""
    values: NDArray[np.float64]
    """A row for each key. The first column is the data. An absent part is 0."""


class StatisticAccumulator:
    name = "statistics"

    def __init__(self, statistics: Mapping[str, Statistic], observed: Measurement) -> None:
        self.statistics, self.observed = statistics, observed

    def update(self, sample: Sample) -> Measurement:
        return measure(self.statistics, sample)

    def merge(self, updates: Sequence[Measurement]) -> Batch:
        """An absent part is NaN here, so that a batch can be cut short without a trace."""
        column: dict[tuple[str, str], int] = {}
        rows, columns, found = list[int](), list[int](), list[float]()
        for row, measurement in enumerate(updates):
            for statistic, parts in measurement.items():
                rows += [row] * len(parts)
                columns += [column.setdefault((statistic, part), len(column)) for part in parts]
                found += parts.values()
        values = np.full((len(updates), len(column)), np.nan)
        values[rows, columns] = found
        return Batch(values, list(column))

    def finish(self, batches: Batches) -> StatisticTable:
        pooled = [self.merge([self.observed]), *batches()]
        parts: dict[str, dict[str, None]] = {statistic: {} for statistic in self.observed}
        for batch in pooled:
            for place in np.flatnonzero(~np.isnan(batch.values).all(axis=0)).tolist():
                statistic, part = batch.columns[place]
                parts[statistic][part] = None
        keys = [(statistic, part) for statistic in parts for part in _in_order(parts[statistic])]
        if not keys:
            raise StatisticError(
                f"{', '.join(parts)} gave no number, on the data or on any sample."
            )
        row = {key: place for place, key in enumerate(keys)}
        values, start = np.zeros((len(keys), sum(len(batch.values) for batch in pooled))), 0
        for batch in pooled:
            for key, column in zip(map(tuple, batch.columns), batch.values.T, strict=True):
                if key in row:
                    values[row[key], start : start + len(column)] = column
            start += len(batch.values)
        return StatisticTable(keys, np.nan_to_num(values, copy=False))


class NonzerosAccumulator:
    """The samples' mean number of non-zero cells, which shows whether they look like the data."""

    name = "nonzeros"

    def __init__(self, count: Callable[[Cells], int]) -> None:
        self.count = count

    def update(self, sample: Sample) -> int:
        return self.count(sample.cells)

    def merge(self, updates: Sequence[int]) -> Batch:
        return Batch(np.array(updates, np.int64))

    def finish(self, batches: Batches) -> float:
        return float(np.concatenate([batch.values for batch in batches()]).mean())


def measure(statistics: Mapping[str, Statistic], sample: Sample) -> Measurement:
    """Any failure stops the analysis: to drop or redraw a sample would bias the p-value."""
    measurement = {}
    for name, statistic in statistics.items():
        try:
            values = sample.measured.get(name) or statistic(sample.cells)
        except StatisticError as error:
            raise StatisticError(f"{name} failed on {sample.label}: {error}") from error.__cause__
        parts = measurement[name] = values if isinstance(values, Mapping) else {TOTAL: values}
        if not all(map(math.isfinite, parts.values())):
            raise StatisticError(
                f"{name} gave {values} on {sample.label}. To skip that would bias the p-value, so "
                "make the function return a finite number for every matrix."
            )
    return measurement


def _in_order(parts: Iterable[str]) -> list[str]:
    """The total, then the others: sorted if all are sizes, and else as first seen."""
    others = [part for part in parts if part != TOTAL]
    if all(map(str.isdecimal, others)):
        others.sort(key=int)
    return [TOTAL] * (TOTAL in parts) + others
