"""`swap_fill`, against enumeration and against draws from its model."""

from collections import Counter
from itertools import product

import numpy as np
import pytest
from scipy import stats

import nullsig
from nullsig.data.cells import Kind
from nullsig.experiments.synthetic import draw_with_zeros
from nullsig.io.memory import as_datasets
from nullsig.nulls.fill import chain
from tests.nulls.test_constraints import null_for, tally
from tests.oracles.constraints import KINDS, kind_keys, obeys, random_case
from tests.oracles.states import all_states

WEIGHTED = [kind for kind in KINDS if kind.weighted]
COUNTS = [kind for kind in KINDS if kind.domain == "integer"]
GRANTED = [(), ("strata",), ("missing",)]


def keeps_fill(sample, matrix, kind, keys):
    return obeys(sample, matrix, kind, keys) and obeys(np.sign(sample), np.sign(matrix), kind, keys)


def cases_with_states(kind, granted, seed):
    rng = np.random.default_rng(seed)
    while True:
        matrix, keys = random_case(kind, rng, 4 + kind.undirected, granted, rng.uniform(0.3, 0.55))
        if matrix.sum() <= (20 if kind.undirected else 11):
            states = [x for x in all_states(matrix, kind) if keeps_fill(x, matrix, kind, keys)]
            if 2 + (not granted) <= len(states) <= 30:
                yield matrix, keys, states


@pytest.mark.parametrize(
    ("kind", "granted"),
    [
        pytest.param(
            kind, granted, marks=[pytest.mark.slow] * bool(granted), id=f"{kind} {granted}"
        )
        for kind, granted in product(COUNTS, GRANTED)
    ],
)
def test_every_state_is_equally_likely(kind, granted):
    matrix, keys, states = next(cases_with_states(kind, granted, seed=1))
    counts = tally(null_for(matrix, kind, keys, "swap_fill", rounds=49), 25 * len(states))
    assert counts.keys() == {each.tobytes() for each in states}
    assert stats.chisquare(list(counts.values())).pvalue > 1e-3


@pytest.mark.parametrize("kind", COUNTS, ids=str)
def test_trades_and_paths_alone_are_as_likely_as_their_reverse(monkeypatch, kind):
    monkeypatch.setattr(chain, "MOST_CELLS", 0)
    stream, chi2, n_moves = np.arange(4, dtype=np.uint64) + 7, 0, 0
    for _, (matrix, keys, states) in zip(range(3), cases_with_states(kind, (), 2), strict=False):
        null, moves = null_for(matrix, kind, keys, "swap_fill", rounds=3), Counter()
        for state in states:
            runs = null.chain_from(as_datasets(state, kind_keys(kind)).cells)
            ends = (runs.run(stream, 5).to_csr().toarray().tobytes() for _ in range(150))
            moves.update((state.tobytes(), end) for end in ends)
        for a, b in {tuple(sorted(move)) for move in moves if move[0] != move[1]}:
            chi2 += (moves[a, b] - moves[b, a]) ** 2 / (moves[a, b] + moves[b, a])
            n_moves += 1
    assert n_moves > 3
    assert stats.chi2.sf(chi2, n_moves) > 1e-3


def test_each_place_of_a_real_zero_is_as_likely_as_its_room():
    """The two middle cells of the first row lie on a segment, whose length the rest decides."""
    matrix = np.array([[0, 1.0, 1.5, 0.7], [2.0, 2.0, 0.5, 0]])
    # Rows have 3 cells each, and the first and last column one. So these two can change rows.
    kept, exchanged = 3.2 - 0.7, 3.2 - 2.0
    lengths = np.array([min(3.0, rest) - max(0, rest - 2.0) for rest in (kept, exchanged)])
    drawn = [each.toarray() for each in nullsig.swap_samples(matrix, 1500, null="swap_fill")]
    moved = [each[0, 1] for each in drawn if each[0, 0]]
    assert stats.binomtest(len(moved), 1500, lengths[1] / lengths.sum()).pvalue > 1e-3
    assert stats.kstest(moved, "uniform", (0, exchanged)).pvalue > 1e-3


@pytest.mark.parametrize("kind", [Kind("real"), Kind("real", "undirected", True)], ids=str)
def test_a_run_leaves_the_models_distribution_as_it_is(kind):
    rng, stream, changes = np.random.default_rng(3), np.arange(4, dtype=np.uint64) + 5, []
    for _ in range(400):
        data = as_datasets(draw_with_zeros(kind, rng, 1), kind_keys(kind))
        ends = data.cells, chain.FillChain(data.cells, kind).run(stream, 9)
        before, after = (
            np.array([np.log(m.data).sum(), m.astype(bool).trace(), (m[:9, :9] > 0).sum()])
            for m in (each.to_csr() for each in ends)
        )
        changes.append(after - before)
    assert (stats.ttest_1samp(changes, 0).pvalue > 1e-3).all()


@pytest.mark.parametrize("granted", [(), ("strata", "missing")], ids="+".join)
@pytest.mark.parametrize("kind", WEIGHTED, ids=str)
def test_larger_samples_keep_every_constraint_and_move(kind, granted):
    matrix, keys = random_case(kind, np.random.default_rng(3), 70, granted, density=0.1)
    sample = null_for(matrix, kind, keys, "swap_fill", rounds=97).draw(0).to_csr().toarray()
    assert keeps_fill(sample, matrix, kind, keys)
    assert np.minimum(sample, matrix).sum() < 0.4 * matrix.sum()


def test_cutting_a_run_into_calls_changes_no_sample(monkeypatch):
    matrix, keys = random_case(Kind("real"), np.random.default_rng(4), 20, ())
    whole = null_for(matrix, Kind("real"), keys, "swap_fill", rounds=49).draw(0).to_csr()
    monkeypatch.setattr(chain, "SLOTS_AT_ONCE", 1000)
    cut = null_for(matrix, Kind("real"), keys, "swap_fill", rounds=49).draw(0).to_csr()
    assert (whole != cut).nnz == 0


@pytest.mark.parametrize("matrix", [np.zeros((3, 12)), np.eye(9) / 2, [[0.5, 2]]])
def test_data_with_no_freedom_stays(matrix):
    for domain in ("real", "integer"):
        values = np.asarray(matrix) * 2 * np.arange(1, len(matrix) + 1)[:, None]
        (sample,) = nullsig.swap_samples(values, 1, null="swap_fill", domain=domain)
        assert (sample.toarray() == values).all()
