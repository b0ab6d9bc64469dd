"""How much of the weight stays within groups: those that a search finds, or the user's own."""

import random
import threading
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nullsig.data.cells import Cells
from nullsig.errors import ConfigError
from nullsig.registry import Setting
from nullsig.statistics.weighted_networks import arcs_of

LEIDEN_PASSES = 3
_igraph_generator = threading.Lock()
"""igraph has one source of random numbers for the whole process."""


class Modularity:
    """Every matrix gets the same search with the same random numbers, so the test stays exact.

    A table's cells are arcs from its rows to its columns, whose directed modularity is Barber's.
    The search ignores directions, since igraph 1.0's directed one finds far worse groups.
    """

    def __init__(self, setting: Setting) -> None:
        self.kind, self.resolved_options = setting.model.kind, dict[str, Any]()

    def __call__(self, cells: Cells) -> float:
        import igraph

        arcs, first_column = cells.to_csr().tocoo(), 0 if self.kind.network else cells.n_rows
        once = (arcs.row <= arcs.col) | (not self.kind.undirected)
        if not once.any():
            return 0.0
        ends = zip(arcs.row[once].tolist(), (arcs.col[once] + first_column).tolist(), strict=True)
        graph = igraph.Graph(first_column + cells.n_columns, ends, not self.kind.undirected)
        weights = (arcs.data[once] / arcs.data.max()).tolist()
        with _igraph_generator:
            igraph.set_random_number_generator(random.Random(0))
            try:
                found = graph.as_undirected("each").community_leiden(
                    "modularity", weights, n_iterations=LEIDEN_PASSES
                )
            finally:
                igraph.set_random_number_generator(random)
        return round(graph.modularity(found.membership, weights), 13) + 0.0


class Homophily:
    """A part for each attribute: 1 if links join only like nodes, and about 0 if it plays no part.

    It is Newman's assortativity of the levels. Numbers with decimals are correlated instead. Links
    count by their weight, and not at all if an end has no value.
    """

    def __init__(self, setting: Setting) -> None:
        self.resolved_options: dict[str, Any] = {}
        coded = {name: _coded(values) for name, values in setting.attributes.items()}
        self.columns = {
            f"column {name}" if name.isdecimal() else name: own
            for name, own in coded.items()
            if own is not None
        }
        if not self.columns:
            raise ConfigError(
                "statistics: homophily needs `attributes`, a table with a line for each node and a "
                "column that puts the nodes in groups."
            )

    def __call__(self, cells: Cells) -> dict[str, float]:
        sources, targets, weights = arcs_of(cells)
        found = {}
        for name, (has_value, values) in self.columns.items():
            kept = has_value[sources] & has_value[targets]
            measure = _correlation if values.dtype.kind == "f" else _agreement
            shares = weights[kept] / weights[kept].sum()
            excess, most = measure(values[sources[kept]], values[targets[kept]], shares)
            found[name] = float(excess / most) if most > 1e-12 else 0.0
        return found


def _coded(values: list[Any]) -> tuple[NDArray, NDArray] | None:
    """Which nodes have a value, and each one's level or standard score. None for labels."""
    has_value = np.array([value is not None for value in values])
    levels, codes = np.unique([str(value).strip() for value in values], return_inverse=True)
    n_levels = len(levels) - (not has_value.all())
    with suppress(TypeError, ValueError):
        numbers = np.array([0 if value is None else float(value) for value in values])
        if n_levels > 1 and np.isfinite(numbers).all() and (numbers % 1).any():
            return has_value, (numbers - numbers[has_value].mean()) / numbers[has_value].std()
    return (has_value, codes) if 1 < n_levels < has_value.sum() else None


def _agreement(a: NDArray, b: NDArray, shares: NDArray) -> tuple[float, float]:
    n_levels = max(a.max(initial=0), b.max(initial=0)) + 1
    by_chance = np.sum(np.bincount(a, shares, n_levels) * np.bincount(b, shares, n_levels))
    return shares[a == b].sum() - by_chance, 1 - by_chance


def _correlation(a: NDArray, b: NDArray, shares: NDArray) -> tuple[float, float]:
    a, b = a - np.sum(shares * a), b - np.sum(shares * b)
    return np.sum(shares * a * b), np.sqrt(np.sum(shares * a**2) * np.sum(shares * b**2))
