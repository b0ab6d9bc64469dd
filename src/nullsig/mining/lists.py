"""Sparse frames, which hold each row's items and each item's rows as lists.

A frame's share of the lists holds the column of each item, then the parts that `_layout` finds.
Work on a projection runs over its cells laid end to end, since a loop for each short row would
mostly wait on its mispredicted end. Rows are copied in whole chunks, past their ends, for the
same reason.
"""

from numpy import uint32, uint64
from numpy.typing import NDArray

from nullsig._jit import inline, subroutine
from nullsig._jit.intrinsics import (
    CHUNK,
    WIDE_CHUNK,
    copy_chunk,
    lanes_below,
    lowest_bit,
    prefetch,
    signed,
    unsigned,
)
from nullsig.mining.workspace import Record, Scratch, kept_cell

NO_ROW = 2**32 - 1
ROWS_AHEAD = 12


@inline
def lists_length(n_items: int, n_rows: int, n_cells: int) -> int:
    return 2 * n_items + 2 * n_cells + n_rows + 2 + WIDE_CHUNK


@inline
def _layout(frame: Record) -> tuple[int, int, int, int]:
    """Find the items' bounds, the items' rows, the rows' items and the rows' bounds."""
    item_bounds = frame.start + frame.n_items
    item_rows = item_bounds + frame.n_items + 1
    return item_bounds, item_rows, item_rows + frame.n_cells, item_rows + 2 * frame.n_cells


@inline
def _first_row(lists: NDArray[uint32], frame: Record, item: int) -> uint64:
    item_bounds, item_rows, _, _ = _layout(frame)
    return uint64(item_rows + lists[uint64(item_bounds + item)])


@inline
def rule_out(lists: NDArray[uint32], frame: Record, item: int) -> None:
    """Note that an item's child would find nothing. Only that child reads the item's rows."""
    if item < frame.n_open:
        lists[_first_row(lists, frame, item)] = NO_ROW


@inline
def is_ruled_out(lists: NDArray[uint32], frame: Record) -> bool:
    return lists[_first_row(lists, frame, frame.cursor)] == NO_ROW


@inline
def rows_at_cursor(lists: NDArray[uint32], frame: Record) -> tuple[int, int]:
    """Where the rows of the item at the frame's cursor are listed, and how many they are."""
    item_bounds, item_rows, _, _ = _layout(frame)
    first = signed(lists[uint64(item_bounds + frame.cursor)])
    return item_rows + first, signed(lists[uint64(item_bounds + frame.cursor + 1)]) - first


@subroutine
def load_table(indptr: NDArray, indices: NDArray, items: NDArray, starts_row: NDArray) -> int:
    """Lay out all cells of the input, and return their number. Empty rows come last."""
    for row in range(len(indptr) - 1):
        starts_row[uint64(indptr[row])] = 1
    n_cells = indptr[len(indptr) - 1]
    for cell in range(n_cells):
        items[cell] = indices[cell]
    return n_cells


@inline
def load_projection(lists: NDArray[uint32], frame: Record, scratch: Scratch) -> tuple[int, int]:
    """Lay out the rows of the item at the frame's cursor, and count those rows and their cells."""
    _, _, row_items, row_bounds = _layout(frame)
    first, n_rows = rows_at_cursor(lists, frame)
    n_cells = 0
    for row in range(n_rows):
        # In a large frame each row would miss the cache twice: for its bounds, and for its items.
        near = lists[uint64(first + min(row + ROWS_AHEAD, n_rows - 1))]
        prefetch(lists, row_bounds + lists[uint64(first + min(row + 3 * ROWS_AHEAD, n_rows - 1))])
        ahead = row_items + lists[uint64(row_bounds + near)]
        for offset in (0, CHUNK, WIDE_CHUNK - 1):
            prefetch(lists, ahead + offset)
        bound = row_bounds + lists[uint64(first + row)]
        start = signed(lists[uint64(bound)])
        length = signed(lists[uint64(bound + 1)]) - start
        scratch.starts_row[uint64(n_cells)] = 1
        done = 0
        while done < length:
            for at in (done, done + CHUNK):
                copy_chunk(scratch.items, n_cells + at, lists, row_items + start + at)
            done += WIDE_CHUNK
        n_cells += length
    return n_rows, n_cells


@subroutine
def fill_lists(
    lists: NDArray[uint32], frame: Record, scratch: Scratch, n_rows: int, n_cells: int
) -> None:
    """Store the kept cells as the lists of a new frame."""
    frame.n_cells = n_cells
    item_bounds, item_rows, row_items, row_bounds = _layout(frame)
    # An item's upper bound starts at its lower bound, and rises as its rows arrive.
    lists[uint64(item_bounds)] = total = 0
    for item in range(frame.n_items):
        lists[uint64(frame.start + item)] = scratch.columns[item]
        lists[uint64(item_bounds + 1 + item)] = total
        total += scratch.counts[item]
    for cell in range(n_cells):
        lists[uint64(row_items + cell)] = kept_cell(scratch, cell)[0]
    # Only open items get children, so only their rows are listed.
    for first in range(0, n_cells, WIDE_CHUNK):
        lanes = lanes_below(lists, row_items + first, frame.n_open)
        lanes &= (1 << min(n_cells - first, WIDE_CHUNK)) - 1
        while lanes:
            own, row = kept_cell(scratch, unsigned(first + lowest_bit(lanes)))
            lanes &= lanes - 1
            bound = uint64(item_bounds + 1) + own
            place = lists[bound]
            lists[bound], lists[uint64(item_rows + place)] = place + 1, row
    for at in range(uint64(row_bounds), uint64(row_bounds + n_rows + 1)):
        lists[at] = 0
    for cell in range(n_cells):
        lists[uint64(row_bounds + 1) + kept_cell(scratch, cell)[1]] = cell + 1
    # An empty row ends where the one before it does.
    end = uint32(0)
    for at in range(uint64(row_bounds), uint64(row_bounds + n_rows + 1)):
        lists[at] = end = max(end, lists[at])
