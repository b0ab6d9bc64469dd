"""The job that fits the MaxEnt model."""

import time
from typing import Any

import numpy as np

from nullsig.dataset.dataset import Dataset, load_dataset
from nullsig.nulls.maxent.fit import convergence, fit
from nullsig.nulls.maxent.model import MaxEntModel
from nullsig.pipeline.files import write_json

COMPARED_ITERATIONS = 100
COMPARED_MULTIPLIERS = 3000
DEGREES_DRAWN = 300


def fit_maxent(keys: dict[str, Any], *, data: str, model: str, record: str) -> None:
    dataset, solver = load_dataset(data), keys["solver"]
    start = time.perf_counter()
    fitted = fit(dataset, solver=solver)
    solvers = {solver: {"seconds": time.perf_counter() - start, "trace": fitted.trace.tolist()}}
    fitted.save(model)
    # The report sets the solvers side by side, unless the slow one would hold up the run.
    if solver == "gradient" or fitted.n_multipliers <= COMPARED_MULTIPLIERS:
        other, start = "newton" if solver == "gradient" else "gradient", time.perf_counter()
        trace = convergence(dataset, other, COMPARED_ITERATIONS)
        solvers[other] = {"seconds": time.perf_counter() - start, "trace": trace.tolist()}
    write_json(
        record,
        {
            "solvers": solvers,
            "residual": fitted.residual,
            "multipliers": fitted.n_multipliers,
            "forced_cells": fitted.forced_cells,
            "free_cells": fitted.free_cells,
            "degrees": _degrees(dataset, fitted) if dataset.kind.network else None,
        },
    )


def _degrees(data: Dataset, model: MaxEntModel) -> dict[str, list[list[float]]]:
    """Observed, expected and standard deviation, for nodes spread over the range of degrees."""
    titles = ["Degrees"] if data.kind.undirected else ["Out-degrees", "In-degrees"]
    sides = zip(
        (data.row_sums, data.column_sums), model.expected_sums(), model.sum_variances(), strict=True
    )
    points = {}
    for title, (observed, expected, variance) in zip(titles, sides, strict=False):
        distinct, nodes = np.unique(observed, return_index=True)
        nodes = nodes[distinct > 0]
        if len(nodes) > DEGREES_DRAWN:
            targets = np.geomspace(observed[nodes[0]], observed[nodes[-1]], DEGREES_DRAWN)
            nodes = nodes[np.unique(np.searchsorted(observed[nodes], targets))]
        points[title] = np.column_stack([observed, expected, np.sqrt(variance)])[nodes].tolist()
    return points
