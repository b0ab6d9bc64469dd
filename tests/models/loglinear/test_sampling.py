from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from nullsig import independence_test
from nullsig.config.options import SamplingOptions
from nullsig.errors import ConfigError
from nullsig.io.memory import as_records
from nullsig.mining.itemsets import Itemsets
from nullsig.models.loglinear.model import fit_loglinear
from nullsig.nulls.explicit import LoglinearNull
from tests.oracles import loglinear as oracle
from tests.oracles.loglinear import formula_of, frame_of

CHAIN = [(0, 1), (1, 2)]
SMALL = np.array([3, 0, 1, 2, 0, 2, 2, 1, 1, 1, 0, 2]).reshape(3, 2, 2)


def null_of(counts, terms, seed=1):
    return LoglinearNull(
        formula_of(terms), as_records(frame_of(counts)), None, SamplingOptions(seed=seed)
    )


def assert_near(p_value, expected, samples):
    assert abs(p_value - expected) < 4 * np.sqrt(expected * (1 - expected) / samples) + 1 / samples


def test_exact_samples_keep_every_clique_marginal():
    counts = np.random.default_rng(1).poisson(0.4, (3, 2, 4, 3, 2, 2))
    counts[:, :, 0] = 0
    terms = [(0, 2, 3), (1, 2, 3), (3, 5), (4,)]
    null, data = null_of(counts, terms), as_records(frame_of(counts))
    pairs = np.array([[a, b] for a in range(3) for b in range(3, 16)])
    itemsets = Itemsets.from_sizes(np.full(len(pairs), 2), pairs.ravel(), np.zeros(len(pairs)))
    assert null.exact
    for index in range(10):
        cells = null.draw(index)
        assert (cells.indptr.dtype, cells.indices.dtype) == (np.int32, np.int32)
        assert cells.to_csr().shape == data.shape
        sample = oracle.counts_of(cells, counts.shape)
        assert not np.array_equal(sample, counts)
        for term in terms:
            assert np.array_equal(oracle.margin(sample, term), oracle.margin(counts, term))
        refit = fit_loglinear(replace(data, cells=cells), formula_of(terms))
        assert refit.deviance == null.fitted.null_deviances(1, range(index, index + 1))[0]
        found, expected = (m.itemset_probabilities(itemsets) for m in (refit, null.fitted))
        assert np.array_equal(found, expected)


@pytest.mark.parametrize(
    ("counts", "terms"),
    [
        (SMALL, CHAIN),
        (np.array([2, 0, 0, 1, 0, 1, 1, 1]).reshape(2, 2, 2), [(0,), (1,), (2,)]),
        (
            np.eye(4, dtype=int).reshape(2, 2, 2, 2)
            + np.eye(4, dtype=int)[::-1].reshape(2, 2, 2, 2),
            [(0, 3), (1, 2), (2, 3)],
        ),
    ],
)
def test_exact_samples_have_the_conditional_distribution(counts, terms):
    tables, chances = oracle.tables_with_margins(counts, terms)
    null = null_of(counts, terms)
    seen = Counter(oracle.counts_of(null.draw(i), counts.shape).tobytes() for i in range(6000))
    found = np.array([seen[table.tobytes()] for table in tables])
    assert found.sum() == 6000
    assert len(tables) > 5
    assert stats.chisquare(found, 6000 * chances).pvalue > 0.001


def test_more_levels_and_strata_than_a_byte_holds():
    counts = np.random.default_rng(6).poisson(3, (2, 300, 2))
    null = null_of(counts, CHAIN)
    sample = oracle.counts_of(null.draw(0), counts.shape)
    for term in CHAIN:
        assert np.array_equal(oracle.margin(sample, term), oracle.margin(counts, term))
    ends = Itemsets.from_sizes(np.array([2]), np.array([1, 303]), np.zeros(1))
    expected = np.sum(counts[1].sum(1) * counts[:, :, 1].sum(0) / counts.sum((0, 2)))
    assert null.fitted.itemset_probabilities(ends) == pytest.approx(expected / counts.sum())


def test_p_values_match_enumeration_with_ties():
    tables, chances = oracle.tables_with_margins(SMALL, CHAIN)
    fitted = oracle.fit(SMALL, CHAIN)
    deviances = np.array([oracle.deviance(table, fitted) for table in tables])
    model = fit_loglinear(frame_of(SMALL), "A*B + B*C")
    result = model.test(3999)
    assert_near(result.p_value, chances[deviances > model.deviance - 1e-9].sum(), 3999)
    assert result == (model.deviance, 4, result.p_value, 3999, True)

    larger = fit_loglinear(frame_of(SMALL), ".^2")
    pairs = [*CHAIN, (0, 2)]
    gains = deviances - [oracle.deviance(table, oracle.fit(table, pairs)) for table in tables]
    result = model.compare(larger, 399)
    assert_near(result.p_value, chances[gains > result.deviance - 1e-7].sum(), 399)
    assert result == (model.deviance - larger.deviance, 2, result.p_value, 399, True)


def test_a_perfect_fit_has_p_1_and_the_worst_has_the_least():
    assert fit_loglinear(frame_of(np.outer([3, 6], [7, 14])), "A + B").test(99).p_value == 1
    assert fit_loglinear(frame_of(SMALL), "saturated").test(9).p_value == 1
    assert fit_loglinear(frame_of(50 * np.eye(2, dtype=int)), "A + B").test(99).p_value == 0.01


def test_p_values_are_uniform_under_a_true_model():
    rng = np.random.default_rng(2)
    shares = rng.gamma(2, size=(3, 3, 1, 1)) * rng.gamma(2, size=(1, 3, 3, 2))
    p_values = []
    for seed in range(400):
        counts = rng.multinomial(80, shares.ravel() / shares.sum()).reshape(shares.shape)
        p_values.append(fit_loglinear(frame_of(counts), "A*B + B*C*D").test(9, seed).p_value)
    found = np.bincount(np.round(np.array(p_values) * 10).astype(int), minlength=11)[1:]
    assert stats.chisquare(found).pvalue > 0.001


def test_bootstrap_samples_follow_the_fit_and_are_refitted():
    counts = np.random.default_rng(3).integers(20, 60, (2, 2, 3, 2))
    counts[0, 1] = 0
    terms = [(0, 1), (1, 2), (0, 2), (2, 3)]
    null, fitted = null_of(counts, terms), oracle.fit(counts, terms)
    samples = [oracle.counts_of(null.draw(index), counts.shape) for index in range(200)]
    total, live = np.sum(samples, axis=0), fitted > 0
    assert not null.exact
    assert not total[~live].any()
    assert stats.chisquare(total[live], 200 * fitted[live]).pvalue > 0.001
    expected = [oracle.deviance(sample, oracle.fit(sample, terms)) for sample in samples[:3]]
    assert null.fitted.null_deviances(1, range(3)) == pytest.approx(expected)


def test_the_bootstrap_agrees_with_chi_squared_on_large_counts():
    model = fit_loglinear(frame_of(np.random.default_rng(4).poisson(60, (2, 3, 3))), ".^2")
    result = model.test(999)
    assert not result.exact
    assert_near(result.p_value, stats.chi2.sf(model.deviance, 4), 999)


def test_a_sample_depends_only_on_seed_model_and_index():
    data = frame_of(10 * SMALL)
    whole = fit_loglinear(data, "A*B + B*C").null_deviances(5, range(20))
    model = fit_loglinear(data[::-1], "c:b + b:a")
    assert np.array_equal(model.null_deviances(5, range(12, 20)), whole[12:])
    assert not np.array_equal(model.null_deviances(6, range(20)), whole)
    assert model.test(20, 5).p_value == model.p_value(whole)


def test_independence_test_sums_over_other_variables():
    counts = np.random.default_rng(5).poisson(3, (2, 3, 2, 2, 3))
    result = independence_test(frame_of(counts), ["E", "A"], "C", given="B", samples=99)
    summed = counts.sum(3)
    assert result.deviance == pytest.approx(
        oracle.deviance(summed, oracle.fit(summed, [(0, 1, 3), (1, 2)]))
    )
    assert (result.df, result.samples, result.exact) == (15, 99, True)

    table = np.array([[6, 2], [2, 6]])
    result = independence_test(frame_of(table), "A", "B", samples=3999)
    assert_near(result.p_value, stats.fisher_exact(table).pvalue, 3999)


def test_tests_that_make_no_sense_are_refused():
    chain, other = (fit_loglinear(frame_of(SMALL), f) for f in ("A*B + B*C", "A*B + A*C"))
    with pytest.raises(ConfigError, match=r"not nested.* lacks the term B\*C"):
        chain.compare(other)
    with pytest.raises(ConfigError, match="same data"):
        chain.compare(fit_loglinear(frame_of(SMALL + 1), "saturated"))
    with pytest.raises(ConfigError, match="`samples` must be"):
        chain.test(0)
