"""Log-linear models of categorical records: their tests, and the one that describes them best."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nullsig.config.options import AnalysisOptions
from nullsig.data.dataset import Dataset
from nullsig.errors import ConfigError
from nullsig.models.loglinear.model import LoglinearModel, fit_loglinear, select_loglinear
from nullsig.statistics.accumulator import Batch, Batches, Findings, Sample

RESIDUALS_SHOWN = 10


class LoglinearAccumulator:
    """Each model is tested against samples of its own, so only a sample's number is used."""

    name = "loglinear"

    def __init__(self, records: Dataset, options: AnalysisOptions) -> None:
        if not records.variables:
            raise ConfigError(
                f"`models` and `select` need categorical records, and this data is read as: "
                f"{records.kind}. Set `format: categorical`."
            )
        formulas = options.models or ["independence"]
        self.models = {formula: fit_loglinear(records, formula) for formula in formulas}
        self.criterion = options.select or (None if options.models else "bic")
        self.records, self.seed = records, options.seed

    def update(self, sample: Sample) -> list[float]:
        indices = range(sample.number, sample.number + 1)
        return [model.null_deviances(self.seed, indices)[0] for model in self.models.values()]

    def merge(self, updates: Sequence[list[float]]) -> Batch:
        return Batch(np.array(updates))

    def finish(self, batches: Batches) -> Findings:
        deviances = np.concatenate([batch.values for batch in batches()]).T
        lines = list(map(_table_line, self.models, self.models.values(), deviances))
        shown = min(self.models.values(), key=lambda model: model.bic)
        if self.criterion:
            shown = select_loglinear(self.records, self.criterion)
            lines.append(_table_line(shown.formula, shown, None))
        excerpt = {"lines": lines, "criterion": self.criterion, "shown": _describe(shown)}
        return Findings({"loglinear": lambda: [pd.DataFrame(lines)]}, excerpt)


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
