"""The search below a dense projection, where an item's rows are several words."""

from numpy import uint32, uint64
from numpy.typing import NDArray

from nullsig._jit import inline
from nullsig._jit.intrinsics import intersect, signed
from nullsig.mining.workspace import BITSETS, Found, Record, Slots, emit, has_slots, push


@inline
def start_bitsets(slots: Slots, frame: Record, counts: NDArray[uint32]) -> None:
    """Make a frame that has just been packed the first BITSETS frame."""
    for slot in range(frame.n_items):
        slots.counts[slot] = counts[slot]
        slots.origins[slot] = slot
        slots.watched[slot] = slots.gaps[slot] = 0
    _stack_rivals(slots, frame, signed(0))


@inline
def search_bitsets(state: Record, frames: NDArray, slots: Slots, found: Found) -> None:
    """Search until the BITSETS frames or the fuel run out.

    Only open items are intersected. Rivals stay as the first frame has them, and
    `slots.rivals[:frame.n_rivals]` names the rivals of the child at the frame's cursor, then
    that child.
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
        if not has_slots(state, slots, stop + frame.cursor):
            return
        chosen = start + frame.cursor
        frame.cursor += 1
        frame.n_rivals -= 1
        state.fuel -= frame.cursor * width + frame.n_rivals
        if _any_rival_holds(slots, frame.n_rivals, chosen * width, width):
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
            _stack_rivals(slots, child, frame.n_rivals)


@inline
def _stack_rivals(slots: Slots, frame: Record, n_inherited: int) -> None:
    """Add a new frame's items to the rivals, last first, so that each child pops its own."""
    frame.n_rivals = n_inherited + frame.n_items
    for i in range(frame.n_items):
        slots.rivals[uint64(frame.n_rivals - 1 - i)] = slots.origins[uint64(frame.start + i)]


@inline
def _any_rival_holds(slots: Slots, n_rivals: int, rows: int, width: int) -> bool:
    """Tell whether a rival has all the rows whose words start at `rows`.

    The word that last showed a row missing from a rival usually does so again, so it is watched.
    Failing that, the hunt starts where the last one ended, which is at least a word with rows.
    """
    at = 0
    for i in range(n_rivals - 1, -1, -1):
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
