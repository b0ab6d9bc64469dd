"""What the fit of a log-linear model says: its numbers, its cells and its graph."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import product
from numbers import Integral
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig.data.frequencies import Variable
from nullsig.errors import BudgetError, ConfigError, FitError
from nullsig.models.loglinear import listing
from nullsig.models.loglinear.factors import Factor, build_factors
from nullsig.models.loglinear.fit import Fitter
from nullsig.models.loglinear.formula import Names, find_name, find_statement, write_formula
from nullsig.models.loglinear.information import Z_95, Information
from nullsig.models.loglinear.probabilities import Tree, flatten, probabilities
from nullsig.models.loglinear.records import Records, Term, first_columns, n_cells
from nullsig.models.loglinear.structure import (
    graph_of,
    is_graphical,
    penalty,
    reachable,
)
from nullsig.models.loglinear.u_terms import expand

if TYPE_CHECKING:
    import networkx
    import pandas

    from nullsig.mining.itemsets import Itemsets

MOST_LISTED_CELLS = 5_000_000
MOST_LISTED_U_TERMS = 200_000


class RatioInterval(NamedTuple):
    estimate: float
    se: float
    """Of its logarithm."""
    low: float
    high: float


class FittedModel:
    """A hierarchical log-linear model with its maximum-likelihood fit to some records.

    `deviance` is twice the log-likelihood ratio to the saturated model, and `df` the number of
    possible cells less 1, less `n_parameters`, whatever cells are empty. `aic` is the deviance
    plus 2 for each parameter, and `bic` plus log(records) for each.
    """

    def __init__(
        self,
        table: Records,
        variables: Sequence[Variable],
        terms: Sequence[Term],
        impossible: NDArray | None = None,
        *,
        selected: bool = False,
    ) -> None:
        self._table, self._terms, self.neighbours = table, terms, graph_of(terms)
        self.variables, self.selected = variables, selected
        self._names = [variable.name for variable in variables]
        self._fitter = Fitter(terms, self._names, table.sizes, impossible)
        self._impossible = np.zeros(0, bool) if impossible is None else impossible.ravel()
        self._fit = self._fitter.fit(table)
        self.formula, self.iterations = self._fitter.formula, self._fit.iterations
        self.exact = self._fitter.is_decomposable
        self.n_records, self.n_cells = table.n_records, n_cells(table.sizes, table.variables)
        self.n_parameters = self._fitter.n_parameters
        self.n_impossible = int(self._impossible.sum())
        self.df = self.n_cells - self.n_impossible - 1 - self.n_parameters
        self.deviance = self._fit.deviance(table)
        self.aic = self.deviance + penalty("aic", self.n_parameters, self.n_records)
        self.bic = self.deviance + penalty("bic", self.n_parameters, self.n_records)

    def __repr__(self) -> str:
        numbers = f"deviance={self.deviance:.4f}, df={self.df}"
        return f"{type(self).__name__}({self.formula!r}, {numbers})"

    @cached_property
    def model_class(self) -> str:
        """The narrowest of saturated, independence, decomposable, graphical and hierarchical."""
        if len(self._terms) == 1:
            return "saturated"
        if self.exact:
            return "decomposable" if self.edges else "independence"
        return "graphical" if is_graphical(self._terms) else "hierarchical"

    @cached_property
    def pearson(self) -> float:
        return listing.pearson(self._occupied) if self.df else 0.0

    @cached_property
    def p_asymptotic(self) -> float | None:
        """The chi-squared tail of the deviance, if every fitted count is at least 1 and four in
        five are at least 5 (Cochran's rule). None otherwise, and for a selected model."""
        if self.selected or not self.df or self.n_cells - self.n_impossible > self.n_records:
            return None
        fitted = listing.full_table(self._factors, self._table, self.n_cells).round(9)
        fitted = np.delete(fitted, np.flatnonzero(self._impossible))
        if fitted.min() < 1 or 5 * np.count_nonzero(fitted < 5) > len(fitted):
            return None
        from scipy.special import chdtrc

        return float(chdtrc(self.df, self.deviance))

    @property
    def fitted(self) -> "pandas.DataFrame":
        """The `observed` and `fitted` count of every cell, indexed by the variables' levels."""
        if self.n_cells > MOST_LISTED_CELLS:
            raise BudgetError(
                f"The table has {self.n_cells:,} cells, and at most {MOST_LISTED_CELLS:,} can be "
                "listed. Use residuals(n) for those that fit worst."
            )
        import pandas

        index = pandas.MultiIndex.from_product(
            [variable.levels for variable in self.variables], names=self._names
        )
        fitted = listing.full_table(self._factors, self._table, self.n_cells)
        observed = self._table.dense(self._table.variables)
        return pandas.DataFrame({"observed": observed, "fitted": fitted}, index)

    def residuals(self, n: int = 10) -> "pandas.DataFrame":
        """The n cells, empty ones too, with the largest deviance residuals of either sign."""
        import pandas

        check_count("n", n)
        cells = listing.largest_residuals(self._factors, self._table, self._occupied, n)
        return pandas.DataFrame(
            {
                "cell": [self._cell(self._table.variables, cell) for cell in cells.levels.T],
                "observed": cells.observed,
                "fitted": cells.fitted,
                "residual": cells.residuals,
            }
        )

    @property
    def u_terms(self) -> "pandas.DataFrame":
        """log P(x) is the sum of `u` over the rows whose `cell` is part of x.

        Terms with a first level are 0 and not listed. Where fitted zeros send a term to infinity
        it is inf or -inf, and where they leave it undetermined it is `pandas.NA`. Only an
        `estimable` term has a standard error `se`, and a 95% interval from `low` to `high`.
        """
        if self.n_parameters > MOST_LISTED_U_TERMS:
            raise BudgetError(
                f"The model has {self.n_parameters:,} u-terms, and at most "
                f"{MOST_LISTED_U_TERMS:,} can be listed."
            )
        import pandas

        sizes = self._table.sizes
        terms = expand(self._fitter.components, self._factors, sizes)
        variances = self._information.u_variances()
        if self.n_impossible and self._fit.dense:
            terms = self._information.u_terms()
        rows = [
            (write_formula([term], self._names) or "constant", self._cell(term, levels))
            for term in terms
            for levels in product(*(range(1, sizes[variable]) for variable in term))
        ]
        values = np.concatenate(list(terms.values()))
        se = np.sqrt(np.concatenate([variances[term] for term in terms]))
        se[~(np.isfinite(values) & np.isfinite(se))] = np.nan
        numbers = {"u": values, "se": se, "low": values - Z_95 * se, "high": values + Z_95 * se}
        return pandas.DataFrame(rows, columns=["term", "cell"]).assign(
            **{
                key: pandas.arrays.FloatingArray(each, np.isnan(each))
                for key, each in numbers.items()
            },
            estimable=np.isfinite(se),
        )

    def cross_product_ratio(
        self,
        a: str,
        b: str,
        given: Mapping[str, str] | None = None,
        *,
        levels: tuple[str, str] | None = None,
    ) -> float | None:
        """p(1,1) p(0,0) / (p(0,1) p(1,0)) in the fit, summed over the variables not named.

        0 is the first level. 1 is the other, or for larger variables the one in `levels`. Fitted
        zeros can make the ratio 0 or inf, or None for 0 / 0.
        """
        items = self._corners(a, b, given, levels)
        p00, p01, p10, p11 = probabilities(self._tree, np.arange(5) * items.shape[1], items.ravel())
        if p01 and p10:
            return float(p11 / p01 * (p00 / p10))
        return np.inf if p00 and p11 else None

    def cross_product_interval(
        self,
        a: str,
        b: str,
        given: Mapping[str, str] | None = None,
        *,
        levels: tuple[str, str] | None = None,
    ) -> RatioInterval:
        """`cross_product_ratio`, with the standard error of its logarithm and a 95% interval."""
        estimate = self.cross_product_ratio(a, b, given, levels=levels)
        if not estimate or estimate == np.inf:
            raise FitError(
                f"The data cannot estimate the ratio of {a} and {b}: one of its four cells is "
                "fitted as 0. Merge rare levels, or drop terms."
            )
        se = math.sqrt(self._information.log_ratio_variance(self._corners(a, b, given, levels)))
        reach = float(np.exp(Z_95 * se))
        return RatioInterval(estimate, se, estimate / reach, estimate * reach)

    def _corners(
        self, a: str, b: str, given: Mapping[str, str] | None, levels: tuple[str, str] | None
    ) -> NDArray:
        """The one-hot columns of the cells 00, 01, 10 and 11."""
        given = {} if given is None else given
        if not isinstance(given, Mapping):
            raise ConfigError(f"`given` must map each variable to a level, not be {given!r}.")
        (first,), (second,), _ = find_statement([a], [b], list(given), self._names)
        if levels is None:
            levels = self._second_level(first), self._second_level(second)
        held = [self._column(name, level) for name, level in given.items()]
        starts = first_columns(self._table.sizes)
        corners = product(
            (starts[first], self._column(a, levels[0])),
            (starts[second], self._column(b, levels[1])),
        )
        return np.array([[*corner, *held] for corner in corners])

    def itemset_probabilities(self, itemsets: "Itemsets") -> NDArray[np.float64]:
        """The fitted probability that a record has all of each itemset's one-hot columns."""
        items, n_columns = itemsets.items, sum(self._table.sizes)
        if len(items) and not 0 <= items.min() <= items.max() < n_columns:
            raise ConfigError(f"Items must be column numbers from 0 to {n_columns - 1}.")
        return probabilities(self._tree, itemsets.indptr, items)

    @property
    def edges(self) -> list[tuple[str, str]]:
        """The pairs of variables that share a term."""
        names = self._names
        return [
            (names[a], names[b])
            for a in self.neighbours
            for b in sorted(self.neighbours[a])
            if a < b
        ]

    @property
    def graph(self) -> "networkx.Graph":
        """The conditional independence graph."""
        import networkx

        graph = networkx.empty_graph(self._names)
        graph.add_edges_from(self.edges)
        return graph

    def separated(self, a: Names, b: Names, given: Names = ()) -> bool:
        """Whether every path from a to b meets `given`, so that the model has them independent."""
        first, second, held = find_statement(a, b, given, self._names)
        return reachable(self.neighbours, first, held).isdisjoint(second)

    def boundary(self, variable: str) -> list[str]:
        """The variable's neighbours. Given these, it is independent of all the rest."""
        neighbours = self.neighbours[find_name(variable, self._names, "variable")]
        return [self._names[neighbour] for neighbour in sorted(neighbours)]

    def _cell(self, term: Term, levels: Iterable[int]) -> dict[str, str]:
        variables = (self.variables[variable] for variable in term)
        return {v.name: v.levels[level] for v, level in zip(variables, levels, strict=True)}

    def _column(self, name: str, level: str) -> int:
        variable = find_name(name, self._names, "variable")
        place = find_name(level, self.variables[variable].levels, "level", f" of {name}")
        return int(first_columns(self._table.sizes)[variable]) + place

    def _second_level(self, variable: int) -> str:
        name, levels = self.variables[variable]
        if len(levels) != 2:
            raise ConfigError(
                f"{name} does not have two levels, but {len(levels)}. Say which to set against "
                "the first ones, with levels=(level of a, level of b)."
            )
        return levels[1]

    @cached_property
    def _factors(self) -> list[Factor]:
        return build_factors(self._table, self._fitter.components, self._fit)

    @cached_property
    def _information(self) -> Information:
        return Information(self._fitter.components, self._factors, self._table.sizes)

    @cached_property
    def _tree(self) -> Tree:
        return flatten(self._factors, self._table.sizes)

    @cached_property
    def _occupied(self) -> listing.Listing:
        return listing.occupied_cells(self._factors, self._table)


def check_count(name: str, value: object) -> None:
    if not isinstance(value, Integral) or int(value) < 1:
        raise ConfigError(f"`{name}` must be a whole number of at least 1, not {value!r}.")
