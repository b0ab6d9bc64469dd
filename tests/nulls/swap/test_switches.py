from itertools import product

import networkx as nx
import numpy as np
import pytest
from scipy.stats import ks_2samp

import nullsig
from nullsig._jit.rng import named_stream
from nullsig.data.cells import Kind
from nullsig.io.memory import as_dataset, as_datasets
from nullsig.nulls.swap.chains import chain_from, chain_within
from nullsig.nulls.swap.switches import SwitchChain, suits_switches
from tests.nulls.swap.test_chains import (
    KINDS,
    LEVEL,
    assert_reversible,
    assert_uniform,
    chain,
    ends,
    of_kind,
    small_cases,
)
from tests.oracles import HARD_CASES
from tests.oracles.states import all_states, margins

SWITCHED = KINDS[:4]


def switches(cells, kind):
    return SwitchChain(cells, as_dataset(cells.to_csr(), *kind).constraints)


def kind_of(case):
    return Kind(case["domain"], case["network"], case["self_loops"])


@pytest.mark.parametrize(
    "case",
    [case for case in HARD_CASES["swap"] if kind_of(case) in SWITCHED],
    ids=lambda case: case["name"],
)
def test_hard_cases_reach_every_state_uniformly(case):
    kind = kind_of(case)
    assert_uniform(chain(case["matrix"], kind, switches), all_states(case["matrix"], kind), 299)


@pytest.mark.parametrize("kind", SWITCHED, ids=str)
def test_random_cases_reach_every_state_uniformly(kind):
    for matrix, states in small_cases(kind, 3, 3, 40):
        assert_uniform(chain(matrix, kind, switches), states, 299)


@pytest.mark.parametrize("rounds", [1, 3])
@pytest.mark.parametrize("kind", SWITCHED, ids=str)
def test_a_run_is_reversible(kind, rounds):
    for _, states in small_cases(kind, 1, 10, 18):
        assert_reversible(states, kind, rounds, switches, n_runs=3000)


def test_each_stratum_reaches_its_own_states_uniformly():
    first, second = np.array([[1, 1, 0], [0, 1, 1], [1, 0, 0]]), np.array([[1, 0, 0], [0, 1, 1]])
    order = [0, 3, 1, 4, 2]
    states = product(all_states(first, Kind()), all_states(second, Kind()))
    data = as_datasets(np.vstack([first, second])[order], {"strata": list("ababa")})
    walk = SwitchChain(data.cells, data.constraints)
    assert_uniform(walk, [np.vstack(state)[order] for state in states], 299)


@pytest.mark.parametrize("kind", SWITCHED, ids=str)
def test_rows_of_every_length_keep_the_margins_and_agree_with_trades(kind):
    rng = np.random.default_rng(1)
    activity = np.linspace(0, 1, 150) ** 2
    start = of_kind((rng.random((150, 150)) < np.outer(activity, activity) * 2).astype(int), kind)
    switched = ends(chain(start, kind, switches), 200, 61)
    for end in switched:
        assert (of_kind(end, kind) == end).all()
        np.testing.assert_array_equal(margins(end, kind), margins(start, kind))
    traded = ends(chain(start, kind, chain_from), 200, 61)
    for weights in (np.outer(activity, activity), start):
        sums = (np.tensordot(each, weights) for each in (switched, traded))
        assert ks_2samp(*sums).pvalue > LEVEL


def test_only_large_sparse_data_is_switched():
    def is_switched(shape, density, **keys):
        matrix = np.random.default_rng(1).random(shape) < density
        return suits_switches(as_datasets(matrix, keys).constraints)

    assert is_switched((2000, 100), 0.1)
    assert is_switched((2000, 100), 0.1, strata=np.arange(2000) % 3)
    assert not is_switched((500, 100), 0.1)
    assert not is_switched((2000, 100), 0.5)
    assert not is_switched((300, 5000), 0.1)
    assert not is_switched((2000, 100), 0.1, known=[[0, 1]])


def test_a_run_does_not_depend_on_the_runs_before_it():
    data = as_dataset(nx.barabasi_albert_graph(3000, 2, seed=1))
    walk = chain_within(data.constraints, data.cells)
    first, other, again = (walk.run(named_stream(seed, "test"), 5).indices for seed in (1, 2, 1))
    assert isinstance(walk, SwitchChain)
    assert (first == again).all()
    assert (first != other).any()


def test_sorted_groups_of_long_rows_among_short_ones_dissolve_at_the_default_rounds():
    """A one can leave its cell and still stay in its group, which pilots do not see."""
    rng = np.random.default_rng(1)
    table = np.zeros((3300, 4000), bool)
    for row in range(300):
        table[row, rng.choice(2000, 150, replace=False) + 2000 * (row // 150)] = True
    table[np.arange(300, 3300), rng.integers(4000, size=3000)] = True
    data = as_dataset(table)
    assert suits_switches(data.constraints)

    def in_first_group(**keys):
        return [each[:150, :2000].nnz for each in nullsig.swap_samples(data, 60, **keys)]

    assert ks_2samp(in_first_group(), in_first_group(swap_rounds=99, seed=2)).pvalue > LEVEL
