"""The compiled miner: it runs the search in short spells, and checks the budget between them."""

from collections import deque
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from nullsig.config.budget import Budget
from nullsig.dataset.cells import Cells
from nullsig.mining.allocation import allocate, enlarge
from nullsig.mining.budget import Meter
from nullsig.mining.itemsets import Itemsets
from nullsig.mining.scorer import ItemsetScorer
from nullsig.mining.search import resume
from nullsig.mining.workspace import Workspace

FUEL = 20_000_000
"""Steps between pauses: some tens of milliseconds, so that Ctrl-C works too."""
BATCH = 1 << 16
"""Items listed between pauses."""


def count_native(cells: Cells, min_count: int, budget: Budget) -> NDArray[np.int64]:
    (work,) = deque(_spells(cells, min_count, 0, Meter(budget)), maxlen=1)
    return _by_size(work)


def count_and_best_native(
    cells: Cells, min_count: int, budget: Budget, scorer: ItemsetScorer
) -> tuple[NDArray[np.int64], float]:
    if (cells.n_rows, cells.n_columns) != scorer.shape:
        raise ValueError(f"the scorer is for a table of another shape, {scorer.shape}")
    best = 0.0
    for work in _spells(cells, min_count, BATCH, Meter(budget)):
        best = scorer.improve(best, *_take(work))
    return _by_size(work), best


def collect_native(cells: Cells, min_count: int, budget: Budget) -> Itemsets:
    meter = Meter(budget)
    batches = [_keep(*_take(work), meter) for work in _spells(cells, min_count, BATCH, meter)]
    return Itemsets.from_sizes(*map(np.concatenate, zip(*batches, strict=True)))


def _spells(cells: Cells, min_count: int, batch: int, meter: Meter) -> Iterator[Workspace]:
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
    """The sizes, items and counts listed since the last pause. The next spell overwrites them."""
    state, found = work.state[0], work.found
    n_items, n_itemsets = int(state["listed_items"]), int(state["listed_itemsets"])
    state["listed_items"] = state["listed_itemsets"] = 0
    return found.sizes[:n_itemsets], found.items[:n_items], found.counts[:n_itemsets]


def _keep(
    sizes: NDArray, items: NDArray, counts: NDArray, meter: Meter
) -> tuple[NDArray, NDArray, NDArray]:
    """Copy a batch, with the items of each itemset in order."""
    # Once for this batch, and again for the joined result with its wider numbers.
    meter.reserve(8 * len(items) + 32 * len(sizes))
    # With its number in the high half, one sort orders the items of each itemset.
    keys = np.repeat(np.arange(len(sizes), dtype=np.int64) << 32, sizes)
    keys |= items
    keys.sort()
    return sizes.copy(), keys.astype(np.int32), counts.copy()
