"""Weka's ARFF. scipy.io would drop surplus fields silently, and refuses strings and accents."""

import re

from nullsig._text import counted
from nullsig.config.reading import ReadOptions
from nullsig.errors import InputError
from nullsig.io.containers.contents import Contents, check_cells, with_flags_as_presence
from nullsig.io.questions import quoted
from nullsig.io.splitting import text_lines

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_DATA = re.compile(r"^[ \t]*@data\b.*\n?", re.IGNORECASE | re.MULTILINE)
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%]|(?<=[^\s,'\"}}])%(?! ?[^\s,]))*")
_FIELD = re.compile(rf"(?:^|\s*,\s*|\s*\t\s*)((?:{_QUOTED})(?=\s*(?:[,\t]|$))|[^,\t]*)")
_SPARSE_CELL = re.compile(rf"\s*(\d+)\s+({_QUOTED}|[^,]*?)\s*(?:,|\}}$)")


def open_arff(text: str, options: ReadOptions, notes: list[str]) -> Contents:
    data = _DATA.search(text)
    if data is None:
        raise InputError("the ARFF file has no @data line. Check that it is complete.")
    if options.separator:
        raise InputError("separator does not apply to ARFF. Leave it out.")
    names, declared = _attributes(text[: data.start()])
    check_cells(text.count("\n", data.end()), len(names))
    # What a sparse line leaves out is 0, which for a nominal attribute is its first level.
    zeros = [declared.get(at, ["0"])[0] for at in range(len(names))]
    rows, levels = (
        [(text.count("\n", 0, data.start()) + 1, names)],
        {at: {*each} for at, each in declared.items()},
    )
    for number, line in enumerate(
        map(_without_comment, text_lines(text, data.end())), rows[0][0] + 1
    ):
        if line:
            rows.append((number, fields := _row(line, number, zeros)))
            for at in (
                at for at, known in levels.items() if fields[at] not in known and fields[at] != "?"
            ):
                raise InputError(
                    f"line {number}, column {names[at]!r}: {quoted(fields[at])} is not among the "
                    f"declared {quoted(*declared[at])}. Mend it, or the @attribute line."
                )
    notes.append("Read the file as ARFF.")
    return with_flags_as_presence(rows, "?", options, notes, levels)


def _attributes(header: str) -> tuple[list[str], dict[int, list[str]]]:
    """The columns' names, and the levels of the nominal ones."""
    names, levels = [], {}
    for line in header.split("\n"):
        if match := _ATTRIBUTE.match(line.strip()):
            names.append(_unquote(match[1]))
            if nominal := re.match(r"\{(.*)\}", _without_comment(match[2])):
                levels[len(names) - 1] = _fields(nominal[1].strip())
            elif match[2].lower().startswith("relational"):
                raise InputError(f"attribute {names[-1]!r} is relational. Save a flat table.")
    return names, levels


def _without_comment(line: str) -> str:
    return (_BEFORE_COMMENT.match(line)[0] if "%" in line else line).strip()  # type: ignore[index]


def _row(line: str, number: int, zeros: list[str]) -> list[str]:
    if line.startswith("{"):
        cells, fields = _SPARSE_CELL.findall(line[1:]), zeros.copy()
        if _SPARSE_CELL.sub("", line[1:]).strip("} ") or any(
            int(at) >= len(zeros) for at, _ in cells
        ):
            raise InputError(
                f"line {number} must list attribute numbers below {len(zeros)}, each with its "
                "value, and no instance weight."
            )
        for at, value in cells:
            fields[int(at)] = _unquote(value)
        return fields
    if len(fields := _fields(line)) < len(zeros):  # Weka also splits at spaces
        fields = list(map(_unquote, re.findall(rf"{_QUOTED}|[^\s,]+", line)))
    if len(fields) != len(zeros):
        raise InputError(
            f"line {number} has {counted(len(fields), 'field')} for "
            f"{counted(len(zeros), 'attribute')}. Give one value for each, and no instance weight."
        )
    return fields


def _fields(line: str) -> list[str]:
    is_plain = not re.search("['\"\t]", line)
    return list(
        map(str.strip, line.split(",")) if is_plain else map(_unquote, _FIELD.findall(line))
    )


def _unquote(field: str) -> str:
    if len(field) > 1 and field[0] == field[-1] and field[0] in "'\"":
        field = re.sub(r"\\(.)", lambda pair: " " if pair[1] in "nrt" else pair[1], field[1:-1])
    return field.strip()
