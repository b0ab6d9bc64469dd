"""Where the fields and rows of some whole lines of UTF-8 are, by the general splitter's rules."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig._jit import inline, kernel, subroutine
from nullsig._jit.intrinsics import lowest_bit, signed, unsigned
from nullsig._jit.text import SLACK, places_of
from nullsig.io.fields import SPACES

DECLINED = -1
_NEWLINE, _SPACE, _QUOTE = b'\n "'
_IS_SPACE = np.bincount(list(map(ord, SPACES))).astype(bool)
_IS_PLAIN = np.array([_SPACE < byte < 0x80 and byte != _QUOTE for byte in range(256)])


class Fields(NamedTuple):
    """Field i is `raw[starts[i]:][:sizes[i]]`, and line j ends before field `line_stops[j]`."""

    raw: NDArray[np.uint8]
    starts: NDArray[np.uint32]
    sizes: NDArray[np.uint32]
    line_stops: NDArray[np.uint32]


@kernel
def find_fields(fields: Fields, separator: int, size_limit: int) -> tuple[int, int]:
    """Count the fields and the lines, or give DECLINED. Fields lose their quotes and margins."""
    raw, starts, sizes, line_stops = fields
    start = n_fields = n_lines = 0
    for window in range(0, len(raw) - SLACK, 64):
        marks = places_of(raw, window, separator) | places_of(raw, window, _NEWLINE)
        while marks:
            mark = window + lowest_bit(marks)
            marks &= marks - 1
            first, stop, is_field = start, mark, True
            if not (
                start < mark
                and _IS_PLAIN[raw[unsigned(start)]] & _IS_PLAIN[raw[unsigned(mark - 1)]]
            ):
                if mark < start:  # it was within quotes
                    continue
                is_field = start < mark or separator != _SPACE
                first, stop, mark = _unwrap(raw, start, mark, separator)
            if mark == DECLINED or mark - start > size_limit:
                return DECLINED, 0
            starts[unsigned(n_fields)], sizes[unsigned(n_fields)] = first, stop - first
            n_fields += is_field
            line_stops[unsigned(n_lines)] = n_fields
            n_lines += raw[unsigned(mark)] == _NEWLINE
            start = mark + 1
    return n_fields, n_lines


@subroutine
def _unwrap(raw: NDArray, start: int, mark: int, separator: int) -> tuple[int, int, int]:
    """The bounds of a field's text, and the mark that ends it: a later one if `mark` is quoted."""
    first, stop = _skip_spaces(raw, start, separator), mark
    is_quoted = raw[first] == _QUOTE
    if is_quoted:
        first += 1
        stop, mark = _unquote(raw, first, separator)
    while first < stop and _is_space(raw, first):
        first += 1
        while raw[first] & 0xC0 == 0x80:
            first += 1
    while first < stop:
        last = stop - 1
        while raw[last] & 0xC0 == 0x80:
            last -= 1
        if not _is_space(raw, last):
            break
        stop = last
    # Between spaces, an odd space is stripped before or after splitting, by its place in the line.
    if separator == _SPACE and not is_quoted and stop - first != mark - start:
        mark = DECLINED
    return min(first, stop), stop, mark


@inline
def _unquote(raw: NDArray, first: int, separator: int) -> tuple[int, int]:
    """Turn "" to " in place. Gives the end of the text, and the mark after the closing quote."""
    stop = at = first
    while raw[at] != _NEWLINE:
        if raw[at] == _QUOTE:
            is_doubled = raw[at + 1] == _QUOTE
            at += is_doubled
            mark = _skip_spaces(raw, at + 1, separator)
            is_end = raw[mark] == separator or raw[mark] == _NEWLINE
            if not is_doubled:
                raw[stop] = _QUOTE  # no stale half of a character may follow the text
                return stop, mark if is_end else DECLINED
            if is_end and mark > at + 1:  # the general splitter drops these spaces
                break
        raw[stop] = raw[at]
        stop, at = stop + 1, at + 1
    return first, DECLINED


@inline
def _skip_spaces(raw: NDArray, at: int, separator: int) -> int:
    while raw[at] == _SPACE and separator != _SPACE:
        at += 1
    return at


@inline
def _is_space(raw: NDArray, at: int) -> bool:
    point = signed(raw[at])
    if point >= 0xE0:  # the lead of four bytes keeps a bit that puts it above every space
        point = (point & 0x1F) << 12 | (raw[at + 1] & 0x3F) << 6 | raw[at + 2] & 0x3F
    elif point >= 0xC0:
        point = (point & 0x1F) << 6 | raw[at + 1] & 0x3F
    return point < len(_IS_SPACE) and _IS_SPACE[point]


class Rows(NamedTuple):
    """The arrays of a Table, with room to grow."""

    codes: NDArray[np.int32]
    indptr: NDArray[np.int64]
    lines: NDArray[np.int64]
    padded: NDArray[np.bool_]


@kernel
def add_rows(rows: Rows, n_rows: int, line_stops: NDArray[np.uint32], line: int) -> int:
    """Make rows of the codes after the last row, without blanks at their ends or empty lines."""
    codes, indptr, lines, padded = rows
    start = end = base = indptr[n_rows]
    for line_stop in line_stops:
        stop = filled = base + line_stop
        while filled > start and not codes[unsigned(filled - 1)]:
            filled -= 1
        if end < start:
            for at in range(filled - start):
                codes[unsigned(end + at)] = codes[unsigned(start + at)]
        if filled > start:
            end += filled - start
            lines[unsigned(n_rows)], padded[unsigned(n_rows)] = line, filled < stop
            n_rows += 1
            indptr[unsigned(n_rows)] = end
        start, line = stop, line + 1
    return n_rows
