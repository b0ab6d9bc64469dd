"""Packing a projection's cells into bits, with equal rows merged where that can pay.

A merged row of weight w takes one bit for each power of two in w. Rows of the same power share
words, so a weighted count is still a popcount, shifted for each word by `Slots.shifts`.
"""

from numpy import uint64

from nullsig._jit import inline, subroutine
from nullsig._jit.intrinsics import BLOCK, signed
from nullsig._jit.transpose import transpose_bits
from nullsig.mining.workspace import Record, Scratch, Slots, kept_cell

FEWEST_ROWS_TO_MERGE = 1024
MERGE_PADDING = 32
"""Words that merged rows may leave part empty: one for each power of two in a weight."""
VACANT = 2**32 - 1
HASH_FACTOR = uint64(0x9E3779B97F4A7C15)


@inline
def _merges(n_items: int, n_rows: int) -> bool:
    return n_items <= 64 and n_rows >= FEWEST_ROWS_TO_MERGE


@inline
def most_words(n_items: int, n_rows: int) -> int:
    """Bound the width that `pack` returns."""
    if n_rows <= 64:
        return 1
    width = (n_rows + 63) >> 6
    return width + -width % BLOCK + MERGE_PADDING * _merges(n_items, n_rows)


@subroutine
def pack(slots: Slots, frame: Record, scratch: Scratch, n_rows: int, n_cells: int) -> int:
    """Store the renumbered cells as the first slots, and return their width."""
    for slot in range(frame.n_items):
        slots.columns[slot] = scratch.columns[slot]
    width = most_words(frame.n_items, n_rows)
    for word in range(width):
        slots.shifts[word] = 0
    if _merges(frame.n_items, n_rows):
        n_merged = _merge(scratch, frame.n_open, n_rows, n_cells)
        return _pack_weighted(slots, scratch, frame.n_items, n_merged)
    for at in range(frame.n_items * width):
        slots.words[at] = 0
    for cell in range(n_cells):
        item, row = kept_cell(scratch, cell)
        slots.words[item * uint64(width) + (row >> uint64(6))] |= uint64(1) << (row & uint64(63))
    return width


@inline
def _merge(scratch: Scratch, n_open: int, n_rows: int, n_cells: int) -> int:
    """Turn rows into masks of items, merge those that agree on the open items, and count them.

    Such rows stay together in every branch, so a rival needs only to say if it has them all.
    """
    masks, weights, table = scratch.masks, scratch.weights, scratch.table
    for row in range(n_rows):
        masks[row] = 0
    for cell in range(n_cells):
        item, of_cell = kept_cell(scratch, cell)
        masks[of_cell] |= uint64(1) << item
    n_places = 2 * n_rows
    for place in range(n_places):
        table[place] = VACANT
    open_items = ~uint64(0) >> uint64(64 - n_open)
    n_merged = 0
    for row in range(n_rows):
        mask = masks[row]
        key = mask & open_items
        place = signed((key * HASH_FACTOR >> uint64(32)) * uint64(n_places) >> uint64(32))
        twin = table[uint64(place)]
        while twin != VACANT and masks[twin] & open_items != key:
            place = place + 1 if place + 1 < n_places else 0
            twin = table[uint64(place)]
        if twin != VACANT:
            masks[twin] &= mask
            weights[twin] += 1
        else:
            masks[uint64(n_merged)] = mask
            weights[uint64(n_merged)] = 1
            table[uint64(place)] = n_merged
            n_merged += 1
    return n_merged


@inline
def _pack_weighted(slots: Slots, scratch: Scratch, n_items: int, n_merged: int) -> int:
    """Lay the merged rows out by powers of two, 64 to a word, and transpose them into slots."""
    weights, order = scratch.weights, scratch.table
    powers = 0
    for row in range(n_merged):
        powers |= weights[row]
    n_bits = shift = 0
    while powers >> shift:
        first = n_bits
        for row in range(n_merged):
            order[uint64(n_bits)] = row
            n_bits += weights[row] >> shift & 1
        while n_bits & 63:
            order[uint64(n_bits)] = n_merged
            n_bits += 1
        for word in range(first >> 6, n_bits >> 6):
            slots.shifts[uint64(word)] = shift
        shift += 1
    scratch.masks[uint64(n_merged)] = 0
    n_words = n_bits >> 6
    width = n_words + -n_words % BLOCK
    for word in range(width):
        for bit in range(64):
            row = order[uint64(64 * word + bit)] if word < n_words else n_merged
            scratch.square[bit] = scratch.masks[uint64(row)]
        transpose_bits(scratch.square)
        for slot in range(n_items):
            slots.words[uint64(slot * width + word)] = scratch.square[slot]
    return width
