"""A matrix: each field is the value of one cell."""

from collections import Counter

import numpy as np
from scipy.sparse import csr_array

from nullsig.io.attributes import own_attributes
from nullsig.io.document import Document
from nullsig.io.fields import FieldType
from nullsig.io.inference import with_labels
from nullsig.io.inference.ambiguity_checks import check_declared_levels, check_matrix
from nullsig.io.inference.heuristics import TOTAL_NAME
from nullsig.io.layout import Layout
from nullsig.io.missing import MARK, marks_missing, with_blanks_spelled
from nullsig.io.numbers import LARGEST, check_decimal_marks, describe_bad_number, lowest_allowed
from nullsig.io.questions import AS_BASKETS, AS_BLANKS, Question, choice
from nullsig.io.reading import Reading


def read_matrix(document: Document) -> Reading:
    options, notes = document.options, document.notes
    layout = with_labels(
        with_blanks_spelled(document.layout, options.missing), "matrix", options, notes
    )
    if options.format is None:
        check_declared_levels(layout, document.levels)
    check_matrix(layout, options)
    table, width = layout.data, len(layout.kept)
    _check_lengths(layout)
    _check_cells(layout, options.domain)
    check_decimal_marks(table, table.codes, lambda at: _place(layout, *divmod(at, width)), notes)
    if table.count(FieldType.LOGICAL):
        notes.append("Read TRUE and yes as 1, and FALSE and no as 0.")
    meanings = table.values
    if options.missing:
        meanings = np.where(marks_missing(table, options.missing), MARK, meanings)
    fields = np.flatnonzero((meanings != 0)[table.codes])
    values = meanings[table.codes[fields]]
    if not options.missing and (values == np.floor(values)).all():
        values = values.astype(np.int64)
    indptr = np.searchsorted(fields, table.indptr).astype(np.int32)
    matrix = csr_array(
        (values, (fields % width).astype(np.int32), indptr), shape=(table.n_rows, width)
    )
    rows, columns = layout.row_labels, _column_labels(layout)
    if rows and _ends_in_totals(matrix, rows):
        notes.append(f"Dropped the last row, {rows[-1]!r}: it is the sum of the others.")
        matrix, rows = matrix[:-1], rows[:-1]
    if columns and _ends_in_totals(matrix.T, columns):
        notes.append(f"Dropped the last column, {columns[-1]!r}: it is the sum of the others.")
        matrix, columns = matrix[:, :-1], columns[:-1]
    for label in filter(TOTAL_NAME.fullmatch, [*(rows or []), *(columns or [])]):
        notes.append(f"Kept {label!r} as data: it is not a last line that sums the others.")
    own = {name: each[: matrix.shape[0]] for name, each in own_attributes(layout, options).items()}
    return Reading("matrix", matrix, rows, columns, network=options.network, attributes=own)


def _column_labels(layout: Layout) -> list[str] | None:
    if layout.names is None:
        return None
    labels = [layout.names[position] for position in layout.kept]
    if "" in labels:
        position = layout.kept[labels.index("")] + 1
        raise Question(
            f"column {position} has no name in the header. Name it, or use:",
            [
                choice("ignore_columns", position, "to leave it out"),
                choice("label_column", position, "if it names the rows"),
            ],
        ).error()
    name, times = Counter(labels).most_common(1)[0]
    if times > 1:
        positions = [str(at + 1) for at in layout.kept if layout.names[at] == name]
        raise Question(
            f"columns {positions[0]} and {positions[1]} are both named {name!r}. "
            "Rename one, or use:",
            [choice("ignore_columns", ",".join(positions[1:]), "to keep only the first")],
        ).error()
    return labels


def _check_lengths(layout: Layout) -> None:
    table, body, width = layout.data, layout.body, len(layout.kept)
    too_long = np.flatnonzero(table.lengths > table.usual_length)
    unnamed = layout.names is None or not layout.names[-1]
    if len(too_long) and unnamed and not table.padded.any():
        row = too_long[0]
        usual = body.usual_length
        problem = f"line {body.lines[row]} has {body.lengths[row]} fields where most have {usual}."
        raise Question(f"{problem} Mend the line, or use:", [AS_BASKETS]).error()
    if len(too_short := np.flatnonzero(table.lengths < width)):
        row = int(too_short[0])
        place = _place(layout, row, int(table.lengths[row]))
        problem = f"{place}: the cell is missing. Write 0 if it is absent, or use:"
        raise Question(problem, [AS_BASKETS, AS_BLANKS]).error()


def _check_cells(layout: Layout, domain: str | None) -> None:
    table = layout.data
    is_bad = ~((table.values >= lowest_allowed(domain)) & (table.values <= LARGEST))
    bad = np.flatnonzero(is_bad[table.codes])
    if not len(bad):
        return
    row, column = divmod(int(bad[0]), len(layout.kept))
    place = _place(layout, row, column)
    others = f" It is the first of {len(bad):,} bad cells." if len(bad) > 1 else ""
    choices = [choice("ignore_columns", layout.name(layout.kept[column]), "to drop the column")]
    if table.kinds[code := table.codes[bad[0]]] <= FieldType.MISSING:
        choices.append(choice("absent", table.words[code], "if such cells mean not present"))
        choices.append(choice("missing", table.words[code], "if they were not observed"))
    elif -LARGEST <= table.values[code] < 0:
        choices.append(choice("domain", "signed", "if the values can be negative"))
        choices.append(choice("missing", table.words[code], "if it marks cells not observed"))
    if row == 0 and layout.names is None:
        choices.append(choice("header", "true", "if this line names the columns"))
    problem = describe_bad_number(table, code)
    raise Question(f"{place}: {problem}, or use a setting below.{others}", choices).error()


def _place(layout: Layout, row: int, column: int) -> str:
    name = repr(layout.row_labels[row]) if layout.row_labels else row + 1
    return f"line {layout.body.lines[row]} (row {name}), {layout.describe(layout.kept[column])}"


def _ends_in_totals(matrix: csr_array, labels: list[str]) -> bool:
    if len(labels) < 3 or not (TOTAL_NAME.fullmatch(labels[-1]) or not labels[-1]):
        return False
    matrix = matrix.copy()
    matrix.data[matrix.data == MARK] = 0
    last = matrix[[-1]].toarray()[0]
    return bool(last.any() and np.allclose(matrix.sum(axis=0), 2 * last, rtol=1e-9, atol=0))
