"""Statistics of single links. Self-loops are ignored."""

import math

import numpy as np

from nullsig.dataset.cells import Cells
from nullsig.statistics.census import BOTH, FORWARD, find_ties


def reciprocity(cells: Cells) -> float:
    ties = find_ties(cells)[1].sum(axis=0)
    return float(ties[BOTH] / max(ties[BOTH] + ties[FORWARD], 1))


def assortativity(cells: Cells) -> float:
    """The source's out-degree against the target's in-degree. It is 0 if either never varies."""
    sources, targets = cells.row_of_cell(), cells.indices
    between = sources != targets
    sources, targets = sources[between], targets[between]
    x, y = (np.bincount(ends).astype(float)[ends] for ends in (sources, targets))
    # Whole sums make equal networks tie exactly, in whatever order their links are stored.
    n, sum_x, sum_y = len(x), int(x.sum()), int(y.sum())
    spread = (n * int(x @ x) - sum_x**2) * (n * int(y @ y) - sum_y**2)
    varies = n > 0 and x.min() < x.max() and y.min() < y.max()
    return (n * int(x @ y) - sum_x * sum_y) / math.sqrt(spread) if varies else 0.0
