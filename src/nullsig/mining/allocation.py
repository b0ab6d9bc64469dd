"""Sizing a search's buffers. Each is charged to the budget before it is made."""

from math import isqrt

import numpy as np
from numpy.typing import NDArray

from nullsig._jit.intrinsics import BLOCK, CHUNK, WIDE_CHUNK
from nullsig.data.cells import Cells
from nullsig.mining.bitsets import RIVAL_LISTS
from nullsig.mining.itemsets import Meter
from nullsig.mining.packing import MERGE_PADDING
from nullsig.mining.row_bits import FEW_ROWS
from nullsig.mining.workspace import (
    FRAME,
    NOTE_BITS,
    STATE,
    TABLE,
    Found,
    Scratch,
    Slots,
    Workspace,
)

FIRST_SLOTS = 256
U8, U32, U64, I64 = map(np.dtype, (np.uint8, np.uint32, np.uint64, np.int64))

# glibc keeps freed memory up to twice the largest block that it has seen freed, if that is under
# 32 MiB. After this untouched one, a search reuses the last one's pages instead of faulting anew.
np.empty(31 * 2**20, U8)


def allocate(cells: Cells, min_count: int, batch: int, meter: Meter) -> Workspace:
    """Make a workspace whose only frame is the table, and that lists `batch` itemsets at a time."""
    n_cells, n_rows, n_columns = int(cells.indptr[-1]), cells.n_rows, cells.n_columns
    n_frequent = min(n_columns, n_cells // min_count)
    # Each level leaves behind a row with the items of all levels above: a triangle of cells.
    n_frames = isqrt(2 * n_cells) + 2

    def empty(length: int, dtype: np.dtype = U32) -> NDArray:
        meter.reserve(length * dtype.itemsize)
        return np.empty(length, dtype)

    # Kept cells are written from the front, and never overtake the items that are read behind.
    kept = empty(n_cells + WIDE_CHUNK, U64)
    work = Workspace(
        state=np.zeros(1, STATE),
        frames=empty(n_frames, FRAME),
        lists=empty(n_columns),
        scratch=Scratch(
            items=kept.view(U32)[len(kept) :],
            starts_row=empty(n_cells + 1, U8),
            kept=kept,
            by_item=empty(n_columns + CHUNK),
            frequent=empty(n_frequent + 1),
            totals=empty(n_frequent + 1),
            words=empty(n_frequent, U64),
            row_starts=empty(FEW_ROWS, I64),
            row_words=empty(FEW_ROWS),
            common=empty(CHUNK),
            buckets=empty(n_rows),
            columns=empty(n_frequent),
            counts=empty(n_frequent),
            masks=empty(n_rows + 1, U64),
            weights=empty(n_rows),
            table=empty(2 * n_rows + 64 * MERGE_PADDING),
            square=empty(64, U64),
        ),
        slots=Slots(
            words=empty(FIRST_SLOTS, U64),
            columns=empty(FIRST_SLOTS),
            counts=empty(FIRST_SLOTS),
            origins=empty(FIRST_SLOTS),
            shifts=empty(n_rows // 64 + BLOCK + MERGE_PADDING, U64),
            rivals=empty(RIVAL_LISTS * n_frequent),
            watched=empty(n_frequent),
            gaps=empty(n_frequent, U64),
            holders=empty(2**NOTE_BITS),
        ),
        found=Found(
            path=empty(n_frequent + CHUNK),
            by_size=empty(n_frequent + 1, I64),
            items=empty(batch + n_frequent + CHUNK if batch else 0),
            sizes=empty(batch),
            counts=empty(batch),
        ),
    )
    work.state["min_count"] = min_count
    # The table's one child is the root, in which every column is open.
    work.frames[0] = (TABLE, 0, n_columns, n_columns, n_columns - 1, 0, n_columns, 0, 0, 0, 0)
    work.lists[:] = np.arange(n_columns, dtype=U32)
    work.scratch.by_item.fill(0)
    work.scratch.starts_row.fill(0)
    work.slots.holders.fill(0)
    work.found.by_size.fill(0)
    return work


def enlarge(work: Workspace, meter: Meter) -> Workspace:
    """Give a paused search the room that it asked for."""
    state, slots = work.state[0], work.slots
    n_lists, n_slots = int(state["wanted_lists"]), int(state["wanted_slots"])
    state["wanted_slots"] = 0
    return work._replace(
        lists=_at_least(work.lists, n_lists, meter),
        slots=slots._replace(
            words=_at_least(slots.words, n_slots * int(state["width"]), meter),
            columns=_at_least(slots.columns, n_slots, meter),
            counts=_at_least(slots.counts, n_slots, meter),
            origins=_at_least(slots.origins, n_slots, meter),
        ),
    )


def _at_least(array: NDArray, length: int, meter: Meter) -> NDArray:
    if length <= len(array):
        return array
    length += length // 2
    meter.reserve(length * array.itemsize)
    larger = np.empty(length, array.dtype)
    larger[: len(array)] = array
    meter.release(array.nbytes)
    return larger
