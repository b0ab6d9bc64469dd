"""From large text or from Arrow's columns to a Table, with no Python work for each field."""

import csv
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from nullsig.io.fields import MEANINGS, NUMBER, SPACES, FieldType, bounded
from nullsig.io.table import Table, grid_table, trimmed_table

BLOCK_CHARACTERS = 1 << 22
_SAMPLE = 20_000
_QUOTED = r'^ *"((?:[^"]|"")*)" *$'


class ArrowWords(Sequence[str]):
    """Words that become Python strings only when they are asked for."""

    def __init__(self, words: Any) -> None:
        self.words = words

    def __len__(self) -> int:
        return len(self.words)

    def __getitem__(self, code: Any) -> Any:
        if isinstance(code, np.ndarray):
            return self.words.take(code).to_numpy(zero_copy_only=False).tolist()
        return self.words[int(code)].as_py()

    def __iter__(self) -> Iterator[str]:
        return iter(self[np.arange(len(self))])

    def holds(self, marks: str) -> bool:
        text = np.frombuffer(self.words.buffers()[-1] or b"", np.uint8)
        return any((text == mark).any() for mark in marks.encode())


def split_large(text: str, separator: str, first_line: int) -> Table | None:
    """The table that `csv` would give, or None if a quote is stray or runs over a line's end."""
    spellings, start, n_fields = [pa.array([""], pa.large_string())], 0, 0
    most_lines = text.count("\n") + 1
    most_fields = most_lines + text.count(separator) + (text.count("\t") if separator == " " else 0)
    codes, lengths = np.empty(most_fields, np.int32), []
    while start < len(text):
        stop = text.find("\n", start + BLOCK_CHARACTERS) + 1 or len(text)
        split = _split_block(text[start:stop].removesuffix("\n"), separator)
        if split is None:
            return None
        words, indices, own_lengths = split
        np.add(indices, sum(map(len, spellings)), out=codes[n_fields:][: len(indices)])
        spellings.append(words)
        lengths.append(own_lengths)
        start, n_fields = stop, n_fields + len(indices)
    words, meanings = _distinct(spellings, codes := codes[:n_fields])
    lines = np.arange(first_line, first_line + sum(map(len, lengths)))
    return trimmed_table(codes, np.concatenate(lengths), lines, words, meanings, separator)


def _split_block(block: str, separator: str) -> tuple[Any, NDArray, NDArray] | None:
    """The distinct fields, each field's place among them, and the lines' lengths."""
    block = block.replace("\t", " ") if separator == " " else block
    if has_quotes := '"' in block:  # hide the separators within quotes
        parts = block.split('"')
        if "\0" in block or "\n" in (within := '"'.join(parts[1::2])):
            return None
        if separator in within:
            parts[1::2] = within.replace(separator, "\0").split('"')
            block = '"'.join(parts)
    lines = pc.split_pattern(pa.array([block], pa.large_string()), "\n").flatten()
    rows = pc.split_pattern(pc.ascii_trim(lines, " ") if separator == " " else lines, separator)
    encoded, starts = _as_numbers(rows.flatten()).dictionary_encode(), rows.offsets.to_numpy()
    words, indices = encoded.dictionary.cast(pa.large_string()), encoded.indices.to_numpy()
    if separator == " " and (empty := pc.index(words, "").as_py()) >= 0:
        starts = starts - np.searchsorted(np.flatnonzero(indices == empty), starts)
        indices = indices[indices != empty]
    if has_quotes:
        is_whole = pc.match_substring_regex(words, _QUOTED)
        if pc.any(pc.and_not(pc.match_substring(words, '"'), is_whole)).as_py():
            return None
        words = pc.if_else(
            is_whole, pc.utf8_slice_codeunits(pc.ascii_trim(words, " "), 1, -1), words
        )
        words = pc.replace_substring(pc.replace_substring(words, '""', '"'), "\0", separator)
    if pc.max(pc.binary_length(words)).as_py() > csv.field_size_limit():
        return None
    return words, indices, np.diff(starts)


def _as_numbers(fields: Any) -> Any:
    """Integers hash faster than text. 007 is not 7, so it stays text."""
    if (
        not pc.all(pc.ascii_is_decimal(fields[:99])).as_py()
        or not pc.all(pc.ascii_is_decimal(fields)).as_py()
    ):
        return fields
    lengths = pc.binary_length(fields).to_numpy()
    is_padded = np.asarray(pc.starts_with(fields, "0")) & (lengths > 1)
    return fields if lengths.max() > 18 or is_padded.any() else fields.cast(pa.int64())


def arrow_table(columns: list[Any], lines: NDArray, names: list[str]) -> Table:
    """`names` become a first row that is known to be the header.

    Empties `columns`, so that each is freed as soon as it is encoded.
    """
    spellings = [pa.array(["", *names], pa.large_string())]
    grid, offset = np.empty((len(lines), len(names)), np.int32), len(spellings[0])
    grid[0] = np.arange(len(names)) + 1
    for position in range(len(names)):
        encoded = _encode(columns.pop(0))
        indices = encoded.indices.cast(pa.int32()).fill_null(-offset)
        np.add(indices.to_numpy(), offset, out=grid[1:, position])
        spellings.append(_spell(encoded.dictionary))
        offset += len(spellings[-1])
    words, meanings = _distinct(spellings, grid.ravel())
    return replace(grid_table(grid, words, lines, meanings), is_headed=True)


def _distinct(spellings: list[Any], codes: NDArray) -> tuple[ArrowWords, tuple[NDArray, NDArray]]:
    """The distinct words, trimmed, with their kinds and values. `codes` are renumbered in place."""
    trimmed = pc.utf8_trim(pa.concat_arrays(spellings), SPACES)
    spellings.clear()
    kinds, values = _interpret(trimmed)
    numbers, is_first = _number_words(trimmed, values)
    words = ArrowWords(trimmed.filter(is_first))
    del trimmed
    pa.default_memory_pool().release_unused()
    for part in np.array_split(codes, len(codes) // BLOCK_CHARACTERS * 16 + 1):
        part[:] = numbers.take(part)
    return words, (kinds[is_first], values[is_first])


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
    """What `fields.interpret` gives."""
    kinds, values = np.full(len(words), FieldType.TEXT, np.uint8), np.full(len(words), np.nan)
    # Cheap tests first spare most words the pattern.
    is_digits = np.asarray(pc.ascii_is_decimal(words))
    is_number = np.asarray(pc.binary_length(pc.ascii_ltrim(words, "0123456789+-.,eE"))) == 0
    doubtful = np.flatnonzero(is_number & ~is_digits)
    is_number[doubtful] = np.asarray(
        pc.match_substring_regex(words.take(doubtful), f"^(?:{NUMBER.pattern})$")
    )
    kinds[is_number], kinds[is_digits] = FieldType.NUMBER, FieldType.DIGITS
    if ArrowWords(numbers := words.filter(is_number)).holds(","):
        numbers = pc.replace_substring(numbers, ",", ".")
    values[is_number] = numbers.cast(pa.float64()).to_numpy()
    others = np.flatnonzero(~is_number)
    known = pc.index_in(pc.ascii_lower(words.take(others)), pa.array(list(MEANINGS), words.type))
    meanings = np.array([*MEANINGS.values(), (FieldType.TEXT, np.nan)])
    kinds[others], values[others] = meanings[known.fill_null(len(MEANINGS)).to_numpy()].T
    return kinds, bounded(values)
