"""From fields to items: cells that list several, weights after them, and their names."""

import ast
import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from nullsig.config.reading import ReadOptions
from nullsig.errors import InputError
from nullsig.io.fields import interpret
from nullsig.io.questions import quoted
from nullsig.io.source import load_text
from nullsig.io.table import BLANK, Table, Vocabulary

_BRACKETS = ("[]", "{}", "()")


def with_items_split(table: Table, options: ReadOptions, notes: list[str]) -> Table:
    """Apply `item_separator` and `item_suffix`. Every row stays."""
    separator, suffix = (
        None if each == "none" else each for each in (options.item_separator, options.item_suffix)
    )
    if not (separator or suffix):
        return table
    code_of, used = Vocabulary(), np.flatnonzero(table.counts)
    lists = [_items_in(word, separator) if separator else [word] for word in table.spell(used)]
    if suffix:
        notes.append(
            f"Read presence only: dropped what follows {suffix!r}, and items with 0 there."
        )
        parts = ([item.partition(suffix) for item in items] for items in lists)
        lists = [
            [name for name, _, rest in own if not re.fullmatch(r"\s*0\.?0*\)?", rest)]
            for own in parts
        ]
    encoded = [
        [code for code in map(code_of.__getitem__, items) if code != BLANK] for items in lists
    ]
    sizes = np.zeros(len(table.words), np.int64)
    sizes[used] = list(map(len, encoded))
    flat = np.array([code for codes in encoded for code in codes], np.int32)
    lengths = sizes[table.codes]
    ends = np.append(0, lengths.cumsum())
    places = np.arange(ends[-1]) + np.repeat(
        (sizes.cumsum() - sizes)[table.codes] - ends[:-1], lengths
    )
    words = list(code_of.codes)
    kinds, values = interpret(words)
    return replace(
        table,
        codes=flat[places],
        indptr=ends[table.indptr],
        words=words,
        kinds=kinds,
        values=values,
    )


def _items_in(cell: str, separator: str) -> list[str]:
    """A cell may be a list as Python or arules print it."""
    if separator == "," and cell[:1] + cell[-1:] in _BRACKETS:
        with suppress(SyntaxError, TypeError, ValueError, MemoryError, RecursionError):
            if cell[1:2] in "'\"":
                return list(map(str, ast.literal_eval(f"[{cell[1:-1]}]")))
        cell = cell[1:-1]
    if separator == ",":  # not the comma in an interval such as age=[18,50)
        return re.split(r",(?![-+\d.eInf ]+[\])])", cell)
    return cell.split(None if separator == " " else separator)


def refuse_split_sets(table: Table) -> None:
    """Brackets that were not read as lists must not become parts of items."""
    if not table.holds("{["):
        return
    opens = np.array([bool(re.match(r"(\[?\d+\]?\s+)?\{|\['", word)) for word in table.words])[
        table.codes
    ]
    closes = np.array([word.endswith(("}", "]")) for word in table.words])[table.codes]
    if (opens & ~closes).any() or opens.sum() > table.n_rows / 2:
        field = int(opens.argmax())
        opening, line = table.words[table.codes[field]], table.line_of(field)
        raise InputError(
            f"{quoted(opening)} on line {line} opens a set in braces or brackets. Such sets are "
            "read if each stands alone on its line, or in quotes with `item_separator: comma`. "
            'In R, use write(x, file, format = "basket", sep = ",").'
        )


def named_by(codes: list[str], names: dict[str, str], source: str, notes: list[str]) -> list[str]:
    labels = [names.get(code, code) for code in codes]
    name, times = Counter(labels).most_common(1)[0]
    if times > 1:
        raise InputError(f"{source} give {times} items the name {name!r}. Rename them.")
    notes.append(f"Named the items from {source}.")
    return labels


def names_in_file(file: Path, codes: list[str]) -> dict[str, str]:
    """A name on each line, in the order of the codes; or a code and then its name."""
    try:
        lines = load_text(file, None, []).rstrip("\n").split("\n")
    except InputError as error:
        raise InputError(f"item_labels: {file}: {error}") from None
    pairs = [re.match(r"\s*(\S+?)[\s,;]+(.*\S)", line) for line in lines]
    if set(codes) <= (coded := {pair[1]: pair[2] for pair in pairs if pair}).keys():
        return coded
    if not all(map(str.isdecimal, codes)):
        raise InputError(f"item_labels: {file} can name only items that are numbered.")
    numbers: NDArray = np.array(codes, np.int64)
    first = [
        start for start in (0, 1) if start <= numbers.min() and numbers.max() < start + len(lines)
    ]
    if len(first) != 1:
        raise InputError(
            f"item_labels: the items run from {numbers.min()} to {numbers.max()}, and {file} has "
            f"{len(lines):,} lines, so they do not pair up. Start each line with its code."
        )
    return {code: lines[int(code) - first[0]].strip() or code for code in codes}
