"""Rows and columns of a matrix that may be no data: totals, efforts, constants and summaries."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from nullsig.config.reading import ReadOptions
from nullsig.data.dataset import Labels
from nullsig.io.inference.heuristics import TOTAL_NAME
from nullsig.io.missing import MARK
from nullsig.io.questions import Question, also, choice
from nullsig.io.reading import Reading

AT_EACH_END, LEAST_CELLS = 3, 4
_QUANTITY = re.compile(
    r"(?i:(?<![a-z])(num|numbers?|totals?|sums?|freq|frequenc(y|ies)|effort|richness|abundances?"
    r"|sample[. _]size|mean|average|examined|sampled|entrez)(?![a-z])|^n(o\.|r\.?|o?[. _]+of)[. _]"
    r"|^(n|counts?|year|date|.*[ ._]id)$)|^(n|num|[Tt]otal)[A-Z][a-z]"
)
_SUMMARY = re.compile(r"(any|altered|mutated|label)", re.IGNORECASE)
"""Names that tools give to a column of ones that is no item."""


def without_totals(reading: Reading, keep: list[str] | None = None) -> Reading:
    """Drop a last line that is named as the sum of the others, and is; and a row of abundances."""
    matrix, rows, columns, notes = (
        reading.matrix,
        reading.row_labels,
        reading.column_labels,
        [*reading.notes],
    )
    if rows and rows[-1] not in (keep or []) and _ends_in_totals(matrix, rows):
        notes.append(f"Dropped the last row, {rows[-1]!r}: it is the sum of the others.")
        matrix, rows = matrix[:-1], rows[:-1]
    if columns and columns[-1] not in (keep or []) and _ends_in_totals(matrix.T, columns):
        notes.append(f"Dropped the last column, {columns[-1]!r}: it is the sum of the others.")
        matrix, columns = matrix[:, :-1], columns[:-1]
    first = int(
        bool(rows and str(rows[0]).strip('"') == "Abundance" and rows[0] not in (keep or []))
    )
    if first and rows:
        notes.append(f"Dropped the first row, {rows[0]!r}: the Web of Life adds it to its webs.")
    own = {name: each[first : matrix.shape[0]] for name, each in reading.attributes.items()}
    matrix, rows = (matrix[1:], rows[1:]) if first and rows else (matrix, rows)
    return replace(
        reading, matrix=matrix, row_labels=rows, column_labels=columns, notes=notes, attributes=own
    )


def _ends_in_totals(matrix: csr_array, labels: Labels) -> bool:
    if len(labels) < 3 or not (TOTAL_NAME.fullmatch(str(labels[-1])) or labels[-1] == ""):
        return False
    matrix = _unmarked(matrix)
    last = matrix[[-1]].toarray()[0]
    return bool(last.any() and np.allclose(matrix.sum(axis=0), 2 * last, rtol=1e-9, atol=0))


def _unmarked(matrix: csr_array) -> csr_array:
    is_value = matrix.data != MARK
    return (
        matrix
        if is_value.all()
        else type(matrix)(
            (np.where(is_value, matrix.data, 0), matrix.indices, matrix.indptr), matrix.shape
        )
    )


def ask_about_odd_lines(reading: Reading, options: ReadOptions) -> None:
    """Such lines are added at a table's edges, so only those are looked at."""
    matrix, kept = _unmarked(reading.matrix), set(options.keep or [])
    sides = ("column", matrix.T, reading.column_labels), ("row", matrix, reading.row_labels)
    for noun, lines, labels in sides:
        if reading.network or not labels:
            continue
        found = {
            labels[at]: (at, sign)
            for at, sign in _odd_lines(lines, labels, noun)
            if not {part.strip() for part in labels[at].split(",")} <= kept
            and labels[at] not in kept
        }
        if found:
            signs = "; ".join(f"{noun} {label!r} {sign}" for label, (_, sign) in found.items())
            key, them = f"ignore_{noun}s", "them" if len(found) > 1 else "it"
            choices = [
                choice(key, also(getattr(options, key), *found), f"to leave {them} out"),
                choice("keep", also(options.keep, *found), f"to read {them} as data"),
            ]
            raise Question(f"{signs}. That may be no data.", choices).error()


def _odd_lines(lines: csr_array, labels: Labels, noun: str) -> Iterator[tuple[int, str]]:
    n_lines = lines.shape[0]
    if n_lines < 3:
        return
    places = sorted({*range(n_lines)[:AT_EACH_END], *range(n_lines)[-AT_EACH_END:]})
    totals, fills = lines.sum(axis=0), lines.count_nonzero(axis=0)
    for at, line in zip(places, lines[places].toarray(), strict=True):
        label, is_weighted = labels[at], bool(((line != 0) & (line != 1)).any())
        if not isinstance(label, str):
            continue
        is_telling = np.count_nonzero(line) >= LEAST_CELLS and n_lines > 3
        if is_weighted and (_QUANTITY.search(label) or TOTAL_NAME.fullmatch(label)):
            yield at, "is named like a total, a number, a frequency or a code"
        elif at == 0 and _SUMMARY.fullmatch(label) and line[fills > 0].all():
            yield at, "is filled wherever any of the others is"
        elif is_telling and is_weighted and np.allclose(totals, 2 * line, rtol=1e-9, atol=0):
            yield at, "is the sum of the others"
        elif is_telling and at in (0, n_lines - 1) and _is_any(line, fills - (line != 0)):
            yield at, "is 1 just where any of the others is"
        elif (
            noun == "column"
            and len(line) > 1 + (at > 0)
            and is_weighted
            and line.min() == line.max()
            and np.ptp(totals)
        ):
            yield at, f"is {line[0]:g} on every line"


def _is_any(line: np.ndarray, others: np.ndarray) -> bool:
    return bool(np.count_nonzero(line == 0) > 1 and np.array_equal(line, others > 0))
