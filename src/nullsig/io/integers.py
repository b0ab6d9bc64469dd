"""A fast splitter for the commonest large input: plain integers and nothing else."""

import numpy as np
from numpy.typing import NDArray

from nullsig.io.fields import FieldType
from nullsig.io.indexing import look_up, occurring
from nullsig.io.table import Table

_BLOCK_BYTES = 1 << 17  # the work arrays of one block stay in the processor's cache
_MAX_DIGITS = 8  # what one 64-bit load holds
_SMALLEST = np.array([0, 0, *(10**power for power in range(1, _MAX_DIGITS))], np.int32)


def may_be_integers(text: str) -> bool:
    """A glance at the top, which spares other large files a copy of their text."""
    return set(text[:200]) <= set("0123456789 \t,\n")


def split_integers(text: str, separator: str, first_line: int) -> Table | None:
    """The table that the general splitter would give, or None if the text is anything else."""
    if separator not in " \t," or not may_be_integers(text):
        return None
    raw = (text if text.endswith("\n") else text + "\n").encode()
    numbers, row_lengths = [], []
    start = 0
    while start < len(raw):
        stop = raw.index(b"\n", min(start + _BLOCK_BYTES, len(raw) - 1)) + 1
        block = _parse_block(raw[start:stop], separator)
        if block is None:
            return None
        numbers.append(block[0])
        row_lengths.append(block[1])
        start = stop
    lengths = np.concatenate(row_lengths)
    filled = np.flatnonzero(lengths != 0)
    distinct, codes = _encode(np.concatenate(numbers))
    return Table(
        codes=codes,
        indptr=np.append(0, np.cumsum(lengths[filled])),
        lines=filled + first_line,
        padded=np.zeros(len(filled), bool),
        words=["", *map(str, distinct.tolist())],
        kinds=np.append(FieldType.BLANK, np.full(len(distinct), FieldType.DIGITS)).astype(np.uint8),
        values=np.append(np.nan, distinct),
        separator=separator,
    )


def _parse_block(block: bytes, separator: str) -> tuple[NDArray[np.int32], NDArray[np.intp]] | None:
    """The numbers on some whole lines, and how many each line has."""
    if block.translate(
        None, b"0123456789\n" + (b" \t" if separator == " " else separator.encode())
    ):
        return None
    characters = np.frombuffer(block, np.uint8)
    stops = np.flatnonzero(characters < ord("0"))
    starts = np.append(0, stops[:-1] + 1)
    digits = stops - starts
    line_stops = np.flatnonzero(characters.take(stops) == ord("\n")) + 1
    if digits.max() > _MAX_DIGITS:
        return None
    if not digits.all():
        if separator != " ":  # a field is blank
            return None
        filled = np.flatnonzero(digits != 0)
        starts, digits = starts.take(filled), digits.take(filled)
        line_stops = np.searchsorted(filled, line_stops)
    windows = np.ndarray(len(block), "<u8", block + bytes(_MAX_DIGITS), strides=1)
    numbers = _parse_digits(windows.take(starts), digits)
    if (numbers < _SMALLEST.take(digits)).any():  # 007 is not the item 7
        return None
    return numbers, np.diff(line_stops, prepend=0)


def _parse_digits(windows: NDArray[np.uint64], digits: NDArray[np.intp]) -> NDArray[np.int32]:
    """Shift out the bytes after each number, then join its digits by twos, fours and eights."""
    windows <<= (64 - 8 * digits).astype(np.uint64)
    for mask, places in ((0x0F0F0F0F0F0F0F0F, 1), (0x00FF00FF00FF00FF, 2), (0x0000FFFF0000FFFF, 4)):
        windows &= mask
        windows *= (10**places << 8 * places) + 1
        windows >>= 8 * places
    return windows.astype(np.int32)


def _encode(numbers: NDArray[np.int32]) -> tuple[NDArray, NDArray[np.int32]]:
    """The distinct numbers in order, and each number's rank among them from 1."""
    largest = int(numbers.max(initial=0))
    if largest > 4 * len(numbers):  # a lookup table would outgrow the file
        distinct, ranks = np.unique(numbers, return_inverse=True)
        return distinct, ranks.astype(np.int32) + 1
    seen = occurring(largest + 1, numbers)
    return np.flatnonzero(seen), look_up(np.cumsum(seen, dtype=np.int32), numbers)
