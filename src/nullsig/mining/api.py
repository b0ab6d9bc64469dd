"""Closed itemsets at a minimum count that the user gives or nullsig chooses."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from nullsig.config.budget import Budget
from nullsig.config.options import MiningOptions, checked_keywords
from nullsig.data.cells import Cells
from nullsig.data.dataset import Dataset
from nullsig.errors import BudgetError, InputError
from nullsig.io.memory import as_dataset
from nullsig.mining.itemsets import Itemsets, Scorer
from nullsig.mining.miners import MINERS, bytes_to_list
from nullsig.models.cell_model import CellModel, pilot_sample
from nullsig.models.maxent.fit import fit

if TYPE_CHECKING:
    import pandas as pd

Found = TypeVar("Found")
Mining = Callable[[Cells, int, Budget], object]

# A chosen count depends on no clock, so it is the same on every machine.
CHOICE_BUDGET = Budget(max_itemsets=100_000, max_seconds=math.inf, max_memory_mb=10**9)
LOWEST_CHOICE = 2
MOST_WHEN_CHOSEN, MOST_WHEN_RAISED, MOST_LISTED_MB = 5_000_000, 1_000_000, 1000
# A support computed as 2 / 30 can come out a last digit too large, and must still mean 2 rows.
FLOAT_SLACK = 1 - Fraction(1, 2**50)
SUGGESTION_ITEMSETS = 500_000
SUGGESTION_SECONDS = 5


class BudgetedMiner:
    """The user's miner at one minimum count."""

    def __init__(self, options: MiningOptions, n_rows: int, model: Callable[[], CellModel]) -> None:
        self.miner, self.model = MINERS[options.miner], model
        self.budget = Budget(options.max_itemsets, options.max_seconds, options.max_memory_mb)
        if options.min_count is not None:
            self.min_count = options.min_count
        elif options.min_support is not None:
            self.min_count = math.ceil(Fraction(options.min_support) * n_rows * FLOAT_SLACK)
        else:
            most = min(CHOICE_BUDGET.max_itemsets, max(options.max_itemsets // 4, 1))
            budget, pilots = CHOICE_BUDGET._replace(max_itemsets=most), [pilot_sample(model())]
            self.min_count = _lowest_count(MINERS["native"].count, pilots, budget, LOWEST_CHOICE)
        self.is_chosen = options.min_count is None and options.min_support is None

    def make_room_for(self, cells: Cells) -> None:
        """Raise a chosen count until the data's itemsets can be listed.

        A test stays valid. The same rule on the data and the samples together would give the
        same count, since a sample has many times fewer itemsets than these limits.
        """

        def budget(most: int) -> Budget:
            megabytes = min(MOST_LISTED_MB, max(self.budget.max_memory_mb // 2, 1))
            return Budget(min(most, self.budget.max_itemsets), math.inf, megabytes)

        if self.is_chosen and not _fits(
            _count_to_list, [cells], budget(MOST_WHEN_CHOSEN), self.min_count
        ):
            lowest = self.min_count + 1
            self.min_count = _lowest_count(
                _count_to_list, [cells], budget(MOST_WHEN_RAISED), lowest
            )

    def count(self, cells: Cells) -> NDArray[np.int64]:
        return self._mine(self.miner.count, cells)

    def collect(self, cells: Cells) -> Itemsets:
        return self._mine(self.miner.collect, cells)

    def count_and_best(self, cells: Cells, scorer: Scorer) -> tuple[NDArray[np.int64], NDArray]:
        return self._mine(lambda t, n, limit: self.miner.count_and_best(t, n, limit, scorer), cells)

    def _mine(self, mine: Callable[[Cells, int, Budget], Found], cells: Cells) -> Found:
        try:
            return mine(cells, self.min_count, self.budget)
        except BudgetError as error:
            # Samples vary, so the suggestion leaves room to spare.
            roomy = Budget(
                min(self.budget.max_itemsets // 2, SUGGESTION_ITEMSETS),
                min(self.budget.max_seconds / 4, SUGGESTION_SECONDS),
                max(self.budget.max_memory_mb * 3 // 4, 1),
            )
            tables = [cells, pilot_sample(self.model())]
            workable = _lowest_count(self.miner.collect, tables, roomy, self.min_count + 1)
            hint = "Raise that limit."
            if workable <= np.bincount(cells.indices, minlength=1).max():
                hint = f"Try `min_count: {workable}` (--min-count {workable}), or raise that limit."
            raise BudgetError(
                f"a minimum count of {self.min_count} is too low for the budget: {error}.\n{hint}"
            ) from None


def _count_to_list(cells: Cells, min_count: int, budget: Budget) -> None:
    counting = CHOICE_BUDGET._replace(max_itemsets=budget.max_itemsets)
    by_size = MINERS["native"].count(cells, min_count, counting)
    needed = bytes_to_list(int(by_size.sum()), int(by_size @ np.arange(len(by_size))))
    if needed > budget.max_memory_mb * 10**6:
        raise BudgetError("too much to list")


def _fits(mine: Mining, tables: Sequence[Cells], budget: Budget, count: int) -> bool:
    try:
        for table in tables:
            mine(table, count, budget)
    except BudgetError:
        return False
    return True


def _lowest_count(mine: Mining, tables: Sequence[Cells], budget: Budget, lowest: int) -> int:
    """The lowest count, to within 2%, at which all `tables` can be mined inside `budget`."""
    fits = partial(_fits, mine, tables, budget)
    # Small tables fit at once. For the others, bisect on a log scale.
    if fits(lowest):
        return lowest
    fails, passes = lowest, max(tables[0].n_rows, lowest) + 1
    while passes - fails > max(1, fails // 50):
        middle = max(math.isqrt(fails * passes), fails + 1)
        fails, passes = (fails, middle) if fits(middle) else (middle, passes)
    return passes


@checked_keywords
def count_closed(
    data: Any,
    *,
    min_count: int | None = None,
    min_support: float | None = None,
    miner: str = "native",
    max_itemsets: int = 20_000_000,
    max_seconds: float = 300.0,
    max_memory_mb: int = 2000,
    domain: str | None = None,
) -> NDArray[np.int64]:
    """Count the frequent closed itemsets of each size.

    An itemset is closed if no larger one is in all the same rows. The empty set is never counted.

    Parameters
    ----------
    data : Dataset, array, sparse array or DataFrame
        A table. A cell is present if it is not zero.
    min_count, min_support, miner, max_itemsets, max_seconds, max_memory_mb, domain
        As for `analyse`.

    Returns
    -------
    numpy.ndarray
        Entry k counts the closed itemsets of k items.

    Examples
    --------
    >>> import nullsig
    >>> nullsig.count_closed([[1, 1, 0], [1, 1, 1], [1, 0, 0]], min_count=2)
    array([0, 1, 1])
    """
    dataset, search = _prepare(**locals())
    return search.count(dataset.cells)


@checked_keywords
def closed_itemsets(
    data: Any,
    *,
    min_count: int | None = None,
    min_support: float | None = None,
    miner: str = "native",
    max_itemsets: int = 20_000_000,
    max_seconds: float = 300.0,
    max_memory_mb: int = 2000,
    domain: str | None = None,
) -> "pd.DataFrame":
    """List the frequent closed itemsets, commonest first, in the form that mlxtend uses.

    Parameters
    ----------
    data : Dataset, array, sparse array or DataFrame
        A table. A cell is present if it is not zero.
    min_count, min_support, miner, max_itemsets, max_seconds, max_memory_mb, domain
        As for `analyse`.

    Returns
    -------
    DataFrame
        `support` is the share of rows, and `itemsets` holds frozensets of column labels. Its
        `attrs["min_count"]` is the threshold that was used.

    Examples
    --------
    >>> import nullsig
    >>> nullsig.closed_itemsets([[1, 1, 0], [1, 1, 1], [1, 0, 0]], min_count=2).itemsets.tolist()
    [frozenset({0}), frozenset({0, 1})]
    """
    dataset, search = _prepare(**locals())
    import pandas as pd

    found = search.collect(dataset.cells)
    labels = np.fromiter(dataset.column_labels, object)[found.items].tolist()
    itemsets = [frozenset(labels[start:stop]) for start, stop in pairwise(found.indptr.tolist())]
    table = pd.DataFrame(
        {"support": found.counts / dataset.shape[0], "itemsets": pd.Series(itemsets, dtype=object)}
    )
    table = table.sort_values("support", ascending=False, kind="stable", ignore_index=True)
    table.attrs["min_count"] = search.min_count
    return table


def as_presence(data: Any, domain: str | None) -> Dataset:
    dataset = as_dataset(data, domain)
    if isinstance(data, list) and dataset.kind.weighted and domain is None:
        raise InputError(
            "These lists hold values other than 0 and 1. If they are baskets of item numbers, "
            "encode them as a table first. If they are quantities, pass domain='binary'."
        )
    return dataset.presence()


def _prepare(data: Any, domain: str | None, **keys: Any) -> tuple[Dataset, BudgetedMiner]:
    dataset = as_presence(data, domain)
    miner = BudgetedMiner(MiningOptions.parse(keys), dataset.shape[0], lambda: fit(dataset))
    miner.make_room_for(dataset.cells)
    return dataset, miner
