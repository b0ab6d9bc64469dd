"""Association rules with one consequent, each of which beats every shorter rule.

The candidates come from the significant itemsets. To beat the rule without one of its antecedents,
that item must go with the consequent among the rows that hold the others. Only rows of like length
and of one stratum are compared, as in Mantel and Haenszel's test.
"""

from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nullsig._jit import inline, kernel
from nullsig._jit.intrinsics import popcount
from nullsig.data.dataset import Dataset
from nullsig.data.knowledge import FREE
from nullsig.patterns.binomial import log10_binomial_tail
from nullsig.patterns.itemsets import RankedItemsets

COLUMNS = [
    *("antecedents", "consequents", "count", "support", "confidence", "lift"),
    *("observed_over_expected", "p_adjusted", "shorter_confidence"),
]
MOST_ITEMS, MOST_ITEMSETS = 5, 20_000
MOST_WORDS, MOST_WORD_VISITS = 20_000_000, 500_000_000
LENGTH_RATIO = 1.25
"""Rows are of like length within this factor."""
Itemset = tuple[int, ...]


class RowBits(NamedTuple):
    """Some columns as bits, with the rows sorted into bands of like length and stratum."""

    ones: NDArray[np.uint64]
    free: NDArray[np.uint64]
    """The rows in which a class of columns is neither missing nor known."""
    class_of: NDArray[np.int32]
    band_starts: NDArray[np.int64]


def rule_table(ranked: RankedItemsets, alpha: float, data: Dataset) -> pd.DataFrame:
    """The lines of `rules.tsv`, clearest first. Its `attrs` count the rules that were tested."""
    places = _affordable(ranked, ranked.significant(alpha), data)
    columns = np.unique(np.concatenate([np.empty(0, int), *map(ranked.columns, places)]))
    bits = _row_bits(data, columns)

    @cache
    def count(items: Itemset) -> int:
        return _count_rows(bits.ones, np.array(items)) if items else data.shape[0]

    p_of: dict[Itemset, float] = {}
    waiting = [
        (tuple(np.searchsorted(columns, ranked.columns(at)).tolist()), ranked.p_adjusted[at])
        for at in places
    ]
    for items, p in waiting:
        # A subset in the very same rows is not closed, and its rules are the shorter ones.
        if len(items) > 1 and p < p_of.get(items, 2):
            p_of[items] = p
            waiting += [
                (less, p)
                for less in combinations(items, len(items) - 1)
                if count(less) == count(items)
            ]
    n_tested, lines = sum(map(len, p_of)), []
    for items, (scores, ratios) in zip(p_of, _weakest_links(bits, list(p_of)), strict=True):
        for at, consequent in enumerate(items):
            p, before = (
                max(p_of[items], n_tested * 10 ** scores[at]),
                (*items[:at], *items[at + 1 :]),
            )
            if p > alpha:
                continue
            shorter = (less for size in range(len(before)) for less in combinations(before, size))
            rival = max(count(tuple(sorted((*less, consequent)))) / count(less) for less in shorter)
            if (confidence := count(items) / count(before)) > rival:
                sides = [
                    ranked.labels[columns[list(own)]].tolist() for own in (before, [consequent])
                ]
                lift, support = (
                    confidence * count(()) / count((consequent,)),
                    count(items) / count(()),
                )
                numbers = count(items), support, confidence, lift, ratios[at], p, rival
                lines.append(((scores[at], -confidence), [*sides, *numbers]))
    lines.sort(key=lambda line: line[0])
    table = pd.DataFrame([line for _, line in lines], columns=COLUMNS)
    table.attrs["tested"] = n_tested
    return table


def _affordable(ranked: RankedItemsets, places: NDArray, data: Dataset) -> NDArray:
    """The shortest itemsets, best first, as far as time and memory reach."""
    places = places[ranked.sizes[places] <= MOST_ITEMS]
    places = places[np.argsort(ranked.sizes[places], kind="stable")][:MOST_ITEMSETS]
    strata, words = data.knowledge.strata, data.shape[0] / 64
    visits = np.cumsum(
        ranked.sizes[places] ** 2 * (words + 5 * len(strata.levels if strata else ""))
    )
    seen: set[int] = set()
    for n_taken, place in enumerate(places.tolist()):
        seen.update(ranked.columns(place).tolist())
        if visits[n_taken] > MOST_WORD_VISITS or len(seen) * words > MOST_WORDS:
            return places[:n_taken]
    return places


def _row_bits(data: Dataset, columns: NDArray) -> RowBits:
    strata, fixed, n_rows = data.knowledge.strata, data.constraints.fixed, data.shape[0]
    bands = (np.log(np.maximum(data.row_sums, 1)) / np.log(LENGTH_RATIO)).astype(np.int64)
    if strata:
        bands += strata.of_row * (bands.max() + 1)
    order = np.argsort(bands, kind="stable")
    starts = np.append(np.unique(bands[order], return_index=True)[1], n_rows)

    def packed(lines: NDArray, rows: NDArray, n_lines: int) -> NDArray:
        words = np.zeros((n_lines, n_rows // 64 + 1), np.uint64)
        np.bitwise_or.at(words, (lines, rows >> 6), np.uint64(1) << (rows & 63).astype(np.uint64))
        return words

    ones = data.matrix[order][:, columns].tocoo()
    classes, class_of = np.unique(
        fixed.column_class[columns] if fixed else 0 * columns, return_inverse=True
    )
    is_free = (
        fixed.states[:, classes][fixed.row_class[order]] == FREE if fixed else np.ones((n_rows, 1))
    )
    rows, lines = np.nonzero(is_free)
    free = packed(lines, rows, is_free.shape[1])
    return RowBits(
        packed(ones.col, ones.row, len(columns)), free, class_of.astype(np.int32), starts
    )


def _weakest_links(bits: RowBits, itemsets: list[Itemset]) -> list[tuple[list[float], list[float]]]:
    """For each item as the consequent: the worst log10 tail and the lowest observed over expected.

    A sum of hypergeometric counts has a thinner tail than the binomial with its range and mean.
    """
    padded = np.full((len(itemsets), MOST_ITEMS), -1)
    for line, items in zip(padded, itemsets, strict=True):
        line[: len(items)] = items
    sums = np.zeros((4, len(itemsets), MOST_ITEMS, MOST_ITEMS))
    _compare_pairs(bits, padded, sums)
    observed, expected, least, most = sums
    is_pair = (np.minimum(padded[:, :, None], padded[:, None]) >= 0) & ~np.eye(
        MOST_ITEMS, dtype=bool
    )
    scores, above = np.where(is_pair, 0.0, -np.inf), observed > expected + 1e-9
    ranges = (most - least)[above]
    chances = np.maximum(expected - least, 0)[above] / ranges
    scores[above] = log10_binomial_tail((observed - least)[above], ranges, chances)
    ratios = np.where(is_pair, observed / np.maximum(expected, 1e-300), np.inf)
    return list(zip(scores.max(axis=2).tolist(), ratios.min(axis=2).tolist(), strict=True))


@kernel
def _count_rows(ones: NDArray, items: NDArray) -> int:
    count = 0
    for word in range(ones.shape[1]):
        held = ones[items[0], word]
        for item in items:
            held &= ones[item, word]
        count += popcount(held)
    return count


@kernel
def _compare_pairs(bits: RowBits, itemsets: NDArray, sums: NDArray) -> None:
    """For each two items, among the rows with all the others: how many rows have both, how many
    are expected to, and the least and the most that could."""
    others = np.empty(bits.ones.shape[1], np.uint64)
    for line in range(len(itemsets)):
        items = itemsets[line]
        for first in range(len(items)):
            for second in range(first if items[first] >= 0 else 0):
                a, b = items[first], items[second]
                for word in range(len(others)):
                    others[word] = (
                        bits.free[bits.class_of[a], word] & bits.free[bits.class_of[b], word]
                    )
                for item in items:
                    for word in range(len(others) if item not in (-1, a, b) else 0):
                        others[word] &= bits.ones[item, word]
                found = _add_bands(bits.band_starts, others, bits.ones[a], bits.ones[b])
                for place in range(4):
                    sums[place, line, first, second] = sums[place, line, second, first] = found[
                        place
                    ]


@inline
def _add_bands(starts: NDArray, rows: NDArray, a: NDArray, b: NDArray) -> tuple[float, ...]:
    observed = expected = least = most = 0.0
    for band in range(len(starts) - 1):
        first, stop, one = starts[band], starts[band + 1], np.uint64(1)
        n = with_a = with_b = 0
        for word in range(first >> 6, (stop >> 6) + 1):
            own = rows[word]
            if word == first >> 6:
                own &= ~((one << np.uint64(first & 63)) - one)
            if word == stop >> 6:
                own &= (one << np.uint64(stop & 63)) - one
            n, with_a = n + popcount(own), with_a + popcount(own & a[word])
            with_b, observed = (
                with_b + popcount(own & b[word]),
                observed + popcount(own & a[word] & b[word]),
            )
        expected += with_a * with_b / max(n, 1)
        least, most = least + max(with_a + with_b - n, 0), most + min(with_a, with_b)
    return observed, expected, least, most
