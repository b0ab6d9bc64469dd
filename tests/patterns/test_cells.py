"""The cells that are heavier than expected."""

import networkx as nx
import numba
import numpy as np
import pytest
from scipy import integrate, stats

import nullsig
from nullsig.analysis.steps import Analysis
from nullsig.config.options import AnalysisOptions
from nullsig.data.cells import Kind
from nullsig.experiments.synthetic import draw_with_zeros
from nullsig.io.memory import as_dataset
from nullsig.patterns import cell_scores
from nullsig.patterns.cells import LEVELS
from tests.pipeline.runs import read_table

log_tail = numba.njit(cell_scores._log_tail.py_func)


def network_with(weight, directed=False):
    graph, rng = nx.gnp_random_graph(50, 0.3, 1, directed), np.random.default_rng(1)
    nx.set_edge_attributes(graph, {edge: 1 + rng.poisson(2) for edge in graph.edges}, "weight")
    graph.add_edge(7, 31, weight=weight)
    return nx.relabel_nodes(graph, {7: "=a<b>"})


@pytest.mark.parametrize("weight", [60, 10**6, 70.5])
@pytest.mark.parametrize("directed", [False, True])
def test_a_planted_link_is_first_however_heavy(weight, directed):
    graph = network_with(weight, directed)
    cells = nullsig.analyse(graph, statistics="weighted_clustering", samples=39).cells
    assert (cells.row[0], cells.column[0], cells.observed[0]) == ("=a<b>", 31, weight)
    assert len(cells) == graph.size()
    assert cells.p_adjusted[1] > 0.05


def test_the_backbone_is_written_and_drawn(tmp_path):
    folder = nullsig.analyse(network_with(10**4), samples=99).write(tmp_path)
    assert read_table(folder / "backbone.tsv").to_numpy().tolist() == [["'=a<b>", 31, 10**4]]
    assert list(read_table(folder / "cells.tsv")) == [
        *("row", "column", "observed", "expected", "log10_p", "p_adjusted", "q_value")
    ]
    page = (folder / "report.html").read_text("utf-8")
    assert "=a&lt;b&gt;" in page
    assert "<b>" not in page
    assert (folder / "figures/backbone.svg").exists()
    assert f"had {network_with(1).size()} links on average" in " ".join(page.split())


@pytest.mark.parametrize("null", ["swap_fill", "swap", "shuffle"])
def test_a_planted_cell_is_first_under_each_null_that_draws_weights(tmp_path, null):
    table = np.random.default_rng(2).poisson(4, (30, 24))
    table[3, 5] = 150
    result = nullsig.analyse(table, nulls=null, samples=39, strata=np.arange(30) % 2)
    assert result.cells.loc[0, ["row", "column", "p_adjusted"]].tolist() == [3, 5, 1 / 40]
    assert (result.write(tmp_path) / "figures/cells.svg").exists()


def test_both_adjustments_are_those_of_the_samples_scores():
    rng = np.random.default_rng(3)
    data = as_dataset(draw_with_zeros(Kind("real"), rng, 1) ** 1.5)
    keys = {"samples": 60, "nulls": ["swap_fill"]}
    ((null, *_, (accumulator, _), _),) = Analysis(data, AnalysisOptions(**keys)).null_samples
    pool = [data.cells, *map(null.draw, range(60))]
    scores = np.array(
        [accumulator.scorer.scores(m.row_of_cell(), m.indices, m.values) for m in pool]
    )
    cells = nullsig.analyse(data, **keys).cells
    found = (scores[..., None] <= -LEVELS).sum(axis=1)
    rates = found.mean(axis=0) / np.maximum(found[0], 1)
    for line in cells.head(25).itertuples():
        assert line.p_adjusted == pytest.approx(np.mean(scores.min(axis=1) <= line.log10_p))
        assert line.q_value == pytest.approx(rates[-line.log10_p >= LEVELS].min(initial=1))
    assert cells.q_value[0] < cells.q_value[24]


def test_false_discovery_control_keeps_more_links():
    graph = network_with(3)
    for edge in list(graph.edges)[::18]:
        graph.edges[edge]["weight"] = 25
    strict, wide = (nullsig.analyse(graph, samples=99, control=each) for each in ("fwer", "fdr"))
    assert len(strict.backbone) == (strict.cells.p_adjusted <= 0.05).sum() < len(wide.backbone)
    assert len(wide.backbone) == (wide.cells.q_value <= 0.05).sum()


@pytest.mark.parametrize(
    ("slope", "a", "shape_a", "b", "shape_b"),
    [(1, 50, 50, 80, 80), (0.5, 10, 1, 10, 1), (1, 1000, 12, 1001, 9), (-1, 9, 3, 900, 40)],
)
def test_the_tail_is_near_its_integral(slope, a, shape_a, b, shape_b):
    grid = np.linspace(0, a, 200_001)[:-1]
    logs = slope * grid + (shape_a - 1) * np.log(a - grid) + (shape_b - 1) * np.log(b - grid)
    tails = integrate.cumulative_trapezoid(np.exp(logs - logs.max())[::-1], initial=0)[::-1]
    for tail in (0.9, 0.3, 0.01, 0.001):
        x = grid[np.argmax(tails <= tail * tails[0])]
        found = log_tail(*map(float, (x, slope, a, shape_a, b, shape_b)))
        assert np.exp(found) == pytest.approx(tail, rel=0.35)


def test_under_shuffle_the_tail_is_near_fishers():
    table = np.array([[30, 8, 12], [10, 25, 14], [9, 11, 40]])
    for line in nullsig.analyse(table, nulls="shuffle", samples=1).cells.itertuples():
        sums = table.sum(), table[line.row].sum(), table[:, line.column].sum()
        assert line.expected == pytest.approx(stats.hypergeom(*sums).mean())
        exact = stats.hypergeom(*sums).logsf(line.observed - 1) / np.log(10)
        assert line.log10_p == pytest.approx(exact, abs=0.1)
