import math
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import nullsig
from nullsig.errors import BudgetError, ConfigError, FitError
from nullsig.mining.itemsets import Itemsets
from nullsig.models.loglinear import fit as ipf
from nullsig.models.loglinear.model import fit_loglinear
from tests.oracles import loglinear as oracle
from tests.oracles.loglinear import formula_of, frame_of

SLIDES = np.array([[2, 5, 3], [10, 20, 10], [8, 35, 7]])
NO_THREE_WAY = [(0, 1), (0, 2), (1, 2)]
# No margin is 0, yet the two empty corners must stay empty.
CORNERS = np.array([0, 3, 4, 2, 5, 1, 6, 0]).reshape(2, 2, 2)


def random_case(seed, fewest=0):
    rng = np.random.default_rng(seed)
    shape = rng.choice([1, 2, 3], rng.integers(3, 6), p=[0.05, 0.65, 0.3])
    counts = fewest + rng.poisson(rng.exponential(rng.choice([0.5, 1.5, 6]), shape))
    counts.flat[-1] += 1
    terms = oracle.random_terms(rng, len(shape))
    return counts, terms, fit_loglinear(frame_of(counts), formula_of(terms))


def dense(model):
    return model.fitted.fitted.to_numpy().reshape([len(v.levels) for v in model.variables])


def test_the_slides_table():
    model = fit_loglinear(frame_of(SLIDES), "independence")
    assert_allclose(model.fitted.fitted.unstack(), [[2, 6, 2], [8, 24, 8], [10, 30, 10]])
    assert model.fitted.observed.tolist() == SLIDES.ravel().tolist()
    assert (round(model.deviance, 4), round(model.pearson, 4), model.df) == (4.4693, 4.4667, 4)
    assert model.aic == pytest.approx(model.deviance + 2 * 4)
    assert model.bic == pytest.approx(model.deviance + math.log(100) * 4)
    saturated = fit_loglinear(frame_of(SLIDES), "saturated")
    assert (saturated.deviance, saturated.pearson, saturated.df) == (0, 0, 0)
    assert saturated.n_parameters == 8


RHC_CHAIN = (
    "cat1*death + death*swang1 + swang1*gender + gender*race + race*ninsclas + ninsclas*income"
    " + income*ca + ca*age + age*meanbp1"
)


@pytest.mark.parametrize(
    ("file", "formula", "deviance", "df"),
    [
        ("UCBAdmissions.csv", "Dept*Gender + Dept*Admit", 21.7355, 6),
        ("UCBAdmissions.csv", ".^2", 20.2043, 5),
        ("Reinis.csv", "smoke*systol + smoke*mental*phys", 3.8020, 6),
        ("Reinis.csv", "smoke*mental + mental*phys + phys*systol + systol*smoke", 27.4035, 7),
        ("rhc-small.txt", "independence", 22817.1668, 155_491),
        ("rhc-small.txt", RHC_CHAIN, 20727.7684, 155_436),
        ("rhc-small.txt", ".^2", 13310.0264, 155_162),
    ],
)
def test_published_deviances(real_data, file, formula, deviance, df):
    if file == "Reinis.csv":
        data = pd.read_csv(real_data / file)[["smoke", "mental", "phys", "systol", "Freq"]]
    else:
        data = nullsig.read(real_data / file, format="categorical")
    model = fit_loglinear(data, formula)
    assert (round(model.deviance, 4), model.df) == (deviance, df)


@pytest.mark.parametrize("seed", range(60))
def test_fits_and_residuals_match_the_dense_twin(seed):
    counts, terms, model = random_case(seed)
    fitted = oracle.fit(counts, terms)
    assert_allclose(dense(model), fitted, atol=1e-7)
    assert np.array_equal(dense(model) > 0, fitted > 0)
    assert model.deviance == pytest.approx(oracle.deviance(counts, fitted), abs=1e-7)
    live = fitted > 0
    pearson = np.sum((counts - fitted)[live] ** 2 / fitted[live])
    assert model.pearson == pytest.approx(pearson, rel=1e-6, abs=1e-7)
    assert model.df == counts.size - np.linalg.matrix_rank(oracle.design(counts.shape, terms))

    squares = 2 * (stats.poisson.logpmf(counts, counts) - stats.poisson.logpmf(counts, fitted))
    for n in (1, 5, 1000):
        worst = model.residuals(n)
        assert_allclose(worst.residual**2, np.sort(squares[live])[::-1][:n], atol=1e-6)
        places = tuple(np.array([list(oracle.place_of(c).values()) for c in worst.cell]).T)
        assert worst.observed.tolist() == counts[places].tolist()
        assert_allclose(worst.fitted, fitted[places], atol=1e-7)
        assert np.all(worst.residual * (worst.observed - worst.fitted) >= 0)


@pytest.mark.parametrize("seed", range(25))
def test_sparse_tables_get_the_cells_that_their_margins_force(seed):
    counts = np.random.default_rng(seed).poisson(0.7, (3, 3, 3))
    fitted = dense(fit_loglinear(frame_of(counts), ".^2"))
    assert np.array_equal(fitted > 0, oracle.possible_cells(counts, NO_THREE_WAY))
    assert_allclose(fitted, oracle.fit(counts, NO_THREE_WAY), atol=1e-7)


@pytest.mark.parametrize("seed", range(10))
def test_many_forced_cells_are_told_from_those_that_are_only_empty(seed):
    counts = np.random.default_rng(seed).poisson(0.9, (4, 4, 3, 3))
    fitted = dense(fit_loglinear(frame_of(counts), ".^3"))
    possible = oracle.possible_cells(counts, list(combinations(range(4), 3)))
    assert np.array_equal(fitted > 0, possible)


def test_a_fit_on_the_boundary_is_reached():
    assert_allclose(dense(fit_loglinear(frame_of(CORNERS), ".^2")), CORNERS, rtol=1e-8)


def test_nearly_deterministic_associations_converge():
    counts = np.array([100_000, 1, 2, 1, 3, 1, 1, 90_000]).reshape(2, 2, 2)
    fitted = dense(fit_loglinear(frame_of(counts), ".^2"))
    for term in NO_THREE_WAY:
        assert_allclose(oracle.margin(fitted, term), oracle.margin(counts, term), 0, 1e-6)
    assert np.diff(np.diff(np.diff(np.log(fitted), axis=0), axis=1)) == pytest.approx(0, abs=1e-9)


def test_a_fit_that_misses_its_margins_is_an_error(monkeypatch):
    monkeypatch.setattr(ipf, "MOST_NEWTON_ENTRIES", 0)
    with pytest.raises(FitError, match=r"A\*B \+ A\*C \+ B\*C did not converge"):
        fit_loglinear(frame_of(CORNERS), ".^2")


@pytest.mark.parametrize("seed", range(20))
def test_u_terms_rebuild_the_fit(seed):
    counts, _, model = random_case(seed, fewest=1)
    logs, terms = np.zeros(counts.shape), model.u_terms
    for cell, u in zip(terms.cell, terms.u, strict=True):
        place = oracle.place_of(cell)
        assert 0 not in place.values()
        logs[tuple(place.get(axis, slice(None)) for axis in range(counts.ndim))] += u
    assert_allclose(np.exp(logs) * counts.sum(), dense(model))
    assert len(terms) == 1 + model.n_parameters


def test_u_terms_and_ratios_with_zero_cells():
    def answers(counts):
        model = fit_loglinear(frame_of(np.array(counts)), "A*B")
        return model.u_terms.set_index("term").u["A*B"], model.cross_product_ratio("A", "B")

    assert answers([[1, 2], [3, 12]]) == pytest.approx((math.log(2), 2))
    assert answers([[1, 2], [3, 0]]) == (-math.inf, 0)
    assert answers([[1, 0], [3, 4]]) == (math.inf, math.inf)
    u, ratio = answers([[1, 2], [0, 0]])
    assert u is pd.NA
    assert ratio is None


def test_a_zero_margin_does_not_hide_other_u_terms():
    counts = np.random.default_rng(1).integers(1, 9, (2, 2, 2, 2))
    counts[:, :, 0, 0] = 0
    model = fit_loglinear(frame_of(counts), ".^2")
    (p00, p01), (p10, p11) = dense(model)[:, :, 1, 1]
    u = model.u_terms.set_index("term").u
    assert u["A*B"] == pytest.approx(math.log(p00 * p11 / (p01 * p10)))
    assert u["C*D"] == -math.inf


@pytest.mark.parametrize("formula", ["A*B*C + C*D", "A*B + B*C + A*C + C*D", "A*C + B*D + C*D"])
def test_cross_product_ratios(formula):
    model = fit_loglinear(frame_of(np.random.default_rng(2).integers(1, 30, (2, 2, 3, 2))), formula)
    fitted = dense(model)

    def ratio(table):
        return pytest.approx(table[0, 0] * table[1, 1] / (table[0, 1] * table[1, 0]))

    assert model.cross_product_ratio("A", "B") == ratio(fitted.sum((2, 3)))
    assert model.cross_product_ratio("A", "B", {"C": "c2"}) == ratio(fitted[:, :, 2].sum(2))
    found = model.cross_product_ratio("A", "C", {"D": "d0"}, levels=("a1", "c2"))
    assert found == ratio(fitted[:, :, ::2, 0].sum(1))
    with pytest.raises(ConfigError, match="C does not have two levels"):
        model.cross_product_ratio("A", "C")
    with pytest.raises(ConfigError, match="Unknown level 'c3' of C"):
        model.cross_product_ratio("A", "B", {"C": "c3"})


def as_itemsets(sets):
    items = np.array([item for own in sets for item in own], int)
    return Itemsets.from_sizes(np.array(list(map(len, sets))), items, np.zeros(len(sets)))


@pytest.mark.parametrize("seed", range(30))
def test_itemset_probabilities_match_the_dense_table(seed):
    counts, _, model = random_case(seed)
    shares, starts = dense(model) / counts.sum(), np.cumsum([0, *counts.shape[:-1]])
    cells = list(product(*([slice(None), *range(size)] for size in counts.shape)))
    sets = [
        [s + c for s, c in zip(starts, cell, strict=True) if c != slice(None)] for cell in cells
    ]
    found = model.itemset_probabilities(as_itemsets(sets))
    assert_allclose(found, [shares[cell].sum() for cell in cells], atol=1e-9)


def test_itemset_probabilities_in_cliques_of_several_words():
    counts = np.random.default_rng(3).integers(1, 9, (8, 16, 9))
    model = fit_loglinear(frame_of(counts), "A*B + B*C")
    pairs = list(product(range(8), range(24, 33)))
    found = model.itemset_probabilities(as_itemsets([[0, 1, 9], *pairs]))
    assert_allclose(found, [0, *(dense(model).sum(1).ravel() / counts.sum())])


def test_p_asymptotic_needs_large_expected_counts():
    assert fit_loglinear(frame_of(SLIDES), "independence").p_asymptotic is None
    expected = stats.chi2_contingency(3 * SLIDES, lambda_="log-likelihood").pvalue
    assert fit_loglinear(frame_of(3 * SLIDES), "A + B").p_asymptotic == pytest.approx(expected)


def test_tables_of_more_than_2_to_the_63_cells():
    levels = np.random.default_rng(4).integers(2, size=(200, 80))
    levels[100:, 5:] = levels[:100, 5:]
    data = pd.DataFrame(np.array(["no", "yes"])[levels]).add_prefix("x")
    model = fit_loglinear(data, "x0*x1 + x1*x2 + x0*x2")
    assert model.df == 2**80 - 1 - 83
    assert model.iterations > 0
    assert np.isfinite([model.pearson, *model.residuals(3).residual]).all()

    rows, counts = np.unique(levels, axis=0, return_counts=True)
    fitted = 200 * np.where(rows, levels.mean(0), 1 - levels.mean(0)).prod(1)
    deviance = fit_loglinear(data, "independence").deviance
    assert deviance == pytest.approx(oracle.deviance(counts, fitted), rel=1e-12)
    with pytest.raises(BudgetError, match=f"{2**80:,} cells"):
        _ = model.fitted
    with pytest.raises(BudgetError, match=rf"x0\*x1 \+ .* not decomposable.* {2**80:,} cells"):
        fit_loglinear(data, ".^2")
    with pytest.raises(BudgetError, match="u-terms"):
        _ = fit_loglinear(data, "saturated").u_terms
