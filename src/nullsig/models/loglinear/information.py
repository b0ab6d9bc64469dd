"""Standard errors of a log-linear fit, from its Fisher information.

The inverse information is the sum of the components' less the sum of the separators' (Lauritzen,
1996), so no full table is needed.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from nullsig.errors import BudgetError
from nullsig.models.loglinear.factors import Factor
from nullsig.models.loglinear.records import Records, Term, first_columns, n_cells
from nullsig.models.loglinear.structure import Component, interactions

Z_95 = NormalDist().inv_cdf(0.975)
MOST_PARAMETERS = 5000
SINGULAR = 1e-10
ByTerm = dict[Term, NDArray[np.float64]]


class Design:
    """The regression of a component that has no closed form, on its cells with a positive fit."""

    def __init__(self, component: Component, factor: Factor, sizes: Sequence[int]) -> None:
        from scipy import sparse

        self.factor, self.terms = factor, interactions(component.terms, sizes)
        free = tuple(size - 1 for size in sizes)
        self.starts = np.cumsum([0, *(n_cells(free, term) for term in self.terms)])
        levels = np.zeros((len(sizes), len(factor.counts)), np.int64)
        levels[list(factor.variables)] = factor.levels
        blocks = []
        for term in self.terms:
            rows = np.flatnonzero(levels[list(term)].all(axis=0))
            own = Records(levels[list(term)][:, rows] - 1, tuple(free[v] for v in term))
            places, shape = (rows, own.keys(own.variables)), (levels.shape[1], n_cells(free, term))
            blocks.append(sparse.csc_array((np.ones(len(rows)), places), shape))
        self.matrix = sparse.hstack(blocks, format="csr")

    @cached_property
    def _inverse(self) -> tuple[NDArray, NDArray[np.bool_]]:
        """The pseudo-inverse of the information, and which parameters the cells determine."""
        if self.starts[-1] > MOST_PARAMETERS:
            raise BudgetError(
                f"Standard errors take up to {MOST_PARAMETERS:,} u-terms without a closed form."
            )
        # The rank is judged without the weights, of which some may be tiny.
        values, vectors = np.linalg.eigh((self.matrix.T @ self.matrix).toarray())
        is_null = values < SINGULAR * values[-1]
        null_projection = vectors[:, is_null] @ vectors[:, is_null].T
        information = (self.matrix.T @ (self.matrix * self.factor.counts[:, None])).toarray()
        inverse = np.linalg.inv(information + null_projection) - null_projection
        return inverse, null_projection.diagonal() < SINGULAR

    def by_term(self, values: NDArray) -> ByTerm:
        estimable = np.where(self._inverse[1], values, np.nan)
        return dict(zip(self.terms, np.split(estimable, self.starts[1:-1]), strict=True))

    def variances(self) -> ByTerm:
        if self.starts[-1] > MOST_PARAMETERS:
            unknown = np.split(np.full(self.starts[-1], np.nan), self.starts[1:-1])
            return dict(zip(self.terms, unknown, strict=True))
        return self.by_term(self._inverse[0].diagonal())

    def solve(self, per_cell: NDArray) -> NDArray:
        return self._inverse[0] @ (self.matrix.T @ per_cell)


class Information:
    def __init__(
        self, components: Sequence[Component], factors: Sequence[Factor], sizes: Sequence[int]
    ) -> None:
        self.components, self.factors, self.sizes = components, factors, sizes
        self.designs = {
            place: Design(component, factors[place], sizes)
            for place, component in enumerate(components)
            if not component.saturated
        }

    def u_terms(self) -> ByTerm:
        """Of a model of one component. Unlike contrasts of cells, this passes structural zeros."""
        design, (factor,) = self.designs[0], self.factors
        return design.by_term(design.solve(factor.counts * np.log(factor.shares)))

    def u_variances(self) -> ByTerm:
        """In the order of the u-terms. That of a term which is not estimable is not finite."""
        total: ByTerm = defaultdict(lambda: np.zeros(1))
        with np.errstate(divide="ignore", invalid="ignore"):
            for place, component in enumerate(self.components):
                factor, design = self.factors[place], self.designs.get(place)
                own = (
                    design.variances().items()
                    if design
                    else self._saturated(factor, factor.variables)
                )
                for term, variances in own:
                    total[term] = total[term] + variances
                for term, variances in self._saturated(factor, component.separator):
                    total[term] = total[term] - variances
        return {term: np.maximum(variances, 0) for term, variances in total.items()}

    def _saturated(self, factor: Factor, variables: Term) -> Iterator[tuple[Term, NDArray]]:
        """A u-term is a contrast of log counts, and a log count's variance is 1 / count."""
        axes = [variable for variable in variables if self.sizes[variable] > 1]
        rows = Records(factor.levels, tuple(self.sizes[v] for v in factor.variables))
        keys = rows.keys(map(factor.variables.index, axes))
        counts = np.bincount(keys, factor.counts, n_cells(self.sizes, axes))
        reciprocals = 1 / counts.reshape([self.sizes[variable] for variable in axes])
        for term in interactions([variables], self.sizes):
            sums = np.asarray(reciprocals[tuple(slice(None) if v in term else 0 for v in axes)])
            for axis in range(len(term)):
                sums = np.delete(sums, 0, axis) + sums.take([0], axis)
            yield term, sums.ravel()

    def log_ratio_variance(self, corners: NDArray) -> float:
        """By the delta method. `corners` has the one-hot columns of the cells 00, 01, 10, 11."""
        given = list(map(self._given, corners))
        variance = 0.0
        for place, factor in enumerate(self.factors):
            p00, p01, p10, p11 = (each[place] for each in given)
            slopes, design = p00 - p01 - p10 + p11, self.designs.get(place)
            variance += slopes @ (
                design.matrix @ design.solve(slopes) if design else slopes / factor.counts
            )
            by_stratum = np.bincount(factor.strata, slopes)
            variance -= by_stratum @ (by_stratum / np.bincount(factor.strata, factor.counts))
        return max(float(variance), 0.0)

    def _given(self, columns: NDArray) -> list[NDArray]:
        """The probability of each factor's rows, given that a record has these columns."""
        starts = first_columns(self.sizes)
        asked = np.searchsorted(starts, columns, side="right") - 1
        level_of = dict(zip(asked.tolist(), (columns - starts[asked]).tolist(), strict=True))
        weights = [factor.shares.copy() for factor in self.factors]
        for factor, own in zip(self.factors[::-1], weights[::-1], strict=True):
            for variable, levels in zip(factor.variables, factor.levels, strict=True):
                own *= variable not in level_of or levels == level_of[variable]
            totals = np.bincount(factor.strata, own)
            np.divide(own, totals[factor.strata], out=own, where=own > 0)
            if factor.parent >= 0:
                weights[factor.parent] *= totals[factor.link]
        for factor, own in zip(self.factors, weights, strict=True):
            if factor.parent >= 0:
                own *= np.bincount(factor.link, weights[factor.parent])[factor.strata]
        return weights
