"""A fitted distribution as a junction tree of sparse tables, and samples from it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig.models.loglinear.fit import Fit
from nullsig.models.loglinear.records import Records, Term, shared_ranks
from nullsig.models.loglinear.structure import Component


class Factor(NamedTuple):
    """A component's cells with a positive fit, as rows sorted by stratum and then by levels.

    A stratum is an occupied cell of the separator. Nothing here depends on more than the margins.
    """

    variables: Term
    parent: int
    levels: NDArray
    """For each variable, its level in each row."""
    counts: NDArray
    """Fitted. Those of a saturated component are the observed integers."""
    shares: NDArray[np.float64]
    """The probability of each row, given its stratum."""
    strata: NDArray[np.int64]
    starts: NDArray[np.int64]
    """Each stratum's first row, and the number of rows."""
    link: NDArray
    """For each row of the parent, the stratum here."""

    def strata_given(self, rows: Sequence[NDArray], length: int) -> NDArray:
        """The strata of `length` cells, whose rows in the earlier factors are `rows`."""
        return np.zeros(length, np.uint8) if self.parent < 0 else self.link[rows[self.parent]]


def build_factors(table: Records, components: Sequence[Component], fit: Fit) -> list[Factor]:
    factors: list[Factor] = []
    for place, (variables, _, separator, parent) in enumerate(components):
        if place in fit.dense:
            levels, counts = _positive_cells(fit.dense[place], table, variables)
        else:
            levels, counts = table.distinct(variables)
        strata = link = np.zeros(len(counts), np.int64)
        if separator:
            above = factors[parent]
            strata, link = shared_ranks(
                levels[np.searchsorted(variables, separator)],
                above.levels[np.searchsorted(above.variables, separator)],
                [table.sizes[variable] for variable in separator],
            )
        order = np.argsort(strata, kind="stable")
        levels, counts, strata = levels[:, order], counts[order], strata[order]
        shares = counts / np.bincount(strata, counts)[strata]
        starts = np.searchsorted(strata, np.arange(strata[-1] + 2))
        # NumPy sorts narrow integers by radix, which the exact sampler gains from.
        link = link.astype(np.min_scalar_type(len(starts)))
        factors.append(Factor(variables, parent, levels, counts, shares, strata, starts, link))
    return factors


def _positive_cells(dense: NDArray, table: Records, variables: Term) -> tuple[NDArray, NDArray]:
    cells = rest = np.flatnonzero(dense)
    levels = np.empty((len(variables), len(cells)), table.levels.dtype)
    for place in reversed(range(len(variables))):
        rest, levels[place] = np.divmod(rest, table.sizes[variables[place]])
    return levels, dense[cells]


def join_rows(
    factors: Sequence[Factor], rows: Sequence[NDArray], sizes: tuple[int, ...]
) -> Records:
    """The full cells that have these rows in each factor."""
    levels = np.empty((len(sizes), len(rows[0])), factors[0].levels.dtype)
    for factor, own in zip(factors, rows, strict=True):
        levels[list(factor.variables)] = factor.levels.take(own, axis=1)
    return Records(levels, sizes)


def log_probabilities(factors: Sequence[Factor], cells: Records) -> NDArray[np.float64]:
    """Of full cells whose fit is positive, as that of every occupied cell is."""
    total = np.zeros(cells.n_records)
    for factor in factors:
        own, asked = shared_ranks(factor.levels, *cells.select(factor.variables))
        total += np.log(factor.shares[np.argsort(own)[asked]])
    return total


def sample_records(
    factors: Sequence[Factor], like: Records, rng: np.random.Generator, *, exact: bool
) -> Records:
    """Records given the data's clique marginals if `exact`, and else independent ones."""
    choose = _deal_rows if exact else _draw_rows
    rows: list[NDArray] = []
    for factor in factors:
        rows.append(choose(factor, factor.strata_given(rows, like.n_records), rng))
    return join_rows(factors, rows, like.sizes)


def _deal_rows(factor: Factor, strata: NDArray, rng: np.random.Generator) -> NDArray:
    """Within each stratum, deal out the data's own rows in a uniform order."""
    shuffled, rows = rng.permutation(len(strata)), np.empty(len(strata), np.intp)
    takers = shuffled[np.argsort(strata[shuffled], kind="stable")]
    rows[takers] = np.arange(len(factor.counts)).repeat(factor.counts)
    return rows


def _draw_rows(factor: Factor, strata: NDArray, rng: np.random.Generator) -> NDArray:
    # Each stratum's shares sum to 1, so stratum s has the stretch from s to s + 1.
    rows = np.searchsorted(factor.shares.cumsum(), strata + rng.random(len(strata)), side="right")
    return rows.clip(factor.starts[:-1][strata], factor.starts[1:][strata] - 1)
