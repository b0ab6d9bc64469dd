"""Opening a projection: its closure, its frequent items, and the form that suits its rows."""

from numpy import uint32, uint64
from numpy.typing import NDArray

from nullsig.intrinsics.scalars import signed
from nullsig.jit import inline
from nullsig.mining.bitsets import start_bitsets
from nullsig.mining.emit import emit
from nullsig.mining.forms import choose_form
from nullsig.mining.lists import fill_lists, lists_length, rule_out
from nullsig.mining.packing import most_words, pack
from nullsig.mining.tally import find_frequent, renumber
from nullsig.mining.workspace import (
    BITSETS,
    LISTS,
    Found,
    Record,
    Scratch,
    Slots,
    has_lists,
    has_slots,
    push,
)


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
    size = parent.size
    # A bare 0 has a type of its own, for which Numba would compile each callee a second time.
    n_items = n_open = n_kept = n_open_cells = last_rival = signed(0)
    for i in range(find_frequent(scratch, n_cells, parent.n_items, state.min_count)):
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
        parent.cursor += 1
        return

    if n_open:
        form = choose_form(n_rows, n_items, n_kept, n_open, n_open_cells, state.min_count)
        if form == LISTS:
            start, stop = parent.stop, parent.stop + lists_length(n_items, n_rows, n_kept)
            has_room = has_lists(state, lists, stop)
        else:
            start, stop = signed(0), n_items
            state.width = most_words(n_items, n_rows)
            has_room = has_slots(state, slots, stop)
        if not has_room:
            return
        renumber(scratch, lists, parent, n_items, n_rows, n_cells)
        child = push(state, frames, form, size, n_items, n_open, start)
        child.stop = stop
        if form == LISTS:
            fill_lists(lists, child, scratch, n_rows, n_kept)
        else:
            state.width = pack(slots, child, scratch, n_rows, n_kept)
        if form == BITSETS:
            start_bitsets(slots, child, scratch.counts)
    parent.cursor += 1
    if size:
        emit(state, found, size, n_rows)
