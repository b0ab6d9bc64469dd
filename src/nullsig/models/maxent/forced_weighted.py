"""The weighted cells that the margins force to 0, found from the margins alone.

Weights have no upper limit, so only two things force a cell: an empty line, and a node without a
self-loop whose own row and column must hold all the weight. Tiers mean what they do for binary
cells, but any cell between two tiers is 0.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig.models.maxent.margins import WORST_ROUNDING, Margins, diagonal_surplus


class StarCentre(NamedTuple):
    """A node that is at one end of most of the weight."""

    group: int
    rest: float
    """The weight that is left for the cells outside its row and column."""


def find_star_centre(margins: Margins) -> StarCentre | None:
    """Return the centre if there is one, or refuse impossible margins."""
    rows, columns = margins.rows, margins.columns
    if diagonal_surplus(margins.kind) >= 0:
        return None
    centre, least_share = None, 1.0
    for group in np.flatnonzero(rows.sums + columns.sums > 0.6 * rows.total):
        # The node's smaller sum gives the rest with less rounding.
        side = int(columns.sums[group] < rows.sums[group])
        own, crossing = (columns, rows) if side else (rows, columns)
        others = crossing.sums * (crossing.sizes - (np.arange(len(own.sums)) == group))
        needed = own.sums[group]
        rest = math.fsum([-needed, *others.tolist()])
        if rest < -(WORST_ROUNDING if margins.rounding else 0) * needed:
            raise margins.impossible(
                f"one node's {margins.names[side]} is {needed:,.16g}, and the other nodes' "
                f"{margins.names[1 - side]}s add up to only {others.sum():,.16g}"
            )
        if own.sizes[group] == 1 and rest < least_share * needed:
            least_share = rest / needed
            centre = StarCentre(int(group), rest if least_share > margins.rounding else 0.0)
    return centre


def weighted_tiers(
    margins: Margins, centre: StarCentre | None
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    rows, columns = margins.rows.sums, margins.columns.sums
    row_tiers, column_tiers = np.zeros(len(rows), np.int64), np.zeros(len(columns), np.int64)
    if centre and not centre.rest:
        column_tiers += 1
        row_tiers[centre.group], column_tiers[centre.group] = 1, 0
    row_tiers[rows == 0], column_tiers[columns == 0] = -1, 2
    return row_tiers, column_tiers
