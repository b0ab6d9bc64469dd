"""Checks that the chosen reading is the only sensible one. A stated key turns its check off."""

import re
from collections.abc import Iterator

import numpy as np

from nullsig._text import counted
from nullsig.config.reading import ReadOptions
from nullsig.io.fields import FieldType
from nullsig.io.inference.heuristics import (
    COUNT_NAME,
    ID_NAME,
    MANY_ROWS,
    VALUE_KINDS,
    holds_basket_sizes,
    is_counter,
    is_text,
    repeating_share,
    rows_rise,
    sample,
)
from nullsig.io.inference.labels import chance_of_lone_openings
from nullsig.io.inference.shape import declares_baskets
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
    choice,
    header_question,
    quoted,
)
from nullsig.io.table import BLANK, Table

_LIST = re.compile(r".*[,;|].*|[\d\s]+\s[\d\s]+|\d+:[\d.]+", re.DOTALL)


def check_baskets(layout: Layout, options: ReadOptions, notes: list[str]) -> None:
    """With the format stated, a doubt about the first row or field is only noted."""
    if options.separator is None:
        _refuse_lists_as_items(layout)
    if options.format is None and not declares_baskets(layout):
        _ask_first(_other_than_baskets(layout))
    for question in _non_items(layout, options):
        if options.format is None:
            raise question.error()
        notes.append(question.note())


def check_matrix(layout: Layout, options: ReadOptions) -> None:
    _ask_first(_text_columns(layout, options))
    # A ragged matrix has a fault, which the reader places exactly.
    if (layout.data.lengths == len(layout.kept)).all():
        if options.format is None and options.network is None:
            _ask_first(_other_than_matrix(layout))
        _ask_first(_numeric_labels(layout, options))


def _ask_first(questions: Iterator[Question]) -> None:
    for question in questions:
        raise question.error()


def _refuse_lists_as_items(layout: Layout) -> None:
    table = sample(layout.data)
    lists = [code for code in np.flatnonzero(table.counts) if _LIST.fullmatch(table.words[code])]
    # With two fields to a line, the first may be a label and the second the whole basket.
    fields = table.n_rows if table.width == 2 and table.evenness == 1 else table.counts.sum()
    if table.counts[lists].sum() > fields / 2:
        raise Question(
            f"most fields, such as {quoted(table.words[lists[0]])}, look like several values. "
            "Save one item to a field, or use:",
            [choice("separator", "NAME", "with comma, semicolon, tab or space, to split there")],
        ).error()


def _other_than_baskets(layout: Layout) -> Iterator[Question]:
    table, top = layout.data, sample(layout.data)
    fields = int(table.counts.sum())
    is_numeric = table.count(*VALUE_KINDS) > fields / 2
    if not is_numeric and _could_be_records(layout):
        width = counted(layout.body.usual_length, "field")
        problem = f"the lines could be records: most have {width}, with text among them."
        yield Question(
            problem, [*_as_presence(layout), AS_RECORDS, AS_BASKETS, AS_LONG, *AS_NETWORK]
        )
    if np.count_nonzero(top.codes == BLANK) > top.n_rows / 4:
        problem = "many lines have gaps between their fields. A matrix needs a 0 in each gap."
        yield Question(problem, [AS_BASKETS, AS_RECORDS, AS_BLANKS])
    repeating = repeating_share(top)
    if is_numeric and (
        table.count(FieldType.NUMBER, FieldType.LOGICAL)
        or np.nanmax(table.values[table.counts > 0]) <= 1
        or repeating > 0.25
        or (layout.label is not None and table.evenness > 0.5 and not rows_rise(top))
    ):
        problem = "the lines differ in length as baskets do, but their values suit a matrix."
        yield Question(problem, [AS_BASKETS, AS_MATRIX])
    if repeating > 0.5:
        problem = "most lines repeat a field, which baskets seldom do."
        yield Question(problem, [AS_BASKETS, *_as_presence(layout), AS_RECORDS, AS_TEXT])
    endings = table.spell(top.codes[top.indptr[1:][top.lengths > 0] - 1])
    if sum(word.endswith((".", "?", "!")) for word in endings) > top.n_rows / 2:
        yield Question("most lines end as sentences do.", [AS_BASKETS, AS_TEXT])
    if table.n_rows >= MANY_ROWS and np.count_nonzero(table.counts == 1) > 0.9 * fields:
        yield Question("hardly any field occurs twice.", [AS_BASKETS, AS_TEXT])


def _could_be_records(layout: Layout) -> bool:
    """Records whose last values are often missing still keep each word to one column."""
    table = sample(layout.data)
    has_full_header = bool(layout.names and layout.names[-1])
    if layout.data.evenness >= (0.6 if has_full_header else 0.9):
        return True
    positions = np.arange(len(table.codes)) - np.repeat(table.indptr[:-1], table.lengths)
    places = np.unique((positions * len(table.words) + table.codes)[table.codes != BLANK])
    words, fields = int(np.count_nonzero(table.counts)), int(table.counts.sum())
    return table.n_rows >= 5 and len(places) <= min(1.1 * words, 0.6 * fields)


def _non_items(layout: Layout, options: ReadOptions) -> Iterator[Question]:
    table = layout.data
    first, name = table.column(0), layout.name(layout.kept[0])
    column = layout.describe(layout.kept[0])
    keep = choice("label_column", "none", "if it holds items")
    if options.label_column is None and layout.label is None and table.width > 1:
        if holds_basket_sizes(table):
            drop = choice("ignore_columns", name, "to leave it out")
            yield Question(f"{column} is the number of items in each row.", [drop, keep])
        elif _opens_unlike_items(table, first):
            label = choice("label_column", name, "if it names the rows")
            examples = quoted(*table.spell(first[:3]))
            yield Question(f"{column} ({examples}) is unlike the other fields.", [label, keep])
    if options.header is None and layout.names is None and _opens_with_odd_row(table):
        yield Question(
            f"nothing on line {table.lines[0]} ({quoted(*table.spell(table.row(0)))}) recurs.",
            [
                choice("header", "true", "if it is a header or a title"),
                choice("header", "false", "if it lists items"),
            ],
        )
    if strays := _stray_words(table, first):
        field = int(np.argmax(np.isin(table.codes, strays)))
        word = quoted(table.words[table.codes[field]])
        problem = f"{word} on line {table.line_of(field)} looks like a remark or a missing value."
        yield Question(problem, [AS_BASKETS])


def _stray_words(table: Table, first: np.ndarray) -> list[int]:
    """A few words among integer items, or the openings of comments below the top."""
    is_word = np.isin(table.kinds, (FieldType.TEXT, FieldType.MISSING)) & (table.counts > 0)
    if table.counts[is_word].sum() < table.count(FieldType.DIGITS) / 4:
        return np.flatnonzero(is_word).tolist()
    openings = np.unique(first).tolist()
    return [code for code in openings if table.words[code].partition(" ")[0] in ("#", "%")]


def _opens_unlike_items(table: Table, first: np.ndarray) -> bool:
    if table.n_rows >= 3 and chance_of_lone_openings(table) < 0.01:
        return True
    if table.n_rows >= 4 and is_counter(table.values[first]) and not rows_rise(table):
        return True
    if table.count(FieldType.DIGITS) == len(table.codes) and rows_rise(sample(table)):
        return False  # sorted codes keep the smallest ones to the first field
    # Dates or customers recur, but never as later fields.
    is_apart = bool((np.bincount(first)[first] == table.counts[first]).all())
    is_other_kind = is_text(table, first) != is_text(
        table, sample(table).without_columns({0}).codes
    )
    has_evidence = table.n_rows >= (3 if is_other_kind else MANY_ROWS)
    return is_apart and has_evidence and table.evenness < 1


def _opens_with_odd_row(table: Table) -> bool:
    """The first row has only words that occur once, and hardly any other row does."""
    row = table.row(0)
    if not is_text(table, row) or table.counts[row].max() > 1:
        return False
    starts = table.indptr[:-1][table.lengths > 0]
    lone_rows = np.count_nonzero(np.maximum.reduceat(table.counts[table.codes], starts) == 1)
    is_phrase = len(row) == 1 and len(table.words[row[0]].split()) >= 3
    return is_phrase or int(lone_rows) <= table.n_rows / 10


def _text_columns(layout: Layout, options: ReadOptions) -> Iterator[Question]:
    top = sample(layout.body)
    if not layout.data.count(FieldType.TEXT):
        return
    texts = [position for position in layout.kept if is_text(top, top.column(position))]
    if not texts:
        return
    if texts == layout.kept[:1] and len(layout.kept) > 1 and options.label_column is None:
        yield from _faulty_labels(layout)
    names = [layout.name(position) for position in texts]
    problem = f"a matrix holds numbers, but there is text in {counted(len(texts), 'column')}"
    choices = [AS_BASKETS]
    if len(texts) < len(layout.kept):
        names = [
            str(at + 1) if "," in name else name for at, name in zip(texts, names, strict=True)
        ]
        ignored = [*(options.ignore_columns or []), *names]
        choices = [choice("ignore_columns", ",".join(ignored), "to read the rest as a matrix")]
        if layout.label is None and len(texts) == 1:
            choices.append(choice("label_column", names[0], "if that column names the rows"))
    choices = [*_as_presence(layout), *choices, AS_RECORDS, AS_LONG, *_as_edges(layout)]
    yield Question(f"{problem}: {quoted(*names)}.", choices)


def _as_presence(layout: Layout) -> list[str]:
    """Each word that the two-valued columns share could be the one for "absent"."""
    top = sample(layout.body)
    top = top.rows(int(layout.names is None and top.n_rows > 2))  # it may be a header
    columns = (set(map(str.casefold, top.spell(top.column(at)))) for at in layout.kept)
    pairs = [words for words in columns if len(words) == 2]
    shared = set.intersection(*pairs) if len(pairs) > 1 else set()
    words = sorted(shared - {"0", "1", "true", "yes"})
    return [choice("absent", word, "if that word means not present") for word in words]


def check_declared_levels(layout: Layout, levels: dict[int, set[str]]) -> None:
    """Codes that the file declares as nominal are not a matrix's counts."""
    for position in layout.kept:
        known = levels.get(position, set())
        if len(known) > 1 and all(map(str.isdecimal, known)) and known != {"0", "1"}:
            drop = choice("ignore_columns", layout.name(position), "to leave it out")
            problem = f"{layout.describe(position)} is declared as nominal, not as numbers."
            raise Question(problem, [drop, AS_RECORDS, AS_MATRIX]).error()


def _as_edges(layout: Layout) -> list[str]:
    """`network` alone reads a wide table of numbers as an adjacency matrix."""
    wide = [choice("format", "edges", "if each line links two nodes")]
    return AS_NETWORK if layout.width <= 4 else wide


def _faulty_labels(layout: Layout) -> Iterator[Question]:
    position, body = layout.kept[0], layout.body
    seen = {BLANK}
    for line, code in zip(body.lines.tolist(), body.column(position).tolist(), strict=True):
        if code in seen and layout.label is None:
            fault = f"repeats {quoted(body.words[code])}" if code else "leaves it blank"
            yield Question(
                f"{layout.describe(position)} could name the rows, but line {line} {fault}.",
                [
                    choice("label_column", layout.name(position), "if it names them even so"),
                    AS_RECORDS,
                    AS_LONG,
                    *_as_edges(layout),
                ],
            )
        seen.add(code)


def _other_than_matrix(layout: Layout) -> Iterator[Question]:
    table, width = layout.data, len(layout.kept)
    if table.count(*VALUE_KINDS) < len(table.codes):
        return  # the reader names the bad cell
    cells = table.codes.reshape(table.n_rows, width)
    names = [layout.name(position) for position in layout.kept]
    has_text_labels = layout.label is not None and is_text(table, layout.body.column(layout.label))
    ends = table.values[cells[:, :2]]
    could_be_ids = (ends == np.floor(ends)).all() and ends.max() > 1 and not has_text_labels
    could_be_items = table.count(FieldType.DIGITS) == len(table.codes) and (
        not repeating_share(sample(table)) if layout.names is None else _lists_codes(layout)
    )
    choices = [AS_BASKETS, AS_MATRIX] if could_be_items or width <= 4 else [AS_MATRIX]
    if table.n_rows == width > 1 and _could_be_network(layout, cells, names):
        problem = f"the table is square, {width} by {width}, and could link a set to itself."
        yield Question(problem, [*AS_NETWORK, *choices])
    if could_be_ids and width <= 4:
        problem = f"the data is {counted(width, 'column')} of numbers, which could be codes."
        links = AS_NETWORK if width > 1 else []
        yield Question(problem, [*links, *choices, AS_RECORDS, AS_LONG])
    if could_be_items and table.values[table.counts > 0].max() > 1:
        yield Question("no line repeats a number, so the numbers could be items.", choices)
    if ids := [name for name in names[1:] if ID_NAME.fullmatch(name)] if could_be_ids else []:
        problem = f"column {ids[0]!r} is named like codes, not like cells."
        yield Question(problem, [AS_MATRIX, AS_LONG, *_as_edges(layout)])
    if COUNT_NAME.fullmatch(names[-1]) and table.values[cells[:, -1]].max() > 1:
        problem = f"the last column, {names[-1]!r}, could count the records on each line."
        yield Question(problem, [AS_RECORDS, AS_MATRIX])


def _lists_codes(layout: Layout) -> bool:
    table = layout.data
    return table.n_rows >= 3 and table.width >= 4 and rows_rise(sample(table))


def _could_be_network(layout: Layout, cells: np.ndarray, names: list[str]) -> bool:
    if layout.names and set(layout.row_labels or []) == set(names):
        return True
    is_unnamed = layout.names is None or layout.label is None
    is_large = len(cells) >= 10  # then squareness is hardly an accident
    has_no_loops = not layout.data.values[cells.diagonal()].any()
    return is_unnamed + is_large + (has_no_loops or np.array_equal(cells, cells.T)) >= 2


def _numeric_labels(layout: Layout, options: ReadOptions) -> Iterator[Question]:
    table = sample(layout.data)
    cells = table.values[table.codes].reshape(table.n_rows, -1)
    corner = layout.body.words[layout.body.codes[0]]
    has_odd_row = bool(ID_NAME.fullmatch(corner)) or _stands_out(cells[0], cells[1:])
    if options.header is None and layout.names is None and has_odd_row:
        yield header_question(table.lines[0], table.spell(table.row(0)), "cells")
    if options.label_column is None and layout.label is None and not options.columns:
        position = layout.kept[0]
        is_named = bool(ID_NAME.fullmatch(layout.name(position))) and cells[:, 0].max() > 1
        if is_named or _stands_out(cells[:, 0], cells[:, 1:]):
            examples = quoted(*table.spell(table.column(0)[:3]))
            yield Question(
                f"{layout.describe(position)} ({examples}) could be labels.",
                [
                    choice("label_column", layout.name(position), "if it names the rows"),
                    choice("label_column", "none", "if it holds cells"),
                ],
            )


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
