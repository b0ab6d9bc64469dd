"""The key `absent`: a word that stands for 0, where the other words stand for 1."""

import re
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from nullsig.config.reading import ReadOptions
from nullsig.errors import InputError
from nullsig.io.fields import FieldType
from nullsig.io.layout import Layout
from nullsig.io.questions import Question, also, choice, quoted
from nullsig.io.table import BLANK, Table, grid_table

_NOT_OBSERVED = re.compile(
    r"not[ _-]?(profiled|tested|sequenced|assessed|available|done|measured|recorded|known|called"
    r"|observed|evaluable|applicable)|unknown|untested|missing|no[ _-]?(data|call)|n\.?[dpst]\.?",
    re.IGNORECASE,
)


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


def as_zeros_and_ones(layout: Layout, options: ReadOptions, notes: list[str]) -> Layout:
    """Numbers stay, and so does text that is not presence, for the matrix's checks to find."""
    body, absent = layout.body, options.absent or ""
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
    known: set[str] = set()
    has_absences, kept = np.asarray(is_zero.any(axis=0)), options.keep or []
    has_absences[[at for at in layout.kept if layout.key_for(at) in kept]] = True
    for position in np.flatnonzero(has_absences).tolist():
        words = body.spell(grid[is_word[:, position], position])
        if options.domain != "binary":
            _refuse_third_word(layout, position, is_word[:, position])
        known |= set(map(str.casefold, words))
    is_present = np.array([word.casefold() in known for word in body.words])
    is_one = is_word & is_present[grid]
    # A label may happen to spell that word.
    is_one = is_word & (
        (is_one == is_word).all(axis=0)
        | ((options.domain == "binary") & is_one.any(axis=0) & (np.arange(layout.width) > 0))
    )
    _ask_about_gaps(layout, words_present := grid[is_one], is_absent, options)
    grid[is_zero], grid[is_one] = zero, one
    present = sorted(set(map(str.casefold, body.spell(np.unique(words_present)))))
    ones = f", and {quoted(*present)} as 1" if present else ""
    notes.append(f"Read {absent!r} as 0 in {np.count_nonzero(is_zero):,} cells{ones}.")
    table = grid_table(grid, [*body.words, "0", "1"], body.lines)
    return replace(layout, body=replace(table, separator=body.separator))


def _ask_about_gaps(
    layout: Layout, cells: NDArray, is_absent: NDArray, options: ReadOptions
) -> None:
    """A cell that was not observed is neither absent nor present."""
    body = layout.body
    codes = np.unique(cells)
    for word in body.spell(codes[~is_absent[codes] & (body.kinds[codes] == FieldType.TEXT)]):
        if _NOT_OBSERVED.fullmatch(word) and word not in (options.keep or []):
            choices = [
                choice("missing", also(options.missing, word), "if those cells were not observed"),
                choice("keep", also(options.keep, word), "if it means present"),
            ]
            raise Question(f"some cells hold {quoted(word)}.", choices).error()


def _refuse_third_word(layout: Layout, position: int, is_word: NDArray[np.bool_]) -> None:
    body, rows = layout.body, np.flatnonzero(is_word)
    codes = body.column(position)
    words = [word.casefold() for word in body.spell(codes[rows])]
    is_value = body.kinds[codes] >= FieldType.LOGICAL
    if len(set(words)) > 1 or (words and is_value.any() and body.values[codes[is_value]].any()):
        _, firsts, times = np.unique(words, return_index=True, return_counts=True)
        rarest = rows[firsts[times.argmin()]]
        raise Question(
            f"{layout.place(rarest, position)}: {quoted(body.words[codes[rarest]])} is a third "
            "value beside absent and present. Mend the cell, name the column in ignore_columns "
            "or label_column, or use:",
            [choice("domain", "binary", "if every other word means present")],
        ).error()
