"""Where the data starts: title rows and the header."""

import re

import numpy as np
from numpy.typing import NDArray

from nullsig._text import counted
from nullsig.config.reading import ReadOptions
from nullsig.errors import InputError
from nullsig.io.fields import FieldType
from nullsig.io.inference.heuristics import (
    ID_NAME,
    MANY_ROWS,
    is_counter,
    is_unique,
    named_ends,
    sample,
    stem,
)
from nullsig.io.questions import quoted
from nullsig.io.table import BLANK, Table
from nullsig.io.where import parse_where

_MAX_TOP_ROWS = 10
_ITEMS_NAME = re.compile(r"(item|product|basket|transaction)(s|\(s\))?", re.IGNORECASE)


def split_header(
    table: Table, options: ReadOptions, notes: list[str]
) -> tuple[Table, list[str] | None]:
    """The rows of data, and a name or a blank for each column if there is a header."""
    if table.is_headed:
        return split_at(table, 0, True, options, notes)
    top = _Top(table)
    named = named_columns(options) if options.header is not False else set()
    header = top.row_naming(named)
    if header is None and options.header is not False and options.format in (None, "edges"):
        header = top.row_naming_ends()
    if header is None:
        header = top.header_row()
    titles = top.count_titles() if header is None else header
    may_list_links = options.network or options.row_column or options.format in ("edges", "long")
    if header is None and options.text_column:
        titles = 0  # any line can be a document
    if options.header is False and (top.below.evenness < 1 or may_list_links):
        titles = 0  # any line can be a basket or a link
    has_header = bool(named) or header is not None if options.header is None else options.header
    return split_at(table, titles, has_header, options, notes)


def split_at(
    table: Table, titles: int, has_header: bool, options: ReadOptions, notes: list[str]
) -> tuple[Table, list[str] | None]:
    if titles:
        texts = [" ".join(table.spell(table.row(index))).strip() for index in range(titles)]
        notes.append(f"Skipped {counted(titles, 'title line')}: {quoted(*texts)}.")
    if not has_header:
        return table.rows(titles), None
    if titles + 1 == table.n_rows:
        raise InputError("there is a header but no rows of data. Check the export.")
    body, names = table.rows(titles + 1), table.spell(table.row(titles))
    if options.header is None:
        notes.append(f"Took line {table.lines[titles]} as the header: {quoted(*names)}.")
    # R's write.table gives the row names no field in the header.
    is_one_short = body.usual_length == len(names) + 1 and body.evenness >= 0.9
    if is_one_short and not table.padded[titles] and is_unique(body.column(0)):
        names = ["", *names]
        notes.append("The header is one name short, so its names start at the second column.")
    return body, names + [""] * (body.width - len(names))


def named_columns(options: ReadOptions) -> set[str]:
    names = [*options.named_columns, *(each.column for each in parse_where(options.where))]
    return {name.strip().casefold() for name in names if not name.isdecimal()} - {"", "none"}


class _Top:
    """The first rows of a table, judged against the rows below them."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.sample = sample(table)
        self.candidates = range(min(_MAX_TOP_ROWS, table.n_rows - 1))
        self.below = self.sample.rows(min(_MAX_TOP_ROWS, table.n_rows // 2))
        kinds = table.kinds[self.below.codes]
        starts = self.below.indptr[:-1]
        texts = np.add.reduceat(kinds == FieldType.TEXT, starts, dtype=int)
        values = np.add.reduceat(kinds >= FieldType.LOGICAL, starts, dtype=int)
        self.usual_texts = int(np.bincount(texts).argmax())
        is_grid = self.below.evenness >= 0.5
        is_steady = np.mean((texts == self.usual_texts) & (values > 0)) >= 0.5
        self.is_numeric = bool(
            (is_steady and (is_grid or self.usual_texts <= 1))
            or (self.below.evenness == 1 and values.sum() > texts.sum())
        )
        # A sheet's table need not start in its first column.
        self.margin = next(at for at in range(table.width) if self.below.column(at).any())

    def row_naming(self, names: set[str]) -> int | None:
        for index in self.candidates if names else ():
            if names <= {word.casefold() for word in self.table.spell(self.table.row(index))}:
                return index
        return None

    def row_naming_ends(self) -> int | None:
        """An edge list's header, such as `source,target`."""
        for index in range(min(_MAX_TOP_ROWS, self.table.n_rows)):
            row = self.table.row(index)
            if len(row) + 1 >= self.below.usual_length and named_ends(self.table.spell(row)):
                return index
            if not self._may_be_title(index):
                break
        return None

    def header_row(self) -> int | None:
        """The first row that names the columns and has nothing but titles above it."""
        for index in self.candidates:
            if self._is_header(index) and not self._is_title_over_header(index):
                return index
            if not self._may_be_title(index):
                break
        return None

    def count_titles(self) -> int:
        """Without a header, only text above numbers is surely a title."""
        for index in self.candidates:
            is_lone_cell = self._filled(index) == 1 and self.below.usual_length > 2
            is_short_text = is_lone_cell and self.is_numeric and self.below.evenness == 1
            if not (self._may_be_title(index) and (is_short_text or self._is_over_numbers(index))):
                return index
        return len(self.candidates)

    def _filled(self, index: int) -> int:
        return int(np.count_nonzero(self.table.row(index)))

    def _texts(self, index: int) -> NDArray:
        row = self.table.row(index)
        is_text = self.table.kinds[row] == FieldType.TEXT
        if not self.below.count(FieldType.LOGICAL):  # "yes" and "no" can name columns of counts
            is_text |= self.table.kinds[row] == FieldType.LOGICAL
        return row[is_text]

    def _may_be_title(self, index: int) -> bool:
        texts = self._texts(index)
        is_narrow = self._filled(index) < max(self.below.usual_length - self.margin, 2)
        is_free_text = is_narrow or self.table.separator == " " or self._is_over_numbers(index)
        if self.is_numeric:
            return len(texts) > 0 and is_free_text
        return len(texts) > 0 and self._filled(index) == 1 and self._never_recurs(index)

    def _is_title_over_header(self, index: int) -> bool:
        """A title can pass for a header when spaces or commas happen to split it."""
        below = index + 1
        return (
            self.is_numeric
            and (self.table.separator == " " or self._filled(index) < self._filled(below))
            and len(self._texts(below)) == self._filled(below) > self.usual_texts
        )

    def _is_header(self, index: int) -> bool:
        row = self.table.row(index)
        may_lack_corner = self._filled(index) > 1
        spans = self.is_numeric and len(row) + may_lack_corner >= self.below.usual_length
        if spans and (self._is_over_numbers(index) or self._has_blank_corner(index)):
            return True
        return self._never_recurs(index) and self._reads_as_names(index)

    def _is_over_numbers(self, index: int) -> bool:
        if not self.is_numeric:
            return False
        texts = self._texts(index)
        values = self._filled(index) - len(texts)
        new_texts = len(texts) - self.usual_texts
        if self.usual_texts and self.table.counts[texts[1:]].max(initial=0) > 2:
            return False
        if values and self.table.n_rows < MANY_ROWS and self.below.evenness < 1:
            return False  # it could be a basket of words and numbers
        is_ragged = len(self.table.row(index)) != self.below.usual_length
        opens_with_text = len(texts) > 0 and texts[0] == self.table.row(index)[0]
        return new_texts > values or (new_texts == values > 0 and is_ragged and opens_with_text)

    def _has_blank_corner(self, index: int) -> bool:
        row = self.table.row(index)
        if len(row) <= self.margin or row[self.margin] != BLANK:
            return False
        labels = self.sample.rows(index + 1).column(self.margin)
        return is_unique(row[self.margin + 1 :]) and is_unique(labels)

    def _never_recurs(self, index: int) -> bool:
        return bool(self.table.counts[self.table.row(index)].max() == 1)

    def _reads_as_names(self, index: int) -> bool:
        """Names such as `id,items`, `V1,V2,V3` or `0,1,2`, above rows of words."""
        table, rest = self.table, self.sample.rows(index + 1)
        row = table.row(index)
        row = row[row != BLANK]
        words = table.spell(row)
        if ID_NAME.fullmatch(words[0]) and any(map(_ITEMS_NAME.fullmatch, words[1:])):
            return True
        if len(words) == 1:
            return bool(_ITEMS_NAME.fullmatch(words[0]))
        if len(table.row(index)) < rest.width or not rest.count(FieldType.TEXT):
            return False
        series = stem(words[-1])
        if series and series == stem(words[-2]):
            return series not in map(stem, table.spell(np.flatnonzero(rest.counts)))
        if is_counter(table.values[row]) and table.values[row[0]] <= 1:
            return rest.count(FieldType.TEXT) > rest.count(FieldType.DIGITS)
        # No other row comes near to being made of words that occur once.
        once = np.count_nonzero(table.counts[rest.codes] == 1) / rest.counts.sum()
        return rest.n_rows >= MANY_ROWS and len(words) >= 3 and once ** len(words) < 1e-3
