"""Categorical records or frequencies in a pandas DataFrame."""

import unicodedata
from dataclasses import replace
from typing import Any

import numpy as np

from nullsig.errors import InputError
from nullsig.io.inference.heuristics import COUNT_NAME, INDEX_NAME
from nullsig.io.layout import unknown_label
from nullsig.io.levels import Column
from nullsig.io.reading import Reading
from nullsig.io.records import (
    Origin,
    ask_about_counts,
    holds_counts,
    numbers_the_lines,
    records_reading,
)

_SETTINGS = {
    "count_column": "as_records(data, count_column={!r})",
    "ignore_columns": "data.drop(columns={!r}), as ignore_columns does for a file,",
    "label_column": "data.set_index({!r})",
}


def holds_records(frame: Any) -> bool:
    """Every column is text or Categorical, apart from a last one of counts."""
    from pandas.api.types import infer_dtype

    n_variables = frame.shape[1]
    if n_variables > 1 and COUNT_NAME.fullmatch(str(frame.columns[-1])):
        n_variables -= 1
    kinds = (infer_dtype(frame.iloc[:, at]) for at in range(n_variables))
    return n_variables > 0 and all(kind in ("string", "categorical") for kind in kinds)


def frame_reading(frame: Any, count_column: Any) -> Reading:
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
    reading = records_reading(columns, count, None if is_numbered else frame.index.tolist(), origin)
    return replace(reading, notes=[*notes, *reading.notes])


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
    distinct = {word: at for at, word in enumerate(dict.fromkeys(words))}
    merged = np.array([distinct[word] for word in words], np.int32)[codes]
    return Column(name, list(distinct), merged, is_declared)


def _spell(value: Any) -> str:
    """As the value would be read from a file."""
    return unicodedata.normalize("NFC", str(value)).strip()
