"""Itemset scores for a table of few items, exactly conditioned on each row's length.

Given its length, a row holds a set of items with a chance in proportion to the product of their
weights. The weights are fitted so that the expected column totals are the data's.
"""

from math import log

import numpy as np
from numpy.typing import NDArray

from nullsig._jit import kernel, subroutine
from nullsig.mining.itemsets import CLASS_OF_SIZE, LARGEST_SIZE, Itemsets
from nullsig.models.maxent.model import MaxEntModel
from nullsig.patterns.poisson_binomial import SADDLEPOINT_VARIANCE, Trials, log_tails
from nullsig.patterns.score_bound import binomial_rate, safe_rate
from nullsig.patterns.scores import IMPOSSIBLE, ItemsetScorer

MOST_STEPS, FITTED, MOST_LOG_WEIGHT, LEAST_SHARE = 500, 1e-10, 20, 1e-9


class NarrowScorer(ItemsetScorer):
    description = "the maximum-entropy model, given each row's length"

    def __init__(self, model: MaxEntModel) -> None:
        super().__init__(model)
        row_sums, column_sums = (np.round(each).astype(np.int64) for each in model.expected_sums())
        n_rows = np.bincount(row_sums, minlength=self.shape[1] + 1).astype(np.float64)
        # In one order, so that like columns tie to the last bit.
        self._place = np.argsort(np.argsort(-column_sums, kind="stable"))
        self._model = _fit_weights(n_rows, np.sort(column_sums)[::-1]), n_rows

    def score(self, itemsets: Itemsets) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        expected, scores = itemsets.counts.astype(np.float64), np.zeros(len(itemsets.counts))
        self._score(
            None, np.diff(itemsets.indptr), itemsets.items, itemsets.counts, expected, scores
        )
        return expected, scores

    def improve(self, best: NDArray, sizes: NDArray, items: NDArray, counts: NDArray) -> None:
        self._score(best, sizes, items, counts, *np.empty((2, len(counts))))

    def _score(
        self, best: NDArray | None, sizes: NDArray, items: NDArray, *others: NDArray
    ) -> None:
        (weights, n_rows), (counts, expected, scores) = self._model, others
        listed = sizes.astype(np.int64), self._place[items], counts.astype(np.float64)
        _score_all(weights, n_rows, Trials.empty(len(n_rows)), best, *listed, expected, scores)


def _fit_weights(n_rows: NDArray, column_sums: NDArray) -> NDArray:
    """`n_rows` counts the rows of each length. Empty and full ones say nothing of the weights."""
    n_columns, n_open = len(column_sums), max(n_rows[1:-1].sum(), 1)

    def log_odds(sums: NDArray) -> NDArray:
        shares = np.clip((sums - n_rows[-1]) / n_open, LEAST_SHARE, 1 - LEAST_SHARE)
        return np.log(shares / (1 - shares))

    logs, wanted = np.zeros(n_columns), log_odds(column_sums)
    _, first, like = np.unique(column_sums, return_index=True, return_inverse=True)
    for _ in range(MOST_STEPS):
        gaps = (wanted - log_odds(_expected_sums(np.exp(logs), n_rows)))[first][like]
        if np.abs(gaps).max() < FITTED:
            break
        logs = np.clip(logs + gaps / 2 - np.median(logs), -MOST_LOG_WEIGHT, MOST_LOG_WEIGHT)
    return np.exp(logs)


@kernel
def _expected_sums(weights: NDArray, n_rows: NDArray) -> NDArray:
    sums, chances, totals = np.zeros(len(weights)), np.empty(len(n_rows)), np.empty(len(n_rows))
    _weigh_rows(weights, 0, totals)
    for column in range(len(weights)):
        _weigh_rows(weights, 1 << column, chances)
        for length in range(len(n_rows)):
            sums[column] += n_rows[length] * chances[length] / totals[length]
    return sums


@subroutine
def _weigh_rows(weights: NDArray, held: int, by_length: NDArray) -> None:
    """For each length, the summed weight of all rows that hold the items whose bits are set."""
    product, n_held = 1.0, 0
    for column in range(len(weights)):
        by_length[column + 1] = 0
        if held >> column & 1:
            product, n_held = product * weights[column], n_held + 1
    by_length[0], longest = 0, n_held
    by_length[n_held] = product
    for column in range(len(weights)):
        if not held >> column & 1:
            longest += 1
            for length in range(longest, n_held, -1):
                by_length[np.uint64(length)] += weights[column] * by_length[np.uint64(length - 1)]


@kernel
def _score_all(
    weights: NDArray,
    n_rows: NDArray,
    trials: Trials,
    best: NDArray | None,
    sizes: NDArray,
    items: NDArray,
    counts: NDArray,
    expected: NDArray,
    scores: NDArray,
) -> None:
    """With `best`, lower that, and skip the tails that cannot."""
    totals, chances, start, safe = np.empty(len(n_rows)), trials.chances, 0, np.zeros(LARGEST_SIZE)
    _weigh_rows(weights, 0, totals)
    if best is not None:
        for own in range(len(best)):
            safe[own] = safe_rate(best[own])
    for i in range(len(counts)):
        held, own, start = 0, CLASS_OF_SIZE[min(sizes[i], LARGEST_SIZE)], start + sizes[i]
        for item in items[start - sizes[i] : start]:
            held |= 1 << item
        if sizes[i] < 2:
            continue
        _weigh_rows(weights, held, chances)
        mean = capped = cap = n_possible = 0.0
        # Longer rows have higher chances. The cap leaves as many rows as the count needs.
        for length in range(len(n_rows) - 1, -1, -1):
            chances[length] = min(chances[length] / totals[length], 1.0)
            trials.sizes[length] = n_rows[length]
            if n_possible < counts[i]:
                cap, capped = chances[length], chances[length] * n_possible
            mean += n_rows[length] * chances[length]
            capped += n_rows[length] * chances[length]
            n_possible += n_rows[length] * (chances[length] > 0)
        if best is not None and binomial_rate(capped, cap, counts[i]) <= safe[own]:
            continue
        tail = log_tails(trials, min(counts[i], n_possible), SADDLEPOINT_VARIANCE)[0] / log(10.0)
        expected[i], scores[i] = mean, tail + max(counts[i] - n_possible, 0) * IMPOSSIBLE
        if best is not None and scores[i] < best[own]:
            best[own], safe[own] = scores[i], safe_rate(scores[i])
