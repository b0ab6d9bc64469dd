"""What both miners promise."""

import math
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nullsig.config.budget import Budget
from nullsig.mining.miners import MINERS
from tests.mining.tables import as_dict, from_rows, shuffled_rows
from tests.oracles import HARD_CASES
from tests.oracles.itemsets import by_size, closed_itemsets

each_miner = pytest.mark.parametrize("miner", MINERS.values(), ids=list(MINERS))


@each_miner
@given(
    rows=st.lists(st.lists(st.integers(0, 8), unique=True), max_size=20),
    min_count=st.integers(1, 6),
)
def test_small_tables_match_brute_force(miner, rows, min_count):
    cells, expected = from_rows(rows, n_columns=11), closed_itemsets(rows, min_count)
    assert as_dict(miner.collect(cells, min_count, Budget())) == expected
    assert miner.count(cells, min_count, Budget()).tolist() == by_size(expected)


@pytest.mark.parametrize(
    ("name", "case"),
    [
        pytest.param(name, case, id=f"{name}-{case['name']}")
        for name in MINERS
        for case in HARD_CASES["closed"]
        if name == "native" or len(case["counts"]) < 20
    ],
)
def test_hard_cases(name, case):
    rows = case["rows"]
    min_count = case.get("min_count") or math.ceil(Fraction(str(case["min_support"])) * len(rows))
    assert MINERS[name].count(from_rows(rows), min_count, Budget()).tolist() == case["counts"]


@each_miner
@pytest.mark.parametrize(
    ("rows", "min_count"), [([], 1), ([[], []], 1), ([[0], [0]], 3), ([[0], [0]], 2**70)]
)
def test_no_itemsets(miner, rows, min_count):
    counts = miner.count(from_rows(rows), min_count, Budget())
    assert counts.tolist() == [0]
    assert counts.dtype == np.int64
    assert miner.collect(from_rows(rows), min_count, Budget()).indptr.tolist() == [0]


@each_miner
def test_values_are_ignored_and_input_is_kept(miner):
    cells = from_rows([[2, 0, 1], [1, 0], [2]])._replace(values=np.array([5, 1, 9, 2, 7, 3]))
    found = as_dict(miner.collect(cells, 2, Budget()))
    assert found == {(0, 1): 2, (2,): 2}
    assert cells.indices.tolist() == [2, 0, 1, 1, 0, 2]


@each_miner
def test_a_count_below_one_is_refused(miner):
    with pytest.raises(ValueError, match="min_count must be at least 1"):
        miner.count(from_rows([[0]]), 0, Budget())


def test_miners_agree_beyond_brute_force():
    rng = np.random.default_rng(1)
    table = rng.random((3000, 150)) < 0.7 / np.arange(1, 151) ** 0.6
    cells = from_rows(shuffled_rows(table, rng))
    native, reference = (as_dict(miner.collect(cells, 10, Budget())) for miner in MINERS.values())
    assert len(native) > 10_000
    assert native == reference


def test_import_is_light():
    # Numba itself imports the bare `scipy` package, to check its version.
    heavy = {"pandas", "scipy.sparse", "mlxtend", "pydantic"}
    code = f"import sys, nullsig.mining.miners; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
