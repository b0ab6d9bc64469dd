"""Checks on fields that must be numbers: a matrix's cells and an edge list's weights."""

import re
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from nullsig.errors import InputError
from nullsig.io.fields import FieldType
from nullsig.io.questions import quoted
from nullsig.io.table import Table

LARGEST = 2**53 - 1  # above this, a float no longer holds every integer
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


def lowest_allowed(domain: str | None) -> int:
    return -LARGEST if domain == "signed" else 0


def describe_bad_number(table: Table, code: int) -> str:
    word = quoted(table.words[code])
    if table.kinds[code] <= FieldType.MISSING:
        return f"the cell is missing ({word}). Write 0 if it is absent"
    if table.kinds[code] == FieldType.TEXT:
        return f"{word} is not a number. Write a number, TRUE or FALSE"
    if -LARGEST <= table.values[code] < 0:
        return f"{word} is negative. Write a value of 0 or more"
    return f"{word} is above the limit of {LARGEST:,}. Rescale the values"


def check_decimal_marks(
    table: Table, codes: NDArray[np.int32], place: Callable[[int], str], notes: list[str]
) -> None:
    """Refuse 1,234 and 1.234 where the other `codes` do not show the mark to be decimal."""
    if table.separator != ";" and not table.holds(","):
        return
    numbers = table.spell(np.flatnonzero((table.kinds == FieldType.NUMBER) & table.uses(codes)))
    commas = [word for word in numbers if "," in word]
    points = [word for word in numbers if "." in word]
    doubtful = commas or (points if table.separator == ";" else [])
    if (commas and points) or (doubtful and all(map(_THOUSANDS.fullmatch, doubtful))):
        field = int(np.argmax(codes == list(table.words).index(doubtful[0])))
        raise InputError(
            f"{place(field)}: the mark in {doubtful[0]!r} could be decimal or separate thousands. "
            "Save the file with commas between fields, decimal points and no thousands separators."
        )
    if commas:
        notes.append(f"Read decimal commas, as in {commas[0]!r}.")
