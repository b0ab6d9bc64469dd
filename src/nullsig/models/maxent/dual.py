"""The function that a fit minimises on one tier, and its second derivative."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig.models.maxent.domains import Domain
from nullsig.models.maxent.double_double import DoubleDouble, rounded_sum, shifted
from nullsig.models.maxent.forced_weighted import StarCentre
from nullsig.models.maxent.sums import CellValues, Parameters, the_mean
from nullsig.models.maxent.tiers import Tier


class Point(NamedTuple):
    """The dual at one choice of multipliers."""

    multipliers: DoubleDouble
    parameters: Parameters
    excess: NDArray
    """A single line's expected sum, less its target."""
    rest_excess: float
    """The same for all the cells outside a centre's lines."""
    objective: float
    rounding: float
    """A change in the objective that is too small to trust."""
    error: float
    """The largest relative excess."""


class Step(NamedTuple):
    lines: NDArray
    rest: float = 0.0
    """A further change in t for the cells outside a centre's lines."""


class Dual:
    """`Σ log Z(λ_row + λ_column) - Σ λ · target`, which is convex.

    A network that is nearly a star has a direction that is nearly flat: the centre up and all
    other nodes down. It moves only the cells outside the centre's lines, which are lost in the
    rounding of the margins. So their total is tracked as a constraint of its own.
    """

    def __init__(
        self, domain: Domain, tier: Tier, targets: NDArray, centre: StarCentre | None
    ) -> None:
        self.domain, self.tier, self.targets = domain, tier, targets
        self.rest, self.outside = centre.rest if centre else 0.0, np.ones(len(targets))
        if centre and centre.rest:
            own = tier.places[tier.own_rows] == centre.group
            self.outside[tier.own_rows[own]] = self.outside[tier.own_columns[own]] = 0
        else:
            self.targets = self.balanced(targets)

    def balanced(self, line_sums: NDArray) -> NDArray:
        """Make the rows' total equal the columns', at the same relative cost to every line."""
        signs, sizes = self.tier.signs, self.tier.sizes
        gap = (signs * sizes * line_sums).sum() / (sizes @ self.targets)
        return line_sums - gap * signs * self.targets

    def at(self, multipliers: DoubleDouble) -> Point:
        parameters = Parameters(self.domain, self.tier, multipliers)
        means = parameters.apply(the_mean)
        excess = means.line_sums() - self.targets
        error, rest_excess = np.abs(excess / self.targets).max(), 0.0
        if self.rest:
            rest_excess = self.tier.total(self.rest_sums(means)) - self.rest
            error = max(error, abs(rest_excess / self.rest))
        log_partition = self.tier.total(parameters.apply(self.domain.log_partition).line_sums())
        terms = self.tier.sizes * self.targets * multipliers.real
        objective = log_partition - terms.sum()
        rounding = 1e-12 * (abs(log_partition) + np.abs(terms).sum())
        return Point(multipliers, parameters, excess, rest_excess, objective, rounding, error)

    def moved(self, point: Point, step: Step, scale: float) -> Point:
        change = scale * step.lines
        if np.isfinite(self.domain.ceiling):
            change = self._bent(point.multipliers, change)
        multipliers = shifted(point.multipliers, change)
        if step.rest:
            multipliers = shifted(multipliers, scale * step.rest * (self.outside - 0.5))
        return self.at(multipliers)

    def slope(self, point: Point, step: Step) -> float:
        return (self.tier.sizes * point.excess) @ step.lines + point.rest_excess * step.rest

    def rest_sums(self, values: CellValues) -> NDArray:
        """Line sums over the cells outside the centre's lines."""
        return values.line_sums(self.outside) * self.outside

    def _bent(self, multipliers: DoubleDouble, change: NDArray) -> NDArray:
        """Slow each line that nears the ceiling, or it would shorten the step of all the others."""
        partners = self._partners(multipliers)
        highest, rise = rounded_sum(multipliers, multipliers[partners]), change + change[partners]
        # A partner answers for half of its own highest cell, and the line for what is left.
        room, rise = highest[partners] / 2 - highest, np.maximum(rise - rise[partners] / 2, 0)
        return change - rise * (rise / (room + rise))

    def _partners(self, multipliers: DoubleDouble) -> NDArray:
        """The line that crosses each line at its highest cell."""
        tier, partners = self.tier, np.empty(len(multipliers), np.intp)
        rows, columns = (tier.rows, tier.own_rows), (tier.columns, tier.own_columns)
        for (side, own), (crossing, own_crossing) in ((rows, columns), (columns, rows)):
            others, first = multipliers[crossing].copy(), crossing.start or 0
            partners[side] = top = first + others.argmax()
            if tier.sizes[top] + tier.surplus == 0:
                others[top - first] = -np.inf
                partners[own[own_crossing == top]] = first + others.argmax()
        return partners


# A constant can move from the rows to the columns of any connected part, and change no cell.
RIDGE = 1e-13
MAX_CONJUGATE_STEPS = 200


class Side(NamedTuple):
    sizes: NDArray
    wanted: NDArray
    pins: NDArray
    """What is added to the diagonal."""


class Hessian:
    """Each row of the matrix is that of a single line, as each entry of `Point.excess` is."""

    def __init__(self, dual: Dual, point: Point) -> None:
        self.dual, self.tier = dual, dual.tier
        self.variances = point.parameters.apply(dual.domain.variance)
        self.diagonal = self.variances.line_sums()

    def times(self, vector: NDArray) -> NDArray:
        return self.diagonal * vector + self.variances.line_sums(vector)

    def solve(self, wanted: NDArray, accuracy: float) -> NDArray:
        """The step that changes each line's sum by `wanted`, with a centre's lines pinned."""
        pins = self.diagonal * (RIDGE + (1 - self.dual.outside))
        if not self.variances.at.exact:
            return self._iterate(wanted, pins, accuracy)
        tier, step = self.tier, np.empty(len(wanted))
        rows, columns, blocks = tier.rows, tier.columns, self.variances.blocks
        short, long = rows, columns
        if len(blocks) > len(blocks.T):
            short, long, blocks = columns, rows, blocks.T
        sides = (Side(tier.sizes[side], wanted[side], pins[side]) for side in (short, long))
        step[short], step[long] = _eliminate(blocks, *sides)
        if tier.symmetric:
            step[rows] = step[columns] = (step[rows] + step[columns]) / 2
        return step

    def _iterate(self, wanted: NDArray, pins: NDArray, accuracy: float) -> NDArray:
        """Conjugate gradients. Off its diagonal the matrix has a low rank, so few steps do."""
        sizes, targets, scales = self.tier.sizes, self.dual.targets, 1 / (self.diagonal + pins)
        goal = accuracy * np.abs(wanted / targets).max()
        step, direction, left = np.zeros(len(wanted)), np.zeros(len(wanted)), wanted.copy()
        last_norm = np.inf
        for _ in range(MAX_CONJUGATE_STEPS):
            scaled = left * scales
            norm = (sizes * left) @ scaled
            direction = scaled + norm / last_norm * direction
            change = self.times(direction) + pins * direction
            curvature = (sizes * direction) @ change
            if not curvature > 0:
                break
            step += norm / curvature * direction
            left -= norm / curvature * change
            if np.abs(left / targets).max() <= goal:
                break
            last_norm = norm
        return step


def _eliminate(blocks: NDArray, short: Side, long: Side) -> tuple[NDArray, NDArray]:
    """Solve through the Schur complement on the shorter side."""
    long_diagonal = short.sizes @ blocks + long.pins
    shares = blocks * (long.sizes / long_diagonal)
    # The complement is a graph Laplacian. Summing its diagonal avoids a cancelling subtraction.
    laplacian = (shares @ blocks.T) * -short.sizes * short.sizes[:, None]
    np.fill_diagonal(laplacian, 0)
    diagonal = short.sizes * (short.pins + shares @ long.pins) - laplacian.sum(axis=1)
    np.fill_diagonal(laplacian, diagonal)
    # On a unit diagonal, pivoting cannot mix a heavy line's rounding into a light one.
    scales = 1 / np.sqrt(diagonal)
    reduced = scales * short.sizes * (short.wanted - shares @ long.wanted)
    short_step = scales * np.linalg.solve(laplacian * scales * scales[:, None], reduced)
    return short_step, (long.wanted - (short.sizes * short_step) @ blocks) / long_diagonal
