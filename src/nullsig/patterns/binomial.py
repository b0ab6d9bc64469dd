"""Itemset scores under a log-linear model, where every record has the same chances."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from scipy.special import betainc, betaln

from nullsig.mining.itemsets import Itemsets

if TYPE_CHECKING:
    from nullsig.models.loglinear.model import LoglinearModel

SMALLEST_DIRECT_TAIL = 1e-250
ROUNDING = 1e-6
"""Between chances this close, the computed tails need not keep their order."""


class BinomialScorer:
    """The model's exact samples share its fit, so one scorer is fair to them and the data."""

    description = "the fitted log-linear model"
    is_rough = False

    def __init__(self, model: "LoglinearModel", shape: tuple[int, int]) -> None:
        self.model, self.shape, self.n_records = model, shape, shape[0]

    def score(self, itemsets: Itemsets) -> tuple[NDArray, NDArray]:
        chances = np.minimum(self.model.itemset_probabilities(itemsets), 1)
        scores = log10_binomial_tail(itemsets.counts, self.n_records, chances)
        return self.n_records * chances, np.where(np.diff(itemsets.indptr) > 1, scores, 0.0)

    def improve(self, best: float, sizes: NDArray, items: NDArray, counts: NDArray) -> float:
        """At each count only the least likely itemsets can have the lowest score."""
        itemsets = Itemsets.from_sizes(sizes, items, counts)
        several = np.diff(itemsets.indptr) > 1
        chances = np.minimum(self.model.itemset_probabilities(itemsets), 1)[several]
        counts, least = itemsets.counts[several], np.ones(self.n_records + 1)
        np.minimum.at(least, counts, chances)
        leading = chances <= least[counts] * (1 + ROUNDING)
        scores = log10_binomial_tail(counts[leading], self.n_records, chances[leading])
        return float(scores.min(initial=best))


def log10_binomial_tail(counts: NDArray, n: int, chances: NDArray) -> NDArray:
    """Of `counts` or more, each at least 1."""
    tails = betainc(counts, n - counts + 1, chances)
    scores = np.log(np.maximum(tails, SMALLEST_DIRECT_TAIL))
    far = tails < SMALLEST_DIRECT_TAIL
    k, p = counts[far], np.maximum(chances[far], np.finfo(float).tiny)
    # That far out, the terms after the first fall off as a geometric series.
    first = k * np.log(p) + (n - k) * np.log1p(-p) - betaln(k + 1, n - k + 1) - np.log(n + 1)
    scores[far] = first - np.log1p(-(n - k) / (k + 1) * p / (1 - p))
    return scores / np.log(10)
