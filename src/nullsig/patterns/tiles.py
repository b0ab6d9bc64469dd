"""A short list of significant itemsets that repeat each other as little as possible.

A tile is an itemset with the rows that hold it. Its information is that of its cells, in bits.
"""

import heapq

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nullsig._jit import inline, kernel
from nullsig.data.dataset import Dataset
from nullsig.models.cell_model import CellModel
from nullsig.patterns.itemsets import RankedItemsets

MOST_TILES = 36
LEAST_NEW_SHARE = 0.5
FEWEST_CANDIDATES, MOST_CANDIDATES = 200, 100_000
MOST_CELL_VISITS = 100_000_000


class _Cover:
    """The bits of each of the data's ones. A cell in a chosen tile has none left."""

    def __init__(self, data: Dataset, model: CellModel) -> None:
        self.cells, self.by_column = data.cells, data.matrix.tocsc()
        self.bits = -np.log2(model.mean(data.cells.row_of_cell(), data.cells.indices))
        self.sums = data.column_sums

    def rarest_first(self, columns: NDArray) -> NDArray:
        return columns[np.argsort(self.sums[columns], kind="stable")]

    def new_bits(self, columns: NDArray, *, take: bool = False) -> float:
        start, stop = self.by_column.indptr[columns[0] : columns[0] + 2]
        rows = self.by_column.indices[start:stop].astype(np.int32, copy=False)
        return _tile_bits(self.cells.indptr, self.cells.indices, self.bits, rows, columns, take)


def tile_table(
    ranked: RankedItemsets, n_significant: int, data: Dataset, model: CellModel
) -> pd.DataFrame:
    """Pick greedily by the bits not yet covered, over the cost of naming the rows and items."""
    cover = _Cover(data, model)
    candidates = _candidates(ranked, n_significant, cover)
    costs = (ranked.counts + ranked.sizes)[: len(candidates)].tolist()
    bits = [cover.new_bits(columns) for columns in candidates]
    # A tile's worth only falls, so one that still leads after a fresh look is the best.
    queue = sorted((-bits[place] / cost, place) for place, cost in enumerate(costs))
    chosen: dict[int, float] = {}
    while queue and len(chosen) < MOST_TILES:
        place = heapq.heappop(queue)[1]
        new = cover.new_bits(candidates[place])
        if new <= LEAST_NEW_SHARE * bits[place]:
            continue
        if queue and (-new / costs[place], place) > queue[0]:
            heapq.heappush(queue, (-new / costs[place], place))
        else:
            chosen[place] = cover.new_bits(candidates[place], take=True)
    table = ranked.table(np.array(list(chosen), np.int64))
    table["bits"] = np.array([bits[place] for place in chosen], float)
    table["new_bits"] = np.array(list(chosen.values()), float)
    table.attrs["candidates"] = len(candidates)
    return table


def _candidates(ranked: RankedItemsets, n_significant: int, cover: _Cover) -> list[NDArray]:
    """The significant itemsets, best score first, as far as a fixed amount of work reaches."""
    candidates, visits = list[NDArray](), 0
    for place in range(min(n_significant, MOST_CANDIDATES)):
        columns = cover.rarest_first(ranked.columns(place))
        visits += int(cover.sums[columns[0]]) * len(columns)
        if visits > MOST_CELL_VISITS and place >= FEWEST_CANDIDATES:
            break
        candidates.append(columns)
    return candidates


@kernel
def _tile_bits(
    indptr: NDArray, indices: NDArray, bits: NDArray, rows: NDArray, columns: NDArray, take: bool
) -> float:
    """Sum over those of `rows` that hold all the `columns`. With `take`, cover their cells."""
    total, cells = 0.0, np.empty(len(columns), np.int64)
    for row in rows:
        n_held = 0
        for column in columns:
            cells[n_held] = _find(indices, indptr[row], indptr[row + 1], column)
            if cells[n_held] < 0:
                break
            n_held += 1
        if n_held == len(columns):
            for cell in cells:
                total += bits[cell]
                bits[cell] *= not take
    return total


@inline
def _find(indices: NDArray, start: int, stop: int, column: int) -> int:
    """The place of `column` in a sorted row that is not empty, or -1."""
    length = stop - start
    while length > 1:
        half = length // 2
        start += half * (indices[start + half] <= column)
        length -= half
    return start if indices[start] == column else -1
