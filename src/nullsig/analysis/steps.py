"""One analysis in pure steps: prepare, sample a range, and merge the ranges.

Threads, Snakemake and `nullsig test` all drive these same steps, so they give the same tables.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from time import perf_counter
from typing import Any, NamedTuple

from nullsig.analysis.mixing import Checkpoint, cost_in_samples, trace_chains
from nullsig.analysis.pvalues import Row, compare
from nullsig.config.options import AnalysisOptions, own_statistic
from nullsig.data.cells import Cells, Kind
from nullsig.data.dataset import Dataset
from nullsig.errors import BudgetError, ConfigError
from nullsig.models.maxent.fit import fit_dataset
from nullsig.models.maxent.model import FittedModel
from nullsig.nulls.base import ChainNull, Null, make_null
from nullsig.patterns.accumulators import ItemsetAccumulator, PairAccumulator
from nullsig.registry import (
    ITEMSETS,
    Statistic,
    default_nulls,
    default_statistics,
    null_entry,
    statistic_entry,
)
from nullsig.statistics.accumulator import (
    Accumulator,
    Batch,
    Findings,
    Measurement,
    Sample,
    StatisticAccumulator,
    StatisticTable,
    measure,
)
from nullsig.statistics.closed_itemsets import ClosedItemsets
from nullsig.statistics.custom import from_file, from_function

SECONDS_TIMED = 0.02

BatchSource = Callable[[str], Iterable[Batch]]
"""From the key of an accumulator to its batches, in the order of the samples."""
Traces = dict[str, list[Checkpoint]]
"""The chains that the mixing check followed, by `NullSamples.key`."""


class DataVariant(NamedTuple):
    """The data with its weights or as presence, and the statistics that are taken on it."""

    name: str
    """`weights` or `presence` for weighted data. Binary data has one variant, with no name."""
    data: Dataset
    model: FittedModel
    statistics: Mapping[str, Statistic]

    def measure(self, cells: Cells, label: str) -> Measurement:
        with _budget_errors_in(label):
            return measure(self.statistics, Sample(cells, -1, label, {}))


class NullSamples(NamedTuple):
    """One null's samples of one variant of the data, and the accumulators that they go through."""

    null: Null
    variant: DataVariant
    decides: bool
    """Whether it gives the verdict, as the first exact null of each variant does."""
    statistics: StatisticAccumulator
    others: list[Accumulator[Findings]]

    @property
    def key(self) -> str:
        return f"{self.null.name}/{self.variant.name}"

    def key_of(self, accumulator: Accumulator[Any]) -> str:
        return f"{self.key}/{accumulator.name}"

    def draw(self, indices: range) -> dict[str, Batch]:
        # The statistics come last, so that they can reuse what the others measured.
        accumulators: list[Accumulator[Any]] = [*self.others, self.statistics]
        updates = []
        for index in indices:
            sample = Sample(self.null.draw(index), index, f"{self.null.name} sample {index}", {})
            with _budget_errors_in(sample.label):
                updates.append([accumulator.update(sample) for accumulator in accumulators])
        return {
            self.key_of(accumulator): accumulator.merge(own)
            for accumulator, own in zip(accumulators, zip(*updates, strict=True), strict=True)
        }


class SampleRange(NamedTuple):
    """What a range of every null's samples added to the accumulators."""

    indices: range
    batches: dict[str, Batch]


class Analysis:
    """A dataset with its model, nulls and statistics, ready to be sampled.

    Making one is the step that prepares: it fits the model, chooses the settings that the user
    left open, and measures the data. To make it again in another process without that work, pass
    the `model` and the `state` of the first.
    """

    def __init__(
        self,
        data: Dataset,
        options: AnalysisOptions,
        functions: Mapping[str, Callable[..., Any]] | None = None,
        *,
        loglinear: bool = True,
        comparisons: bool = True,
        model: FittedModel | None = None,
        state: Mapping[str, Any] | None = None,
    ) -> None:
        """`functions` are statistics by name.

        Without `loglinear` no log-linear model is tested, and without `comparisons` each variant
        of the data gets only its first null.
        """
        state = state or {"resolved_options": {}, "null_options": {}, "observed": None}
        self.data, self.model = data, model or fit_dataset(data, options.solver)
        self.options = options.model_copy(update=state["resolved_options"])
        self.resolved_options: dict[str, Any] = {}
        self.variants = list(self._variants(functions or {}))
        names = self._null_names()
        self.observed: Measurement = state["observed"] or {
            statistic: parts
            for variant in self.variants
            for statistic, parts in variant.measure(variant.data.cells, "the data").items()
        }
        self.null_samples: list[NullSamples] = []
        for name in names:
            for variant in self.variants:
                is_first = all(each.variant is not variant for each in self.null_samples)
                if null_entry(name).supports(variant.data) and (comparisons or is_first):
                    chosen = state["null_options"].get(f"{name}/{variant.name}")
                    self._add_null(name, variant, self.options.model_copy(update=chosen))
        if loglinear and (data.variables or options.models or options.select):
            from nullsig.patterns.loglinear import LoglinearAccumulator

            self.null_samples[0].others.append(LoglinearAccumulator(data, self.options))

    @property
    def state(self) -> dict[str, Any]:
        """What preparing found, as plain data."""
        return {
            "resolved_options": self.resolved_options,
            "null_options": {each.key: each.null.resolved_options for each in self.null_samples},
            "observed": self.observed,
        }

    @cached_property
    def chosen_options(self) -> dict[str, Any]:
        """The settings as used. Beside those for the weights, those for presence get a prefix."""
        chosen = dict(self.resolved_options)
        for each in self.null_samples:
            is_second = each.variant.name == "presence" and len(self.variants) > 1
            prefix = "presence_" if is_second else ""
            chosen |= {prefix + key: value for key, value in each.null.resolved_options.items()}
        return chosen

    def sample(self, indices: range) -> SampleRange:
        """Draw and measure these samples of every null. Any number of threads may call it."""
        drawn = [each.draw(indices) for each in self.null_samples]
        return SampleRange(indices, {key: each[key] for each in drawn for key in each})

    def time_first_samples(self) -> tuple[list[SampleRange], float]:
        """The first few samples, and the seconds that one takes.

        Sample 0 also compiles the kernels and runs each chain to its hub, so it is timed only if
        it is the only one.
        """
        ranges, stop = [], 0
        while True:
            indices = range(stop, min(max(2 * stop, 1), self.options.samples))
            start = perf_counter()
            ranges.append(self.sample(indices))
            seconds, stop = perf_counter() - start, indices.stop
            if stop == self.options.samples or (stop > 1 and seconds > SECONDS_TIMED / 2):
                return ranges, seconds / len(indices)

    @property
    def chains(self) -> list[tuple[NullSamples, ChainNull]]:
        return [(each, each.null) for each in self.null_samples if isinstance(each.null, ChainNull)]

    @property
    def mixing_cost(self) -> int:
        """What `trace_chains` costs, in samples."""
        return max((cost_in_samples(null) for _, null in self.chains), default=0)

    def trace_chains(self) -> Traces:
        """Follow each chain for longer than the samples do, for the mixing check."""
        return {each.key: trace_chains(null, each.variant.measure) for each, null in self.chains}

    def merge_statistics(self, source: BatchSource) -> list[tuple[StatisticTable, list[Row]]]:
        """For each of `null_samples`, the values of all samples and the lines of `pvalues.tsv`."""
        merged = []
        for each in self.null_samples:
            table = self.finish(source, each, each.statistics)
            rows = compare(
                table,
                dataset=self.data.name,
                null=each.null.name,
                exact=each.null.exact,
                alpha=self.options.alpha if each.decides else None,
                n_tables=len(self.variants),
            )
            merged.append((table, rows))
        return merged

    def finish(self, source: BatchSource, of: NullSamples, accumulator: Accumulator[Any]) -> Any:
        """An accumulator's outcome. Samples beyond the number wanted are left out."""

        def batches() -> Iterator[Batch]:
            wanted = self.options.samples
            for batch in source(of.key_of(accumulator)):
                if wanted > 0:
                    yield batch._replace(values=batch.values[:wanted])
                wanted -= len(batch.values)

        return accumulator.finish(batches)

    def _variants(self, functions: Mapping[str, Callable[..., Any]]) -> Iterator[DataVariant]:
        data, weighted = self.data, self.data.kind.weighted
        names = self.options.statistics or ([] if functions else default_statistics(data))
        by_variant: dict[str, list[str]] = {}
        for name in [*names, *functions]:
            variant = "presence" if statistic_entry(name).on_presence else "weights"
            by_variant.setdefault(variant if weighted else "", []).append(name)
        for variant, own in by_variant.items():
            seen = data.presence() if variant == "presence" else data
            model = self.model if seen is data else fit_dataset(seen)
            statistics = {
                # Results must not depend on the folder that a user's file is in.
                Path(name).name if own_statistic(name) else name: (
                    from_function(functions[name], seen)
                    if name in functions
                    else self._load_statistic(name, seen, model)
                )
                for name in own
            }
            yield DataVariant(variant, seen, model, statistics)

    def _load_statistic(self, name: str, data: Dataset, model: FittedModel) -> Statistic:
        if own := own_statistic(name):
            return from_file(*own, data)
        entry = statistic_entry(name)
        if not entry.supports(data):
            raise ConfigError(
                f"statistics: {name} needs {entry.needs}, and this data is read as: {data.kind}. "
                "Choose another statistic, or check `format` and `network`."
            )
        statistic = resolve_name(f"nullsig.statistics.{entry.target}")
        if isinstance(statistic, type):
            statistic = statistic(model, self.options)
            self.resolved_options |= statistic.resolved_options
        return statistic

    def _null_names(self) -> list[str]:
        names = self.options.nulls or default_nulls(self.data)
        for name in names:
            if not null_entry(name).supports(self.data):
                raise ConfigError(
                    f"nulls: {name} needs {null_entry(name).needs}, and this data is read "
                    f"as: {self.data.kind}."
                )
        for variant in self.variants:
            if not any(null_entry(name).supports(variant.data) for name in names):
                raise ConfigError(
                    f"nulls: {next(iter(variant.statistics))} asks only which cells are non-zero, "
                    "so it needs a null for binary data. Add `swap`."
                )
        return names

    def _add_null(self, name: str, variant: DataVariant, options: AnalysisOptions) -> None:
        null = make_null(name, variant.data, variant.model, options)
        decided = any(each.decides and each.variant is variant for each in self.null_samples)
        decides = null.exact and not decided
        others: list[Accumulator[Findings]] = []
        if decides and options.patterns and variant.data.kind == Kind():
            others.append(PairAccumulator(null, options))
            if isinstance(counting := variant.statistics.get(ITEMSETS), ClosedItemsets):
                others.append(ItemsetAccumulator(null, counting.miner, options))
        observed = {statistic: self.observed[statistic] for statistic in variant.statistics}
        statistics = StatisticAccumulator(variant.statistics, observed)
        self.null_samples.append(NullSamples(null, variant, decides, statistics, others))


def in_memory(ranges: Sequence[SampleRange]) -> BatchSource:
    return lambda key: (each.batches[key] for each in ranges)


@contextmanager
def _budget_errors_in(label: str) -> Iterator[None]:
    try:
        yield
    except BudgetError as error:
        raise BudgetError(f"In {label}, {error}") from None
