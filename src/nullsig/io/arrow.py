"""From Arrow's columns to a Table, with no Python work for each field."""

import unicodedata
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from nullsig.io.fields import MEANINGS, NUMBER, SPACES, FieldType, bounded
from nullsig.io.indexing import look_up
from nullsig.io.table import Table, grid_table

_SAMPLE = 20_000


def arrow_table(columns: list[Any], lines: NDArray, names: list[str] | None = None) -> Table:
    """`names`, if given, become a first row that is known to be the header.

    Empties `columns`, so that each is freed as soon as it is encoded.
    """
    top, width = 0 if names is None else 1, len(columns)
    spellings = [pa.array(["", *(names or [])], pa.large_string())]
    grid, offset = np.empty((len(lines), width), np.int32), len(spellings[0])
    grid[:top] = np.arange(width) + 1
    for position in range(width):
        encoded = _encode(columns.pop(0))
        indices = encoded.indices.cast(pa.int32()).fill_null(-offset)
        np.add(indices.to_numpy(), offset, out=grid[top:, position])
        spellings.append(_spell(encoded.dictionary))
        offset += len(spellings[-1])
    trimmed = pc.utf8_trim(pa.concat_arrays(spellings), SPACES)
    kinds, values = _interpret(trimmed)
    codes, is_first = _number_words(trimmed, values)
    pa.default_memory_pool().release_unused()
    grid = look_up(codes, grid.ravel()).reshape(grid.shape)
    words = trimmed.filter(is_first).to_numpy(zero_copy_only=False).tolist()
    table = grid_table(grid, words, lines, (kinds[is_first], values[is_first]))
    return replace(table, is_headed=names is not None)


def _number_words(words: Any, values: NDArray) -> tuple[NDArray[np.int32], NDArray[np.bool_]]:
    """Each word's code in order of appearance, and whether it appears for the first time.

    A word whose value no other has is distinct, which spares hashing a column of real weights.
    """
    bits = values.view(np.int64)
    ordered = np.sort(bits)
    shared = pc.unique(ordered[1:][ordered[1:] == ordered[:-1]])
    doubtful = np.flatnonzero(np.isnan(values) | np.asarray(pc.is_in(bits, shared)))
    groups = words.take(doubtful).dictionary_encode().indices.to_numpy()
    opens_group = np.diff(np.maximum.accumulate(groups), prepend=-1) > 0
    is_first = np.ones(len(words), bool)
    is_first[doubtful] = opens_group
    codes = np.cumsum(is_first, dtype=np.int32) - 1
    codes[doubtful] = codes[doubtful[opens_group]].take(groups)
    return codes, is_first


def _encode(column: Any) -> Any:
    if pa.types.is_null(column.type):
        column = column.cast(pa.string())
    if pa.types.is_dictionary(column.type):
        return column.unify_dictionaries().combine_chunks()
    top = column[:_SAMPLE]
    is_distinct = len(top) == _SAMPLE and pc.count_distinct(top).as_py() == _SAMPLE
    if is_distinct or not len(top):  # nothing to save
        values = column.combine_chunks()
        return pa.DictionaryArray.from_arrays(np.arange(len(values), dtype=np.int32), values)
    return column.dictionary_encode().combine_chunks()


def _spell(values: Any) -> Any:
    """Whole floats are spelled as integers: a missing cell turns a column of ids to floats."""
    if pa.types.is_floating(values.type):
        is_whole = pc.and_(pc.equal(pc.floor(values), values), pc.less(pc.abs(values), 2.0**63))
        whole = pc.if_else(is_whole, values, 0).cast(pa.int64()).cast(pa.large_string())
        return pc.if_else(is_whole, whole, values.cast(pa.large_string())).fill_null("")
    words = values.cast(pa.large_string()).fill_null("")
    if pc.all(pc.string_is_ascii(words), min_count=0).as_py():
        return words
    return pa.array([unicodedata.normalize("NFC", word) for word in words.to_pylist()], words.type)


def _interpret(words: Any) -> tuple[NDArray[np.uint8], NDArray[np.float64]]:
    """What `words.interpret` gives."""
    kinds, values = np.full(len(words), FieldType.TEXT, np.uint8), np.full(len(words), np.nan)
    is_number = pc.match_substring_regex(words, f"^(?:{NUMBER.pattern})$")
    numbers, is_number = words.filter(is_number), np.asarray(is_number)
    kinds[is_number] = np.where(
        np.asarray(pc.ascii_is_decimal(numbers)), FieldType.DIGITS, FieldType.NUMBER
    )
    if (np.frombuffer(numbers.buffers()[-1] or b"", np.uint8) == ord(",")).any():
        numbers = pc.replace_substring(numbers, ",", ".")
    values[is_number] = numbers.cast(pa.float64()).to_numpy()
    others = np.flatnonzero(~is_number)
    known = pc.index_in(pc.ascii_lower(words.take(others)), pa.array(list(MEANINGS), words.type))
    meanings = np.array([*MEANINGS.values(), (FieldType.TEXT, np.nan)])
    kinds[others], values[others] = meanings[known.fill_null(len(MEANINGS)).to_numpy()].T
    return kinds, bounded(values)
