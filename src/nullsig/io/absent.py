"""The key `absent`: a word that stands for 0, and in a column's other word, 1."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from nullsig.errors import InputError
from nullsig.io.fields import FieldType
from nullsig.io.layout import Layout
from nullsig.io.questions import quoted
from nullsig.io.table import BLANK, Table, grid_table


def spells(table: Table, absent: str) -> NDArray[np.bool_]:
    """Which words are `absent`, in any letter case."""
    plain = absent.strip().casefold()
    found = np.array([word.casefold() == plain for word in table.words])
    if not found.any():
        raise InputError(f"absent: no cell holds {absent!r}. Check its spelling, or leave it out.")
    return found


def with_words_as_values(table: Table, absent: str) -> Table:
    """Lets a header over `present` and `absent` be found as one over TRUE and FALSE is."""
    is_value = spells(table, absent) | ((table.kinds == FieldType.TEXT) & (table.counts > 1))
    is_value[BLANK] = False
    return replace(table, kinds=np.where(is_value, FieldType.LOGICAL, table.kinds).astype(np.uint8))


def as_zeros_and_ones(layout: Layout, absent: str, notes: list[str]) -> Layout:
    """Numbers stay, and so does text that is not presence, for the matrix's checks to find."""
    body = layout.body
    is_absent = spells(body, absent)
    if absent.strip().casefold() in ("true", "yes"):
        raise InputError(f"absent: {absent!r} is always read as present. Write those cells as 0.")
    zero, one = len(body.words), len(body.words) + 1
    grid = np.column_stack([body.column(at) for at in range(layout.width)])
    cells = np.zeros(grid.shape, bool)
    cells[:, layout.kept] = True
    is_zero, is_word = (
        cells & is_absent[grid],
        cells & (~is_absent & (body.kinds == FieldType.TEXT))[grid],
    )
    present: set[str] = set()
    for position in np.flatnonzero(is_zero.any(axis=0)).tolist():
        present |= _present_word(layout, position, is_word[:, position])
    is_present = np.array([word.casefold() in present for word in body.words])
    is_one = is_word & is_present[grid]
    is_one &= (is_one == is_word).all(axis=0)  # a label may happen to spell that word
    grid[is_zero], grid[is_one] = zero, one
    ones = f", and {quoted(*sorted(present))} as 1" if present else ""
    notes.append(f"Read {absent!r} as 0 in {np.count_nonzero(is_zero):,} cells{ones}.")
    table = grid_table(grid, [*body.words, "0", "1"], body.lines)
    return replace(layout, body=replace(table, separator=body.separator))


def _present_word(layout: Layout, position: int, is_word: NDArray[np.bool_]) -> set[str]:
    body, rows = layout.body, np.flatnonzero(is_word)
    codes = body.column(position)
    words = [word.casefold() for word in body.spell(codes[rows])]
    is_value = body.kinds[codes] >= FieldType.LOGICAL
    if len(set(words)) > 1 or (words and is_value.any() and body.values[codes[is_value]].any()):
        _, firsts, times = np.unique(words, return_index=True, return_counts=True)
        rarest = rows[firsts[times.argmin()]]
        raise InputError(
            f"{layout.place(rarest, position)}: {quoted(body.words[codes[rarest]])} is a third "
            "value beside absent and present. Mend the cell, or name the column in "
            "ignore_columns or label_column."
        )
    return set(words)
