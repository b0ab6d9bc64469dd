"""One categorical variable: its levels, and the faults that would make them mean something else."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from nullsig.errors import InputError
from nullsig.io.fields import FieldType, interpret
from nullsig.io.questions import quoted

Place = Callable[[int], str]
"""Where a line of the table stands in the user's file or data frame."""

# "none" and "-" are often true levels, and "?" is one by convention.
_MISSING = re.compile(r"|#?n/?a|<na>|nan|null", re.IGNORECASE)
MISSING_LEVEL = "missing"


@dataclass(frozen=True)
class Column:
    """A column of records, whose line i holds `words[codes[i]]`."""

    name: str
    words: list[str]
    codes: NDArray
    is_ordered: bool = False
    """Whether `words` are in a declared order."""

    @cached_property
    def _meanings(self) -> tuple[NDArray[np.uint8], NDArray[np.float64]]:
        return interpret(self.words)

    @property
    def values(self) -> NDArray[np.float64]:
        """Each word's number, or NaN."""
        kinds, values = self._meanings
        return np.where(kinds >= FieldType.NUMBER, values, np.nan)

    @property
    def is_numeric(self) -> bool:
        """Numbers, perhaps with some faults."""
        return bool(np.isfinite(self.values)[self.codes].mean() >= 0.5)

    def marks(self, markers: Sequence[str]) -> NDArray[np.bool_]:
        """Which words are among `markers`, in any letter case or way to write a number."""
        plain = Column("", list(markers), np.empty(0)).spellings()
        return np.array([word in plain for word in self.spellings()], bool)

    def gaps(self, markers: Sequence[str]) -> NDArray[np.bool_]:
        """Which words stand for a missing value."""
        return self.marks(markers) | np.array(
            [bool(_MISSING.fullmatch(w)) for w in self.words], bool
        )

    def with_gaps_as_level(self, gaps: NDArray[np.bool_]) -> "Column":
        words = np.where(gaps, MISSING_LEVEL, np.array(self.words, object)).tolist()
        return merged_column(self.name, words, self.codes, self.is_ordered)

    def on_lines(self, lines: NDArray, gaps: NDArray[np.bool_]) -> "Column":
        """A declared level stays even if none of these lines has it."""
        codes = self.codes[lines]
        stays = ~gaps if self.is_ordered else np.bincount(codes, minlength=len(gaps)) > 0
        words = list(compress(self.words, stays))
        return Column(self.name, words, (stays.cumsum() - 1)[codes], self.is_ordered)

    def locate(self, word: int, place: Place) -> str:
        lines = np.flatnonzero(self.codes == word)
        return place(int(lines[0])) if len(lines) else "the declared categories"

    def spellings(self) -> list[str | float]:
        """What is left of each word without its letter case, spacing or way to write a number."""
        plain = (unicodedata.normalize("NFKC", word).casefold() for word in self.words)
        return [
            value if abs(value) < 2**53 else " ".join(word.split()).rstrip(".")
            for word, value in zip(plain, self._meanings[1].tolist(), strict=True)
        ]


def merged_column(name: str, words: list[str], codes: NDArray, is_ordered: bool) -> Column:
    """Equal words become one level."""
    distinct = {word: at for at, word in enumerate(dict.fromkeys(words))}
    merged = np.array([distinct[word] for word in words], np.int32)[codes]
    return Column(name, list(distinct), merged, is_ordered)


def is_continuous(column: Column, n_records: int) -> bool:
    """Too many values to be levels: measurements, or the names of the records."""
    values = column.values[np.isfinite(column.values)]
    distinct = np.count_nonzero(np.bincount(column.codes))
    if (values % 1).any():
        return bool(len(values) > 10 or distinct >= max(5, 0.8 * len(column.codes)))
    # Large numbers that never recur are no codes, however few: they may be a cross table's cells.
    is_large = values.max(initial=0) > 10
    return bool(distinct > 0.8 * n_records and distinct >= (2 if is_large else 10))


def check_levels(column: Column, place: Place) -> None:
    seen: dict[str | float, int] = {}
    for at, (word, spelling) in enumerate(zip(column.words, column.spellings(), strict=True)):
        if "\n" in word:
            raise InputError(
                f"{column.locate(at, place)}, column {column.name!r}: {quoted(word)} runs over "
                "several lines. Close its quote, or remove the line break."
            )
        if (twin := seen.setdefault(spelling, at)) != at:
            raise InputError(
                f"column {column.name!r} has {quoted(column.words[twin])} "
                f"({column.locate(twin, place)}) and {quoted(word)} ({column.locate(at, place)}), "
                "which differ only in letter case, spacing, a full stop or notation. "
                "Spell them alike if they are one level, or rename one if they are two."
            )


def sorted_levels(column: Column) -> Column:
    if column.is_ordered:
        return column
    if np.isnan(column.values).any():
        order = sorted(range(len(column.words)), key=column.words.__getitem__)
    else:
        order = np.argsort(column.values, kind="stable").tolist()
    codes = np.argsort(order).astype(np.int32)[column.codes]
    return Column(column.name, [column.words[at] for at in order], codes, is_ordered=True)
