import warnings

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.stats import chi2_contingency

import nullsig
from nullsig.io.memory import as_dataset
from nullsig.statistics.networks import assortativity, clustering, reciprocity, triads, triangles
from nullsig.statistics.tables import c_score, chi2, nodf, s2bar
from tests.oracles import matrices

shapes = array_shapes(min_dims=2, max_dims=2, max_side=9)


def unsorted_cells(matrix):
    """Samplers store each row in any order."""
    cells = as_dataset(matrix).cells
    order = np.lexsort((np.random.default_rng(1).random(len(cells.indices)), cells.row_of_cell()))
    values = None if cells.values is None else cells.values[order]
    return cells._replace(indices=cells.indices[order], values=values)


@pytest.mark.parametrize("statistic", [c_score, s2bar, nodf])
@given(table=arrays(bool, shapes, fill=st.nothing()))
def test_table_statistics_equal_their_definitions(statistic, table):
    expected = getattr(matrices, statistic.__name__)(table)
    assert statistic(unsorted_cells(table)) == pytest.approx(expected)


@given(arrays(int, shapes, elements=st.integers(0, 9) | st.integers(0, 10**10)))
def test_chi2_equals_scipys(table):
    filled = table[table.any(axis=1)][:, table.any(axis=0)].astype(float)
    expected = chi2_contingency(filled, correction=False).statistic if filled.size else 0
    assert chi2(unsorted_cells(table)) == pytest.approx(expected, rel=1e-9, abs=1e-6)


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("seed", range(25))
def test_network_statistics_equal_networkxs(seed, directed):
    rng = np.random.default_rng(seed)
    n = rng.integers(1, 25)
    links = rng.random((n, n)) < np.outer(rng.random(n), rng.random(n)) * rng.choice([0.3, 1, 2])
    links = links if directed else links | links.T
    cells = unsorted_cells(links)
    np.fill_diagonal(links, False)  # the statistics ignore self-loops
    arcs = nx.DiGraph(links)
    edges = arcs.to_undirected()
    assert triads(cells) == nx.triadic_census(arcs)
    assert triangles(cells) == sum(nx.triangles(edges).values()) / 3
    assert clustering(cells) == pytest.approx(nx.average_clustering(edges))
    if not links.any():
        assert reciprocity(cells) == assortativity(cells) == 0
        return
    assert reciprocity(cells) == pytest.approx(nx.overall_reciprocity(arcs))
    with warnings.catch_warnings(action="ignore"):
        expected = nx.degree_assortativity_coefficient(arcs if directed else edges)
    assert assortativity(cells) == pytest.approx(np.nan_to_num(expected), abs=1e-9)


@pytest.mark.parametrize(
    ("file", "keys", "statistic", "part", "observed", "mean", "sd", "tail", "p"),
    [
        (
            "finches.csv",
            {"transpose": True},
            "s2bar",
            "total",
            53.115,
            50.71,
            0.48,
            "p_greater",
            4.7e-4,
        ),
        ("sipoo.csv", {}, "c_score", "total", 2.258776, 2.21, None, "p_value", 0.46),
        ("sipoo.csv", {}, "nodf", "total", 57.22028, 58.33, None, "p_value", 0.19),
        ("karate.mtx", {}, "triangles", "total", 45, 39.4, 4.5, "p_greater", 0.125),
        (
            "coliInterNoAutoRegVec.txt",
            {"network": "directed", "transpose": True},
            *("triads", "030T", 40, 7.5, 3.0, "p_greater", 1e-4),
        ),
    ],
)
def test_published_answers(real_data, file, keys, statistic, part, observed, mean, sd, tail, p):
    samples = 9999
    rows = nullsig.significance(nullsig.read(real_data / file, **keys), statistic, samples=samples)
    row = rows.set_index("part").loc[part]
    assert row.observed == pytest.approx(observed, rel=1e-5)
    assert row.null_mean == pytest.approx(mean, abs=0.1 * row.null_sd)
    assert sd is None or row.null_sd == pytest.approx(sd, rel=0.05)
    # The answers have a Monte Carlo error of their own, about as large as ours.
    assert row[tail] == pytest.approx(p, abs=4 * np.sqrt(2 * 2 * p / samples))


@pytest.mark.parametrize("shape", [(40, 200), (200, 40), (129, 128)])
@pytest.mark.parametrize("density", [0.02, 0.5], ids=["lists", "bits"])
def test_pairs_are_counted_alike_on_either_side_and_in_either_form(shape, density):
    table = np.random.default_rng(1).random(shape) < density
    cells = unsorted_cells(table)
    assert s2bar(cells) == pytest.approx(matrices.s2bar(table), rel=1e-12)
    assert c_score(cells) == pytest.approx(matrices.c_score(table), rel=1e-12)
