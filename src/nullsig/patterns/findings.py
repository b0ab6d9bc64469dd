"""A table's significant itemsets, with the tiles and rules that sum them up."""

from typing import NamedTuple

import pandas as pd
from numpy.typing import NDArray

from nullsig.patterns.evidence import Collector
from nullsig.patterns.itemsets import RankedItemsets
from nullsig.patterns.rules import rule_table
from nullsig.patterns.tiles import tile_table


class ItemsetFindings(NamedTuple):
    ranked: RankedItemsets
    tiles: pd.DataFrame
    rules: pd.DataFrame


def itemset_findings(collector: Collector, best_scores: NDArray, alpha: float) -> ItemsetFindings:
    """Rank the data's itemsets among the samples' `best_scores`."""
    assert collector.miner
    data, model = collector.view.data, collector.view.model
    found = collector.miner.collect(data.cells)
    ranked = RankedItemsets(found, collector.scorer, best_scores, data.column_labels)
    n_significant = ranked.n_significant(alpha)
    tiles = tile_table(ranked, n_significant, data, model)
    return ItemsetFindings(ranked, tiles, rule_table(ranked, n_significant, data))
