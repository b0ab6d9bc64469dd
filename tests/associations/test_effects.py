"""Odds ratios and the exact test of a statement, against published figures and enumeration."""

import math
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import nullsig
from nullsig import NullsigError, independence_test, odds_ratio
from nullsig.associations.effects import common_statistic
from nullsig.associations.exact import _sampled
from nullsig.associations.strata import Statement, StratifiedTable
from nullsig.io.memory import as_frequencies
from tests.oracles.loglinear import frame_of

RHC = "death", "swang1", ["cat1", "age", "ca", "meanbp1"]


@pytest.mark.parametrize(
    ("file", "statement", "expected", "p"),
    [
        ("UCBAdmissions.csv", ("Admit", "Gender"), (1.8411, 1.6244, 2.0867), 0),
        ("UCBAdmissions.csv", ("Admit", "Gender", "Dept"), (0.9047, 0.7719, 1.0603), 0.217),
        ("rhc-small.txt", RHC, (1.3763, 1.2088, 1.5670), 0),
    ],
)
def test_published_odds_ratios(real_data, file, statement, expected, p):
    found = odds_ratio(nullsig.read(real_data / file), *statement)
    assert found[:3] == pytest.approx(expected, abs=6e-5)
    assert found.p_value == pytest.approx(p, abs=1e-3)


def test_the_exact_test_finds_the_effect_that_rhcs_strata_share(real_data):
    assert independence_test(nullsig.read(real_data / "rhc-small.txt"), *RHC).p_value <= 0.005


def test_it_also_finds_effects_of_opposite_sign():
    table = frame_of(np.array([[[30, 10], [10, 30]], [[10, 30], [30, 10]]]))
    assert odds_ratio(table, "A", "B", "C").estimate == pytest.approx(1)
    assert independence_test(table, "A", "B", "C").p_value <= 0.003


def test_intervals_cover_the_common_odds_ratio():
    rng, hits = np.random.default_rng(1), 0
    means = np.multiply.outer([[1, 1], [1, 0.5]], rng.uniform(1, 12, 12))
    means[1] *= rng.uniform(0.3, 3, 12)
    for _ in range(400):
        found = odds_ratio(frame_of(rng.poisson(means)), "A", "B", "C")
        hits += found.low <= 0.5 <= found.high
    assert stats.binomtest(hits, 400, 0.95).pvalue > 0.01


def test_a_word_for_no_is_the_reference_unless_the_order_is_declared():
    table = pd.DataFrame(product(["exposed", "unexposed"], ["no", "yes"]), columns=["x", "ill"])
    table["n"] = [10, 30, 30, 10]
    found = odds_ratio(table, "ill", "x")
    assert (found.estimate, found.levels) == (pytest.approx(9), {"ill": "yes", "x": "exposed"})
    declared = table.astype({"ill": pd.CategoricalDtype(["yes", "no"])})
    assert odds_ratio(declared, "ill", "x").levels == {"ill": "no", "x": "unexposed"}


def test_what_the_data_cannot_estimate():
    found = odds_ratio(frame_of(np.array([[9, 0], [3, 8]])), "A", "B")
    assert 1 < found.low < found.estimate == found.high == np.inf
    apart = np.zeros((2, 2, 2), int)
    apart[0, :, 0] = apart[1, :, 1] = 5
    with pytest.raises(NullsigError, match="cannot estimate"):
        odds_ratio(frame_of(apart), "A", "B", "C")
    assert independence_test(frame_of(apart), "A", "B", "C").p_value == 1
    with pytest.raises(NullsigError, match="A has 3"):
        odds_ratio(frame_of(np.ones((3, 2), int)), "A", "B")


def test_a_structural_zero_is_no_evidence():
    table = frame_of(np.array([50] * 7 + [0]).reshape(2, 2, 2))
    assert odds_ratio(table, "A", "B", "C", missing=0).estimate == pytest.approx(1)
    assert odds_ratio(table, "A", "B", missing=0).estimate == pytest.approx(0.5)


def test_unused_levels_and_gaps_in_other_columns_change_nothing():
    records = pd.DataFrame(
        {"a": list("xxxxyyyy"), "b": list("uuuvvvvu"), "c": [*"pqpqpq", None, None]}
    )
    records["a"] = pd.Categorical(records.a, ["w", "x", "y"])
    assert odds_ratio(records, "a", "b").estimate == pytest.approx(9)


def stratified(counts):
    return StratifiedTable(as_frequencies(frame_of(counts)), Statement((0,), (1,), (2,)))


def test_the_general_statistic_of_one_stratum_is_pearsons():
    counts = np.random.default_rng(2).poisson(6, (3, 4, 1))
    pearson, n = stats.chi2_contingency(counts[:, :, 0]).statistic, counts.sum()
    assert common_statistic(stratified(counts)) == (pytest.approx(pearson * (n - 1) / n), 6)


@pytest.mark.parametrize("batch", [100, 20_000])  # a small batch deals, and a large one looks up
def test_sampled_tables_have_their_exact_chances(batch):
    counts = np.dstack([[[3, 1, 0], [2, 4, 0]], [[1, 2, 0], [0, 1, 2]], [[0, 4, 1], [0, 1, 1]]])
    chances = {1: 1.0}  # by the product of n ** n over all cells
    for table in counts.transpose(2, 0, 1):
        sums, own = table.sum(axis=0), {}
        for row in product(*(range(total + 1) for total in sums)):
            if sum(row) == table[0].sum():
                value = math.prod(int(n) ** int(n) for n in [*row, *(sums - row)])
                own[value] = own.get(value, 0) + stats.multivariate_hypergeom.pmf(
                    row, sums, sum(row)
                )
        pairs, chances = product(chances.items(), own.items()), {}
        for (a, p), (b, q) in pairs:
            chances[a * b] = chances.get(a * b, 0) + p * q
    table, values = stratified(counts), np.array(sorted(chances))
    drawn = np.vstack(
        [each for seed in range(20_000 // batch) for each in _sampled(table, batch, seed)]
    )
    observed = np.bincount(
        np.abs(drawn[:, :1] - np.log(values)).argmin(axis=1), minlength=len(values)
    )
    expected = 20_000 * np.array([chances[value] for value in values])
    assert np.abs(observed.cumsum() - expected.cumsum()).max() < 1.63 * np.sqrt(20_000)


def test_counts_far_too_many_for_records_are_tested():
    counts = np.array([[[4, 2], [2, 1]], [[2, 4], [1, 2]]]) * 10**10
    assert independence_test(frame_of(counts), "A", "B", "C").p_value > 0.9
    counts[0, 0, 0] += 10**7
    assert independence_test(frame_of(counts), "A", "B", "C").p_value <= 0.002
