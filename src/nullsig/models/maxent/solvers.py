"""Newton's method and the paper's gradient descent, from margins to multipliers."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig.data.cells import Kind
from nullsig.models.maxent.domains import DOMAINS
from nullsig.models.maxent.double_double import DoubleDouble, midpoint
from nullsig.models.maxent.dual import Dual, Hessian, Point, Step
from nullsig.models.maxent.forced_binary import binary_tiers
from nullsig.models.maxent.forced_weighted import find_star_centre, weighted_tiers
from nullsig.models.maxent.margins import WORST_ROUNDING, Groups, Margins, binned_margins
from nullsig.models.maxent.sums import OutOfRangeError
from nullsig.models.maxent.tiers import Lines, TierSplit


def newton_start(dual: Dual, line_means: NDArray, overall_mean: NDArray) -> NDArray:
    domain = dual.domain
    if domain.ceiling > 0:
        # Each line as if the other side were uniform.
        return domain.parameter(line_means) - domain.parameter(overall_mean) / 2
    # Each line as if it met its like, which keeps every t below 0. Sparse cells grow as the
    # product of their lines, and dense ones as the smaller of them.
    power = np.exp(-overall_mean) if np.isfinite(domain.odds_scale) else 0
    return domain.parameter(line_means * (line_means / overall_mean) ** power) / 2


def newton_step(dual: Dual, point: Point) -> Step:
    hessian = Hessian(dual, point)
    # A rough solve serves far from the optimum, and none need reach below the margins' rounding.
    accuracy = min(max(point.error, 1e-13 / point.error), 0.01)
    lines = hessian.solve(-dual.balanced(point.excess), accuracy)
    if not dual.rest:
        return Step(lines)
    coupling = dual.rest_sums(hessian.variances)
    response, pull = hessian.solve(-coupling, accuracy), dual.tier.sizes * coupling
    rest = -(point.rest_excess + pull @ lines) / (dual.tier.total(coupling) + pull @ response)
    return Step(lines + rest * response, rest)


def gradient_start(dual: Dual, line_means: NDArray, overall_mean: NDArray) -> NDArray:
    """All 0, as in the paper. For weights that is out of range, so all cells start at the mean."""
    start = 0.0 if dual.domain.ceiling > 0 else dual.domain.parameter(overall_mean) / 2
    return np.full(len(line_means), start)


def gradient_step(dual: Dual, point: Point) -> Step:
    """The paper gives no step length. This one minimises the dual's quadratic model."""
    hessian = Hessian(dual, point)
    direction = -point.excess / hessian.diagonal
    curvature = (dual.tier.sizes * direction) @ hessian.times(direction)
    length = -dual.slope(point, Step(direction)) / curvature if curvature > 0 else 1
    return Step(length * direction)


TOLERANCE = 1e-9
MAX_HALVINGS = 100
LONGEST_STEP = 10.0


class Solver(NamedTuple):
    start: Callable[[Dual, NDArray, NDArray], NDArray]
    """Multipliers, from the mean that each line's cells must have and that of all cells."""
    step: Callable[[Dual, Point], Step]
    goal: float
    max_iterations: int
    starts_binned: bool = False
    """Whether a fit of binned margins may replace `start`."""


SOLVERS = {
    # Newton's margin below the tolerance is about one more step, and steadies the smallest means.
    "newton": Solver(newton_start, newton_step, TOLERANCE / 100, 200, starts_binned=True),
    "gradient": Solver(gradient_start, gradient_step, 0.9 * TOLERANCE, 10_000),
}


class Iteration(NamedTuple):
    objective: float
    squared_gradient: float
    error: float


def minimise(
    dual: Dual, n_cells: NDArray, solver: Solver, start: DoubleDouble | None = None
) -> tuple[DoubleDouble, list[Iteration]]:
    """Iterate until the margins hold or nothing helps. The caller judges the final error."""
    if start is None:
        overall_mean = np.divide(dual.tier.total(dual.targets), dual.tier.total(n_cells))
        start = solver.start(dual, dual.targets / n_cells, overall_mean).astype(np.complex128)
    point = dual.at(start)
    trace = [_record(dual, point)]
    while point.error > solver.goal and len(trace) <= solver.max_iterations:
        better = _search_line(dual, point, solver.step(dual, point))
        if better is None or point.error <= min(better.error, TOLERANCE / 2):
            break
        point = better
        trace.append(_record(dual, point))
    return point.multipliers, trace


def _record(dual: Dual, point: Point) -> Iteration:
    return Iteration(point.objective, dual.tier.sizes @ point.excess**2, point.error)


def _search_line(dual: Dual, point: Point, step: Step) -> Point | None:
    rows, columns = step.lines[dual.tier.rows], step.lines[dual.tier.columns]
    longest = max(rows.max() + columns.max(), -rows.min() - columns.min()) + abs(step.rest)
    # Nearly nested margins need multipliers in the thousands, so the limit grows with them.
    limit = max(LONGEST_STEP * dual.domain.odds_scale, np.ptp(point.multipliers.real))
    scale = 1 / max(longest / limit, 1)
    for halvings in range(MAX_HALVINGS):
        try:
            trial = dual.moved(point, step, scale / 2**halvings)
        except OutOfRangeError:
            continue
        gain = point.objective - trial.objective
        # The objective can change by less than its rounding. Then the margins judge, or the
        # slope: a convex function that is still falling has fallen.
        if gain > point.rounding or (
            gain > -point.rounding and (trial.error < point.error or dual.slope(trial, step) < 0)
        ):
            return trial
    return None


MANY_GROUPS = 20_000


def solve(margins: Margins, solver: Solver) -> tuple[Lines, Lines, NDArray]:
    """Return the rows, the columns and the trace."""
    kind = margins.kind
    centre = find_star_centre(margins) if kind.weighted else None
    tiers = weighted_tiers(margins, centre) if kind.weighted else binary_tiers(margins)
    rows, columns = map(_unfitted, (margins.rows, margins.columns), tiers)
    split = TierSplit(rows, columns, kind)
    targets = np.append(rows.sums, columns.sums) - split.ones
    # Binning could change the tiers of binary cells or of a star.
    binned = solver.starts_binned and kind.weighted and not centre
    rough = _binned_fit(margins) if binned else None
    multipliers, traces = np.zeros(len(targets), np.complex128), []
    for tier in split.tiers:
        dual = Dual(DOMAINS[kind.domain], tier, targets[tier.places], centre)
        start = None if rough is None else rough[tier.places]
        multipliers[tier.places], trace = minimise(dual, split.free[tier.places], solver, start)
        traces.append(trace)
    sides = np.split(multipliers, [split.n_rows])
    rows.multipliers[:], columns.multipliers[:] = (
        [midpoint(*sides)] * 2 if kind.undirected else sides
    )
    return rows, columns, _join_traces(traces, kind)


def _binned_fit(margins: Margins) -> DoubleDouble | None:
    """A start that leaves few steps at full size, where binning makes the problem much smaller."""
    n_groups = len(margins.rows.sums) + len(margins.columns.sums)
    if n_groups < MANY_GROUPS:
        return None
    row_bins, column_bins = binned_margins(margins.rows, margins.columns, margins.kind)
    if len(row_bins.sums) + len(column_bins.sums) > n_groups / 4:
        return None
    binned = Margins(row_bins, column_bins, margins.kind, WORST_ROUNDING)
    rows, columns, _ = solve(binned, SOLVERS["newton"])
    return np.append(rows.multipliers[rows.group], columns.multipliers[columns.group])


def _unfitted(groups: Groups, tiers: NDArray) -> Lines:
    multipliers = np.zeros(len(tiers), np.complex128)
    return Lines(groups.of_line, groups.sizes, groups.sums, multipliers, tiers)


def _join_traces(traces: list[list[Iteration]], kind: Kind) -> NDArray:
    """Treat the tiers as solved in step: one that has converged keeps its last values."""
    joined = np.zeros((max(map(len, traces), default=1), len(Iteration._fields)))
    for trace in traces:
        padded = np.array(trace + trace[-1:] * (len(joined) - len(trace)))
        # An undirected network is solved with each edge and each node on both sides.
        joined[:, :2] += padded[:, :2] / (1 + kind.undirected)
        joined[:, 2] = np.maximum(joined[:, 2], padded[:, 2])
    return joined
