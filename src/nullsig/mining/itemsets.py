"""The form in which miners list itemsets, and the meter that enforces their budget."""

from time import monotonic
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from nullsig.config.budget import Budget
from nullsig.errors import BudgetError

CLASS_OF_SIZE = np.array([0, 0, 0, 1, 2, 3, 3, 4, 4, 4, 4, 5])
"""Itemsets compete within the sizes 2, 3, 4, 5-6, 7-10 and more. The last entry stands for more."""
N_CLASSES, LARGEST_SIZE = int(CLASS_OF_SIZE[-1]) + 1, len(CLASS_OF_SIZE) - 1


def size_classes(sizes: NDArray) -> NDArray:
    return CLASS_OF_SIZE[np.minimum(sizes, LARGEST_SIZE)]


def best_by_class(sizes: NDArray, scores: NDArray) -> NDArray[np.float64]:
    """The lowest score in each class, or 0 if it has none."""
    best = np.zeros(N_CLASSES)
    np.minimum.at(best, size_classes(sizes), scores)
    return best


class Itemsets(NamedTuple):
    """Itemset i has columns `items[indptr[i]:indptr[i + 1]]`, ascending, in `counts[i]` rows."""

    indptr: NDArray[np.int64]
    items: NDArray[np.int32]
    counts: NDArray[np.int64]

    @classmethod
    def from_sizes(cls, sizes: NDArray, items: NDArray, counts: NDArray) -> "Itemsets":
        indptr = np.zeros(len(sizes) + 1, np.int64)
        np.cumsum(sizes, out=indptr[1:])
        return cls(indptr, items.astype(np.int32, copy=False), counts.astype(np.int64, copy=False))

    def by_size(self) -> NDArray[np.int64]:
        """Entry k counts the itemsets of k items."""
        return np.bincount(np.diff(self.indptr), minlength=1)


class Scorer(Protocol):
    """Says how surprising the counts of a table's itemsets are. Lower scores are more so."""

    shape: tuple[int, int]
    description: str
    """The model that it scores under, for the methods of a paper."""
    is_rough: bool
    """Whether its expected counts can be clearly too high."""

    def score(self, itemsets: Itemsets) -> tuple[NDArray, NDArray]:
        """Each itemset's expected count, and the log10 of the chance of its own count or more."""

    def improve(self, best: NDArray, sizes: NDArray, items: NDArray, counts: NDArray) -> None:
        """Lower each class's `best` to the scores of a batch, whose items are in any order."""


class Meter:
    """The time and memory that one mining has used. Passing a limit raises `BudgetError`."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self._started = monotonic()
        self._bytes = 0

    def check_itemsets(self, found: int, what: str = "closed itemsets") -> None:
        if found > self.budget.max_itemsets:
            raise BudgetError(f"more than {self.budget.max_itemsets:,} {what} (max_itemsets)")

    def check_time(self) -> None:
        if monotonic() - self._started > self.budget.max_seconds:
            raise BudgetError(f"more than {self.budget.max_seconds:g} seconds (max_seconds)")

    def reserve(self, n_bytes: int) -> None:
        """Account for memory that is about to be allocated."""
        self._bytes += n_bytes
        if self._bytes > self.budget.max_memory_mb * 1e6:
            raise BudgetError(f"more than {self.budget.max_memory_mb:,} MB (max_memory_mb)")

    def release(self, n_bytes: int) -> None:
        self._bytes -= n_bytes
