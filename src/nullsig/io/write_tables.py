"""Tab-separated results that lose no digit, and in which users' text stays text."""

import json
import math
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from nullsig._files import written_whole

if TYPE_CHECKING:
    import pandas as pd

FORMULA = re.compile(r"(?![+-][\d.]+$)\s*[=+@-]")
NEEDS_QUOTES = re.compile(r'["\t\r\n]')


def write_tsv(path: Path | str, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    _write_lines(Path(path), header, (map(_field, row) for row in rows))


def write_frames(path: Path, pieces: Iterable["pd.DataFrame"]) -> None:
    """Write one table from its pieces."""
    pieces = iter(pieces)
    first = next(pieces)

    def lines(piece: "pd.DataFrame") -> Iterable[Iterable[str]]:
        return zip(*(_fields(column) for _, column in piece.items()), strict=True)

    _write_lines(path, first.columns, chain.from_iterable(map(lines, chain([first], pieces))))


def _fields(column: "pd.Series") -> list[str]:
    """Most columns repeat a few values, and each of those is formatted once."""
    if column.dtype == object:
        return list(map(_field, column.tolist()))
    if column.dtype == np.float64:
        # By their bits, since 0 and -0 compare equal.
        bits, codes = np.unique(column.to_numpy().view(np.int64), return_inverse=True)
        fields = map(_number, bits.view(np.float64).tolist())
    else:
        codes, distinct = column.factorize(use_na_sentinel=False)
        fields = map(_field, distinct.tolist())
    return np.array(list(fields), object)[codes].tolist()


def _write_lines(path: Path, header: Iterable[str], lines: Iterable[Iterable[str]]) -> None:
    with written_whole(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        file.writelines(map("{}\n".format, map("\t".join, chain([header], lines))))


def _field(value: Any) -> str:
    if isinstance(value, list):
        # It begins with a bracket and holds no tab, so every reader takes it as it stands.
        return f"[{', '.join(map(_json, value))}]"
    if isinstance(value, str):
        return _text(value)
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    return _number(value) if isinstance(value, float) else str(value)


def _number(value: float) -> str:
    return "" if math.isnan(value) else str(value).removesuffix(".0")


@lru_cache(maxsize=1 << 17, typed=True)
def _json(label: Any) -> str:
    return json.dumps(label, ensure_ascii=False)


@lru_cache(maxsize=1 << 12)
def _text(text: str) -> str:
    if FORMULA.match(text):
        text = f"'{text}"  # or a spreadsheet would run it
    return '"{}"'.format(text.replace('"', '""')) if NEEDS_QUOTES.search(text) else text
