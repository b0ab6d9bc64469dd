"""A dataset with its statistics and nulls, as the library and the pipeline's jobs both use it."""

from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Protocol

from nullsig.config.analysis import AnalysisOptions, own_statistic
from nullsig.dataset.cells import Cells
from nullsig.dataset.dataset import Dataset
from nullsig.dataset.kind import Kind
from nullsig.errors import ConfigError
from nullsig.inference.families import Family
from nullsig.inference.pool import Measurement
from nullsig.inference.view import View
from nullsig.nulls.maxent.model import MaxEntModel
from nullsig.progress import with_progress
from nullsig.registry.nulls import Null, default_nulls, make_null, null_entry
from nullsig.registry.statistics import STATISTICS, Statistic, default_statistics, entry_of
from nullsig.statistics.own import from_file, from_function


class Listener(Protocol):
    """Measures one null's samples in a view's stead, to learn more from them on the way."""

    null: str
    view: View

    def measure(self, cells: Cells, label: str) -> Measurement: ...


class Study:
    def __init__(
        self,
        data: Dataset,
        model: MaxEntModel,
        options: AnalysisOptions,
        functions: Mapping[str, Callable[..., Any]] | None = None,
    ) -> None:
        """`functions` are statistics that the caller holds as objects, by name."""
        self.options = options
        functions = functions or {}
        defaults = [] if functions else default_statistics(data)
        names = [*(options.statistics or defaults), *functions]
        self.views: list[View] = []
        self.settled: dict[str, Any] = {}
        self.null_choices: dict[str, dict[str, Any]] = {}
        """By view, what its nulls chose in an earlier job and need not choose again."""
        for on_presence in dict.fromkeys(_on_presence(name, data.kind) for name in names):
            seen, fitted = _as_presence(data) if on_presence else (data, model)
            statistics = {
                _table_name(name): (
                    from_function(functions[name])
                    if name in functions
                    else self._load(name, fitted)
                )
                for name in names
                if _on_presence(name, data.kind) == on_presence
            }
            title = ("presence" if on_presence else "weights") if data.kind.weighted else ""
            self.views.append(View(title, seen, fitted, statistics))
        self.null_names = options.nulls or default_nulls(data)
        self._check_nulls(data)

    def observe(self) -> Measurement:
        measured = [view.measure(view.data.cells, "the data") for view in self.views]
        return {name: parts for each in measured for name, parts in each.items()}

    @cached_property
    def nulls(self) -> list[tuple[str, View, Null]]:
        """Every null checks its size here, before any of them starts on the long work."""
        return [
            (name, view, make_null(name, view.data, view.model, self._options_for(view)))
            for name in self.null_names
            for view in self.views
            if null_entry(name).suits(view.data)
        ]

    def sample(self, indices: range, listener: Listener | None = None) -> list[Family]:
        families = []
        for name, view, null in self.nulls:
            label = f"{name} sample"
            measurer = (
                listener if listener and listener.null == name and listener.view is view else view
            )
            samples = [
                measurer.measure(null.draw(index), f"{label} {index}")
                for index in with_progress(indices, f"{label}s")
            ]
            families.append(
                Family(name, view.name, null.exact, null.assumes, null.settled, samples)
            )
        return families

    def _options_for(self, view: View) -> AnalysisOptions:
        return self.options.model_copy(update=self.null_choices.get(view.name))

    def _load(self, name: str, model: MaxEntModel) -> Statistic:
        if own := own_statistic(name):
            return from_file(*own)
        entry = STATISTICS[name]
        if entry.networks and model.kind.network not in entry.networks:
            needed = "a network" if len(entry.networks) > 1 else f"a {entry.networks[0]} network"
            raise ConfigError(
                f"statistics: {name} needs {needed}, and this data is read as: {model.kind}. "
                "Set `network`, or choose another statistic."
            )
        statistic = resolve_name(f"nullsig.statistics.{entry.target}")
        if isinstance(statistic, type):
            statistic = statistic(model, self.options)
            self.settled |= statistic.settled
        return statistic

    def _check_nulls(self, data: Dataset) -> None:
        for name in self.null_names:
            if not null_entry(name).suits(data):
                raise ConfigError(
                    f"nulls: {name} needs {null_entry(name).needs}, and this data is read "
                    f"as: {data.kind}."
                )
        for view in self.views:
            if not any(null_entry(name).suits(view.data) for name in self.null_names):
                raise ConfigError(
                    f"nulls: {next(iter(view.statistics))} asks only which cells are non-zero, so "
                    "it needs a null for binary data. Add `swap`."
                )


def _on_presence(name: str, kind: Kind) -> bool:
    return kind.weighted and entry_of(name).on_presence


def _as_presence(data: Dataset) -> tuple[Dataset, MaxEntModel]:
    from nullsig.nulls.maxent.fit import fit

    presence = data.presence()
    return presence, fit(presence)


def _table_name(name: str) -> str:
    """Results must not depend on the folder that a user's file is in."""
    return Path(name).name if own_statistic(name) else name
