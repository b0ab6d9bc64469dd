"""The state and buffers of a search. Kernels allocate nothing: they pause and ask."""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from nullsig._jit import inline
from nullsig._jit.intrinsics import CHUNK, copy_chunk

Record = Any
"""One element of a structured array, which kernels change in place."""

TABLE, LISTS, BITSETS, WORDS = range(4)
"""The forms in which a frame holds its rows. TABLE is the input, above the root of the search."""

NOTE_BITS = 12

STATE = np.dtype(
    [
        ("min_count", np.int64),
        ("depth", np.int64),  # of the frame in hand; -1 once the search is over
        ("fuel", np.int64),  # rough steps left before the search pauses
        ("allowance", np.int64),  # itemsets left before it pauses
        ("listed_items", np.int64),
        ("listed_itemsets", np.int64),
        ("width", np.int64),  # words in each slot
        ("wanted_lists", np.int64),
        ("wanted_slots", np.int64),
    ]
)

FRAME = np.dtype(
    [
        ("form", np.int64),
        ("size", np.int64),  # the frame's itemset is `Found.path[:size]`
        ("n_items", np.int64),  # frequent in its rows, but not in all of them
        ("n_open", np.int64),  # the first of those, which may extend the itemset
        ("cursor", np.int64),  # the open item to try next
        ("start", np.int64),  # of its share of the lists or the slots
        ("stop", np.int64),  # of its share of the lists
        ("n_cells", np.int64),  # in its lists
        ("first_rival", np.int64),  # its share of `Slots.rivals` starts here
        ("rivals_stop", np.int64),  # and stops here
        ("row_bits", np.int64),  # where its rows stand in the lists as bits, or 0 if they do not
    ]
)


class Scratch(NamedTuple):
    """What opening one projection needs. Nothing here outlives that step."""

    # Its cells, laid end to end. `starts_row` is all zero between uses.
    items: NDArray[np.uint32]
    starts_row: NDArray[np.uint8]
    kept: NDArray[np.uint64]
    """The cells of its frequent items. `kept_cell` reads one."""
    # Its frequent items as the parent numbers them. `by_item` is all zero between uses.
    by_item: NDArray[np.uint32]
    frequent: NDArray[np.uint32]
    totals: NDArray[np.uint32]
    words: NDArray[np.uint64]
    """By item, its rows, if they are few."""
    # The same as the new frame numbers them.
    buckets: NDArray[np.uint32]
    columns: NDArray[np.uint32]
    counts: NDArray[np.uint32]
    # With few rows: where each one's bits start, one word of each, and a chunk of marked items.
    row_starts: NDArray[np.int64]
    row_words: NDArray[np.uint32]
    common: NDArray[np.uint32]
    # Its rows, when equal ones are merged.
    masks: NDArray[np.uint64]
    weights: NDArray[np.uint32]
    table: NDArray[np.uint32]
    square: NDArray[np.uint64]


class Slots(NamedTuple):
    """A stack of items, each with its rows as `width` words."""

    words: NDArray[np.uint64]
    columns: NDArray[np.uint32]
    counts: NDArray[np.uint32]
    origins: NDArray[np.uint32]
    """The slot of the same item in the first BITSETS frame."""
    shifts: NDArray[np.uint64]
    """Each bit of a slot's word i stands for `2 ** shifts[i]` rows."""
    rivals: NDArray[np.uint32]
    watched: NDArray[np.uint32]
    """For each slot of the first frame, the place of one word."""
    gaps: NDArray[np.uint64]
    """The rows that the watched word lacks."""
    holders: NDArray[np.uint32]
    """By the hash of a WORDS slot's word, the slot of a rival that once had all its rows."""


class Found(NamedTuple):
    """The itemset in hand, as columns, and what is kept of those before it."""

    path: NDArray[np.uint32]
    by_size: NDArray[np.int64]
    # The itemsets since the last pause. These are empty when only counting.
    items: NDArray[np.uint32]
    sizes: NDArray[np.uint32]
    counts: NDArray[np.uint32]


class Workspace(NamedTuple):
    state: NDArray
    frames: NDArray
    lists: NDArray[np.uint32]
    scratch: Scratch
    slots: Slots
    found: Found


@inline
def kept_cell(scratch: Scratch, cell: int) -> tuple[uint64, uint64]:
    """Its item, as the new frame numbers them, and its row."""
    return scratch.kept[cell] & uint64(2**32 - 1), scratch.kept[cell] >> uint64(32)


@inline
def has_slots(state: Record, slots: Slots, n_slots: int) -> bool:
    """Tell whether so many slots fit, and pause the search if they do not."""
    if n_slots <= len(slots.columns) and n_slots * state.width <= len(slots.words):
        return True
    state.wanted_slots = n_slots
    state.fuel = 0
    return False


@inline
def has_lists(state: Record, lists: NDArray[np.uint32], length: int) -> bool:
    """As `has_slots`, for the lists."""
    if length <= len(lists):
        return True
    state.wanted_lists = length
    state.fuel = 0
    return False


@inline
def push(
    state: Record, frames: NDArray, form: int, size: int, n_items: int, n_open: int, start: int
) -> Record:
    """Make a new frame the one in hand."""
    state.depth += 1
    frame = frames[np.uint64(state.depth)]
    frame.form = form
    frame.size = size
    frame.n_items = n_items
    frame.n_open = n_open
    frame.cursor = 0
    frame.start = start
    return frame


@inline
def emit(state: Record, found: Found, size: int, count: int) -> None:
    """Keep the closed itemset `found.path[:size]`, in no order, which `count` rows hold."""
    found.by_size[uint64(size)] += 1
    state.allowance -= 1
    if state.allowance < 0:
        state.fuel = 0
    if len(found.sizes):
        # Whole chunks, past the end: a loop over single items would wait on its mispredicted end.
        done = 0
        while done < size:
            copy_chunk(found.items, state.listed_items + done, found.path, done)
            done += CHUNK
        found.sizes[uint64(state.listed_itemsets)] = size
        found.counts[uint64(state.listed_itemsets)] = count
        state.listed_items += size
        state.listed_itemsets += 1
        # Short of this, one more itemset of any size fits.
        if state.listed_items >= len(found.sizes):
            state.fuel = 0
