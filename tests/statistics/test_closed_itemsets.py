import numpy as np
import pandas as pd
import pytest
from mlxtend.frequent_patterns import fpgrowth

import nullsig
from nullsig.errors import ConfigError
from tests.oracles import HARD_CASES


@pytest.mark.parametrize("case", HARD_CASES["closed"], ids=lambda case: case["name"])
def test_hard_cases(case):
    table = np.array([np.isin(range(270), row) for row in case["rows"]])
    threshold = {key: case[key] for key in ("min_count", "min_support") if key in case}
    assert nullsig.count_closed(table, **threshold).tolist() == case["counts"]


def test_min_support_is_the_exact_decimal():
    table = np.arange(25)[:, None] < [7, 6]
    assert nullsig.count_closed(table, min_support=0.28).tolist() == [0, 1]


def test_a_computed_support_means_its_count():
    table = np.arange(30)[:, None] < np.arange(1, 31)
    found = [nullsig.count_closed(table, min_support=count / 30).sum() for count in range(1, 31)]
    assert found == list(range(30, 0, -1))


def test_the_list_is_mlxtends_without_the_open_itemsets():
    frame = pd.DataFrame(np.random.default_rng(1).random((12, 6)) < 0.7, columns=list("abcdef"))
    frequent = fpgrowth(frame, min_support=0.25, use_colnames=True)
    support = dict(zip(frequent.itemsets, frequent.support, strict=True))
    closed = {
        s: v for s, v in support.items() if not any(s < t and v == w for t, w in support.items())
    }
    found = nullsig.closed_itemsets(frame, min_support=0.25)
    assert len(closed) < len(support)
    assert list(found.columns) == ["support", "itemsets"]
    assert dict(zip(found.itemsets, found.support, strict=True)) == pytest.approx(closed)


def test_quantities_count_as_presence():
    assert nullsig.count_closed(np.array([[5, 2], [1, 0]]), min_count=1).tolist() == [0, 1, 1]


def test_lists_of_item_numbers_are_not_taken_for_a_table():
    with pytest.raises(nullsig.NullsigError, match="baskets of item numbers"):
        nullsig.count_closed([[1, 2, 3], [2, 3, 4]], min_count=1)


@pytest.mark.parametrize(
    ("keys", "hint"),
    [
        ({"min_support": 8}, "min_count"),
        ({"min_count": 0.1}, "min_support"),
        ({"min_count": 2, "min_support": 0.1}, "not both"),
        ({"min_count": 0}, "greater than or equal to 1"),
        ({"mincount": 2}, "Did you mean 'min_count'"),
    ],
)
def test_a_wrong_threshold_names_the_fix(keys, hint):
    with pytest.raises(ConfigError, match=hint):
        nullsig.count_closed([[1]], **keys)
