"""A matrix: each field is the value of one cell."""

from collections import Counter

import numpy as np
from scipy.sparse import csr_array

from nullsig.config.reading import ReadOptions
from nullsig.io.attributes import own_attributes
from nullsig.io.document import Document
from nullsig.io.fields import FieldType
from nullsig.io.inference import with_labels
from nullsig.io.inference.odd_lines import ask_about_odd_lines, without_totals
from nullsig.io.inference.rules import check_reading
from nullsig.io.layout import Layout
from nullsig.io.missing import MARK, marks_missing, with_blanks_spelled
from nullsig.io.numbers import LARGEST, check_decimal_marks, describe_bad_number, lowest_allowed
from nullsig.io.questions import AS_BASKETS, AS_BLANKS, Question, also, choice
from nullsig.io.reading import Reading


def read_matrix(document: Document) -> Reading:
    options, notes = document.options, document.notes
    if document.contents and document.contents.cells:
        return Reading("matrix", *document.contents.cells)
    layout = with_labels(
        with_blanks_spelled(document.layout, options.missing), "matrix", options, notes
    )
    check_reading("matrix", layout, options, notes)
    table, width = layout.data, len(layout.kept)
    _check_lengths(layout)
    _check_cells(layout, options)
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
    labels, own = (layout.row_labels, _column_labels(layout)), own_attributes(layout, options)
    reading = without_totals(
        Reading("matrix", matrix, *labels, network=options.network, attributes=own), options.keep
    )
    ask_about_odd_lines(reading, options)
    return reading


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


def _check_cells(layout: Layout, options: ReadOptions) -> None:
    table = layout.data
    is_bad = ~((table.values >= lowest_allowed(options.domain)) & (table.values <= LARGEST))
    bad = np.flatnonzero(is_bad[table.codes])
    if not len(bad):
        return
    row, column = divmod(int(bad[0]), len(layout.kept))
    place = _place(layout, row, column)
    others = f" It is the first of {len(bad):,} bad cells." if len(bad) > 1 else ""
    choices = []
    if table.kinds[code := table.codes[bad[0]]] <= FieldType.MISSING:
        choices += [choice("absent", table.words[code], "if such cells mean not present")] * (
            options.absent is None
        )
        choices.append(
            choice("missing", also(options.missing, table.words[code]), "if they were not observed")
        )
    elif -LARGEST <= table.values[code] < 0:
        choices.append(choice("domain", "signed", "if the values can be negative"))
        choices.append(choice("missing", table.words[code], "if it marks cells not observed"))
    if layout.kept[column] == 0 and layout.label is None:
        choices.insert(0, choice("label_column", layout.name(0), "if that column names the rows"))
    if row == 0 and layout.names is None:
        choices.append(choice("header", "true", "if this line names the columns"))
    ignored = also(options.ignore_columns, layout.key_for(layout.kept[column]))
    choices.append(choice("ignore_columns", ignored, "to drop the column"))
    if layout.row_labels and layout.row_labels[row]:
        choices.append(
            choice(
                "ignore_rows", also(options.ignore_rows, layout.row_labels[row]), "to drop the row"
            )
        )
    problem = describe_bad_number(table, code)
    raise Question(f"{place}: {problem}, or use a setting below.{others}", choices).error()


def _place(layout: Layout, row: int, column: int) -> str:
    name = repr(layout.row_labels[row]) if layout.row_labels else row + 1
    return f"line {layout.body.lines[row]} (row {name}), {layout.describe(layout.kept[column])}"
