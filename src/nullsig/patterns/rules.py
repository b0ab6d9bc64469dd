"""Association rules that split the best significant itemsets in two."""

from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd

from nullsig.data.dataset import Dataset
from nullsig.patterns.itemsets import RankedItemsets

COLUMNS = [
    *("antecedents", "consequents", "count", "support", "confidence", "lift"),
    *("observed_over_expected", "p_adjusted"),
]
# An itemset of k items has about 2^k rules, and mlxtend also derives those of its subsets.
MOST_ITEMS = 6
MOST_SPLITS = 100_000


def rule_table(ranked: RankedItemsets, n_significant: int, data: Dataset) -> pd.DataFrame:
    """A rule's p-value and its observed over expected are those of its whole itemset."""
    short = np.flatnonzero(ranked.sizes[:n_significant] <= MOST_ITEMS)
    chosen = short[np.cumsum(3 ** ranked.sizes[short].astype(np.int64)) <= MOST_SPLITS]
    place_of = {frozenset(ranked.columns(place).tolist()): place for place in chosen}
    table = _rules(ranked, place_of, data) if place_of else pd.DataFrame(columns=COLUMNS)
    table.attrs["itemsets"] = len(place_of)
    return table


def _rules(ranked: RankedItemsets, place_of: dict[frozenset, int], data: Dataset) -> pd.DataFrame:
    from mlxtend.frequent_patterns import association_rules

    n_rows = data.shape[0]
    counts = _subset_counts(list(place_of), data)
    frequent = pd.DataFrame(
        {"support": np.array(list(counts.values())) / n_rows, "itemsets": map(frozenset, counts)}
    )
    metrics = ["support", "confidence", "lift"]
    rules = association_rules(frequent, n_rows, min_threshold=0, return_metrics=metrics)
    rules["place"] = [
        place_of.get(a | c, -1) for a, c in zip(rules.antecedents, rules.consequents, strict=True)
    ]
    rules = rules[rules.place >= 0].assign(key=lambda r: [tuple(sorted(a)) for a in r.antecedents])
    rules = rules.sort_values(["place", "confidence", "key"], ascending=[True, False, True])
    for side in ("antecedents", "consequents"):
        rules[side] = [ranked.labels[sorted(items)].tolist() for items in rules[side]]
    rules["count"], rules["p_adjusted"] = ranked.counts[rules.place], ranked.p_adjusted[rules.place]
    rules["observed_over_expected"] = rules["count"] / ranked.expected[rules.place]
    return rules[COLUMNS].reset_index(drop=True)


def _subset_counts(itemsets: list[frozenset], data: Dataset) -> dict[tuple[int, ...], int]:
    by_column = data.matrix.tocsc()

    @cache
    def rows_with(column: int) -> int:
        """As the bits of one integer."""
        holds = np.zeros(data.shape[0], bool)
        holds[by_column.indices[by_column.indptr[column] : by_column.indptr[column + 1]]] = True
        return int.from_bytes(np.packbits(holds).tobytes())

    counts = {}
    for itemset in itemsets:
        rows: dict[tuple[int, ...], int] = {(): -1}
        for size in range(1, len(itemset) + 1):
            for subset in combinations(sorted(itemset), size):
                rows[subset] = rows[subset[:-1]] & rows_with(subset[-1])
                counts[subset] = rows[subset].bit_count()
    return counts
