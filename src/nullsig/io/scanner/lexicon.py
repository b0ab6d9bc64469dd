"""Number the distinct fields in order of appearance, in a hash table over their bytes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig._jit import inline, kernel, subroutine
from nullsig._jit.intrinsics import lowest_bit, prefetch, signed, unsigned
from nullsig._jit.text import copy_bytes, eight_bytes, places_of
from nullsig.io.scanner.fields import Fields

SLOT = 3
_NEWLINE = ord("\n")
_AHEAD = 16  # fields between asking for a slot and reading it: a power of 2
_ODD = unsigned(0x9E3779B97F4A7C15)
_LOW_HALF = np.uint64(0xFFFFFFFF)
_MASKS = np.array([(1 << 8 * min(max(size, 0), 8)) - 1 for size in range(-8, 17)], np.uint64)


class Lexicon(NamedTuple):
    """Word i and a line end are `pool[offsets[i]:offsets[i + 1]]`. Word 0 is the blank."""

    pool: NDArray[np.uint8]
    offsets: NDArray[np.int64]
    slots: NDArray[np.uint64]
    """In threes: a word's first 8 bytes, its next 8, and its hash above its code, or 0 if free.

    No word has a zero byte, so a slot alone identifies a word of under 16 bytes.
    """


@kernel
def encode(lexicon: Lexicon, n_words: int, fields: Fields, codes: NDArray[np.int32]) -> int:
    """Fill `codes`, and count the words again. There must be room for every field to be new."""
    return _encode(lexicon, n_words, fields, codes, np.empty(SLOT * _AHEAD, np.uint64))


@subroutine
def _encode(lexicon: Lexicon, n_words: int, fields: Fields, codes: NDArray, ring: NDArray) -> int:
    """`ring` holds the keys of the fields whose slots are on their way into the cache."""
    raw, starts, sizes, _ = fields
    for field in range(len(codes) + _AHEAD):
        at = SLOT * (field & _AHEAD - 1)
        if field >= _AHEAD:
            ready, key = unsigned(field - _AHEAD), (ring[at], ring[at + 1], ring[at + 2])
            start, size = signed(starts[ready]), signed(sizes[ready])
            codes[ready] = code = _find(lexicon, n_words, raw, start, size, key) if size else 0
            if code == n_words:
                n_words += 1
        if field < len(codes):
            start, size = signed(starts[field]), signed(sizes[field])
            ring[at], ring[at + 1] = _sixteen_bytes(raw, start, size)
            ring[at + 2] = tag = _hash(raw, start, size)
            prefetch(lexicon.slots, _home(lexicon.slots, tag))
            prefetch(lexicon.slots, _home(lexicon.slots, tag) + 2 * SLOT - 1)
    return n_words


@inline
def _find(lexicon: Lexicon, new: int, raw: NDArray, start: int, size: int, key: tuple) -> int:
    """A word's code. If it has none, it is added as word `new`."""
    (pool, offsets, slots), (low, high, tag) = lexicon, key
    slot = _home(slots, tag)
    while slots[unsigned(slot + 2)]:
        if not (slots[unsigned(slot)] ^ low | slots[unsigned(slot + 1)] ^ high):
            code = signed(slots[unsigned(slot + 2)] & _LOW_HALF)
            if size < 16 or _spells(lexicon, code, raw, start, size):
                return code
        slot = _next(slots, slot)
    slots[slot], slots[slot + 1], slots[slot + 2] = low, high, tag << 32 | unsigned(new)
    offsets[new + 1] = _append(pool, offsets[new], raw, start, size)
    return new


@kernel
def move_slots(old: NDArray[np.uint64], slots: NDArray[np.uint64]) -> None:
    for at in range(0, len(old), SLOT):
        if old[at + 2]:
            slot = _home(slots, old[at + 2] >> 32)
            while slots[slot + 2]:
                slot = _next(slots, slot)
            slots[slot], slots[slot + 1], slots[slot + 2] = old[at], old[at + 1], old[at + 2]


@kernel
def gather(lexicon: Lexicon, codes: NDArray[np.int64], lines: NDArray[np.uint8]) -> None:
    """Write these words, one to a line."""
    pool, offsets, _ = lexicon
    end = 0
    for code in codes:
        end = _append(lines, end, pool, offsets[code], offsets[code + 1] - offsets[code] - 1)


@kernel
def has_byte(pool: NDArray[np.uint8], stop: int, byte: int) -> bool:
    for start in range(0, stop, 64):
        places = places_of(pool, start, byte)
        if places:
            return start + lowest_bit(places) < stop
    return False


@inline
def _home(slots: NDArray, tag: int) -> int:
    """Homes rise with the hash, so that moving to a larger table writes in order."""
    return SLOT * signed(unsigned(tag) * (unsigned(len(slots)) // unsigned(SLOT)) >> 32)


@inline
def _next(slots: NDArray, slot: int) -> int:
    return slot + SLOT if slot + SLOT < len(slots) else 0


@inline
def _sixteen_bytes(raw: NDArray, start: int, size: int) -> tuple[int, int]:
    """With zeros from `size` on. Most words end within these, and so take no branch."""
    size = min(size, 16)
    low, high = eight_bytes(raw, start), eight_bytes(raw, start + 8)
    return low & _MASKS[unsigned(size + 8)], high & _MASKS[unsigned(size)]


@inline
def _hash(raw: NDArray, start: int, size: int) -> int:
    mixed = unsigned(0)
    while True:
        low, high = _sixteen_bytes(raw, start, size)
        mixed = _stir(_stir(mixed ^ low) ^ high)
        start, size = start + 16, size - 16
        if size <= 0:
            return mixed * _ODD >> 32


@inline
def _stir(bits: int) -> int:
    bits *= _ODD
    return bits ^ bits >> 32


@inline
def _spells(lexicon: Lexicon, code: int, raw: NDArray, start: int, size: int) -> bool:
    offset = lexicon.offsets[unsigned(code)]
    if lexicon.offsets[unsigned(code + 1)] - offset != size + 1:
        return False
    while _sixteen_bytes(lexicon.pool, offset, size) == _sixteen_bytes(raw, start, size):
        offset, start, size = offset + 16, start + 16, size - 16
        if size <= 0:
            return True
    return False


@inline
def _append(lines: NDArray, end: int, raw: NDArray, start: int, size: int) -> int:
    done = 0
    while done < size:
        copy_bytes(lines, end + done, raw, start + done)
        done += 32
    lines[unsigned(end + size)] = _NEWLINE
    return end + size + 1
