"""The search below a dense projection, where an item's rows are several words."""

from numpy import uint32, uint64
from numpy.typing import NDArray

from nullsig._jit import inline
from nullsig._jit.intrinsics import intersect, signed
from nullsig.mining.workspace import BITSETS, Found, Record, Slots, emit, has_slots, push

OPEN_PAIRS_PER_RIVAL = 3
"""From here on, a frame's search is long enough to pay for dropping its infrequent rivals."""
RIVAL_LISTS = 4
"""The stack of rivals has room for all the items so many times."""


@inline
def start_bitsets(slots: Slots, frame: Record, counts: NDArray[uint32]) -> None:
    """Make a frame that has just been packed the first BITSETS frame."""
    for slot in range(frame.n_items):
        slots.counts[slot] = counts[slot]
        slots.origins[slot] = slot
        slots.watched[slot] = slots.gaps[slot] = 0
    _stack_rivals(slots, frame, signed(0), signed(0))


@inline
def search_bitsets(state: Record, frames: NDArray, slots: Slots, found: Found) -> None:
    """Search until the BITSETS frames or the fuel run out.

    Only open items are intersected. Rivals stay as the first frame has them. A frame's share of
    `slots.rivals` names the rivals of the child at its cursor, and then that child.
    """
    width = state.width
    while state.fuel > 0:
        frame = frames[uint64(state.depth)]
        if frame.form != BITSETS:
            return
        if frame.cursor == frame.n_open:
            state.depth -= 1
            continue
        start, stop = frame.start, frame.start + frame.n_items
        if not has_slots(state, slots, stop + frame.cursor + 1):
            return
        chosen = start + frame.cursor
        frame.cursor += 1
        frame.rivals_stop -= 1
        state.fuel -= frame.cursor * width + frame.rivals_stop - frame.first_rival
        if _any_rival_holds(slots, frame, chosen * width, width):
            continue
        count = slots.counts[uint64(chosen)]
        found.path[uint64(frame.size)] = slots.columns[uint64(chosen)]
        size, top = frame.size + 1, stop
        for slot in range(start, chosen):
            both = intersect(
                slots.words, slots.shifts, top * width, slot * width, chosen * width, width
            )
            column = slots.columns[uint64(slot)]
            slots.columns[uint64(top)] = column
            slots.counts[uint64(top)] = both
            slots.origins[uint64(top)] = slots.origins[uint64(slot)]
            found.path[uint64(size)] = column
            size += both == count
            top += (both >= state.min_count) & (both != count)
        emit(state, found, size, signed(count))
        if top > stop:
            child = push(state, frames, frame.form, size, top - stop, top - stop, stop)
            first, height = frame.first_rival, frame.rivals_stop
            has_room = RIVAL_LISTS * height <= (RIVAL_LISTS - 1) * len(slots.rivals)
            if has_room and child.n_items**2 > OPEN_PAIRS_PER_RIVAL * (height - first):
                first, height = height, _stack_frequent_rivals(state, slots, frame, chosen, top)
            _stack_rivals(slots, child, first, height)


@inline
def _stack_frequent_rivals(
    state: Record, slots: Slots, frame: Record, chosen: int, spare: int
) -> int:
    """Stack again the rivals that are frequent in the chosen rows, and return the new height."""
    words, width, height = slots.words, state.width, frame.rivals_stop
    for i in range(frame.first_rival, frame.rivals_stop):
        slots.rivals[uint64(height)] = rival = slots.rivals[uint64(i)]
        both = intersect(words, slots.shifts, spare * width, rival * width, chosen * width, width)
        height += both >= state.min_count
    return height


@inline
def _stack_rivals(slots: Slots, frame: Record, first: int, height: int) -> None:
    """Add a new frame's items to the rivals, last first, so that each child pops its own."""
    frame.first_rival, frame.rivals_stop = first, height + frame.n_items
    for i in range(frame.n_items):
        slots.rivals[uint64(frame.rivals_stop - 1 - i)] = slots.origins[uint64(frame.start + i)]


@inline
def _any_rival_holds(slots: Slots, frame: Record, rows: int, width: int) -> bool:
    """Tell whether a rival has all the rows whose words start at `rows`.

    The word that last showed a row missing from a rival usually does so again, so it is watched.
    Failing that, the hunt starts where the last one ended, which is at least a word with rows.
    """
    at = 0
    for i in range(frame.rivals_stop - 1, frame.first_rival - 1, -1):
        rival = slots.rivals[uint64(i)]
        if slots.words[uint64(rows + slots.watched[rival])] & slots.gaps[rival]:
            continue
        for _ in range(width):
            gaps = ~slots.words[uint64(rival * width + at)]
            if slots.words[uint64(rows + at)] & gaps:
                slots.watched[rival], slots.gaps[rival] = at, gaps
                break
            at = at + 1 if at + 1 < width else 0
        else:
            return True
    return False
