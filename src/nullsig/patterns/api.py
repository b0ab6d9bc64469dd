"""Scores of single patterns that the user names."""

import math
from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig.data.dataset import Dataset, Labels
from nullsig.data.knowledge import rows_holding
from nullsig.errors import InputError
from nullsig.io.layout import unknown_label
from nullsig.mining.api import as_presence
from nullsig.mining.itemsets import Itemsets
from nullsig.models.maxent.fit import fit
from nullsig.patterns.scorers import scorer_for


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


def score_itemset(data: Any, items: Iterable[Hashable]) -> ItemsetScore:
    """How often some items occur together, and how often the MaxEnt model expects them to.

    Parameters
    ----------
    data : Dataset, array, sparse array or DataFrame
        A table. A cell is present if it is not zero.
    items : iterable
        Labels of columns.

    Returns
    -------
    ItemsetScore
        With the fields `observed`, `expected`, `probability` and `log10_p`.

    Examples
    --------
    >>> import nullsig
    >>> score = nullsig.score_itemset([[1, 1, 0, 0], [0, 0, 1, 1]] * 10, [0, 1])
    >>> score.observed, score.expected < 5
    (10, True)
    """
    table = binary_table(data, None)
    columns = _positions("item", items, table.column_labels)
    count = len(rows_holding(table.matrix.tocsc(), columns.tolist()))
    itemset = Itemsets.from_sizes(np.array([len(columns)]), columns, np.array([count]))
    scorer = scorer_for(fit(table), table.shape)
    expected, score = (float(each[0]) for each in scorer.score(itemset))
    return ItemsetScore(count, expected, expected / table.shape[0], score)


def score_tile(
    data: Any, items: Iterable[Hashable], rows: Iterable[Hashable] | None = None
) -> TileScore:
    """The MaxEnt probability that some rows hold all of some items.

    Parameters
    ----------
    data : Dataset, array, sparse array or DataFrame
        A table. A cell is present if it is not zero.
    items : iterable
        Labels of columns.
    rows : iterable, optional
        Labels of rows. By default, the rows that hold all the items.

    Returns
    -------
    TileScore
        With the fields `probability`, `bits` and `filled`.

    Examples
    --------
    >>> import nullsig
    >>> round(nullsig.score_tile([[1, 1, 0, 0], [0, 0, 1, 1]] * 10, [0, 1]).bits)
    20
    """
    table = binary_table(data, None)
    columns = _positions("item", items, table.column_labels)
    holding = rows_holding(table.matrix.tocsc(), columns.tolist())
    named = holding if rows is None else _positions("row", rows, table.row_labels)
    if not len(named):
        raise InputError("No row holds all these items, so name the tile's `rows`.")
    with np.errstate(divide="ignore"):
        bits = abs(float(np.log2(fit(table).mean(named[:, None], columns)).sum()))
    return TileScore(math.exp2(-bits), bits, bool(np.isin(named, holding).all()))


def binary_table(data: Any, domain: str | None) -> Dataset:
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
