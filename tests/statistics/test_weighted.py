"""The statistics of weights, against SciPy, NetworkX, naive twins and R's answers."""

from itertools import combinations, product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import nullsig
from nullsig.statistics import weighted_tables


def observed(data, statistic, **keys):
    rows = nullsig.significance(data, statistic, "over_links", samples=1, **keys)
    return (
        rows.observed.item() if len(rows) == 1 else dict(zip(rows.part, rows.observed, strict=True))
    )


def counts(seed, shape, density):
    rng = np.random.default_rng(seed)
    return rng.geometric(0.3, shape) * (rng.random(shape) < density)


def graph_of(seed, directed):
    graph, rng = nx.gnp_random_graph(25, 0.25, seed, directed), np.random.default_rng(seed)
    nx.set_edge_attributes(graph, {edge: rng.lognormal() for edge in graph.edges}, "weight")
    return graph


def mean_squared_correlation(table):
    table = table[:, np.ptp(table, axis=0) > 0]
    return np.mean(stats.spearmanr(table).statistic[np.triu_indices(table.shape[1], 1)] ** 2)


@pytest.mark.parametrize("dense_step", [0, 10**9])
@pytest.mark.parametrize(("shape", "density"), [((9, 40), 0.3), ((90, 60), 0.03), ((30, 6), 1)])
def test_covariation_is_scipys(monkeypatch, shape, density, dense_step):
    monkeypatch.setattr(weighted_tables, "STEPS_PER_DENSE_STEP", dense_step)
    table = counts(1, shape, density)
    filled = table[table.any(axis=1)]
    expected = mean_squared_correlation(filled / filled.sum(axis=1, keepdims=True))
    for scale in (1, 0.01):
        assert observed(table * scale, "covariation") == pytest.approx(expected, rel=1e-9)
    signed = table * np.random.default_rng(1).choice([-1, 1], shape)
    expected = mean_squared_correlation(signed)
    assert observed(signed, "covariation", domain="signed") == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("density", [0.1, 0.5, 0.9])
def test_wnodf_is_its_definition(density):
    table, scores = counts(2, (14, 9), density), []
    for pair in (*combinations(table, 2), *combinations(table.T, 2)):
        emptier, fuller = sorted(pair, key=np.count_nonzero)
        counts_at_all = 0 < np.count_nonzero(emptier) < np.count_nonzero(fuller)
        scores.append(np.mean((fuller > emptier)[emptier > 0]) if counts_at_all else 0)
    assert observed(table, "wnodf") == pytest.approx(100 * np.mean(scores))


@pytest.mark.parametrize(
    ("file", "wnodf", "h2", "real_h2"),
    [
        ("Safariland.csv", 11.606373816, 0.85373072, 0.8579643),
        ("mite.csv", 35.51125764, 0.263774, 0.2706648),
        ("wild/Polidori_2025_bom.csv", 31.40957822, 0.21777703, 0.2771301),
    ],
)
def test_wnodf_and_h2_are_those_of_vegan_and_bipartite(real_data, file, wnodf, h2, real_h2):
    assert observed(real_data / file, "wnodf") == pytest.approx(wnodf, abs=1e-7)
    assert observed(real_data / file, "h2") == pytest.approx(h2, abs=1e-5)
    assert observed(real_data / file, "h2", domain="real") == pytest.approx(real_h2, abs=1e-7)


def test_h2_runs_from_independence_to_full_specialisation():
    assert observed(np.outer([1, 2, 4], [2, 3, 5]), "h2") == pytest.approx(0, abs=1e-12)
    assert observed(np.diag([9, 4, 2]), "h2") == 1


@pytest.mark.parametrize("directed", [False, True])
def test_weighted_clustering_is_networkxs(directed):
    graph = graph_of(3, directed)
    expected = nx.average_clustering(graph, weight="weight")
    assert observed(graph, "weighted_clustering") == pytest.approx(expected)


def test_the_binary_rich_club_is_networkxs():
    graph = nx.barabasi_albert_graph(80, 3, seed=1)
    rows = nullsig.significance(graph, "rich_club", samples=1)
    expected = nx.rich_club_coefficient(graph, normalized=False)
    assert dict(zip(map(int, rows.part), rows.observed, strict=True)) == pytest.approx(expected)


@pytest.mark.parametrize("directed", [False, True])
def test_the_weighted_rich_club_is_opsahls(directed):
    graph = graph_of(4, directed)
    weights = sorted(nx.get_edge_attributes(graph, "weight").values(), reverse=True)
    for k, found in observed(graph, "rich_club").items():
        club = graph.subgraph(node for node, degree in graph.degree if degree > int(k))
        assert len(club) > 1
        assert found == pytest.approx(club.size("weight") / (sum(weights[: club.size()]) or 1))


def test_modularity_is_near_the_best_and_the_same_each_time():
    karate = nx.karate_club_graph()
    found = [nullsig.significance(karate, "modularity", samples=19, domain="binary") for _ in "ab"]
    assert found[0].observed.item() == pytest.approx(0.4198, abs=0.001)
    pd.testing.assert_frame_equal(*found)


def test_a_tables_modularity_is_barbers_best():
    table = np.array([[5, 4, 0, 1], [3, 6, 1, 0], [0, 1, 7, 2], [1, 0, 2, 6]])
    gains = table / table.sum() - np.outer(table.sum(1), table.sum(0)) / table.sum() ** 2
    splits = np.array(list(product(range(3), repeat=8)))
    best = ((splits[:, :4, None] == splits[:, None, 4:]) * gains).sum(axis=(1, 2)).max()
    assert observed(table, "modularity") == pytest.approx(best)


def test_homophily_is_networkxs_assortativity():
    graph = nx.Graph(nx.karate_club_graph().edges)
    columns = {"side": [node % 3 for node in graph], "age": [node / 4 for node in graph]}
    attributes = pd.DataFrame(columns | {"name": [f"n{node}" for node in graph]}, list(graph))
    rows = nullsig.significance(graph, "homophily", attributes=attributes, samples=1)
    nx.set_node_attributes(graph, attributes.to_dict("index"))
    assert dict(zip(rows.part, rows.observed, strict=True)) == {
        "side": pytest.approx(nx.attribute_assortativity_coefficient(graph, "side")),
        "age": pytest.approx(nx.numeric_assortativity_coefficient(graph, "age")),
    }


def test_a_statistic_can_say_that_only_its_upper_tail_counts():
    def corner(matrix):
        return matrix[:5, :5].sum()

    table = np.random.default_rng(5).poisson(np.kron([[1, 9], [9, 1]], np.ones((5, 5))))
    assert nullsig.significance(table, corner, samples=99).verdict.item() == "lower"
    corner.upper_tail_only = True
    low, high = (nullsig.significance(x, corner, samples=99).iloc[0] for x in (table, table[::-1]))
    assert (low.p_value, low.verdict) == (1, "not significant")
    assert (high.p_value, high.verdict) == (0.01, "higher")


def test_weak_modules_in_a_full_table_are_found():
    is_within = (np.arange(40) // 20)[:, None] == np.arange(30) // 15
    table = np.random.default_rng(1).poisson(np.where(is_within, 4.5, 3))
    gains = table / table.sum() - np.outer(table.sum(1), table.sum(0)) / table.sum() ** 2
    assert observed(table, "modularity") >= gains[is_within].sum() - 1e-9 > 0.1
