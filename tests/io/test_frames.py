"""Data in memory gets the reading, and the questions, that a file gets."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import nullsig
from nullsig.errors import InputError
from nullsig.io.memory import as_dataset

BASKETS = [
    list(np.random.default_rng(row).choice(list("abcdefghijkl"), 3, False)) for row in range(30)
]
LONG = pd.DataFrame(
    [(f"i{row}", item) for row, items in enumerate(BASKETS) for item in items],
    columns=["InvoiceNo", "Description"],
)
WIDE = pd.DataFrame(np.random.default_rng(1).poisson(3, (6, 5)), list("uvwxyz"), list("abcde"))


@pytest.mark.parametrize(
    ("frame", "keys"),
    [
        (
            LONG,
            {"row_column": "InvoiceNo", "item_column": "Description", "where": "Description != a"},
        ),
        (LONG, {"network": "directed", "source_column": 1, "target_column": 2, "header": True}),
        (WIDE, {"transpose": True, "ignore_rows": "u"}),
        (WIDE > 2, {}),
        (pd.DataFrame({"id": range(30), "items": BASKETS}), {"item_separator": ","}),
    ],
)
def test_a_frame_is_read_as_its_file(tmp_path, frame, keys):
    frame = frame.map(lambda cell: list(map(str, cell)) if isinstance(cell, list) else cell)
    frame.to_csv(tmp_path / "data.csv", index=not isinstance(frame.index, pd.RangeIndex))
    ours, file = nullsig.read(frame, **keys), nullsig.read(tmp_path / "data.csv", **keys)
    assert (ours.row_labels, ours.column_labels) == (file.row_labels, file.column_labels)
    assert ours.matrix.nnz > 10
    assert (ours.matrix != file.matrix).nnz == 0


@pytest.mark.parametrize(
    ("frame", "hint"),
    [
        (LONG, "--row-column"),
        (pd.DataFrame(BASKETS), "--format baskets"),
        (pd.DataFrame({"source": [1, 2], "target": [2, 3]}), "--network directed"),
        (WIDE.assign(effort=900), "--ignore-columns effort"),
    ],
)
def test_a_frame_that_could_be_something_else_is_asked_about(frame, hint):
    with pytest.raises(InputError, match=hint):
        nullsig.find_patterns(frame)


def test_a_frames_margins_are_dropped():
    with pytest.warns(UserWarning, match="the sum of the others"):
        assert as_dataset(WIDE.assign(All=WIDE.sum(axis=1))).shape == WIDE.shape


@pytest.mark.parametrize("form", [list, lambda rows: list(map(set, rows)), pd.Series])
def test_every_call_takes_baskets(form):
    keys = {"row_column": "InvoiceNo", "item_column": "Description"}
    expected = nullsig.count_closed(nullsig.read(LONG, **keys), min_count=2).tolist()
    assert nullsig.count_closed(form(BASKETS), min_count=2).tolist() == expected
    assert nullsig.fit(form(BASKETS)).shape == (30, 12)


def test_a_bipartite_graph_is_a_table(tmp_path):
    graph = nx.davis_southern_women_graph()
    assert (as_dataset(graph).shape, as_dataset(graph).nonzeros) == ((18, 14), 89)
    assert as_dataset(graph, network="undirected").shape == (32, 32)
    graph.graph.clear()
    nx.write_graphml(graph, tmp_path / "davis.graphml")
    assert nullsig.read(tmp_path / "davis.graphml").shape == (18, 14)


@pytest.mark.parametrize(
    "index",
    [
        pd.Index([4, 8, 6, 12, 3, 5], name="cyl"),
        pd.MultiIndex.from_product([["n", "s"], [1, 2, 3]], names=["site", "year"]),
        pd.period_range("2020", periods=6, freq="Y"),
    ],
)
def test_an_index_is_never_cells(index):
    assert nullsig.read(WIDE.set_axis(index)).matrix.toarray().tolist() == WIDE.to_numpy().tolist()


def test_cut_and_coded_categories_are_levels():
    frame = pd.DataFrame({"text": list("xyxyxy"), "cut": pd.cut(range(6), 2)})
    assert as_dataset(frame).shape == (6, 4)
    assert nullsig.read(WIDE.reset_index(drop=True).astype("category")).format == "categorical"
