"""From the laid-out cells of a projection to its frequent items, renumbered for a new frame."""

from numpy import uint32, uint64
from numpy.typing import NDArray

from nullsig.intrinsics.scalars import lowest_bit, signed
from nullsig.intrinsics.vectors import CHUNK, fill_chunk, lanes_at_least
from nullsig.jit import inline, subroutine
from nullsig.mining.workspace import Record, Scratch


@subroutine
def find_frequent(scratch: Scratch, n_cells: int, n_items: int, min_count: int) -> int:
    """List the frequent items with their totals, and return their number."""
    by_item = scratch.by_item
    for cell in range(n_cells):
        by_item[scratch.items[cell]] += 1
    n_frequent = 0
    # Read the tallies back, and zero them, by whichever way is shorter.
    if n_items < CHUNK // 2 * n_cells:
        for start in range(0, n_items, CHUNK):
            lanes = lanes_at_least(by_item, start, min_count)
            while lanes:
                n_frequent = _append(scratch, n_frequent, start + lowest_bit(lanes))
                lanes &= lanes - 1
            fill_chunk(by_item, start, 0)
    else:
        for cell in range(n_cells):
            item = scratch.items[cell]
            if by_item[item] >= min_count:
                n_frequent = _append(scratch, n_frequent, signed(item))
            by_item[item] = 0
    return n_frequent


@inline
def _append(scratch: Scratch, n_frequent: int, item: int) -> int:
    scratch.frequent[uint64(n_frequent)] = item
    scratch.totals[uint64(n_frequent)] = scratch.by_item[uint64(item)]
    return n_frequent + 1


@subroutine
def renumber(
    scratch: Scratch,
    lists: NDArray[uint32],
    parent: Record,
    n_items: int,
    n_rows: int,
    n_cells: int,
) -> None:
    """Keep only the cells of the listed items, and number those items as a frame does.

    A counting sort puts the open items in order of falling count, and the rivals after them.
    """
    by_item, buckets, last_open = scratch.by_item, scratch.buckets, parent.cursor
    for count in range(n_rows):
        buckets[count] = 0
    for i in range(n_items):
        buckets[uint64(scratch.totals[i] * (scratch.frequent[i] <= last_open))] += 1
    total = 0
    for count in range(n_rows - 1, -1, -1):
        buckets[uint64(count)], total = total, total + buckets[uint64(count)]
    for i in range(n_items):
        item, count = scratch.frequent[i], scratch.totals[i]
        bucket = uint64(count * (item <= last_open))
        number = buckets[bucket]
        buckets[bucket] = by_item[item] = number + 1
        scratch.columns[number] = lists[uint64(parent.start + item)]
        scratch.counts[number] = count
    n_kept = 0
    for cell in range(n_cells):
        mark = by_item[scratch.items[cell]]
        scratch.items[uint64(n_kept)] = mark - 1
        scratch.rows[uint64(n_kept)] = scratch.rows[cell]
        n_kept += mark != 0
    for i in range(n_items):
        by_item[scratch.frequent[i]] = 0
