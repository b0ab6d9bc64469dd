"""What the defaults say about weights with and without a pattern."""

import networkx as nx
import numpy as np
import pytest

import nullsig
from nullsig.io.examples import EXAMPLES

PLAIN = "More structure than"
NOISE = {
    "lognormal cells": lambda rng: rng.lognormal(0, 1.5, (30, 20)) * (rng.random((30, 20)) < 0.4),
    "Poisson counts": lambda rng: rng.poisson(3, (30, 20)),
    "a tall table": lambda rng: rng.lognormal(np.arange(5) / 2, 0.5, (150, 5)),
}


def verdict_on(data, **keys):
    verdict = nullsig.analyse(data, samples=99, comparison_samples=1, **keys).verdict
    return " ".join(verdict.split())


@pytest.mark.slow
@pytest.mark.parametrize("name", NOISE)
def test_noise_seldom_gets_the_plain_verdict(name):
    rng = np.random.default_rng(1)
    assert sum(PLAIN in verdict_on(NOISE[name](rng)) for _ in range(20)) <= 3


def test_weights_that_are_only_more_even_than_the_nulls_are_no_pattern():
    graph, rng = nx.gnp_random_graph(40, 0.25, 1), np.random.default_rng(2)
    nx.set_edge_attributes(graph, {edge: rng.integers(3, 6) for edge in graph.edges}, "weight")
    for data in (graph, rng.poisson(3, (400, 5))):
        assert "but the spread of the weights alone can cause that" in verdict_on(data)


def test_a_cross_table_has_its_classical_association_with_its_assumption():
    found = verdict_on(EXAMPLES["car_engines"]().matrix)
    assert "Rows and columns are associated, if each count is an independent observation" in found


@pytest.mark.parametrize("scale", [1, 10, 0.01])
@pytest.mark.parametrize("file", ["mite.csv", "danube.spe.txt"])
def test_real_communities_have_structure_on_any_scale(real_data, file, scale):
    assert PLAIN in verdict_on(nullsig.read(real_data / file).matrix * scale)


@pytest.mark.parametrize(("file", "low", "high"), [("Safariland.csv", -1, 1), ("mite.csv", 5, 7)])
def test_weighted_nestedness_has_vegans_sign(real_data, file, low, high):
    assert low < nullsig.significance(real_data / file, "wnodf").z.item() < high


def test_les_miserables_has_high_weighted_clustering_and_rewired_copies_do_not():
    graph, verdicts = nx.les_miserables_graph(), []
    weights = list(nx.get_edge_attributes(graph, "weight").values())
    for seed in range(6):
        verdicts.append(nullsig.significance(graph, "weighted_clustering", samples=99).verdict[0])
        graph = nx.double_edge_swap(nx.Graph(graph.edges), 2500, 10**6, seed)
        shuffled = np.random.default_rng(seed).permutation(weights)
        nx.set_edge_attributes(graph, dict(zip(graph.edges, shuffled, strict=True)), "weight")
    assert verdicts == ["higher", *["not significant"] * 5]


@pytest.mark.slow
@pytest.mark.parametrize(
    "file", ["mite.csv", "danube.spe.txt", "lesmis.gml", "us-air97.net.zip", "WDN_1992.txt"]
)
def test_the_chain_mixes_at_the_default_rounds(real_data, file):
    network = "directed" if "WDN" in file else None
    result = nullsig.analyse(real_data / file, network=network, nulls="swap_fill", samples=199)
    assert all(each.mixing.mixed for each in result.summary.comparisons)


def test_poisson_noise_around_uneven_strengths_is_no_plain_finding():
    rng = np.random.default_rng(3)
    for _ in range(5):
        sizes = rng.lognormal(0, 1, 30)
        upper = np.triu(rng.poisson(np.outer(sizes, sizes)), 1)
        assert PLAIN not in verdict_on(
            upper + upper.T, network="undirected", statistics="weighted_clustering"
        )


def test_separate_parts_are_named_and_not_taken_for_nothing():
    blocks = np.kron(np.eye(3), np.ones((15, 6))) * np.random.default_rng(1).lognormal(
        0, 1, (45, 18)
    )
    assert "falls into 3 separate parts" in verdict_on(blocks)
