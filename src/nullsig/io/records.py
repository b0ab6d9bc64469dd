"""From columns of levels, and perhaps of counts, to a 0/1 matrix with a row for each record."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from nullsig._text import counted
from nullsig.config.reading import KindOptions
from nullsig.data.dataset import Variable
from nullsig.errors import InputError
from nullsig.io.inference.heuristics import COUNT_NAME, FEW_ROWS, INDEX_NAME, TOTAL_NAME, is_counter
from nullsig.io.levels import Column, Place, check_levels, is_continuous, sorted_levels
from nullsig.io.questions import Question, quoted
from nullsig.io.reading import Reading

MAX_CELLS = 100_000_000
"""The limit on records times variables."""

_MANY_CODES = 20
_WHOLE = re.compile(r"\+?\d+([.,]0{0,2})?|\d([.,]\d+)?[eE]\+?\d+")  # 1.000 may be a thousand


class Origin(NamedTuple):
    """The wording that differs between a file and a data frame."""

    place: Place
    choice: Callable[[str, str, str], str]
    """A reading key, its value and its purpose, as the user would give them."""


def refuse_other_kinds(options: KindOptions) -> None:
    if options.network or options.self_loops:
        key = "network" if options.network else "self_loops"
        raise InputError(f"categorical records are not a network. Leave out `{key}`.")
    if options.domain not in (None, "binary"):
        raise InputError(
            f"categorical records are binary, not {options.domain}: a record has a level or lacks "
            "it. Leave out `domain`. The counts of a frequency table are its `count_column`."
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


def records_reading(
    columns: list[Column], count: Column | None, labels: Sequence[Any] | None, origin: Origin
) -> Reading:
    """Records without labels are sorted, so the order of the lines changes no result."""
    n_lines = len(columns[0].codes)
    stated = np.ones(n_lines) if count is None else _counts(count, origin.place)
    _check_size(stated.sum(), len(columns))
    counts, n_records = stated.astype(np.int64), int(stated.sum())
    for column in columns:
        _refuse_continuous(column, n_records, count is None, origin)
        check_levels(column, origin.place)
        if count is not None:
            _refuse_totals(column, counts, origin.place)
    columns = list(map(sorted_levels, columns))
    names = _item_names(columns)
    starts = np.cumsum([0, *(len(column.words) for column in columns[:-1])], dtype=np.int32)
    items = np.column_stack([column.codes.astype(np.int32) for column in columns]) + starts
    notes = _level_notes(columns)
    if count is not None:
        notes.append(
            f"Took column {count.name!r} as the counts: {counted(n_lines, 'line')} stand for "
            f"{counted(n_records, 'record')}."
        )
    if labels is None or count is not None:
        order = np.lexsort(items.T[::-1])
        items, labels = np.repeat(items[order], counts[order], axis=0), None
        notes.append("Sorted the records by their levels.")
    indptr = np.arange(0, items.size + 1, len(columns), dtype=np.int32)
    matrix = csr_array(
        (np.ones(items.size, np.int8), items.ravel(), indptr), shape=(n_records, len(names))
    )
    variables = [Variable(column.name, column.words) for column in columns]
    return Reading("categorical", matrix, labels, names, notes, variables=variables)


def _counts(column: Column, place: Place) -> NDArray[np.float64]:
    values = column.values
    is_whole = np.array([bool(_WHOLE.fullmatch(word)) for word in column.words]) & (values % 1 == 0)
    if len(bad := np.flatnonzero(~is_whole[column.codes])):
        code = column.codes[bad[0]]
        word, value = column.words[code], values[code]
        fault = "is not a plain whole number" if value >= 0 else "is negative"
        if np.isnan(value):
            fault = "is not a number" if word else "is missing"
        raise InputError(
            f"{place(int(bad[0]))}, column {column.name!r}: the count {quoted(word)} {fault}. "
            "Write the number of records, 0 or more, with no decimals or thousands separators."
        )
    return values[column.codes]


def _check_size(n_records: float, n_variables: int) -> None:
    if not n_records:
        raise InputError("every count is 0, so there are no records. Check the count column.")
    if n_records * n_variables > MAX_CELLS:
        raise InputError(
            f"there are {n_records:,.15g} records of {counted(n_variables, 'variable')}, and the "
            f"limit on records times variables is {MAX_CELLS:,}. Use fewer of either."
        )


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


def _item_names(columns: list[Column]) -> list[str]:
    items = [f"{column.name}={level}" for column in columns for level in column.words]
    for noun, names in (("columns", [column.name for column in columns]), ("items", items)):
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
