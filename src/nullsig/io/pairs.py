"""What edge lists and long tables share: two columns of names, and perhaps one of values."""

import numpy as np
from numpy.typing import NDArray

from nullsig._text import counted
from nullsig.config.reading import ReadOptions
from nullsig.errors import InputError
from nullsig.io.fields import FieldType
from nullsig.io.layout import Layout
from nullsig.io.missing import MARK, marks_missing
from nullsig.io.numbers import check_decimal_marks, describe_bad_number, lowest_allowed
from nullsig.io.questions import Question, choice, quoted
from nullsig.io.spelling import label_order, note_near_twins
from nullsig.io.table import BLANK, Table

_REMARKS = {"#", "%", "# ", "% "}


def name_codes(layout: Layout, position: int, noun: str) -> NDArray[np.int32]:
    """The column at `position`, each of whose cells must name `noun`."""
    body = layout.body
    codes = body.column(position)
    is_bad = body.kinds == FieldType.BLANK
    if body.holds("#%\n"):
        texts = np.flatnonzero((body.kinds == FieldType.TEXT) & body.uses(codes))
        is_bad[texts] = [word[:2] in _REMARKS or "\n" in word for word in body.spell(texts)]
    if len(bad := np.flatnonzero(is_bad[codes])):
        word = body.words[codes[bad[0]]]
        fault = f"{quoted(word)} is like a comment or an open quote" if word else "it is blank"
        problem = f"{layout.place(bad[0], position)} should name {noun}, but {fault}."
        if word:
            raise InputError(f"{problem} Mend or remove the line.")
        skip = choice("where", f'{layout.name(position)} != ""', "to leave out such lines")
        raise Question(f"{problem} Mend or remove the line, or use:", [skip]).error()
    return codes


def read_values(
    layout: Layout,
    position: int | None,
    options: ReadOptions,
    unweighted: str,
    notes: list[str],
) -> NDArray[np.float64] | None:
    """`unweighted` is the choice that reads the file without this column."""
    missing = options.missing
    if position is None and missing:
        raise InputError("missing: its words are looked for in the values. Give value_column.")
    if position is None:
        return None
    body = layout.body
    codes = body.column(position)
    meanings = np.where(marks_missing(body, missing), MARK, body.values) if missing else body.values
    values = meanings[codes]
    if len(bad := np.flatnonzero(~(values >= lowest_allowed(options.domain)))):
        code, name = codes[bad[0]], layout.name(position)
        kept = f"{name} > 0" if values[bad[0]] < 0 else f'{name} != "{body.words[code]}"'
        raise Question(
            f"{layout.place(bad[0], position)}: {describe_bad_number(body, code)}, or use a "
            f"setting below. The column has {counted(len(bad), 'bad cell')}.",
            [choice("where", kept, "to leave out such lines"), unweighted],
        ).error()
    check_decimal_marks(body, codes, lambda row: layout.place(row, position), notes)
    return values


def number_names(
    table: Table, columns: list[NDArray[np.int32]], noun: str, notes: list[str]
) -> tuple[list[str], NDArray[np.int32]]:
    """The names in `columns` in order, and the place among them of each word."""
    names = np.flatnonzero(table.uses(*columns))
    order = np.argsort(values := table.values[names])
    if not (np.diff(values[order]) > 0).all():  # only ties need the slower, stable sort
        order = np.argsort(values, kind="stable")
    names = names[order]
    kinds, values = table.kinds[names], table.values[names]
    twins = np.flatnonzero((values[1:] == values[:-1]) & (values[1:] < 2**53))
    if len(twins):
        examples = quoted(*table.spell(names[twins[0] :][:2]))
        notes.append(f"Kept apart {noun}s that spell one number in two ways, such as {examples}.")
    if len(missing := names[kinds == FieldType.MISSING]):
        article = "an" if noun == "item" else "a"
        examples = quoted(*table.spell(missing))
        notes.append(f"Read {examples} as {article} {noun}, not as a missing value.")
    labels = table.spell(names)
    if len(twins) or (kinds != FieldType.DIGITS).any() or (values[-1:] >= 2**53).any():
        note_near_twins(labels, f"{noun}s", notes)
        names = names[label_order(labels)]
        labels = table.spell(names)
    place_of = np.full(len(table.words), BLANK, np.int32)
    place_of[names] = np.arange(len(names))
    return labels, place_of
