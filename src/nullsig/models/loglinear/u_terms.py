"""The log-linear expansion of a fitted distribution, with each first level as 0."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from nullsig.models.loglinear.factors import Factor
from nullsig.models.loglinear.records import Records, Term
from nullsig.models.loglinear.structure import Component, interactions


def expand(
    components: Sequence[Component], factors: Sequence[Factor], sizes: Sequence[int]
) -> dict[Term, NDArray[np.float64]]:
    """For each interaction, its u-terms over the levels after the first, flat.

    The log of a product is a sum, so each factor adds its own expansion. With zero cells, the
    arithmetic of infinities gives the limit, or NaN where there is none.
    """
    terms: dict[Term, NDArray[np.float64]] = {}
    with np.errstate(divide="ignore", invalid="ignore"):
        for component, factor in zip(components, factors, strict=True):
            for term, values in _expand_factor(component, factor, sizes):
                terms[term] = terms.get(term, 0.0) + values
    return {term: terms[term] for term in sorted(terms, key=lambda term: (len(term), term))}


def _expand_factor(
    component: Component, factor: Factor, sizes: Sequence[int]
) -> Iterator[tuple[Term, NDArray]]:
    rows = Records(factor.levels, tuple(sizes[variable] for variable in factor.variables))
    axes = [variable for variable in factor.variables if sizes[variable] > 1]
    shape = [sizes[variable] for variable in axes]
    shares = np.bincount(rows.keys(rows.variables), factor.shares, np.prod(rows.sizes))
    logs = np.log(shares).reshape(shape)
    for term in interactions(component.terms, sizes):
        tied = set().union(*(larger for larger in component.terms if set(term) <= set(larger)))
        held = [slice(1) if v in tied and v not in term else slice(None) for v in axes]
        own = [axes.index(variable) for variable in term]
        values = np.asarray(logs[tuple(held)])
        for axis in own:
            values = np.delete(values, 0, axis) - values.take([0], axis)
        n_values = int(np.prod([shape[axis] - 1 for axis in own]))
        yield term, _best_defined(np.moveaxis(values, own, range(len(own))).reshape(n_values, -1))


def _best_defined(values: NDArray) -> NDArray:
    """A contrast is the same at all levels of the variables that share no term with it, unless
    zero cells hide it there."""
    choice = np.argmax(2 * np.isfinite(values) + np.isinf(values), axis=1)
    return values[np.arange(len(values)), choice]
