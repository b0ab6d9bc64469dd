"""Tab-separated results that lose no digit, and in which users' text stays text."""

import json
import math
import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nullsig._files import written_whole

if TYPE_CHECKING:
    import pandas as pd

FORMULA = re.compile(r"(?![+-][\d.]+$)\s*[=+@-]")
NEEDS_QUOTES = re.compile(r'["\t\r\n]')


def write_tsv(path: Path | str, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    _write_lines(Path(path), header, (map(_field, row) for row in rows))


def write_frames(path: Path, pieces: Iterable["pd.DataFrame"]) -> None:
    """Write one table from its pieces. Going by columns spares most checks of type."""
    pieces = iter(pieces)
    first = next(pieces)

    def lines(piece: "pd.DataFrame") -> Iterable[Iterable[str]]:
        columns = (column for _, column in piece.items())
        formats: dict[str, Callable[[Any], str]] = {"i": str, "f": _number}
        return zip(
            *(map(formats.get(c.dtype.kind, _field), c.tolist()) for c in columns), strict=True
        )

    _write_lines(path, first.columns, chain.from_iterable(map(lines, chain([first], pieces))))


def _write_lines(path: Path, header: Iterable[str], lines: Iterable[Iterable[str]]) -> None:
    with written_whole(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        file.writelines("\t".join(fields) + "\n" for fields in chain([header], lines))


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
