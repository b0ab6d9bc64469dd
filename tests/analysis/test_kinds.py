"""Which null judges which statistic, for each kind of data."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

import nullsig
from nullsig.errors import ConfigError

COUNTS = np.random.default_rng(1).poisson(2, (6, 5))
KARATE = nx.karate_club_graph()


def deciders(data, statistic=None, **keys):
    rows = nullsig.significance(data, statistic, None, samples=39, **keys)
    return set(rows[rows.verdict != ""][["statistic", "null"]].itertuples(index=False, name=None))


def test_defaults_suit_the_data():
    shape = {(name, "swap") for name in ("triangles", "clustering", "assortativity")}
    assert deciders(COUNTS) == {("covariation", "swap_fill"), ("chi2", "shuffle")}
    assert deciders(COUNTS / 2) == {("covariation", "swap_fill")}
    assert deciders(COUNTS - 2, domain="signed") == {("covariation", "within_columns")}
    assert deciders(KARATE, domain="binary") == shape
    weights = {("weighted_clustering", "swap_fill")}
    assert deciders(KARATE) == deciders(KARATE, domain="real") == shape | weights
    assert deciders(1.5 - 1.5 * np.eye(5), network="undirected") == weights
    assert deciders(KARATE, lambda matrix: matrix.max()) == {("<lambda>()", "swap_fill")}
    assert ("triads", "swap") in deciders(nx.gnm_random_graph(9, 20, seed=1, directed=True))


def test_the_first_exact_null_that_the_user_names_gives_every_verdict():
    found = deciders(COUNTS, nulls=["maxent", "over_links", "shuffle"])
    assert found == {("covariation", "over_links"), ("chi2", "over_links")}


def test_only_nulls_beside_a_verdict_get_fewer_samples():
    def samples(nulls, **keys):
        return nullsig.significance(COUNTS, "chi2", nulls, samples=150, **keys).samples.tolist()

    assert samples(["maxent", "shuffle"]) == [99, 150]
    assert samples(["shuffle", "maxent"], comparison_samples=500) == [150, 150]
    assert samples(["maxent"]) == [150]


def test_swap_gives_no_verdict_on_real_data_with_zeros():
    assert deciders(COUNTS / 2, nulls="swap") == set()
    # A row of zeros is no surprise: its total forces it.
    assert deciders(np.vstack([COUNTS + 0.5, np.zeros(5)]), "chi2", nulls="swap")


def test_topology_is_tested_on_the_binarised_network():
    weighted, binary = (
        nullsig.significance(KARATE, "triangles", ["swap", "maxent"], samples=60, domain=domain)
        for domain in (None, "binary")
    )
    pd.testing.assert_frame_equal(weighted, binary)


def test_weights_and_presence_share_the_error():
    assert deciders(COUNTS, ["chi2", "nodf"]) == {("chi2", "shuffle"), ("nodf", "swap")}
    alone = nullsig.significance(KARATE, "triangles", samples=199).iloc[0]
    both = nullsig.significance(KARATE, ["triangles", "chi2"], samples=199)
    assert both.p_value[0] == alone.p_value
    assert both.p_adjusted[0] > 1.5 * alone.p_adjusted
    assert both.attrs.keys() == {"swap_rounds", "presence_swap_rounds"}


def test_a_statistic_that_the_degrees_fix_has_p_1():
    rows = nullsig.significance(nx.cycle_graph(8), "assortativity", samples=50)
    assert rows.p_value.tolist() == [1]


def test_noise_in_counts_is_flagged_within_alpha():
    rng, runs = np.random.default_rng(2), 200
    means, found = np.outer([1, 2, 4, 8], [0.3, 1, 2]), 0
    for seed in range(runs):
        keys = {"samples": 39, "alpha": 0.2, "seed": seed, "domain": "integer"}
        rows = nullsig.significance(rng.poisson(means), "chi2", "shuffle", **keys)
        found += rows.verdict[0] != "not significant"
    assert binom.ppf(0.002, runs, 0.2) <= found <= binom.ppf(0.998, runs, 0.2)


@pytest.mark.parametrize(
    ("data", "statistic", "null", "message"),
    [
        (COUNTS, "triangles", "swap", "needs a network"),
        (KARATE, "reciprocity", "swap", "needs a directed network"),
        (COUNTS > 1, "nodf", "shuffle", "needs a table of counts"),
        (COUNTS, "nodf", "shuffle", "Add `swap`"),
        (KARATE, "modularity", "within_rows", "a table or a directed network"),
        (COUNTS > 1, "wnodf", "swap", "needs counts or weights"),
        (nx.cycle_graph(5), "homophily", "swap", "needs `attributes`"),
    ],
)
def test_a_misfit_is_refused(data, statistic, null, message):
    with pytest.raises(ConfigError, match=message):
        nullsig.significance(data, statistic, null)


def test_too_few_samples_warn():
    with pytest.warns(UserWarning, match="no p-value can reach"):
        nullsig.significance(COUNTS, samples=9)
