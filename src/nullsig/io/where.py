"""The key `where`: comparisons such as `Quantity > 0`, parsed and applied to a table's lines."""

import operator
import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig._text import counted
from nullsig.data.dataset import CAUTION
from nullsig.errors import InputError
from nullsig.io.fields import FieldType, interpret
from nullsig.io.layout import Layout
from nullsig.io.numbers import check_decimal_marks
from nullsig.io.questions import quoted

_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_QUOTED = r"""'[^']*'|"[^"]*"|`[^`]*`"""
_VALUE = rf"""{_QUOTED}|[^\s'"`<>=!&|(),\[\]][^'"`<>=!&|(),\[\]]*"""
_LIST = rf"[(\[]\s*(?:(?:{_VALUE})\s*(?:,\s*|(?=[)\]])))++[)\]]"
_COMPARISON = re.compile(
    rf"""\s*({_QUOTED}|[^'"`<>=!]+?)\s*(?:(==?|!=|<=?|>=?)\s*({_QUOTED}|[^\s'"`<>=!&|(),]+)"""
    rf"|\s(not\s+)?in\s*({_LIST}))(?:\s+(and|or)\s+(?=\S)|\s*\Z)",
    re.IGNORECASE,
)
_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d)?)?")


class Comparison(NamedTuple):
    column: str
    sign: str
    values: list[str]
    """As typed, with any quotes. `in` is `==` with several."""
    then: str
    """The `and` or `or` that follows it."""

    def __str__(self) -> str:
        if len(self.values) == 1:
            return f"{self.column} {self.sign} {_unquote(self.values[0]) or repr('')}"
        return f"{self.column} {'in' if self.sign == '==' else 'not in'} ({', '.join(self.values)})"


def parse_where(where: str | None) -> list[Comparison]:
    comparisons, start = [], 0
    while where and start < len(where):
        match = _COMPARISON.match(where, start)
        if not match or match[1].lstrip().startswith("("):
            raise InputError(
                f"where: {quoted(where[start:])} is not a comparison. Write a column, one of "
                "== != < <= > >= in, and a value, with `and` or `or` between comparisons, as in: "
                "Quantity > 0 and Country in (France, 'United Kingdom')"
            )
        column, sign, value, negation, several, then = match.groups("")
        sign, values = sign or ("!=" if negation else "=="), re.findall(_VALUE, several) or [value]
        comparisons.append(Comparison(_unquote(column), sign, values, then.lower()))
        start = match.end()
    return comparisons


def _unquote(word: str) -> str:
    return (word[1:-1] if word[0] in "'\"`" else word).strip()


def apply_where(layout: Layout, where: str | None, notes: list[str]) -> Layout:
    """`and` binds closer than `or`.

    Comparisons apply in turn, so one can remove the cells that the next could not compare.
    """
    if not (comparisons := parse_where(where)):
        return layout
    has_or = any(each.then == "or" for each in comparisons)
    passes, own, lines = np.zeros(layout.body.n_rows, bool), layout, np.arange(layout.body.n_rows)
    for comparison in comparisons:
        column, sign, values, then = comparison
        each = (
            [_holds(own, column, sign, value, notes) for value in values]
            if len(lines)
            else [lines > 0]
        )
        for value, own_lines in zip(values, each, strict=False):
            if (
                len(values) > 1
                and len(lines)
                and (own_lines.all() if sign == "!=" else not own_lines.any())
            ):
                notes.append(f"{CAUTION}In `where`, no line has {column} {value.strip()}.")
        holds = np.all(each, axis=0) if sign == "!=" else np.any(each, axis=0)
        if not has_or:
            if not holds.any():
                raise InputError(f"where: no line is left with {comparison}. Check the value.")
            notes.append(f"Left out {counted(int((~holds).sum()), 'line')} without {comparison}.")
        own, lines = replace(own, body=own.body.only_rows(holds)), lines[holds]
        if has_or and then != "and":
            passes[lines] = True
            own, lines = (
                replace(layout, body=layout.body.only_rows(~passes)),
                np.flatnonzero(~passes),
            )
    if not has_or:
        return own
    if not passes.any():
        raise InputError(f"where: no line is left with {where}. Check the values.")
    notes.append(f"Left out {counted(len(lines), 'line')} without {where}.")
    return replace(layout, body=layout.body.only_rows(passes))


def _holds(layout: Layout, name: str, sign: str, typed: str, notes: list[str]) -> NDArray[np.bool_]:
    value, is_quoted = _unquote(typed), typed[0] in "'\"`"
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
