"""Samples under strata, missing cells and known patterns, against enumeration."""

from collections import Counter

import numpy as np
import pytest
from scipy import special, stats

import nullsig
from nullsig.config.options import SamplingOptions
from nullsig.data.cells import Kind
from nullsig.io.memory import as_datasets
from nullsig.nulls.base import make_null
from nullsig.nulls.swap import chains, heavy_lines, limits, weighted
from tests.oracles.constraints import CONSTRAINED_CASES, KINDS, kind_keys, obeys, random_case
from tests.oracles.states import all_states

WANTED = [("strata",), ("missing",), ("known",), ("strata", "missing", "known")]
COUNTABLE = [kind for kind in KINDS if kind.domain != "real"]


def null_for(matrix, kind, keys, name="swap", rounds=None):
    data = as_datasets(matrix, kind_keys(kind) | keys)
    return make_null(name, data, nullsig.fit(data), SamplingOptions(swap_rounds=rounds))


def tally(null, n):
    return Counter(null.draw(index).to_csr().toarray().tobytes() for index in range(n))


def case_with_states(kind, wanted, seed):
    rng = np.random.default_rng(seed)
    for _ in range(300):
        size = 5 if kind.undirected or not (kind.weighted or kind.network) else 4
        size += not (kind.weighted or kind.self_loops)
        matrix, keys = random_case(kind, rng, size, wanted, 0.25 if kind.weighted else 0.45)
        states = [each for each in all_states(matrix, kind) if obeys(each, matrix, kind, keys)]
        if 4 <= len(states) <= 30:
            return matrix, keys, states
    raise AssertionError("no case has enough states")


@pytest.mark.parametrize("case", CONSTRAINED_CASES, ids=lambda case: case["name"])
def test_the_listed_cases_reach_every_state_uniformly(case):
    matrix, keys = np.array(case["matrix"]), case["keys"]
    drawn = [each.toarray() for each in nullsig.swap_samples(matrix, 25 * case["states"], **keys)]
    counts = Counter(each.tobytes() for each in drawn)
    assert len(counts) == case["states"]
    assert stats.chisquare(list(counts.values())).pvalue > 1e-3
    assert all(obeys(each, matrix, Kind(network=keys.get("network")), keys) for each in drawn)
    if keys.get("null"):
        assert all(obeys(np.sign(each), np.sign(matrix), Kind(), keys) for each in drawn)


@pytest.mark.slow
@pytest.mark.parametrize("wanted", WANTED, ids="+".join)
@pytest.mark.parametrize("kind", COUNTABLE, ids=str)
def test_every_kind_is_uniform_on_its_states(kind, wanted):
    if kind.weighted and wanted == ("known",):
        with pytest.raises(nullsig.NullsigError, match="domain: binary"):
            nullsig.fit(np.ones((3, 3)) - np.eye(3), **kind_keys(kind), known=[[0, 1]])
        return
    matrix, keys, states = case_with_states(kind, wanted, seed=1)
    counts = tally(null_for(matrix, kind, keys), 30 * len(states))
    assert counts.keys() == {each.tobytes() for each in states}
    assert stats.chisquare(list(counts.values())).pvalue > 1e-4


@pytest.mark.slow
@pytest.mark.parametrize("with_walks", [False, True])
@pytest.mark.parametrize("kind", COUNTABLE, ids=str)
def test_a_short_run_is_as_likely_as_its_reverse(monkeypatch, kind, with_walks):
    monkeypatch.setattr(chains, "MOST_CELLS", 100 if with_walks else 0)
    monkeypatch.setattr(weighted, "unit_corners", lambda *_: heavy_lines.CORNERS)
    monkeypatch.setattr("nullsig.nulls.swap.loops.WALKS", 3)
    matrix, keys, states = case_with_states(kind, WANTED[-1], seed=2)
    null, stream = null_for(matrix, kind, keys, rounds=3), np.arange(4, dtype=np.uint64) + 99
    place, moves = (
        {each.tobytes(): at for at, each in enumerate(states)},
        np.zeros([len(states)] * 2),
    )
    for at, state in enumerate(states):
        chain = null.chain_from(as_datasets(state, kind_keys(kind)).cells)
        for _ in range(150):
            moves[at, place[chain.run(stream, 3).to_csr().toarray().tobytes()]] += 1
    there, back = moves[np.triu_indices(len(states), 1)], moves.T[np.triu_indices(len(states), 1)]
    used = there + back > 0
    assert used.any()
    assert (
        stats.chi2.sf(((there - back)[used] ** 2 / (there + back)[used]).sum(), used.sum()) > 1e-3
    )


@pytest.mark.slow
@pytest.mark.parametrize("wanted", WANTED, ids="+".join)
@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_larger_samples_keep_every_constraint_and_move(monkeypatch, kind, wanted):
    monkeypatch.setattr(chains, "MOST_CELLS", 0 if len(wanted) == 1 else 10_000)
    matrix, keys = random_case(kind, np.random.default_rng(3), 70, wanted, density=0.1)
    sample = null_for(matrix, kind, keys, rounds=49).draw(0).to_csr().toarray()
    assert obeys(sample, matrix, kind, keys)
    assert np.minimum(sample, matrix).sum() < 0.4 * matrix.sum()


@pytest.mark.parametrize("ones_for_a_trade", [0, 100])
def test_strata_are_uniform_whether_or_not_their_columns_trade(monkeypatch, ones_for_a_trade):
    monkeypatch.setattr(limits, "ONES_TO_PAY_FOR_A_TRADE", ones_for_a_trade)
    monkeypatch.setattr(chains, "MOST_CELLS", 0)
    matrix, keys, states = case_with_states(Kind(), ("strata", "known"), seed=4)
    counts = tally(null_for(matrix, Kind(), keys), 100 * len(states))
    assert counts.keys() == {each.tobytes() for each in states}
    assert stats.chisquare(list(counts.values())).pvalue > 1e-3


@pytest.mark.parametrize("wanted", [("strata",), ("missing",), ("strata", "missing")], ids="+".join)
def test_shuffled_counts_have_their_hypergeometric_chances(wanted):
    matrix, keys, states = case_with_states(Kind("integer"), wanted, seed=5)
    counts = tally(null_for(matrix, Kind("integer"), keys, "shuffle"), 2000)
    chances = np.array([1 / special.factorial(each).prod() for each in states])
    found = [counts[each.tobytes()] for each in states]
    assert sum(found) == 2000
    assert stats.chisquare(found, 2000 * chances / chances.sum()).pvalue > 1e-3


@pytest.mark.parametrize("name", ["swap", "shuffle"])
def test_counts_go_round_a_cycle_that_no_swap_can_turn(name):
    matrix, keys = 3 * np.roll(np.eye(3, dtype=int), 1, axis=1), {"missing": np.eye(3, dtype=bool)}
    null = null_for(matrix, Kind("integer"), keys, name)
    found = np.bincount([null.draw(index).to_csr()[0, 1] for index in range(1500)], minlength=4)
    chances = special.comb(3, np.arange(4)) ** (3 if name == "shuffle" else 0)
    assert stats.chisquare(found, 1500 * chances / chances.sum()).pvalue > 1e-3


def test_real_weights_are_uniform_round_that_cycle():
    matrix = np.roll(np.eye(3), 1, axis=1)
    drawn = nullsig.swap_samples(matrix, 500, domain="real", missing=np.eye(3, dtype=bool))
    assert stats.kstest([each[0, 1] for each in drawn], "uniform").pvalue > 1e-3
