"""A DataFrame or a list of baskets that comes without reading keys."""

import unicodedata
import warnings
from collections.abc import Collection, Hashable
from dataclasses import replace
from itertools import chain
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from nullsig.config.reading import KindOptions, ReadOptions
from nullsig.data.dataset import CAUTION
from nullsig.data.frequencies import Frequencies
from nullsig.errors import InputError
from nullsig.io.cross_table import cross_table_lines, holds_cross_table
from nullsig.io.document import open_document
from nullsig.io.inference.heuristics import (
    COUNT_NAME,
    FEW_ROWS,
    ID_NAME,
    INDEX_NAME,
    MANY_ROWS,
    named_ends,
)
from nullsig.io.inference.odd_lines import ask_about_odd_lines, without_totals
from nullsig.io.inference.record_shape import could_be_other_than_records
from nullsig.io.layout import unknown_label
from nullsig.io.levels import Column, merged_column
from nullsig.io.missing import MARK
from nullsig.io.questions import (
    AS_BASKETS,
    AS_LONG,
    AS_MATRIX,
    AS_NETWORK,
    AS_RECORDS,
    Question,
    choice,
    quoted,
)
from nullsig.io.reading import Reading
from nullsig.io.records import (
    UNLISTED,
    Lines,
    Origin,
    ask_about_counts,
    holds_counts,
    numbers_the_lines,
    records_reading,
    tabulate,
)
from nullsig.io.spelling import label_order

_SETTINGS = {
    "count_column": "count_column={!r}",
    "format": "data.rename_axis(index='A', columns='B'), with its variables' names,",
    "ignore_columns": "data.drop(columns={!r}), as ignore_columns does for a file,",
    "incomplete": "incomplete={!r}",
    "label_column": "data.set_index({!r})",
}
FEW_COLUMNS = 6
RECORD_KEYS = ("count_column", "incomplete", "missing")
"""The reading keys that records in a DataFrame take."""


AS_IT_STANDS = "Give such keys to nullsig.read(frame, ...), and pass on what it returns."


def is_frame(data: Any) -> bool:
    return hasattr(data, "columns") and hasattr(data, "index")


def frame_as_it_stands(frame: Any, kind: KindOptions) -> Reading:
    """Numbers are a matrix and text is records, unless there are signs that they are not."""
    options = ReadOptions(**kind.model_dump())
    if 0 in frame.shape:
        raise InputError(f"The DataFrame has {len(frame)} rows and {frame.shape[1]} columns.")
    if holds_records(frame):
        is_declared = (
            all(each.name == "category" for each in frame.dtypes.iloc[:-1])
            and frame.dtypes.iloc[0].name == "category"
        )
        if not is_declared and could_be_other_than_records(
            open_document(frame, options, []).opened()
        ):
            problem = "the DataFrame's text could be other than categorical records."
            raise Question(
                f"{problem} {AS_IT_STANDS}", [AS_LONG, AS_BASKETS, *AS_NETWORK, AS_RECORDS]
            ).error()
        return frame_reading(frame)
    reading = Reading("matrix", _frame_to_csr(frame), frame.index.tolist(), frame.columns.tolist())
    names = [name if isinstance(name, str) else "" for name in frame.columns]
    codes = [
        name
        for at, name in enumerate(names)
        if (ID_NAME.fullmatch(name) or (name == "Freq" and at == len(names) - 1))
        and reading.matrix[:, [at]].max() > 1
    ]
    is_pairs = (
        frame.columns.tolist() == [0, 1]
        and len(frame) >= MANY_ROWS
        and reading.matrix.max() > 9
        and not kind.domain
    )
    if (
        is_pairs
        or named_ends(names)
        or (codes and len(names) <= FEW_COLUMNS)
        or codes[:1] == names[:1]
    ):
        shown = quoted(*map(str, frame.columns))
        problem = f"the DataFrame's columns {shown} could hold codes, and not cells."
        label = choice("label_column", names[0] or 1, "if that column names the rows")
        choices = [AS_LONG, *AS_NETWORK, label, AS_RECORDS, AS_MATRIX]
        raise Question(f"{problem} {AS_IT_STANDS}", choices).error()
    reading = replace(without_totals(reading), network=kind.network)
    for note in reading.notes:
        warnings.warn(note, stacklevel=5)
    try:
        ask_about_odd_lines(reading, options)
    except InputError as error:
        raise InputError(f"the DataFrame's {error}\n{AS_IT_STANDS}") from None
    return reading


def _frame_to_csr(frame: Any) -> sparse.csr_array:
    """Go column by column, so that a sparse frame is never dense as a whole."""
    if frame.columns.has_duplicates:
        repeated = frame.columns[frame.columns.duplicated()][0]
        raise InputError(f"Two columns are named {repeated!r}. Give each item its own name.")
    rows: list[NDArray] = [np.empty(0, np.int64)]
    values: list[NDArray] = [np.empty(0)]
    for label, column in frame.items():
        if column.dtype.kind not in "biuf":
            raise InputError(
                f"Column {label!r} holds {column.dtype}, not numbers. "
                "Drop it, or make it the index if it names the rows. "
                "If every column is a categorical variable, pass data.astype('category')."
            )
        dense = column.to_numpy(np.float64, na_value=np.nan)
        rows.append(np.flatnonzero(dense))
        values.append(dense[rows[-1]])
    indptr = np.cumsum([len(part) for part in rows])
    parts = (np.concatenate(values), np.concatenate(rows), indptr)
    return sparse.csc_array(parts, shape=frame.shape).tocsr()


def holds_baskets(data: Any, kind: KindOptions) -> bool:
    """Lists of numbers that are equally long are a matrix, unless they look like item codes."""
    is_series = hasattr(data, "iloc") or (isinstance(data, np.ndarray) and data.dtype == object)
    if not (isinstance(data, list | tuple) or (is_series and data.ndim == 1)) or not len(data):
        return False
    if not all(isinstance(row, list | tuple | set | frozenset | np.ndarray) for row in data):
        return False
    if any(
        isinstance(row, set | frozenset) or any(isinstance(item, str) for item in row)
        for row in data
    ):
        return True
    are_distinct = [len(set(map(str, row))) == len(row) for row in data]
    are_whole = all(isinstance(item, Integral) for row in data for item in row)
    if len(set(map(len, data))) > 1:
        return are_whole and 2 * sum(are_distinct) > len(data)
    if (
        are_whole
        and all(are_distinct)
        and len(data) >= FEW_ROWS
        and np.max(data, initial=0) > 1
        and not (kind.domain or kind.network)
    ):
        raise InputError(
            "These lists could be baskets of item codes, or the rows of a matrix. Pass a list of "
            "sets for baskets, or a NumPy array for a matrix."
        )
    return False


def _plain_item(item: Any) -> Any:
    item = item.item() if isinstance(item, np.generic) else item
    if isinstance(item, str):
        return _spell(item)
    if not isinstance(item, Hashable) or str(item).lower() in ("none", "nan", "<na>", "nat"):
        raise InputError(f"A basket holds {item!r:.40}, which is no item. Leave it out.")
    return item


def baskets_reading(baskets: Any) -> Reading:
    rows = [[item for item in map(_plain_item, row) if item != ""] for row in baskets]
    if not (items := list(dict.fromkeys(chain.from_iterable(rows)))):
        raise InputError("No basket has an item.")
    items = [items[at] for at in label_order(list(map(str, items)))]
    place = {item: at for at, item in enumerate(items)}
    columns = [sorted({place[item] for item in row}) for row in rows]
    indptr, indices = (
        np.cumsum([0, *map(len, columns)]),
        np.fromiter(chain.from_iterable(columns), np.int32),
    )
    matrix = sparse.csr_array(
        (np.ones(len(indices), np.int8), indices, indptr), (len(rows), len(items))
    )
    return Reading(
        "baskets", matrix, baskets.index.tolist() if hasattr(baskets, "iloc") else None, items
    )


def holds_records(frame: Any) -> bool:
    """Every column is text or Categorical, apart from a last one of counts."""
    from pandas.api.types import infer_dtype

    n_variables = frame.shape[1]
    if n_variables > 1 and COUNT_NAME.fullmatch(str(frame.columns[-1])):
        n_variables -= 1
    kinds = (infer_dtype(frame.iloc[:, at]) for at in range(n_variables))
    return n_variables > 0 and all(kind in ("string", "categorical") for kind in kinds)


def frame_reading(frame: Any, **keys: Any) -> Reading:
    reading = records_reading(*_frame_lines(frame, **keys))
    _warn_of_cautions(reading.notes)
    return reading


def frame_frequencies(frame: Any, needed: Collection[str], **keys: Any) -> Frequencies:
    """As `frame_reading`, without a row for each record.

    Gaps in other columns than the `needed` ones, which are in lower case, count as a level.
    """
    lines, options = _frame_lines(frame, **keys)
    columns = [
        each
        if not needed or each.name.casefold() in needed
        else each.with_gaps_as_level(each.gaps([]))
        for each in lines.columns
    ]
    table, _, notes = tabulate(lines._replace(columns=columns), options)
    _warn_of_cautions(notes)
    return table


def _warn_of_cautions(notes: list[str]) -> None:
    """Most calls show no notes. Records that were dropped on request need no warning."""
    for note in notes:
        if note.startswith(CAUTION) and UNLISTED in note:
            warnings.warn(note.removeprefix(CAUTION), stacklevel=5)


def _frame_lines(
    frame: Any, count_column: Any = None, incomplete: Any = None, missing: Any = None
) -> tuple[Lines, ReadOptions]:
    """`missing` is words, among which `NA` stands for NaN, or a mask of a frequency table."""
    mask = np.asarray(missing) if np.asarray(missing).dtype == bool else None
    options = ReadOptions.parse(
        {"incomplete": incomplete, "missing": missing if mask is None else None}
    )
    words = options.missing or []
    if Column("", words, np.empty(0)).gaps([]).any():
        options = options.model_copy(update={"missing": [*words, ""]})
    lines = _lines(frame, count_column, options.missing or [])
    if mask is None:
        return lines, options
    if lines.counts is None or mask.size != len(lines.counts.codes):
        raise InputError(
            "missing: a mask needs a True or False for each count of a frequency table."
        )
    return lines._replace(is_impossible=mask.ravel()), options


def _cross_table_lines(frame: Any, origin: Origin, markers: list[str]) -> Lines | None:
    """`pandas.crosstab` names both axes."""
    is_named = bool(frame.index.name and frame.columns.name)
    is_labelled = is_named or (frame.index.dtype.kind == "O" and frame.index.is_unique)
    if (
        not is_labelled
        or frame.index.nlevels > 1
        or any(each.kind not in "iuf" for each in frame.dtypes)
    ):
        return None
    counts = frame.to_numpy(np.float64, na_value=np.nan, copy=True)
    if not (is_named or holds_cross_table(counts, origin)):
        return None
    counts[np.isin(counts, Column("", markers, np.empty(0)).values)] = MARK
    counts[np.isnan(counts) & ("" in markers)] = MARK
    rows, columns = (list(map(_spell, axis)) for axis in frame.axes)
    return cross_table_lines(
        counts, rows, columns, [_spell(each.name or "") for each in frame.axes]
    )


def _lines(frame: Any, count_column: Any, markers: list[str]) -> Lines:
    if 0 in frame.shape:
        raise InputError(f"The DataFrame has {len(frame)} rows and {frame.shape[1]} columns.")
    is_unnamed = frame.columns.tolist() == list(range(frame.shape[1]))
    columns = [
        _column(f"V{at + 1}" if is_unnamed else _spell(name) or f"V{at + 1}", series)
        for at, (name, series) in enumerate(frame.items())
    ]
    origin = Origin(
        lambda row: f"row {frame.index[row : row + 1].tolist()[0]!r}",
        lambda key, value, purpose: f"{_SETTINGS[key].format(value)} {purpose}",
    )
    position = _find_count(frame, columns, count_column)
    has_no_counts = count_column is None and (
        position is None or all(each.name for each in frame.axes)
    )
    if has_no_counts and (cross_table := _cross_table_lines(frame, origin, markers)):
        return cross_table
    count = None if position is None else columns.pop(position)
    if not columns:
        raise InputError("There is no variable beside the counts. Try data.reset_index().")
    notes = []
    if len(columns) > 1 and numbers_the_lines(columns[0], count is not None):
        notes.append(f"Dropped column {columns.pop(0).name!r}: it only numbers the rows.")
    is_named = not all(INDEX_NAME.fullmatch(str(name or "")) for name in frame.index.names)
    is_numbered = frame.index.dtype.kind in "iu" and not is_named
    if count is not None and is_named:
        raise InputError(
            "The index of a frequency table is not read, and this one has names. Use "
            "data.reset_index() if it holds variables, or data.reset_index(drop=True) if not."
        )
    if count is None and count_column is None:
        ask_about_counts(columns, origin)
    return Lines(columns, count, None if is_numbered else frame.index.tolist(), origin, notes)


def _find_count(frame: Any, columns: list[Column], stated: Any) -> int | None:
    if stated is None:
        return len(columns) - 1 if holds_counts(columns[-1]) else None
    names = [column.name for column in columns]
    for known in (frame.columns.tolist(), names):
        if stated in known:
            return int(known.index(stated))
    if str(stated).lower() == "none":
        return None
    raise InputError(f"count_column: {unknown_label('column', str(stated), names)}")


def _column(name: str, series: Any) -> Column:
    is_declared = series.dtype.name == "category"
    try:
        codes, values = (
            (series.cat.codes.to_numpy(), series.cat.categories)
            if is_declared
            else series.factorize()
        )
    except TypeError:
        raise InputError(
            f"Column {name!r} holds lists or the like. Give one level a cell."
        ) from None
    # A missing cell has code -1, and so picks the blank at the end.
    words = [*map(_spell, values), *[""] * bool((codes < 0).any())]
    return merged_column(name, words, codes, is_declared)


def _spell(value: Any) -> str:
    """As the value would be read from a file."""
    return unicodedata.normalize("NFC", str(value)).strip()
