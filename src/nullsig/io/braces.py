"""Baskets as R's arules prints them: `{milk,bread}`, perhaps numbered or quoted."""

import re

import numpy as np

from nullsig.errors import InputError
from nullsig.io.fields import interpret
from nullsig.io.questions import quoted
from nullsig.io.table import Table, Vocabulary

_HEADER = re.compile(r'\s*"?items"?[ \t]*\n')
_SET = re.compile(r'\s*(?:\[\d+\]\s*)?("?)\{(?!\')([^{}"]*)\}\1[ \t]*(?:\n|\Z)')
_OPENING = re.compile(r"(\[?\d+\]?\s+)?\{")
_COMMA = re.compile(r",(?![^\[\](),]*[\])])")  # not the one in an interval such as age=[18,50)


def split_sets(text: str) -> Table | None:
    """A row for each set, the empty ones too, if the text holds nothing else."""
    header = _HEADER.match(text)
    start = header.end() if header else 0
    code_of, line = Vocabulary(), text.count("\n", 0, start) + 1
    codes: list[int] = []
    indptr, lines = [0], []
    while match := _SET.match(text, start):
        codes.extend(map(code_of.__getitem__, _COMMA.split(match[2])))
        indptr.append(len(codes))
        lines.append(line + text.count("\n", start, match.start(2)))
        line, start = line + match[0].count("\n"), match.end()
    # With no comma anywhere, something else may separate the items.
    if len(codes) == len(lines) or text[start:].strip():
        return None
    words = list(code_of.codes)
    arrays = np.array(codes, np.int32), np.array(indptr), np.array(lines)
    return Table(*arrays, np.zeros(len(lines), bool), words, *interpret(words), ",")


def refuse_split_sets(table: Table) -> None:
    """Braces that `split_sets` declined must not become parts of items."""
    if not table.holds("{"):
        return
    opens = np.array([bool(_OPENING.match(word)) for word in table.words])[table.codes]
    closes = np.array([word.endswith("}") for word in table.words])[table.codes]
    if (opens & ~closes).any() or opens.sum() > table.n_rows / 2:
        field = int(opens.argmax())
        opening, line = table.words[table.codes[field]], table.line_of(field)
        raise InputError(
            f"{quoted(opening)} on line {line} opens a set in braces. Such sets are read only if "
            "each stands alone on its line, with commas between unquoted items, and no key names "
            'columns. Remove the braces, or in R use write(x, file, format = "basket", sep = ",").'
        )
