"""Newton's method for cells with two natural parameters, u and t, where t must stay below 0.

Each is a sum of multipliers, one from each family, as in the solver for one total. An infinite
parameter stays as it is.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.linalg import LinearOperator, cg

from nullsig._jit import kernel
from nullsig.errors import BudgetError

MOST_BLOCKS = 10_000_000
TARGET = 1e-11
MOST_ITERATIONS, MOST_INNER_ITERATIONS, MOST_HALVINGS = 1000, 500, 40
RIDGE = 1e-12
"""Multipliers are not unique, so the Hessian alone has no inverse."""
MOST_RISE, MOST_CHANGE = 0.8, 8
"""One step takes t at most this share of the way to 0, and changes log odds by at most so much."""
ROUNDING = 1e-14


class Moments(NamedTuple):
    """Of the two numbers that a cell adds to its lines' totals, for each block."""

    log_partition: NDArray
    means: tuple[NDArray, NDArray]
    variances: tuple[NDArray, NDArray, NDArray]
    """Of the first, their covariance, and of the second."""


class PairProblem(NamedTuple):
    moments: Callable[[NDArray, NDArray], Moments]
    """From u and t."""
    cells: NDArray[np.float64]
    families: NDArray[np.uint32]
    """A row for each family, with each block's multiplier. All multipliers have one numbering."""
    totals: NDArray[np.float64]
    """Two rows, with the data's totals in each block."""
    u_is_log_odds: bool

    def sums(self, *by_block: NDArray) -> NDArray:
        """A row for each array, with its sum over the blocks of each multiplier."""
        sums = np.zeros((len(by_block), int(self.families.max(initial=0)) + 1))
        for values, own in zip(by_block, sums, strict=True):
            _add_up(self.families, values, own)
        return sums


def check_size(n_blocks: int, hint: str) -> None:
    if n_blocks > MOST_BLOCKS:
        raise BudgetError(
            f"This model would have {n_blocks:,} different kinds of cell, and the limit is "
            f"{MOST_BLOCKS:,}. {hint}"
        )


def solve(problem: PairProblem, u: NDArray, t: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """From a start that is a sum of multipliers, to the fitted u and t and the fit's trace."""
    cells, wanted, trace = problem.cells, problem.sums(*problem.totals), []
    scale = problem.sums(*np.abs(problem.totals))
    scale[scale == 0] = 1
    moments, is_moving = problem.moments(u, t), np.isfinite([u, t])
    with np.errstate(invalid="ignore"):
        objective = cells @ moments.log_partition - np.sum(problem.totals * [u, t], where=is_moving)
    while True:
        gaps = wanted - problem.sums(*(cells * mean for mean in moments.means))
        error = np.abs(gaps / scale).max()
        trace.append((objective, np.sum(gaps**2), error))
        if not error > TARGET or len(trace) > MOST_ITERATIONS:
            return u, t, np.array(trace)
        change = _direction(problem, moments, gaps, min(0.1, error**0.5)) * is_moving
        u, t, moments, fall = _step(problem, u, t, moments, change)
        objective -= fall


def _direction(problem: PairProblem, moments: Moments, gaps: NDArray, tolerance: float) -> NDArray:
    """By conjugate gradients, in units in which each multiplier's own 2 × 2 Hessian is 1."""
    variances = np.stack(moments.variances) * problem.cells
    first, both, second = problem.sums(*variances)
    slope = np.divide(both, first, out=np.zeros_like(both), where=first > 0)
    spreads = np.sqrt([first, np.maximum(second - slope * both, RIDGE * second)])
    units = np.divide(1, spreads, out=np.zeros_like(spreads), where=spreads > 0)
    basis = np.array([units[0], -slope * units[1], units[1]])
    times = partial(_times_hessian, problem.families, variances, basis)
    hessian = LinearOperator((gaps.size, gaps.size), times, dtype=np.float64)
    solution = cg(hessian, _to_scaled(basis, gaps), rtol=tolerance, maxiter=MOST_INNER_ITERATIONS)[
        0
    ]
    return np.array(
        [sum(map(each.take, problem.families)) for each in _to_multipliers(basis, solution)]
    )


def _step(
    problem: PairProblem, u: NDArray, t: NDArray, before: Moments, change: NDArray
) -> tuple[NDArray, NDArray, Moments, float]:
    """Halve the longest safe step until the objective falls, and also return by how much."""
    rise = np.max(change[1] / -t) / MOST_RISE
    share = 1 / max(1, rise, problem.u_is_log_odds * np.abs(change[0]).max() / MOST_CHANGE)
    gain = np.sum(change * problem.totals)
    rounding = ROUNDING * (problem.cells @ (1 + np.abs(before.log_partition)))
    for _ in range(MOST_HALVINGS):
        new = u + share * change[0], t + share * change[1]
        after = problem.moments(*new)
        fall = share * gain - problem.cells @ (after.log_partition - before.log_partition)
        if fall >= -rounding:
            break
        share /= 2
    return *new, after, fall


@kernel
def _add_up(families: NDArray, values: NDArray, sums: NDArray) -> None:
    for family in families:
        for block in range(len(values)):
            sums[family[block]] += values[block]


@kernel
def _to_multipliers(basis: NDArray, scaled: NDArray) -> NDArray:
    """`basis` holds each multiplier's upper triangular 2 × 2 matrix."""
    multipliers = np.empty((2, basis.shape[1]))
    for at in range(basis.shape[1]):
        multipliers[0, at] = basis[0, at] * scaled[2 * at] + basis[1, at] * scaled[2 * at + 1]
        multipliers[1, at] = basis[2, at] * scaled[2 * at + 1]
    return multipliers


@kernel
def _to_scaled(basis: NDArray, sums: NDArray) -> NDArray:
    scaled = np.empty(sums.size)
    for at in range(basis.shape[1]):
        scaled[2 * at] = basis[0, at] * sums[0, at]
        scaled[2 * at + 1] = basis[1, at] * sums[0, at] + basis[2, at] * sums[1, at]
    return scaled


@kernel
def _times_hessian(
    families: NDArray, variances: NDArray, basis: NDArray, scaled: NDArray
) -> NDArray:
    vector, product = _to_multipliers(basis, scaled), np.zeros((2, basis.shape[1]))
    for block in range(families.shape[1]):
        du = dt = 0.0
        for family in range(len(families)):
            du += vector[0, families[family, block]]
            dt += vector[1, families[family, block]]
        first = variances[0, block] * du + variances[1, block] * dt
        second = variances[1, block] * du + variances[2, block] * dt
        for family in range(len(families)):
            product[0, families[family, block]] += first
            product[1, families[family, block]] += second
    ridged = _to_scaled(basis, product)
    for at in range(len(scaled)):
        ridged[at] += RIDGE * scaled[at]
    return ridged
