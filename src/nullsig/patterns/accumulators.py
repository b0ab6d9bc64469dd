"""The accumulators that test a binary table's itemsets and pairs against an exact null."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nullsig._text import shortened
from nullsig.config.options import AnalysisOptions
from nullsig.mining.api import BudgetedMiner
from nullsig.nulls.base import Null
from nullsig.patterns.itemsets import RankedItemsets
from nullsig.patterns.pairs import PairCounter, pair_table
from nullsig.patterns.rules import rule_table
from nullsig.patterns.scorers import scorer_for
from nullsig.patterns.tiles import tile_table
from nullsig.registry import ITEMSETS
from nullsig.statistics.accumulator import Batch, Batches, Findings, Sample
from nullsig.statistics.closed_itemsets import by_size

ITEMSETS_SHOWN = 300
PAIRS_SHOWN = 8
MAPPED_ITEMS = 30
ITEMS_NAMED = 25


class ItemsetAccumulator:
    """Keeps each sample's best itemset score, the yardstick for the data's itemsets."""

    name = "itemsets"

    def __init__(self, null: Null, miner: BudgetedMiner, options: AnalysisOptions) -> None:
        self.null, self.miner, self.alpha = null, miner, options.alpha
        self.scorer = scorer_for(null.scoring_model, null.data.shape)

    def update(self, sample: Sample) -> float:
        counts, best = self.miner.count_and_best(sample.cells, self.scorer)
        sample.measured[ITEMSETS] = by_size(counts)
        return best

    def merge(self, updates: Sequence[float]) -> Batch:
        return Batch(np.array(updates))

    def finish(self, batches: Batches) -> Findings:
        data, best_scores = self.null.data, np.concatenate([each.values for each in batches()])
        found = self.miner.collect(data.cells)
        ranked = RankedItemsets(found, self.scorer, best_scores, data.column_labels)
        n_significant = ranked.n_significant(self.alpha)
        tiles = tile_table(ranked, n_significant, data, self.null.model)
        rules = rule_table(ranked, n_significant, data)
        tested = np.flatnonzero(ranked.sizes > 1)
        excerpt = {
            "scored_under": self.scorer.description,
            "rough": self.scorer.is_rough,
            "n_tested": len(tested),
            "n": n_significant,
            "best": _itemset_lines(ranked.table(tested[:ITEMSETS_SHOWN])),
            "tiles": list(map(_with_labels, _itemset_lines(tiles), tiles.itemset)),
            "n_candidates": tiles.attrs["candidates"],
            "n_rules": len(rules),
            "n_rule_itemsets": rules.attrs["itemsets"],
        }
        tables = {"itemsets": ranked.tables, "tiles": lambda: [tiles], "rules": lambda: [rules]}
        return Findings(tables, excerpt)


class PairAccumulator:
    """Keeps each sample's count of every pair of the commonest items."""

    name = "pairs"

    def __init__(self, null: Null, options: AnalysisOptions) -> None:
        self.null, self.alpha, self.judged_by = null, options.alpha, options.judged_by
        self.counter = PairCounter(null.data.column_sums, options.pair_items)

    def update(self, sample: Sample) -> NDArray:
        return self.counter.count(sample.cells)

    def merge(self, updates: Sequence[NDArray]) -> Batch:
        return Batch(np.array(updates))

    def finish(self, batches: Batches) -> Findings:
        null = self.null
        pairs = pair_table(
            null.data, null.model, self.counter, lambda: (each.values for each in batches())
        )
        flagged = pairs[pairs[self.judged_by] <= self.alpha]
        attracts = flagged["count"] > flagged.expected
        directions = {"attracting": flagged[attracts], "avoiding": flagged[~attracts]}
        n_paired = len(self.counter.items)
        excerpt: dict[str, Any] = {
            "null": null.name,
            "keeps": null.keeps,
            "n_pairs": len(pairs),
            "n_paired": n_paired,
            "n_left_out": null.data.shape[1] - n_paired,
            "map": _pair_map(pairs, list(directions.values())),
        }
        for name, some in directions.items():
            best = some.head(PAIRS_SHOWN).to_dict("records")
            items = [[pair["item_a"], pair["item_b"]] for pair in best]
            lines = list(map(_with_labels, map(_line, items, best), items))
            excerpt[name] = {"n": len(some), "best": lines}
        return Findings({"pairs": lambda: [pairs]}, excerpt)


def _itemset_lines(table: pd.DataFrame) -> list[dict[str, Any]]:
    return [_line(line.pop("itemset"), line) for line in table.to_dict("records")]


def _line(items: list[Any], numbers: dict[Any, Any]) -> dict[str, Any]:
    names = [shortened(item) for item in items[:ITEMS_NAMED]]
    kept = {key: value for key, value in numbers.items() if not key.startswith("item_")}
    return kept | {"names": names, "unnamed": len(items) - len(names)}


def _with_labels(line: dict[str, Any], items: list[Any]) -> dict[str, Any]:
    """By these, other groups of the same data can look the pattern up."""
    return line | {"labels": list(map(str, items))}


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
