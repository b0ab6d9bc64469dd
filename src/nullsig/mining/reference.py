"""The slow reference miner: mlxtend's FP-growth, then a filter that keeps the closed itemsets.

It drives the tree and the generator behind `mlxtend.frequent_patterns.fpgrowth`. That function
itself makes even a sparse table dense, takes its threshold as a float, and cannot be stopped.
"""

from collections.abc import Iterator
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from nullsig.config.budget import Budget
from nullsig.dataset.cells import Cells
from nullsig.mining.budget import Meter
from nullsig.mining.itemsets import Itemsets
from nullsig.mining.native import count_native
from nullsig.mining.scorer import ItemsetScorer

Counts = dict[tuple[int, ...], int]

# Rough sizes of Python's objects.
TREE_NODE_BYTES = 400
ITEMSET_BYTES = 250
ITEM_BYTES = 12

FREQUENT = "frequent itemsets, all of which mlxtend lists"


def count_mlxtend(cells: Cells, min_count: int, budget: Budget) -> NDArray[np.int64]:
    return collect_mlxtend(cells, min_count, budget).by_size()


def count_and_best_mlxtend(
    cells: Cells, min_count: int, budget: Budget, scorer: ItemsetScorer
) -> tuple[NDArray[np.int64], float]:
    itemsets = collect_mlxtend(cells, min_count, budget)
    return itemsets.by_size(), float(scorer.score(itemsets)[1].min(initial=0.0))


def collect_mlxtend(cells: Cells, min_count: int, budget: Budget) -> Itemsets:
    meter = Meter(budget)
    # All subsets of the longest closed itemset are frequent, so hopeless work stops here.
    longest = len(count_native(cells, min_count, budget)) - 1
    meter.check_itemsets(2**longest - 1, FREQUENT)
    frequent: Counts = {}
    for count, items in _grow(cells, min_count, meter):
        meter.reserve(ITEMSET_BYTES + ITEM_BYTES * len(items))
        frequent[tuple(sorted(items))] = count
        meter.check_itemsets(len(frequent), FREQUENT)
        meter.check_time()
    closed = _keep_closed(frequent, meter)
    return Itemsets.from_sizes(
        np.fromiter(map(len, closed), np.int64),
        np.fromiter(chain.from_iterable(closed), np.int32),
        np.fromiter(closed.values(), np.int64),
    )


def _grow(cells: Cells, min_count: int, meter: Meter) -> Iterator[tuple[int, list[int]]]:
    """Yield the count and the items of each frequent itemset."""
    from mlxtend.frequent_patterns.fpcommon import FPTree
    from mlxtend.frequent_patterns.fpgrowth import fpg_step

    sums = np.bincount(cells.indices, minlength=cells.n_columns)
    columns = [int(column) for column in sums.argsort(kind="stable") if sums[column] >= min_count]
    rank = {column: place for place, column in enumerate(columns)}
    meter.reserve(TREE_NODE_BYTES * int(sums[columns].sum()))
    tree = FPTree(rank)
    for start, stop in pairwise(cells.indptr.tolist()):
        row = [column for column in cells.indices[start:stop].tolist() if column in rank]
        tree.insert_itemset(sorted(row, key=rank.__getitem__, reverse=True))
        meter.check_time()
    return fpg_step(tree, min_count, colnames=None, max_len=None, verbose=0)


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
