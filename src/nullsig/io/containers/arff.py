"""Weka's ARFF. scipy.io would drop surplus fields silently, and refuses strings and accents."""

import re
from dataclasses import replace

import numpy as np

from nullsig._text import counted
from nullsig.errors import InputError
from nullsig.io.containers.contents import Contents
from nullsig.io.questions import quoted
from nullsig.io.splitting import text_lines
from nullsig.io.table import Vocabulary, grid_table

_OPENING = re.compile(r"(?:\s|%[^\n]*\n)*+@relation\s", re.IGNORECASE)
_DATA = re.compile(r"^[ \t]*@data\b.*\n?", re.IGNORECASE | re.MULTILINE)
_ATTRIBUTE = re.compile(r"""@attribute\s+('[^']*'|"[^"]*"|[^\s{]+)\s*(.*)""", re.IGNORECASE)
_FIELD = re.compile(r"""(?:^|,)\s*('(?:\\.|[^'\\])*'(?=\s*(?:,|$))|"(?:\\.|[^"\\])*"|[^,]*)\s*""")


def is_arff(text: str) -> bool:
    return bool(_OPENING.match(text))


def open_arff(text: str, as_records: bool, notes: list[str]) -> Contents:
    data = _DATA.search(text)
    if data is None:
        raise InputError("the ARFF file has no @data line. Check that it is complete.")
    names, levels = _attributes(text[: data.start()])
    first_line = text.count("\n", 0, data.start()) + 1
    code_of = Vocabulary()
    rows, lines = [code_of.encode(names)], [first_line]
    for number, line in enumerate(map(str.strip, text_lines(text, data.end())), first_line + 1):
        if line and not line.startswith("%"):
            fields = _split_line(line, number, len(names))
            rows.append(np.fromiter(map(code_of.__getitem__, fields), np.int32))
            lines.append(number)
    grid = np.array(rows)
    missing, zero, one = code_of.encode(["?", "0", "1"])
    words = list(code_of.codes)
    for at, known in levels.items():
        allowed = [missing, *(code_of.codes.get(level, missing) for level in known)]
        if len(bad := np.flatnonzero(~np.isin(grid[1:, at], allowed)) + 1):
            raise InputError(
                f"line {lines[bad[0]]}, column {names[at]!r}: {quoted(words[grid[bad[0], at]])} is "
                f"not among the declared {quoted(*sorted(known))}. Mend it, or the @attribute line."
            )
    notes.append("Read the file as ARFF.")
    flags = [at for at, known in levels.items() if len(known) == 1]
    is_matrix = not as_records and 2 * len(flags) >= max(len(levels), 1)
    if is_matrix:
        grid[1:, flags] = np.where(grid[1:, flags] == missing, zero, one)
        notes.append(f"Read {counted(len(flags), 'attribute')} of one value as 1, and '?' as 0.")
    table = replace(grid_table(grid, words, np.array(lines)), is_headed=True)
    return Contents(table, levels=levels, is_matrix=is_matrix)


def _attributes(header: str) -> tuple[list[str], dict[int, set[str]]]:
    """The columns' names, and the levels of the nominal ones."""
    names, levels = [], {}
    for line in header.split("\n"):
        if match := _ATTRIBUTE.match(line.strip()):
            names.append(_unquote(match[1]))
            if nominal := re.match(r"\{(.*)\}", match[2]):
                levels[len(names) - 1] = set(_fields(nominal[1]))
            elif match[2].lower().startswith("relational"):
                raise InputError(f"attribute {names[-1]!r} is relational. Save a flat table.")
    return names, levels


def _split_line(line: str, number: int, width: int) -> list[str]:
    if line.startswith("{"):
        raise InputError(f"line {number} is sparse ARFF. Save it with Weka's SparseToNonSparse.")
    fields = _fields(line)
    if len(fields) != width:
        raise InputError(
            f"line {number} has {counted(len(fields), 'field')} for {counted(width, 'attribute')}. "
            "Give one value for each, with commas between them and no instance weight."
        )
    return fields


def _fields(line: str) -> list[str]:
    is_plain = "'" not in line and '"' not in line
    return list(
        map(str.strip, line.split(",")) if is_plain else map(_unquote, _FIELD.findall(line))
    )


def _unquote(field: str) -> str:
    if len(field) > 1 and field[0] == field[-1] and field[0] in "'\"":
        field = re.sub(r"\\(.)", lambda pair: " " if pair[1] in "nrt" else pair[1], field[1:-1])
    return field.strip()
