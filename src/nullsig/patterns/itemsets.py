"""The data's closed itemsets, ranked against the best that chance makes."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nullsig.data.dataset import Labels
from nullsig.mining.itemsets import Itemsets, Scorer, best_by_class, size_classes
from nullsig.patterns.yardsticks import Yardsticks

LINES_AT_ONCE = 100_000
OTHERS_WRITTEN = 20_000


class RankedItemsets:
    """Place 0 is the best score. They stay flat arrays, since there may be millions."""

    def __init__(
        self, found: Itemsets, scorer: Scorer, best_null_scores: NDArray, labels: Labels
    ) -> None:
        """`best_null_scores` has a row for each sample, with its best in each class of size."""
        expected, scores = scorer.score(found)
        order = np.lexsort((_signatures(found, len(labels)), -found.counts, scores))
        self.starts, self.sizes = found.indptr[order], np.diff(found.indptr)[order]
        self.counts, self.expected, self.scores = (
            found.counts[order],
            expected[order],
            scores[order],
        )
        # These were mined for being frequent. Only a sample mined the same way is a fair rival.
        own_best, self.classes = best_by_class(self.sizes, self.scores), size_classes(self.sizes)
        self.yardsticks = Yardsticks(np.vstack([own_best, best_null_scores]))
        self.p_adjusted = self.yardsticks.p_adjusted(self.scores, self.classes)
        self.items, self.labels = found.items, np.fromiter(labels, object)

    def __len__(self) -> int:
        return len(self.scores)

    def significant(self, alpha: float) -> NDArray:
        return np.flatnonzero(self.p_adjusted <= alpha)

    def columns(self, place: int) -> NDArray[np.int32]:
        return self.items[self.starts[place] : self.starts[place] + self.sizes[place]]

    def table(self, places: NDArray) -> pd.DataFrame:
        """These lines of `itemsets.tsv`."""
        sizes = self.sizes[places]
        bounds = np.append(0, np.cumsum(sizes))
        cells = np.arange(bounds[-1]) + np.repeat(self.starts[places] - bounds[:-1], sizes)
        names = self.labels[self.items[cells]].tolist()
        itemsets = [names[start:stop] for start, stop in pairwise(bounds.tolist())]
        return pd.DataFrame(
            {
                "itemset": np.fromiter(itemsets, object, len(itemsets)),
                "size": sizes,
                "count": self.counts[places],
                "expected": self.expected[places],
                "log10_p": self.scores[places],
                "p_adjusted": self.p_adjusted[places],
            }
        )

    def leading(self, alpha: float, n_others: int) -> NDArray:
        """The places of the significant itemsets, and of the others that came nearest."""
        order = np.argsort(self.p_adjusted, kind="stable")
        return np.sort(order[: len(self.significant(alpha)) + n_others])

    def tables(self, places: NDArray) -> Iterator[pd.DataFrame]:
        """As `table`, in at least one piece."""
        for start in range(0, max(len(places), 1), LINES_AT_ONCE):
            yield self.table(places[start : start + LINES_AT_ONCE])


def _signatures(found: Itemsets, n_columns: int) -> NDArray[np.uint64]:
    """A last tie-breaker, so that the order does not depend on the miner."""
    words = np.random.PCG64(0).random_raw(n_columns)
    return np.add.reduceat(words[found.items], found.indptr[:-1])
