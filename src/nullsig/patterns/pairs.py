"""Pairs of items that attract or avoid each other.

The samples' counts are read twice, in batches, so memory does not grow with their number.
"""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nullsig._jit import kernel
from nullsig.data.cells import Cells
from nullsig.data.dataset import Dataset
from nullsig.models.cell_model import CellModel
from nullsig.patterns.scorers import scorer_for


class PairCounter:
    """The items depend on the margins alone. Pair i is the columns `first[i]` and `second[i]`."""

    def __init__(self, column_sums: NDArray, n_items: int) -> None:
        self.items = np.argsort(-column_sums, kind="stable")[:n_items]
        self.upper = np.triu_indices(len(self.items), 1)
        self.first, self.second = self.items[self.upper[0]], self.items[self.upper[1]]
        self._place = np.full(len(column_sums), -1, np.int32)
        self._place[self.items] = np.arange(len(self.items))
        self._narrow = np.min_scalar_type(column_sums.max())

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


def pair_table(
    data: Dataset, model: CellModel, pairs: PairCounter, samples: Callable[[], Iterable[NDArray]]
) -> pd.DataFrame:
    """The lines of `pairs.tsv`, clearest first. `samples` gives batches of `pairs.count`."""
    observed = pairs.count(data.cells).astype(np.int64)
    found = compare_pairs(observed, samples)
    scores, labels = found.pop("z"), np.fromiter(data.column_labels, object)
    greater, less = scorer_for(model, data.shape).pair_tails(pairs.first, pairs.second, observed)
    # The model has no ban on a known pair, and would take the ban for avoidance.
    for items in (each for each in data.knowledge.known if len(each) == 2):
        is_known = np.isin(pairs.first, items) & np.isin(pairs.second, items)
        greater[is_known] = less[is_known] = np.nan
    names = {"item_a": labels[pairs.first], "item_b": labels[pairs.second], "count": observed}
    table = pd.DataFrame(names | found | {"maxent_p_greater": greater, "maxent_p_less": less})
    table = table.infer_objects()
    return table.take(np.lexsort((-np.abs(scores), found["p_adjusted"]))).reset_index(drop=True)


def compare_pairs(
    observed: NDArray, samples: Callable[[], Iterable[NDArray]]
) -> dict[str, NDArray]:
    """Rank each pair's count in the pool of the data and the samples."""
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
    mean = total / size
    spread = np.sqrt(np.maximum(squares / size - mean**2, 0) + 1)
    scores = (0 - mean) / spread
    attracting, avoiding = _Direction(scores), _Direction(-scores)
    for gaps in _gaps(samples(), observed):
        null_scores = (gaps - mean) / spread
        attracting.add(null_scores)
        avoiding.add(-null_scores)
    return {
        "expected": observed + total / (size - 1),
        "p_greater": at_least / size,
        "p_less": at_most / size,
        "p_adjusted": np.minimum(2 * np.minimum(attracting.adjusted(), avoiding.adjusted()), 1),
        "q_value": np.where(scores > 0, attracting.q_values(), avoiding.q_values()),
        "z": scores,
    }


def _gaps(parts: Iterable[NDArray], observed: NDArray) -> Iterator[NDArray]:
    step = max(BATCH_CELLS // max(len(observed), 1), 1)
    for counts in parts:
        for start in range(0, len(counts), step):
            yield counts[start : start + step].astype(np.int64) - observed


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
