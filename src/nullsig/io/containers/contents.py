"""What every container gives the inference, and how much one may hold."""

from dataclasses import dataclass, field

from nullsig.errors import InputError
from nullsig.io.table import Table


@dataclass(frozen=True)
class Contents:
    table: Table
    n_empty: int = 0
    """The rows that were skipped for having no cell."""
    comments: list[str] = field(default_factory=list)
    levels: dict[int, set[str]] = field(default_factory=dict)
    """The declared levels of each nominal column, by position."""
    is_matrix: bool = False
    """Whether the file declares columns of presence."""


def check_cells(n_rows: int, n_columns: int, limit: int) -> None:
    """A file of a few bytes can span more cells than memory holds."""
    if n_rows * n_columns > limit:
        raise InputError(
            f"the table spans {n_rows:,} rows and {n_columns:,} columns, and the limit is "
            f"{limit:,} cells. Remove stray cells, or keep fewer rows or columns."
        )
