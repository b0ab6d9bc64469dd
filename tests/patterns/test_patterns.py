from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

import nullsig
from nullsig.errors import InputError
from nullsig.patterns.yardsticks import Yardsticks


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(1)
    cells = rng.random((400, 30)) < np.outer(rng.uniform(0.5, 1.5, 400), np.linspace(0.3, 0.04, 30))
    cells[:40, 20:25] = cells[30:60, [3, 24, 26, 27]] = cells[100:125, [10, 28, 29]] = True
    return cells


@pytest.fixture(scope="module")
def found(table):
    return nullsig.find_patterns(table, samples=39, min_count=6)


def test_every_closed_itemset_is_ranked(table, found):
    itemsets = found.itemsets
    assert set(map(frozenset, itemsets.itemset)) == set(
        nullsig.closed_itemsets(table, min_count=6).itemsets
    )
    assert itemsets.log10_p.is_monotonic_increasing
    assert itemsets["count"].tolist() == [
        table[:, items].all(axis=1).sum() for items in itemsets.itemset
    ]
    assert itemsets.query("p_adjusted <= 0.05").shape[0] > 20
    for _, own in itemsets.query("size in (2, 3, 4)").groupby("size"):
        assert own.p_adjusted.is_monotonic_increasing


def test_yardsticks_give_every_member_of_the_pool_its_own_rank():
    rng = np.random.default_rng(1)
    best = -rng.gumbel([4, 6, 80], [0.5, 0.5, 20], (200, 3)) * (rng.random((200, 3)) < [1, 1, 0.1])
    classes = np.arange(3)
    p = [Yardsticks(np.roll(best, -at, 0)).p_adjusted(best[at], classes) for at in range(200)]
    # The members at a quantile of their class can tie.
    surplus = np.round(200 * np.sort(np.min(p, axis=1))[:80]) - np.arange(1, 81)
    assert 0 == surplus.min() <= surplus.max() <= 2
    assert (np.array(p) <= 0.1).sum(axis=0).min() >= 3
    assert ((best < Yardsticks(best).to_beat(0.1) - 1e-9) == (np.array(p) <= 0.1)).all()


def test_the_short_list_is_the_planted_tiles(table, found):
    assert found.tiles.itemset.tolist()[:3] == [[20, 21, 22, 23, 24], [3, 24, 26, 27], [10, 28, 29]]
    assert not any(set(a) <= set(b) for a, b in permutations(found.tiles.itemset, 2))
    assert found.tiles.bits[0] == pytest.approx(nullsig.score_tile(table, range(20, 25)).bits)


def test_near_copies_are_reported_once_as_rows_and_hide_nothing():
    rng = np.random.default_rng(2)
    cells = rng.random((300, 400)) < 0.02
    cells[[5, 9], 100:160] = cells[20:50, :2] = cells[9, 300:310] = True
    found = nullsig.find_patterns(cells, samples=39, min_count=2)
    assert found.similar_rows.rows.tolist() == [[5, 9]]
    assert found.tiles.itemset.tolist() == [[0, 1]]


@pytest.mark.parametrize(("n_rows", "n_items"), [(20, 8), (30, 10)])
def test_a_long_bundle_is_a_tile_and_its_supersets_are_no_copied_rows(n_rows, n_items):
    cells = np.random.default_rng(0).random((1000, 60)) < 0.1
    cells[:n_rows, :n_items] = True
    found = nullsig.find_patterns(cells, samples=99)
    assert found.tiles.itemset.tolist() == [list(range(n_items))]
    assert not len(found.similar_rows)


def test_each_rule_beats_the_shorter_ones_and_no_independent_item_is_in_one(table, found):
    assert found.rules.antecedents.map(len).max() > 1
    for rule in found.rules.itertuples():
        (consequent,), items = rule.consequents, rule.antecedents
        before, after = table[:, items].all(axis=1), table[:, consequent]
        assert rule.support == pytest.approx((before & after).mean())
        assert rule.confidence == pytest.approx(after[before].mean())
        assert rule.lift == pytest.approx(after[before].mean() / after.mean())
        shorter = (list(less) for size in range(len(items)) for less in combinations(items, size))
        rival = max(after[table[:, less].all(axis=1)].mean() for less in shorter)
        assert rule.confidence > rule.shorter_confidence == pytest.approx(rival)
        assert {consequent, *items} <= {3, 10, *range(20, 25), *range(26, 30)}


def test_a_rules_expected_count_is_mantel_and_haenszels(table, found):
    bands = (np.log(np.maximum(table.sum(axis=1), 1)) / np.log(1.25)).astype(int)
    for rule in found.rules.itertuples():
        expected = []
        for item in rule.antecedents:
            held = table[:, [each for each in rule.antecedents if each != item]].all(axis=1)
            parts = (table[held & (bands == band)] for band in np.unique(bands[held]))
            expected.append(sum(x[:, item].sum() * x[:, rule.consequents[0]].mean() for x in parts))
        assert rule.observed_over_expected == pytest.approx(rule.count / max(expected))


def test_only_the_leading_itemsets_are_listed_unless_all_are_asked_for(table, found, monkeypatch):
    monkeypatch.setattr("nullsig.patterns.accumulators.OTHERS_WRITTEN", 7)
    keys = {"samples": 39, "min_count": 6}
    some = nullsig.find_patterns(table, **keys).itemsets
    assert len(some) == (found.itemsets.p_adjusted <= 0.05).sum() + 7
    assert nullsig.find_patterns(table, all_itemsets=True, **keys).itemsets.equals(found.itemsets)


def test_a_chosen_count_makes_room_for_the_datas_itemsets():
    chances = np.full((120, 120), 0.3)
    chances[:60, :25], chances[60:, :25] = 0.9, 0.1
    cells = np.random.default_rng(1).random(chances.shape) < chances
    keys = {"samples": 39, "max_itemsets": 20_000}
    rows = nullsig.significance(cells, "closed_itemsets", **keys)
    noise = nullsig.significance(next(nullsig.swap_samples(cells, 1)), "closed_itemsets", **keys)
    assert rows.verdict[0] == "higher"
    assert rows.attrs["min_count"] > noise.attrs["min_count"]


def test_few_items_get_the_exact_expected_counts():
    rng = np.random.default_rng(1)
    cells = rng.random((2000, 6)) < np.outer(rng.uniform(0.5, 1.5, 2000), np.linspace(0.6, 0.2, 6))
    drawn = np.array([each.toarray() for each in nullsig.swap_samples(cells, 100)])
    for items in ([0, 1], [1, 3, 5], [0, 1, 2, 4]):
        counts, score = (
            drawn[:, :, items].all(axis=2).sum(axis=1),
            nullsig.score_itemset(cells, items),
        )
        assert score.expected == pytest.approx(counts.mean(), abs=0.4 * counts.std())


def test_a_named_itemset_gets_the_tables_numbers(table, found):
    frame, best = pd.DataFrame(table).add_prefix("item"), found.itemsets.iloc[0]
    score = nullsig.score_itemset(frame, [f"item{item}" for item in best.itemset])
    assert (score.observed, score.expected, score.log10_p) == (
        best["count"],
        best.expected,
        best.log10_p,
    )
    with pytest.raises(InputError, match="Did you mean 'item21'"):
        nullsig.score_itemset(frame, ["item1", "itm21"])
    with pytest.raises(InputError, match="not a mask"):
        nullsig.score_tile(table, [0, 1], rows=table[:, 0])


def test_a_named_tiles_probability_is_the_share_of_samples_that_fill_it(table):
    model, rng = nullsig.fit(table[:12, :6]), np.random.default_rng(1)
    row = table[:12, :6].sum(axis=1).argmax()
    share = np.mean([model.sample(rng).toarray()[row, [0, 1]].all() for _ in range(3000)])
    tile = nullsig.score_tile(table[:12, :6], [0, 1], rows=[row])
    assert share > 0.05
    assert tile.probability == pytest.approx(share, abs=3.5 * np.sqrt(share / 3000))
    assert tile.filled == table[row, [0, 1]].all()


@pytest.mark.parametrize("cells", [[[0, 0]], [[1]], [[1, 1], [1, 1]], np.eye(3), np.tri(4)])
def test_a_table_with_nothing_to_find_flags_nothing(cells):
    found = nullsig.find_patterns(cells, samples=39, min_count=1)
    assert found.tiles.empty
    assert found.rules.empty
    assert (found.itemsets.p_adjusted == 1).all()
    assert (found.pairs.p_adjusted == 1).all()


def test_swap_randomised_data_is_flagged_within_alpha(table):
    runs, flagged = 200, np.zeros(2, int)
    for seed, noise in enumerate(nullsig.swap_samples(table[:150], runs, seed=99)):
        found = nullsig.find_patterns(noise, samples=39, min_count=5, seed=seed, swap_rounds=15)
        flagged += [each.p_adjusted.min() <= 0.05 for each in (found.itemsets, found.pairs)]
    assert (flagged > 0).all()
    assert (flagged <= binom.ppf(0.99, runs, 0.05)).all()


@pytest.fixture(scope="module")
def shuffled_groceries(real_data):
    return next(
        nullsig.swap_samples(nullsig.read(real_data / "groceries.csv"), 1, seed=7)
    ).toarray()


def test_a_rare_triple_in_12_rows_of_groceries_is_flagged(shuffled_groceries):
    cells, rng = shuffled_groceries.copy(), np.random.default_rng(1)
    triple = sorted(np.argsort(cells.sum(axis=0), kind="stable")[40:43].tolist())
    cells[np.ix_(rng.choice(len(cells), 12, replace=False), triple)] = 1
    found = nullsig.find_patterns(cells, samples=99, min_count=10)
    assert triple in found.itemsets.query("p_adjusted <= 0.05").itemset.tolist()


@pytest.mark.parametrize("seed", range(3))
def test_three_tiles_planted_in_groceries_lead_the_list_once_each(shuffled_groceries, seed):
    cells, rng = shuffled_groceries.copy(), np.random.default_rng(seed)
    planted = [sorted(items.tolist()) for items in np.split(rng.permutation(169)[:15], [4, 9])]
    for items, n_rows in zip(planted, (60, 40, 25), strict=True):
        cells[np.ix_(rng.choice(len(cells), n_rows, replace=False), items)] = 1
    tiles = nullsig.find_patterns(cells, samples=39, min_count=10).tiles
    assert sorted(tiles.itemset[:3]) == sorted(planted)
    assert not any(set(later) >= set(items) for later in tiles.itemset[3:] for items in planted)


def test_groceries_has_hundreds_of_patterns_and_unbiased_expected_counts(real_data):
    found = nullsig.find_patterns(
        nullsig.read(real_data / "groceries.csv"), samples=299, min_count=10
    )
    commonest = found.itemsets.query("size == 2").sort_values("count").iloc[-1]
    pair = found.pairs.sort_values("count").iloc[-1]
    assert set(commonest.itemset) == {pair.item_a, pair.item_b}
    assert commonest.expected == pytest.approx(pair.expected, rel=0.02)
    assert (found.itemsets.p_adjusted <= 0.05).sum() >= 200
