"""From text to a Table: leading comments, the separator, quotes and empty lines."""

import csv
import re
from collections.abc import Iterator
from itertools import islice

from nullsig._text import counted
from nullsig.config.reading import SEPARATOR_NAMES
from nullsig.errors import InputError
from nullsig.io.inference.heuristics import named_ends
from nullsig.io.questions import Question, choice, quoted
from nullsig.io.table import Table, rows_table

MAX_LINE_CHARACTERS = 1 << 26
SEPARATORS = ",;\t|"
MAX_FIELDS = 200_000_000
LARGE_CHARACTERS = 500_000  # from here Arrow repays its import
_UNIT = "\x1f"
_SAMPLE_LINES = 60
_SAMPLE_CHARACTERS = 50_000

# A mark with a word right after it is data: "#OTU ID" is a header, and "#travel" an item.
_COMMENT = re.compile(r'"?(?:[#%](?:[ #%=-].*)?|@ITEM=.*|@CONVERTED_FROM.*|sep=.)$')


def split_text(text: str, separator: str | None, notes: list[str]) -> tuple[Table, list[str]]:
    """The rows that hold anything, and the comment lines above them."""
    comments, start = _leading_comments(text)
    first_line = text.count("\n", 0, start) + 1
    text = text[start:]
    note_comments(comments, notes)
    if separator is None:
        separator = _find_separator(text)
        notes.append(f"Inferred the separator: {_name(separator)}.")
    table = split_rows(text, separator, first_line)
    n_lines = int(table.lines[-1]) - first_line + 1 if table.n_rows else 0
    empty = n_lines - table.n_rows
    check_rows(table, empty and empty - _wrapped_lines(table), notes)
    return table, comments


def check_rows(table: Table, n_empty: int, notes: list[str]) -> None:
    if not table.n_rows:
        raise InputError("the file is empty: it has no rows of data. Check the path or the export.")
    if n_empty > 0:
        notes.append(f"Skipped {counted(n_empty, 'empty line')}: an empty line is not a row.")


def is_comment(line: str) -> bool:
    return bool(_COMMENT.match(line.strip()))


def note_comments(comments: list[str], notes: list[str]) -> None:
    if comments:
        notes.append(f"Skipped {counted(len(comments), 'comment line')}: {quoted(*comments)}.")


def split_rows(text: str, separator: str, first_line: int) -> Table:
    """Arrow splits large text, unless it declines. Both splitters give the same table."""
    if len(separator) > 1:
        return split_rows(text.replace(separator, _UNIT), _UNIT, first_line)
    if len(text) > LARGE_CHARACTERS:
        from nullsig.io.arrow import split_large

        if len(text) > MAX_FIELDS and text.count(separator) + text.count("\n") > MAX_FIELDS:
            raise InputError(
                f"the file has over {MAX_FIELDS:,} fields, which is the limit. Keep fewer."
            )
        if table := split_large(text, separator, first_line):
            return table
    return rows_table(csv_rows(text, separator, first_line), separator)


def _wrapped_lines(table: Table) -> int:
    if not table.holds("\n"):
        return 0
    return int(table.counts @ [word.count("\n") for word in table.words])


def text_lines(text: str, start: int = 0) -> Iterator[str]:
    while start < len(text):
        stop = text.find("\n", start) + 1 or len(text)
        if stop - start > MAX_LINE_CHARACTERS:
            number = text.count("\n", 0, start) + 1
            raise InputError(
                f"line {number} is longer than {MAX_LINE_CHARACTERS:,} characters, which is the "
                "limit. Put each row on a line of its own."
            )
        yield text[start:stop]
        start = stop


def _leading_comments(text: str) -> tuple[list[str], int]:
    comments, end = [], 0
    for line in text_lines(text):
        if is_comment(line):
            comments.append(line.strip())
        elif line.strip():
            break
        end += len(line)
    return comments, end


def _name(separator: str) -> str:
    return next((name for name, mark in SEPARATOR_NAMES.items() if mark == separator), separator)


def _find_separator(text: str) -> str:
    """Spaces separate fields only where nothing else could, since items often contain them."""
    if re.match(r"([^\s:,]+(::[^\s:,]+)+\n){2}", text):  # as in MovieLens
        return "::"
    first = len(text)
    for mark in SEPARATORS:
        first = place if (place := text.find(mark, 0, first)) >= 0 else first
    if first == len(text):
        return " "
    # A file sorted by basket size may open with thousands of single items.
    start = text.rfind("\n", 0, first) + 1
    sample = text[start : start + _SAMPLE_CHARACTERS].split("\n")[:_SAMPLE_LINES]
    for mark in SEPARATORS:  # the names of nodes may be full of the other marks
        if named_ends(sample[0].split(mark)):
            return mark
    unquoted = [re.sub(r'"[^"]*"', "x", line).strip() for line in sample]
    marks = [mark for mark in SEPARATORS if any(mark in line for line in unquoted)]
    if not marks:
        return " "
    separator = marks[0] if len(marks) == 1 else _detect(sample, marks)
    if separator:
        above = islice(text_lines(text[:start]), _SAMPLE_LINES)
        spaced = sum(" " in line.strip() for line in [*above, *unquoted] if separator not in line)
        if spaced <= 4 * sum(separator in line for line in unquoted):
            return separator
    raise Question(
        "it is not clear what separates the fields.",
        [choice("separator", mark, "if that does") for mark in [*marks, " "]],
    ).error()


def _detect(sample: list[str], marks: list[str]) -> str | None:
    from clevercsv import Detector

    dialect = Detector().detect("\n".join(sample), delimiters=marks)
    return dialect.delimiter if dialect else None


def csv_rows(text: str, separator: str, first_line: int) -> Iterator[tuple[int, list[str]]]:
    """Split any delimited text. A space as `separator` stands for any run of spaces and tabs."""
    lines = text_lines(text)
    if separator == " ":
        lines = (line.strip().replace("\t", " ") + "\n" for line in lines)
    elif '" ' in text:  # the strict reader allows no space after a closing quote
        stray = re.compile(f'" +(?={re.escape(separator)}|$)')
        lines = (stray.sub('"', line) for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    number = first_line
    try:
        for fields in reader:
            yield number, fields
            number = first_line + reader.line_num
    except csv.Error as error:
        raise InputError(
            f"line {number} has a quote that is not closed at its field's end, or a huge field "
            f'({error}). Quote whole fields, and write a quote inside one as "".'
        ) from None
