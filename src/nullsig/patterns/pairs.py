"""Pairs of items that attract or avoid each other.

The samples' counts are read twice, in batches, so memory does not grow with their number.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nullsig._jit import kernel
from nullsig.data.cells import Cells
from nullsig.data.dataset import Dataset


class PairCounter:
    """The items depend on the margins alone. Pair i is the columns `first[i]` and `second[i]`."""

    def __init__(self, column_sums: NDArray, items: NDArray | int) -> None:
        """`items` are the columns to pair, or how many of the commonest."""
        order = np.argsort(-column_sums, kind="stable")
        self.items = order[:items] if isinstance(items, int) else order[np.isin(order, items)]
        self.upper = np.triu_indices(len(self.items), 1)
        self.first, self.second = self.items[self.upper[0]], self.items[self.upper[1]]
        self._place = np.full(len(column_sums), -1, np.int32)
        self._place[self.items] = np.arange(len(self.items))
        self._narrow = np.min_scalar_type(column_sums.max())

    def as_square(self, by_pair: NDArray) -> NDArray:
        square = np.zeros((len(self.items),) * 2)
        square[self.upper] = by_pair
        return square + square.T

    def count(self, cells: Cells) -> NDArray[np.unsignedinteger]:
        n_items = len(self.items)
        ordered, present = np.zeros((n_items, n_items), np.int32), np.empty(n_items + 1, np.uint32)
        _count_in_stored_order(cells.indptr, cells.indices, self._place, present, ordered)
        return (ordered + ordered.T)[self.upper].astype(self._narrow)


@kernel
def _count_in_stored_order(
    indptr: NDArray, indices: NDArray, place: NDArray, present: NDArray, counts: NDArray
) -> None:
    for row in range(len(indptr) - 1):
        n_present = np.uint64(0)
        for cell in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            item = place[np.uint32(indices[cell])]
            present[n_present] = item
            n_present += np.uint64(item >= 0)
        for later in range(n_present):
            partners = counts[present[later]]
            for earlier in range(later):
                partners[present[earlier]] += 1


BATCH_CELLS = 500_000
Counts = Callable[[], Iterable[NDArray]]
"""Gives batches with a row of counts for each sample, as often as asked."""


class Pool(NamedTuple):
    """The data and its samples together. Each array has an entry for each thing that is counted."""

    observed: NDArray
    size: int
    total: NDArray
    """Of the differences from `observed`. Likewise the squares."""
    squares: NDArray
    at_least: NDArray
    at_most: NDArray

    @property
    def means(self) -> NDArray:
        return (self.observed * self.size + self.total) / self.size

    @property
    def variances(self) -> NDArray:
        return np.maximum(self.squares / self.size - (self.total / self.size) ** 2, 0)


def pair_table(
    data: Dataset, scorer: Any, pairs: PairCounter, pool: Pool, samples: Counts
) -> pd.DataFrame:
    """The lines of `pairs.tsv`, clearest first. `samples` gives batches of `pairs.count`."""
    observed, found = pool.observed, compare_counts(pool.observed, samples, pool)
    scores, labels = found.pop("z"), np.fromiter(data.column_labels, object)
    greater, less = scorer.pair_tails(pairs.first, pairs.second, observed)
    # The model has no ban on a known pair, and would take the ban for avoidance.
    for items in (each for each in data.knowledge.known if len(each) == 2):
        is_known = np.isin(pairs.first, items) & np.isin(pairs.second, items)
        greater[is_known] = less[is_known] = np.nan
    names = {"item_a": labels[pairs.first], "item_b": labels[pairs.second], "count": observed}
    table = pd.DataFrame(names | found | {"maxent_p_greater": greater, "maxent_p_less": less})
    table = table.infer_objects()
    # Among the many pairs at the smallest p-value, the model's tail is an order without noise.
    order = np.lexsort((-np.abs(scores), np.where(scores > 0, greater, less), found["p_adjusted"]))
    return table.take(order).reset_index(drop=True)


def pool_counts(observed: NDArray, samples: Counts) -> Pool:
    size = 1
    # Sums of whole differences are exact, so the batches do not affect the result.
    total, squares = np.zeros((2, len(observed)), np.int64)
    at_least, at_most = np.ones((2, len(observed)), np.int64)
    for gaps in _gaps(samples(), observed):
        size += len(gaps)
        total += gaps.sum(axis=0)
        squares += (gaps * gaps).sum(axis=0)
        at_least += (gaps >= 0).sum(axis=0)
        at_most += (gaps <= 0).sum(axis=0)
    return Pool(observed, size, total, squares, at_least, at_most)


def compare_counts(
    observed: NDArray, samples: Counts, pool: Pool | None = None, upper_tail_only: bool = False
) -> dict[str, NDArray]:
    """Rank each count in the pool of the data and the samples."""
    pool = pool or pool_counts(observed, samples)
    mean, spread = pool.total / pool.size, np.sqrt(pool.variances + 1)
    scores = (0 - mean) / spread
    directions = {
        sign: _Direction(sign * scores) for sign in ((1,) if upper_tail_only else (1, -1))
    }
    for gaps in _gaps(samples(), observed):
        null_scores = (gaps - mean) / spread
        for sign, direction in directions.items():
            direction.add(sign * null_scores)

    def shared_out(by_direction: Iterable[NDArray]) -> NDArray:
        """Counts are skewed, so each direction has its own yardstick and half the error."""
        return np.minimum(len(directions) * np.min(list(by_direction), axis=0), 1)

    return {
        "expected": observed + pool.total / (pool.size - 1),
        "p_greater": pool.at_least / pool.size,
        "p_less": pool.at_most / pool.size,
        "p_adjusted": shared_out(each.adjusted() for each in directions.values()),
        "q_value": shared_out(each.q_values() for each in directions.values()),
        "z": scores,
    }


def in_pieces(parts: Iterable[NDArray]) -> Iterator[NDArray]:
    for counts in parts:
        step = max(BATCH_CELLS // max(counts.shape[1], 1), 1)
        for start in range(0, len(counts), step):
            yield counts[start : start + step]


def _gaps(parts: Iterable[NDArray], observed: NDArray) -> Iterator[NDArray]:
    return (counts.astype(np.int64) - observed for counts in in_pieces(parts))


class _Direction:
    """How the pool's scores reach the data's, where a high score is extreme."""

    def __init__(self, scores: NDArray) -> None:
        self.scores, self.maxima = scores, list[NDArray]()
        self.levels = np.sort(scores[scores > 0])
        self.reached = np.zeros(len(self.levels), np.int64)
        self.add(scores[None])
        self.reached_by_data = self.reached.copy()

    def add(self, scores: NDArray) -> None:
        self.maxima.append(scores.max(axis=1, initial=-np.inf))
        positive = np.sort(scores[scores > 0])
        self.reached += len(positive) - np.searchsorted(positive, self.levels)

    def adjusted(self) -> NDArray:
        """The share of the pool whose highest score reaches each of the data's."""
        maxima = np.sort(np.concatenate(self.maxima))
        return (len(maxima) - np.searchsorted(maxima, self.scores)) / len(maxima)

    def q_values(self) -> NDArray:
        """The least, over the levels that a score reaches, of mean null finds over real finds."""
        rates = self.reached / sum(map(len, self.maxima)) / self.reached_by_data
        least = np.minimum.accumulate(np.append(1.0, rates))
        return least[np.searchsorted(self.levels, self.scores, side="right")]
