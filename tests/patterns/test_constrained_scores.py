"""Scores under strata and fixed cells, against a sum over single rows."""

import numpy as np
import pytest
from scipy import stats

import nullsig
from nullsig.config.budget import Budget
from nullsig.io.memory import as_datasets
from nullsig.mining.itemsets import best_by_class
from nullsig.mining.miners import MINERS
from nullsig.patterns.scorers import scorer_for

NATIVE = MINERS["native"]


def baskets(seed, n_strata, n_rows=300, n_items=30):
    rng = np.random.default_rng(seed)
    strata = rng.integers(n_strata, size=n_rows)
    odds = np.exp(rng.normal(-2, 0.7, (n_rows, 1)) + rng.normal(0, 1, (n_strata, n_items))[strata])
    table = rng.random(odds.shape) < odds / (1 + odds)
    table[:8, :3] = True
    missing = np.outer(np.arange(n_rows) % 3 == 0, np.arange(n_items) > 24)
    data = as_datasets(table, {"strata": strata, "missing": missing, "known": [[0, 1]]})
    return data, nullsig.fit(data)


def chances_row_by_row(data, model, items):
    chances, taken = 1.0 * (data.row_sums >= len(items)), 0
    variances = model.sum_variances()[0]
    for item in sorted(items, key=lambda item: (-data.column_sums[item], item)):
        p = model.mean(np.arange(data.shape[0]), item)
        chances *= p * np.maximum(1 - (1 - p) * taken / np.where(variances, variances, np.inf), 0)
        taken = taken + 1 - p
    return chances


@pytest.mark.parametrize("n_strata", [1, 4, 60])
def test_scores_are_the_tails_of_the_rows_chances(n_strata):
    data, model = baskets(1, n_strata)
    found = NATIVE.collect(data.cells, 5, Budget())
    expected, scores = scorer_for(model, data.shape).score(found)
    several = np.flatnonzero(np.diff(found.indptr) > 1)
    for at in several[np.argsort(scores[several])][:: len(several) // 40]:
        chances = chances_row_by_row(
            data, model, found.items[found.indptr[at] : found.indptr[at + 1]]
        )
        assert expected[at] == pytest.approx(chances.sum())
        mass = np.ones(1)
        for chance in chances[chances > 0]:
            mass = np.convolve(mass, [1 - chance, chance])
        assert scores[at] == pytest.approx(np.log10(mass[found.counts[at] :].sum()), abs=0.04)


@pytest.mark.parametrize("min_count", [1, 3, 12])
@pytest.mark.parametrize("n_strata", [1, 4, 60])
def test_the_bound_loses_no_best_score(n_strata, min_count):
    assert_best_scores(*baskets(2, n_strata), min_count)


@pytest.mark.parametrize("n_strata", [1, 3, 20])
def test_nor_does_it_where_a_few_long_rows_decide(n_strata):
    rng = np.random.default_rng(n_strata)
    odds = np.exp(rng.normal(-4.5, 1.4, (200, 1)) + rng.normal(0, 0.6, 500))
    keys = {"strata": rng.integers(n_strata, size=200)} if n_strata > 1 else {}
    data = as_datasets(rng.random(odds.shape) < odds / (1 + odds), keys)
    assert_best_scores(data, nullsig.fit(data), 3)


def assert_best_scores(data, model, min_count):
    scorer = scorer_for(model, data.shape)
    for sample in nullsig.swap_samples(data, 4):
        cells = as_datasets(sample, {}).cells
        found = NATIVE.collect(cells, min_count, Budget())
        scores = scorer.score(found)[1]
        best = NATIVE.count_and_best(cells, min_count, Budget(), scorer)[1]
        assert best.tolist() == best_by_class(np.diff(found.indptr), scores).tolist()
        assert best.min() < 0


def test_the_tails_of_pairs_are_poisson_binomial():
    data, model = baskets(3, 4)
    rows, (a, b) = np.arange(data.shape[0]), np.triu_indices(6, 1)
    counts = (data.matrix.T @ data.matrix).toarray()[a, b]
    greater, less = scorer_for(model, data.shape).pair_tails(a, b, counts)
    for pair, count in enumerate(counts):
        exact = stats.poisson_binom(model.mean(rows, a[pair]) * model.mean(rows, b[pair]))
        wanted = exact.pmf(rows[count:]).sum(), exact.cdf(count)
        assert (greater[pair], less[pair]) == pytest.approx(wanted, rel=0.01)
