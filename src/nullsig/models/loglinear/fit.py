"""Maximum likelihood, one component at a time, by proportional fitting where needed."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig.errors import BudgetError, FitError
from nullsig.models.loglinear.formula import write_formula
from nullsig.models.loglinear.margins import DenseMargins, Targets
from nullsig.models.loglinear.records import Records, Term, n_cells
from nullsig.models.loglinear.structure import Component, count_parameters, decompose

TOLERANCE = 1e-8
"""In counts, on every cell of every margin."""
ROUNDING = 1e-12
"""The share of the total that sums of floats can miss by."""
ROUND = 50
"""Sweeps between looks at the pace."""
BRISK, STALLED = 5.0, 1.25
"""Factors by which a round cuts the miss."""
MOST_NEWTON_MARGIN_CELLS = 5000
MOST_NEWTON_ENTRIES = 30_000_000


def fit_dense(
    margin: DenseMargins, counts: NDArray, impossible: NDArray | None = None
) -> tuple[NDArray[np.float64], int]:
    """The maximum-likelihood counts, and the sweeps and Newton steps that they took."""
    total = counts.sum()
    targets, tolerance = dict(margin.sums(counts)), max(TOLERANCE, ROUNDING * total)
    fitted = np.full(len(counts), total / len(counts))
    if impossible is not None:
        fitted[impossible.ravel()] = 0
    iterations, done = _scale(margin, fitted, targets, tolerance, BRISK)
    if not done:
        if _suits_newton(margin, fitted, targets):
            # SciPy's solvers are slow to import, and most fits never get here.
            from nullsig.models.loglinear.newton import finish_fit

            iterations += finish_fit(margin, counts, fitted, tolerance)
        sweeps, done = _scale(margin, fitted, targets, tolerance, STALLED)
        iterations += sweeps
    if not done:
        raise FitError(
            f"after {iterations:,} iterations a margin is still off by "
            f"{margin.error(fitted, targets):.2g} records"
        )
    return fitted, iterations


def _scale(
    margin: DenseMargins, fitted: NDArray, targets: Targets, tolerance: float, least_pace: float
) -> tuple[int, bool]:
    """Sweep until the margins are met, or a round gains less than `least_pace`."""
    sweeps, earlier = 0, np.inf
    while True:
        miss, sweeps = margin.sweep(fitted, targets), sweeps + 1
        if miss <= tolerance and margin.error(fitted, targets) <= tolerance:
            return sweeps, True
        if sweeps % ROUND == 0:
            if not miss * least_pace < earlier:
                return sweeps, False
            earlier = miss


def _suits_newton(margin: DenseMargins, fitted: NDArray, targets: Targets) -> bool:
    return (
        sum(map(np.count_nonzero, targets.values())) <= MOST_NEWTON_MARGIN_CELLS
        and int(np.count_nonzero(fitted)) * len(margin.terms) <= MOST_NEWTON_ENTRIES
    )


MOST_DENSE_CELLS = 5_000_000
MOST_WORK = 80_000_000
FORMULA_SHOWN = 120


class Fit(NamedTuple):
    sum_n_log_fitted: float
    dense: dict[int, NDArray[np.float64]]
    """The fitted marginal table of each component that has no closed form."""
    iterations: int

    def deviance(self, table: Records) -> float:
        """Of the fitted table, or of any other with the same margins."""
        return max(0.0, 2 * (table.sum_n_log_n(table.variables) - self.sum_n_log_fitted))


class Fitter:
    """Fits one model to any records.

    A cell's fitted count is the product of its components' over the product of its separators'.
    """

    def __init__(
        self,
        terms: Sequence[Term],
        names: Sequence[str],
        sizes: Sequence[int],
        impossible: NDArray | None = None,
    ) -> None:
        self.formula, self.sizes, self.impossible = write_formula(terms, names), sizes, impossible
        self.components = self.parts = decompose(terms)
        self.is_decomposable = all(part.saturated for part in self.parts)
        if impossible is not None:  # structural zeros tie all the variables together
            self.components = [Component(tuple(range(len(sizes))), tuple(terms), (), -1)]
        self.margins = {
            place: DenseMargins(component.terms, sizes)
            for place, component in enumerate(self.components)
            if not component.saturated
        }
        for margin in self.margins.values():
            if margin.n_cells > MOST_DENSE_CELLS or margin.work > MOST_WORK:
                fewer = "" if margin.n_cells > MOST_DENSE_CELLS else ", or fewer with so many terms"
                raise BudgetError(
                    f"The model {self._short_formula} is not decomposable, and fitting it needs a "
                    f"table of {margin.n_cells:,} cells over {len(margin.variables)} variables. "
                    f"The limit is {MOST_DENSE_CELLS:,}{fewer}. Use fewer variables or levels, or "
                    "a decomposable model, such as selection finds."
                )

    @cached_property
    def n_parameters(self) -> int:
        """With structural zeros, those that the possible cells tell apart."""
        if self.impossible is None:
            return count_parameters(self.components, self.sizes)
        cells = np.flatnonzero(~self.impossible)
        if not self.margins:
            return len(cells) - 1
        if (
            sum(n_cells(self.sizes, term) for term in self.margins[0].terms)
            > MOST_NEWTON_MARGIN_CELLS
        ):
            raise BudgetError(
                f"With structural zeros, a model's terms may have {MOST_NEWTON_MARGIN_CELLS:,} "
                f"cells in all, and those of {self._short_formula} have more."
            )
        from nullsig.models.loglinear.newton import rank

        return rank(self.margins[0], cells) - 1

    def fit(self, table: Records) -> Fit:
        parts, dense, iterations = [], {}, 0
        for place, component in enumerate(self.components):
            if component.saturated:
                parts.append(table.sum_n_log_n(component.variables))
            else:
                counts = table.dense(component.variables)
                dense[place], taken = self._fit_dense(place, counts)
                iterations = max(iterations, taken)
                occupied = np.flatnonzero(counts)
                parts.append(float(np.sum(counts[occupied] * np.log(dense[place][occupied]))))
            if place:
                parts.append(-table.sum_n_log_n(component.separator))
        return Fit(math.fsum(parts), dense, iterations)

    def _fit_dense(self, place: int, counts: NDArray) -> tuple[NDArray[np.float64], int]:
        try:
            return fit_dense(self.margins[place], counts, self.impossible)
        except FitError as error:
            raise FitError(
                f"The model {self._short_formula} did not converge: {error}. Merge rare levels, "
                "drop terms, or use a decomposable model."
            ) from None

    @property
    def _short_formula(self) -> str:
        if len(self.formula) <= FORMULA_SHOWN:
            return self.formula
        return self.formula[:FORMULA_SHOWN].rsplit(" + ", 1)[0] + " + ..."
