import numpy as np
import pytest
from scipy import sparse, stats

import nullsig
from nullsig._jit.rng import named_stream
from nullsig.data.cells import Kind
from nullsig.errors import BudgetError
from nullsig.models.maxent import sampler
from nullsig.models.maxent.fit import fit_degrees
from tests.models.maxent.kinds import all_means, fit_like, for_kinds, planted_means, shaped
from tests.oracles.tables import free_positions

LEVEL = 1e-4


@pytest.fixture(params=["groups", "buckets"])
def bucketing(request, monkeypatch):
    """Wide buckets make any fault in the thinning large."""
    monkeypatch.setattr(sampler, "CELLS_AT_ONCE", 50)
    if request.param == "buckets":
        monkeypatch.setattr(sampler, "FEW_BLOCKS", 0)
        monkeypatch.setattr(sampler, "BLOCKS_PER_NONZERO", 0)
        monkeypatch.setattr(sampler, "BUCKET_WIDTH", 2)


def draw_dense(model, n):
    draws, stream = np.zeros((n, *model.shape)), named_stream(1, str(model.kind))
    for draw in draws:
        cells = model.sampler.draw(stream)
        np.add.at(
            draw, (cells.row_of_cell(), cells.indices), cells.values if model.kind.weighted else 1
        )
    return draws


def uniform_scores(domain, draws, means):
    """Each draw's place in its cell's distribution, spread evenly within a discrete step."""
    if domain == "real":
        return stats.expon.cdf(draws, scale=means)
    law = stats.bernoulli(means) if domain == "binary" else stats.geom(1 / (1 + means), loc=-1)
    return law.cdf(draws) - np.random.default_rng(0).random(draws.shape) * law.pmf(draws)


@for_kinds()
@pytest.mark.usefixtures("bucketing")
def test_cells_are_independent_and_each_has_its_distribution(kind):
    n, means = 1500, planted_means(kind, np.random.default_rng(3), 9, 1.5, levels=4)
    draws = draw_dense(fit_like(means, kind), n)
    assert all((draw == shaped(draw, kind)).all() for draw in draws[:100])
    cells = free_positions(means.shape, *kind[1:])
    scores = uniform_scores(kind.domain, draws[:, *cells], means[cells])
    assert stats.kstest(scores.ravel(), "uniform").pvalue > LEVEL
    normals = stats.norm.ppf(scores)
    assert stats.chi2.sf(n * (normals.mean(axis=0) ** 2).sum(), normals.shape[1]) > LEVEL
    correlations = np.corrcoef(normals.T)[np.triu_indices(normals.shape[1], 1)]
    assert stats.chi2.sf((n - 1) * (correlations**2).sum(), len(correlations)) > LEVEL


@pytest.mark.parametrize(
    ("degrees", "kind"),
    [
        ([6, 4, 4, 2, 2, 2, 2], Kind("binary", "undirected")),
        ([5, 4, 2, 2, 0], Kind("binary", "undirected", True)),
        ([4, 2, 2, 2, 3, 0], Kind("binary", "directed")),
        ([10, 5, 3, 2, 0], Kind("integer", "undirected")),
        ([11, 5, 4, 3, 0], Kind("integer", "directed")),
    ],
    ids=str,
)
@pytest.mark.usefixtures("bucketing")
def test_forced_cells_and_hubs_are_drawn_right(degrees, kind):
    model, n = nullsig.fit_margins(degrees, degrees, **kind._asdict()), 1500
    means, draws = all_means(model), draw_dense(model, n)
    variances = means * (1 + means if kind.weighted else 1 - means)
    assert model.forced_cells > 0
    assert (draws[:, variances == 0] == means[variances == 0]).all()
    free = np.triu(variances > 0) if kind.undirected else variances > 0
    squares = n * (draws.mean(axis=0) - means)[free] ** 2 / variances[free]
    assert stats.chi2.sf(squares.sum(), free.sum()) > LEVEL


@for_kinds()
def test_samples_follow_the_conventions_of_cells(kind):
    model = fit_like(planted_means(kind, np.random.default_rng(1), 9, 1), kind)
    cells = model.sampler.draw(named_stream(1, "test"))
    assert cells.indptr.dtype == cells.indices.dtype == np.int32
    assert cells.to_csr().has_canonical_format
    if kind.weighted:
        assert cells.values.dtype == (np.int64 if kind.domain == "integer" else np.float64)
        assert (cells.values > 0).all()
    else:
        assert cells.values is None


@pytest.mark.parametrize("domain", ["binary", "integer"])
def test_a_large_sample_with_distinct_degrees_has_those_degrees(domain):
    degrees = np.sort(np.random.default_rng(1).pareto(1.5, 100_000) + 1)
    model = fit_degrees(degrees, domain=domain)
    errors = model.sample(1).sum(axis=1) - degrees
    parts = errors.reshape(100, -1).sum(axis=1), model.sum_variances()[0].reshape(100, -1).sum(1)
    # An edge inside a part counts twice, which at most doubles the part's variance.
    assert np.abs(parts[0] / np.sqrt(2 * parts[1])).max() < 4


def test_a_sample_of_a_huge_sparse_table_is_cheap_and_keeps_its_shape():
    sample = nullsig.fit_margins(np.full(1_000_000, 0.1), np.full(1_000_000, 0.1)).sample(1)
    assert isinstance(sample, sparse.csr_array)
    assert sample.shape == (1_000_000, 1_000_000)
    assert sample.has_canonical_format
    assert abs(sample.nnz - 100_000) < 4 * 100_000**0.5


def test_the_largest_counts_do_not_overflow():
    draws = draw_dense(nullsig.fit_margins([2**52], [2**52], domain="integer"), 1000)
    assert stats.kstest(draws.ravel() / 2**52, "expon").pvalue > LEVEL


def test_a_dense_real_sample_is_refused():
    with pytest.raises(BudgetError, match="9,999,900,000 non-zero cells"):
        fit_degrees(np.full(100_000, 2.5), domain="real").sample(1)
