from collections import Counter

import numpy as np
import pytest
from scipy import sparse
from scipy.special import factorial
from scipy.stats import chisquare, hypergeom, kstest, poisson

import nullsig
from nullsig.config.options import SamplingOptions
from nullsig.errors import BudgetError, ConfigError
from nullsig.io.memory import as_dataset
from nullsig.nulls.shuffle import ShuffleNull
from tests.oracles.states import all_states

LEVEL = 0.001


def shuffle(table, seed=1, **kind):
    return ShuffleNull("shuffle", as_dataset(table, **kind), None, SamplingOptions(seed=seed))


def tables(null, n):
    samples = np.zeros((n, len(null.row_sums), null.n_columns), int)
    for index in range(n):
        cells = null.draw(index)
        assert cells.values.all()
        samples[index, cells.row_of_cell(), cells.indices] = cells.values
    return samples


def corners(total, row, column, n):
    table = np.array([[0, row], [column, total - row - column]])
    table += np.array([[1, -1], [-1, 1]]) * min(row, column)
    samples = tables(shuffle(table), n)
    assert (samples.sum(axis=1) == table.sum(axis=0)).all()
    assert (samples.sum(axis=2) == table.sum(axis=1)).all()
    return samples[:, 0, 0]


def assert_follows(values, law):
    edges = np.unique(law.ppf([0.002, *np.linspace(0.02, 0.98, 25), 0.998]))[:-1]
    expected = np.diff([0, *law.cdf(edges), 1]) * len(values)
    seen = np.bincount(np.searchsorted(edges, values), minlength=len(expected))
    assert chisquare(seen, expected).pvalue > LEVEL


def test_tables_are_as_likely_as_in_fishers_exact_test():
    table = np.array([[3, 0, 0, 1, 0], [0, 0, 0, 0, 0], [0, 2, 0, 0, 1], [1, 0, 0, 0, 1]])
    states = all_states(table, as_dataset(table).kind)
    chances = np.array([1 / factorial(state).prod() for state in states])
    seen = Counter(sample.tobytes() for sample in tables(shuffle(table), 20_000))
    counts = [seen[state.tobytes()] for state in states]
    assert chisquare(counts, chances / chances.sum() * 20_000).pvalue > LEVEL


@pytest.mark.parametrize(
    ("total", "row", "column"),
    [(100, 30, 85), (90, 45, 45), (500, 400, 350), (3000, 50, 50), (9000, 4000, 5100)],
)
def test_a_cell_is_hypergeometric(total, row, column):
    assert_follows(corners(total, row, column, 8000), hypergeom(total, row, column))


@pytest.mark.parametrize("total", [10**12, 2**52])
def test_huge_totals_have_the_limiting_laws(total):
    row, column = total // 3, total // 4 * 3
    deviation = np.sqrt(total * (1 / 3) * (2 / 3) * (3 / 4) * (1 / 4))
    z = (corners(total, row, column, 8000) - row * column // total) / deviation
    assert kstest(z, "norm").pvalue > LEVEL
    assert_follows(corners(total, 10**6, total // 250_000, 8000), poisson(4))


def test_a_sample_depends_on_its_seed_and_index_alone():
    table = np.random.default_rng(1).poisson(2, (8, 5))
    cramped = shuffle(table)
    cramped.room = 1
    assert (tables(cramped, 3) == tables(shuffle(table), 3)).all()
    assert len({t.tobytes() for seed in (1, 2) for t in tables(shuffle(table, seed), 3)}) == 6


def test_a_large_sparse_table_stays_sparse():
    sample = shuffle(sparse.eye_array(100_000) * 2).draw(0).to_csr()
    assert (sample.sum(axis=0) == 2).all()
    assert (sample.sum(axis=1) == 2).all()
    assert sample.trace() < 12


def test_a_sample_that_would_be_dense_and_huge_is_refused():
    with pytest.raises(BudgetError, match="domain: binary"):
        shuffle(sparse.eye_array(100_000) * 10**6)


def test_only_a_table_of_counts_can_be_shuffled():
    with pytest.raises(ConfigError, match="integer directed network"):
        nullsig.significance([[0, 2], [3, 0]], "chi2", "shuffle", network="directed")


def test_mite_under_shuffle_and_under_swaps(real_data):
    data = nullsig.read(real_data / "mite.csv")
    expected = np.outer(data.row_sums, data.column_sums) / data.row_sums.sum()
    swapped = np.array([sample.toarray() for sample in nullsig.swap_samples(data, 500)])
    for samples, mean, deviation in (tables(shuffle(data), 500), 2351, 80), (swapped, 11770, 594):
        chi2 = ((samples - expected) ** 2 / expected).sum(axis=(1, 2))
        assert chi2.mean() == pytest.approx(mean, abs=0.2 * deviation)
        assert chi2.std() == pytest.approx(deviation, rel=0.15)
