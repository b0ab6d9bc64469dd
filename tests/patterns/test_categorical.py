import math
from fractions import Fraction

import numpy as np
import pytest
from scipy.stats import binom

import nullsig
from nullsig.config.budget import Budget
from nullsig.errors import ConfigError
from nullsig.io.memory import as_records
from nullsig.mining.itemsets import N_CLASSES, best_by_class
from nullsig.mining.miners import collect_native
from nullsig.patterns.binomial import BinomialScorer, log10_binomial_tail
from tests.oracles.records import chained_records

CHAIN = "a*b + b*c"


@pytest.mark.parametrize(
    ("count", "n", "chance"),
    [(1, 10, 0.5), (7, 7, 0.2), (30, 900, 0.01), (500, 900, 0.01), (900, 900, 0.1)],
)
def test_binomial_tails_equal_the_exact_sum(count, n, chance):
    p = Fraction(str(chance))
    exact = sum(math.comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(count, n + 1))
    found = log10_binomial_tail(np.array([count]), n, np.array([chance]))
    assert found[0] == pytest.approx(
        math.log10(exact.numerator) - math.log10(exact.denominator), abs=1e-3
    )


def test_granted_dependencies_are_no_surprise_and_a_planted_combination_is():
    def flagged(records, null):
        itemsets = nullsig.find_patterns(records, null=null, samples=99, min_count=5).itemsets
        return itemsets.query("p_adjusted <= 0.05").itemset.tolist()

    records = chained_records()
    assert ["a=x", "b=x"] in flagged(records, None)
    assert flagged(records, CHAIN) == []
    records.loc[:30] = ["z", "x", "z"]
    assert flagged(records, CHAIN)[0] == ["a=z", "b=x", "c=z"]


def test_records_from_the_null_are_flagged_within_alpha():
    runs, flagged = 100, 0
    for seed in range(runs):
        keys = {"null": CHAIN, "samples": 19, "min_count": 3, "seed": seed, "alpha": 0.01}
        found = nullsig.find_patterns(chained_records(seed, 200), **keys)
        flagged += found.itemsets.p_adjusted.min() <= 0.2
    assert binom.ppf(0.002, runs, 0.2) <= flagged <= binom.ppf(0.998, runs, 0.2)


def test_the_default_null_is_independence_and_its_statistic_the_models_deviance():
    records = chained_records()
    row = nullsig.significance(records, "deviance", samples=99).iloc[0]
    assert (row.null, row.verdict) == ("independence", "higher")
    assert row.observed == pytest.approx(nullsig.fit_loglinear(records, "a + b + c").deviance)
    under_chain = nullsig.significance(records, "deviance", CHAIN, samples=99).p_greater[0]
    assert under_chain == nullsig.fit_loglinear(records, CHAIN).test(samples=99).p_value


def test_a_misfit_null_is_refused():
    with pytest.raises(ConfigError, match="decomposable"):
        nullsig.find_patterns(chained_records(), null=f"{CHAIN} + a*c")
    with pytest.raises(ConfigError, match="needs categorical records"):
        nullsig.significance(np.eye(3), null="independence")


@pytest.mark.parametrize("formula", ["independence", CHAIN, "saturated"])
@pytest.mark.parametrize("min_count", [1, 40, 10**6])
def test_the_best_score_is_the_lowest_of_all_scores(formula, min_count):
    data = as_records(chained_records(), None)
    scorer = BinomialScorer(nullsig.fit_loglinear(data, formula), data.shape)
    found = collect_native(data.cells, min_count, Budget())
    best, sizes = np.zeros(N_CLASSES), np.diff(found.indptr)
    scorer.improve(best, sizes, found.items, found.counts)
    assert best.tolist() == best_by_class(sizes, scorer.score(found)[1]).tolist()
