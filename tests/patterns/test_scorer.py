"""Expected counts, scores and pair tails, against their definitions and published values."""

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import binom

import nullsig
from nullsig.mining.itemsets import Itemsets
from nullsig.patterns.poisson_binomial import Trials
from nullsig.patterns.scores import IMPOSSIBLE, LAST_RESORT, Blocks, ItemsetScorer, score_itemsets
from tests.mining.tables import MARGINS, at_every_count, uneven
from tests.oracles.itemsets import log_chance
from tests.oracles.tails import log_tails

each_table = pytest.mark.parametrize("name", MARGINS)


def fitted(table):
    """The table's scorer, and all its cell probabilities."""
    model = nullsig.fit(table)
    return ItemsetScorer(model), model.mean(*np.indices(table.shape))


def log_chances(table, means, columns, least=0.0):
    columns = sorted(columns, key=lambda column: -table[:, column].sum())
    rows = zip(means.tolist(), table.sum(axis=1), strict=True)
    return np.array([log_chance(row, length, columns, least) for row, length in rows])


def assert_scores(table, scorer, means, columns):
    """Check every count, and return the scores of those that the rows allow."""
    chances = log_chances(table, means, columns)
    exact = log_tails(chances)[0] / np.log(10)
    expected, scores = scorer.score(at_every_count(columns, len(table)))
    close = {"rtol": 1e-8, "atol": 1e-300}
    np.testing.assert_allclose(expected, np.exp(chances).sum(), **close)
    possible = np.isfinite(exact)
    np.testing.assert_allclose(scores[possible], exact[possible], rtol=0, atol=0.03)
    assert scores[0] == 0
    assert np.isfinite(scores).all()
    assert (np.diff(scores) < 1e-9).all()
    return scores[possible]


@each_table
def test_scores_match_convolution(name):
    rng = np.random.default_rng(1)
    table = MARGINS[name](rng)
    scorer, means = fitted(table)
    commonest = np.argsort(-table.sum(axis=0))
    for size in (2, 3, 5, 9):
        assert_scores(table, scorer, means, commonest[:size])
        assert_scores(table, scorer, means, rng.choice(commonest, size, replace=False))


def test_chances_that_underflow_and_differ_by_more_than_floats_span():
    rng = np.random.default_rng(1)
    table = rng.random((24, 4000)) < np.repeat([0.97, 0.5, 0.15], [2, 6, 16])[:, None]
    scorer, means = fitted(table)
    chances = log_chances(table, means, range(380))
    assert np.isfinite(chances).all()
    assert np.ptp(chances) > 750
    assert assert_scores(table, scorer, means, range(380))[-1] < -5000


@pytest.mark.parametrize("spread", [0.1, 1, 10])
def test_chances_from_nearly_certain_to_minute(spread):
    """Without a correction, 200 like items give each group of rows any chance at all."""
    rng = np.random.default_rng(1)
    for _ in range(30):
        sizes = rng.geometric(0.1, 5)
        odds = rng.normal(0, 3) + spread * rng.normal(size=5) + rng.choice([-10, 5])
        means = expit(odds.clip(max=20))
        blocks = Blocks(means[None], sizes.astype(float), np.full(5, 200), np.zeros(5))
        indptr, ranks, counts = at_every_count([0] * 200, sizes.sum())
        expected, scores = np.empty((2, len(counts)))
        ranks = ranks.astype(np.uint32)
        score_itemsets(blocks, Trials.empty(5), indptr, ranks, counts, expected, scores)
        exact = log_tails(np.repeat(200 * np.log(means), sizes))[0] / np.log(10)
        np.testing.assert_allclose(scores, exact, rtol=0, atol=0.03)


def test_the_saddlepoint_at_its_worst():
    """Nearly certain rows beside nearly impossible ones give the sharpest peak for a variance."""
    sizes, count = np.array([300.0, 300.0]), np.array([300])
    for variance in np.arange(1, 5, 0.05):
        odds = np.log(variance / 600) * np.array([-1, 1]) - 5
        blocks = Blocks(expit(odds)[None], sizes, np.ones(2, int), np.zeros(2))
        expected, score = np.empty((2, 1))
        one_item = np.arange(2), np.zeros(1, np.uint32), count
        score_itemsets(blocks, Trials.empty(2), *one_item, expected, score)
        exact = log_tails(np.repeat(np.log(expit(odds)), 300))[0][300] / np.log(10)
        assert score[0] == pytest.approx(exact, abs=0.03)


def test_a_million_rows():
    n_rows, counts = 10**6, np.array([160_000, 166_000, 166_667, 167_500, 175_000])
    scorer = ItemsetScorer(nullsig.fit_margins(np.full(n_rows, 2), np.full(4, n_rows // 2)))
    greater, less = scorer.pair_tails(0, 1, counts + 83_333)
    np.testing.assert_allclose(greater, binom.sf(counts + 83_332, n_rows, 1 / 4), rtol=1e-5)
    np.testing.assert_allclose(less, binom.cdf(counts + 83_333, n_rows, 1 / 4), rtol=1e-5)
    # Each row's variance is 1, so the correction is 3/4.
    counts += 20_833
    scores = scorer.score(Itemsets.from_sizes(np.full(5, 2), np.tile([0, 1], 5), counts))[1]
    np.testing.assert_allclose(scores, np.log10(binom.sf(counts - 1, n_rows, 3 / 16)), atol=1e-4)


def test_a_count_beyond_the_rows_with_a_chance():
    table = uneven(np.random.default_rng(1), 60, 30, 1, -1)
    scorer, means = fitted(table)
    columns = np.argsort(table.sum(axis=0))[5:13]
    first, second = (log_chances(table, means, columns, least) for least in (0, LAST_RESORT))
    allowed = np.isfinite(first)
    spare = second[np.isfinite(second) & ~allowed]
    n_impossible = len(table) - allowed.sum() - len(spare)
    assert min(allowed.sum(), len(spare), n_impossible) > 3
    exact = (first[allowed].sum() + log_tails(spare)[0]) / np.log(10)
    exact = np.append(exact, exact[-1] + IMPOSSIBLE * np.arange(1, n_impossible + 1))
    scores = scorer.score(at_every_count(columns, len(table)))[1]
    np.testing.assert_allclose(scores[allowed.sum() :], exact, rtol=0, atol=0.03)


def test_single_items_and_no_itemsets():
    scorer, _ = fitted(MARGINS["even"](np.random.default_rng(1)))
    expected, scores = scorer.score(at_every_count([3], 200))
    assert expected.tolist() == list(range(201))
    assert not scores.any()
    none = Itemsets.from_sizes(*np.empty((3, 0), int))
    assert [len(array) for array in scorer.score(none)] == [0, 0]


def test_scores_are_bit_equal_however_rows_and_columns_are_numbered():
    rng = np.random.default_rng(1)
    table = MARGINS["uneven"](rng)
    order = rng.permutation(table.shape[1])
    one, other = fitted(table)[0], fitted(rng.permutation(table)[:, order])[0]
    for size in range(2, 9):
        columns = rng.choice(table.shape[1], size, replace=False)
        np.testing.assert_array_equal(
            one.score(at_every_count(order[columns], 40)), other.score(at_every_count(columns, 40))
        )


@each_table
def test_pair_tails_match_convolution(name):
    rng = np.random.default_rng(2)
    table = MARGINS[name](rng)
    scorer, means = fitted(table)
    ranked = np.argsort(table.sum(axis=0))
    for a, b in [ranked[:2], ranked[-2:], *(rng.permutation(ranked)[:2] for _ in range(6))]:
        with np.errstate(divide="ignore"):
            exact = np.exp(log_tails(np.log(means[:, a] * means[:, b])))
        tails = np.array(scorer.pair_tails(a, b, np.arange(len(table) + 1)))
        np.testing.assert_allclose(tails, exact, rtol=1e-6, atol=1e-300)
        assert ((tails >= 0) & (tails <= 1)).all()


def test_only_a_binary_table_has_a_scorer():
    with pytest.raises(ValueError, match="binary table"):
        ItemsetScorer(nullsig.fit(np.array([[3, 1], [1, 2]])))


def test_the_commonest_pair_of_groceries(real_data):
    data = nullsig.read(real_data / "groceries.csv", format="baskets")
    pair = np.argsort(data.matrix.sum(axis=0))[-2:]
    expected, _ = ItemsetScorer(nullsig.fit(data)).score(at_every_count(pair, 0))
    assert expected[0] == pytest.approx(617, abs=0.5)


def test_the_tails_that_discover_publishes(real_data):
    data = nullsig.read(real_data / "BRCA.mut.csv.gz", transpose=True)
    genes = ["TP53", "CDH1", "GATA3", "MAP3K1", "PIK3CA"]
    columns = [list(data.column_labels).index(gene) for gene in genes]
    table = data.matrix[:, columns].toarray()
    scorer = ItemsetScorer(nullsig.fit(data))
    _, less = scorer.pair_tails(columns[0], columns[1:], table[:, 0] @ table[:, 1:])
    assert [f"{p:.3e}" for p in less] == ["6.351e-17", "5.471e-15", "1.207e-10", "1.225e-10"]
