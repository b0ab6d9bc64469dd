"""The key `where`: comparisons such as `Quantity > 0`, parsed and applied to a table's lines."""

import operator
import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig._text import counted
from nullsig.errors import InputError
from nullsig.io.fields import FieldType, interpret
from nullsig.io.layout import Layout
from nullsig.io.numbers import check_decimal_marks
from nullsig.io.questions import quoted

_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_QUOTED = r"""'[^']*'|"[^"]*"|`[^`]*`"""
_COMPARISON = re.compile(
    rf"""\s*({_QUOTED}|[^'"`<>=!]+)\s*(==?|!=|<=?|>=?)\s*({_QUOTED}|[^\s'"`<>=!&|(),]+)"""
    r"(?:\s+and\s+(?=\S)|\s*\Z)",
    re.IGNORECASE,
)
_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d)?)?")


class Comparison(NamedTuple):
    column: str
    sign: str
    value: str
    is_quoted: bool


def parse_where(where: str | None) -> list[Comparison]:
    comparisons, start = [], 0
    while where and start < len(where):
        match = _COMPARISON.match(where, start)
        if not match:
            raise InputError(
                f"where: {quoted(where[start:])} is not a comparison. Write a column, one of "
                "== != < <= > >=, and a value, with `and` between comparisons, as in: "
                "Quantity > 0 and Country == 'United Kingdom'"
            )
        column, sign, value = match.groups()
        comparisons.append(Comparison(_unquote(column), sign, _unquote(value), value[0] in "'\"`"))
        start = match.end()
    return comparisons


def _unquote(word: str) -> str:
    return (word[1:-1] if word[0] in "'\"`" else word).strip()


def apply_where(layout: Layout, where: str | None, notes: list[str]) -> Layout:
    """Comparisons apply in turn, so one can remove the cells that the next could not compare."""
    for comparison in parse_where(where):
        holds = _holds(layout, comparison, notes)
        shown = f"{comparison.column} {comparison.sign} {comparison.value or repr('')}"
        if not holds.any():
            raise InputError(f"where: no line is left with {shown}. Check the value.")
        notes.append(f"Left out {counted(int((~holds).sum()), 'line')} without {shown}.")
        layout = replace(layout, body=layout.body.only_rows(holds))
    return layout


def _holds(layout: Layout, comparison: Comparison, notes: list[str]) -> NDArray[np.bool_]:
    name, sign, value, is_quoted = comparison
    body, position = layout.body, layout.find(name)
    codes = body.column(position)
    (kind,), (number,) = interpret([value])
    is_number = kind >= FieldType.LOGICAL and (sign in _ORDERS or not is_quoted)
    is_number &= sign in _ORDERS or abs(number) < 2**53  # longer ids are alike as floats
    if not (is_number or is_quoted) and value in (layout.names or []):
        if sign in _ORDERS or value in body.spell(np.unique(codes)):
            raise InputError(
                f"where: {value!r} is also a column. Quote it if it is a word. Two columns can "
                "be compared by == and != alone."
            )
        return (codes == body.column(layout.find(value))) != (sign == "!=")
    if is_number:
        check_decimal_marks(body, codes, lambda row: layout.place(row, position), [])
        fits, holds = ~np.isnan(body.values), _ORDERS.get(sign, operator.eq)(body.values, number)
    else:
        used = np.flatnonzero(np.bincount(codes))
        words = body.spell(used)
        fits, holds = np.zeros((2, len(body.words)), bool)
        if sign in _ORDERS:
            fits[used], holds[used] = _order_dates(words, sign, value)
        else:
            holds[used] = _same_words(words, value, notes)
    if sign not in _ORDERS:
        return holds[codes] != (sign == "!=")
    if len(bad := np.flatnonzero(~fits[codes])):
        word = body.words[codes[bad[0]]]
        raise InputError(
            f"{layout.place(bad[0], position)}: {quoted(word)} cannot be compared with {value}. "
            f"Mend the cell, or start `where` with: {name} != {quoted(word)} and"
        )
    return holds[codes]


def _order_dates(words: list[str], sign: str, date: str) -> tuple[list[bool], list[bool]]:
    """A cell is cut to the precision of `date`, so that a day includes all its hours."""
    if not _DATE.fullmatch(date):
        raise InputError(f"where: {sign} needs a number or a date as in 2010-12-31, not {date!r}.")
    cut = [(word.replace("T", " ") + " 00:00:00"[len(word) - 10 :])[: len(date)] for word in words]
    holds = [_ORDERS[sign](word, date.replace("T", " ")) for word in cut]
    return [bool(_DATE.match(word)) for word in words], holds


def _same_words(words: list[str], value: str, notes: list[str]) -> list[bool]:
    twins = [word for word in words if word != value and word.casefold() == value.casefold()]
    if twins:
        notes.append(f"In `where`, took {quoted(*twins)} for {value!r}.")
    return [word == value or word in twins for word in words]
