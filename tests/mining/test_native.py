"""Every path of the compiled search, against brute force and published counts."""

import math
from unittest.mock import Mock

import numpy as np
import pytest
from scipy.linalg import block_diag

import nullsig
from nullsig.config.budget import Budget
from nullsig.io.memory import as_dataset
from nullsig.mining import miners as native
from nullsig.mining.miners import collect_native, count_native
from nullsig.mining.search import resume
from nullsig.mining.workspace import BITSETS, LISTS, TABLE
from tests.mining.tables import (
    SHAPES,
    all_but_one,
    as_dict,
    dense,
    from_rows,
    shuffled_rows,
    sparse,
)
from tests.oracles.itemsets import by_size, closed_itemsets


def assert_exact(table, min_count, rng):
    rows = shuffled_rows(table, rng)
    cells, expected = from_rows(rows, table.shape[1]), closed_itemsets(rows, min_count)
    assert as_dict(collect_native(cells, min_count, Budget())) == expected
    assert count_native(cells, min_count, Budget()).tolist() == by_size(expected)


@pytest.mark.parametrize("n_rows", [63, 64, 65, 256, 257, 1023, 1024, 1025])
@pytest.mark.parametrize("n_columns", [9, 63, 64, 65])
def test_sizes_at_the_limits_of_a_word(n_rows, n_columns):
    rng = np.random.default_rng([n_rows, n_columns])
    table = dense(rng, n_rows, n_columns, 9)
    # No column is then full or rare, so all of them reach the first frame.
    table[:2], table[2] = True, False
    assert_exact(table, 2, rng)
    assert_exact(sparse(rng, n_rows, n_columns, 2), 1, rng)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("shape", SHAPES)
def test_each_form_of_frame(shape, seed):
    make, min_count, _ = SHAPES[shape]
    rng = np.random.default_rng(seed)
    assert_exact(make(rng), min_count, rng)


@pytest.mark.parametrize("shape", SHAPES)
def test_pausing_at_every_step_changes_nothing(shape, monkeypatch):
    make, min_count, forms = SHAPES[shape]
    rng = np.random.default_rng(0)
    cells = from_rows(shuffled_rows(make(rng), rng))
    unpaused = collect_native(cells, min_count, Budget())
    stacks, merged, has_bits = set(), set(), set()

    def resume_and_look(indptr, indices, work):
        resume(indptr, indices, work)
        state = work.state[0]
        stack = tuple(work.frames["form"][: state["depth"] + 1])
        stacks.add(stack)
        has_bits.add(LISTS in stack and work.frames["row_bits"][stack.index(LISTS)] > 0)
        merged.add(BITSETS in stack and work.slots.shifts[: state["width"]].any())

    monkeypatch.setattr(native, "FUEL", 1)
    monkeypatch.setattr(native, "BATCH", 3)
    monkeypatch.setattr(native, "resume", resume_and_look)
    for ours, theirs in zip(collect_native(cells, min_count, Budget()), unpaused, strict=True):
        np.testing.assert_array_equal(ours, theirs)
    # A change to `choose_form` must not quietly leave a path untested.
    assert (TABLE, *forms) in stacks
    assert any(merged) == ("merged" in shape)
    assert any(has_bits) or "as bits" not in shape


@pytest.mark.parametrize("min_count", [1, 2, 3, 7, 8, 15, 16, 17, 63, 64])
def test_small_children_of_a_wide_frame_at_every_count(min_count):
    """Each block's own full column has from 1 to 66 rows, and its other columns a few less."""
    rng = np.random.default_rng(min_count)
    tables = [np.c_[rng.random((n, 4)) < 0.93, np.ones(n)] for n in [*range(1, 67), *[64] * 50]]
    assert_exact(block_diag(*tables) > 0, min_count, rng)


def test_a_listing_of_many_batches():
    itemsets = collect_native(all_but_one(16), 1, Budget())
    assert len(itemsets.items) > 4 * native.BATCH
    found = as_dict(itemsets)
    assert by_size(found) == [0] + [math.comb(16, size) for size in range(1, 16)]
    assert all(count == 16 - len(itemset) for itemset, count in found.items())


def test_one_long_row_repeated():
    cells = from_rows([range(4999, -1, -1)] * 100)
    assert as_dict(collect_native(cells, 2, Budget(max_memory_mb=10))) == {tuple(range(5000)): 100}


def test_equal_columns_of_a_sparse_table_are_not_each_projected(monkeypatch):
    cells = from_rows([range(20_000)] + [[column] for column in range(20_000, 21_000)])
    spells = Mock(side_effect=resume)
    monkeypatch.setattr(native, "resume", spells)
    assert count_native(cells, 1, Budget()).sum() == 1001
    assert spells.call_count < 5


def test_a_nested_staircase():
    cells = from_rows([range(length) for length in range(1, 2001)])
    assert count_native(cells, 1, Budget(max_memory_mb=30)).tolist() == [0] + [1] * 2000


def test_memory_follows_the_cells_and_not_the_shape():
    pairs = np.arange(400_000, dtype=np.int32).reshape(-1, 2).repeat(2, axis=0)
    counts = count_native(from_rows(pairs.tolist()), 2, Budget(max_memory_mb=80))
    assert counts.tolist() == [0, 0, 200_000]


def test_other_array_types_share_the_compiled_search():
    cells = from_rows([[0, 1], [1]])
    cells.indices.flags.writeable = False
    cells = cells._replace(indptr=cells.indptr.astype(np.int64))
    assert count_native(cells, 1, Budget()).tolist() == [0, 1, 1]
    assert len(resume.signatures) == 1


@pytest.mark.parametrize(
    ("file", "min_count", "expected"),
    [
        ("mushroom.dat", 812, "1 23 140 358 614 965 1141 909 434 187 65 20 17 1 14 8"),
        ("retail.dat", 8, "9268 74110 85492 45109 12037 2225 622 283 96 34 12 8 6"),
        ("retail.dat", 9, "8902 62825 70792 35732 8803 1429 393 122 49 19 6 5"),
        (
            "chess.dat",
            1600,
            "26 285 1712 6598 17901 36286 56844 70169 68717 53426 32779 15391 5165 1105 121 4",
        ),
        ("BMS1.txt", 36, "368 4412 12327 17301 14149 8648 4321 1907 802 301 128 56 30 10 2"),
        ("jmlr.dat", 10, "914 30365 156536 231712 131465 29850 2076 18"),
    ],
)
def test_public_data(real_data, file, min_count, expected):
    cells = as_dataset(nullsig.read(real_data / file, format="baskets")).cells
    expected = [0, *map(int, expected.split())]
    assert count_native(cells, min_count, Budget()).tolist() == expected
    sizes = np.diff(collect_native(cells, min_count, Budget()).indptr)
    assert np.bincount(sizes).tolist() == expected
