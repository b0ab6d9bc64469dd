from collections import Counter
from itertools import product

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.stats import binomtest, chi2, chisquare, ks_2samp, kstest, ttest_1samp, ttest_ind

from nullsig._jit.rng import named_stream
from nullsig.data.cells import Kind
from nullsig.io.memory import as_dataset
from nullsig.nulls.swap import weighted
from nullsig.nulls.swap.chains import chain_from
from nullsig.nulls.swap.curveball import CurveballChain
from nullsig.nulls.swap.delta_swaps import put
from nullsig.nulls.swap.distance import share_moved
from nullsig.nulls.swap.edge_lists import clear, new_store, overflowed
from nullsig.nulls.swap.heavy_lines import swap_with_corners
from tests.oracles import HARD_CASES
from tests.oracles.states import all_states, margins, polytope_points

STRUCTURES = [(None, False), *product(("directed", "undirected"), (False, True))]
KINDS = [Kind(domain, *rest) for domain in ("binary", "integer", "real") for rest in STRUCTURES]
DISCRETE, REAL = KINDS[:10], KINDS[10:]
LEVEL = 0.001


def chain(matrix, kind, make=chain_from):
    return make(as_dataset(np.asarray(matrix), *kind).cells, kind)


def dense(cells):
    values = np.ones(len(cells.indices), int) if cells.values is None else cells.values
    matrix = np.zeros((cells.n_rows, cells.n_columns), values.dtype)
    matrix[cells.row_of_cell(), cells.indices] = values
    assert np.count_nonzero(matrix) == len(cells.indices)
    return matrix


def ends(walk, n_runs, rounds=49, seed=1):
    stream = named_stream(seed, "test")
    return np.array([dense(walk.run(stream, rounds)) for _ in range(n_runs)])


def tally(matrices):
    return Counter(matrix.tobytes() for matrix in matrices)


def of_kind(matrix, kind):
    if kind.network:
        matrix = matrix[: min(matrix.shape), : min(matrix.shape)].copy()
        np.fill_diagonal(matrix, matrix.diagonal() * kind.self_loops)
    return np.triu(matrix) + np.triu(matrix, 1).T if kind.undirected else matrix


def small_cases(kind, n_cases, fewest, most):
    """Random matrices whose margins allow between `fewest` and `most` states, with the states."""
    rng = np.random.default_rng(KINDS.index(kind))
    while n_cases:
        shape = rng.integers(3, 6, 2) + (kind == Kind("binary", "undirected"))
        weights = rng.integers(1, 3 if kind.weighted else 2, shape)
        matrix = of_kind(weights * (rng.random(shape) < 0.3 + 0.2 * (not kind.weighted)), kind)
        if matrix.sum() <= 14 and fewest <= len(states := all_states(matrix, kind)) <= most:
            n_cases -= 1
            yield matrix, states


def assert_uniform(walk, states, rounds=49):
    seen = tally(ends(walk, 60 * len(states) + 300, rounds))
    assert seen.keys() == tally(states).keys()
    assert len(seen) == 1 or chisquare(list(seen.values())).pvalue > LEVEL


def assert_reversible(states, kind, rounds, make=chain_from, n_runs=700):
    """Besag-Clifford sampling needs the chance of going from x to y to equal that of y to x."""
    tallies = [
        tally(ends(chain(state, kind, make), n_runs, rounds, seed))
        for seed, state in enumerate(states)
    ]
    moves = np.array([[seen[state.tobytes()] for state in states] for seen in tallies])
    there, back = np.triu(moves, 1), np.triu(moves.T, 1)
    used = there + back > 0
    statistic = ((there - back)[used] ** 2 / (there + back)[used]).sum()
    assert chi2.sf(statistic, used.sum()) > LEVEL


@pytest.mark.parametrize("kind", KINDS, ids=str)
@settings(max_examples=25)
@given(data=st.data())
def test_a_run_keeps_margins_symmetry_and_diagonal(kind, data):
    weights = {"binary": [0, 1], "integer": [0, 0, 1, 2, 7, 2**44], "real": [0, 1e-6, 0.3, 1e10]}
    shapes = array_shapes(min_dims=2, max_dims=2, max_side=12)
    cells = st.sampled_from(weights[kind.domain])
    drawn = arrays(
        float if kind.domain == "real" else int, shapes, elements=cells, fill=st.nothing()
    )
    start = of_kind(data.draw(drawn), kind)
    first = as_dataset(start, *kind).cells
    last = chain_from(first, kind).run(named_stream(1, "test"), 9)
    end = dense(last)
    assert end.dtype == start.dtype
    assert end.min() >= 0
    assert (of_kind(end, kind) == end).all()
    rounding = 1e-14 * (kind.domain == "real")
    np.testing.assert_allclose(margins(end, kind), margins(start, kind), rtol=rounding)
    lost = np.maximum(start - end, 0).sum()
    assert share_moved(first, last) * start.sum() == pytest.approx(lost)


@pytest.mark.parametrize("case", HARD_CASES["swap"], ids=lambda case: case["name"])
def test_hard_cases_reach_every_state_uniformly(case):
    kind = Kind(case["domain"], case["network"], case["self_loops"])
    states = all_states(case["matrix"], kind)
    assert len(states) == case["states"]
    assert_uniform(chain(case["matrix"], kind), states)


@pytest.mark.parametrize("kind", DISCRETE, ids=str)
def test_random_cases_reach_every_state_uniformly(kind):
    for matrix, states in small_cases(kind, 3, 3, 40):
        assert_uniform(chain(matrix, kind), states)


@pytest.mark.parametrize("rounds", [1, 3])
@pytest.mark.parametrize("kind", DISCRETE, ids=str)
def test_a_run_is_reversible(kind, rounds):
    for _, states in small_cases(kind, 1, 10, 18):
        assert_reversible(states, kind, rounds)


def test_the_chain_for_large_binary_tables_is_uniform_and_reversible():
    for matrix, states in small_cases(Kind(), 1, 10, 18):
        assert_uniform(chain(matrix, Kind(), CurveballChain), states)
        assert_reversible(states, Kind(), 3, CurveballChain)


@pytest.mark.parametrize("shape", [(64, 64), (64, 65), (65, 3)])
def test_tables_as_wide_as_a_word_mix_in_every_line(shape):
    start = np.indices(shape).sum(axis=0) % 3 == 0
    samples = ends(chain(start, Kind()), 60)
    assert (samples.sum(axis=1) == start.sum(axis=0)).all()
    assert (samples.sum(axis=2) == start.sum(axis=1)).all()
    assert samples.std(axis=0).min() > 0


def test_a_cycle_that_no_trade_turns_is_turned_in_a_large_network():
    start = np.zeros((300, 300), int)
    start[[0, 1, 2], [1, 2, 0]] = start[3:, :3] = 1
    turned = ends(chain(start, Kind("binary", "directed")), 200)[:, 1, 0]
    assert binomtest(turned.sum(), 200).pvalue > LEVEL


def test_a_heavy_cycle_turns_freely_beside_light_arcs():
    start = 1 - np.eye(20, dtype=int)
    start[[5, 11, 17], [11, 17, 5]] = 10**12
    turned = ends(chain(start, Kind("integer", "directed")), 300)[:, 11, 5]
    assert kstest(turned / 10**12, "uniform").pvalue > LEVEL


def test_the_largest_counts_are_exact_and_uniform_to_the_last_bit():
    samples = ends(chain(np.eye(2, dtype=int) * 2**51, Kind("integer")), 2000, rounds=1)
    assert (samples.sum(axis=1) == 2**51).all()
    assert (samples.sum(axis=2) == 2**51).all()
    assert kstest(samples[:, 0, 0] / 2**51, "uniform").pvalue > LEVEL
    assert chisquare(np.bincount(samples[:, 0, 0] % 8, minlength=8)).pvalue > LEVEL


@pytest.mark.parametrize(
    ("kind", "size"), [*zip(REAL, (3, 4, 3, 5, 3), strict=True), (REAL[1], 3)], ids=str
)
def test_real_samples_are_uniform_on_the_polytope(kind, size):
    rng = np.random.default_rng(1)
    start = of_kind(rng.uniform(0.2, 2, (size, size)) ** 2, kind)
    points = polytope_points(start, kind, 400_000, rng)
    samples = ends(chain(start, kind), 3000)
    assert len(points) > 2000
    cells = np.argwhere(start)
    for row, column in cells:
        test = ks_2samp(samples[:, row, column], points[:, row, column], method="asymp")
        assert test.pvalue > LEVEL / len(cells)


@pytest.mark.parametrize("kind", REAL, ids=str)
def test_a_real_run_is_reversible(kind):
    """From a uniform start, a cell before times another after is on average the same backwards."""
    rng, stream = np.random.default_rng(1), named_stream(1, "test")
    size = 3 if kind.self_loops or not kind.network else 4
    starts = polytope_points(of_kind(rng.uniform(1, 3, (size, size)), kind), kind, 50_000, rng)[
        :600
    ]
    after = np.array([dense(chain(start, kind).run(stream, 3)) for start in starts])
    x, y = ((side - starts.mean(axis=0))[:, starts[0] > 0] for side in (starts, after))
    gaps = x[:, :, None] ** 2 * y[:, None] - y[:, :, None] ** 2 * x[:, None]
    assert ttest_1samp(gaps, 0).pvalue.min() > LEVEL / gaps[0].size


@pytest.mark.parametrize("kind", REAL, ids=str)
def test_real_margins_do_not_drift_beside_far_larger_ones(kind):
    scales = np.logspace(-6, 10, 9)
    start = of_kind(np.minimum.outer(scales, scales), kind)
    end = ends(chain(start, kind), 1, rounds=20_001)[0]
    assert not np.isclose(end, start, atol=0)[start > 0].any()
    np.testing.assert_allclose(margins(end, kind), margins(start, kind), rtol=1e-12)


@pytest.mark.parametrize("corners", [0, 3])
@pytest.mark.parametrize("kind", KINDS[5:10], ids=str)
def test_a_run_does_not_depend_on_how_much_room_it_had(kind, corners, monkeypatch):
    monkeypatch.setattr(weighted, "unit_corners", lambda *sums: corners)
    start = of_kind(np.roll(np.eye(30, dtype=int), 1, axis=1) * 50, kind)
    cramped, roomy = chain(start, kind), chain(start, kind)
    roomy.work = roomy.work._replace(store=new_store(len(roomy.start.rooms), 10**5, True))
    places = len(cramped.work.store.weights)
    assert (ends(cramped, 2) == ends(roomy, 2)).all()
    assert len(cramped.work.store.weights) > places


@pytest.mark.parametrize("kind", KINDS[5:10], ids=str)
def test_moves_of_single_counts_keep_a_run_uniform_and_reversible(kind, monkeypatch):
    monkeypatch.setattr(weighted, "unit_corners", lambda *sums: 40)
    for matrix, states in small_cases(kind, 2, 30, 150):
        assert_uniform(chain(matrix, kind), states, rounds=15)
    for _, states in small_cases(kind, 1, 10, 18):
        assert_reversible(states, kind, 3)


@numba.njit
def corners_without_trades(stream, rounds, start, rows, columns, trio, work, limits):
    clear(work.store, start.rooms)
    work.schedule.turn[:] = np.arange(len(start.rooms))
    for edge in range(len(start.weights)):
        put(work, start.edges[edge, 1], start.edges[edge, 0], start.weights[edge])
    for _ in range(rounds):
        swap_with_corners(stream, work, limits, rows, columns)
    return not overflowed(work.store)


@pytest.mark.parametrize(
    ("kind", "matrix"),
    [
        (Kind("integer"), [[1, 1, 0], [0, 1, 1], [1, 0, 2]]),
        (Kind("integer", "undirected"), np.roll(np.eye(5, dtype=int), 1, 1) * [1, 2, 1, 1, 1]),
    ],
    ids=["table", "network"],
)
def test_moves_of_single_counts_are_uniform_on_their_own(kind, matrix, monkeypatch):
    monkeypatch.setattr(weighted, "unit_corners", lambda *sums: 40)
    monkeypatch.setattr(weighted, "_run", corners_without_trades)
    matrix = matrix + matrix.T if kind.undirected else matrix
    seen = tally(ends(chain(matrix, kind), 10_000, rounds=20))
    assert seen.keys() == tally(all_states(matrix, kind)).keys()
    assert chisquare(list(seen.values())).pvalue > LEVEL


def counts_with_hubs(kind, n_lines=400):
    chances = 1 / np.arange(1, n_lines + 1)
    means = np.outer(chances, chances) / chances.sum() ** 2
    return of_kind(np.random.default_rng(1).poisson(8 * n_lines * means), kind)


@pytest.mark.parametrize("kind", KINDS[5:10], ids=str)
def test_moves_of_single_counts_speed_up_the_same_limit(kind, monkeypatch):
    def nonzeros(walk, rounds):
        stream = named_stream(rounds, "test")
        return np.array([len(walk.run(stream, rounds).indices) for _ in range(30)])

    start = counts_with_hubs(kind)
    quick = chain(start, kind)
    assert (margins(ends(quick, 1)[0], kind) == margins(start, kind)).all()
    monkeypatch.setattr(weighted, "unit_corners", lambda *sums: 0)
    plain = chain(start, kind)
    limit = nonzeros(plain, 401)
    assert ttest_ind(nonzeros(quick, 151), limit).pvalue > LEVEL
    assert limit.mean() < nonzeros(plain, 15).mean() > nonzeros(quick, 15).mean()
