"""How surprising an itemset's count is, given a binary table's margins."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nullsig.mining.bound import fill_rates, make_bands, safe_rate
from nullsig.mining.itemsets import Itemsets
from nullsig.mining.scores import Blocks, fill_pair_tails, score_itemsets
from nullsig.mining.tilting import Trials

if TYPE_CHECKING:
    from nullsig.nulls.maxent.model import MaxEntModel

FIRST_TRIES = 16
"""Itemsets scored before the bound is tried again, against a better best."""


class ItemsetScorer:
    """Scores under the MaxEnt model of a binary table, corrected for its rows' fixed lengths.

    A score depends only on the count and on the items' column sums, to the last bit.
    """

    def __init__(self, model: "MaxEntModel") -> None:
        if model.kind.weighted or model.kind.network:
            raise ValueError("itemsets are scored under the model of a binary table")
        self.shape = model.shape
        row_sums, column_sums = model.expected_sums()
        rows, _, sizes = _by_falling_sum(row_sums)
        columns, self._rank_of_column, widths = _by_falling_sum(column_sums)
        means = np.ascontiguousarray(model.mean(rows, columns[:, None]), np.float64)
        variances = (widths[:, None] * means * (1 - means)).sum(axis=0)
        self._blocks = Blocks(
            means=means,
            sizes=sizes.astype(np.float64),
            # A fitted sum may fall just short of the whole number that it stands for.
            lengths=(row_sums[rows] * (1 + 1e-8)).astype(np.int64),
            precisions=np.divide(1, variances, out=np.zeros(len(rows)), where=variances > 0),
        )
        self._bands = make_bands(*self._blocks)

    def score(self, itemsets: Itemsets) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Each itemset's expected count, and the log10 probability of its count or more.

        The margins fix a single item's count, so that is as expected and scores 0.
        """
        indptr, counts = (np.array(a, np.int64) for a in (itemsets.indptr, itemsets.counts))
        ranks = self._rank_of_column[itemsets.items].astype(np.uint32)
        expected, scores = np.empty((2, len(counts)))
        score_itemsets(self._blocks, self._trials(), indptr, ranks, counts, expected, scores)
        is_fixed = np.diff(itemsets.indptr) < 2
        return np.where(is_fixed, itemsets.counts, expected), np.where(is_fixed, 0.0, scores)

    def improve(self, best: float, sizes: NDArray, items: NDArray, counts: NDArray) -> float:
        """The lowest of `best` and the scores in a batch of the native miner.

        Only itemsets that a cheap bound leaves in doubt are scored, the most promising first.
        """
        caps, rates = np.empty((2, len(counts)))
        fill_rates(self._bands, self._rank_of_column, sizes, items, counts, caps, rates)
        doubtful = np.flatnonzero(rates > safe_rate(best))
        if not len(doubtful):
            return best
        batch, n_next = Itemsets.from_sizes(sizes, items, counts), FIRST_TRIES
        doubtful = doubtful[np.argsort(-rates[doubtful])]
        while len(doubtful):
            chosen, rest = doubtful[:n_next], doubtful[n_next:]
            best = float(self.score(batch.take(chosen))[1].min(initial=best))
            doubtful, n_next = rest[rates[rest] > safe_rate(best)], 4 * n_next
        return best

    def pair_tails(
        self, a: ArrayLike, b: ArrayLike, counts: ArrayLike
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """P(X >= count) and P(X <= count) for the number X of rows with both columns.

        These have no correction: cells are independent, as in DISCOVER's test.
        """
        given = np.broadcast_arrays(*(np.asarray(array, np.int64) for array in (a, b, counts)))
        a, b, counts = (array.flatten() for array in given)
        first, second = self._rank_of_column[a], self._rank_of_column[b]
        greater, less = np.empty((2, len(counts)))
        fill_pair_tails(self._blocks, self._trials(), first, second, counts, greater, less)
        return greater.reshape(given[0].shape), less.reshape(given[0].shape)

    def _trials(self) -> Trials:
        return Trials.empty(len(self._blocks.sizes))


def _by_falling_sum(sums: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """Group lines of equal sum: one line of each group, each line's group, and the sizes."""
    return np.unique(-sums, return_index=True, return_inverse=True, return_counts=True)[1:]
