"""How good a pattern of each size must be to beat what the same search finds by chance.

One yardstick for all sizes would be set by the longest patterns, whose scores spread the most. So
each class of size is put on one scale, by quantiles of the best scores of the data and the samples
pooled. A matrix's best on that scale is then ranked as usual, which keeps the test exact.
"""

import numpy as np
from numpy.typing import NDArray

LEAST_SPREAD = 0.5
TAIL_RATIO = 2.25
"""For a maximum, the 99th percentile is about this many times as far out as the 90th."""
TIED = 1e-9


class Yardsticks:
    def __init__(self, best: NDArray) -> None:
        """`best` has a row for the data and for each sample, with each class's lowest score."""
        # A class that is mostly empty is measured from where the smallest patterns are.
        ordered = np.sort(np.minimum(best, np.median(best[:, 0])), axis=0)
        self.middle, high = np.quantile(ordered, [0.5, 0.1], axis=0, method="higher")
        # Some classes are set by the few samples in which long rows happen to meet.
        far = ordered[max(len(best) // 100, 1)]
        spreads = np.maximum(self.middle - high, (self.middle - far) / TAIL_RATIO)
        self.spread = np.maximum(spreads, LEAST_SPREAD)
        self._maxima = np.sort(self.scaled(best, np.arange(best.shape[1])).max(axis=1))

    def scaled(self, scores: NDArray, classes: NDArray) -> NDArray:
        """Higher is better."""
        return (self.middle[classes] - scores) / self.spread[classes]

    def p_adjusted(self, scores: NDArray, classes: NDArray) -> NDArray:
        """For the data's patterns. A score of 0 is no evidence at all."""
        n_worse = np.searchsorted(self._maxima, self.scaled(scores, classes) - TIED)
        return np.where(scores < 0, (len(self._maxima) - n_worse) / len(self._maxima), 1.0)

    def to_beat(self, alpha: float) -> NDArray:
        """For each class, the score below which a pattern is significant."""
        n_allowed = int(alpha * len(self._maxima) * (1 + TIED))
        return self.middle - self._maxima[-1 - n_allowed] * self.spread
