"""Sparse frames, which hold each row's items and each item's rows as lists.

A frame's share of the lists holds the column of each item, then the parts that `_layout` finds.
Work on a projection runs over its cells laid end to end, since a loop for each short row would
mostly wait on its mispredicted end. Rows are copied in whole chunks, past their ends, for the
same reason.
"""

from numpy import uint32, uint64
from numpy.typing import NDArray

from nullsig._jit import inline, subroutine
from nullsig._jit.intrinsics import CHUNK, copy_chunk, fill_chunk, signed
from nullsig.mining.workspace import Record, Scratch

NO_ROW = 2**32 - 1


@inline
def lists_length(n_items: int, n_rows: int, n_cells: int) -> int:
    return 2 * n_items + 2 * n_cells + n_rows + 2 + CHUNK


@inline
def _layout(frame: Record, n_cells: int) -> tuple[int, int, int, int]:
    """Find the items' bounds, the items' rows, the rows' items and the rows' bounds."""
    item_bounds = frame.start + frame.n_items
    item_rows = item_bounds + frame.n_items + 1
    return item_bounds, item_rows, item_rows + n_cells, item_rows + 2 * n_cells


@inline
def _first_row(lists: NDArray[uint32], frame: Record, item: int) -> uint64:
    item_bounds, item_rows, _, _ = _layout(frame, 0)
    return uint64(item_rows + lists[uint64(item_bounds + item)])


@inline
def rule_out(lists: NDArray[uint32], frame: Record, item: int) -> None:
    """Note that an item's child would find nothing. Only that child reads the item's rows."""
    lists[_first_row(lists, frame, item)] = NO_ROW


@inline
def is_ruled_out(lists: NDArray[uint32], frame: Record) -> bool:
    return lists[_first_row(lists, frame, frame.cursor)] == NO_ROW


@subroutine
def load_table(indptr: NDArray, indices: NDArray, items: NDArray, rows: NDArray) -> int:
    """Lay out all cells of the input, and return their number."""
    for row in range(len(indptr) - 1):
        for cell in range(indptr[row], indptr[row + 1], CHUNK):
            fill_chunk(rows, cell, row)
    n_cells = indptr[len(indptr) - 1]
    for cell in range(n_cells):
        items[cell] = indices[cell]
    return n_cells


@inline
def load_projection(lists: NDArray[uint32], frame: Record, scratch: Scratch) -> tuple[int, int]:
    """Lay out the rows of the item at the frame's cursor, and count those rows and their cells."""
    n_stored = signed(lists[uint64(frame.start + 2 * frame.n_items)])
    item_bounds, item_rows, row_items, row_bounds = _layout(frame, n_stored)
    first = signed(lists[uint64(item_bounds + frame.cursor)])
    n_rows = signed(lists[uint64(item_bounds + frame.cursor + 1)]) - first
    n_cells = 0
    for row in range(n_rows):
        bound = row_bounds + lists[uint64(item_rows + first + row)]
        start = signed(lists[uint64(bound)])
        length = signed(lists[uint64(bound + 1)]) - start
        done = 0
        while done < length:
            copy_chunk(scratch.items, n_cells + done, lists, row_items + start + done)
            fill_chunk(scratch.rows, n_cells + done, row)
            done += CHUNK
        n_cells += length
    return n_rows, n_cells


@subroutine
def fill_lists(
    lists: NDArray[uint32], frame: Record, scratch: Scratch, n_rows: int, n_cells: int
) -> None:
    """Store the laid-out cells as the lists of a new frame."""
    item_bounds, item_rows, row_items, row_bounds = _layout(frame, n_cells)
    # An item's upper bound starts at its lower bound, and rises as its rows arrive.
    lists[uint64(item_bounds)] = total = 0
    for item in range(frame.n_items):
        lists[uint64(frame.start + item)] = scratch.columns[item]
        lists[uint64(item_bounds + 1 + item)] = total
        total += scratch.counts[item]
    for at in range(uint64(row_bounds), uint64(row_bounds + n_rows + 1)):
        lists[at] = 0
    for cell in range(n_cells):
        item, row = scratch.items[cell], scratch.rows[cell]
        lists[uint64(row_items + cell)] = item
        lists[uint64(row_bounds + 1 + row)] = cell + 1
        place = lists[uint64(item_bounds + 1 + item)]
        lists[uint64(item_bounds + 1 + item)] = place + 1
        lists[uint64(item_rows + place)] = row
    # An empty row ends where the one before it does.
    end = uint32(0)
    for at in range(uint64(row_bounds), uint64(row_bounds + n_rows + 1)):
        lists[at] = end = max(end, lists[at])
