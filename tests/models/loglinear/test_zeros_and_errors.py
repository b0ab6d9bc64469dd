"""Structural zeros, and standard errors, against a plain Poisson regression and enumeration."""

from collections import Counter
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import gammaln

import nullsig
from nullsig import fit_loglinear
from tests.oracles.loglinear import frame_of

COUNTS = np.random.default_rng(1).poisson(9, (2, 3, 2, 2)) + 1
FORMULAS = ["independence", "A*B + B*C + C*D", "A*B + B*C + A*C + C*D", ".^2", "saturated"]


def design_of(model):
    cells = model.fitted.reset_index()
    return np.transpose(
        [(cells[list(cell)] == pd.Series(cell)).all(axis=1) for cell in model.u_terms.cell]
    ).astype(float)


def covariance_of(model):
    """The inverse information of the Poisson regression, as R's glm has it."""
    design, fitted = design_of(model), model.fitted.fitted.to_numpy()
    return np.linalg.inv(design.T @ (design * fitted[:, None]))


@pytest.mark.parametrize("formula", FORMULAS)
def test_standard_errors_are_the_regressions(formula):
    model = fit_loglinear(frame_of(COUNTS), formula)
    variances = covariance_of(model).diagonal().copy()
    variances[0] -= 1 / COUNTS.sum()  # the constant is of a probability, not of a count
    assert model.u_terms.se.to_numpy(float) == pytest.approx(np.sqrt(variances))


@pytest.mark.parametrize("formula", FORMULAS[1:])
@pytest.mark.parametrize("given", [{}, {"B": "1"}])
def test_a_ratios_error_is_the_delta_methods(formula, given):
    model = fit_loglinear(frame_of(COUNTS), formula)
    cells, slopes = model.fitted.reset_index(), 0
    given = {name: cells[name].unique()[int(at)] for name, at in given.items()}
    for (i, a), (j, d) in product(enumerate(cells.A.unique()), enumerate(cells.D.unique())):
        corner = {"A": a, "D": d} | given
        own = cells.fitted * (cells[list(corner)] == pd.Series(corner)).all(axis=1)
        slopes += (-1) ** (i + j) * own.to_numpy() / own.sum() @ design_of(model)
    found = model.cross_product_interval("A", "D", given)
    assert found.se == pytest.approx(np.sqrt(slopes @ covariance_of(model) @ slopes), abs=1e-7)


def test_errors_equal_rs_glm_on_berkeley(real_data):
    model = fit_loglinear(nullsig.read(real_data / "UCBAdmissions.csv"), ".^2")
    (line,) = model.u_terms.query("term == 'Admit*Gender'").itertuples()
    assert (line.u, line.se) == pytest.approx((0.09987, 0.08085), abs=1e-5)
    assert model.cross_product_interval("Admit", "Gender", {"Dept": "C"}).se == pytest.approx(
        line.se
    )


def test_intervals_cover():
    truth = fit_loglinear(frame_of(COUNTS[:, :, :, 0] * 4), ".^2")
    rng, means, u = np.random.default_rng(2), truth.fitted.fitted.to_numpy(), truth.u_terms.u
    drawn = (frame_of(rng.poisson(means).reshape(2, 3, 2)) for _ in range(200))
    hits = sum(
        (t.low <= u) & (u <= t.high) for t in (fit_loglinear(each, ".^2").u_terms for each in drawn)
    )
    assert min(stats.binomtest(int(n), 200, 0.95).pvalue for n in hits) > 0.01 / len(hits)


def test_a_term_without_an_estimate_says_so():
    model = fit_loglinear(frame_of(np.array([[5, 3], [4, 0]])), "A*B")
    assert model.u_terms.estimable.tolist() == [True, True, True, False]
    with pytest.raises(nullsig.NullsigError, match="cannot estimate"):
        model.cross_product_interval("A", "B")


def test_quasi_independence_of_occupations(real_data):
    keys = {"format": "categorical", "where": "origin != destination"}
    file = real_data / "occupationalStatus.csv"
    assert "No line gives 8 of the 64 cells" in " ".join(nullsig.read(file, **keys).notes)
    data = nullsig.read(file, **keys, missing="unlisted")
    model = fit_loglinear(data, "independence")
    assert (model.deviance, model.df, model.exact) == (pytest.approx(446.840, abs=1e-3), 41, True)
    assert nullsig.independence_test(data, "origin", "destination", samples=19)[:3] == (
        pytest.approx(model.deviance),
        41,
        0.05,
    )
    assert fit_loglinear(data, "saturated").df == 0


def test_u_terms_around_structural_zeros_give_the_fit():
    impossible = np.eye(4, dtype=bool).ravel()
    model = fit_loglinear(
        frame_of(COUNTS.reshape(-1)[:16].reshape(4, 4)), "A + B", missing=impossible
    )
    logs = design_of(model) @ model.u_terms.u.to_numpy(float)
    assert (model.n_records * np.exp(logs) * ~impossible) == pytest.approx(
        model.fitted.fitted.to_numpy()
    )
    assert model.u_terms.se[1:].to_numpy(float) == pytest.approx(
        np.sqrt(covariance_of(model).diagonal()[1:])
    )


@pytest.mark.parametrize(
    ("counts", "formula", "axes"),
    [
        ([[-1, 2, 0], [1, -1, 2], [2, 0, -1]], "A + B", [0, 1]),
        ([[[-1, 1], [1, 0], [1, 1]], [[1, 0], [0, 1], [1, -1]]], "A*C + B*C", [0, 1]),
    ],
)
def test_samples_around_zeros_have_their_exact_chances(counts, formula, axes):
    impossible, counts = np.less(counts, 0), np.maximum(counts, 0)
    model, chances = fit_loglinear(frame_of(counts), formula, missing=impossible.ravel()), {}
    most = np.minimum(*(counts.sum(axis, keepdims=True) for axis in axes)) * ~impossible
    for cells in product(*(range(n + 1) for n in most.ravel())):
        table = np.reshape(cells, counts.shape)
        if all((table.sum(axis) == counts.sum(axis)).all() for axis in axes):
            chances[cells] = np.exp(-gammaln(table + 1).sum())
    # Samples of one seed share a hub, so each has a seed of its own.
    samples = (model.sample(seed, 0) for seed in range(1500))
    drawn = Counter(tuple(each.dense(each.variables).tolist()) for each in samples)
    assert drawn.keys() == chances.keys()
    expected = 1500 * np.array(list(chances.values())) / sum(chances.values())
    assert stats.chisquare([drawn[each] for each in chances], expected).pvalue > 0.001


def test_selection_does_not_take_structural_zeros_for_an_association():
    table = frame_of(np.full((4, 4), 30) * (1 - np.eye(4, dtype=int)))
    assert nullsig.select_loglinear(table).formula == "A*B"
    assert nullsig.select_loglinear(table, missing=0).formula == "A + B"
    assert (
        "Nothing found beyond the structural zeros"
        in nullsig.analyse(table, missing=0, samples=99).verdict
    )
