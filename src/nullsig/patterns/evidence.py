"""What an exact null's samples say about single patterns, gathered as they are counted."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from nullsig.config.analysis import AnalysisOptions
from nullsig.dataset.cells import Cells
from nullsig.dataset.kind import Kind
from nullsig.inference.pool import Measurement
from nullsig.inference.study import Study
from nullsig.inference.view import View
from nullsig.mining.scorer import ItemsetScorer
from nullsig.patterns.pair_counts import PairCounter
from nullsig.registry.nulls import is_formula
from nullsig.registry.statistics import ITEMSETS
from nullsig.statistics.closed_itemsets import ClosedItemsets, by_size

if TYPE_CHECKING:
    from nullsig.patterns.binomial import BinomialScorer


class Evidence(NamedTuple):
    """A row for each of a range of samples."""

    best_scores: NDArray[np.float64]
    pair_counts: NDArray[np.unsignedinteger]

    def save(self, path: Path | str) -> None:
        np.savez(path, best_scores=self.best_scores, pair_counts=self.pair_counts)

    @classmethod
    def load(cls, path: Path | str) -> Self:
        with np.load(path) as arrays:
            return cls(**arrays)


class Collector:
    """Measures a null's samples as their view does, and keeps their best scores and pair counts."""

    def __init__(
        self,
        null: str,
        view: View,
        options: AnalysisOptions,
        scorer: "BinomialScorer | None" = None,
    ) -> None:
        self.null, self.view, self.maxent_scorer = null, view, ItemsetScorer(view.model)
        self.scorer = scorer or self.maxent_scorer
        self.pairs = PairCounter(view.data.column_sums, options.pair_items)
        counting = view.statistics.get(ITEMSETS)
        self.miner = counting.miner if isinstance(counting, ClosedItemsets) else None
        scoring = {ITEMSETS: self._count_and_score} if self.miner else {}
        self._scoring_view = view._replace(statistics={**view.statistics, **scoring})
        self._best_scores: list[float] = []
        self._pair_counts: list[NDArray] = []

    @classmethod
    def of(cls, study: Study) -> Self | None:
        """For the null that gives a binary table's verdict, if the study wants patterns."""
        view = next((view for view in study.views if view.data.kind == Kind()), None)
        if view is None or not study.options.patterns:
            return None
        for null in study.null_names:
            if null == "swap":
                return cls(null, view, study.options)
            if is_formula(null) and (scorer := _exact_scorer(view, null)):
                return cls(null, view, study.options, scorer)
        return None

    def measure(self, cells: Cells, label: str) -> Measurement:
        self._pair_counts.append(self.pairs.count(cells))
        return self._scoring_view.measure(cells, label)

    def evidence(self) -> Evidence:
        return Evidence(np.array(self._best_scores), np.array(self._pair_counts))

    def _count_and_score(self, cells: Cells) -> dict[str, float]:
        assert self.miner
        if isinstance(self.scorer, ItemsetScorer):
            counts, best = self.miner.count_and_best(cells, self.scorer)
        else:
            found = self.miner.collect(cells)
            counts, best = found.by_size(), self.scorer.best(found)
        self._best_scores.append(best)
        return by_size(counts)


def _exact_scorer(view: View, formula: str) -> "BinomialScorer | None":
    # Other kinds of data do not wait for these imports.
    from nullsig.nulls.loglinear.api import fit_loglinear
    from nullsig.patterns.binomial import BinomialScorer

    model = fit_loglinear(view.data, formula)
    return BinomialScorer(model, view.data.shape[0]) if model.exact else None
