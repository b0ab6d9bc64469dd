"""A short list of the significant itemsets, by evidence, in which none repeats another.

The best itemset opens the list, and its cells count as known. The others lose the rows that known
cells explain, and are scored again. The best that still passes its yardstick is the next line. An
itemset that mostly overlaps a line joins that line's family instead, and its cells are known too.
"""

import heapq
from collections import Counter, defaultdict, deque
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nullsig._jit import inline, kernel
from nullsig.data.dataset import Dataset
from nullsig.mining.itemsets import Itemsets, Scorer
from nullsig.models.cell_model import CellModel
from nullsig.patterns.itemsets import RankedItemsets

MOST_TILES, MOST_SIMILAR = 36, 100
MOST_CANDIDATES, MOST_ROW_VISITS = 200_000, 100_000_000
ITEMS_PER_ROW, LONG_ITEMSET = 2, 6
"""A long itemset with this many times more items than rows is a fact about those rows."""
USUAL_SHARE, USUAL_ROWS, USUAL_LIFT = 0.5, 8, 2


class ShortList(NamedTuple):
    tiles: pd.DataFrame
    similar_rows: pd.DataFrame
    columns: list[NDArray]
    """Of each tile."""
    is_complete: bool
    """Whether no further itemset passed, or else a limit ended the list."""


class _Cover:
    """Which of the data's ones are known."""

    def __init__(self, data: Dataset) -> None:
        self.data, self.by_column, self.visits = data, data.matrix.tocsc(), 0
        self.is_known = np.zeros(data.matrix.nnz, bool)

    def cells(self, columns: NDArray) -> tuple[NDArray, NDArray]:
        """The rows that hold an itemset, and for each the places of its cells."""
        columns = columns[np.argsort(self.data.column_sums[columns], kind="stable")]
        start, stop = self.by_column.indptr[columns[0] : columns[0] + 2]
        rows, matrix = self.by_column.indices[start:stop].astype(np.int64), self.data.matrix
        self.visits += len(rows) * len(columns)
        places = np.empty((len(rows), len(columns)), np.int64)
        n_found = _find_cells(matrix.indptr, matrix.indices, columns, rows, places)
        return rows[:n_found], places[:n_found]


def is_about_rows(sizes: NDArray, counts: NDArray, data: Dataset) -> NDArray:
    """Equal records are no surprise, and tell of their levels."""
    return (sizes >= LONG_ITEMSET) & (sizes >= ITEMS_PER_ROW * counts) & (not data.variables)


def short_list(
    ranked: RankedItemsets, alpha: float, scorer: Scorer, data: Dataset, model: CellModel
) -> ShortList:
    candidates, cover = ranked.significant(alpha), _Cover(data)
    to_beat = ranked.yardsticks.to_beat(alpha)[ranked.classes]
    margins, about_rows = ranked.scores - to_beat, is_about_rows(ranked.sizes, ranked.counts, data)
    candidates = candidates[np.argsort(margins[candidates], kind="stable")]
    tested, groups = (
        candidates[about_rows[candidates] == are][:MOST_CANDIDATES] for are in (False, True)
    )
    queue = list(zip(margins[tested].tolist(), tested.tolist(), strict=True))
    lines: dict[int, dict[str, Any]] = {}
    lines_with: defaultdict[int, list[int]] = defaultdict(list)
    similar = _SimilarRows(ranked, groups, margins[groups], cover)
    while queue and len(lines) < MOST_TILES and cover.visits < MOST_ROW_VISITS:
        similar.take_until(queue[0][0])
        place = heapq.heappop(queue)[1]
        columns = ranked.columns(place)
        rows, cells = cover.cells(columns)
        shared = Counter(line for item in columns.tolist() for line in lines_with[item])
        family = [at for at, n in shared.items() if 2 * n > min(len(columns), ranked.sizes[at])]
        if not family:
            margin = _score_again(ranked, place, scorer, cover.is_known[cells]) - to_beat[place]
            if margin >= 0:
                continue
            # Evidence only falls, so one that still leads after a fresh look is the best.
            if queue and (margin, place) > queue[0]:
                heapq.heappush(queue, (margin, place))
                continue
            lines[place] = _describe(columns, rows, cells, cover, model)
            for item in columns.tolist():
                lines_with[item].append(place)
        cover.is_known[cells] = True
    tiles = ranked.table(np.array(list(lines), np.int64))
    tiles = tiles.join(
        pd.DataFrame(list(lines.values()), columns=["bits", "new_bits", "often_with"])
    )
    is_complete = not queue and len(tested) < MOST_CANDIDATES
    similar.take_until(np.inf)
    return ShortList(tiles, similar.table(), list(map(ranked.columns, lines)), is_complete)


def _score_again(ranked: RankedItemsets, place: int, scorer: Scorer, is_known: NDArray) -> float:
    """A row is explained if two of the items are known there. It takes its share of the excess."""
    n_explained, count = np.count_nonzero(is_known.sum(axis=1) > 1), ranked.counts[place]
    if not n_explained:
        return float(ranked.scores[place])
    left = max(int(count - n_explained * max(1 - ranked.expected[place] / count, 0)), 1)
    itemset = Itemsets.from_sizes(ranked.sizes[[place]], ranked.columns(place), np.array([left]))
    return 0.0 if n_explained == count else float(scorer.score(itemset)[1][0])


def _describe(
    columns: NDArray, rows: NDArray, cells: NDArray, cover: _Cover, model: CellModel
) -> dict[str, Any]:
    data = cover.data
    bits = -np.log2(model.mean(rows[:, None], data.matrix.indices[cells]))
    shares = np.bincount(data.matrix[rows].indices, minlength=data.shape[1]) / len(rows)
    shares[columns] = 0
    usual = np.flatnonzero(shares >= max(USUAL_SHARE, USUAL_ROWS / len(rows)))
    expected = model.mean(rows[:, None], usual).mean(axis=0)
    usual = usual[shares[usual] >= USUAL_LIFT * expected]
    return {
        "bits": bits.sum(),
        "new_bits": bits[~cover.is_known[cells]].sum(),
        "often_with": [
            data.column_labels[at] for at in usual[np.argsort(-shares[usual], kind="stable")]
        ],
    }


class _SimilarRows:
    """A line for each group of rows, from its best itemset.

    These take their turns among the tiles, by evidence. So a bundle comes before its chance
    supersets, which would each pass for a group of rows.
    """

    def __init__(
        self, ranked: RankedItemsets, places: NDArray, margins: NDArray, cover: _Cover
    ) -> None:
        self.ranked, self.cover, self.lines = ranked, cover, list[list[Any]]()
        self.waiting = deque(zip(margins.tolist(), places.tolist(), strict=True))
        self.is_listed, self.visits = np.zeros(cover.data.shape[0], bool), 0

    def take_until(self, margin: float) -> None:
        """Their row visits have a budget of their own."""
        cover, before = self.cover, self.cover.visits
        cover.visits = self.visits
        while self.waiting and self.waiting[0][0] <= margin and cover.visits < MOST_ROW_VISITS:
            self._take(self.waiting.popleft()[1])
        self.visits, cover.visits = cover.visits, before

    def _take(self, place: int) -> None:
        ranked, data = self.ranked, self.cover.data
        rows, cells = self.cover.cells(ranked.columns(place))
        is_new = self.cover.is_known[cells].mean() < 0.5 and self.is_listed[rows].mean() < 0.5
        self.cover.is_known[cells] = True
        if is_new and len(self.lines) < MOST_SIMILAR:
            size, labels = ranked.sizes[place], [data.row_labels[row] for row in rows.tolist()]
            share = size / data.row_sums[rows].min()
            self.lines.append([labels, size, share, ranked.p_adjusted[place]])
            self.is_listed[rows] = True

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.lines, columns=["rows", "shared_items", "share", "p_adjusted"])


@kernel
def _find_cells(
    indptr: NDArray, indices: NDArray, columns: NDArray, rows: NDArray, places: NDArray
) -> int:
    """Move those of `rows` that hold all the `columns` to the front, and count them."""
    n_found = 0
    for row in rows:
        n_held = 0
        for column in columns:
            places[n_found, n_held] = _find(indices, indptr[row], indptr[row + 1], column)
            if places[n_found, n_held] < 0:
                break
            n_held += 1
        if n_held == len(columns):
            rows[n_found] = row
            n_found += 1
    return n_found


@inline
def _find(indices: NDArray, start: int, stop: int, column: int) -> int:
    """The place of `column` in a sorted row that is not empty, or -1."""
    length = stop - start
    while length > 1:
        half = length // 2
        start += half * (indices[start + half] <= column)
        length -= half
    return start if indices[start] == column else -1
