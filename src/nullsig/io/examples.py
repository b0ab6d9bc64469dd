"""Datasets that need no file."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from nullsig.io.frame import frame_reading
from nullsig.io.networkx_graph import graph_reading
from nullsig.io.reading import Reading

N_BASKETS, N_ITEMS = 600, 40
PLANTED_ITEMS, PLANTED_BASKETS = [9, 15, 21, 27, 33], 45


def southern_women() -> Reading:
    import networkx

    graph = networkx.davis_southern_women_graph()
    women, events = graph.graph["top"], graph.graph["bottom"]
    matrix = networkx.bipartite.biadjacency_matrix(graph, women, events, dtype=np.int64)
    note = (
        "Which of 18 women came to which of 14 social events (Davis, Gardner and Gardner, "
        "Deep South, 1941), as NetworkX ships it."
    )
    return Reading("matrix", csr_array(matrix), women, events, [note])


def karate_club() -> Reading:
    import networkx

    note = "Friendships in a karate club (Zachary, 1977), as NetworkX ships them, without weights."
    graph = networkx.karate_club_graph()
    networkx.set_edge_attributes(graph, 1, "weight")
    return replace(graph_reading(graph), notes=[note])


def car_engines() -> Reading:
    from mlxtend.data import autompg_data

    cars = autompg_data()[0]
    years, rows = np.unique(cars[:, 5], return_inverse=True)
    engines, columns = np.unique(cars[:, 0], return_inverse=True)
    note = "Car models by year and engine, from the UCI Auto MPG data as mlxtend ships it."
    return Reading(
        "matrix",
        csr_array((np.ones(len(cars), np.int64), (rows, columns))),
        [f"19{year:.0f}" for year in years],
        [f"{engine:.0f} cylinders" for engine in engines],
        [note],
    )


def car_types() -> Reading:
    import pandas as pd
    from mlxtend.data import autompg_data

    cars, miles_per_gallon = autompg_data()
    records = {
        "origin": np.array(["America", "Europe", "Japan"])[cars[:, 6].astype(int) - 1],
        "cylinders": np.where(cars[:, 0] > 4, "5 or more", "up to 4"),
        "weight": np.where(cars[:, 3] > 2800, "heavy", "light"),
        "economy": np.where(miles_per_gallon > 23, "thrifty", "thirsty"),
        "period": np.where(cars[:, 5] > 76, "1977-82", "1970-76"),
    }
    note = "The UCI Auto MPG data as mlxtend ships it, cut at 2,800 pounds and 23 miles a gallon."
    return replace(frame_reading(pd.DataFrame(records)), notes=[note])


def random_baskets() -> Reading:
    note = "Generated: baskets differ in size and items in popularity, and nothing else."
    return _as_baskets(_independent_cells(), note)


def planted_baskets() -> Reading:
    cells = _independent_cells()
    cells[:PLANTED_BASKETS, PLANTED_ITEMS] = True
    items = ", ".join(_item_name(item) for item in PLANTED_ITEMS)
    return _as_baskets(
        cells, f"Generated: random baskets, with {items} added to {PLANTED_BASKETS}."
    )


def _independent_cells() -> NDArray[np.bool_]:
    """Odds that are a row's factor times a column's, so that given the totals all is chance."""
    # NumPy promises that PCG64's raw words never change, which it does not for Generator methods.
    uniform = np.random.PCG64(1).random_raw((N_BASKETS, N_ITEMS)) / 2.0**64
    odds = np.outer(np.resize([0.5, 0.8, 1.2, 2.0], N_BASKETS), 2 / np.arange(2, N_ITEMS + 2))
    return uniform < odds / (1 + odds)


def _item_name(item: int) -> str:
    return f"item{item + 1:02}"


def _as_baskets(cells: NDArray[np.bool_], note: str) -> Reading:
    items = [_item_name(item) for item in range(N_ITEMS)]
    return Reading("baskets", csr_array(cells.astype(np.int64)), None, items, [note])


EXAMPLES: dict[str, Callable[[], Reading]] = {
    example.__name__: example
    for example in (
        southern_women,
        planted_baskets,
        random_baskets,
        karate_club,
        car_engines,
        car_types,
    )
}
