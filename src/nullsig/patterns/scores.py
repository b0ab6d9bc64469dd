"""How surprising an itemset's count is under a model of independent cells."""

from math import exp, inf, log
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nullsig._jit import inline, kernel, subroutine
from nullsig._jit.intrinsics import signed
from nullsig.mining.itemsets import CLASS_OF_SIZE, LARGEST_SIZE, Itemsets
from nullsig.models.maxent.model import MaxEntModel
from nullsig.patterns.poisson_binomial import (
    SADDLEPOINT_VARIANCE,
    Merger,
    Trials,
    first_of,
    log_tails,
    merged,
)
from nullsig.patterns.score_bound import MARGIN, fill_rates, make_bands, safe_rate

MOST_FLOORED, LONGEST_GROUPS, NEGLIGIBLE_CHANCE = 16, 32, 1e-60
FEW_ITEMS = 25
"""Below this the correction for row lengths is rough."""


class ItemsetScorer:
    """Scores under a cell model of a binary table, corrected for its rows' fixed lengths.

    A score depends only on the count and on the groups of its columns, to the last bit.
    """

    description = "the maximum-entropy model, corrected for fixed row lengths"
    is_rough = False

    def __init__(self, model: MaxEntModel) -> None:
        if model.kind.weighted or model.kind.network:
            raise ValueError("itemsets are scored under the model of a binary table")
        self.shape = model.shape
        row_sums, column_sums = model.expected_sums()
        rows, _, sizes = _by_falling_sum(model.groups[0], row_sums)
        columns, self._rank_of_column, widths = _by_falling_sum(model.groups[1], column_sums)
        means = np.ascontiguousarray(model.mean(rows, columns[:, None]), np.float64)
        variances = (widths[:, None] * means * (1 - means)).sum(axis=0)
        self._blocks = Blocks(
            means=means,
            sizes=sizes.astype(np.float64),
            # A fitted sum may fall just short of the whole number that it stands for.
            lengths=(row_sums[rows] * (1 + 1e-8)).astype(np.int64),
            precisions=np.divide(1, variances, out=np.zeros(len(rows)), where=variances > 0),
        )
        self._bands = make_bands(*self._blocks)

    def score(self, itemsets: Itemsets) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Each itemset's expected count, and the log10 probability of its count or more.

        The margins fix a single item's count, so that is as expected and scores 0.
        """
        indptr, counts = (np.array(a, np.int64) for a in (itemsets.indptr, itemsets.counts))
        ranks = self._rank_of_column[itemsets.items].astype(np.uint32)
        expected, scores = np.empty((2, len(counts)))
        score_itemsets(self._blocks, self._trials(), indptr, ranks, counts, expected, scores)
        is_fixed = np.diff(itemsets.indptr) < 2
        return np.where(is_fixed, itemsets.counts, expected), np.where(is_fixed, 0.0, scores)

    def improve(self, best: NDArray, sizes: NDArray, items: NDArray, counts: NDArray) -> None:
        """Only itemsets that a cheap bound leaves in doubt are scored."""
        caps, rates = np.empty((2, len(counts)))
        fill_rates(self._bands, self._rank_of_column, sizes, items, counts, caps, rates)
        listed = self._rank_of_column, sizes, items, counts
        lower_best(self._blocks, self._trials(), best, rates, *listed)

    def pair_tails(
        self, a: ArrayLike, b: ArrayLike, counts: ArrayLike
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """P(X >= count) and P(X <= count) for the number X of rows with both columns.

        These have no correction: cells are independent, as in DISCOVER's test.
        """
        given = np.broadcast_arrays(*(np.asarray(array, np.int64) for array in (a, b, counts)))
        a, b, counts = (array.flatten() for array in given)
        first, second = self._rank_of_column[a], self._rank_of_column[b]
        greater, less = np.empty((2, len(counts)))
        fill_pair_tails(self._blocks, self._trials(), first, second, counts, greater, less)
        return greater.reshape(given[0].shape), less.reshape(given[0].shape)

    def _trials(self) -> Trials:
        return Trials.empty(len(self._blocks.sizes))


def _by_falling_sum(groups: NDArray, sums: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """Rank the groups: one line of each, the rank of each line's group, and the groups' sizes."""
    _, lines, sizes = np.unique(groups, return_index=True, return_counts=True)
    order = np.argsort(-sums[lines], kind="stable")
    return lines[order], np.argsort(order)[groups], sizes[order]


SMALLEST_CHANCE, RESCALE = 1e-150, 1e100
LAST_RESORT = 0.01
"""The least correction for an item, in rows that the count needs and the correction rules out."""
IMPOSSIBLE = -300.0
"""The score of each row beyond all that could hold the itemset."""


class Blocks(NamedTuple):
    """A model by its groups of like lines. Rows come longest first, and columns by rank."""

    means: NDArray[np.float64]
    """A cell's probability, by its column's rank and its row's group. Rank 0 is the commonest."""
    sizes: NDArray[np.float64]
    lengths: NDArray[np.int64]
    precisions: NDArray[np.float64]
    """One over the variance of a row's length, or 0 if all its cells are forced."""


@kernel
def score_itemsets(
    blocks: Blocks,
    trials: Trials,
    indptr: NDArray[np.int64],
    ranks: NDArray[np.uint32],
    counts: NDArray[np.int64],
    expected: NDArray[np.float64],
    scores: NDArray[np.float64],
) -> None:
    """Fill `expected` and `scores`. `trials` keeps the last itemset's chances if its count is 0."""
    for i in range(len(counts)):
        own = ranks[indptr[i] : indptr[i + 1]]
        expected[i], scores[i] = score_itemset(blocks, trials, own, float(counts[i]), None)


@kernel
def lower_best(
    blocks: Blocks,
    trials: Trials,
    best: NDArray[np.float64],
    rates: NDArray[np.float64],
    rank_of_column: NDArray[np.int64],
    sizes: NDArray[np.uint32],
    items: NDArray[np.uint32],
    counts: NDArray[np.uint32],
) -> int:
    """Go through a batch of the miner, and return how many itemsets had to be scored."""
    ranks, safe, n_scored = np.empty(len(rank_of_column), np.uint32), best.copy(), 0
    for own in range(len(best)):
        safe[own] = safe_rate(best[own])
    start, tails = 0, np.empty(MOST_FLOORED + 1)
    for i in range(len(counts)):
        size = signed(sizes[i])
        own = CLASS_OF_SIZE[min(size, LARGEST_SIZE)]
        if rates[i] > safe[own]:
            for place in range(size):
                ranks[place] = rank_of_column[items[start + place]]
            if _may_beat(best[own], blocks, trials, ranks[:size], signed(counts[i]), tails):
                score = score_itemset(blocks, trials, ranks[:size], float(counts[i]), None)[1]
                n_scored += 1
                if score < best[own]:
                    best[own], safe[own] = score, safe_rate(score)
        start += size
    return n_scored


@inline
def _may_beat(
    best: float, blocks: Blocks, trials: Trials, ranks: NDArray, count: int, tails: NDArray
) -> bool:
    """Leaving rows out only lowers a floor, and the longest alone mostly settle the matter."""
    if _floor(blocks, first_of(trials, LONGEST_GROUPS), ranks, count, tails) >= best:
        return False
    return len(trials.sizes) <= LONGEST_GROUPS or _floor(blocks, trials, ranks, count, tails) < best


@subroutine
def _floor(blocks: Blocks, trials: Trials, ranks: NDArray, count: int, tails: NDArray) -> float:
    """A second floor under a score, which is close where a few long rows decide it.

    It is the chance that `count` different groups of rows each hold the itemset.
    """
    if count >= len(tails):
        return -inf
    sort_ranks(ranks)
    for group in range(len(trials.sizes)):
        trials.sizes[group] = blocks.sizes[group]
    fill_chances(blocks, trials, ranks, 0.0)
    tails[:], tails[0] = 0.0, 1.0
    for group in range(len(trials.sizes)):
        size, chance = trials.sizes[group], trials.chances[group]
        if chance > NEGLIGIBLE_CHANCE and not trials.scales[group]:
            add_group(tails, count, size, chance)
    return log(tails[count]) / log(10.0) - MARGIN if tails[count] > 1e-300 else -inf


@inline
def add_group(tails: NDArray, count: int, size: float, chance: float) -> None:
    """`tails[k]` is at most the chance that k of the groups so far have a row with the itemset."""
    some = size * chance / (1 + (size - 1) * chance)
    for reached in range(count, 0, -1):
        tails[reached] += some * (tails[reached - 1] - tails[reached])


@kernel
def fill_pair_tails(
    blocks: Blocks,
    trials: Trials,
    first: NDArray[np.int64],
    second: NDArray[np.int64],
    counts: NDArray[np.int64],
    greater: NDArray[np.float64],
    less: NDArray[np.float64],
) -> None:
    """Fill both tails of the plain product, for pairs of ranks. `trials` has no scales."""
    for i in range(len(counts)):
        for group in range(len(blocks.sizes)):
            trials.sizes[group] = blocks.sizes[group]
            trials.chances[group] = blocks.means[first[i], group] * blocks.means[second[i], group]
        upper, lower = log_tails(trials, float(counts[i]), inf)
        greater[i], less[i] = exp(upper), exp(lower)


@subroutine
def score_itemset(
    blocks: Blocks, trials: Trials, ranks: NDArray, count: float, merger: Merger | None
) -> tuple[float, float]:
    """The expected count and the log10 upper tail. It sorts `ranks`.

    A count that overflows the rows with a chance fills them all, then those that only the
    correction rules out, then impossible ones. So each further row makes the score lower.
    """
    sort_ranks(ranks)
    expected = score = 0.0
    for group in range(len(trials.sizes)):
        trials.sizes[group] = blocks.sizes[group]
    for least in (0.0, LAST_RESORT):
        mean, n_possible = fill_chances(blocks, trials, ranks, least)
        expected += 0.0 if least else mean
        pooled = trials if merger is None else merged(trials, merger)
        score += log_tails(pooled, min(count, n_possible), SADDLEPOINT_VARIANCE)[0] / log(10.0)
        count -= n_possible
        if count <= 0:
            return expected, score
        for group in range(len(trials.sizes)):
            if trials.chances[group]:
                trials.sizes[group] = 0
    return expected, score + count * IMPOSSIBLE


@subroutine
def fill_chances(
    blocks: Blocks, trials: Trials, ranks: NDArray, least: float
) -> tuple[float, float]:
    """Give each row its chance to hold the items. Return the sum, and how many are not 0.

    A row's length is fixed, so each item that it holds leaves less room for the next. To first
    order that multiplies the next probability p by 1 - (1 - p) × Σ(1 - earlier p) / variance.
    """
    chances, scales, taken = trials.chances, trials.scales, trials.tilted
    for group in range(len(chances)):
        chances[group] = blocks.lengths[group] >= len(ranks)
        scales[group] = taken[group] = 0
    for rank in ranks:
        means = blocks.means[rank]
        for group in range(len(chances)):
            p = means[group]
            room = 1 - (1 - p) * taken[group] * blocks.precisions[group]
            chance = chances[group] * p * (room if room > least else least)
            is_tiny = (chance > 0) & (chance < SMALLEST_CHANCE)
            chances[group] = chance * RESCALE if is_tiny else chance
            scales[group] -= log(RESCALE) if is_tiny else 0.0
            taken[group] += 1 - p
    mean = n_possible = 0.0
    for group in range(len(chances)):
        if chances[group]:
            scale = exp(scales[group]) if scales[group] else 1.0
            mean += trials.sizes[group] * chances[group] * scale
            n_possible += trials.sizes[group]
    return mean, n_possible


@inline
def sort_ranks(ranks: NDArray) -> None:
    for i in range(1, len(ranks)):
        rank, place = ranks[i], i
        while place and ranks[place - 1] > rank:
            ranks[place] = ranks[place - 1]
            place -= 1
        ranks[place] = rank
