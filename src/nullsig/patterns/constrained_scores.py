"""Itemset scores under a model with strata or fixed cells.

It can have thousands of groups of rows. So an itemset visits only the parts of the model that have
all its items, and a sample's itemset is dropped as soon as the rows so far explain its count.
"""

from functools import cached_property
from itertools import pairwise
from math import exp, inf, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nullsig._jit import inline, kernel, subroutine
from nullsig._jit.intrinsics import CHUNK, signed
from nullsig._jit.simd import lane, lesser, load, spread, times, total
from nullsig.mining.itemsets import CLASS_OF_SIZE, LARGEST_SIZE, Itemsets
from nullsig.models.constrained.model import ConstrainedModel
from nullsig.patterns.poisson_binomial import Merger, Trials, first_of, log_tails, merged
from nullsig.patterns.score_bound import (
    FLOAT32_ROUNDING,
    MARGIN,
    Bands,
    binomial_rate,
    least_chances,
    make_bands,
    safe_rate,
)
from nullsig.patterns.scores import (
    FEW_ITEMS,
    MOST_FLOORED,
    Blocks,
    add_group,
    score_itemset,
    sort_ranks,
)

ROWS_PER_COUNT, LONGEST_BANDS = 4, 4


class Columns(NamedTuple):
    """Column j occurs in `parts[starts[j]:starts[j + 1]]`. Columns go by rank, commonest first."""

    starts: NDArray[np.int64]
    parts: NDArray[np.int64]
    groups: NDArray[np.int64]
    """The column's group in each of those parts, counted from the part's first."""


class Sheets(NamedTuple):
    """A sheet is one set of the bands of `score_bound`, for some rows of one part."""

    starts: NDArray[np.int64]
    """Each part's first sheet."""
    first_cells: NDArray[np.int64]
    """Where a sheet's column groups begin in `bands.cells`. Its other arrays have a row a sheet."""
    bands: Bands


class Table(NamedTuple):
    columns: Columns
    row_starts: NDArray[np.int64]
    block_starts: NDArray[np.int64]
    rows: Blocks
    """With all blocks' means in one row."""


class Room(NamedTuple):
    """For the groups of rows that one itemset meets."""

    rows: Blocks
    trials: Trials
    ranks: NDArray[np.uint32]
    """The itemset, in order."""
    places: NDArray[np.int64]
    """For each of its items, the place in `Columns` that the walk has reached."""
    cells: NDArray[np.int64]
    in_order: NDArray[np.uint32]


class ConstrainedScorer:
    description = "the maximum-entropy model with the same constraints, corrected for row lengths"

    def __init__(self, model: ConstrainedModel) -> None:
        blocks, constraints = model.blocks, model.constraints
        self.shape, self.is_rough = model.shape, model.shape[1] < FEW_ITEMS
        self._rank_of_column = np.argsort(np.argsort(-constraints.column_sums, kind="stable"))
        parts, columns = np.divmod(blocks.column_keys, blocks.n_columns)
        across = blocks.column_group - blocks.column_starts[parts]
        ranks, some_row = self._rank_of_column[columns], blocks.examples()[0]
        order = np.argsort(ranks, kind="stable")
        starts = np.searchsorted(ranks[order], np.arange(blocks.n_columns + 1))
        variances = model.sum_variances()[0][some_row]
        rows = Blocks(
            means=model.distribution.mean(model.t)[None],
            sizes=blocks.sizes()[0].astype(np.float64),
            lengths=constraints.row_sums[some_row],
            precisions=np.divide(1, variances, out=np.zeros(len(some_row)), where=variances > 0),
        )
        self._table = Table(
            Columns(starts, parts[order], across[order]),
            blocks.row_starts,
            blocks.block_starts,
            rows,
        )
        fixed = constraints.fixed
        self._classes = fixed.row_class[some_row] if fixed else np.zeros(len(some_row), np.int32)

    def score(self, itemsets: Itemsets) -> tuple[NDArray, NDArray]:
        """As `ItemsetScorer.score`."""
        indptr, counts = (np.array(a, np.int64) for a in (itemsets.indptr, itemsets.counts))
        expected, scores = counts.astype(np.float64), np.zeros(len(counts))
        ranks = self._rank_of_column[itemsets.items].astype(np.uint32)
        _score_all(self._table, Merger.empty(), indptr, ranks, counts, expected, scores)
        return expected, scores

    def improve(self, best: NDArray, sizes: NDArray, items: NDArray, counts: NDArray) -> None:
        _lower_best(
            self._table,
            self._sheets,
            Merger.empty(),
            best,
            self._rank_of_column,
            sizes,
            items,
            counts,
        )

    def pair_tails(self, a: ArrayLike, b: ArrayLike, counts: ArrayLike) -> tuple[NDArray, NDArray]:
        """As `ItemsetScorer.pair_tails`, for flat arrays."""
        pairs = self._rank_of_column[np.column_stack([a, b])].astype(np.uint32)
        greater, less = np.empty((2, len(pairs)))
        _pair_tails(self._table, Merger.empty(), pairs, np.asarray(counts, float), greater, less)
        return greater, less

    @cached_property
    def _sheets(self) -> Sheets:
        """A band is as weak as its weakest row, so its rows share their fixed cells."""
        _, row_starts, block_starts, rows = self._table
        sheets, starts = [], [0]
        for (first, stop), blocks in zip(pairwise(row_starts), pairwise(block_starts), strict=True):
            means = rows.means[0, slice(*blocks)].reshape(-1, stop - first)
            for own in _by_sheet(self._classes[first:stop]):
                sheets.append(make_bands(means[:, own], *(each[first + own] for each in rows[1:])))
            starts.append(len(sheets))
        cells, sizes, lengths, precisions, of_row = zip(*sheets, strict=True)
        bands = Bands(
            np.concatenate(cells),
            np.array(sizes),
            np.array(lengths),
            np.array(precisions),
            of_row[0],
        )
        return Sheets(np.array(starts), np.cumsum([0, *map(len, cells)]), bands)


def _by_sheet(classes: NDArray) -> list[NDArray]:
    """The groups of each large class, and then the others, so few at a time that none merge."""
    is_large = np.bincount(classes) > CHUNK
    others = np.flatnonzero(~is_large[classes])
    large = [np.flatnonzero(classes == each) for each in np.flatnonzero(is_large)]
    return large + [others[start : start + CHUNK] for start in range(0, len(others), CHUNK)]


@kernel
def _score_all(
    table: Table,
    merger: Merger,
    indptr: NDArray,
    ranks: NDArray,
    counts: NDArray,
    expected: NDArray,
    scores: NDArray,
) -> None:
    room = _new_room(2, len(table.rows.sizes))
    for i in range(len(counts)):
        own = ranks[indptr[i] : indptr[i + 1]]
        if len(own) > len(room.ranks):
            room = _new_room(2 * len(own), len(table.rows.sizes))
        if len(own) > 1:
            expected[i], scores[i] = _score(table, merger, room, own, float(counts[i]))


@kernel
def _lower_best(
    table: Table,
    sheets: Sheets,
    merger: Merger,
    best: NDArray,
    rank_of_column: NDArray,
    sizes: NDArray,
    items: NDArray,
    counts: NDArray,
) -> None:
    most_items, most_rows = 1, 1
    for i in range(len(counts)):
        most_items, most_rows = (
            max(most_items, signed(sizes[i])),
            max(most_rows, signed(counts[i])),
        )
    room = _new_room(most_items, len(table.rows.sizes))
    means, reckoned_at = np.empty((len(best), most_rows + 1)), np.ones((len(best), most_rows + 1))
    start, own, chances, tails = 0, room.ranks.copy(), best.copy(), np.empty(MOST_FLOORED + 1)
    for i in range(len(counts)):
        size, count = signed(sizes[i]), signed(counts[i])
        for place in range(size):
            own[place] = rank_of_column[items[start + place]]
        start += size
        kind = CLASS_OF_SIZE[min(size, LARGEST_SIZE)]
        if size > 1 and reckoned_at[kind, count] != best[kind]:
            means[kind, count] = _harmless_mean(float(count), safe_rate(best[kind]))
            reckoned_at[kind, count], chances[kind] = best[kind], 10 ** (best[kind] + MARGIN)
        harmless = means[kind, count], chances[kind]
        if size > 1 and not _is_explained(table, sheets, room, own[:size], count, harmless, tails):
            best[kind] = min(best[kind], _score(table, merger, room, own[:size], float(count))[1])


@kernel
def _pair_tails(
    table: Table, merger: Merger, pairs: NDArray, counts: NDArray, greater: NDArray, less: NDArray
) -> None:
    room = _new_room(2, len(table.rows.sizes))
    for i in range(len(counts)):
        greater[i], less[i] = _tails(table, merger, room, pairs[i], counts[i])


@subroutine
def _tails(
    table: Table, merger: Merger, room: Room, pair: NDArray, count: float
) -> tuple[float, float]:
    _begin(table, room, pair)
    trials = first_of(room.trials, _gather(table, room, 2))
    for group in range(len(trials.sizes)):
        trials.chances[group] = room.rows.means[0, group] * room.rows.means[1, group]
    upper, lower = log_tails(merged(trials, merger), count, inf)
    return exp(upper), exp(lower)


@kernel
def _new_room(n_items: int, n_groups: int) -> Room:
    each = np.zeros((7, n_groups))
    rows = Blocks(np.empty((n_items, n_groups)), each[0], np.zeros(n_groups, np.int64), each[1])
    trials = Trials(each[2], each[3], each[4], each[5], each[6])
    in_order = np.arange(n_items).astype(np.uint32)
    places = np.zeros(n_items, np.int64)
    return Room(rows, trials, in_order.copy(), places, places.copy(), in_order)


@subroutine
def _score(
    table: Table, merger: Merger, room: Room, ranks: NDArray, count: float
) -> tuple[float, float]:
    _begin(table, room, ranks)
    trials = first_of(room.trials, _gather(table, room, len(ranks)))
    return score_itemset(room.rows, trials, room.in_order[: len(ranks)], count, merger)


@subroutine
def _harmless_mean(count: float, rate: float) -> float:
    """With this much expected, and no row's chance counted above its cap, the rate is no higher.

    These are steps 3 and 4 of `score_bound`. Leaving rows out can only thin the tail further.
    """
    low, high = 1e-20, max(count - 2, 0.5)
    if not binomial_rate(high, high / (ROWS_PER_COUNT * count), count) <= rate:
        return inf
    for _ in range(12):
        middle = sqrt(low * high)
        is_enough = binomial_rate(middle, middle / (ROWS_PER_COUNT * count), count) <= rate
        low, high = (low, middle) if is_enough else (middle, high)
    return high


@inline
def _is_explained(
    table: Table,
    sheets: Sheets,
    room: Room,
    ranks: NDArray,
    count: int,
    harmless: tuple[float, float],
    tails: NDArray,
) -> bool:
    """Whether the rows' capped chances add up to the `harmless` mean.

    Where a few long rows decide they do not. It then also does if there is more than the
    `harmless` chance that `count` of the longest bands each hold the itemset.
    """
    (enough, likely), is_floored = harmless, count <= MOST_FLOORED
    if enough == inf and not is_floored:
        return False
    tails[:], tails[0] = 0.0, 1.0
    _begin(table, room, ranks)
    columns, (cells, sizes, lengths, precisions, of_row) = table.columns, sheets.bands
    mean, cap = 0.0, spread(enough / (ROWS_PER_COUNT * count))
    for place in _places_of_rarest(columns, room, len(ranks)):
        part = columns.parts[place]
        if _all_occur(columns, room, len(ranks), place):
            for sheet in range(sheets.starts[part], sheets.starts[part + 1]):
                for item in range(len(ranks)):
                    room.cells[item] = sheets.first_cells[sheet] + columns.groups[room.places[item]]
                bands = Bands(cells, sizes[sheet], lengths[sheet], precisions[sheet], of_row)
                chances = least_chances(bands, room.cells, room.in_order, 0, len(ranks))
                mean += total(times(lesser(chances, cap), load(bands.sizes, 0)))
                if mean * (1 - FLOAT32_ROUNDING) >= enough:
                    return True
                for band in range(LONGEST_BANDS * is_floored):
                    add_group(tails, count, bands.sizes[band], lane(chances, band))
                if is_floored and tails[count] > likely:
                    return True
    return False


@inline
def _begin(table: Table, room: Room, ranks: NDArray) -> None:
    for item in range(len(ranks)):
        room.ranks[item] = ranks[item]
    sort_ranks(room.ranks[: len(ranks)])
    for item in range(len(ranks)):
        room.places[item] = table.columns.starts[room.ranks[item]]


@inline
def _places_of_rarest(columns: Columns, room: Room, n_items: int) -> range:
    rarest = room.ranks[n_items - 1]
    return range(columns.starts[rarest], columns.starts[rarest + 1])


@subroutine
def _gather(table: Table, room: Room, n_items: int) -> int:
    """Fill the room with the groups of rows in the parts that have every item. Count them."""
    columns, rows, n_groups = table.columns, table.rows, 0
    for place in _places_of_rarest(columns, room, n_items):
        if _all_occur(columns, room, n_items, place):
            part = columns.parts[place]
            first, height = (
                table.row_starts[part],
                table.row_starts[part + 1] - table.row_starts[part],
            )
            for item in range(n_items):
                block = table.block_starts[part] + columns.groups[room.places[item]] * height
                _copy(rows.means[0, block:], room.rows.means[item, n_groups:], height)
            _copy(rows.sizes[first:], room.rows.sizes[n_groups:], height)
            _copy(rows.sizes[first:], room.trials.sizes[n_groups:], height)
            _copy(rows.lengths[first:], room.rows.lengths[n_groups:], height)
            _copy(rows.precisions[first:], room.rows.precisions[n_groups:], height)
            n_groups += height
    return n_groups


@inline
def _copy(source: NDArray, target: NDArray, length: int) -> None:
    for place in range(np.uint64(length)):
        target[place] = source[place]


@inline
def _all_occur(columns: Columns, room: Room, n_items: int, of_rarest: int) -> bool:
    """Move each item on to the rarest one's part. A step of that search is twice the last."""
    room.places[n_items - 1], part = of_rarest, columns.parts[of_rarest]
    for item in range(n_items - 2, -1, -1):
        place, stop, step = room.places[item], columns.starts[room.ranks[item] + 1], 1
        # Parts are distinct, so this is the furthest that it can be, and for a common item it is.
        if (
            place < stop
            and columns.parts[min(place + part - columns.parts[place], stop - 1)] == part
        ):
            place = min(place + part - columns.parts[place], stop - 1)
        while step and place < stop and columns.parts[place] < part:
            if place + step < stop and columns.parts[place + step] <= part:
                place, step = place + step, 2 * step
            else:
                step //= 2
        room.places[item] = place
        if place == stop or columns.parts[place] != part:
            return False
    return True
