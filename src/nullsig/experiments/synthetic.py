"""Datasets that follow a null exactly, drawn by NumPy alone and by no sampler under test.

Cells that are independent, with a natural parameter that is a row's effect plus a column's, are
uniform over the matrices with their totals. Poisson cells are instead shuffled counts. A `strength`
above 1 plants a pattern: rows and columns fall in groups, and it multiplies the odds, or the means,
of the cells whose row and column are in the same one.
"""

from collections.abc import Callable
from functools import reduce
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import NDArray

from nullsig.data.cells import Kind

BASKETS, COUNT_TABLE, LINKED_NODES, WEIGHTED_NODES = (200, 12), (12, 9), 30, 10
SPECIES_TABLE, SPARSE_NODES, GROUPS = (30, 18), 150, 3
KNOWN_ITEMS, KNOWN_ODDS, KNOWN_NODES = [4, 6, 8], 6, list(range(0, 16, 2))
LARGE_BASKETS, LARGE_NODES = (2000, 150), 600
RECORDS, LEVELS = 200, {"a": 2, "b": 3, "c": 2, "d": 2}


def draw_matrix(
    kind: Kind, rng: Generator, strength: float, shifts: NDArray | float = 0
) -> NDArray:
    """`shifts` move the cells' natural parameters."""
    if kind.domain == "binary":
        odds = np.exp(_effects(kind, (-1.0, 0.2), (-1.8, -0.2)) + 2 * shifts)
        odds *= _blocks(odds.shape, strength)
        cells = rng.random(odds.shape) < odds / (1 + odds)
    else:
        rates = _effects(kind, (0.1, 0.5), (0.1, 0.5)) + shifts
        means = 1 / (np.expm1(rates) if kind.domain == "integer" else rates)
        means *= _blocks(rates.shape, strength)
        is_real = kind.domain == "real"
        cells = rng.exponential(means) if is_real else rng.geometric(1 / (1 + means)) - 1
    return _as_kind(cells, kind)


def draw_with_zeros(
    kind: Kind, rng: Generator, strength: float, shifts: NDArray | float = 0
) -> NDArray:
    """From the enhanced configuration model, which has a second pair of effects for the zeros."""
    shape, is_real = (LINKED_NODES,) * 2 if kind.network else SPECIES_TABLE, kind.domain == "real"
    rates = _effects(kind, (0.05, 0.4), (0.05, 0.4), shape) + shifts / 4
    means = 1 / rates if is_real else 1 / -np.expm1(-rates)
    odds = np.exp(_effects(kind, (-1.2, -0.6), (-0.6, -1.6), shape) + shifts) * means
    odds, means = odds * _blocks(shape, strength), means * _blocks(shape, strength)
    weights = rng.exponential(means) if is_real else rng.geometric(1 / means)
    return _as_kind(weights * (rng.random(shape) < odds / (1 + odds)), kind)


def draw_in_any_order(null: str, kind: Kind, rng: Generator, strength: float) -> NDArray:
    """Long-tailed values, alike within each column or row, or over all the non-zero cells."""
    shape = (LINKED_NODES,) * 2 if kind.network else SPECIES_TABLE
    effects = np.exp(np.indices(shape)[int(null == "within_columns")] / 10)
    if kind.signed:
        return effects * (rng.standard_t(3, shape) + np.log(_blocks(shape, strength)))
    weights = rng.lognormal(0, 1, shape) * _blocks(shape, strength)
    odds = effects / 2 * (1 if null == "over_links" else _blocks(shape, strength))
    is_filled = rng.random(shape) < odds / (1 + odds)
    return _as_kind(weights * is_filled * (1 if null == "over_links" else effects), kind)


def draw_sparse_counts(kind: Kind, rng: Generator, strength: float) -> NDArray:
    """With two heavy lines on each side. The swap chain has moves for such data alone."""
    weights = np.minimum(1.2 * np.arange(1, SPARSE_NODES + 1) ** -0.7, 0.98)
    rates = -np.log(np.outer(weights, weights))
    means = _blocks(rates.shape, strength) / np.expm1(rates)
    return _as_kind(rng.geometric(1 / (1 + means)) - 1, kind)


def draw_large(kind: Kind, rng: Generator, strength: float) -> NDArray:
    """Sparse and binary, with hubs. Only such data gets switches and short runs."""
    shape = (LARGE_NODES,) * 2 if kind.network else LARGE_BASKETS
    odds = np.outer(*(((np.arange(n) + 0.5) / n) ** -0.4 for n in shape)) * _blocks(shape, strength)
    odds *= 0.05 / odds.mean()
    return _as_kind(rng.random(shape) < odds / (1 + odds), kind)


def draw_single_counts(rng: Generator, strength: float, shifts: NDArray | float = 0) -> NDArray:
    means = np.exp(_effects(Kind("integer"), (0.4, -0.4), (0.6, -0.4)) + shifts)
    return rng.poisson(means * _blocks(means.shape, strength))


def draw_constrained(
    key: str,
    kind: Kind,
    draw: Callable[[NDArray | float], NDArray],
    rng: Generator,
    shape: Any = None,
) -> tuple[NDArray, Any]:
    """A matrix with just the structure that this key grants, and the key's value."""
    rows, columns = np.indices(shape or _shape(kind))
    if key == "strata":
        strata = rows[:, 0] % 2
        return draw((rows % 2 == columns % 2) - (0 if kind.weighted else 0.8)), strata
    cells = draw(0)
    if key == "missing":
        is_missing = ((rows % 4 == 0) & (columns % 4 == 1)) | ((rows % 4 == 1) & (columns % 4 == 0))
        return np.where(is_missing, 0, cells), is_missing
    if kind.network:
        cells[np.ix_(KNOWN_NODES, KNOWN_NODES)] = 1
        return _as_kind(cells, kind), [KNOWN_NODES]
    # Redrawing most rows that lack the itemset multiplies the odds of those that hold it.
    is_open = np.ones(len(cells), bool)
    while is_open.any():
        cells[is_open] = draw(0)[is_open]
        is_open &= ~cells[:, KNOWN_ITEMS].all(axis=1) & (rng.random(len(cells)) > 1 / KNOWN_ODDS)
    return cells, [KNOWN_ITEMS]


def draw_records(terms: list[str], rng: Generator, strength: float) -> pd.DataFrame:
    """From a model with terms such as `ab`. `strength` is the odds ratio of `a` and `c`."""
    cells = pd.DataFrame(product(*map(range, LEVELS.values())), columns=list(LEVELS))
    factors = [np.where(cells[term[0]] == cells[term[1]], 2.0, 1.0) for term in terms]
    factors += [np.where(cells.a == cells.c, strength**0.5, 1), 0.7 ** cells.sum(axis=1)]
    weights = reduce(np.multiply, factors)
    drawn = rng.choice(len(cells), RECORDS, p=weights / weights.sum())
    return cells.iloc[drawn].reset_index(drop=True).astype("category")


def draw_small_strata(rng: Generator, strength: float) -> pd.DataFrame:
    """Both variables depend on the stratum. Within each, `strength` is their odds ratio."""
    stratum = rng.integers(RECORDS // 5, size=RECORDS)
    odds = np.exp(rng.normal(size=RECORDS // 5))[stratum]
    a = rng.random(RECORDS) < odds / (1 + odds)
    odds *= strength ** (a - 0.5)
    b = rng.random(RECORDS) < odds / (1 + odds)
    return pd.DataFrame({"a": a, "b": b, "stratum": stratum}).astype("category")


def _as_kind(cells: NDArray, kind: Kind) -> NDArray:
    cells = cells.astype(np.float64)
    if kind.no_diagonal:
        np.fill_diagonal(cells, 0)
    return np.triu(cells) + np.triu(cells, 1).T if kind.undirected else cells


def _shape(kind: Kind) -> tuple[int, ...]:
    if kind.network:
        return (WEIGHTED_NODES if kind.weighted else LINKED_NODES,) * 2
    return COUNT_TABLE if kind.weighted else BASKETS


def _effects(
    kind: Kind, rows: tuple[float, float], columns: tuple[float, float], shape: Any = None
) -> NDArray:
    shape = shape or _shape(kind)
    effects = np.add.outer(np.linspace(*rows, shape[0]), np.linspace(*columns, shape[1]))
    return (effects + effects.T) / 2 if kind.undirected else effects


def _blocks(shape: tuple[int, ...], strength: float) -> NDArray:
    rows, columns = np.indices(shape) % GROUPS
    return np.where(rows == columns, strength, 1.0)
