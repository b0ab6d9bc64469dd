"""The doubts about a chosen reading, in the order in which they are asked.

Each rule looks for one sign that the file is something else, and offers the keys that settle it.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from nullsig._text import counted
from nullsig.config.reading import ReadOptions
from nullsig.io.fields import FieldType
from nullsig.io.inference.formats import declares_baskets
from nullsig.io.inference.heuristics import (
    COUNT_NAME,
    FEW_ROWS,
    ID_NAME,
    MANY_ROWS,
    VALUE_KINDS,
    column_of_sizes,
    is_counter,
    is_text,
    repeating_share,
    rows_rise,
    sample,
)
from nullsig.io.inference.labels import chance_of_lone_openings
from nullsig.io.layout import Layout
from nullsig.io.questions import (
    AS_BASKETS,
    AS_BLANKS,
    AS_LONG,
    AS_MATRIX,
    AS_NETWORK,
    AS_RECORDS,
    AS_TEXT,
    Question,
    also,
    choice,
    header_question,
    quoted,
    setting,
    together,
)
from nullsig.io.table import BLANK, Table

_LIST = re.compile(r"(?:[^,;|]*(,(?![-+\d.eInf ]+[\])])|[;|]).*|\d+( )[\d ]+)", re.DOTALL)
_WEIGHTED = re.compile(r"(.+?)([:=|(\[]) ?-?(?:0|0?\.\d+|[1-9][\d.]*)[)\]]?")


def _lists_in_fields(layout: Layout, options: ReadOptions) -> Question | None:
    table = sample(layout.data)
    found = {code: _LIST.fullmatch(table.words[code]) for code in np.flatnonzero(table.counts)}
    lists = {code: match[1] or match[2] for code, match in found.items() if match}
    # With one or two fields to a line, the last may be the whole basket.
    is_narrow = table.width <= 2 and table.evenness == 1
    if table.counts[list(lists)].sum() <= (
        table.n_rows / 4 if is_narrow else table.counts.sum() / 2
    ):
        return None
    code, mark = next(iter(lists.items()))
    choices = [
        choice("item_separator", mark, "to split them"),
        choice("item_separator", "none", "if each is one item"),
    ]
    return Question(
        f"many fields, such as {quoted(table.words[code])}, look like several values.", choices
    )


def _weights_in_fields(layout: Layout, options: ReadOptions) -> Question | None:
    table = sample(layout.data)
    words = dict(
        zip(table.spell(used := np.flatnonzero(table.counts)), table.counts[used], strict=True)
    )
    marked = list(filter(None, map(_WEIGHTED.fullmatch, words)))
    if options.format and len({each[1] for each in marked}) < 2:
        return None
    is_most = sum(words[each[0]] for each in marked) > table.counts.sum() / 2
    if not (is_most or 4 * sum(each[1] in words for each in marked) > max(len(marked), 4)):
        return None
    choices = [
        choice("item_suffix", marked[0][2], "to drop the numbers, if they are weights or times"),
        choice("item_suffix", "none", "if each whole field is an item"),
    ]
    # Few names with many values are codes or levels, as in GO:8150 or age=1.
    is_levels = marked[0][2] == "=" and is_most and table.evenness == 1
    if is_levels or len({each[1] for each in marked}) < 3:
        choices.reverse()
    return Question(
        f"fields such as {quoted(marked[0][0])} look like an item and a number.", choices
    )


def _padding(layout: Layout, options: ReadOptions) -> Question | None:
    table = sample(layout.data)
    if layout.body.evenness < 0.9 or table.n_rows < FEW_ROWS or not table.lengths.all():
        return None
    ends = table.codes[table.indptr[1:] - 1]
    code = np.bincount(ends).argmax()
    is_filler = table.codes == code
    only_trails = np.count_nonzero(is_filler & ~np.append(is_filler[1:], False)) <= np.sum(
        ends == code
    )
    pads = table.counts[code] > np.sum(ends == code) or table.kinds[code] == FieldType.MISSING
    if not (only_trails and pads and np.mean(ends == code) > 0.25) or table.words[code] in (
        options.keep or []
    ):
        return None
    choices = [
        together(
            setting("format", "baskets"),
            choice("absent", table.words[code], "if it pads the lines"),
        ),
        choice("keep", also(options.keep, table.words[code]), "if it is an item"),
    ]
    return Question(f"many lines end in {quoted(table.words[code])}.", choices)


def _is_numeric(table: Table) -> bool:
    return bool(table.count(*VALUE_KINDS) > table.counts.sum() / 2)


def _even_lines_of_text(layout: Layout, options: ReadOptions) -> Question | None:
    """Records whose last values are often missing still keep each word to one column."""
    if _is_numeric(layout.data):
        return None
    table = sample(layout.data)
    positions = np.arange(len(table.codes)) - np.repeat(table.indptr[:-1], table.lengths)
    places = np.unique((positions * len(table.words) + table.codes)[table.codes != BLANK])
    words, fields = int(np.count_nonzero(table.counts)), int(table.counts.sum())
    is_even = layout.data.evenness >= (0.6 if layout.names and layout.names[-1] else 0.9)
    if not (is_even or (table.n_rows >= 5 and len(places) <= min(1.1 * words, 0.6 * fields))):
        return None
    width = counted(layout.body.usual_length, "field")
    choices = [*_as_presence(layout), AS_RECORDS, AS_BASKETS, AS_LONG, *_as_edges(layout)]
    return Question(
        f"the lines could be records: most have {width}, with text among them.", choices
    )


def _unlike_baskets(layout: Layout, options: ReadOptions) -> Question | None:
    table, top = layout.data, sample(layout.data)
    if np.count_nonzero(top.codes == BLANK) > top.n_rows / 4:
        problem = "many lines have gaps between their fields. A matrix needs a 0 in each gap."
        return Question(problem, [AS_BLANKS, AS_BASKETS, AS_RECORDS])
    repeating = repeating_share(top)
    if _is_numeric(table) and (
        table.count(FieldType.NUMBER, FieldType.LOGICAL)
        or np.nanmax(table.values[table.counts > 0]) <= 1
        or repeating > 0.25
        or (layout.label is not None and table.evenness > 0.5 and not rows_rise(top))
    ):
        problem = "the lines differ in length as baskets do, but their values suit a matrix."
        return Question(problem, [AS_MATRIX, AS_BASKETS])
    if repeating > 0.5:
        problem = "most lines repeat a field, which baskets seldom do."
        return Question(problem, [*_as_presence(layout), AS_BASKETS, AS_RECORDS, AS_TEXT])
    endings = table.spell(top.codes[top.indptr[1:][top.lengths > 0] - 1])
    if sum(word.endswith((".", "?", "!")) for word in endings) > top.n_rows / 2:
        return Question("most lines end as sentences do.", [AS_TEXT, AS_BASKETS])
    if table.n_rows >= MANY_ROWS and np.sum(table.counts == 1) > 0.9 * table.counts.sum():
        return Question("hardly any field occurs twice.", [AS_BASKETS, AS_TEXT])
    return None


def _odd_opening_fields(layout: Layout, options: ReadOptions) -> Question | None:
    table = layout.data
    if layout.label is not None or table.width < 2:
        return None
    first, column = table.column(0), layout.describe(layout.kept[0])
    keep = choice("label_column", "none", "if it holds items")
    if (at := column_of_sizes(table)) is not None:
        names = also(options.ignore_columns, *map(layout.key_for, layout.kept[: at + 1]))
        problem = f"{layout.describe(layout.kept[at])} is the number of items in each row."
        return Question(problem, [choice("ignore_columns", names, "to read the items alone"), keep])
    if not _opens_unlike_items(table, first):
        return None
    label = choice("label_column", layout.name(layout.kept[0]), "if it names the rows")
    return Question(
        f"{column} ({quoted(*table.spell(first[:3]))}) is unlike the other fields.", [label, keep]
    )


def _opens_unlike_items(table: Table, first: np.ndarray) -> bool:
    if table.n_rows >= 3 and chance_of_lone_openings(table) < 0.01:
        return True
    if table.n_rows >= 4 and is_counter(table.values[first]) and not rows_rise(table):
        return True
    if table.count(FieldType.DIGITS) == len(table.codes) and rows_rise(sample(table)):
        return False  # sorted codes keep the smallest ones to the first field
    # Dates or customers recur, but never as later fields.
    is_apart = bool((np.bincount(first)[first] == table.counts[first]).all())
    others = sample(table).without_columns({0}).codes
    is_other_kind = is_text(table, first) != is_text(table, others)
    return is_apart and table.n_rows >= (3 if is_other_kind else MANY_ROWS) and table.evenness < 1


def _odd_first_line(layout: Layout, options: ReadOptions) -> Question | None:
    """It has only words that occur once, and hardly any other line does."""
    table, row = layout.data, layout.data.row(0)
    if layout.names is not None or not is_text(table, row) or table.counts[row].max() > 1:
        return None
    starts = table.indptr[:-1][table.lengths > 0]
    lone_rows = np.count_nonzero(np.maximum.reduceat(table.counts[table.codes], starts) == 1)
    is_phrase = len(row) == 1 and len(table.words[row[0]].split()) >= 3
    if not (is_phrase or int(lone_rows) <= table.n_rows / 10):
        return None
    choices = [
        choice("header", "true", "if it is a header or a title"),
        choice("header", "false", "if it lists items"),
    ]
    return Question(
        f"nothing on line {table.lines[0]} ({quoted(*table.spell(row))}) recurs.", choices
    )


def _stray_words(layout: Layout, options: ReadOptions) -> Question | None:
    """A few words among integer items, or the openings of comments below the top."""
    table = layout.data
    is_word = np.isin(table.kinds, (FieldType.TEXT, FieldType.MISSING)) & (table.counts > 0)
    strays: np.ndarray = np.flatnonzero(is_word)
    if table.counts[is_word].sum() >= table.count(FieldType.DIGITS) / 4:
        openings = np.unique(table.column(0))
        strays = openings[[word.partition(" ")[0] in ("#", "%") for word in table.spell(openings)]]
    if not len(strays):
        return None
    field = int(np.argmax(np.isin(table.codes, strays)))
    place = f"{quoted(table.words[table.codes[field]])} on line {table.line_of(field)}"
    return Question(f"{place} looks like a remark or a missing value.", [AS_BASKETS])


def _declared_codes(layout: Layout, options: ReadOptions) -> Question | None:
    for position in layout.kept:
        known = layout.levels.get(position, set())
        if len(known) > 1 and all(map(str.isdecimal, known)) and known != {"0", "1"}:
            drop = choice(
                "ignore_columns",
                also(options.ignore_columns, layout.key_for(position)),
                "to leave it out",
            )
            problem = f"{layout.describe(position)} is declared as nominal, not as numbers."
            return Question(problem, [drop, AS_RECORDS, AS_MATRIX])
    return None


def _text_columns(layout: Layout, options: ReadOptions) -> Question | None:
    top, has_text = sample(layout.body), layout.data.count(FieldType.TEXT)
    if not (texts := [at for at in layout.kept if has_text and is_text(top, top.column(at))]):
        return None
    others = [AS_RECORDS, AS_LONG, *_as_edges(layout)]
    label = choice("label_column", layout.name(texts[0]), "if that column names the rows")
    if texts == layout.kept[:1] != layout.kept and options.label_column is None is layout.label:
        seen, body = {BLANK}, layout.body
        for line, code in zip(body.lines.tolist(), body.column(texts[0]).tolist(), strict=True):
            if code in seen:
                fault = f"repeats {quoted(body.words[code])}" if code else "leaves it blank"
                problem = (
                    f"{layout.describe(texts[0])} could name the rows, but line {line} {fault}."
                )
                return Question(problem, [label, *others])
            seen.add(code)
    choices = [AS_BASKETS]
    if len(texts) < len(layout.kept):
        ignored = also(options.ignore_columns, *map(layout.key_for, texts))
        choices = [choice("ignore_columns", ignored, "to read the rest as a matrix")]
        choices[:0] = [label] if layout.label is None and len(texts) == 1 else []
    if options.absent is not None and options.domain == "binary":
        choices.append(
            choice(
                "keep",
                also(options.keep, *map(layout.key_for, texts)),
                "if every word means present",
            )
        )
    problem = f"a matrix holds numbers, but there is text in {counted(len(texts), 'column')}"
    return Question(
        f"{problem}: {quoted(*map(layout.name, texts))}.",
        [*_as_presence(layout), *choices, *others],
    )


def _as_presence(layout: Layout) -> list[str]:
    """A word that most columns share, if it is their commonest or one of two, could be "absent"."""
    top = sample(layout.body)
    top = top.rows(int(layout.names is None and top.n_rows > 2))  # it may be a header
    columns = [set(map(str.casefold, top.spell(top.column(at)))) for at in layout.kept]
    pairs = [words for words in columns if len(words) == 2]
    shared = set.intersection(*pairs) if len(pairs) > 1 else set()
    choices = [
        choice("absent", word, "if that word means not present")
        for word in sorted(shared - {"0", "1", "true", "yes"})
    ]
    if not choices and len(columns) > 2:
        for word in sorted(set.intersection(*columns[1:]) - {"0", "1", "true", "yes"})[:2]:
            choices.append(
                together(
                    setting("domain", "binary"),
                    choice("absent", word, "if all other words mean present"),
                )
            )
    return choices


def _as_edges(layout: Layout) -> list[str]:
    """`network` alone reads a wide table of numbers as an adjacency matrix."""
    wide = [choice("format", "edges", "if each line links two nodes")]
    return AS_NETWORK if layout.width <= 4 else wide


def _is_full(layout: Layout) -> bool:
    """A ragged matrix, or one with a bad cell, has a fault that the reader places exactly."""
    table = layout.data
    return bool((table.lengths == len(layout.kept)).all())


def _unlike_a_matrix(layout: Layout, options: ReadOptions) -> Question | None:
    table, width = layout.data, len(layout.kept)
    if not _is_full(layout) or table.count(*VALUE_KINDS) < len(table.codes):
        return None
    cells = table.codes.reshape(table.n_rows, width)
    names = [layout.name(position) for position in layout.kept]
    is_labelled = layout.label is not None and bool(
        options.label_column
        or layout.body.kinds[layout.body.column(layout.label)].min() < FieldType.NUMBER
    )
    ends = table.values[cells[:, :2]]
    could_be_ids = (ends == np.floor(ends)).all() and ends.max() > 1 and not is_labelled
    lists_codes = table.n_rows >= 3 and width >= 4 and rows_rise(sample(table))
    could_be_items = table.count(FieldType.DIGITS) == len(table.codes) and (
        not repeating_share(sample(table)) if layout.names is None else lists_codes
    )
    choices = [AS_MATRIX, AS_BASKETS] if could_be_items or width <= 4 else [AS_MATRIX]
    if table.n_rows == width > 1 and _could_be_network(layout, cells, names):
        problem = f"the table is square, {width} by {width}, and could link a set to itself."
        return Question(problem, [*AS_NETWORK, *choices])
    if could_be_ids and width <= 4:
        problem = f"the data is {counted(width, 'column')} of numbers, which could be codes."
        return Question(
            problem, [*(AS_NETWORK if width > 1 else []), *choices, AS_RECORDS, AS_LONG]
        )
    if could_be_items and table.values[table.counts > 0].max() > 1:
        return Question("no line repeats a number, so the numbers could be items.", choices)
    if ids := [name for name in names[1:] if ID_NAME.fullmatch(name)] if could_be_ids else []:
        problem = f"column {ids[0]!r} is named like codes, not like cells."
        return Question(problem, [AS_LONG, AS_MATRIX, *_as_edges(layout)])
    if COUNT_NAME.fullmatch(names[-1]) and table.values[cells[:, -1]].max() > 1:
        problem = f"the last column, {names[-1]!r}, could count the records on each line."
        return Question(problem, [AS_RECORDS, AS_MATRIX])
    return None


def _could_be_network(layout: Layout, cells: np.ndarray, names: list[str]) -> bool:
    if layout.names and set(layout.row_labels or []) == set(names):
        return True
    is_unnamed = layout.names is None or layout.label is None
    is_large = len(cells) >= 10  # then squareness is hardly an accident
    has_no_loops = not layout.data.values[cells.diagonal()].any()
    return is_unnamed + is_large + (has_no_loops or np.array_equal(cells, cells.T)) >= 2


def _top_cells(layout: Layout) -> np.ndarray:
    table = sample(layout.data)
    return table.values[table.codes].reshape(table.n_rows, -1)


def _numeric_header(layout: Layout, options: ReadOptions) -> Question | None:
    if layout.names is not None or not _is_full(layout):
        return None
    table, cells = layout.data, _top_cells(layout)
    if ID_NAME.fullmatch(layout.body.words[layout.body.codes[0]]) or _stands_out(
        cells[0], cells[1:]
    ):
        return header_question(table.lines[0], table.spell(table.row(0)), "cells")
    return None


def _numeric_labels(layout: Layout, options: ReadOptions) -> Question | None:
    if layout.label is not None or not _is_full(layout):
        return None
    position, table, cells = layout.kept[0], layout.data, _top_cells(layout)
    first, rest = cells[:, 0], cells[:, 1:]
    is_named = bool(ID_NAME.fullmatch(layout.name(position))) and first.max() > 1
    is_two_levels = (
        bool(layout.names) and sorted(first) in ([0, 1], [1, 2]) and (rest > 2).any(axis=1).all()
    )
    if not (is_named or is_two_levels or _stands_out(first, rest)):
        return None
    choices = [
        choice("label_column", layout.name(position), "if it names the rows"),
        choice("label_column", "none", "if it holds cells"),
    ]
    examples = quoted(*table.spell(table.column(0)[:3]))
    return Question(f"{layout.describe(position)} ({examples}) could be labels.", choices)


def _stands_out(line: np.ndarray, rest: np.ndarray) -> bool:
    """Integers that rise, or lie beyond the other cells, as years and plot numbers do."""
    if len(line) < 2 or not rest.size or (line != np.floor(line)).any() or line.max() <= 1:
        return False
    if np.isnan(rest).any():
        return False
    rises = len(line) >= 4 and (np.diff(line) > 0).all()
    is_distinct = len(set(line.tolist())) == len(line)
    is_beyond = line.min() > rest.max() and (is_distinct or len(line) >= 4)
    return bool(rises or is_counter(line) or is_beyond or (is_distinct and rest.max() <= 1))


class Rule(NamedTuple):
    format: str
    doubt: Callable[[Layout, ReadOptions], Question | None]
    settled_by: str = ""
    """The keys of which any one, if it is set, turns the rule off."""
    noted_with_format: bool = False
    """Whether a stated format makes its question a note."""


RULES = [
    Rule("baskets", _weights_in_fields, "item_suffix"),
    Rule("baskets", _lists_in_fields, "item_separator item_suffix"),
    Rule("baskets", _even_lines_of_text, "format item_separator item_suffix"),
    Rule("baskets", _unlike_baskets, "format item_separator item_suffix"),
    Rule("baskets", _padding, "absent"),
    Rule("baskets", _odd_opening_fields, "label_column", noted_with_format=True),
    Rule("baskets", _odd_first_line, "header", noted_with_format=True),
    Rule("baskets", _stray_words, noted_with_format=True),
    Rule("matrix", _declared_codes, "format"),
    Rule("matrix", _text_columns),
    Rule("matrix", _unlike_a_matrix, "format network"),
    Rule("matrix", _numeric_header, "header"),
    Rule("matrix", _numeric_labels, "label_column columns"),
]


def check_reading(format_name: str, layout: Layout, options: ReadOptions, notes: list[str]) -> None:
    """Raise the first question that no key has settled."""
    stated = {key for key, value in options if value is not None}
    stated |= {"format"} if format_name == "baskets" and declares_baskets(layout) else set()
    for rule in RULES:
        is_open = rule.format == format_name and stated.isdisjoint(rule.settled_by.split())
        if question := is_open and rule.doubt(layout, options):
            if not (rule.noted_with_format and options.format):
                raise question.error()
            notes.append(question.note())
