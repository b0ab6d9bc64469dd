"""The jobs that fit, test and select log-linear models."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nullsig.dataset.dataset import Dataset, load_dataset
from nullsig.errors import ConfigError
from nullsig.nulls.loglinear.api import fit_loglinear, select_loglinear
from nullsig.nulls.loglinear.model import LoglinearModel
from nullsig.pipeline.chunk import clear_chunks
from nullsig.pipeline.cost import measure_cost
from nullsig.pipeline.files import read_json, write_json
from nullsig.report.models import model_line, shown_model
from nullsig.report.tables import write_tsv

COLUMNS = [
    *("model", "deviance", "pearson", "df", "p_value", "p_asymptotic", "samples", "exact"),
    *("aic", "bic", "class", "selected"),
]


def time_models(keys: dict[str, Any], *, data: str, cost: str) -> None:
    clear_chunks(cost, "models")
    models = _fitted(_records(data), keys)
    write_json(cost, measure_cost(lambda: _deviances(models, keys["seed"], range(1)))._asdict())


def sample_models(indices: range, keys: dict[str, Any], *, data: str, deviances: str) -> None:
    write_json(deviances, _deviances(_fitted(_records(data), keys), keys["seed"], indices))


def fit_models(
    keys: dict[str, Any], *, data: str, deviances: Sequence[str], table: str, models: str
) -> None:
    records, chunks = _records(data), list(map(read_json, deviances))
    fitted = _fitted(records, keys)
    lines = [
        model_line(name, model, np.concatenate([each[name] for each in chunks])[: keys["samples"]])
        for name, model in fitted.items()
    ]
    shown = min(fitted.values(), key=lambda model: model.bic)
    criterion = keys["select"] or (None if keys["models"] else "bic")
    if criterion:
        shown = select_loglinear(records, criterion)
        lines.append(model_line(shown.formula, shown, None))
    write_tsv(table, COLUMNS, ([line[column] for column in COLUMNS] for line in lines))
    write_json(
        models, {"lines": lines, "criterion": criterion, "shown": shown_model(shown, records)}
    )


def _fitted(records: Dataset, keys: dict[str, Any]) -> dict[str, LoglinearModel]:
    return {name: fit_loglinear(records, name) for name in keys["models"] or ["independence"]}


def _deviances(models: dict[str, LoglinearModel], seed: int, indices: range) -> dict[str, list]:
    return {name: model.null_deviances(seed, indices).tolist() for name, model in models.items()}


def _records(data: str) -> Dataset:
    records = load_dataset(data)
    if not records.variables:
        raise ConfigError(
            f"`models` and `select` need categorical records, and this data is read as: "
            f"{records.kind}. Set `format: categorical`."
        )
    return records
