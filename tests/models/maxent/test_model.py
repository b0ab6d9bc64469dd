from itertools import product
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import nullsig
from nullsig.data.archive import read_archive, write_archive
from nullsig.errors import InputError
from nullsig.models.maxent import sums
from nullsig.models.maxent.fit import fit_degrees
from tests.models.maxent.kinds import MEANS, all_means, fit_like, for_kinds, planted_means, shaped
from tests.oracles.tables import filled, free_positions, margins_of

LAWS = {
    "binary": stats.bernoulli,
    "integer": lambda means: stats.geom(1 / (1 + means), loc=-1),
    "real": lambda means: stats.expon(scale=means),
}


def every_matrix(kind, shape, values):
    n_cells = len(free_positions(shape, *kind[1:])[0])
    return [filled(cells, shape, *kind[1:]) for cells in product(values, repeat=n_cells)]


@for_kinds("binary")
@pytest.mark.parametrize("first_row", [0.5, 1], ids=["free", "forced"])
def test_probabilities_add_to_one_and_give_the_entropy(kind, first_row):
    shape = (2, 2) if kind[1:] == ("directed", True) else (3, 3 if kind.network else 2)
    shares = np.random.default_rng(1).random(shape)
    shares[0] = first_row
    model = fit_like(shaped(shares, kind), kind)
    matrices = np.array(every_matrix(kind, shape, (0, 1)))
    logs = np.array([model.log_probability(matrix) for matrix in matrices])
    possible = np.isfinite(logs)
    assert possible.all() == (first_row < 1)
    assert np.exp(logs).sum() == pytest.approx(1)
    assert model.entropy == pytest.approx(-np.exp(logs[possible]) @ logs[possible])
    assert model.expected_nonzeros == pytest.approx(np.exp(logs) @ matrices.sum(axis=(1, 2)))


def test_probabilities_of_counts_add_to_one():
    model = fit_degrees([0.05, 0.03], domain="integer", self_loops=True)
    logs = np.array([model.log_probability(m) for m in every_matrix(model.kind, (2, 2), range(5))])
    assert np.exp(logs).sum() == pytest.approx(1, abs=1e-7)
    assert model.entropy == pytest.approx(-np.exp(logs) @ logs, rel=1e-5)


@for_kinds()
@pytest.mark.parametrize("n", [7, 150], ids=["exact", "interpolated"])
def test_totals_over_cells_equal_scipys(kind, n, monkeypatch):
    monkeypatch.setattr(sums, "MAX_EXACT_BLOCKS", 1000)
    means = planted_means(kind, np.random.default_rng(1), n, 1.5, levels=n - 3)
    model, structure = fit_like(means, kind), (means.shape, *kind[1:])
    cells = free_positions(*structure)
    law, sample = LAWS[kind.domain](means[cells]), model.sample(1)
    log_law = law.logpdf if kind.domain == "real" else law.logpmf
    assert model.log_probability(sample) == pytest.approx(log_law(sample.toarray()[cells]).sum())
    variances = filled(law.var(), *structure)
    if kind.undirected:
        # Twice a loop has four times its variance.
        variances += np.diag(variances.diagonal())
    for found, expected in (
        (model.expected_sums(), margins_of(means, kind.network)),
        (model.sum_variances(), margins_of(variances, kind.network)),
    ):
        np.testing.assert_allclose(np.append(*found), np.append(*expected), rtol=1e-8)
    assert model.expected_nonzeros == pytest.approx(filled(law.sf(0), *structure).sum())
    assert model.total == pytest.approx(margins_of(means, kind.network)[0].sum())
    if n < 10:
        assert model.entropy == pytest.approx(law.entropy().sum())


@for_kinds()
def test_theorem_3_1_an_allowed_swap_keeps_the_probability(kind):
    model = fit_like(planted_means(kind, np.random.default_rng(1), 6, 1), kind)
    before, delta = model.sample(1).toarray(), 0.375 if kind.domain == "real" else 1
    before[:2, 2:4] = [[0, 1], [1, 0]]
    swapped, nudged = before.copy(), before.copy()
    swapped[:2, 2:4] += delta * np.array([[1, -1], [-1, 1]])
    nudged[0, 2:4] = swapped[0, 2:4]
    logs = [model.log_probability(shaped(matrix, kind)) for matrix in (before, swapped, nudged)]
    assert logs[1] == pytest.approx(logs[0], abs=1e-10)
    assert abs(logs[2] - logs[0]) > 1e-3


@for_kinds("binary", "integer")
def test_theorem_3_2_samples_with_the_given_margins_are_uniform(kind):
    matrix = np.array([[0, 1, 1, 0], [0, 0, 0, 1], [1, 0, 0, 0], [0, 0, 1, 0]])
    matrix = shaped(matrix, kind)
    margins, model = np.append(*margins_of(matrix, kind.network)), fit_like(matrix, kind)
    cells = free_positions(matrix.shape, *kind[1:])
    draws = LAWS[kind.domain](all_means(model)[cells]).rvs((300_000, len(cells[0])), random_state=1)
    units = [filled(unit, matrix.shape, *kind[1:]) for unit in np.eye(len(cells[0]))]
    to_margins = np.array([np.append(*margins_of(unit, kind.network)) for unit in units])
    hits = draws[(draws @ to_margins == margins).all(axis=1)]
    states, counts = np.unique(hits, axis=0, return_counts=True)
    assert len(states) > 1
    assert stats.chisquare(counts).pvalue > 1e-4
    for state in states:
        log = model.log_probability(filled(state, matrix.shape, *kind[1:]))
        assert log == pytest.approx(-model.entropy)


@pytest.mark.parametrize(
    ("domain", "changes"),
    [
        ("binary", {(0, 1): 2, (1, 0): 2}),
        ("integer", {(0, 1): 0.5, (1, 0): 0.5}),
        ("real", {(0, 1): 2}),
        ("real", {(0, 0): 1}),
        ("real", {(0, 4): 1, (4, 0): 1}),
    ],
    ids=["weight", "fraction", "asymmetry", "loop", "isolated node"],
)
def test_what_the_model_cannot_draw_has_no_probability(domain, changes):
    model = fit_degrees([1, 1, 1, 1, 0], domain=domain)
    matrix = model.sample(1).toarray().astype(float)
    assert np.isfinite(model.log_probability(matrix))
    for cell, value in changes.items():
        matrix[cell] = value
    assert model.log_probability(matrix) == -np.inf


def test_a_matrix_of_another_shape_is_refused():
    with pytest.raises(InputError, match=r"shape \(3, 3\), and the model \(2, 2\)"):
        nullsig.fit(np.eye(2)).log_probability(np.eye(3))


@for_kinds()
def test_multipliers_give_the_means_in_their_gauge(kind):
    means = planted_means(kind, np.random.default_rng(1), 7, 1, levels=4)
    model = fit_like(means, kind)
    rows, columns = model.row_multipliers.to_numpy(), model.column_multipliers.to_numpy()
    np.testing.assert_allclose(shaped(MEANS[kind.domain](np.add.outer(rows, columns)), kind), means)
    if kind.undirected:
        assert (rows == columns).all()
    elif kind.weighted:
        assert rows.max() == pytest.approx(columns.max())
    else:
        assert columns.mean() == pytest.approx(0, abs=1e-12)


def test_lines_without_free_cells_have_no_finite_multiplier():
    table = [[1, 1, 1, 0], [1, 1, 0, 0], [1, 0, 1, 0], [1, 0, 0, 0], [0, 0, 0, 0]]
    model = nullsig.fit(pd.DataFrame(table, list("abcde"), list("wxyz")))
    inf = np.inf
    assert model.row_multipliers.to_dict() == {"a": inf, "b": 0, "c": 0, "d": -inf, "e": -inf}
    assert model.column_multipliers.to_dict() == {"w": inf, "x": 0, "y": 0, "z": -inf}
    assert model.row_tiers["a"] > model.row_tiers["b"] == model.column_tiers["x"]
    assert np.isnan(nullsig.fit([[1, 1], [1, 0]]).row_multipliers[1])


@for_kinds()
def test_a_saved_model_opens_whole(kind, tmp_path):
    model = fit_like(planted_means(kind, np.random.default_rng(1), 5, 1), kind)
    model.save(tmp_path / "model.npz")
    loaded = nullsig.load_model(tmp_path / "model.npz")
    for name in ("kind", "solver", "iterations", "residual", "entropy"):
        assert getattr(loaded, name) == getattr(model, name)
    assert (loaded.sample(3) != model.sample(3)).nnz == 0


def test_labels_survive_saving(tmp_path):
    labels = ["007", "é", (0, ("a", np.int64(1))), np.int32(7), 2.5]
    nullsig.fit(nx.cycle_graph(labels)).save(tmp_path / "model.npz")
    loaded = nullsig.load_model(tmp_path / "model.npz")
    assert loaded.row_labels == loaded.row_multipliers.index.tolist() == labels
    assert loaded.log_probability(nx.cycle_graph(labels)) == pytest.approx(10 * np.log(0.5))


def test_a_model_of_format_1_opens():
    model = nullsig.load_model(Path(__file__).with_name("model_format_1.npz"))
    expected = [[0.5, 0.5, 1, 1]] * 2 + [[0, 0, 0.5, 0.5]] * 2
    np.testing.assert_allclose(all_means(model), expected)
    assert model.column_labels == ["w", "x", "y", "z"]


def test_other_files_are_refused(tmp_path):
    file = tmp_path / "model.npz"
    nullsig.fit([[1, 0], [0, 1]]).save(file)
    header, arrays = read_archive(file)
    write_archive(file, header | {"format_version": 99}, arrays)
    with pytest.raises(InputError, match="Upgrade nullsig"):
        nullsig.load_model(file)
    file.write_text("not a model")
    with pytest.raises(InputError, match="damaged"):
        nullsig.load_model(file)
