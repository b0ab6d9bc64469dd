import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from nullsig.analysis.pvalues import compare
from nullsig.statistics.accumulator import StatisticAccumulator, StatisticTable
from tests.oracles.pvalues import naive_pvalues

pools = arrays(int, st.tuples(st.integers(1, 5), st.integers(2, 25)), elements=st.integers(0, 6))


def table_of(measurements):
    accumulator = StatisticAccumulator({}, measurements[0])
    return accumulator.finish(lambda: [accumulator.merge(measurements[1:])])


def rows_for(values, alpha=0.05):
    pool = StatisticTable(
        [("s", str(part)) for part in range(len(values))], np.array(values, float)
    )
    return compare(pool, dataset="d", null="n", exact=True, alpha=alpha)


@given(pools)
def test_pvalues_equal_their_definitions(values):
    found = [(r.p_greater, r.p_less, r.p_value, r.p_adjusted) for r in rows_for(values)]
    np.testing.assert_allclose(found, naive_pvalues(values.tolist()))


@given(pools)
def test_at_most_a_share_alpha_of_any_pool_would_be_flagged(values):
    size = values.shape[1]
    smallest = [
        min(row.p_adjusted for row in rows_for(np.roll(values, -member, axis=1)))
        for member in range(size)
    ]
    for alpha in smallest:
        assert np.mean(np.array(smallest) <= alpha) <= alpha


def test_the_most_extreme_data_has_a_p_above_zero():
    (row,) = rows_for([[1000, *range(99)]])
    assert (row.p_greater, row.p_less, row.p_value, row.verdict) == (0.01, 1, 0.02, "higher")
    assert row.z == pytest.approx((1000 - 49) / np.std(range(99), ddof=1))
    assert rows_for([[-5, *range(99)]])[0].verdict == "lower"
    assert rows_for([[-5, *range(99)]], alpha=None)[0].verdict == ""


@pytest.mark.parametrize("values", [[7] * 50, [0.1 + 0.2] + [0.3] * 49])
def test_a_fixed_statistic_has_p_1(values):
    (row,) = rows_for([values])
    assert (row.p_value, row.p_adjusted, row.z, row.verdict) == (1, 1, 0, "not significant")


def test_large_whole_numbers_are_not_tied():
    assert rows_for([[1e13 + 1] + [1e13] * 99])[0].p_greater == 0.01


def test_rare_parts_do_not_hide_a_clear_difference():
    rare = np.eye(100)[1:60]
    clear = [60, *np.random.default_rng(1).integers(0, 20, 99)]
    assert rows_for([clear, *rare])[0].p_adjusted == 0.02


def test_parts_are_the_union_and_an_absent_count_is_zero():
    pool = table_of([{"s": {"total": 3, "10": 3}}, {"s": {"total": 1, "2": 1}}])
    assert pool.keys == [("s", "total"), ("s", "2"), ("s", "10")]
    assert pool.values.tolist() == [[3, 1], [0, 1], [3, 0]]


parts = st.dictionaries(st.sampled_from(["total", "2", "10", "b", "a"]), st.integers(0, 3))


@given(st.lists(parts, min_size=3, max_size=9), st.integers(1, 7), st.integers(1, 7))
def test_cutting_and_splitting_batches_leaves_no_trace(drawn, split, kept):
    observed, *samples = [{"s": each, "t": {"total": 1}} for each in drawn]
    accumulator = StatisticAccumulator({}, observed)
    first, second = accumulator.merge(samples[:split]), accumulator.merge(samples[split:])
    table = accumulator.finish(lambda: [first, second._replace(values=second.values[:kept])])
    expected = table_of([observed, *samples[: split + kept]])
    assert (table.keys, table.values.tolist()) == (expected.keys, expected.values.tolist())
