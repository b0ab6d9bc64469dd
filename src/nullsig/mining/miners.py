"""The native miner and the mlxtend reference, behind one interface.

The native one searches in short bursts, and checks the budget between them.
"""

import math
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from nullsig.config.budget import Budget
from nullsig.data.cells import Cells
from nullsig.mining.allocation import allocate, enlarge
from nullsig.mining.itemsets import N_CLASSES, Itemsets, Meter, Scorer, best_by_class
from nullsig.mining.search import resume
from nullsig.mining.workspace import Workspace

FUEL = 20_000_000
"""Steps between pauses: some tens of milliseconds, so that Ctrl-C works too."""
BATCH = 1 << 16
"""Items listed between pauses."""


def count_native(cells: Cells, min_count: int, budget: Budget) -> NDArray[np.int64]:
    (work,) = deque(_search_in_bursts(cells, min_count, 0, Meter(budget)), maxlen=1)
    return _by_size(work)


def count_and_best_native(
    cells: Cells, min_count: int, budget: Budget, scorer: Scorer
) -> tuple[NDArray[np.int64], NDArray]:
    if (cells.n_rows, cells.n_columns) != scorer.shape:
        raise ValueError(f"the scorer is for a table of another shape, {scorer.shape}")
    best = np.zeros(N_CLASSES)
    for work in _search_in_bursts(cells, min_count, BATCH, Meter(budget)):
        scorer.improve(best, *_take(work))
    return _by_size(work), best


def collect_native(cells: Cells, min_count: int, budget: Budget) -> Itemsets:
    meter = Meter(budget)
    batches = [
        _keep(*_take(work), meter) for work in _search_in_bursts(cells, min_count, BATCH, meter)
    ]
    return Itemsets.from_sizes(*map(np.concatenate, zip(*batches, strict=True)))


def _search_in_bursts(
    cells: Cells, min_count: int, batch: int, meter: Meter
) -> Iterator[Workspace]:
    """Run the whole search, and yield its workspace at each pause and at the end."""
    if min_count < 1:
        raise ValueError(f"min_count must be at least 1, not {min_count}")
    # One array type means one compiled search.
    indptr, indices = (
        np.require(a, np.int32, ["C", "A", "W"]) for a in (cells.indptr, cells.indices)
    )
    work = allocate(cells, min(min_count, cells.n_rows + 1), batch, meter)
    state = work.state[0]
    state["allowance"] = limit = min(meter.budget.max_itemsets, 2**62)
    while True:
        state["fuel"] = FUEL
        resume(indptr, indices, work)
        meter.check_itemsets(limit - state["allowance"])
        yield work
        if state["depth"] < 0:
            return
        meter.check_time()
        work = enlarge(work, meter)


def _by_size(work: Workspace) -> NDArray[np.int64]:
    by_size = work.found.by_size
    sizes = by_size.nonzero()[0]
    return by_size[: sizes[-1] + 1 if len(sizes) else 1].copy()


def _take(work: Workspace) -> tuple[NDArray, NDArray, NDArray]:
    """The sizes, items and counts listed since the last pause. The next burst overwrites them."""
    state, found = work.state[0], work.found
    n_items, n_itemsets = int(state["listed_items"]), int(state["listed_itemsets"])
    state["listed_items"] = state["listed_itemsets"] = 0
    return found.sizes[:n_itemsets], found.items[:n_items], found.counts[:n_itemsets]


def bytes_to_list(n_itemsets: int, n_items: int) -> int:
    """Once in batches, and again for the joined result with its wider numbers."""
    return 8 * n_items + 32 * n_itemsets


def _keep(
    sizes: NDArray, items: NDArray, counts: NDArray, meter: Meter
) -> tuple[NDArray, NDArray, NDArray]:
    """Copy a batch, with the items of each itemset in order."""
    meter.reserve(bytes_to_list(len(sizes), len(items)))
    # With its number in the high half, one sort orders the items of each itemset.
    keys = np.repeat(np.arange(len(sizes), dtype=np.int64) << 32, sizes)
    keys |= items
    keys.sort()
    return sizes.copy(), keys.astype(np.int32), counts.copy()


Counts = dict[tuple[int, ...], int]

# Rough sizes of Python's objects.
TREE_NODE_BYTES = 400
ITEMSET_BYTES = 250
ITEM_BYTES = 12
DENSE_CELL_BYTES = 4


def count_mlxtend(cells: Cells, min_count: int, budget: Budget) -> NDArray[np.int64]:
    return collect_mlxtend(cells, min_count, budget).by_size()


def count_and_best_mlxtend(
    cells: Cells, min_count: int, budget: Budget, scorer: Scorer
) -> tuple[NDArray[np.int64], NDArray]:
    itemsets = collect_mlxtend(cells, min_count, budget)
    return itemsets.by_size(), best_by_class(np.diff(itemsets.indptr), scorer.score(itemsets)[1])


def collect_mlxtend(cells: Cells, min_count: int, budget: Budget) -> Itemsets:
    """mlxtend's FP-growth, then a filter that keeps the closed itemsets."""
    import pandas as pd
    from mlxtend.frequent_patterns import fpgrowth

    meter = Meter(budget)
    sums = np.bincount(cells.indices, minlength=cells.n_columns)
    columns = np.flatnonzero(sums >= min_count)
    _guard_mlxtend(
        count_native(cells, min_count, budget).tolist(), cells.n_rows, sums[columns], meter
    )
    frequent: Counts = {}
    if len(columns):
        table = pd.DataFrame(cells.to_csr()[:, columns].astype(bool).toarray())
        # Half a row less, so that no rounding of the share moves the threshold.
        found = fpgrowth(table, (min_count - 0.5) / cells.n_rows)
        for support, items in zip(found.support, found.itemsets, strict=True):
            frequent[tuple(columns[sorted(items)].tolist())] = round(support * cells.n_rows)
    closed = _keep_closed(frequent, meter)
    return Itemsets.from_sizes(
        np.fromiter(map(len, closed), np.int64),
        np.fromiter(chain.from_iterable(closed), np.int32),
        np.fromiter(closed.values(), np.int64),
    )


def _guard_mlxtend(closed_by_size: list[int], n_rows: int, sums: NDArray, meter: Meter) -> None:
    """mlxtend lists every frequent itemset and cannot be stopped, so bound their number first.

    Each is a subset of a closed one, and is no longer than the longest.
    """
    longest = len(closed_by_size) - 1
    subsets = sum(n * (2**size - 1) for size, n in enumerate(closed_by_size))
    most = min(subsets, sum(math.comb(len(sums), size + 1) for size in range(longest)))
    meter.check_itemsets(most, "possible frequent itemsets, all of which mlxtend would list")
    meter.reserve(most * (ITEMSET_BYTES + ITEM_BYTES * longest))
    meter.reserve(DENSE_CELL_BYTES * n_rows * len(sums) + TREE_NODE_BYTES * int(sums.sum()))


def _keep_closed(frequent: Counts, meter: Meter) -> Counts:
    """Drop each itemset that one more item leaves with the same count."""
    closed = dict(frequent)
    for itemset, count in frequent.items():
        for i in range(len(itemset)):
            subset = itemset[:i] + itemset[i + 1 :]
            if frequent.get(subset) == count:
                closed.pop(subset, None)
        meter.check_time()
    return closed


@dataclass(frozen=True)
class Miner:
    """Three views of the non-empty closed itemsets that at least `min_count` rows hold.

    All take `(cells, min_count, budget)`, read cells as presence, and raise `BudgetError` as
    soon as a limit is passed.
    """

    count: Callable[[Cells, int, Budget], NDArray[np.int64]]
    """Entry k counts those of size k. Only the answer for none, `[0]`, ends in a zero."""
    collect: Callable[[Cells, int, Budget], Itemsets]
    count_and_best: Callable[[Cells, int, Budget, Scorer], tuple[NDArray[np.int64], NDArray]]
    """The counts, and exactly the lowest score in each class of size: 0 if it has no itemset."""


MINERS: dict[str, Miner] = {
    "native": Miner(count_native, collect_native, count_and_best_native),
    "mlxtend": Miner(count_mlxtend, collect_mlxtend, count_and_best_mlxtend),
}
