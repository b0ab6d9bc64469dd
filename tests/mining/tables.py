"""Tables for the miners' tests, and their answers in a form that compares."""

from itertools import chain, pairwise

import numpy as np

from nullsig.data.cells import Cells
from nullsig.mining.itemsets import Itemsets
from nullsig.mining.workspace import BITSETS, LISTS, WORDS


def from_rows(rows, n_columns=None):
    indptr = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    indices = np.fromiter(chain.from_iterable(rows), np.int32)
    return Cells(indptr, indices, n_columns or int(indices.max(initial=-1)) + 1)


def shuffled_rows(table, rng):
    return [rng.permutation(np.flatnonzero(row)).tolist() for row in table]


def all_but_one(n):
    """Rows of which every proper subset of the n items is a closed itemset."""
    return from_rows([np.flatnonzero(row) for row in ~np.eye(n, dtype=bool)])


def entangle(table, rng):
    """Make some columns equal to, inside, or all but one row inside others, so closure matters."""
    for kind in range(6):
        a, b = rng.choice(table.shape[1], 2, replace=False)
        table[:, a] = table[:, b] | (table[:, a] if kind % 3 else False)
        if kind % 3 == 2:
            table[rng.choice(np.flatnonzero(table[:, b]).tolist() or [0]), a] = False
    return table


def sparse(rng, n_rows, n_columns, row_length):
    return entangle(rng.random((n_rows, n_columns)) < row_length / n_columns, rng)


def dense(rng, n_rows, n_columns, n_kinds):
    """Rows of a few kinds, from very common to unique."""
    kinds = rng.random((n_kinds, n_columns)) < rng.uniform(0.3, 0.9, n_columns)
    shares = 0.6 ** np.arange(n_kinds) + 1 / n_rows
    return entangle(kinds[rng.choice(n_kinds, n_rows, p=shares / shares.sum())], rng)


def blocks(rng, n_blocks, block):
    """Tables side by side with no row or column shared, each with one full column of its own."""
    tables = [block(rng) for _ in range(n_blocks)]
    n_rows, n_columns = tables[0].shape
    whole = np.zeros((n_blocks * n_rows, n_blocks, n_columns + 1), bool)
    for place, table in enumerate(tables):
        whole[place * n_rows : (place + 1) * n_rows, place] = np.c_[table, np.ones(n_rows)]
    return whole.reshape(len(whole), -1)


SHAPES = {
    "words": (lambda rng: sparse(rng, 60, 300, 20), 2, [WORDS, WORDS]),
    "wide words": (lambda rng: sparse(rng, 9, 1500, 700), 1, [WORDS, WORDS]),
    "bitsets": (lambda rng: dense(rng, 700, 30, 11), 3, [BITSETS, BITSETS]),
    "merged": (lambda rng: sparse(rng, 3000, 9, 5), 2, [BITSETS, BITSETS]),
    "wide lists": (lambda rng: sparse(rng, 600, 900, 2), 1, [LISTS, WORDS]),
    "rows as bits": (lambda rng: sparse(rng, 260, 1300, 16), 2, [LISTS, WORDS]),
    "rows as bits, past the counter's limit": (
        lambda rng: blocks(rng, 40, lambda rng: sparse(rng, 66, 7, 4.5)),
        17,
        [LISTS, WORDS],
    ),
    "equal columns": (
        lambda rng: sparse(rng, 300, 100, 2)[:, rng.integers(100, size=400)],
        1,
        [LISTS, WORDS],
    ),
    "lists of lists": (lambda rng: sparse(rng, 900, 40, 3.5), 1, [LISTS, LISTS, WORDS]),
    "lists of bitsets": (
        lambda rng: blocks(rng, 25, lambda rng: dense(rng, 100, 12, 7)),
        2,
        [LISTS, BITSETS, BITSETS],
    ),
    "lists of merged": (
        lambda rng: np.c_[
            sparse(rng, 6000, 1000, 0.4), blocks(rng, 4, lambda rng: sparse(rng, 1500, 6, 4.8))
        ],
        3,
        [LISTS, BITSETS, BITSETS],
    ),
}


def uneven(rng, n_rows, n_columns, spread, shift):
    """Rows and columns whose log odds have this spread, around `shift`."""
    odds = shift + spread * (rng.normal(size=(n_rows, 1)) + rng.normal(size=n_columns))
    return rng.logistic(size=odds.shape) < odds


def tiered(rng):
    """Two free blocks, a full and an empty corner, a full column and an empty one."""
    upper, lower = uneven(rng, 30, 7, 1, 0), uneven(rng, 40, 6, 1, 0)
    table = np.block([[np.ones((30, 6), bool), upper], [lower, np.zeros((40, 7), bool)]])
    return np.c_[table, np.ones(70, bool), np.zeros(70, bool)]


def short_rows(rng):
    """Two items in each row, mostly the same two: only its length rules out a third."""
    keys = rng.gumbel(size=(300, 10)) + 4 * (np.arange(10) < 2)
    return keys >= np.sort(keys)[:, [-2]]


MARGINS = {
    "even": lambda rng: uneven(rng, 200, 30, 0.2, -1),
    "uneven": lambda rng: uneven(rng, 300, 40, 2, -2),
    "sparse": lambda rng: uneven(rng, 1000, 100, 1, -5),
    "nearly full": lambda rng: uneven(rng, 400, 20, 1, 4),
    "equal rows": lambda rng: rng.permuted(np.tile(np.arange(16) < 11, (1500, 1)), axis=1),
    "few rows": lambda rng: uneven(rng, 5, 60, 1, 0),
    "short rows": short_rows,
    "forced": tiered,
    "all forced": lambda rng: np.tri(12, dtype=bool),
}


def at_every_count(columns, n_rows):
    """The same itemset with each count from 0 to `n_rows`."""
    counts = np.arange(n_rows + 1)
    sizes, items = np.full(len(counts), len(columns)), np.tile(np.sort(columns), len(counts))
    return Itemsets.from_sizes(sizes, items, counts)


def as_dict(itemsets):
    items = itemsets.items.tolist()
    listed = [tuple(items[start:stop]) for start, stop in pairwise(itemsets.indptr)]
    assert len(set(listed)) == len(listed), "an itemset is listed twice"
    return dict(zip(listed, itemsets.counts.tolist(), strict=True))
