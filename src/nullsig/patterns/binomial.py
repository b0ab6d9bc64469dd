"""Itemset scores under a log-linear model, where every record has the same chances."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from scipy.special import betainc, betaln

from nullsig.mining.itemsets import Itemsets, best_by_class, size_classes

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

    def improve(self, best: NDArray, sizes: NDArray, items: NDArray, counts: NDArray) -> None:
        """An itemset loses to one of its class that is less likely and has at least its count."""
        itemsets, several = Itemsets.from_sizes(sizes, items, counts), sizes > 1
        chances = np.minimum(self.model.itemset_probabilities(itemsets), 1)[several]
        sizes, counts = sizes[several], itemsets.counts[several]
        rivals, least = (
            counts * len(best) + size_classes(sizes),
            np.ones((counts.max(initial=0) + 1, len(best))),
        )
        np.minimum.at(least.ravel(), rivals, chances)
        least = np.minimum.accumulate(least[::-1])[::-1]
        leading = chances <= least.ravel()[rivals] * (1 + ROUNDING)
        scores = log10_binomial_tail(counts[leading], self.n_records, chances[leading])
        np.minimum(best, best_by_class(sizes[leading], scores), out=best)


def log10_binomial_tail(counts: NDArray, n: NDArray | int, chances: NDArray) -> NDArray:
    """Of `counts` or more, each at least 1."""
    tails = betainc(counts, n - counts + 1, chances)
    scores = np.log(np.maximum(tails, SMALLEST_DIRECT_TAIL))
    far = tails < SMALLEST_DIRECT_TAIL
    k, p = counts[far], np.maximum(chances[far], np.finfo(float).tiny)
    n = np.broadcast_to(n, far.shape)[far]
    # That far out, the terms after the first fall off as a geometric series.
    first = k * np.log(p) + (n - k) * np.log1p(-p) - betaln(k + 1, n - k + 1) - np.log(n + 1)
    scores[far] = first - np.log1p(-(n - k) / (k + 1) * p / (1 - p))
    return scores / np.log(10)
