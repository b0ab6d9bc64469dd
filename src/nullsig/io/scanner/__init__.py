"""A compiled splitter for large text. Importing it loads Numba."""

import csv
import math

import numpy as np
from numpy.typing import NDArray

from nullsig._jit.text import SLACK
from nullsig.io.fields import interpret
from nullsig.io.scanner.fields import DECLINED, Fields, Rows, add_rows, find_fields
from nullsig.io.scanner.lexicon import SLOT, Lexicon, encode, move_slots
from nullsig.io.scanner.meanings import DOUBTFUL, interpret_clear
from nullsig.io.scanner.packed import PackedWords
from nullsig.io.table import Table

_BLOCK_CHARACTERS = 1 << 18  # the work arrays of one block stay in the processor's cache


def scan(text: str, separator: str, first_line: int, line_limit: int) -> Table | None:
    """The table that the general splitter would give, or None if the text needs that one."""
    if not separator.isascii() or separator in '"\n\0':
        return None
    table, start = _GrowingTable(first_line), 0
    while start < len(text):
        stop = text.find("\n", start + _BLOCK_CHARACTERS) + 1 or len(text)
        fields = _split_block(text[start:stop], separator) if stop - start <= line_limit else None
        if fields is None:
            return None
        table.add(fields, len(text) / stop)
        start = stop
    return table.finish(separator)


def _split_block(block: str, separator: str) -> Fields | None:
    spaced = block.replace("\t", " ") if separator == " " else block
    raw = bytearray().join((spaced.encode(), b"\n", bytes(SLACK)))
    fields = Fields(np.frombuffer(raw, np.uint8), *np.empty((3, len(raw)), np.uint32))
    n_fields, n_lines = find_fields(fields, ord(separator), csv.field_size_limit())
    if n_fields == DECLINED or "\0" in block:
        return None
    n_lines -= block.endswith("\n")
    starts, sizes = fields.starts[:n_fields], fields.sizes[:n_fields]
    return Fields(fields.raw, starts, sizes, fields.line_stops[:n_lines])


class _GrowingTable:
    def __init__(self, first_line: int) -> None:
        self.rows = Rows(*(np.zeros(1, kind) for kind in (np.int32, np.int64, np.int64, bool)))
        self.lexicon = Lexicon(np.zeros(SLACK, np.uint8), np.arange(2), np.zeros(0, np.uint64))
        self.n_rows, self.n_words, self.line = 0, 1, first_line

    def add(self, fields: Fields, growth: float) -> None:
        """`growth` is the size of the whole text over that of the part seen so far."""
        n_fields, n_lines = len(fields.starts), len(fields.line_stops)
        end = self.rows.indptr[self.n_rows]
        self.rows = Rows(
            _with_room(self.rows.codes, end, n_fields, growth),
            *(_with_room(each, self.n_rows + 1, n_lines, growth) for each in self.rows[1:]),
        )
        pool, offsets, slots = self.lexicon
        most = SLOT * (self.n_words + n_fields)
        if 3 * len(slots) <= 4 * most:
            old, slots = slots, np.zeros(most * min(6, math.ceil(1.5 * growth)), np.uint64)
            move_slots(old, slots)
        self.lexicon = Lexicon(
            _with_room(pool, offsets[self.n_words], len(fields.raw), growth),
            _with_room(offsets, self.n_words + 1, n_fields, growth),
            slots,
        )
        self.n_words = encode(self.lexicon, self.n_words, fields, self.rows.codes[end:][:n_fields])
        self.n_rows = add_rows(self.rows, self.n_rows, fields.line_stops, self.line)
        self.line += n_lines

    def finish(self, separator: str) -> Table:
        words = PackedWords(self.lexicon, self.n_words)
        kinds, values = np.empty(self.n_words, np.uint8), np.empty(self.n_words)
        interpret_clear(self.lexicon, kinds, values)
        doubtful = np.flatnonzero(kinds == DOUBTFUL)
        kinds[doubtful], values[doubtful] = interpret(words.spell(doubtful))
        codes, indptr, lines, padded = self.rows
        indptr, lines, padded = (
            indptr[: self.n_rows + 1],
            lines[: self.n_rows],
            padded[: self.n_rows],
        )
        return Table(codes[: indptr[-1]], indptr, lines, padded, words, kinds, values, separator)


def _with_room(array: NDArray, used: int, more: int, growth: float) -> NDArray:
    """Sized for the whole text, so that it is seldom copied. Pages never written cost nothing."""
    if used + more <= len(array):
        return array
    larger = np.empty(int(1.25 * growth * (used + more)), array.dtype)
    larger[:used] = array[:used]
    return larger
