"""The cells or links that are heavier than an exact null explains: a network's backbone."""

from collections.abc import Sequence
from functools import cached_property
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nullsig._text import shortened
from nullsig.config.options import AnalysisOptions
from nullsig.data.cells import Cells
from nullsig.nulls.base import Null
from nullsig.patterns.cell_scores import CellScorer
from nullsig.registry import null_entry
from nullsig.statistics.accumulator import Batch, Batches, Findings, Sample

LEVELS = np.append(np.arange(0.3, 10, 0.05), np.geomspace(10, 10**4, 60))
"""False discoveries are counted at these values of minus the score."""
TIED = 1e-9
CELLS_SHOWN, LINKS_DRAWN, LINES_MAPPED = 100, 150, 30


class CellAccumulator:
    """Keeps each sample's best score, and then how many of its cells reach each level."""

    name = "cells"

    def __init__(self, null: Null, options: AnalysisOptions) -> None:
        self.null, self.data, self.options = null, null.data, options

    @cached_property
    def scorer(self) -> CellScorer:
        name = null_entry(self.null.name).cell_scorer
        return resolve_name(f"nullsig.patterns.cell_scores:{name}")(self.null)

    def update(self, sample: Sample) -> NDArray:
        scores = self.scorer.scores(*self._tested(sample.cells))
        return np.append(scores.min(initial=0), _reaching_each_level(scores))

    def merge(self, updates: Sequence[NDArray]) -> Batch:
        return Batch(np.array(updates))

    def finish(self, batches: Batches) -> Findings:
        best, reached = [], np.zeros(len(LEVELS))
        for batch in batches():
            best.append(batch.values[:, 0].copy())
            reached += batch.values[:, 1:].sum(axis=0)
        table, rows, columns = self._table(np.sort(np.concatenate(best)), reached)
        is_significant = table[self.options.judged_by].to_numpy() <= self.options.alpha
        tables = {"cells": lambda: [table]}
        if self.data.kind.network:
            backbone = table.loc[is_significant, ["row", "column", "observed"]]
            tables["backbone"] = lambda: [backbone.set_axis(["source", "target", "weight"], axis=1)]
        shown = table.assign(significant=is_significant).head(CELLS_SHOWN)
        shown = shown.assign(**{key: shown[key].map(shortened) for key in ("row", "column")})
        excerpt = {
            "null": self.null.name,
            "keeps": self.null.keeps,
            "scored_under": self.scorer.description,
            "n_tested": len(table),
            "n": int(is_significant.sum()),
            "n_by_fdr": int((table.q_value <= self.options.alpha).sum()),
            "best": shown.to_dict("records"),
        }
        n_drawn = min(excerpt["n"], LINKS_DRAWN)
        if n_drawn and self.data.kind.network:
            excerpt["drawn"] = self._graph(rows[:n_drawn], columns[:n_drawn], table)
        elif n_drawn:
            excerpt["map"] = self._map(rows[is_significant], columns[is_significant])
        return Findings(tables, excerpt)

    def _tested(self, cells: Cells) -> tuple[NDArray, NDArray, NDArray]:
        """An undirected edge is tested once. A self-loop has no second line, and is not."""
        rows, columns, values = cells.row_of_cell(), cells.indices, cells.weights()
        once = rows < columns if self.data.kind.undirected else slice(None)
        return rows[once], columns[once], values[once]

    def _table(self, best: NDArray, reached: NDArray) -> tuple[pd.DataFrame, NDArray, NDArray]:
        """The lines of `cells.tsv`, clearest first, and their rows and columns by number."""
        tested = self._tested(self.data.cells)
        scores = self.scorer.scores(*tested)
        order = np.lexsort((tested[1], tested[0], -tested[2], scores))
        rows, columns, values, scores = (each[order] for each in (*tested, scores))
        own = _reaching_each_level(scores)
        rates = (reached + own) / (len(best) + 1) / np.maximum(own, 1)
        as_good = np.searchsorted(best, scores + TIED * (1 - scores), side="right")
        labels = [
            np.fromiter(each, object) for each in (self.data.row_labels, self.data.column_labels)
        ]
        table = pd.DataFrame(
            {
                "row": labels[0][rows],
                "column": labels[1][columns],
                "observed": values.astype(self.data.kind.value_type),
                "expected": self.scorer.expected(rows, columns),
                "log10_p": scores,
                "p_adjusted": (1 + as_good) / (1 + len(best)),
                "q_value": np.minimum.accumulate(np.append(1.0, rates))[_levels_reached(scores)],
            }
        )
        return table.infer_objects(), rows, columns

    def _graph(self, rows: NDArray, columns: NDArray, table: pd.DataFrame) -> dict[str, Any]:
        nodes, ends = np.unique([rows, columns], return_inverse=True)
        return {
            "names": [shortened(self.data.row_labels[node]) for node in nodes.tolist()],
            "links": ends.reshape(2, -1).T.tolist(),
            "weights": table.observed[: len(rows)].tolist(),
            "directed": not self.data.kind.undirected,
        }

    def _map(self, rows: NDArray, columns: NDArray) -> dict[str, Any]:
        """All cells where the rows and the columns of the clearest significant ones cross."""
        down, across = (pd.unique(lines)[:LINES_MAPPED] for lines in (rows, columns))
        grid = np.meshgrid(down, across, indexing="ij")
        observed, expected = (
            self.data.matrix[down][:, across].toarray(),
            self.scorer.expected(*grid),
        )
        with np.errstate(divide="ignore", invalid="ignore"):
            ratios = np.log2(observed / expected)
        width = np.int64(self.data.shape[1])
        return {
            "rows": [shortened(self.data.row_labels[row]) for row in down.tolist()],
            "columns": [shortened(self.data.column_labels[column]) for column in across.tolist()],
            "log2_ratios": np.ma.masked_invalid(ratios).tolist(),
            "significant": np.isin(grid[0] * width + grid[1], rows * width + columns).tolist(),
        }


def _levels_reached(scores: NDArray) -> NDArray:
    return np.searchsorted(LEVELS, -scores, side="right")


def _reaching_each_level(scores: NDArray) -> NDArray:
    return np.searchsorted(np.sort(scores), -LEVELS, side="right")
