"""From fields to items: cells that list several, weights after them, and their names."""

import csv
import re
from collections import Counter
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

_BRACKETED = re.compile(r"(?:frozenset\(|array\()?[\[{(]((?:(?![\]})]\)$).)*)[\]})]\)?", re.DOTALL)
_QUOTED = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\"""")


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
        lists = [[_without_suffix(item, suffix) for item in items] for items in lists]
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
    """A cell may be a list or a set as Python, NumPy or arules print it."""
    if separator == "," and (found := _BRACKETED.fullmatch(cell)):
        cell = found[1].strip()
        if (words := _QUOTED.findall(cell)) and not _QUOTED.sub("", cell).strip(", \n"):
            return [re.sub(r"\\(.)", r"\1", word[1:-1]) for word in words]
    if separator == ",":  # not the comma in an interval such as age=[18,50)
        return re.split(r",(?![-+\d.eInf ]+[\])])", cell)
    return cell.split(None if separator == " " else separator)


def _without_suffix(item: str, mark: str) -> str:
    """Blank for an item whose number is 0. A mark that no number follows is part of the name."""
    name, _, rest = item.rpartition(mark)
    number = re.fullmatch(r"\s*(-?[\d.]+(?:[eE][-+]?\d+)?)[)\]]?\s*", rest)
    return item if not (name and number) else name if number[1].strip("0.") else ""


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
    mark = next((each for each in "\t,;" if each in lines[0]), " ")
    rows = (
        (line.split(None, 1) for line in lines)
        if mark == " "
        else csv.reader(lines, delimiter=mark)
    )
    coded = {row[0].strip(): row[1].strip() for row in rows if len(row) > 1}
    if 2 * len(coded.keys() & set(codes)) >= min(len(codes), len(lines)):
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
