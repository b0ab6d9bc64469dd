"""One analysis in pure steps: prepare, sample a range, and merge the ranges.

Threads, Snakemake and `nullsig test` all drive these same steps, so they give the same tables.
"""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from itertools import compress
from pathlib import Path
from pkgutil import resolve_name
from time import perf_counter
from typing import Any, NamedTuple

from nullsig.analysis.cross_check import CrossCheck
from nullsig.analysis.mixing import Checkpoint, cost_in_samples, trace_chains
from nullsig.analysis.progress import Pace
from nullsig.analysis.pvalues import Row, compare
from nullsig.config.options import AnalysisOptions, own_statistic
from nullsig.data.cells import Cells, Kind
from nullsig.data.dataset import Dataset
from nullsig.errors import BudgetError, ConfigError
from nullsig.models.maxent.fit import fit_dataset
from nullsig.models.maxent.model import FittedModel
from nullsig.nulls.base import ChainNull, Null, check_supported, make_null
from nullsig.patterns.accumulators import ItemsetAccumulator, PairAccumulator
from nullsig.registry import (
    ITEMSETS,
    Setting,
    Statistic,
    default_nulls,
    default_statistics,
    draws_weights,
    null_entry,
    statistic_entry,
)
from nullsig.statistics.accumulator import (
    Accumulator,
    Batch,
    Findings,
    Measurement,
    NonzerosAccumulator,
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


class NullSamples(NamedTuple):
    """One null's samples of one variant of the data, and the accumulators that they go through."""

    null: Null
    variant: DataVariant
    decides: bool
    """Whether it gives the verdict on its statistics."""
    statistics: StatisticAccumulator
    nonzeros: NonzerosAccumulator
    others: list[Accumulator[Findings]]
    most_samples: int = sys.maxsize
    """A null that is only shown beside the verdict's needs fewer."""

    @property
    def key(self) -> str:
        return f"{self.null.name}/{self.variant.name}"

    def key_of(self, accumulator: Accumulator[Any]) -> str:
        return f"{self.key}/{accumulator.name}"

    def draw(self, indices: range) -> dict[str, Batch]:
        # The statistics come last, so that they can reuse what the others measured.
        accumulators: list[Accumulator[Any]] = [*self.others, self.nonzeros, self.statistics]
        updates = []
        for index in range(indices.start, min(indices.stop, self.most_samples)):
            sample = Sample(self.null.draw(index), index, f"{self.null.name} sample {index}", {})
            with _budget_errors_in(sample.label):
                updates.append([accumulator.update(sample) for accumulator in accumulators])
        return {
            self.key_of(accumulator): accumulator.merge([each[place] for each in updates])
            for place, accumulator in enumerate(accumulators)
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
        verdict: bool = True,
        comparisons: bool = True,
        model: FittedModel | None = None,
        state: Mapping[str, Any] | None = None,
    ) -> None:
        """`functions` are statistics by name.

        Without `verdict`, what serves only its words is left out: log-linear models and
        cross-checks. Without `comparisons`, only the nulls that judge a statistic are sampled.
        """
        state = state or {"resolved_options": {}, "null_options": {}, "observed": None}
        self.data, self.model = data, model or fit_dataset(data, options.solver)
        self.options = options.model_copy(update=state["resolved_options"])
        self.resolved_options: dict[str, Any] = {}
        self.variants = list(self._variants(functions or {}))
        wanted = self._wanted_nulls()
        self.observed: Measurement = state["observed"] or {
            statistic: parts
            for variant in self.variants
            for statistic, parts in _measure(
                variant.statistics, variant.data.cells, "the data"
            ).items()
        }
        self.null_samples: list[NullSamples] = []
        for name, variant, judged in wanted:
            if judged or comparisons:
                chosen = state["null_options"].get(f"{name}/{variant.name}")
                self._add_null(name, variant, judged, self.options.model_copy(update=chosen))
        for place, each in enumerate(self.null_samples):
            if not each.decides and self._is_decided(each.variant):
                self.null_samples[place] = each._replace(most_samples=options.comparison_samples)
        for each in self.null_samples if verdict else []:
            each.others.extend(self._cross_checks(each))
        others = [other for each in self.null_samples for other in each.others]
        if (
            verdict
            and options.sets
            and not any(isinstance(each, PairAccumulator) for each in others)
        ):
            raise ConfigError(
                "sets: these need a binary table, `patterns: true` and a null such as `swap`."
            )
        if verdict and (data.variables or options.models or options.select or options.tests):
            from nullsig.associations.accumulator import LoglinearAccumulator

            in_full = max(self.null_samples, key=lambda each: each.most_samples)
            in_full.others.append(LoglinearAccumulator(data, self.options, in_full.null.name))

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

    def time_first_samples(self) -> tuple[list[SampleRange], Pace]:
        """The first few samples, and the time that one takes.

        Sample 0 also compiles the kernels and runs each chain to its hub, so it is timed only if
        it is the only one.
        """
        ranges, stop, n_compared = [], 0, self.options.comparison_samples
        seconds = [0.0] * len(self.null_samples)
        while True:
            indices = range(stop, min(max(2 * stop, 1), self.options.samples))
            batches: dict[str, Batch] = {}
            for place, each in enumerate(self.null_samples):
                start = perf_counter()
                batches |= each.draw(indices)
                if n_drawn := len(indices[: max(each.most_samples - stop, 0)]):
                    seconds[place] = (perf_counter() - start) / n_drawn
            ranges.append(SampleRange(indices, batches))
            is_timed = indices.stop > 1 and sum(seconds) * len(indices) > SECONDS_TIMED / 2
            if (stop := indices.stop) == self.options.samples or is_timed:
                break
        is_few = [each.most_samples == n_compared for each in self.null_samples]
        comparing = sum(compress(seconds, is_few))
        return ranges, Pace(sum(seconds) - comparing, comparing, n_compared)

    @property
    def chains(self) -> list[tuple[NullSamples, ChainNull]]:
        return [(each, each.null) for each in self.null_samples if isinstance(each.null, ChainNull)]

    def mixing_cost(self, samples: int) -> int:
        """What `trace_chains` costs, in samples, in a run of so many."""
        costs = (
            cost_in_samples(null, min(samples, each.most_samples)) for each, null in self.chains
        )
        return max(costs, default=0)

    def samples_of(self, of: NullSamples) -> int:
        return min(self.options.samples, of.most_samples)

    def trace_chains(self) -> Traces:
        """Follow each chain for longer than the samples do, for the mixing check."""
        return {
            each.key: trace_chains(
                null, partial(_measure, each.statistics.statistics), self.samples_of(each)
            )
            for each, null in self.chains
        }

    def merge_statistics(self, source: BatchSource) -> list[tuple[StatisticTable, list[Row]]]:
        """For each of `null_samples`, the values of all samples and the lines of `pvalues.tsv`."""
        merged, n_deciding = [], sum(each.decides for each in self.null_samples)
        for each in self.null_samples:
            table = self.finish(source, each, each.statistics)
            rows = compare(
                table,
                dataset=self.data.name,
                null=each.null.name,
                exact=each.null.exact,
                alpha=self.options.alpha if each.decides else None,
                n_tables=max(n_deciding, len(self.variants)),
                upper_tail_only=[
                    name
                    for name, statistic in each.statistics.statistics.items()
                    if getattr(statistic, "upper_tail_only", statistic_entry(name).upper_tail_only)
                ],
            )
            merged.append((table, rows))
        return merged

    def finish(self, source: BatchSource, of: NullSamples, accumulator: Accumulator[Any]) -> Any:
        """An accumulator's outcome. Samples beyond the number wanted are left out."""

        def batches() -> Iterator[Batch]:
            wanted = self.samples_of(of)
            for batch in source(of.key_of(accumulator)):
                yield batch._replace(values=batch.values[:wanted])
                if (wanted := wanted - len(batch.values)) <= 0:
                    return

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
            statistic = statistic(Setting(model, self.options, data.attributes))
            if isinstance(statistic, ClosedItemsets):
                statistic.miner.make_room_for(data.cells)
            self.resolved_options |= statistic.resolved_options
        return statistic

    def _wanted_nulls(self) -> list[tuple[str, DataVariant, list[str]]]:
        """Each null and variant, with the statistics that it judges unless an earlier null has."""
        if not (names := self.options.nulls):
            wanted = [each for variant in self.variants for each in _default_judges(variant)]
            return sorted(wanted, key=lambda each: not each[2])
        for name in names:
            if not any(null_entry(name).supports(variant.data) for variant in self.variants):
                check_supported(name, self.data)
        for variant in self.variants:
            if not any(null_entry(name).supports(variant.data) for name in names):
                raise ConfigError(
                    f"nulls: {next(iter(variant.statistics))} asks only which cells are non-zero, "
                    "so it needs a null for binary data. Add `swap`."
                    if variant.name == "presence"
                    else f"nulls: {next(iter(variant.statistics))} needs a null for signed values. "
                    "Add `within_columns`."
                )
        return [
            (name, variant, list(variant.statistics))
            for name in names
            for variant in self.variants
            if null_entry(name).supports(variant.data)
        ]

    def _is_decided(self, variant: DataVariant, statistic: str | None = None) -> bool:
        return any(
            each.decides
            and each.variant is variant
            and statistic in (None, *each.statistics.observed)
            for each in self.null_samples
        )

    def _add_null(
        self, name: str, variant: DataVariant, judged: list[str], options: AnalysisOptions
    ) -> None:
        null = make_null(name, variant.data, variant.model, options)
        decides = bool(null.exact and judged and not self._is_decided(variant, judged[0]))
        is_first = decides and not self._is_decided(variant)
        others = _pattern_accumulators(null, variant, options) if is_first else []
        own = {key: variant.statistics[key] for key in (judged if decides else variant.statistics)}
        statistics = StatisticAccumulator(own, {key: self.observed[key] for key in own})
        nonzeros = NonzerosAccumulator(variant.data.count_once)
        self.null_samples.append(NullSamples(null, variant, decides, statistics, nonzeros, others))

    def _cross_checks(self, of: NullSamples) -> Iterator[CrossCheck]:
        data, model = of.variant.data, of.variant.model
        if not (of.decides and draws_weights(of.null.name, data.kind)) or of.null.condition:
            return
        for key, statistic in of.statistics.statistics.items():
            names = statistic_entry(key).cross_checks or ()
            if name := next((each for each in names if null_entry(each).supports(data)), None):
                alone = StatisticAccumulator({key: statistic}, {key: self.observed[key]})
                yield CrossCheck(make_null(name, data, model, self.options), alone)


def _default_judges(variant: DataVariant) -> Iterator[tuple[str, DataVariant, list[str]]]:
    names = default_nulls(variant.data)
    preferred = {key: statistic_entry(key).judge for key in variant.statistics}
    judge = {key: name if name in names else names[0] for key, name in preferred.items()}
    return ((name, variant, [key for key in judge if judge[key] == name]) for name in names)


def _pattern_accumulators(
    null: Null, variant: DataVariant, options: AnalysisOptions
) -> list[Accumulator[Findings]]:
    kind = variant.data.kind
    if options.patterns and draws_weights(null.name, kind):
        from nullsig.patterns.cells import CellAccumulator

        return [CellAccumulator(null, options)]
    if not (options.patterns and kind == Kind() and null.keeps_totals):
        return []
    found: list[Accumulator[Findings]] = [PairAccumulator(null, options)]
    if isinstance(counting := variant.statistics.get(ITEMSETS), ClosedItemsets):
        found.append(ItemsetAccumulator(null, counting.miner, options))
    return found


def in_memory(ranges: Sequence[SampleRange]) -> BatchSource:
    return lambda key: (each.batches[key] for each in ranges)


def _measure(statistics: Mapping[str, Statistic], cells: Cells, label: str) -> Measurement:
    with _budget_errors_in(label):
        return measure(statistics, Sample(cells, -1, label, {}))


@contextmanager
def _budget_errors_in(label: str) -> Iterator[None]:
    try:
        yield
    except BudgetError as error:
        raise BudgetError(f"In {label}, {error}") from None
