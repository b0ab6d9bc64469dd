"""From columns of levels, and perhaps of counts, to a 0/1 matrix with a row for each record."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from nullsig._text import counted
from nullsig.config.reading import KindOptions, ReadOptions
from nullsig.data.cells import MAX_COUNT_TOTAL
from nullsig.data.dataset import CAUTION
from nullsig.data.frequencies import MOST_CELLS_WITH_ZEROS, Frequencies, Variable
from nullsig.errors import InputError
from nullsig.io.inference.heuristics import COUNT_NAME, FEW_ROWS, INDEX_NAME, TOTAL_NAME, is_counter
from nullsig.io.levels import (
    MISSING_LEVEL,
    Column,
    Place,
    check_levels,
    is_continuous,
    sorted_levels,
)
from nullsig.io.questions import Question, choice, quoted
from nullsig.io.reading import Reading

MAX_CELLS = 100_000_000
"""The limit on records times variables."""

UNLISTED = "unlisted"
_MANY_CODES = 20
_WHOLE = re.compile(r"\+?\d+([.,]0{0,2})?|\d([.,]\d+)?[eE]\+?\d+")  # 1.000 may be a thousand


class Origin(NamedTuple):
    """The wording that differs between a file and a data frame."""

    place: Place
    choice: Callable[[str, str, str], str]
    """A reading key, its value and its purpose, as the user would give them."""


FILE = Origin(lambda line: f"line {line + 1}", choice)


class Lines(NamedTuple):
    """The lines of a file or a data frame, each a record or a cell of a frequency table."""

    columns: list[Column]
    counts: Column | None
    labels: Sequence[Any] | None
    origin: Origin
    notes: list[str]
    is_impossible: NDArray[np.bool_] | None = None
    """The lines that are structural zeros, if these are not marked by a word."""


def refuse_other_kinds(options: KindOptions) -> None:
    if options.network or options.self_loops:
        key = "network" if options.network else "self_loops"
        raise InputError(f"categorical records are not a network. Leave out `{key}`.")
    if options.domain not in (None, "binary"):
        raise InputError(
            f"categorical records are binary, not {options.domain}: a record has a level or lacks "
            "it. Leave out `domain`. The counts of a frequency table are its `count_column`."
        )


def refuse_record_keys(options: ReadOptions) -> None:
    refuse_other_kinds(options)
    if options.transpose:
        raise InputError(
            "categorical records cannot be transposed. Leave out `transpose`, and save the file "
            "with a column for each variable."
        )
    if options.ignore_items:
        raise InputError(
            "ignore_items does not apply to categorical records, which need a level of each "
            "variable. Leave out whole variables with ignore_columns."
        )


def holds_counts(last: Column) -> bool:
    return bool(COUNT_NAME.fullmatch(last.name)) and last.is_numeric


def numbers_the_lines(first: Column, has_counts: bool) -> bool:
    """A data frame's saved index, which is neither a variable nor a label."""
    if len(first.words) < len(first.codes) or "" in first.words:
        return False
    if INDEX_NAME.fullmatch(first.name):
        return has_counts or first.is_numeric
    return has_counts and len(first.codes) >= FEW_ROWS and is_counter(first.values[first.codes])


def ask_about_counts(columns: list[Column], origin: Origin) -> None:
    """Counts that were taken for levels would turn each line into a single record."""
    n_lines = len(columns[0].codes)
    n_cells = math.prod(len(column.words) for column in columns)
    for column in columns:
        if not column.is_numeric:
            continue
        others = [other.codes for other in columns if other is not column]
        # A frequency table lists most combinations of the other columns, each once.
        fills_grid = (
            n_cells <= 4 * n_lines * len(column.words)
            and n_lines >= 4
            and np.nanmax(column.values) > len(column.words)  # codes have no gaps
            and len(others) >= (1 if column is columns[-1] else 2)
            and np.unique(others, axis=1).shape[1] == n_lines
        )
        if fills_grid or COUNT_NAME.fullmatch(column.name):
            raise Question(
                f"column {column.name!r} could count the records on each line.",
                [
                    origin.choice("count_column", column.name, "if it does"),
                    origin.choice("count_column", "none", "if its numbers are levels"),
                ],
            ).error()


def records_reading(lines: Lines, options: ReadOptions) -> Reading:
    """Records without labels are sorted, so the order of the lines changes no result."""
    table, labels, notes = tabulate(lines, options)
    n_records, n_variables = int(table.counts.sum()), len(table.variables)
    if n_records * n_variables > MAX_CELLS:
        raise InputError(
            f"there are {n_records:,} records of {counted(n_variables, 'variable')}, and the "
            f"limit on records times variables is {MAX_CELLS:,}. Use fewer of either."
        )
    items = table.levels.T + np.cumsum([0, *table.sizes[:-1]], dtype=np.int32)
    if labels is None:
        order = np.lexsort(items.T[::-1])
        items = np.repeat(items[order], table.counts[order], axis=0)
        notes.append("Sorted the records by their levels.")
    indptr = np.arange(0, items.size + 1, n_variables, dtype=np.int32)
    names = _item_names(table.variables)
    matrix = csr_array(
        (np.ones(items.size, np.int8), items.ravel(), indptr), shape=(n_records, len(names))
    )
    reading = Reading("categorical", matrix, labels, names, notes, variables=table.variables)
    return replace(reading, impossible=table.impossible)


def tabulate(
    lines: Lines, options: ReadOptions
) -> tuple[Frequencies, Sequence[Any] | None, list[str]]:
    """The checked table, the labels of its lines if they are single records, and the notes."""
    columns, count, labels, origin, _, is_impossible = lines
    markers, counts = options.missing or [], np.ones(len(columns[0].codes), np.int64)
    if count is not None:
        if is_impossible is None:
            is_impossible = count.marks(markers)[count.codes]
        counts, labels = _counts(count, is_impossible, origin.place), None
    # In a frequency table the markers are for the counts: 0 may well be a level too.
    gaps = [column.gaps(markers if count is None else []) for column in columns]
    columns, kept, notes = _completed(lines, gaps, counts, options.incomplete)
    counts, n_records = counts[kept], int(counts[kept].sum())
    if not n_records:
        raise InputError("every count is 0, so there are no records. Check the count column.")
    kept_origin = origin._replace(place=lambda line: origin.place(int(kept[line])))
    for column in columns:
        _refuse_continuous(column, n_records, count is None, origin)
        check_levels(column, kept_origin.place)
        if count is not None:
            _refuse_totals(column, counts, kept_origin.place)
    columns = list(map(sorted_levels, columns))
    variables = [Variable(column.name, column.words) for column in columns]
    _item_names(variables)
    table = Frequencies(variables, np.array([each.codes for each in columns], np.int32), counts)
    notes += _level_notes(columns)
    if count is not None and is_impossible is not None:
        if count.name:
            notes.append(
                f"Took column {count.name!r} as the counts: {counted(len(kept), 'line')} stand "
                f"for {counted(n_records, 'record')}."
            )
        table = _with_zeros(table, is_impossible[kept], UNLISTED in markers, notes)
    if labels is not None and len(kept) < len(labels):
        labels = [labels[line] for line in kept.tolist()]
    return table, labels, notes


def _completed(
    lines: Lines, gaps: list[NDArray[np.bool_]], counts: NDArray, incomplete: str | None
) -> tuple[list[Column], NDArray, list[str]]:
    """The columns without missing values, the lines that are kept, and the notes so far."""
    columns, origin, everything = lines.columns, lines.origin, np.arange(len(counts))
    has_gap = np.array([gap[each.codes] for each, gap in zip(columns, gaps, strict=True)])
    is_incomplete = has_gap.any(axis=0)
    if not is_incomplete.any():
        return columns, everything, list(lines.notes)
    some = f"{counts[is_incomplete].sum():,} of {counted(int(counts.sum()), 'record')}"
    if incomplete is None:
        line = int(is_incomplete.argmax())
        column = columns[has_gap[:, line].argmax()]
        word = column.words[column.codes[line]]
        raise Question(
            f"{origin.place(line)}, column {column.name!r}: the cell is missing"
            f"{f' ({word!r})' if word else ''}. {some} are incomplete. Use:",
            [
                origin.choice("incomplete", "drop", "to leave out those records"),
                origin.choice("incomplete", "level", "to make `missing` a level"),
            ],
        ).error()
    if incomplete == "level":
        note = f"Gave the level {MISSING_LEVEL!r} to the empty values in {some}."
        return list(map(Column.with_gaps_as_level, columns, gaps)), everything, [*lines.notes, note]
    if is_incomplete.all():
        raise InputError("incomplete: every record has a missing value. Use fewer columns.")
    kept = np.flatnonzero(~is_incomplete)
    note = f"{CAUTION}Left out {some}, which were incomplete."
    columns = [each.on_lines(kept, gap) for each, gap in zip(columns, gaps, strict=True)]
    return columns, kept, [*lines.notes, note]


def _with_zeros(
    table: Frequencies, is_marked: NDArray[np.bool_], unlisted_too: bool, notes: list[str]
) -> Frequencies:
    """A cell is impossible if all its lines are marked, or with `unlisted_too` if it has none."""
    n_cells = math.prod(table.sizes)
    n_unlisted = n_cells - np.unique(table.levels, axis=1).shape[1]
    if n_unlisted and not unlisted_too:
        cells = f"{n_unlisted:,} of the {n_cells:,}" if n_cells < 10**9 else "most of the"
        notes.append(
            f"{CAUTION}No line gives {cells} cells of the frequency table. Such cells were taken "
            f"as observed zeros. If they cannot occur, set `missing: {UNLISTED}`."
        )
    if not (is_marked.any() or (n_unlisted and unlisted_too)):
        return table
    if n_cells > MOST_CELLS_WITH_ZEROS:
        raise InputError(
            f"missing: a table with structural zeros may have {MOST_CELLS_WITH_ZEROS:,} cells, "
            f"and this one has {n_cells:,}. Use fewer variables or levels."
        )
    impossible = np.full(table.sizes, unlisted_too)
    impossible[tuple(table.levels[:, is_marked])] = True
    impossible[tuple(table.levels[:, ~is_marked])] = False
    notes.append(f"Took {counted(int(impossible.sum()), 'cell')} as structural zeros.")
    return table._replace(impossible=impossible if impossible.any() else None)


def _counts(column: Column, is_impossible: NDArray, place: Place) -> NDArray[np.int64]:
    values = column.values
    is_whole = np.array([bool(_WHOLE.fullmatch(word)) for word in column.words]) & (values % 1 == 0)
    if len(bad := np.flatnonzero(~is_whole[column.codes] & ~is_impossible)):
        code = column.codes[bad[0]]
        word, value = column.words[code], values[code]
        fault = "is not a plain whole number" if value >= 0 else "is negative"
        if np.isnan(value):
            fault = "is not a number" if word else "is missing"
        raise InputError(
            f"{place(int(bad[0]))}, column {column.name!r}: the count {quoted(word)} {fault}. "
            "Write the number of records, 0 or more, with no decimals or thousands separators. "
            "If it marks a cell that cannot occur, name it in `missing`."
        )
    counts = np.where(is_impossible, 0, values[column.codes])
    if counts.sum() > MAX_COUNT_TOTAL:
        raise InputError(f"the counts add up to more than the limit of {MAX_COUNT_TOTAL:.3g}.")
    return counts.astype(np.int64)


def _refuse_continuous(column: Column, n_records: int, may_label: bool, origin: Origin) -> None:
    if not is_continuous(column, n_records):
        return
    choices = [origin.choice("ignore_columns", column.name, "to leave it out")]
    if may_label and not (column.values % 1 > 0).any():
        choices.append(origin.choice("label_column", column.name, "if it names the records"))
        if column.is_numeric:
            choices.append(origin.choice("count_column", column.name, "if it counts them"))
    raise Question(
        f"column {column.name!r} is continuous or an identifier, not categorical: it has "
        f"{len(column.words):,} values in {n_records:,} records. Cut it into a few levels, or use:",
        choices,
    ).error()


def _refuse_totals(column: Column, counts: NDArray[np.int64], place: Place) -> None:
    sums = np.bincount(column.codes, counts, len(column.words))
    for at, word in enumerate(column.words):
        # Subtotals for some groups only need not add up to the rest.
        is_sum = 2 * sums[at] == sums.sum() or word.casefold() != "all"
        if TOTAL_NAME.fullmatch(word) and is_sum and sums[at] >= np.median(sums):
            raise InputError(
                f"{column.locate(at, place)}, column {column.name!r}: {word!r} looks like a total, "
                "which would count records twice. Remove the totals, or rename the level."
            )


def _item_names(variables: Sequence[Variable]) -> list[str]:
    items = [f"{name}={level}" for name, levels in variables for level in levels]
    for noun, names in (("columns", [name for name, _ in variables]), ("items", items)):
        name, times = Counter(names).most_common(1)[0]
        if times > 1:
            raise InputError(f"{times} {noun} are named {name!r}. Give each column its own name.")
    return items


def _level_notes(columns: list[Column]) -> list[str]:
    remarks: dict[str, Callable[[Column], bool]] = {
        "Kept '?' as a level of": lambda column: "?" in column.words,
        "There is only one level of": lambda column: len(column.words) == 1,
        "Each line has its own level of": lambda column: (
            len(columns) > 1 and len(column.words) == len(column.codes) > 2
        ),
        "Took many numbers as unordered levels of": lambda column: (
            len(column.words) > _MANY_CODES and column.is_numeric
        ),
    }
    return [
        f"{remark} {quoted(*names)}."
        for remark, applies in remarks.items()
        if (names := [column.name for column in columns if applies(column)])
    ]
