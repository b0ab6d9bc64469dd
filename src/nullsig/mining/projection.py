"""Opening a projection: its closure, its frequent items, and the form of its rows."""

from typing import NamedTuple

from numpy import uint32, uint64
from numpy.typing import NDArray

from nullsig._jit import inline, subroutine
from nullsig._jit.intrinsics import CHUNK, fill_chunk, lanes_at_least, lowest_bit, signed
from nullsig.mining.bitsets import start_bitsets
from nullsig.mining.lists import fill_lists, lists_length, rule_out
from nullsig.mining.packing import most_words, pack
from nullsig.mining.row_bits import (
    fill_row_bits,
    find_frequent_by_bits,
    row_bits_length,
    row_stride,
)
from nullsig.mining.workspace import (
    BITSETS,
    LISTS,
    WORDS,
    Found,
    Record,
    Scratch,
    Slots,
    emit,
    has_lists,
    has_slots,
    push,
)


class Closure(NamedTuple):
    """A child's itemset and the frequent items left. All are 0 if another branch finds it."""

    size: int
    n_items: int
    n_open: int
    n_cells: int
    n_open_cells: int


@inline
def open_projection(
    state: Record,
    frames: NDArray,
    lists: NDArray[uint32],
    scratch: Scratch,
    slots: Slots,
    found: Found,
    n_rows: int,
    n_cells: int,
) -> None:
    """Take the child at the cursor of the frame in hand, whose cells are laid out in `scratch`.

    Without room for the child's frame nothing changes, and the step is taken again later.
    """
    parent = frames[uint64(state.depth)]
    state.fuel -= 4 * n_cells + n_rows
    n_frequent = find_frequent(scratch, n_cells, parent.n_items, state.min_count)
    closure = _close(parent, lists, scratch, found, n_frequent, n_rows)
    size, n_items, n_open, n_kept, n_open_cells = closure
    if n_open:
        # An open item takes away only the rows that lack it, so every itemset below has this many.
        least = n_rows - (n_open * n_rows - n_open_cells)
        if least > state.min_count:
            n_items, n_kept = _drop_rarer(scratch, n_items, least)
        form = choose_form(n_rows, n_items, n_kept, n_open, n_open_cells, state.min_count)
        if form == LISTS:
            start, n_bits = parent.stop, row_bits_length(parent, scratch, n_items, n_rows, n_kept)
            stop = start + lists_length(n_items, n_rows, n_kept) + n_bits
            has_room = has_lists(state, lists, stop)
        else:
            start, stop, n_bits = signed(0), n_items, signed(0)
            state.width = most_words(n_items, n_rows)
            has_room = has_slots(state, slots, stop)
        if not has_room:
            return
        renumber(scratch, lists, parent, n_items, n_rows, n_cells)
        child = push(state, frames, form, size, n_items, n_open, start)
        child.stop, child.row_bits = stop, (stop - n_bits) * (n_bits > 0)
        if form == LISTS:
            fill_lists(lists, child, scratch, n_rows, n_kept)
            if n_bits:
                fill_row_bits(lists, child, scratch, n_kept)
        else:
            state.width = pack(slots, child, scratch, n_rows, n_kept)
        if form == BITSETS:
            start_bitsets(slots, child, scratch.counts)
    parent.cursor += 1
    if size:
        emit(state, found, size, n_rows)


@inline
def open_few_rows(
    state: Record,
    frames: NDArray,
    lists: NDArray[uint32],
    scratch: Scratch,
    slots: Slots,
    found: Found,
) -> None:
    """As `open_projection`, for a child of few rows, which its parent holds as bits."""
    parent = frames[uint64(state.depth)]
    n_rows, n_frequent = find_frequent_by_bits(lists, parent, scratch, state.min_count)
    state.fuel -= n_rows * (n_frequent + row_stride(parent.n_items))
    size, n_items, n_open, _, _ = _close(parent, lists, scratch, found, n_frequent, n_rows)
    if n_open:
        state.width = 1
        if not has_slots(state, slots, n_items):
            return
        # The parent's order, commonest first, is nearly the child's.
        for slot in range(n_items):
            item = scratch.frequent[slot]
            slots.words[slot] = scratch.words[item]
            slots.columns[slot] = lists[uint64(parent.start + item)]
        push(state, frames, signed(WORDS), size, n_items, n_open, signed(0))
    parent.cursor += 1
    if size:
        emit(state, found, size, n_rows)


@inline
def _close(
    parent: Record,
    lists: NDArray[uint32],
    scratch: Scratch,
    found: Found,
    n_frequent: int,
    n_rows: int,
) -> Closure:
    """Move the frequent items that are in all rows to the child's itemset."""
    size = parent.size
    # A bare 0 has a type of its own, for which Numba would compile each callee a second time.
    none = n_items = n_open = n_kept = n_open_cells = last_rival = signed(0)
    for i in range(n_frequent):
        item, count = scratch.frequent[i], signed(scratch.totals[i])
        is_open = item <= parent.cursor
        if count < n_rows:
            scratch.frequent[uint64(n_items)] = item
            scratch.totals[uint64(n_items)] = count
            n_items += 1
            n_kept += count
            n_open += is_open
            n_open_cells += is_open * count
        elif is_open:
            found.path[uint64(size)] = lists[uint64(parent.start + item)]
            size += 1
        else:
            # A later sibling in all these rows has no others: only the last can find anything.
            if last_rival:
                rule_out(lists, parent, min(signed(item), last_rival))
            last_rival = max(signed(item), last_rival)
    if last_rival:
        return Closure(none, none, none, none, none)
    return Closure(size, n_items, n_open, n_kept, n_open_cells)


@inline
def _drop_rarer(scratch: Scratch, n_items: int, least: int) -> tuple[int, int]:
    """Keep the listed items that `least` rows have, and count them and their cells."""
    n_left = n_cells = signed(0)
    for i in range(n_items):
        count = signed(scratch.totals[i])
        scratch.frequent[uint64(n_left)] = scratch.frequent[i]
        scratch.totals[uint64(n_left)] = count
        n_left += count >= least
        n_cells += count * (count >= least)
    return n_left, n_cells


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
    n_kept, row = 0, -1
    for cell in range(n_cells):
        mark = signed(by_item[scratch.items[cell]])
        row += scratch.starts_row[cell]
        scratch.kept[uint64(n_kept)] = (row << 32) + mark - 1
        n_kept += mark != 0
    for i in range(n_items):
        by_item[scratch.frequent[i]] = 0


DENSE = 0.3
"""Above this share of ones, a level of lists shortens the bitsets too little to pay."""
MOST_WORDS_PER_CELL = 2

# Rough cycles.
LIST_ROW, LIST_CELL = 10.0, 4.0
RIVAL, WORD = 6.0, 0.15


@inline
def choose_form(
    n_rows: int, n_items: int, n_cells: int, n_open: int, n_open_cells: int, min_count: int
) -> int:
    """Take bitsets unless one more level of lists costs less than what it would spare them."""
    if n_rows <= 64:
        return WORDS
    if n_cells > DENSE * n_items * n_rows:
        return BITSETS
    width = n_rows / 64
    if n_items * width > MOST_WORDS_PER_CELL * n_cells:
        return LISTS
    by_lists = n_open_cells * (LIST_ROW + LIST_CELL * n_cells / n_rows)
    by_bitsets = n_items * width
    # Size the search below as if the open items were independent and equally common.
    density = n_open_cells / n_open / n_rows
    n_sets, count = float(n_open), n_rows * density
    for size in range(1, n_open + 1):
        n_extensions = (n_open - size) / (size + 1)
        share_frequent = min(1.0, count / min_count) ** 3
        by_bitsets += n_sets * share_frequent * (RIVAL * n_items + WORD * n_extensions * width)
        if by_bitsets > by_lists:
            return LISTS
        if count < min_count:
            break
        n_sets *= n_extensions
        count *= density
    return BITSETS
