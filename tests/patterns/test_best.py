"""The best score of a search is that of listing and scoring everything."""

import numpy as np
import pytest

import nullsig
from nullsig.config.budget import Budget
from nullsig.io.memory import as_dataset
from nullsig.mining import miners as native
from nullsig.mining.miners import MINERS
from nullsig.patterns import scores as scorer
from nullsig.patterns.narrow_scores import NarrowScorer
from nullsig.patterns.scores import ItemsetScorer
from tests.mining.tables import MARGINS, SHAPES, at_every_count, from_rows, shuffled_rows

NATIVE = MINERS["native"]
each_miner = pytest.mark.parametrize("miner", MINERS.values(), ids=list(MINERS))


def assert_best(miner, cells, min_count, judge):
    counts, best = miner.count_and_best(cells, min_count, Budget(), judge)
    np.testing.assert_array_equal(counts, NATIVE.count(cells, min_count, Budget()))
    found = NATIVE.collect(cells, min_count, Budget())
    scores, classes = (
        judge.score(found)[1],
        np.searchsorted([2, 3, 4, 6, 10], np.diff(found.indptr)),
    )
    assert best.tolist() == [scores[classes == each].min(initial=0) for each in range(6)]
    return best.min()


def swapped(data, n):
    return [as_dataset(sample).cells for sample in nullsig.swap_samples(data, n, seed=1)]


@pytest.mark.parametrize("name", MARGINS)
def test_the_bound_never_hides_a_score(name):
    """Each itemset, at each count, must beat a best that is only just above its own score."""
    rng = np.random.default_rng(1)
    table = MARGINS[name](rng)
    judge = ItemsetScorer(nullsig.fit(table))
    commonest = np.argsort(-table.sum(axis=0))
    drawn = [rng.choice(commonest, size, replace=False) for size in (2, 2, 2, 3, 3, 4, 6, 10)]
    for columns in [commonest[:2], commonest[:3], *drawn]:
        scores = judge.score(at_every_count(columns, len(table)))[1]
        for count, score in enumerate(scores[1:], 1):
            batch = (np.array(part, np.uint32) for part in ([len(columns)], columns, [count]))
            best = np.full(6, min(0.0, score + 1e-6))
            judge.improve(best, *batch)
            assert best.min() == score


@pytest.mark.parametrize("batch", [40, native.BATCH])
@pytest.mark.parametrize("shape", SHAPES)
def test_each_form_of_frame(shape, batch, monkeypatch):
    make, min_count, _ = SHAPES[shape]
    rng = np.random.default_rng(0)
    table = make(rng)
    cells = from_rows(shuffled_rows(table, rng), table.shape[1])
    monkeypatch.setattr(native, "BATCH", batch)
    assert assert_best(NATIVE, cells, min_count, ItemsetScorer(nullsig.fit(table))) < 0


@each_miner
@pytest.mark.parametrize(
    ("name", "min_count"), [("even", 4), ("sparse", 4), ("forced", 1), ("all forced", 1)]
)
def test_swap_samples(miner, name, min_count):
    table = MARGINS[name](np.random.default_rng(1))
    judge = ItemsetScorer(nullsig.fit(table))
    for cells in swapped(table, 4):
        assert_best(miner, cells, min_count, judge)


@each_miner
@pytest.mark.parametrize("min_count", [1, 5])
def test_without_an_itemset_of_two_the_best_is_zero(miner, min_count):
    judge = ItemsetScorer(nullsig.fit(np.eye(3)))
    assert assert_best(miner, from_rows([[0], [1], [2]]), min_count, judge) == 0


def test_a_scorer_for_another_shape_is_refused():
    with pytest.raises(ValueError, match="another shape"):
        NATIVE.count_and_best(from_rows([[0, 5]]), 1, Budget(), ItemsetScorer(nullsig.fit([[1]])))


@pytest.mark.parametrize(
    ("file", "min_count"),
    [("groceries.csv", 10), ("mushroom.dat", 812), ("chess.dat", 1600), ("jmlr.dat", 20)],
)
def test_public_data_with_few_itemsets_scored(real_data, file, min_count, monkeypatch):
    data = nullsig.read(real_data / file, format="baskets")
    judge = ItemsetScorer(nullsig.fit(data))
    for cells in [data.cells, *swapped(data, 2)]:
        assert assert_best(NATIVE, cells, min_count, judge) < 0
    scored, lower_best = [], scorer.lower_best
    monkeypatch.setattr(scorer, "lower_best", lambda *given: scored.append(lower_best(*given)))
    counts, _ = NATIVE.count_and_best(cells, min_count, Budget(), judge)
    assert 0 < sum(scored) < counts.sum() / 10


@pytest.mark.parametrize("n_items", [1, 3, 8, 16])
def test_a_narrow_tables_best_scores(n_items):
    rng = np.random.default_rng(n_items)
    table = rng.random((150, n_items)) < np.linspace(1, 0, n_items) * rng.uniform(1, 1.5, (150, 1))
    for cells in swapped(table, 3):
        assert_best(NATIVE, cells, 1, NarrowScorer(nullsig.fit(table)))
