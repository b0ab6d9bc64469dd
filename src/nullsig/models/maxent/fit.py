"""Fit the MaxEnt model to data or to given margins."""

from functools import partial
from typing import Any, TypeVar

from numpy.typing import ArrayLike, NDArray

from nullsig.config.options import checked_keywords, unknown
from nullsig.data.cells import Kind
from nullsig.data.constraints import Constraints
from nullsig.data.dataset import Dataset, Labels
from nullsig.errors import ConfigError, FitError
from nullsig.io.memory import as_dataset, as_datasets, for_each_level
from nullsig.models.constrained.model import ConstrainedModel
from nullsig.models.maxent.domains import DOMAINS
from nullsig.models.maxent.margins import checked_sums, grouped_margins
from nullsig.models.maxent.model import FittedModel, MaxEntModel
from nullsig.models.maxent.solvers import SOLVERS, TOLERANCE, solve
from nullsig.models.two_totals.fill import FillModel
from nullsig.models.two_totals.normal import NormalModel

NETWORKS = "directed", "undirected"
Model = TypeVar("Model", bound=FittedModel)


@checked_keywords
def fit(
    data: Any,
    *,
    domain: str | None = None,
    network: str | None = None,
    self_loops: bool | None = None,
    fill: bool = False,
    solver: str = "newton",
    attributes: Any = None,
    strata: Any = None,
    missing: Any = None,
    known: Any = None,
    by: Any = None,
) -> Any:
    """Fit the MaxEnt model: independent cells whose expected sums are those of `data`.

    Parameters
    ----------
    data : Dataset, array, sparse array, DataFrame or NetworkX graph
    fill : bool
        Also keep each line's number of non-zero cells, as the null `maxent_fill` does.
    domain, network, self_loops, solver, attributes, strata, missing, known, by
        As for `analyse`.

    Returns
    -------
    MaxEntModel
        Or, with the same methods: a `ConstrainedModel` with strata, missing cells or known
        patterns, a `FillModel` with `fill`, and a `NormalModel` for signed data. With `by`, a dict
        with one for each level.

    Examples
    --------
    >>> import nullsig
    >>> print(nullsig.fit([[1, 1, 0], [0, 0, 1]]).mean(0, 2).round(3))
    0.667
    """
    datasets = as_datasets(data, locals())
    return for_each_level(datasets, partial(fit_dataset, solver=solver, fill=fill))


def fit_dataset(data: Dataset, solver: str = "newton", fill: bool = False) -> FittedModel:
    """The totals of binary data are its fill already."""
    if fill and data.kind.signed:
        raise ConfigError("fill: this is for counts and weights, not for signed data.")
    two_totals = (
        NormalModel if data.kind.signed else FillModel if fill and data.kind.weighted else None
    )
    if data.constraints.are_only_totals and not two_totals:
        return _accepted(_fit(data.constraints, solver, (data.row_labels, data.column_labels)))
    if solver != "newton":
        raise ConfigError(
            f"solver: `{solver}` fits the totals alone. With strata, missing, known, fill or "
            "signed data it is `newton`."
        )
    return _accepted((two_totals or ConstrainedModel).fit(data))


def fit_margins(
    row_sums: ArrayLike,
    column_sums: ArrayLike,
    *,
    domain: str = "binary",
    network: str | None = None,
    self_loops: bool = False,
    solver: str = "newton",
) -> MaxEntModel:
    """Fit the MaxEnt model to given row and column sums.

    Parameters
    ----------
    row_sums, column_sums : array_like
        The expected sums, which may be fractional. For a directed network, the out-degrees and
        the in-degrees.
    domain, network, self_loops, solver
        As for `analyse`.

    Returns
    -------
    MaxEntModel

    Examples
    --------
    >>> import nullsig
    >>> nullsig.fit_margins([2, 1], [1, 1, 1]).expected_sums()[0].round(6)
    array([2., 1.])
    """
    kind = _checked_kind(domain, network, self_loops)
    rows = checked_sums(row_sums, "row_sums", domain)
    return _accepted(
        _fit(Constraints(kind, rows, checked_sums(column_sums, "column_sums", domain)), solver)
    )


def fit_degrees(
    degrees: ArrayLike, *, domain: str = "binary", self_loops: bool = False, solver: str = "newton"
) -> MaxEntModel:
    """Fit the MaxEnt model of an undirected network to given degrees.

    Parameters
    ----------
    degrees : array_like
        Each node's expected degree, or total weight. A self-loop counts twice.
    domain, self_loops, solver
        As for `analyse`.

    Returns
    -------
    MaxEntModel

    Examples
    --------
    >>> import nullsig
    >>> nullsig.fit_degrees([3, 2, 2, 1], domain="integer").sample(rng=1).shape
    (4, 4)
    """
    kind = _checked_kind(domain, "undirected", self_loops)
    sums = checked_sums(degrees, "degrees", domain)
    return _accepted(_fit(Constraints(kind, sums, sums), solver))


def convergence(data: Any, solver: str, max_iterations: int) -> NDArray:
    """The `trace` of a fit that stops after `max_iterations`, converged or not."""
    data = as_dataset(data)
    return _fit(data.constraints, solver, None, max_iterations).trace


def _checked_kind(domain: str, network: str | None, self_loops: bool) -> Kind:
    if domain not in DOMAINS:
        raise ConfigError(unknown("domain", domain, DOMAINS))
    if network is not None and network not in NETWORKS:
        raise ConfigError(unknown("network", network, NETWORKS))
    if self_loops and not network:
        raise ConfigError("self_loops: only a network has them. Set `network` too.")
    return Kind(domain, network, bool(self_loops))


def _fit(
    constraints: Constraints,
    solver: str,
    labels: tuple[Labels, Labels] | None = None,
    max_iterations: int | None = None,
) -> MaxEntModel:
    if solver not in SOLVERS:
        raise ConfigError(unknown("solver", solver, SOLVERS))
    method = SOLVERS[solver]
    if max_iterations is not None:
        method = method._replace(max_iterations=max_iterations)
    kind, row_sums, column_sums = constraints.kind, constraints.row_sums, constraints.column_sums
    rows, columns, trace = solve(grouped_margins(row_sums, column_sums, kind), method)
    labels = labels or (range(len(row_sums)), range(len(column_sums)))
    return MaxEntModel(kind, rows, columns, *labels, solver, trace)


def _accepted(model: Model) -> Model:
    if not model.residual <= TOLERANCE:
        raise FitError(
            f"The fit stopped after {model.iterations} iterations with a margin off by "
            f"{model.residual:.1e} of its value. It must be within {TOLERANCE:.0e}."
            + ("" if model.solver == "newton" else " Use `solver: newton`.")
        )
    return model
