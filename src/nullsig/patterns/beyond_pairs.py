"""Whether a combination of levels says more than the pairs of its variables do."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy.special import pdtrc

from nullsig.data.frequencies import Frequencies
from nullsig.errors import FitError
from nullsig.models.loglinear.fit import fit_dense
from nullsig.models.loglinear.margins import DenseMargins
from nullsig.models.loglinear.records import Records, first_columns, n_cells

MOST_CELLS = 5000


def beyond_pairs(
    table: Frequencies, itemsets: Sequence[NDArray], alpha: float
) -> NDArray[np.bool_]:
    """Each count against the fit of all two-way terms of its variables, by a Poisson tail."""
    tails = [_tail(table, np.sort(columns)) if len(columns) > 2 else 1 for columns in itemsets]
    return np.array(tails) * len(tails) <= alpha


def _tail(table: Frequencies, columns: NDArray) -> float:
    starts = first_columns(table.sizes)
    variables = np.searchsorted(starts, columns, side="right") - 1
    cell, records = (
        columns - starts[variables],
        Records(table.levels, table.sizes).select(variables.tolist()),
    )
    impossible = table.impossible_among(variables.tolist())
    if n_cells(records.sizes, records.variables) > MOST_CELLS:  # each level against all the others
        records = Records(records.levels == cell[:, None], (2,) * len(cell))
        cell, impossible = np.ones_like(cell), None
    if (size := n_cells(records.sizes, records.variables)) > MOST_CELLS:
        return 1
    counts = np.bincount(records.keys(records.variables), table.counts, size)
    margins = DenseMargins(list(combinations(records.variables, 2)), records.sizes)
    try:
        fitted, _ = fit_dense(margins, counts, impossible)
    except FitError:  # the pairs then come close to fixing every cell
        return 1
    place = np.ravel_multi_index(tuple(cell), records.sizes)
    return float(pdtrc(counts[place] - 1, fitted[place]))
