"""A file's fields as codes into its distinct words, so that checks on them are array work."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nullsig.io.fields import FieldType, interpret

BLANK = 0
Meanings = tuple[NDArray[np.uint8], NDArray[np.float64]]


class Vocabulary(dict[str, int]):
    """Gives each field the code of its trimmed text, trimming each spelling only once."""

    def __init__(self) -> None:
        self.codes = {"": BLANK}

    def __missing__(self, field: str) -> int:
        self[field] = code = self.codes.setdefault(field.strip(), len(self.codes))
        return code

    def encode(self, fields: list[str]) -> NDArray[np.int32]:
        return np.array([self[field] for field in fields], np.int32)


@dataclass(frozen=True)
class Table:
    """Rows of any length. Row i is `codes[indptr[i]:indptr[i + 1]]`, and code 0 is the blank."""

    codes: NDArray[np.int32]
    indptr: NDArray[np.int64]
    lines: NDArray[np.int64]
    """Each row's line number in the file."""
    padded: NDArray[np.bool_]
    """Whether blank fields were trimmed from the row's end."""
    words: Any
    """A list of text, or `ArrowWords`."""
    kinds: NDArray[np.uint8]
    values: NDArray[np.float64]
    separator: str
    is_headed: bool = False
    """Whether the file declares that the first row is the header."""

    @property
    def n_rows(self) -> int:
        return len(self.lines)

    @cached_property
    def is_even(self) -> bool:
        """Whether there are rows, all of one length."""
        width = int(self.indptr[min(1, self.n_rows)])
        fits = self.n_rows and width * self.n_rows == len(self.codes)
        return bool(fits and np.diff(self.indptr).max() == width)

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        return (
            np.broadcast_to(self.indptr[1], self.n_rows) if self.is_even else np.diff(self.indptr)
        )

    @cached_property
    def width(self) -> int:
        return int(self.indptr[1] if self.is_even else self.lengths.max())

    @cached_property
    def usual_length(self) -> int:
        return self.width if self.is_even else int(np.bincount(self.lengths).argmax())

    @cached_property
    def evenness(self) -> float:
        """The share of rows that have the usual length."""
        return 1.0 if self.is_even else float(np.mean(self.lengths == self.usual_length))

    @cached_property
    def counts(self) -> NDArray[np.int64]:
        """How often each word occurs, the blank counting as never."""
        counts = np.zeros(len(self.words), np.int64)
        np.add.at(counts, self.codes, 1)  # bincount would first widen every code
        counts[BLANK] = 0
        return counts

    def holds(self, marks: str) -> bool:
        """Whether some word has one of these ASCII characters."""
        if isinstance(self.words, list):
            return any(map("".join(self.words).__contains__, marks))
        return self.words.holds(marks)

    def count(self, *kinds: FieldType) -> int:
        return int(self.counts[np.isin(self.kinds, kinds)].sum())

    def uses(self, *columns: NDArray) -> NDArray[np.bool_]:
        """Which words occur in `columns`."""
        return occurring(len(self.words), *columns)

    def spell(self, codes: NDArray) -> list[str]:
        if isinstance(self.words, list):
            return list(map(self.words.__getitem__, codes.tolist()))
        return self.words[codes]

    def row(self, index: int) -> NDArray[np.int32]:
        return self.codes[self.indptr[index] : self.indptr[index + 1]]

    def column(self, position: int) -> NDArray[np.int32]:
        """The field at `position` of each row, blank where the row is shorter."""
        if self.is_even and position < self.width:
            return np.broadcast_to(self.codes[position :: self.width], self.n_rows)  # read-only
        fields = np.full(self.n_rows, BLANK, np.int32)
        reaches = self.lengths > position
        fields[reaches] = self.codes[self.indptr[:-1][reaches] + position]
        return fields

    def line_of(self, field: int) -> int:
        return int(self.lines[np.searchsorted(self.indptr, field, side="right") - 1])

    def rows(self, start: int, stop: int | None = None) -> "Table":
        stop = self.n_rows if stop is None else min(stop, self.n_rows)
        if (start, stop) == (0, self.n_rows):
            return self
        indptr = self.indptr[start : stop + 1]
        return replace(
            self,
            codes=self.codes[indptr[0] : indptr[-1]],
            indptr=self.indptr[: len(indptr)] if self.is_even else indptr - indptr[0],
            lines=self.lines[start:stop],
            padded=self.padded[start:stop],
        )

    def only_rows(self, is_kept: NDArray[np.bool_]) -> "Table":
        return replace(
            self,
            codes=self.codes[np.repeat(is_kept, self.lengths)],
            indptr=np.append(0, np.cumsum(self.lengths[is_kept])),
            lines=self.lines[is_kept],
            padded=self.padded[is_kept],
        )

    def without_fields(self, fields: NDArray[np.intp]) -> "Table":
        """Every row stays. `fields` are sorted positions in `codes`."""
        if not len(fields):
            return self
        indptr = self.indptr - np.searchsorted(fields, self.indptr)
        return replace(self, codes=np.delete(self.codes, fields), indptr=indptr)

    def without_columns(self, positions: set[int]) -> "Table":
        if not positions:
            return self
        dropped = np.array(sorted(positions))
        per_row = np.searchsorted(dropped, self.lengths)
        rank = np.arange(per_row.sum()) - np.repeat(np.cumsum(per_row) - per_row, per_row)
        return self.without_fields(np.repeat(self.indptr[:-1], per_row) + dropped[rank])


def occurring(size: int, *columns: NDArray) -> NDArray[np.bool_]:
    """Which of the codes below `size` occur in `columns`."""
    occurs = np.zeros(size, bool)
    for codes in columns:
        occurs[codes] = True
    return occurs


def trimmed_table(
    codes: NDArray,
    lengths: NDArray,
    lines: NDArray,
    words: Sequence[str],
    meanings: Meanings | None,
    separator: str,
) -> Table:
    """The table without empty rows, and without blanks at the ends of rows."""
    indptr, padded = np.zeros(len(lengths) + 1, np.int64), np.zeros(len(lengths), bool)
    np.cumsum(lengths, out=indptr[1:])
    if not (lengths.all() and (codes.all() or codes[indptr[1:] - 1].all())):
        filled = np.append(-1, np.flatnonzero(codes))
        kept = np.maximum(filled[np.searchsorted(filled, indptr[1:]) - 1] + 1 - indptr[:-1], 0)
        runs = np.column_stack([kept, lengths - kept]).ravel()
        codes = codes[np.tile([True, False], len(kept)).repeat(runs)]
        indptr, lines, padded = (
            np.append(0, kept[kept > 0].cumsum()),
            lines[kept > 0],
            (kept < lengths)[kept > 0],
        )
    return Table(
        codes, indptr, lines, padded, words, *(meanings or interpret(list(words))), separator
    )


def grid_table(
    grid: NDArray[np.int32], words: Sequence[str], lines: NDArray, meanings: Meanings | None = None
) -> Table:
    """The table that the same cells would give as CSV."""
    return trimmed_table(
        grid.ravel(), np.full(len(grid), grid.shape[1]), lines, words, meanings, ","
    )


def rows_table(rows: Iterable[tuple[int, Iterable[str]]], separator: str = ",") -> Table:
    """From each row's line number and fields."""
    code_of, codes, ends, lines = Vocabulary(), array("i"), array("q", [0]), array("q")
    for line, fields in rows:
        codes.extend(map(code_of.__getitem__, fields))
        ends.append(len(codes))
        lines.append(line)
    arrays = np.asarray(codes, np.int32), np.diff(ends), np.asarray(lines, np.int64)
    return trimmed_table(*arrays, list(code_of.codes), None, separator)
