import numpy as np
import pytest

import nullsig
from nullsig.patterns.pairs import compare_counts
from tests.oracles.patterns import naive_pair_tests


@pytest.mark.parametrize("seed", range(12))
def test_batches_give_the_whole_pools_answers(seed):
    rng = np.random.default_rng(seed)
    means = rng.choice([0.05, 1, 8, 100], rng.integers(1, 25))
    pool = rng.poisson(means, (rng.integers(2, 60), len(means)))
    pool[0] = rng.poisson(means * rng.choice([0.2, 1, 1, 2], len(means)))
    found = compare_counts(pool[0], lambda: np.array_split(pool[1:].astype(np.uint8), 3))
    for column, expected in naive_pair_tests(pool).items():
        np.testing.assert_allclose(found[column], expected, atol=1e-12, err_msg=column)


def test_the_commonest_items_are_paired_in_swaps_of_the_whole_table():
    table = np.random.default_rng(1).random((200, 12)) < np.linspace(0.05, 0.6, 12)
    table[:, 10] = ~table[:, 11]
    pairs = nullsig.find_patterns(table, samples=60, pair_items=5, min_count=30).pairs
    assert {*pairs.item_a, *pairs.item_b} == set(np.argsort(table.sum(axis=0))[-5:])
    assert len(pairs) == 10
    assert ({pairs.item_a[0], pairs.item_b[0]}, pairs["count"][0]) == ({10, 11}, 0)
    assert pairs.p_adjusted[0] == pytest.approx(2 / 61)
    together = np.mean([(s.T @ s).toarray() for s in nullsig.swap_samples(table, 60)], axis=0)
    np.testing.assert_allclose(pairs.expected, together[pairs.item_a, pairs.item_b])


def test_brca_gives_discovers_p_values_and_cdh1_avoids_tp53_most(real_data):
    data = nullsig.read(real_data / "BRCA.mut.csv.gz", transpose=True)
    pairs = nullsig.find_patterns(data, samples=99, min_count=10).pairs
    with_tp53 = pairs[(pairs.item_a == "TP53") | (pairs.item_b == "TP53")]
    other = with_tp53.item_b.where(with_tp53.item_a == "TP53", with_tp53.item_a)
    expected = {"CDH1": 6.351e-17, "GATA3": 5.471e-15, "MAP3K1": 1.207e-10, "PIK3CA": 1.225e-10}
    found = with_tp53.set_index(other).maxent_p_less[list(expected)]
    np.testing.assert_allclose(found, list(expected.values()), rtol=5e-4)
    most_exclusive = pairs[pairs["count"] < pairs.expected].iloc[0]
    assert {most_exclusive.item_a, most_exclusive.item_b} == {"CDH1", "TP53"}
