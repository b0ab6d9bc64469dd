import subprocess
import sys

import numpy as np
import pytest
from scipy.stats import poisson_binom

import nullsig
from nullsig.data.cells import Kind
from nullsig.errors import BudgetError, ConfigError, FitError, InputError
from nullsig.models.maxent import sums
from nullsig.models.maxent.fit import convergence, fit_degrees
from tests.models.maxent.kinds import all_means, fit_like, for_kinds, planted_means, shaped
from tests.oracles import HARD_CASES
from tests.oracles.tables import margins_of


def assert_margins_hold(model, matrix):
    network = model.kind.network
    expected, given = margins_of(all_means(model), network), margins_of(matrix, network)
    np.testing.assert_allclose(np.append(*expected), np.append(*given), rtol=1e-9)


@pytest.mark.parametrize("case", HARD_CASES["fit"], ids=lambda case: case["name"])
def test_hard_cases(case):
    model = nullsig.fit(case["matrix"], **{key: case[key] for key in Kind._fields})
    means, expected = all_means(model), np.array(case["mean"])
    np.testing.assert_allclose(means, expected, rtol=1e-6)
    forced = np.isin(expected, (0, 1) if case["domain"] == "binary" else 0)
    assert (means[forced] == expected[forced]).all()


@for_kinds()
@pytest.mark.parametrize("solver", ["newton", "gradient"])
def test_planted_means_are_recovered_from_their_margins(kind, solver):
    for seed, spread in enumerate([0.1, 1, 2.5] if solver == "newton" else [1]):
        means = planted_means(kind, np.random.default_rng(seed), 30, spread)
        np.testing.assert_allclose(all_means(fit_like(means, kind, solver=solver)), means, 1e-6)


@for_kinds()
@pytest.mark.parametrize("exact_blocks", [sums.MAX_EXACT_BLOCKS, 0], ids=["direct", "iterative"])
def test_margins_hold_on_skewed_data(kind, exact_blocks, monkeypatch):
    monkeypatch.setattr(sums, "MAX_EXACT_BLOCKS", exact_blocks)
    rng = np.random.default_rng(1)
    for n in [2, 3, 4, 6, 12, 40, 100] * 2:
        shape = n, n if kind.network else rng.integers(1, 2 * n)
        if kind.weighted:
            matrix = 10 ** rng.uniform(-6, 10, shape) * (rng.random(shape) < rng.choice([1, 2 / n]))
            matrix[1:, 1:] *= rng.choice([1, 1e-4, 1e-12])
            matrix = np.ceil(matrix) if kind.domain == "integer" else matrix
        else:
            spread = rng.choice([1, 4, 40])
            t = np.add.outer(*(rng.normal(0, spread, length) for length in shape))
            matrix = rng.logistic(size=shape) < t
        matrix = shaped(matrix, kind)
        assert_margins_hold(fit_like(matrix, kind), matrix)


@pytest.mark.parametrize("domain", ["integer", "real"])
@pytest.mark.parametrize("heavy", [1e3, 1e8, 1e12])
def test_a_light_edge_beside_a_hub_keeps_its_weight(domain, heavy):
    # A triangle's degrees fix its edges, and the hub's multiplier cancels the others'.
    triangle = np.array([[0, heavy, 3 * heavy], [heavy, 0, 1], [3 * heavy, 1, 0]])
    model = fit_degrees(triangle.sum(axis=1), domain=domain)
    np.testing.assert_allclose(all_means(model), triangle, rtol=1e-9)
    assert model.row_multipliers[0] > 0


def test_a_huge_table_needs_no_array_of_its_size():
    rows = np.resize([1, 2, 3, 14], 2_000_000)
    columns = np.resize([5, 45], 400_000)
    model = nullsig.fit_margins(rows, columns)
    assert model.mean(3, np.arange(400_000)).sum() == pytest.approx(14, rel=1e-9)
    assert model.n_multipliers == 6


@for_kinds()
def test_distinct_margins_hold_in_exact_sums(kind):
    rng, n = np.random.default_rng(2), 30_000
    rows = rng.pareto(1.3, n) + 0.01
    columns = rows if kind.undirected else rng.permutation(rows)
    model = nullsig.fit_margins(rows, columns, **kind._asdict())
    assert model.n_multipliers == (n if kind.undirected else 2 * n)
    everyone, errors = np.arange(n), []
    for side, given in enumerate((rows, columns)):
        for line in np.argsort(given)[np.r_[0, 1, 1500:n:1500, -4:0]]:
            exact = model.mean(*(line, everyone)[:: 1 - 2 * side]).sum()
            exact += kind.undirected * model.mean(line, line)
            errors.append(abs(exact / given[line] - 1))
    assert max(errors) <= min(model.residual + 1e-12, 1e-9)


def test_a_fit_that_needs_too_many_blocks_is_refused(monkeypatch):
    monkeypatch.setattr(sums, "MAX_BLOCKS", 100_000)
    with pytest.raises(BudgetError, match="too wide a range"):
        fit_degrees(np.geomspace(1e-20, 1e20, 1000), domain="real", self_loops=True)


def test_nearly_nested_margins_fit_in_few_steps():
    rng = np.random.default_rng(1)
    table = np.add.outer(*rng.normal(size=(2, 400))) > 0.01 * rng.logistic(size=(400, 400))
    model = nullsig.fit(table)
    assert_margins_hold(model, table)
    assert model.iterations < 25


def test_real_totals_may_differ_by_rounding():
    model = nullsig.fit_margins([0.1, 0.2, 1e-9], [0.3 + 1e-9 + 1e-11], domain="real")
    np.testing.assert_allclose(all_means(model)[:, 0], [0.1, 0.2, 1e-9], rtol=1e-9)


def test_narrow_integers_do_not_overflow():
    model = fit_degrees(np.full(3, 250, np.uint8), domain="integer")
    assert (model.total, model.mean(0, 1)) == (750, pytest.approx(125))


@pytest.mark.parametrize(
    ("rows", "columns", "kind", "cause"),
    [
        ([1, 1], [1, 2], (), "add up to 2 and the column sums to 3"),
        ([3, 0], [2, 1], (), "a row sum is 3, and there are only 2 columns"),
        ([3, 3, 0], [3, 2, 1], (), "2 largest row sums add up to 6.*at most 5"),
        ([1, -1], [0], (), r"row_sums\[1\] is -1"),
        ([1], [np.nan], (), r"column_sums\[0\] is nan"),
        ([], [], (), "at least one"),
        ([1, 1], [2], ("binary", "directed"), "one in-degree for each node"),
        ([2, 0], [1, 1], ("binary", "directed"), "largest out-degree is 2.*room for only 1"),
        ([3, 3, 1, 1], [3, 3, 1, 1], ("binary", "undirected"), "2 largest degrees add up to 6"),
        ([1, 2], [2, 1], ("real", "undirected"), "the same degrees"),
        ([9, 4, 4], [9, 4, 4], ("integer", "undirected"), "self-loops.*degree is 9.*only 8"),
        ([5, 1], [3, 3], ("real", "directed"), "in-degree is 3.*out-degrees add up to only 1"),
        ([10**15, 1], [10**15], ("integer",), "1,000,000,000,000,001"),
        ([2**62] * 4, [2**62] * 4, ("integer",), "limit for counts"),
        ([1e-200], [1e-200], ("real",), "range is 1e-100"),
    ],
)
def test_impossible_margins_name_the_cause(rows, columns, kind, cause):
    with pytest.raises(InputError, match=cause):
        nullsig.fit_margins(rows, columns, **Kind(*kind)._asdict())


@pytest.mark.parametrize(
    ("options", "hint"),
    [
        ({"solver": "newtn"}, "Did you mean 'newton'"),
        ({"domain": "reals"}, "Did you mean 'real'"),
        ({"network": "direct"}, "Did you mean 'directed'"),
        ({"self_loops": True}, "Set `network` too"),
    ],
)
def test_unknown_options_name_the_fix(options, hint):
    with pytest.raises(ConfigError, match=hint):
        nullsig.fit_margins([1], [1], **options)


def test_an_unfinished_fit_is_an_error():
    with pytest.raises(FitError, match=r"within 1e-09\. Use `solver: newton`"):
        fit_degrees([2000, 1001, 1001], domain="real", solver="gradient")


def test_both_solvers_descend_to_one_minimum_which_is_the_entropy():
    table = np.random.default_rng(1).random((20, 9)) < np.linspace(0.2, 0.9, 9)
    newton, gradient = (convergence(table, solver, 500) for solver in ("newton", "gradient"))
    assert len(newton) < len(gradient) < 500
    # The paper starts at 0, where every cell is a fair coin.
    assert gradient[0, 0] == pytest.approx(nullsig.fit(table).free_cells * np.log(2))
    assert (np.diff(gradient[:, 0]) < 1e-10).all()
    assert newton[-1, 0] == pytest.approx(gradient[-1, 0])
    assert newton[-1, 0] == pytest.approx(nullsig.fit(table).entropy)
    np.testing.assert_array_equal(convergence(table, "gradient", 2), gradient[:3])


def test_fitting_imports_no_compiler():
    program = "import sys, nullsig; nullsig.fit([[1, 2], [3, 0]]); sys.exit('numba' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)


def test_rasch_difficulties_equal_rs(real_data):
    model = nullsig.fit(nullsig.read(real_data / "lsat6.csv"))
    expected = [-1.5488, 0.5614, 1.6286, 0.1653, -0.8065]
    np.testing.assert_allclose(-model.column_multipliers, expected, atol=1e-4)


def test_brca_means_give_discovers_tail(real_data):
    data = nullsig.read(real_data / "BRCA.mut.csv.gz")
    genes = [list(data.row_labels).index(gene) for gene in ("TP53", "MAP3K1")]
    together = data.matrix[genes].toarray().prod(axis=0).sum()
    means = nullsig.fit(data).mean(np.array(genes)[:, None], np.arange(data.shape[1]))
    assert poisson_binom.cdf(together, means.prod(axis=0)) == pytest.approx(1.207e-10, rel=1e-3)


@pytest.mark.parametrize(
    ("file", "keys"),
    [("WDN_1992.txt", {"format": "matrix", "network": "directed"}), ("us-air97.net.zip", {})],
)
def test_heavy_networks_fit(real_data, file, keys):
    data = nullsig.read(real_data / file, **keys)
    assert data.kind.weighted
    assert_margins_hold(nullsig.fit(data), data.matrix.toarray())
