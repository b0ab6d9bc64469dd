"""Patterns for users' own code."""

import math
from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nullsig.config.analysis import AnalysisOptions
from nullsig.dataset.dataset import Dataset
from nullsig.dataset.labels import Labels
from nullsig.errors import ConfigError, InputError
from nullsig.inference.api import warn_if_too_few
from nullsig.inference.study import Study
from nullsig.mining.api import as_presence
from nullsig.mining.itemsets import Itemsets
from nullsig.mining.scorer import ItemsetScorer
from nullsig.nulls.maxent.fit import fit
from nullsig.patterns.evidence import Collector
from nullsig.patterns.findings import itemset_findings
from nullsig.patterns.pairs import pair_table
from nullsig.readers.layout import unknown_label
from nullsig.registry.nulls import default_nulls
from nullsig.registry.statistics import ITEMSETS


class Patterns(NamedTuple):
    """The pipeline's four tables of the same names. Itemsets are lists of labels."""

    itemsets: pd.DataFrame
    pairs: pd.DataFrame
    tiles: pd.DataFrame
    rules: pd.DataFrame


class ItemsetScore(NamedTuple):
    observed: int
    expected: float
    probability: float
    """That a row picked at random holds the itemset."""
    log10_p: float
    """Of a count this high. It is a p-value only for an itemset named before seeing the data."""


class TileScore(NamedTuple):
    probability: float
    """That every cell of the tile is 1. It can round to 0 where `bits` stays finite."""
    bits: float
    filled: bool
    """Whether every cell is 1 in the data."""


def find_patterns(
    data: Any, *, null: str | None = None, domain: str | None = None, **keys: Any
) -> Patterns:
    """Find the itemsets and pairs of a binary table that its row and column totals do not explain.

    For categorical records the `null` is independence, or any decomposable log-linear model.
    Other keywords are config keys, such as `min_count`, `samples=999`, `seed=1`, `alpha=0.05` and
    `pair_items=200`. The same seed gives the pipeline's numbers.

    >>> nullsig.find_patterns(data, min_count=10).tiles
    """
    table = _binary_table(data, domain)
    null = null or default_nulls(table)[0]
    fixed = {"statistics": [ITEMSETS], "nulls": [null], "patterns": True}
    if clash := fixed.keys() & keys:
        raise ConfigError(f"{min(clash)}: patterns come from the itemsets of the one `null`.")
    options = AnalysisOptions.parse(keys | fixed)
    warn_if_too_few(options, tails=1)
    study = Study(table, fit(table, solver=options.solver), options)
    collector = Collector.of(study)
    if collector is None:
        raise ConfigError(f"null: patterns need `swap` or a decomposable model, not {null}.")
    study.observe()  # a threshold too low for the data then fails before any sampling
    study.sample(range(options.samples), collector)
    evidence = collector.evidence()
    pairs = pair_table(collector, lambda: [evidence])
    found = itemset_findings(collector, evidence.best_scores, options.alpha)
    itemsets = found.ranked.table(np.arange(len(found.ranked)))
    itemsets.attrs["min_count"] = study.settled["min_count"]
    return Patterns(itemsets, pairs, found.tiles, found.rules)


def score_itemset(data: Any, items: Iterable[Hashable]) -> ItemsetScore:
    """How often the columns with these labels occur together, and how often the totals predict.

    >>> nullsig.score_itemset(data, ["whole milk", "yogurt"])
    """
    table = _binary_table(data, None)
    columns = _positions("item", items, table.column_labels)
    count = len(_rows_holding(table, columns))
    itemset = Itemsets.from_sizes(np.array([len(columns)]), columns, np.array([count]))
    expected, score = (float(each[0]) for each in ItemsetScorer(fit(table)).score(itemset))
    return ItemsetScore(count, expected, expected / table.shape[0], score)


def score_tile(
    data: Any, items: Iterable[Hashable], rows: Iterable[Hashable] | None = None
) -> TileScore:
    """The MaxEnt probability that `rows` hold all of `items`. By default, the rows that do.

    >>> nullsig.score_tile(data, ["E8", "E9"], rows=["Evelyn Jefferson", "Theresa Anderson"])
    """
    table = _binary_table(data, None)
    columns = _positions("item", items, table.column_labels)
    holding = _rows_holding(table, columns)
    named = holding if rows is None else _positions("row", rows, table.row_labels)
    if not len(named):
        raise InputError("No row holds all these items, so name the tile's `rows`.")
    with np.errstate(divide="ignore"):
        bits = abs(float(np.log2(fit(table).mean(named[:, None], columns)).sum()))
    return TileScore(math.exp2(-bits), bits, bool(np.isin(named, holding).all()))


def _binary_table(data: Any, domain: str | None) -> Dataset:
    table = as_presence(data, domain)
    if table.kind.network:
        raise InputError("Patterns are found in tables, and this is a network.")
    return table


def _positions(kind: str, names: Iterable[Hashable], labels: Labels) -> NDArray[np.int32]:
    listed = list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    if any(isinstance(name, bool | np.bool_) for name in listed):
        raise InputError(f"Give each {kind}'s label, not a mask of True and False.")
    wanted = set(listed)
    places = [place for place, label in enumerate(labels) if label in wanted]
    if absent := wanted - {labels[place] for place in places}:
        name = min(absent, key=str)
        if str(name) in map(str, labels):
            raise InputError(
                f"The {kind} labels are not of the type of {name!r}. A file's are text."
            )
        raise InputError(unknown_label(kind, str(name), list(map(str, labels))))
    if not places:
        raise InputError(f"Name at least one {kind}.")
    return np.array(places, np.int32)


def _rows_holding(table: Dataset, columns: NDArray) -> NDArray:
    return np.flatnonzero(table.matrix[:, columns].sum(axis=1) == len(columns))
