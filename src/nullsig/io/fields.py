"""What the text of a field stands for: a number, a logical, a gap or a word."""

import re
from enum import IntEnum
from itertools import compress

import numpy as np
from numpy.typing import NDArray


class FieldType(IntEnum):
    """Kinds from LOGICAL up have a value."""

    BLANK = 0
    MISSING = 1
    TEXT = 2
    LOGICAL = 3
    NUMBER = 4
    DIGITS = 5


SPACES = "".join(filter(str.isspace, map(chr, range(0x3001))))  # what str.strip removes
_MISSING = ("na", "n/a", "#n/a", "nan", "null", "none", "?", "-", ".")
MEANINGS = {
    "": (FieldType.BLANK, np.nan),
    **dict.fromkeys(_MISSING, (FieldType.MISSING, np.nan)),
    **dict.fromkeys(("true", "yes"), (FieldType.LOGICAL, 1.0)),
    **dict.fromkeys(("false", "no"), (FieldType.LOGICAL, 0.0)),
}
# Stricter than float(), which also takes "1_0", "inf" and digits of other scripts.
NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?", re.ASCII)


def interpret(words: list[str]) -> tuple[NDArray[np.uint8], NDArray[np.float64]]:
    """Each word's kind, and its value or NaN."""
    kinds, values = np.full(len(words), FieldType.TEXT, np.uint8), np.full(len(words), np.nan)
    is_number = np.fromiter(map(bool, map(NUMBER.fullmatch, words)), bool, len(words))
    numbers = list(compress(words, is_number.tolist()))
    is_digits = np.fromiter(map(str.isdecimal, numbers), bool, len(numbers))
    kinds[is_number] = np.where(is_digits, FieldType.DIGITS, FieldType.NUMBER)
    values[is_number] = [float(number.replace(",", ".")) for number in numbers]
    for at in np.flatnonzero(~is_number).tolist():
        if meaning := MEANINGS.get(words[at].lower()):
            kinds[at], values[at] = meaning
    return kinds, bounded(values)


def bounded(values: NDArray[np.float64]) -> NDArray[np.float64]:
    return values.clip(-1e300, 1e300)  # 1e999 must not be infinite
