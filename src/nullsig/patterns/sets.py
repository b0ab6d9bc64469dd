"""Sets of three to five items that avoid each other, such as the genes of one pathway.

Each member's overlaps with the others are summed and compared with the pool's. A set scores as its
weakest member does, so that a clear pair with any third item is no finding. The search needs only
the counts of pairs, and runs on every sample as on the data.
"""

import math
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nullsig._jit import inline, kernel, subroutine
from nullsig.data.cells import Cells
from nullsig.data.dataset import Dataset
from nullsig.mining.itemsets import Itemsets, Scorer
from nullsig.patterns.pairs import PairCounter, Pool, compare_counts
from nullsig.patterns.yardsticks import Yardsticks

COLUMNS = ["items", "size", "covered", "expected", "p_adjusted", "q_value", "named"]
SMALLEST, LARGEST, PARTNERS, MOST_LINES = 3, 5, 2, 50


class Found(NamedTuple):
    """From each start, the members in the order in which they joined, and each size's score."""

    members: NDArray[np.int64]
    scores: NDArray[np.float64]


def count_covered(cells: Cells, sets: Sequence[NDArray]) -> list[int]:
    """For each set, the rows that hold exactly one of its items."""
    wanted = np.zeros(cells.n_columns, bool)
    wanted[np.concatenate([np.empty(0, int), *sets])] = True
    places = np.flatnonzero(wanted[cells.indices]) if sets else np.empty(0, int)
    rows, items = np.searchsorted(cells.indptr, places, side="right"), cells.indices[places]
    return [int(np.count_nonzero(np.bincount(rows[np.isin(items, own)]) == 1)) for own in sets]


def named_table(data: Dataset, sets: Sequence[NDArray], samples: Sequence[NDArray]) -> pd.DataFrame:
    """Sets that the user named are a family of their own. `samples` are their `count_covered`."""
    covered = np.array(count_covered(data.cells, sets), np.int64)
    found = compare_counts(covered, lambda: samples, upper_tail_only=True)
    numbers = {key: found[key] for key in ("expected", "p_adjusted", "q_value")}
    return _table(data, sets, covered=covered, **numbers, named=True)


def searched_table(
    data: Dataset, scorer: Scorer, pairs: PairCounter, pool: Pool, samples: Iterable[NDArray]
) -> tuple[pd.DataFrame, list[NDArray]]:
    """The clearest sets that repeat each other little, and their columns."""
    means, variances = (pairs.as_square(each) for each in (pool.means, pool.variances))
    starts = PARTNERS * len(means)
    own, scratch = (
        Found(np.zeros((starts, LARGEST), np.int64), np.zeros((starts, LARGEST + 1))) for _ in "ab"
    )
    best = [_search_each(pool.observed[None].astype(np.float64), means, variances, own)]
    best += [
        _search_each(counts.astype(np.float64), means, variances, scratch) for counts in samples
    ]
    yardsticks = Yardsticks(np.concatenate(best))
    start, classes = np.nonzero(own.scores[:, SMALLEST:] < 0)
    scores = own.scores[start, classes + SMALLEST]
    kept: dict[int, NDArray] = {}
    covered, expected, by_column = list[int](), list[float](), data.matrix[:, pairs.items].tocsc()
    attracts = pairs.as_square(pool.observed) - means > np.sqrt(variances + 1)
    for at in np.argsort(-yardsticks.scaled(scores, classes), kind="stable").tolist():
        members = np.sort(own.members[start[at], : classes[at] + SMALLEST])
        shared = (
            (len({*members} & {*each}), min(len(members), len(each))) for each in kept.values()
        )
        among = np.ix_(members, members)
        if attracts[among].any() or any(2 * n > size for n, size in shared):
            continue
        # Common items can avoid each other and still leave few rows with exactly one of them.
        count = np.count_nonzero(np.bincount(by_column[:, members].indices) == 1)
        mean = _expected_covered(data, scorer, pairs.items[members], means[among].sum() / 2)
        if count > mean:
            kept[at] = members
            covered.append(int(count))
            expected.append(mean)
        if len(kept) == MOST_LINES:
            break
    p = yardsticks.p_adjusted(scores, classes)[list(kept)]
    # Chance makes sets this good about as a Poisson process, so p tells how many to expect.
    by_chance = -np.log1p(-np.minimum(p, 1 - 1e-12))
    rates = np.where(np.arange(len(p)), by_chance / np.arange(1, len(p) + 1), p)
    sets = [pairs.items[members] for members in kept.values()]
    q_value = np.minimum(np.minimum.accumulate(rates[::-1])[::-1], 1)
    numbers = {"covered": covered, "expected": expected, "p_adjusted": p}
    return _table(data, sets, **numbers, q_value=q_value, named=False), sets


def _table(data: Dataset, sets: Sequence[NDArray], **numbers: object) -> pd.DataFrame:
    items = np.fromiter(([data.column_labels[at] for at in own] for own in sets), object, len(sets))
    table = pd.DataFrame({"items": items, "size": np.fromiter(map(len, sets), np.int64)} | numbers)
    return table.astype({"covered": np.int64, "expected": float, "named": bool})[COLUMNS]


def _expected_covered(data: Dataset, scorer: Scorer, columns: NDArray, in_pairs: float) -> float:
    """By inclusion and exclusion: pairs as in the samples, and larger overlaps as in the model."""
    parts = [
        each for size in range(3, len(columns) + 1) for each in combinations(sorted(columns), size)
    ]
    sizes = np.array(list(map(len, parts)))
    expected, _ = scorer.score(
        Itemsets.from_sizes(sizes, np.concatenate(parts), np.ones(len(parts)))
    )
    covered = data.column_sums[columns].sum() - 2 * in_pairs - (-1.0) ** sizes * sizes @ expected
    return float(np.clip(covered, 0, data.shape[0]))


@kernel
def _search_each(pair_counts: NDArray, means: NDArray, variances: NDArray, found: Found) -> NDArray:
    """Each matrix's best score of each size. `found` keeps the last one's sets."""
    n_items, best = len(means), np.zeros((len(pair_counts), LARGEST + 1 - SMALLEST))
    lacking, sums = np.zeros((n_items, n_items)), np.empty((2, n_items))
    for matrix in range(len(pair_counts)):
        pair = 0
        for a in range(n_items):
            for b in range(a + 1, n_items):
                lacking[a, b] = lacking[b, a] = means[a, b] - pair_counts[matrix, pair]
                pair += 1
        for start in range(len(found.members)):
            _grow(lacking, means, variances, sums, found, start)
            for size in range(SMALLEST, LARGEST + 1):
                best[matrix, size - SMALLEST] = min(
                    best[matrix, size - SMALLEST], found.scores[start, size]
                )
    return best


@subroutine
def _grow(
    lacking: NDArray, means: NDArray, variances: NDArray, sums: NDArray, found: Found, start: int
) -> None:
    """From one item, add the one that avoids the set most. A second start takes another partner."""
    members, scores, n_items = found.members[start], found.scores[start], len(means)
    members[0], scores[:] = start // PARTNERS, 0
    sums[0], sums[1] = 0, 1
    for size in range(1, LARGEST):
        for item in range(n_items):
            sums[0, item] += lacking[members[size - 1], item]
            sums[1, item] += variances[members[size - 1], item]
        sums[0, members[size - 1]] = -np.inf
        for earlier in range(start - start % PARTNERS, start if size == 1 else 0):
            sums[0, found.members[earlier, 1]] = -np.inf
        gap, spread = 0.0, 1.0
        for item in range(n_items):
            if sums[0, item] * abs(sums[0, item]) * spread > gap**2 * sums[1, item]:
                members[size], gap, spread = item, sums[0, item], sums[1, item]
        if not gap:
            members[size] = members[0]
            return
        if size + 1 >= SMALLEST:
            scores[size + 1] = _weakest_member(lacking, means, variances, members[: size + 1])


@inline
def _weakest_member(
    lacking: NDArray, means: NDArray, variances: NDArray, members: NDArray
) -> float:
    """About the log10 of its lower tail, from a Poisson deviance with the pool's dispersion."""
    worst = -np.inf
    for a in members:
        gap = mean = variance = 0.0
        for b in members:
            gap, mean, variance = (
                gap + lacking[a, b],
                mean + means[a, b],
                variance + variances[a, b],
            )
        if gap <= 1e-9 or variance <= 0:
            return 0.0
        half_deviance = gap + (mean - gap) * math.log(max(1 - gap / mean, 1e-300))
        worst = max(worst, -half_deviance * (mean + 1) / (variance + 1) / math.log(10))
    return worst
