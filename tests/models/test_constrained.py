"""The MaxEnt model under strata and fixed cells, against linear programming and its definition."""

import numpy as np
import pytest
from scipy import stats

import nullsig
from nullsig.data import knowledge
from nullsig.data.cells import Kind
from nullsig.models.maxent.domains import DOMAINS
from tests.oracles.constraints import (
    CONSTRAINED_CASES,
    KINDS,
    fixed_mask,
    forced_by_programming,
    free_units,
    kind_keys,
    random_case,
    totals,
)

ALL = ("strata", "missing", "known")


def means_of(model):
    return model.mean(*np.indices(model.shape))


def assert_is_the_maxent_fit(matrix, kind, keys):
    model = nullsig.fit(matrix, **kind_keys(kind) | keys)
    means, forced = means_of(model), forced_by_programming(matrix, kind, keys)
    np.testing.assert_allclose(totals(means, kind, keys), totals(matrix, kind, keys), rtol=1e-9)
    assert (forced == ((means == 0) | ((means == 1) & (not kind.weighted)))).all()
    assert (means[forced] == matrix[forced]).all()
    assert model.free_cells == (~forced).sum()
    # It has the most entropy exactly if its parameters are a combination of the totals.
    units = [unit for unit in free_units(matrix, kind, keys) if not forced[unit > 0].any()]
    if units:
        design = np.array([totals(unit, kind, keys) for unit in units], float)
        t = DOMAINS[kind.domain].parameter(np.array([means[unit > 0][0] for unit in units]))
        np.testing.assert_allclose(design @ np.linalg.lstsq(design, t)[0], t, rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize(
    "case",
    [each for each in CONSTRAINED_CASES if "null" not in each["keys"]],
    ids=lambda case: case["name"],
)
def test_the_listed_cases(case):
    keys = case["keys"]
    assert_is_the_maxent_fit(np.array(case["matrix"]), Kind(network=keys.get("network")), keys)


@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_random_cases(kind):
    rng = np.random.default_rng(1)
    for wanted in [("strata",), ("missing",), ALL] * 2:
        matrix, keys = random_case(kind, rng, 5, wanted, rng.uniform(0.2, 0.7))
        assert_is_the_maxent_fit(matrix, kind, keys)


@pytest.mark.parametrize("domain", ["binary", "integer", "real"])
def test_each_stratum_is_fitted_as_it_would_be_alone(domain):
    matrix, keys = random_case(Kind(domain), np.random.default_rng(2), 60, ["strata"], 0.1)
    if domain != "binary":
        matrix = matrix * 10 ** np.random.default_rng(2).integers(0, 6, (60, 1))
    model, entropy = nullsig.fit(matrix, domain=domain, **keys), 0
    for rows in (keys["strata"] == 0, keys["strata"] == 1):
        alone = nullsig.fit(matrix[rows], domain=domain)
        np.testing.assert_allclose(means_of(model)[rows], means_of(alone), rtol=1e-6)
        np.testing.assert_allclose(model.sum_variances()[0][rows], alone.sum_variances()[0], 1e-6)
        tails = model.log_tail(*np.indices(model.shape), 1)[rows]
        np.testing.assert_allclose(tails, alone.log_tail(*np.indices(alone.shape), 1), rtol=1e-6)
        entropy += alone.entropy
    assert model.entropy == pytest.approx(entropy)


@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_samples_have_the_models_means_and_variances(kind):
    matrix, keys = random_case(kind, np.random.default_rng(3), 9, ALL)
    model, rng = nullsig.fit(matrix, **kind_keys(kind) | keys), np.random.default_rng(3)
    drawn = np.array([model.sample(rng).toarray() for _ in range(1500)])
    mask = fixed_mask(matrix, kind, keys)
    assert (drawn[:, mask] == matrix[mask]).all()
    errors = drawn.std(axis=0) / np.sqrt(len(drawn)) + 1e-3
    assert (abs(drawn.mean(axis=0) - means_of(model)) < stats.norm.isf(1e-6) * errors).all()
    sums = np.array([totals(each, kind, {})[: len(matrix)] for each in drawn])
    np.testing.assert_allclose(sums.var(axis=0), model.sum_variances()[0], rtol=0.35, atol=1e-9)
    np.testing.assert_allclose(sums.mean(axis=0), model.expected_sums()[0], rtol=0.15)


def test_a_saved_model_keeps_its_constraints(tmp_path):
    matrix, keys = random_case(Kind(), np.random.default_rng(4), 12, ALL)
    model = nullsig.fit(matrix, **keys)
    model.save(tmp_path / "model.npz")
    opened = nullsig.load_model(tmp_path / "model.npz")
    assert opened.constraints.in_full == model.constraints.in_full
    assert opened.constraints.known == [sorted(keys["known"][0])]
    assert (opened.constraints.strata.of_row == keys["strata"]).all()
    assert (opened.sample(1) != model.sample(1)).nnz == 0
    assert (means_of(opened)[keys["missing"]] == 0).all()


def test_empty_strata_and_tables_fit():
    assert nullsig.fit(np.zeros((3, 2)), strata=[0, 1, 1]).sample(1).nnz == 0
    matrix = np.array([[0, 0], [1, 0], [0, 1], [0, 0]])
    assert means_of(nullsig.fit(matrix, strata=list("abbc"))).tolist() == [
        *([0, 0], [0.5, 0.5], [0.5, 0.5], [0, 0])
    ]


def test_too_many_kinds_of_cell_are_refused(monkeypatch):
    monkeypatch.setattr(knowledge, "MOST_BLOCKS", 50)
    matrix, keys = random_case(Kind(), np.random.default_rng(5), 20, ["missing"])
    with pytest.raises(nullsig.NullsigError, match="kinds of cell, and the limit is 50"):
        nullsig.fit(matrix, **keys)
