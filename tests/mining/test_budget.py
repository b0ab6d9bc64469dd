"""A budget stops work that would otherwise never end."""

import itertools
import tracemalloc

import numpy as np
import pytest

from nullsig.config.budget import Budget
from nullsig.errors import BudgetError
from nullsig.mining import itemsets as budget
from nullsig.mining.miners import MINERS
from tests.mining.tables import all_but_one, from_rows

NATIVE, MLXTEND = MINERS["native"], MINERS["mlxtend"]
each_call = pytest.mark.parametrize(
    "mine", [NATIVE.count, NATIVE.collect, MLXTEND.count, MLXTEND.collect]
)
# One word of rows, and several.
each_endless = pytest.mark.parametrize("n", [60, 200])


@pytest.fixture
def ticking_clock(monkeypatch):
    """A second passes at each look."""
    monkeypatch.setattr(budget, "monotonic", itertools.count().__next__)


@each_call
def test_the_limit_on_itemsets_is_exact(mine):
    mine(all_but_one(10), 1, Budget(max_itemsets=1022))
    with pytest.raises(BudgetError, match=r"^more than 1,021 closed itemsets \(max_itemsets\)$"):
        mine(all_but_one(10), 1, Budget(max_itemsets=1021))


@each_call
@each_endless
def test_itemsets_stop_an_endless_search(mine, n):
    with pytest.raises(BudgetError, match="max_itemsets"):
        mine(all_but_one(n), 1, Budget(max_itemsets=1000))


@each_call
@each_endless
@pytest.mark.usefixtures("ticking_clock")
def test_time_stops_an_endless_search(mine, n):
    with pytest.raises(BudgetError, match=r"^more than 5 seconds \(max_seconds\)$"):
        mine(all_but_one(n), 1, Budget(max_itemsets=10**30, max_seconds=5))


@pytest.mark.parametrize(
    ("mine", "cells"),
    [
        pytest.param(NATIVE.collect, all_but_one(60), id="listing"),
        pytest.param(NATIVE.count, from_rows([range(1000)] * 2000), id="first buffers"),
        pytest.param(NATIVE.count, from_rows(np.arange(150_000).reshape(-1, 2)), id="lists"),
    ],
)
def test_memory_is_refused_before_it_is_taken(mine, cells):
    NATIVE.count(all_but_one(2), 1, Budget())  # so that the compiler's memory is not traced
    tracemalloc.start()
    try:
        with pytest.raises(BudgetError, match=r"^more than 14 MB \(max_memory_mb\)$"):
            mine(cells, 1, Budget(max_memory_mb=14))
        assert tracemalloc.get_traced_memory()[1] < 14e6
    finally:
        tracemalloc.stop()


def test_mlxtend_refuses_the_subsets_of_a_long_itemset():
    with pytest.raises(BudgetError, match=r"frequent itemsets.*max_itemsets"):
        MLXTEND.count(from_rows([range(28)] * 3), 2, Budget())


@pytest.mark.parametrize(
    "limit", [{"max_itemsets": 5000}, {"max_memory_mb": 1}, {"max_seconds": 5000}], ids=str
)
@pytest.mark.usefixtures("ticking_clock")
def test_mlxtend_stops_among_its_frequent_itemsets(limit):
    cells = from_rows(np.arange(100).reshape(10, 10))
    assert NATIVE.count(cells, 1, Budget(**limit)).sum() == 10
    with pytest.raises(BudgetError, match=next(iter(limit))):
        MLXTEND.count(cells, 1, Budget(**{"max_seconds": np.inf} | limit))
