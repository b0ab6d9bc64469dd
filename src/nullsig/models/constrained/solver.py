"""Fit independent cells in blocks to any families of totals, by Newton's method.

A free block's natural parameter t is a sum of multipliers: its row group's, its column group's, and
in a network with strata that of its pair of strata. A forced block has t = -inf, or +inf if full.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import LinearOperator, cg

from nullsig.models.maxent.domains import DOMAINS

TARGET = 1e-11
MOST_ITERATIONS, MOST_INNER_ITERATIONS = 1000, 500
RIDGE = 1e-12
"""Multipliers are not unique, so the Hessian alone has no inverse."""
STILL_FALLING = 0.7


class Problem(NamedTuple):
    """Each array has an entry for each block."""

    domain: str
    cells: NDArray[np.float64]
    totals: NDArray
    """The data's. Only what every table with the same constraints shares may affect the fit."""
    families: list[NDArray]
    """The block's multiplier in each family. All multipliers have one numbering."""

    def only(self, blocks: NDArray) -> "Problem":
        families = [family[blocks] for family in self.families]
        return Problem(self.domain, self.cells[blocks], self.totals[blocks], families)

    @property
    def n_multipliers(self) -> int:
        return int(self.families[-1].max(initial=0)) + 1

    @property
    def has_room(self) -> NDArray[np.bool_]:
        return self.totals < (self.cells if self.domain == "binary" else np.inf)

    def sums(self, by_block: NDArray) -> NDArray:
        size = self.n_multipliers
        return np.sum([np.bincount(family, by_block, size) for family in self.families], axis=0)


def solve(problem: Problem) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each block's t, and the trace of the fit. Every block must have cells."""
    t, free = np.where(problem.totals > 0, np.inf, -np.inf), np.arange(len(problem.cells))
    while True:
        rest = problem.only(free)
        is_free, components = free_blocks(rest)
        if len(problem.families) == 2 or is_free.all():
            free, rest = free[is_free], rest.only(is_free)
            fitted, trace, is_vanishing = _newton(rest, components[is_free])
            is_free = ~(is_vanishing & ((rest.totals == 0) | ~rest.has_room))
            if len(problem.families) == 2 or is_free.all():
                t[free] = fitted
                return t, trace
        free = free[is_free]


def free_blocks(problem: Problem) -> tuple[NDArray[np.bool_], NDArray]:
    """Whether weight can go round a cycle through each block, and the problem that it is part of.

    For rows and columns that is the whole rule. The totals of pairs of strata can force further
    blocks: plainly so if such a total is at its bound, and otherwise as the fit drives them there.
    """
    rows, columns, *pairs = problem.families
    can_rise, can_fall, size = problem.has_room, problem.totals > 0, problem.n_multipliers
    tails = np.append(rows[can_rise], columns[can_fall])
    heads = np.append(columns[can_rise], rows[can_fall])
    arcs = coo_array((np.ones(len(tails)), (tails, heads)), (size, size))
    component = connected_components(arcs, connection="strong")[1]
    is_free = component[rows] == component[columns]
    for pair in pairs:
        is_free &= ((problem.sums(can_rise) > 0) & (problem.sums(can_fall) > 0))[pair]
    return is_free, np.zeros_like(rows) if pairs else component[rows]


def _newton(problem: Problem, components: NDArray) -> tuple[NDArray, NDArray, NDArray[np.bool_]]:
    """Also say which blocks were still losing their variance at the last step."""
    domain, cells = DOMAINS[problem.domain], problem.cells
    wanted = problem.sums(problem.totals)
    scale = np.where(wanted > 0, wanted, 1)
    t, trace, earlier = _start(problem, components, wanted), [], np.zeros(len(cells))
    while True:
        mean = domain.mean(t)
        variance, gaps = domain.variance(t, mean), wanted - problem.sums(cells * mean)
        error = np.abs(gaps / scale).max()
        objective = cells @ domain.log_partition(t, mean) - t @ problem.totals
        trace.append((objective, gaps @ gaps, error))
        if not error > TARGET or len(trace) > MOST_ITERATIONS:
            return t, np.array(trace), variance < STILL_FALLING * earlier
        change = _direction(problem, cells * variance, gaps, min(0.1, error**0.5))
        t, earlier = t + change * _safe_steps(problem, components, t, mean, change), variance


def _start(problem: Problem, components: NDArray, wanted: NDArray) -> NDArray:
    domain, (rows, columns, *_) = DOMAINS[problem.domain], problem.families
    with np.errstate(divide="ignore", invalid="ignore"):  # some multipliers have no free block
        own = domain.parameter(wanted / problem.sums(problem.cells))
        if problem.domain != "binary":
            return (own[rows] + own[columns]) / 2
        density = np.bincount(components, problem.totals) / np.bincount(components, problem.cells)
        return own[rows] + own[columns] - domain.parameter(density)[components]


def _direction(problem: Problem, variances: NDArray, gaps: NDArray, tolerance: float) -> NDArray:
    """The change in each t, by conjugate gradients on the Hessian scaled to a diagonal of 1."""
    size, diagonal = len(gaps), problem.sums(variances)
    scale = np.divide(1, np.sqrt(diagonal), out=np.zeros(size), where=diagonal > 0)
    crossings = [
        coo_array((variances, ends), (size, size)) for ends in combinations(problem.families, 2)
    ]
    crossings += [each.T for each in crossings]

    def times(vector: NDArray) -> NDArray:
        return (1 + RIDGE) * vector + scale * sum(each @ (scale * vector) for each in crossings)

    hessian = LinearOperator((size, size), times, dtype=np.float64)
    change = scale * cg(hessian, scale * gaps, rtol=tolerance, maxiter=MOST_INNER_ITERATIONS)[0]
    return np.sum([change[family] for family in problem.families], axis=0)


def _safe_steps(
    problem: Problem, components: NDArray, t: NDArray, mean: NDArray, change: NDArray
) -> NDArray:
    """Shares of the change that are sure to lower the objective, so that no search is needed.

    Only a change that raises a variance can overshoot. A binary cell's grows by at most e^change,
    and a weight's by at most 1 / (1 - change × variance / mean)².
    """
    is_binary = problem.domain == "binary"
    if is_binary:
        rises = np.where(t * change <= 0, np.abs(change), 0)
    else:
        rises = change * (mean + (problem.domain == "integer"))
    most = np.full(components.max() + 1, 1e-300)
    np.maximum.at(most, components, rises)
    return (np.log1p(most) / most if is_binary else 1 / (1 + most))[components]
