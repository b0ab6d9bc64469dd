"""Finish the fits on which proportional scaling crawls.

It crawls for two reasons. The margins may force a cell to 0 although none of them is 0, and
scaling then closes in only as 1 / sweeps. Or the associations are nearly deterministic.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, optimize, sparse

from nullsig.errors import FitError
from nullsig.models.loglinear.margins import DenseMargins

MOST_STEPS = 100
MOST_HALVINGS = 40
MOST_TRIES = 10
LARGEST_LOG_RISE = 5.0
RANK_TOLERANCE = 1e-9
NEWTON_ROUNDING = 1e-8
NOISE = 1e-11
CLEAR = 1e6
"""How far a positive entry must stand above the negative ones that rounding leaves."""
WEIGHT_COST = 1e-7
LARGEST_WEIGHT = 1e8
MOST_SEARCH_ENTRIES = 20_000_000
UNCLEAR = "rounding errors hid which cells must be empty"
RIDGE = 1e-12


def finish_fit(margin: DenseMargins, counts: NDArray, fitted: NDArray, tolerance: float) -> int:
    """Improve `fitted` in place, and return the number of Newton steps."""
    cells = np.flatnonzero(fitted)
    design = _full_rank(_design(margin, cells))
    forced = _forced_to_zero(design, counts[cells] > 0)
    fitted[cells[forced]] = 0
    cells, design = cells[~forced], _full_rank(design[~forced])
    fitted[cells], steps = _newton(design, counts[cells], fitted[cells], tolerance / 10)
    return steps


def rank(margin: DenseMargins, cells: NDArray) -> int:
    """How many of the model's parameters these cells tell apart."""
    return len(_independent_columns(_gram(_design(margin, cells))))


def _design(margin: DenseMargins, cells: NDArray) -> sparse.csr_array:
    """A row for each cell, with a 1 for each marginal cell that it counts in."""
    columns, n_columns = np.empty((len(cells), len(margin.terms)), np.int32), 0
    for place, term in enumerate(margin.terms):
        used, ranks = np.unique(margin.places_in(term)[cells], return_inverse=True)
        columns[:, place] = n_columns + ranks
        n_columns += len(used)
    indptr = np.arange(0, columns.size + 1, len(margin.terms), dtype=np.int32)
    return sparse.csr_array((np.ones(columns.size), columns.ravel(), indptr))


def _gram(design: sparse.csr_array) -> NDArray:
    return (design.T @ design).toarray()


def _independent_columns(gram: NDArray) -> NDArray:
    _, order, rank, _ = linalg.lapack.dpstrf(gram, tol=RANK_TOLERANCE * gram.max())
    return np.sort(order[:rank] - 1)


def _full_rank(design: sparse.csr_array) -> sparse.csr_array:
    return design[:, _independent_columns(_gram(design))]


def _forced_to_zero(design: sparse.csr_array, occupied: NDArray) -> NDArray[np.bool_]:
    """The cells that are 0 in every non-negative table with these margins.

    They are those where some sum of the design's columns is positive, while it is 0 on the
    occupied cells and negative nowhere.
    """
    sums = _without_rounding(design @ _null_space(design[occupied]))
    forced = np.diff(sums.indptr) > 0
    if forced[occupied].any():
        raise FitError(UNCLEAR)
    if forced.any():
        # Most rows are repeats, and arbitrary mixtures of the columns tell the others apart.
        sums, mixtures = sums[forced], np.random.default_rng(0).normal(size=(sums.shape[1], 3))
        _, first, alike = np.unique(
            (sums @ mixtures).round(8), axis=0, return_index=True, return_inverse=True
        )
        forced[forced.copy()] = _can_be_positive(sums[first])[alike.ravel()]
    return forced


def _null_space(rows: sparse.csr_array) -> sparse.csr_array:
    """A column for each of the dependent columns. Their entries are simple, and mostly 0."""
    gram = _gram(rows)
    basis = _independent_columns(gram)
    others = np.setdiff1d(np.arange(len(gram)), basis)
    vectors = np.zeros((len(gram), len(others)))
    vectors[others] = np.eye(len(others))
    vectors[basis] = -np.linalg.solve(gram[np.ix_(basis, basis)], gram[np.ix_(basis, others)])
    return _without_rounding(sparse.csr_array(vectors))


def _without_rounding(matrix: sparse.csr_array) -> sparse.csr_array:
    whole = matrix.data.round()
    matrix.data = np.where(np.abs(matrix.data - whole) < NEWTON_ROUNDING, whole, matrix.data)
    matrix.eliminate_zeros()
    return matrix


def _can_be_positive(rows: sparse.csr_array) -> NDArray[np.bool_]:
    """The entries of `rows @ x` that some x makes positive while it makes none negative.

    Take for x the shortest sum of the rows with weights above some positive floors. Either it is 0,
    which rules out a positive entry, or it is such an x. Its positive entries then constrain no
    other x, since any multiple of it can be added.
    """
    if rows.shape[0] * rows.shape[1] > MOST_SEARCH_ENTRIES:
        raise FitError("the table is too sparse to find which cells must be empty")
    positive = np.zeros(rows.shape[0], bool)
    while not positive.all():
        clear = _positive_entries(rows[~positive].toarray())
        if not clear.any():
            break
        positive[~positive] = clear
    return positive


def _positive_entries(rows: NDArray) -> NDArray[np.bool_]:
    """SciPy's solver can stop early on ties, so the floors are uneven and its answer checked."""
    rng = np.random.default_rng(0)
    # Without a cost on weight, weights of 1e14 would turn rounding errors into a shorter sum.
    costed = np.vstack([rows.T, np.full(len(rows), WEIGHT_COST)])
    for _ in range(MOST_TRIES):
        floors = 1 + rng.random(len(rows))
        extra, _ = optimize.nnls(costed, np.append(-floors @ rows, 0), maxiter=100 * len(rows))
        weights = floors + extra
        entries = rows @ (weights @ rows)
        noise = NOISE * np.max(np.abs(rows) @ (weights @ np.abs(rows)))
        if entries.min() >= -noise and weights.max() < LARGEST_WEIGHT:
            return entries > max(noise, -CLEAR * entries.min())
    raise FitError(UNCLEAR)


def _newton(
    design: sparse.csr_array, counts: NDArray, fitted: NDArray, tolerance: float
) -> tuple[NDArray, int]:
    """Raise the Poisson likelihood. Each step multiplies by terms of the model, as scaling does."""
    for steps in range(MOST_STEPS):
        gradient = design.T @ (counts - fitted)
        if np.abs(gradient).max() <= tolerance:
            return fitted, steps
        hessian = (design.T @ (design * fitted[:, None])).toarray()
        hessian[np.diag_indices_from(hessian)] *= 1 + RIDGE
        change = design @ np.linalg.solve(hessian, gradient)
        change /= max(1, change.max() / LARGEST_LOG_RISE)
        for _ in range(MOST_HALVINGS):
            if (counts - fitted) @ change > fitted @ (np.expm1(change) - change):
                break
            change /= 2
        else:
            return fitted, steps
        fitted = fitted * np.exp(change)
    return fitted, MOST_STEPS
