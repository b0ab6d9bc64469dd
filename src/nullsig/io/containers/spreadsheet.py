"""Excel workbooks, parsed by calamine."""

import io
import re
import zipfile
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from nullsig._text import counted
from nullsig.errors import InputError
from nullsig.io.containers.contents import Contents, check_cells
from nullsig.io.layout import unknown_label
from nullsig.io.questions import Question, choice, quoted
from nullsig.io.source import check_size, is_workbook, plain_text
from nullsig.io.splitting import is_comment, note_comments
from nullsig.io.table import rows_table

MAX_CELLS = 50_000_000
_XLS = b"\xd0\xcf\x11\xe0"
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c\s[^>]*?\br="([A-Z]+)(\d+)"[^>/]*>')
_UNKNOWN_VALUE = re.compile(rb' t="e"|</f>(?:<v ?/>|<v></v>|</c>)')
_READ_AS_BLANK = "The workbook has errors or formulas with no value. They are read as blank."


def is_spreadsheet(raw: bytes) -> bool:
    return raw.startswith(_XLS) or (raw.startswith(b"PK") and is_workbook(io.BytesIO(raw)))


def open_spreadsheet(raw: bytes, sheet: str | None, notes: list[str]) -> Contents:
    from python_calamine import CalamineError, CalamineWorkbook, CellError

    try:
        if not raw.startswith(_XLS):
            _check_sheets(raw, notes)
        chosen = _choose_sheet(CalamineWorkbook.from_filelike(io.BytesIO(raw)), sheet)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"the workbook is damaged or needs a password ({error}). Save it again as xlsx or CSV."
        ) from None
    notes.append(f"Read the sheet {chosen.name!r}.")
    rows = chosen.to_python(skip_empty_area=False)
    if raw.startswith(_XLS):
        cells = chain.from_iterable(chosen.to_python(preserve_errors=True))
        if CellError in map(type, cells):
            notes.append(_READ_AS_BLANK)
    table = rows_table((line, map(_spell, row)) for line, row in enumerate(rows, 1))
    comments: list[str] = []
    for index in range(table.n_rows):
        if not is_comment(line := " ".join(table.spell(table.row(index)))):
            break
        comments.append(line)
    note_comments(comments, notes)
    return Contents(table.rows(len(comments)), int(np.sum(np.diff(table.lines) - 1)), comments)


def _check_sheets(raw: bytes, notes: list[str]) -> None:
    """Calamine fills the whole rectangle up to a sheet's farthest cell, and cannot be stopped."""
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        check_size(sum(member.file_size for member in archive.infolist()))
        has_unknowns = False
        for name in archive.namelist():
            n_rows, letters, tail = 0, {b"A"}, b""
            with archive.open(name) as member:
                while block := member.read(1 << 22):
                    if cells := _FILLED_CELL.findall(tail + block):
                        letters.update(column for column, _ in cells)
                        n_rows = max(n_rows, *(int(row) for _, row in cells))
                    has_unknowns |= bool(_UNKNOWN_VALUE.search(tail + block))
                    tail = block[-200:]
            last = max(letters, key=lambda column: (len(column), column))
            n_columns = sum((letter - 64) * 26**at for at, letter in enumerate(last[::-1]))
            check_cells(n_rows, n_columns, MAX_CELLS)
    if has_unknowns:
        notes.append(_READ_AS_BLANK)


def _choose_sheet(workbook: Any, stated: str | None) -> Any:
    names, load = workbook.sheet_names, partial(workbook.get_sheet_by_name, load_merged_cells=False)
    if stated is not None:
        known = {str(at): name for at, name in enumerate(names, 1)}
        known |= {name.strip().casefold(): name for name in names}
        if stated.strip().casefold() not in known:
            raise InputError(unknown_label("sheet", stated, names))
        return load(known[stated.strip().casefold()])
    filled = [name for name in names if load(name).height]
    if len(filled) > 1:
        raise Question(
            f"the workbook has {counted(len(filled), 'sheet')} with cells: {quoted(*filled)}.",
            [choice("sheet", name, "to read that one") for name in filled[:10]],
        ).error()
    return load((filled or names)[0])


def _spell(cell: Any) -> str:
    """A sheet stores the label 7 as the float 7.0."""
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else repr(cell)
    return str(cell).upper() if isinstance(cell, bool) else plain_text(str(cell))
