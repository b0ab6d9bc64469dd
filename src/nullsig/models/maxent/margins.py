"""Row and column sums, checked and grouped. Lines of equal sum share a multiplier."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nullsig.data.cells import MAX_COUNT_TOTAL, REAL_RANGE, Kind
from nullsig.errors import InputError

BIN_WIDTH = 0.02


class Groups(NamedTuple):
    """The groups of one side."""

    sums: NDArray[np.float64]
    """The sum of each single line in the group."""
    sizes: NDArray[np.float64]
    of_line: NDArray[np.intp]

    @property
    def total(self) -> float:
        return float((self.sizes * self.sums).sum())


def diagonal_surplus(kind: Kind) -> int:
    """How many times more than once a diagonal cell counts in its line's sum.

    This is all that sets a network's fit apart from a table's. Where it is not 0, row group g and
    column group g are the same nodes.
    """
    if kind.no_diagonal:
        return -1
    return int(kind.undirected)


def group_margins(row_sums: NDArray, column_sums: NDArray, kind: Kind) -> tuple[Groups, Groups]:
    """Rows come by rising sum."""
    rows = _group_lines(row_sums)
    if kind.undirected:
        return rows, rows
    columns = _group_lines(column_sums)
    if not diagonal_surplus(kind):
        return rows, columns
    pairs, sizes, of_node = _distinct(rows.of_line * len(columns.sums) + columns.of_line)
    row_groups, column_groups = np.divmod(pairs, len(columns.sums))
    return (
        Groups(rows.sums[row_groups], sizes, of_node),
        Groups(columns.sums[column_groups], sizes, of_node),
    )


def binned_margins(rows: Groups, columns: Groups, kind: Kind) -> tuple[Groups, Groups]:
    """Merge groups of nearly equal sums, at their mean. `of_line` gives each old group's bin."""

    def bins(sums: NDArray) -> NDArray:
        with np.errstate(divide="ignore"):
            return np.floor(np.log(sums) / BIN_WIDTH)

    def merged(groups: Groups, of_group: NDArray) -> Groups:
        sizes: NDArray = np.bincount(of_group, groups.sizes)
        return Groups(np.bincount(of_group, groups.sizes * groups.sums) / sizes, sizes, of_group)

    row_bins, column_bins = group_margins(bins(rows.sums), bins(columns.sums), kind)
    return merged(rows, row_bins.of_line), merged(columns, column_bins.of_line)


def _group_lines(sums: NDArray) -> Groups:
    distinct, sizes, of_line = _distinct(sums)
    return Groups(distinct.astype(np.float64), sizes, of_line)


def _distinct(values: NDArray) -> tuple[NDArray, NDArray[np.float64], NDArray[np.intp]]:
    if values.dtype.kind == "i" and values.max() <= 16 * len(values):
        # Counting is several times faster than sorting, which would be most of a fit.
        counts = np.bincount(values)
        distinct = np.flatnonzero(counts)
        of_value, sizes = (np.cumsum(counts > 0) - 1)[values], counts[distinct]
    else:
        distinct, of_value, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return distinct, sizes.astype(np.float64), of_value


# A million floats added one by one can be this far off, relative to their sum.
WORST_ROUNDING = 1e-10


class Margins(NamedTuple):
    rows: Groups
    columns: Groups
    kind: Kind
    rounding: float
    """The relative difference below which two sums of margins count as equal."""

    @property
    def names(self) -> tuple[str, str]:
        """What a row's sum and a column's sum are called."""
        if not self.kind.network:
            return "row sum", "column sum"
        return ("degree", "degree") if self.kind.undirected else ("out-degree", "in-degree")

    def impossible(self, cause: str) -> InputError:
        subject = self.kind if self.kind.network else "table"
        loopless = " without self-loops" * (diagonal_surplus(self.kind) < 0)
        return InputError(f"No {subject}{loopless} has these margins: {cause}.")


def checked_sums(given: ArrayLike, name: str, domain: str) -> NDArray:
    """Sums that a user typed, as a Dataset would hold them."""
    sums = np.asarray(given)
    if sums.ndim != 1 or not len(sums) or sums.dtype.kind not in "biuf":
        raise InputError(f"{name} must be a flat list of numbers, with at least one.")
    values, (low, high) = sums.astype(np.float64), REAL_RANGE
    for wrong, hint in (
        (~np.isfinite(values) | (values < 0), "Sums must be 0 or more."),
        ((values > high) | (values > 0) & (values < low), f"The range is {low:g} to {high:g}."),
    ):
        if wrong.any():
            raise InputError(f"{name}[{wrong.argmax()}] is {sums[wrong.argmax()]}. {hint}")
    if (total := values.sum()) <= MAX_COUNT_TOTAL:
        return sums.astype(np.int64, copy=False) if _whole(sums) else values
    if domain == "integer":
        raise InputError(
            f"{name} add up to {total:.3g}, and the limit for counts is {MAX_COUNT_TOTAL:.3g}. "
            'Use domain="real".'
        )
    return values


def grouped_margins(row_sums: NDArray, column_sums: NDArray, kind: Kind) -> Margins:
    """Group the lines, and refuse totals that differ."""
    if kind.network and len(row_sums) != len(column_sums):
        raise InputError(
            f"A network has one out-degree and one in-degree for each node, not "
            f"{len(row_sums):,} and {len(column_sums):,}."
        )
    if kind.undirected and not np.array_equal(row_sums, column_sums):
        raise InputError("An undirected network's row and column sums are the same degrees.")
    rows, columns = group_margins(row_sums, column_sums, kind)
    exact = kind.domain != "real" and _whole(rows.sums) and _whole(columns.sums)
    n_terms = 16 + len(row_sums) + len(column_sums)
    rounding = 0.0 if exact else min(n_terms * 2.0**-53, WORST_ROUNDING)
    margins = Margins(rows, columns, kind, rounding)
    if abs(rows.total - columns.total) > (0 if exact else WORST_ROUNDING * rows.total):
        row_name, column_name = margins.names
        raise margins.impossible(
            f"the {row_name}s add up to {rows.total:,.16g} and the {column_name}s to "
            f"{columns.total:,.16g}"
        )
    return margins


def _whole(values: NDArray) -> bool:
    return values.dtype.kind != "f" or bool((values == np.floor(values)).all())
