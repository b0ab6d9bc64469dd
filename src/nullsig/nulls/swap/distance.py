"""How far a chain has moved."""

import numpy as np
from numpy.typing import NDArray

from nullsig._jit import kernel
from nullsig.data.cells import Cells


def share_moved(start: Cells, end: Cells) -> float:
    """The share of the weight in the cells of `start` that is no longer there in `end`."""
    before, after = ((cells.indptr, cells.indices, cells.weights()) for cells in (start, end))
    total = float(before[2].sum())
    return _sum_losses(*before, *after, np.zeros(start.n_columns)) / total if total else 0.0


@kernel
def _sum_losses(
    indptr: NDArray,
    indices: NDArray,
    weights: NDArray,
    end_indptr: NDArray,
    end_indices: NDArray,
    end_weights: NDArray,
    end_row: NDArray,
) -> float:
    lost = 0.0
    for row in range(len(indptr) - 1):
        for place in range(end_indptr[row], end_indptr[row + 1]):
            end_row[end_indices[place]] = end_weights[place]
        for place in range(indptr[row], indptr[row + 1]):
            lost += max(weights[place] - end_row[indices[place]], 0.0)
        for place in range(end_indptr[row], end_indptr[row + 1]):
            end_row[end_indices[place]] = 0
    return lost
