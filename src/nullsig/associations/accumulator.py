"""What an analysis adds for categorical records: log-linear models, and the associations."""

from collections.abc import Sequence
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nullsig.associations.strata import Statement
from nullsig.associations.table import association_findings
from nullsig.config.options import AnalysisOptions
from nullsig.data.dataset import Dataset
from nullsig.errors import ConfigError
from nullsig.models.loglinear.formula import parse_statement
from nullsig.models.loglinear.model import LoglinearModel, fit_loglinear, select_loglinear
from nullsig.models.loglinear.records import Records
from nullsig.statistics.accumulator import Batch, Batches, Findings, Sample

RESIDUALS_SHOWN = 10
TIED = 1e-6


class LoglinearAccumulator:
    """Each model is tested against samples of its own. Those of the `null` are already drawn."""

    name = "loglinear"

    def __init__(self, records: Dataset, options: AnalysisOptions, null: str) -> None:
        self.null = null
        if not records.variables:
            raise ConfigError(
                "`models`, `tests` and `select` need categorical records, and this data is read "
                f"as: {records.kind}. Set `format: categorical`."
            )
        formulas = options.models or ["independence"]
        self.models = {formula: fit_loglinear(records, formula) for formula in formulas}
        self.criterion = options.select or (None if options.models else "bic")
        self.records, self.options, names = records, options, records.frequencies.names
        self.tests = [Statement(*parse_statement(text, names)) for text in options.tests or []]
        self.nested = [
            (smaller, larger)
            for (smaller, one), (larger, other) in permutations(self.models.items(), 2)
            if not one.lacking_in(other) and one.df > other.df
        ]

    def update(self, sample: Sample) -> list[float]:
        """Each model's deviance, and then each nested pair's difference."""
        drawn = {
            key: Records.from_cells(sample.cells, self.records.frequencies.sizes)
            if key == self.null
            else each.sample(self.options.seed, sample.number)
            for key, each in self.models.items()
        }
        own = {key: each.deviance_of(drawn[key]) for key, each in self.models.items()}
        differences = (
            own[smaller] - self.models[larger].deviance_of(drawn[smaller], refit=True)
            for smaller, larger in self.nested
        )
        return [*own.values(), *differences]

    def merge(self, updates: Sequence[list[float]]) -> Batch:
        return Batch(np.array(updates))

    def finish(self, batches: Batches) -> Findings:
        deviances = np.concatenate([batch.values for batch in batches()]).T
        lines = list(map(_table_line, self.models, self.models.values(), deviances))
        nested = [
            {"smaller": smaller, "larger": larger}
            | self.models[smaller].difference_test(self.models[larger], differences)._asdict()
            for (smaller, larger), differences in zip(
                self.nested, deviances[len(lines) :], strict=True
            )
        ]
        varying = (np.ptp(deviances[: len(lines)], axis=1) > TIED) | [
            line["p_value"] < 1 for line in lines
        ]
        constant = [
            line["model"] for line, varies in zip(lines, varying, strict=True) if not varies
        ]
        shown = selected = select_loglinear(self.records, self.criterion or "bic")
        if self.criterion:
            lines.append(_table_line(selected.formula, selected, None))
        else:
            shown = min(self.models.values(), key=lambda model: model.bic)
        table = self.records.frequencies
        found = association_findings(table, self.tests, selected.neighbours, self.options)
        excerpt = {
            "lines": lines,
            "constant": constant,
            "nested": nested,
            "criterion": self.criterion,
            "shown": _describe(shown),
            "associations": found.excerpt,
        }
        tables = {"loglinear": lambda: [pd.DataFrame(lines)], **found.tables}
        if nested:
            tables["nested_models"] = lambda: [pd.DataFrame(nested)]
        return Findings(tables, excerpt)


def _table_line(name: str, model: LoglinearModel, null_deviances: NDArray | None) -> dict[str, Any]:
    """A line of `loglinear.tsv`. A selected model has no samples, since it tests nothing."""
    tested = null_deviances is not None
    return {
        "model": name,
        **{key: getattr(model, key) for key in ("deviance", "pearson", "df")},
        "p_value": None if null_deviances is None else model.p_value(null_deviances),
        "p_asymptotic": model.p_asymptotic if tested else None,
        "samples": 0 if null_deviances is None else len(null_deviances),
        "exact": tested and model.exact,
        "aic": model.aic,
        "bic": model.bic,
        "class": model.model_class,
        "selected": not tested,
    }


def _describe(model: LoglinearModel) -> dict[str, Any]:
    names = [variable.name for variable in model.variables]
    return {
        "formula": model.formula,
        "variables": names,
        "edges": [list(edge) for edge in model.edges],
        "independencies": _independencies(model, names),
        "residuals": model.residuals(RESIDUALS_SHOWN).to_dict("records"),
    }


def _independencies(model: LoglinearModel, names: list[str]) -> list[dict[str, Any]]:
    """Each variable against those outside its boundary. A pair's statement stands once."""
    statements, said = [], set()
    for name in names:
        boundary = set(model.boundary(name))
        given = [other for other in names if other in boundary]
        others = [other for other in names if other != name and other not in boundary]
        meaning = frozenset([frozenset([name]), frozenset(others)])
        if others and meaning not in said:
            said.add(meaning)
            statements.append({"variable": name, "others": others, "given": given})
    return statements
