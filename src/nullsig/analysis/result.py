"""The result of an analysis: its tables, its verdict and its files."""

import time
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nullsig.analysis.mixing import assess_mixing
from nullsig.analysis.steps import Analysis, BatchSource, Traces
from nullsig.analysis.summary import NULL_WORDS, Comparison, Summary
from nullsig.analysis.threads import map_in_threads
from nullsig.data.cells import Cells
from nullsig.data.dataset import Dataset
from nullsig.models.maxent.fit import convergence
from nullsig.models.maxent.model import FittedModel, MaxEntModel
from nullsig.nulls.base import Null

COMPARED_ITERATIONS = 100
COMPARED_MULTIPLIERS = 3000
DEGREES_DRAWN = 300
LEAST_PART = 0.03
LEAST_COPIED, FEWEST_COPIES = 0.05, 8


class Result:
    """What `analyse` found. Each table equals the file of its name in a results folder.

    Attributes
    ----------
    pvalues : DataFrame
        A line for each null, statistic and part. Its `attrs` hold the settings that were chosen.
    itemsets, pairs, tiles, rules, sets, similar_rows : DataFrame or None
        The patterns of a binary table or of categorical records. An itemset is a list of labels.
    cells : DataFrame or None
        The non-zero cells or links of weighted data, those most clearly too heavy first.
    backbone : DataFrame or None
        A weighted network's significant links, as `source`, `target` and `weight`.
    associations, loglinear, nested_models : DataFrame or None
        Of categorical records: which variables depend on each other, the log-linear models, and
        the tests of each model against those that contain it.
    null_samples : DataFrame
        Each sample's statistics.
    verdict : str
        The summary that the commands print.
    data : Dataset
    model : MaxEntModel, ConstrainedModel or NormalModel
    """

    def __init__(
        self, analysis: Analysis, source: BatchSource, traces: Traces, workers: int = 1
    ) -> None:
        """The step that merges the samples from `source`."""
        self.analysis, self._traces = analysis, traces
        self.data: Dataset = analysis.data
        self.model: FittedModel = analysis.model
        self._statistics = analysis.merge_statistics(source)
        self._nonzeros = {
            each.key: analysis.finish(source, each, each.nonzeros) for each in analysis.null_samples
        }
        others = [(each, other) for each in analysis.null_samples for other in each.others]
        found = list(map_in_threads(lambda pair: analysis.finish(source, *pair), others, workers))
        self._excerpts = {
            other.name: own.excerpt for (_, other), own in zip(others, found, strict=True)
        }
        self.tables: dict[str, Callable[[], Iterable[pd.DataFrame]]] = {
            "null_samples": self._null_sample_pieces,
            **{name: pieces for own in found for name, pieces in own.tables.items()},
        }
        """Every table but `pvalues` by name, in pieces."""
        self._joined: dict[str, pd.DataFrame] = {}

    @cached_property
    def pvalues(self) -> pd.DataFrame:
        table = pd.DataFrame([row for _, rows in self._statistics for row in rows])
        table.attrs = dict(self.analysis.chosen_options)
        return table

    itemsets = property(lambda self: self.table("itemsets"))
    pairs = property(lambda self: self.table("pairs"))
    tiles = property(lambda self: self.table("tiles"))
    rules = property(lambda self: self.table("rules"))
    sets = property(lambda self: self.table("sets"))
    similar_rows = property(lambda self: self.table("similar_rows"))
    cells = property(lambda self: self.table("cells"))
    backbone = property(lambda self: self.table("backbone"))
    loglinear = property(lambda self: self.table("loglinear"))
    null_samples = property(lambda self: self.table("null_samples"))
    nested_models = property(lambda self: self.table("nested_models"))
    associations = property(lambda self: self.table("associations"))

    def table(self, name: str) -> pd.DataFrame | None:
        """The table of this name, or None if this analysis has none."""
        if name in self.tables and name not in self._joined:
            self._joined[name] = pd.concat(self.tables[name](), ignore_index=True)
            self._joined[name].attrs |= self.analysis.chosen_options
        return self._joined.get(name)

    @cached_property
    def summary(self) -> Summary:
        """All that the report says, as plain data."""
        analysis, comparisons = self.analysis, []
        for each, (table, rows) in zip(analysis.null_samples, self._statistics, strict=True):
            null, points = each.null, self._traces.get(each.key, [])
            rounds = null.resolved_options["swap_rounds"] if each.key in self._traces else None
            words = {key: getattr(null, key) for key in NULL_WORDS}
            mixing = assess_mixing(points, rounds, table) if rounds and points else None
            shown = null.name, each.variant.name, rows, words, self._nonzeros[each.key]
            comparisons.append(Comparison(*shown, rounds, points, mixing))
        settings = analysis.options.model_dump(mode="json") | analysis.chosen_options
        described = self.data.describe() | {"sha256": self.data.sha256}
        fit = _fit_record(self.data, self.model)
        fit["copied_rows"] = _copied_rows(analysis.null_samples[0].null, self.data)
        return Summary(self.data.name, described, settings, fit, comparisons, self._excerpts)

    @property
    def sample_values(self) -> dict[tuple[str, str, str], NDArray]:
        """The samples' values by null, statistic and part."""
        return {
            (row.null, row.statistic, row.part): values[1:]
            for table, rows in self._statistics
            for row, values in zip(rows, table.values, strict=True)
        }

    @property
    def verdict(self) -> str:
        from nullsig.report.verdict import verdict_text

        return verdict_text(self.summary)

    def write(self, folder: str | PathLike[str] = "results") -> Path:
        """Write the tables, figures and report, as `nullsig test` does.

        Results of other data in the folder stay, and the report covers them too.

        Returns
        -------
        pathlib.Path
            The folder with this dataset's files. `report.html` lies beside it.
        """
        from nullsig.report.dataset_files import add_to_folder

        return add_to_folder(self, Path(folder).expanduser().resolve())

    def __repr__(self) -> str:
        return self.verdict.rstrip()

    def _repr_html_(self) -> str:
        from nullsig.report.page import render_verdict

        return render_verdict(self.summary)

    def _null_sample_pieces(self) -> Iterator[pd.DataFrame]:
        for table, rows in self._statistics:
            statistics, parts = np.array(table.keys, object).T
            step = max(100_000 // len(table.keys), 1)
            for start in range(0, rows[0].samples, step):
                values = table.values[:, 1 + start : 1 + start + step].T
                keys = np.tile(np.arange(len(parts)), len(values))
                yield pd.DataFrame(
                    {
                        "null": pd.Categorical([rows[0].null]).repeat(len(keys)),
                        "sample": np.arange(start, start + len(values)).repeat(len(parts)),
                        "statistic": pd.Categorical(statistics).take(keys),
                        "part": pd.Categorical(parts).take(keys),
                        "value": values.ravel(),
                    }
                )


def _fit_record(data: Dataset, model: FittedModel) -> dict[str, Any]:
    return {
        "file": data.path and data.path.name,
        "keeps": data.constraints.description,
        "only_totals": data.constraints.are_only_totals,
        "known_from_data": data.knowledge.known_from_data,
        "separate_parts": _separate_parts(data),
        "solvers": _solver_runs(data, model),
        "residual": model.residual,
        "multipliers": model.n_multipliers,
        "forced_cells": model.forced_cells,
        "free_cells": model.free_cells,
        "degrees": _degrees(data, model) if data.kind.network else None,
    }


def _copied_rows(null: Null, data: Dataset) -> list[int] | None:
    """How many rows repeat an earlier one, in the data and in a sample, if that is far more."""
    if data.kind.network:
        return None
    mix = np.random.default_rng(0).random(data.cells.n_columns)

    def copies(cells: Cells) -> int:
        # Rows of one or two items repeat for natural reasons.
        keys = (cells.to_csr() @ mix)[np.diff(cells.indptr) > 2]
        return len(keys) - len(np.unique(keys))

    least = max(LEAST_COPIED * data.cells.n_rows, FEWEST_COPIES)
    if (observed := copies(data.cells)) < least:
        return None
    expected = copies(null.draw(0))
    return [observed, expected] if observed >= max(1.5 * expected, expected + least) else None


def _separate_parts(data: Dataset) -> int:
    """Of weighted data: the sizeable groups of lines that no non-zero cell joins."""
    if data.domain not in ("integer", "real") or data.knowledge.missing:
        return 1
    from scipy.sparse import block_array
    from scipy.sparse.csgraph import connected_components

    graph = (
        data.matrix
        if data.kind.network
        else block_array([[None, data.matrix], [data.matrix.T, None]])
    )
    part_of = connected_components(graph, directed=False)[1]
    n_cells = np.bincount(part_of[data.cells.row_of_cell()])
    return int(np.count_nonzero(n_cells >= max(LEAST_PART * n_cells.sum(), 4)))


def _solver_runs(data: Dataset, model: FittedModel) -> dict[str, Any]:
    """The report sets the solvers side by side, unless the slow one would hold up the run."""
    if not isinstance(model, MaxEntModel):
        return {model.solver: {"seconds": None, "trace": model.trace.tolist()}}
    solvers = {model.solver: model.iterations}
    if model.solver == "gradient" or model.n_multipliers <= COMPARED_MULTIPLIERS:
        solvers["newton" if model.solver == "gradient" else "gradient"] = COMPARED_ITERATIONS
    runs = {}
    for solver, most_iterations in solvers.items():
        start = time.perf_counter()
        trace = convergence(data, solver, most_iterations)
        runs[solver] = {"seconds": time.perf_counter() - start, "trace": trace.tolist()}
    return runs


def _degrees(data: Dataset, model: FittedModel) -> dict[str, list[list[float]]]:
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
