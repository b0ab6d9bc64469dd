"""The binary cells that the margins force to 0 or 1, found from the margins alone.

A set S of k rows can take at most `Σ_j min(column_j, reach_j)` ones (Gale and Ryser), where column
j's reach is k, plus the diagonal's surplus if node j is in S. Needing more is impossible. Needing
exactly that is a tight cut: those rows are full in every column whose sum is its reach or more,
and all other rows are empty in every column whose sum is its reach or less.

Tight cuts are closed under intersection, so each row has a smallest one that holds it, and each
column a smallest one that can supply it. Their sizes sort all lines into tiers. A cell is free
where its row and column share a tier, 1 where the row's tier is higher, and 0 where it is lower.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig.models.maxent.margins import Groups, Margins, diagonal_surplus

ENTRIES_AT_ONCE = 2**18


class Cuts(NamedTuple):
    """Tight cuts by rising size, with a row for each size and a column for each group."""

    sizes: NDArray
    holds: NDArray[np.bool_]
    """Whether some tight cut of this size holds a row of the group."""
    reach: NDArray
    """The most cells that a column of the group has in any of them."""


def binary_tiers(margins: Margins) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return the tier of each row group and each column group, or refuse impossible margins."""
    _check_lines_fit(margins)
    rows, columns = margins.rows, margins.columns
    beyond = 2 * rows.sizes.sum() + 2
    row_depths, column_depths = np.full(len(rows.sums), beyond), np.full(len(columns.sums), beyond)
    sizes = _suspect_sizes(margins)
    at_once = max(ENTRIES_AT_ONCE // max(len(rows.sums), len(columns.sums)), 1)
    for start in range(0, len(sizes), at_once):
        cuts = _tight_cuts(margins, sizes[start : start + at_once, None])
        depths = np.where(cuts.holds, 2 * cuts.sizes, beyond)
        row_depths = np.minimum(row_depths, depths.min(axis=0, initial=beyond))
        # A column that its cut fills has no free cell, and stands just below the cut's rows.
        filled = columns.sums >= cuts.reach * (1 - margins.rounding)
        supplied = columns.sums <= cuts.reach * (1 + margins.rounding)
        depths = np.where(supplied, 2 * cuts.sizes + filled, beyond)
        column_depths = np.minimum(column_depths, depths.min(axis=0, initial=beyond))
    return -row_depths.astype(np.int64), -column_depths.astype(np.int64)


def _check_lines_fit(margins: Margins) -> None:
    sides = (margins.rows, margins.columns, "columns"), (margins.columns, margins.rows, "rows")
    for name, (own, other, crossing) in zip(margins.names, sides, strict=True):
        room, largest = other.sizes.sum() + diagonal_surplus(margins.kind), own.sums.max()
        if largest > room * (1 + margins.rounding):
            raise margins.impossible(
                f"the largest {name} is {largest:,.15g}, and there is room for only {room:,.0f}"
                if margins.kind.network
                else f"a {name} is {largest:,.15g}, and there are only {room:,.0f} {crossing}"
            )


def _suspect_sizes(margins: Margins) -> NDArray:
    """The sizes at which a cut could be tight or impossible, by a bound that needs no search."""
    rows, columns, surplus = margins.rows, margins.columns, diagonal_surplus(margins.kind)
    taken = np.append(0, np.cumsum(rows.sizes[::-1]))
    sizes = taken
    if surplus:
        # Past the largest column sum, only a cut with every non-empty row is tight.
        occupied = float(rows.sizes @ (rows.sums > 0))
        sizes = np.union1d(np.arange(min(columns.sums.max() + 2, occupied)), occupied)
    demand = np.interp(sizes, taken, np.append(0, np.cumsum((rows.sizes * rows.sums)[::-1])))
    supply, n_reaching = _supply(columns, sizes)
    if surplus < 0:
        supply -= np.minimum(sizes, n_reaching)
    return sizes[demand >= supply * (1 - 1e-9)]


def _supply(columns: Groups, sizes: NDArray) -> tuple[NDArray, NDArray]:
    """For each k, `Σ_j min(column_j, k)` and the number of column sums above k - 1."""
    order = np.argsort(columns.sums, kind="stable")
    sums, counts = columns.sums[order], columns.sizes[order]
    below = np.searchsorted(sums, sizes)
    lines_from = counts.sum() - np.append(0, np.cumsum(counts))
    supply = np.append(0, np.cumsum(counts * sums))[below] + sizes * lines_from[below]
    return supply, lines_from[np.searchsorted(sums, sizes - 1, side="right")]


def _tight_cuts(margins: Margins, sizes: NDArray) -> Cuts:
    rows, columns, surplus = margins.rows, margins.columns, diagonal_surplus(margins.kind)
    # A row's claim is its sum, less what its own column can give for having it in the cut.
    claims = np.broadcast_to(rows.sums, (len(sizes), len(rows.sums)))
    if surplus:
        reach = np.maximum(sizes + surplus, 0)
        claims = claims - (np.minimum(columns.sums, reach) - np.minimum(columns.sums, sizes))
    inside = _take_largest(claims, rows.sizes, sizes)
    tight = _judge(margins, sizes, inside)
    sizes, claims, inside = sizes[tight], claims[tight], inside[tight]
    # Rows whose claims tie can stand in for each other.
    last_in = np.where(inside > 0, claims, np.inf).min(axis=1, keepdims=True)
    holds = claims >= last_in * (1 - margins.rounding * np.sign(last_in))
    if surplus >= 0:
        return Cuts(sizes, holds, sizes + holds if surplus else sizes)
    first_out = np.where(inside < rows.sizes, claims, -np.inf).max(axis=1, keepdims=True)
    return Cuts(sizes, holds, sizes - (claims > first_out + margins.rounding * claims))


def _take_largest(claims: NDArray, counts: NDArray, sizes: NDArray) -> NDArray:
    """For each size k, how many rows of each group are among the k with the largest claims."""
    order = np.argsort(-claims, axis=1, kind="stable")
    ranked = counts[order]
    inside = np.empty(claims.shape)
    np.put_along_axis(inside, order, np.clip(sizes - ranked.cumsum(axis=1) + ranked, 0, ranked), 1)
    return inside


def _judge(margins: Margins, sizes: NDArray, inside: NDArray) -> NDArray[np.bool_]:
    """Which cuts are tight. Both sides are weighed, since either may be lost in the other's sum."""
    rows, columns, surplus = margins.rows, margins.columns, diagonal_surplus(margins.kind)
    own = inside if surplus else 0
    supply = overflow = overflowing = np.zeros(len(sizes))
    for counts, reach in ((columns.sizes - own, sizes), (own, sizes + surplus)):
        supply = supply + (counts * np.minimum(columns.sums, reach)).sum(axis=1)
        overflow = overflow + (counts * np.maximum(columns.sums - reach, 0)).sum(axis=1)
        overflowing = overflowing + (counts * columns.sums * (columns.sums > reach)).sum(axis=1)
    demand = (inside * rows.sums).sum(axis=1)
    remainder = ((rows.sizes - inside) * rows.sums).sum(axis=1)
    allowance = margins.rounding * demand + abs(rows.total - columns.total)
    if (short := demand > supply + allowance).any():
        first = short.argmax()
        size, name = sizes[first, 0], margins.names[0]
        largest = f"largest {name} is" if size == 1 else f"{size:,.0f} largest {name}s add up to"
        raise margins.impossible(
            f"the {largest} {demand[first]:,.15g}, and the "
            f"{'nodes' if margins.kind.network else 'columns'} can supply at most "
            f"{supply[first]:,.15g}"
        )
    return (supply - demand <= allowance) & (remainder - overflow <= margins.rounding * overflowing)
