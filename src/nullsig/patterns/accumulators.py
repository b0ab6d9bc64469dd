"""The accumulators that test a binary table's itemsets, pairs and sets against an exact null."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nullsig._text import shortened
from nullsig.config.options import AnalysisOptions
from nullsig.data.dataset import Dataset
from nullsig.errors import ConfigError
from nullsig.io.layout import unknown_label
from nullsig.mining.api import BudgetedMiner
from nullsig.nulls.base import Null
from nullsig.patterns.beyond_pairs import beyond_pairs
from nullsig.patterns.itemsets import OTHERS_WRITTEN, RankedItemsets
from nullsig.patterns.pairs import PairCounter, in_pieces, pair_table, pool_counts
from nullsig.patterns.rules import rule_table
from nullsig.patterns.scorers import scorer_for
from nullsig.patterns.sets import count_covered, named_table, searched_table
from nullsig.patterns.tiles import is_about_rows, short_list
from nullsig.registry import ITEMSETS
from nullsig.statistics.accumulator import Batch, Batches, Findings, Sample
from nullsig.statistics.closed_itemsets import by_size

ITEMSETS_SHOWN, RULES_SHOWN, PAIRS_SHOWN, SETS_SHOWN, GROUPS_SHOWN = 300, 100, 2500, 8, 8
MAPPED_ITEMS = 30
TILES_DRAWN, SETS_DRAWN, ITEMS_DRAWN = 3, 2, 8


class ItemsetAccumulator:
    """Keeps each sample's best itemset score in each class of size: the data's yardsticks."""

    name = "itemsets"

    def __init__(self, null: Null, miner: BudgetedMiner, options: AnalysisOptions) -> None:
        self.null, self.miner, self.options = null, miner, options
        self.scorer = scorer_for(null.scoring_model, null.data.shape)

    def update(self, sample: Sample) -> NDArray:
        counts, best = self.miner.count_and_best(sample.cells, self.scorer)
        sample.measured[ITEMSETS] = by_size(counts)
        return best

    def merge(self, updates: Sequence[NDArray]) -> Batch:
        return Batch(np.array(updates))

    def finish(self, batches: Batches) -> Findings:
        data, best_scores = self.null.data, np.concatenate([each.values for each in batches()])
        found, alpha = self.miner.collect(data.cells), self.options.alpha
        ranked = RankedItemsets(found, self.scorer, best_scores, data.column_labels)
        tiles, similar, columns, is_complete = short_list(
            ranked, alpha, self.scorer, data, self.null.model
        )
        if data.variables:
            tiles["beyond_pairs"] = beyond_pairs(data.frequencies, columns, alpha)
        rules, is_tested = rule_table(ranked, alpha, data), ranked.sizes > 1
        shown = np.argsort(ranked.p_adjusted, kind="stable")
        shown = shown[is_tested[shown] & ~is_about_rows(ranked.sizes, ranked.counts, data)[shown]]
        excerpt = {
            "scored_under": self.scorer.description,
            "rough": self.scorer.is_rough,
            "n_tested": int(is_tested.sum()),
            "n": len(ranked.significant(alpha)),
            "best": _lines(ranked.table(shown[:ITEMSETS_SHOWN]), "itemset"),
            "tiles": list(map(_with_labels, _lines(tiles, "itemset"), tiles.itemset)),
            "is_complete": is_complete,
            "drawn": [_row_patterns(data, own) for own in columns[:TILES_DRAWN]],
            "similar_rows": {"n": len(similar), "best": _lines(similar.head(GROUPS_SHOWN), "rows")},
            "rules": {
                "n": len(rules),
                "n_tested": rules.attrs["tested"],
                "best": _lines(rules.head(RULES_SHOWN), "antecedents"),
            },
        }
        written = ranked.leading(
            alpha, len(ranked) if self.options.all_itemsets else OTHERS_WRITTEN
        )
        tables = _whole(tiles=tiles, rules=rules, similar_rows=similar)
        return Findings({"itemsets": partial(ranked.tables, written), **tables}, excerpt)


class PairAccumulator:
    """Keeps each sample's count of every pair of the chosen items, and then of each named set."""

    name = "pairs"

    def __init__(self, null: Null, options: AnalysisOptions) -> None:
        self.null, self.options, data = null, options, null.data
        items = options.pair_items
        chosen = items if isinstance(items, int) else _columns(data, "pair_items", items)
        self.counter = PairCounter(data.column_sums, chosen)
        named = (_columns(data, "sets", names) for names in options.sets or [])
        self.named = [columns for columns in named if len(columns) > 1]

    def update(self, sample: Sample) -> NDArray:
        counts = self.counter.count(sample.cells)
        if not self.named:
            return counts
        covered = count_covered(sample.cells, self.named)
        return np.append(counts, covered).astype(np.min_scalar_type(sample.cells.n_rows))

    def merge(self, updates: Sequence[NDArray]) -> Batch:
        return Batch(np.array(updates))

    def finish(self, batches: Batches) -> Findings:
        null, data, counter = self.null, self.null.data, self.counter
        n_pairs = len(counter.first)

        def counts() -> Iterator[NDArray]:
            return (each.values[:, :n_pairs] for each in batches())

        scorer = scorer_for(null.model, data.shape)
        pool = pool_counts(counter.count(data.cells).astype(np.int64), counts)
        pairs = pair_table(data, scorer, counter, pool, counts)
        flagged = self._significant(pairs)
        attracts = flagged["count"] > flagged.expected
        directions = {"attracting": flagged[attracts], "avoiding": flagged[~attracts]}
        excerpt: dict[str, Any] = {
            "null": null.name,
            "keeps": null.keeps,
            "n_pairs": len(pairs),
            "n_paired": len(counter.items),
            "n_left_out": data.shape[1] - len(counter.items),
            "are_named": not isinstance(self.options.pair_items, int),
            "map": _pair_map(pairs, list(directions.values())),
        }
        for name, some in directions.items():
            best = some.head(PAIRS_SHOWN)
            items = best[["item_a", "item_b"]].to_numpy().tolist()
            lines = _lines(
                best[["count", "expected", "p_adjusted", "q_value"]].assign(items=items), "items"
            )
            excerpt[name] = {"n": len(some), "best": list(map(_with_labels, lines, items))}
        if data.variables and not self.named:
            return Findings(_whole(pairs=pairs), excerpt)
        sets, columns = searched_table(data, scorer, counter, pool, in_pieces(counts()))
        if self.named:
            covered = [each.values[:, n_pairs:].copy() for each in batches()]
            sets = pd.concat([named_table(data, self.named, covered), sets], ignore_index=True)
        found, columns = self._significant(sets), [*self.named, *columns]
        shown = sets.assign(significant=sets.index.isin(found.index))
        excerpt["sets"] = {
            "n": len(found),
            "best": _lines(shown.head(len(self.named) + SETS_SHOWN), "items"),
            "drawn": [_row_patterns(data, columns[at]) for at in found.index[:SETS_DRAWN]],
        }
        return Findings(_whole(pairs=pairs, sets=sets), excerpt)

    def _significant(self, table: pd.DataFrame) -> pd.DataFrame:
        return table[table[self.options.judged_by] <= self.options.alpha]


def _columns(data: Dataset, key: str, names: list[str]) -> NDArray:
    """One group of `by` may lack items that the others have."""
    labels = list(map(str, data.column_labels))
    place = {label: at for at, label in enumerate(labels)}
    if absent := [name for name in names if name not in place and name not in data.other_items]:
        raise ConfigError(f"{key}: {unknown_label('item', absent[0], labels)}")
    if len(set(names)) < 2:
        raise ConfigError(f"{key}: each list needs two items or more, not {names}.")
    return np.array([place[name] for name in dict.fromkeys(names) if name in place], np.int64)


def _whole(**tables: pd.DataFrame) -> dict[str, Callable[[], list[pd.DataFrame]]]:
    return {name: partial(list, [table]) for name, table in tables.items()}


def _lines(table: pd.DataFrame, key: str) -> list[dict[str, Any]]:
    """For the report. The labels in the column `key` become `names`."""
    return [
        {
            name: list(map(shortened, value)) if isinstance(value, list) else value
            for name, value in line.items()
        }
        for line in table.rename(columns={key: "names"}).to_dict("records")
    ]


def _with_labels(line: dict[str, Any], items: list[Any]) -> dict[str, Any]:
    """By these, other groups of the same data can look the pattern up."""
    return line | {"labels": list(map(str, items))}


def _row_patterns(data: Dataset, columns: NDArray) -> dict[str, Any]:
    """How many rows have each combination of these items, in an oncoprint's order."""
    columns = columns[np.argsort(-data.column_sums[columns], kind="stable")][:ITEMS_DRAWN]
    codes = data.matrix[:, columns] @ (1 << np.arange(len(columns))[::-1])
    return {
        "names": [shortened(data.column_labels[column]) for column in columns.tolist()],
        "rows": np.bincount(codes, minlength=2 ** len(columns))[::-1].tolist(),
    }


def _pair_map(pairs: pd.DataFrame, flagged: list[pd.DataFrame]) -> dict[str, Any]:
    """The items of the clearest pairs, from both directions in turn, with like items adjacent."""
    turns = sorted(
        (rank, line) for some in flagged for rank, line in enumerate(some.index[: MAPPED_ITEMS**2])
    )
    lines = [*(line for _, line in turns), *pairs.index[: MAPPED_ITEMS**2]]
    items = list(dict.fromkeys(pairs.loc[lines, ["item_a", "item_b"]].to_numpy().ravel()))
    place = {item: at for at, item in enumerate(items[:MAPPED_ITEMS])}
    mapped = pairs[pairs.item_a.isin(place) & pairs.item_b.isin(place)]
    a, b = ([place[item] for item in mapped[side].tolist()] for side in ("item_a", "item_b"))
    ratios, marks = np.zeros((2, len(place), len(place)))
    ratios[a, b] = ratios[b, a] = np.log2((mapped["count"] + 1) / (mapped.expected + 1))
    marks[a, b] = marks[b, a] = mapped.index.isin(pd.concat(flagged).index)
    order = np.argsort(np.linalg.eigh(ratios)[1][:, -1]) if place else np.array([], int)
    return {
        "names": [shortened(items[at]) for at in order],
        "log2_ratios": ratios[np.ix_(order, order)].tolist(),
        "significant": marks[np.ix_(order, order)].tolist(),
    }
