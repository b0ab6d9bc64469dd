import tracemalloc
from functools import partial

import igraph
import networkx as nx
import numpy as np
import pytest
from scipy import sparse

import nullsig
from nullsig._jit.rng import named_stream
from nullsig.config.options import SamplingOptions
from nullsig.data.cells import Kind
from nullsig.errors import BudgetError, ConfigError
from nullsig.io.memory import as_dataset
from nullsig.nulls.swap.chains import chain_from, chain_within
from nullsig.nulls.swap.null import SwapNull
from nullsig.nulls.swap.rounds import choose_rounds, concentrated_start, lengthened_for
from tests.oracles.states import margins

FEED_FORWARD_LOOP = "030T"


def rounds_for(data):
    return choose_rounds(nullsig.fit(data), as_dataset(data).constraints)


def swap_null(matrix, **kind):
    data = as_dataset(np.array(matrix), **kind)
    return SwapNull("swap", data, nullsig.fit(data), SamplingOptions())


def graphs(data, n):
    for sample in nullsig.swap_samples(data, n):
        arcs = np.transpose(sample.nonzero()).tolist()
        yield igraph.Graph(sample.shape[0], arcs, directed=True)


@pytest.mark.parametrize("domain", ["binary", "integer", "real"])
@pytest.mark.parametrize("network", [None, "directed", "undirected"])
def test_a_sample_depends_on_its_seed_and_index_alone(domain, network):
    upper = np.triu(np.random.default_rng(1).poisson(0.6, (15, 15)), 1)
    data = as_dataset(upper + upper.T, domain, network)
    few, other = (
        [sample.toarray().tobytes() for sample in nullsig.swap_samples(data, 4, seed=seed)]
        for seed in (1, 2)
    )
    null = SwapNull("swap", data, nullsig.fit(data), SamplingOptions())
    assert [null.draw(index).to_csr().toarray().tobytes() for index in (3, 2, 1, 0)] == few[::-1]
    assert len({*few, *other}) == 8


def test_swap_samples_takes_the_kind_of_a_bare_matrix():
    samples = nullsig.swap_samples(np.eye(3), 40, network="undirected", self_loops=True)
    assert {sample.trace() for sample in samples} == {0, 3}


def test_real_data_gets_no_verdict_if_it_has_a_zero_that_the_margins_leave_free():
    assert swap_null([[0.5, 1], [1, 2]]).exact
    assert swap_null([[0.5, 0, 1], [1, 0, 2]]).exact
    assert swap_null([[0, 0.5, 1], [0.5, 0, 0], [1, 0, 0]], network="undirected").exact
    assert swap_null([[2, 0], [1, 2]]).exact
    refuted = swap_null([[0.5, 0], [1, 2]])
    assert not refuted.exact
    assert "zeros" in refuted.assumes


def test_a_dense_sample_that_is_too_large_is_refused():
    with pytest.raises(BudgetError, match="domain: binary"):
        nullsig.swap_samples(sparse.eye_array(20_000) * 0.5, 1, swap_rounds=1)


def test_memory_for_counts_follows_the_nonzeros():
    """Each leaf weighs enough to reach every other, but the centre leaves them only one edge."""
    n = 20_000
    star = sparse.lil_array((n, n))
    star[0, 1:], star[1, 2] = 10**6, 1
    data = as_dataset(star + star.T, network="undirected")
    chain_from(data.cells, data.kind).run(named_stream(1, "test"), 1)
    tracemalloc.start()
    end = chain_from(data.cells, data.kind).run(named_stream(1, "test"), 5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(end.indices) == 2 * n
    assert peak < 1000 * n


def test_default_rounds_grow_where_few_pairs_of_lines_can_trade():
    staircase = np.tri(200, dtype=int)
    for corner in range(0, 200, 2):
        staircase[corner + 1, corner] = 0
    easy = np.random.default_rng(1).random((200, 200)) < 0.3
    assert rounds_for(easy) == 49
    # Each checkerboard is shuffled once in 200 rounds.
    assert rounds_for(staircase) > 600


@pytest.mark.parametrize(
    "kind",
    [Kind("integer"), Kind("real", "directed", True), Kind("integer", "undirected", True)],
    ids=str,
)
def test_the_concentrated_start_has_the_margins_in_few_cells(kind):
    matrix = np.random.default_rng(1).geometric(0.1, (12, 12))
    matrix[3, 3] = 5000
    matrix = matrix + matrix.T if kind.undirected else matrix
    start = concentrated_start(as_dataset(matrix, *kind).constraints).to_csr()
    np.testing.assert_allclose(margins(start.toarray(), kind), margins(matrix, kind))
    assert start.nnz <= 24


@pytest.mark.parametrize(
    ("file", "keys", "n"),
    [
        ("mite.csv", {}, 100),
        ("Safariland.csv", {}, 400),
        ("lesmis.gml", {}, 100),
        ("WDN_1992.txt", {"network": "directed"}, 30),
    ],
)
def test_the_default_run_forgets_concentrated_data(real_data, file, keys, n):
    def chi2_after(rounds):
        samples = (chain.run(stream, rounds).to_csr().toarray() for _ in range(n))
        return np.array([np.sum((s - expected) ** 2 / np.maximum(expected, 1e-9)) for s in samples])

    data = nullsig.read(real_data / file, **keys)
    expected = np.outer(data.row_sums, data.column_sums / data.row_sums.sum())
    chain, stream = chain_from(data.cells, data.kind), named_stream(1, "test")
    rounds = rounds_for(data)
    default, longer = chi2_after(rounds), chi2_after(4 * rounds + 1)
    assert default.mean() == pytest.approx(longer.mean(), abs=3.3 * longer.std() * np.sqrt(2 / n))


def assert_near(values, mean, deviation, digit):
    """Within 3.5 standard errors of figures that are rounded to this digit."""
    error = 3.5 * deviation / np.sqrt(len(values)) + digit / 2
    assert np.mean(values) == pytest.approx(mean, abs=error)
    assert np.std(values) == pytest.approx(deviation, abs=error)


def test_finches_null_equals_the_long_run_answer(real_data):
    data = nullsig.read(real_data / "finches.csv", transpose=True)
    pairs = np.triu_indices(13, 1)
    tables = (sample.toarray() for sample in nullsig.swap_samples(data, 4000))
    s2bar = [np.mean((table.T @ table)[pairs] ** 2) for table in tables]
    assert np.mean(s2bar) == pytest.approx(50.71, abs=0.03)
    assert np.std(s2bar) == pytest.approx(0.48, abs=0.03)


def test_feed_forward_loops_in_e_coli_equal_those_of_rewiring(real_data):
    file = real_data / "coliInterNoAutoRegVec.txt"
    data = nullsig.read(file, network="directed", transpose=True)
    assert_near([g.triad_census()[FEED_FORWARD_LOOP] for g in graphs(data, 1000)], 7.5, 3.0, 0.1)


def test_triangles_in_the_karate_club_equal_those_of_rewiring(real_data):
    data = nullsig.read(real_data / "karate.mtx")
    counts = [len(g.as_undirected().list_triangles()) for g in graphs(data, 2000)]
    assert_near(counts, 39.4, 4.5, 0.1)


@pytest.mark.parametrize("n", [-1, 2.0, "2", None])
def test_the_number_of_samples_must_be_a_count(n):
    with pytest.raises(ConfigError, match="n must be a whole number"):
        nullsig.swap_samples(np.eye(3), n)


@pytest.mark.parametrize(("self_loops", "too_few"), [(False, 1), (True, 17)])
def test_a_dense_core_has_dissolved_at_the_default_rounds(self_loops, too_few):
    """With self-loops the chain trades, and without them it switches."""
    graph = nx.disjoint_union_all([nx.complete_graph(5)] * 1200 + [nx.complete_graph(100)])

    def core_links(**keys):
        samples = nullsig.swap_samples(graph, 10, self_loops=self_loops, **keys)
        return [each[-100:, -100:].nnz / 2 for each in samples]

    settled = core_links(swap_rounds=301)
    assert np.mean(core_links()) == pytest.approx(np.mean(settled), abs=2 * np.std(settled))
    assert np.mean(core_links(swap_rounds=too_few)) > np.mean(settled) + 10 * np.std(settled)


def test_large_data_from_the_null_gets_the_rounds_of_its_totals():
    graph = nx.barabasi_albert_graph(4000, 2, seed=1)
    for sample in nullsig.swap_samples(graph, 10, swap_rounds=199):
        data = as_dataset(sample, network="undirected")
        assert lengthened_for(data.cells, partial(chain_within, data.constraints), 3) == 3
