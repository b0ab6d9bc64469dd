"""The search below a projection of at most 64 rows, where an item's rows are one word."""

from numpy import uint64
from numpy.typing import NDArray

from nullsig._jit import inline
from nullsig._jit.intrinsics import WIDE_CHUNK, lanes_sharing, lowest_bit, popcount, signed
from nullsig.mining.packing import HASH_FACTOR
from nullsig.mining.workspace import NOTE_BITS, WORDS, Found, Record, Slots, emit, has_slots, push

RUN = 256


@inline
def search_words(state: Record, frames: NDArray, slots: Slots, found: Found) -> None:
    """Search until the WORDS frames or the fuel run out.

    A frame holds all its frequent items, rivals too, cut down to its own rows.
    """
    words, columns, path = slots.words, slots.columns, found.path
    min_count = state.min_count
    while state.fuel > 0:
        frame = frames[uint64(state.depth)]
        if frame.form != WORDS:
            return
        start, stop = frame.start, frame.start + frame.n_items
        if frame.cursor == frame.n_open:
            state.depth -= 1
            continue
        if not has_slots(state, slots, stop + frame.n_items + WIDE_CHUNK):
            return
        chosen = start + frame.cursor
        frame.cursor += 1
        rows = words[uint64(chosen)]
        if stop - chosen > RUN:
            held = _far_rival_holds(state, slots, chosen, stop, rows)
        else:
            held = _any_holds(words, chosen + 1, stop, rows)
            state.fuel -= stop - chosen
        if held:
            continue
        state.fuel -= frame.n_items
        path[uint64(frame.size)] = columns[uint64(chosen)]
        size, top = frame.size + 1, stop
        for first in range(start, chosen, WIDE_CHUNK):
            lanes = _sharing(words, first, chosen, rows, min_count)
            while lanes:
                slot = uint64(first + lowest_bit(lanes))
                lanes &= lanes - 1
                both, column = words[slot] & rows, columns[slot]
                words[uint64(top)] = both
                columns[uint64(top)] = path[uint64(size)] = column
                size += signed(both == rows)
                top += signed(both != rows)
        emit(state, found, size, popcount(rows))
        n_open = top - stop
        if n_open:
            for first in range(chosen + 1, stop, WIDE_CHUNK):
                lanes = _sharing(words, first, stop, rows, min_count)
                while lanes:
                    words[uint64(top)] = words[uint64(first + lowest_bit(lanes))] & rows
                    lanes &= lanes - 1
                    top += 1
            push(state, frames, frame.form, size, top - stop, n_open, stop)


@inline
def _sharing(words: NDArray[uint64], first: int, stop: int, rows: uint64, least: int) -> int:
    """Set bit i where slot `first + i` has `least` of these rows, for a wide chunk at most."""
    return lanes_sharing(words, first, rows, least) & ((1 << min(stop - first, WIDE_CHUNK)) - 1)


@inline
def _any_holds(words: NDArray[uint64], start: int, stop: int, rows: uint64) -> bool:
    for first in range(start, stop, WIDE_CHUNK):
        if _sharing(words, first, stop, rows, popcount(rows)):
            return True
    return False


@inline
def _far_rival_holds(state: Record, slots: Slots, chosen: int, stop: int, rows: uint64) -> bool:
    """Among many items on few rows most words recur, so note which rival held each.

    The hunt starts from the last rival, which stays one for longest. A note may be stale or
    another word's, so it is only a first guess.
    """
    words, note = slots.words, (rows * HASH_FACTOR) >> uint64(64 - NOTE_BITS)
    guess = slots.holders[note]
    state.fuel -= 1
    if chosen < guess < stop and words[guess] & rows == rows:
        return True
    while stop > chosen + 1:
        start = max(stop - WIDE_CHUNK, chosen + 1)
        state.fuel -= WIDE_CHUNK
        if _any_holds(words, start, stop, rows):
            while words[uint64(start)] & rows != rows:
                start += 1
            slots.holders[note] = start
            return True
        stop = start
    return False
