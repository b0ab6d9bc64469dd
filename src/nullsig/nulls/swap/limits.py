"""What a trade must respect beyond the totals: strata, fixed cells and known itemsets."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig._jit import inline, subroutine
from nullsig._jit.rng import Count
from nullsig.data.cells import Cells
from nullsig.data.constraints import Constraints
from nullsig.data.knowledge import FREE, FixedCells


class Fixed(NamedTuple):
    """The fixed cells, as seen from the lines of one side."""

    own: NDArray[np.uint32]
    crossing: NDArray[np.uint32]
    """The class of each line of the other side."""
    table: NDArray[np.bool_]


def seen_from_rows(fixed: FixedCells) -> Fixed:
    own, crossing = fixed.row_class.astype(np.uint32), fixed.column_class.astype(np.uint32)
    return Fixed(own, crossing, np.ascontiguousarray(fixed.states != FREE))


def seen_from_columns(fixed: FixedCells) -> Fixed:
    return seen_from_rows(FixedCells(fixed.column_class, fixed.row_class, fixed.states.T))


@inline
def is_fixed(fixed: Fixed, line: Count, crossing: Count) -> bool:
    return fixed.table[fixed.own[line], fixed.crossing[crossing]]


class Bans(NamedTuple):
    """For each column, the known itemsets that it is a key to. No row may gain one."""

    starts: NDArray[np.uint32]
    """Column j has `entries[starts[j]:starts[j + 1]]`: each itemset's size, and then its items."""
    entries: NDArray[np.uint32]


def bans_of(known: Sequence[list[int]], n_columns: int, n_keys: int | None = None) -> Bans:
    """An itemset's keys are its first `n_keys` items, or else all."""
    of_item: dict[int, list[int]] = {}
    for items in known:
        for item in items[:n_keys]:
            of_item.setdefault(item, []).extend([len(items), *items])
    lengths = np.zeros(n_columns + 1, np.uint32)
    lengths[[item + 1 for item in of_item]] = [len(own) for own in of_item.values()]
    entries = [entry for item in sorted(of_item) for entry in of_item[item]]
    return Bans(np.cumsum(lengths, dtype=np.uint32), np.array(entries, np.uint32))


@inline
def is_key(bans: Bans, item: Count) -> bool:
    return bans.starts[item] != bans.starts[item + np.uint32(1)]


@subroutine
def completes(bans: Bans, item: Count, marks: NDArray, wanted: int) -> bool:
    """Whether all of one of this key's itemsets is marked, and some item with the `wanted` mark."""
    place = np.int64(bans.starts[item])
    while place < bans.starts[item + np.uint32(1)]:
        stop = place + 1 + bans.entries[place]
        place, is_wanted = place + 1, False
        while place < stop and marks[bans.entries[place]]:
            place, is_wanted = place + 1, is_wanted or marks[bans.entries[place]] == wanted
        if place == stop and is_wanted:
            return True
        place = stop
    return False


class Limits(NamedTuple):
    row_strata: NDArray | None = None
    column_strata: NDArray | None = None
    """Only lines of one stratum trade, and none whose stratum is -1."""
    fixed: FixedCells | None = None
    known: Sequence[list[int]] = ()

    @property
    def are_none(self) -> bool:
        return self.row_strata is None and self.fixed is None


NO_LIMITS = Limits()
# As measured: a column's trade costs as much as moving a few ones.
ONES_TO_PAY_FOR_A_TRADE = 8
LONG_ROW = 10


def split_columns(start: Cells, constraints: Constraints) -> tuple[Cells, Limits, NDArray]:
    """Give each stratum of a table its own copy of a column. Also return what each one copies.

    Trades between rows are enough for sparse binary strata without very long rows. Those share one
    copy of the columns, which does not trade.
    """
    assert constraints.strata
    of_row, n_columns = constraints.strata.of_row.astype(np.int64), start.n_columns
    strata = of_row[start.row_of_cell()]
    keys, indices = np.unique(strata * n_columns + start.indices, return_inverse=True)
    if start.values is None:
        n_strata, lengths = len(constraints.strata.levels), np.diff(start.indptr)
        ones, longest = np.bincount(strata, minlength=n_strata), np.zeros(n_strata, np.int64)
        np.maximum.at(longest, of_row, lengths)
        copies = np.bincount(keys // n_columns, minlength=n_strata)
        is_split = ones >= ONES_TO_PAY_FOR_A_TRADE * copies
        is_split |= longest * np.bincount(of_row) > LONG_ROW * ones
        kept = np.where(is_split[keys // n_columns], keys, keys % n_columns - n_columns)
        keys, places = np.unique(kept, return_inverse=True)
        indices = places[indices]
    column_strata, columns = np.divmod(keys, n_columns)
    fixed, known = constraints.fixed, []
    if fixed:
        fixed = fixed._replace(column_class=fixed.column_class[columns])
    for items in constraints.known if len(keys) else ():
        wanted = np.unique(column_strata)[:, None] * n_columns + items
        places = np.searchsorted(keys[:-1], wanted)
        known += places[(keys[places] == wanted).all(axis=1)].tolist()
    split = start._replace(indices=indices.astype(np.int32), n_columns=len(keys))
    return split, Limits(of_row, column_strata, fixed, known), columns.astype(np.int32)
