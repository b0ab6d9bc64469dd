"""What every container and dialect gives the inference, and how much one may hold."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any

from nullsig._text import counted
from nullsig.config.reading import ReadOptions
from nullsig.errors import InputError
from nullsig.io.table import Table, rows_table

MAX_CELLS = 200_000_000


@dataclass(frozen=True)
class Contents:
    table: Table
    n_empty: int = 0
    """The rows that were skipped for having no cell."""
    comments: list[str] = field(default_factory=list)
    levels: dict[int, set[str]] = field(default_factory=dict)
    """The declared levels of each nominal column, by position."""
    format: str | None = None
    """The layout that the file declares."""
    implied: dict[str, Any] = field(default_factory=dict)
    """Keys that follow from it."""
    cells: Any = None
    """In place of the table: a sparse matrix, with the labels of its rows and of its columns."""


def check_cells(n_rows: int, n_columns: int, limit: int = MAX_CELLS) -> None:
    """A file of a few bytes can span more cells than memory holds."""
    if n_rows * n_columns > limit:
        raise InputError(
            f"the table spans {n_rows:,} rows and {n_columns:,} columns, and the limit is "
            f"{limit:,} cells. Remove stray cells, or keep fewer rows or columns."
        )


def with_flags_as_presence(
    rows: list[tuple[int, list[str]]],
    gap: str,
    options: ReadOptions,
    notes: list[str],
    levels: dict[int, set[str]] | None = None,
) -> Contents:
    """Weka and Orange save baskets as columns of one value, with `gap` where an item is absent."""
    header, *body = rows
    width, found = len(header[1]), levels
    if found is None:
        found = {at: {row[at] for _, row in body if at < len(row)} - {gap} for at in range(width)}
    flags: Collection[int] = {at for at, known in found.items() if len(known) == 1}
    is_matrix = options.format != "categorical" and 2 * len(flags) >= max(len(found), 1)
    if is_matrix:
        notes.append(f"Read {counted(len(flags), 'column')} of one value as 1, and {gap!r} as 0.")
        for _, row in body:
            row += [gap] * (width - len(row))
            for at in flags:
                row[at] = "0" if row[at] == gap else "1"
    is_binary = bool(levels) and all(known == {"0", "1"} for known in found.values())
    table = replace(rows_table(rows), is_headed=True)
    return Contents(table, levels=levels or {}, format="matrix" if is_matrix or is_binary else None)
