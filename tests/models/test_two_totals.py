"""The enhanced configuration model and the normal model, checked cell by cell."""

import numpy as np
import pytest
from scipy import optimize, stats

import nullsig
from nullsig.data.cells import Kind
from nullsig.errors import BudgetError, NullsigError
from nullsig.io.memory import as_dataset
from nullsig.models.two_totals import solver
from nullsig.models.two_totals.fill import FillModel
from tests.oracles.constraints import KINDS, kind_keys, random_case, totals

WEIGHTED = [kind for kind in KINDS if kind.weighted]
FILES = {
    **dict.fromkeys(["Safariland.csv", "mite.csv", "danube.spe.txt", "lesmis.gml"], None),
    **dict.fromkeys(["celegansneural.gml", "us-air97.net.zip", "webs/*.csv"], None),
    **dict.fromkeys(["wild/grasslands_semicolon.csv", "wild/Polidori_2025_bom.csv"], None),
    "WDN_1992.txt": "directed",
}


def means_and_chances(model):
    cells = np.indices(model.shape)
    return model.mean(*cells), np.exp(model.log_tail(*cells, 1e-300))


def assert_meets(model, matrix, kind, keys):
    for found, wanted in zip(means_and_chances(model), (matrix, np.sign(matrix)), strict=True):
        assert totals(found, kind, keys) == pytest.approx(totals(wanted, kind, keys), rel=1e-9)


@pytest.mark.parametrize("granted", [(), ("strata",), ("missing",)], ids="+".join)
@pytest.mark.parametrize("kind", WEIGHTED, ids=str)
def test_the_fit_meets_totals_and_fill(kind, granted):
    rng = np.random.default_rng(1)
    for size in (2, 3, 4, 5, 6, 8, 12) * 2:
        matrix, keys = random_case(kind, rng, size, granted, density=rng.uniform(0.1, 1))
        model = nullsig.fit(matrix, fill=True, **kind_keys(kind), **keys)
        assert_meets(model, matrix, kind, keys)
        assert not means_and_chances(model)[1][keys.get("missing", False)].any()


@pytest.mark.parametrize("pattern", FILES)
def test_the_fit_meets_both_on_real_files(real_data, pattern):
    for file in real_data.glob(pattern):
        data = nullsig.read(file, network=FILES[pattern])
        assert_meets(nullsig.fit(data, fill=True), data.matrix.toarray(), data.kind, {})


def test_the_fit_is_the_most_likely_one():
    matrix = np.array([[3, 0, 1, 2], [0, 5, 2, 0], [1, 2, 0, 4], [0, 1, 6, 0]])

    def cells(multipliers):
        u, t = (np.add.outer(*each) for each in multipliers.reshape(2, 2, 4))
        return u, t, np.exp(u) / -np.expm1(np.minimum(t, -1e-9))

    def cost(multipliers):
        u, t, odds = cells(multipliers)
        return np.sum(np.log1p(odds) - (matrix > 0) * (u + t * (matrix - 1)))

    _, t, odds = cells(optimize.minimize(cost, np.repeat([0, -0.3], 8), tol=1e-10).x)
    means, chances = means_and_chances(nullsig.fit(matrix, fill=True))
    assert chances == pytest.approx(odds / (1 + odds), abs=1e-4)
    assert means == pytest.approx(chances / -np.expm1(t), rel=1e-3)


def test_a_line_of_ones_has_no_heavier_cell():
    model = nullsig.fit([[1, 1, 0, 1], [4, 0, 2, 1], [0, 3, 5, 0]], fill=True)
    assert np.isneginf(model.log_tail(0, [0, 1, 2, 3], 2)).all()
    assert all(model.sample(seed)[[0]].max() <= 1 for seed in range(50))


@pytest.mark.parametrize("kind", [Kind("integer"), Kind("real", "undirected", True)], ids=str)
def test_samples_have_the_models_means_and_variances(kind):
    matrix, _ = random_case(kind, np.random.default_rng(2), 9, ())
    model = nullsig.fit(matrix, fill=True, **kind_keys(kind))
    drawn = np.array([model.sample(seed).toarray() for seed in range(2000)])
    sums = np.array([totals(each, kind, {})[:9] for each in drawn])
    assert stats.ttest_1samp(sums, model.expected_sums()[0]).pvalue.min() > 1e-4
    assert sums.var(axis=0) == pytest.approx(model.sum_variances()[0], rel=0.25)
    assert (drawn > 0).mean(axis=0) == pytest.approx(means_and_chances(model)[1], abs=0.05)


def test_a_coarse_fit_has_few_blocks_and_nearly_meets_the_totals():
    rng = np.random.default_rng(3)
    data = as_dataset(rng.lognormal(0, 1, (150, 400)) * (rng.random((150, 400)) < 0.2))
    model = FillModel.fit(data, most_blocks=5000)
    assert model.blocks.n_blocks <= 5000
    assert model.expected_sums()[0] == pytest.approx(data.row_sums, rel=0.15)


@pytest.mark.parametrize("granted", [(), ("strata", "missing")], ids="+".join)
def test_normal_cells_meet_the_sums_and_the_squares(granted):
    rng, kind = np.random.default_rng(4), Kind("signed")
    keys = random_case(Kind("real"), rng, 12, granted)[1]
    matrix = rng.normal(rng.normal(size=11), np.geomspace(1e-3, 1e4, 11), (12, 11))
    matrix[:, 2], matrix[:, 5] = -3, 0
    matrix[keys.get("missing", False)] = 0
    model = nullsig.fit(matrix, domain="signed", **keys)
    rows, columns = np.indices(matrix.shape)
    means = model.mean(rows, columns)
    deviations = (model.deviations[model.blocks.of_cells(rows, columns)]) * (matrix != 0)
    assert totals(means, kind, keys) == pytest.approx(totals(matrix, kind, keys), rel=1e-7)
    squares = totals(means**2 + deviations**2, kind, keys)
    assert squares == pytest.approx(totals(matrix**2, kind, keys), rel=1e-9)
    assert model.log_tail(0, 7, means[0, 7] + deviations[0, 7]) == pytest.approx(
        stats.norm.logsf(1)
    )
    drawn = np.array([model.sample(seed).toarray() for seed in range(300)])
    assert (drawn[:, :, [2, 5]] == matrix[:, [2, 5]]).all()
    assert stats.kstest(drawn[:, 0, 7], "norm", (means[0, 7], deviations[0, 7])).pvalue > 1e-3


@pytest.mark.parametrize("keys", [{"fill": True}, {"domain": "signed"}])
def test_a_saved_model_draws_the_same_samples(tmp_path, keys):
    model = nullsig.fit(np.random.default_rng(5).poisson(1, (6, 5)), **keys)
    model.save(tmp_path / "model.npz")
    loaded = nullsig.load_model(tmp_path / "model.npz")
    assert (loaded.sample(1) != model.sample(1)).nnz == 0
    assert loaded.constraints.description == model.constraints.description


def test_too_many_kinds_of_cell_are_refused(monkeypatch):
    monkeypatch.setattr(solver, "MOST_BLOCKS", 10)
    with pytest.raises(BudgetError, match="swap_fill"):
        nullsig.fit(np.random.default_rng(6).random((5, 5)), fill=True)


@pytest.mark.parametrize("text", ["id,a,b\nx,-1.5,2\ny,0,-3\nz,1,1\n", None])
def test_a_file_with_negative_values_needs_the_key(tmp_path, text):
    keys = {} if text else {"row_column": "id", "item_column": "of", "value_column": "v"}
    file = tmp_path / "signed.csv"
    file.write_text(text or "id,of,v\nx,a,-1.5\nx,b,2\ny,b,-3\nz,a,1\nz,b,1\n")
    with pytest.raises(NullsigError, match="negative"):
        nullsig.read(file, **keys)
    data = nullsig.read(file, domain="signed", **keys)
    assert data.matrix.toarray().tolist() == [[-1.5, 2], [0, -3], [1, 1]]
