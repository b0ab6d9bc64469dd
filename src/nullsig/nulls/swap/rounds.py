"""The default length of a run, chosen by pilot runs that see only the constraints.

Only data that the null is sure to reject gets longer runs, so the choice cannot bias a test.
"""

import math
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

from nullsig._jit.rng import named_stream
from nullsig.data.cells import Cells
from nullsig.data.constraints import Constraints
from nullsig.data.knowledge import FREE
from nullsig.models.cell_model import CellModel, pilot_sample
from nullsig.nulls.base import Chain
from nullsig.nulls.swap.chains import chain_within
from nullsig.nulls.swap.distance import share_moved
from nullsig.nulls.swap.switches import LARGE_CELLS, SwitchChain

# Counts of itemsets and triangles settle later than distance, but two runs lie between the data
# and a sample. Small data can afford a wide margin.
SHORT_RUNS, SETTLED_SHARE_IF_SHORT = (17, 25, 33), 0.945
SHORT_RUNS_OF_SWITCHES = (7, 9, 11, 13, *SHORT_RUNS)
FEWEST_ROUNDS = 49
MOST_ROUNDS = 3073
FIRST_HALF = FEWEST_ROUNDS // 2 + 1

SETTLED_SHARE = 0.98
LEAST_MOVED_SHARE = 0.1
PILOT_CELLS = 100_000
MOST_PILOTS = 50

FAR_FROM_NULL, STILL_DRIFTING = 7, 3.5

STANDARD_ERRORS = 3
ROUNDING = 1e-9
WEIGHTED_PILOT_CELLS = 1_000_000
FEWEST_WEIGHTED_PILOTS, MOST_WEIGHTED_PILOTS = 4, 32


def choose_rounds(model: CellModel, constraints: Constraints) -> int:
    if model.kind.weighted:
        return first_settled(_weighted_pilots(model, constraints))
    free_ones, chain_from = model.sum_variances()[0].sum(), partial(chain_within, constraints)
    is_large = free_ones >= LARGE_CELLS and not constraints.fixed
    short = is_large and _short_run(pilot_sample(model), chain_from, free_ones)
    return short or first_settled(distance_pilots(model, chain_from, free_ones))


def _short_run(start: Cells, chain_from: Callable[[Cells], Chain], free_cells: float) -> int | None:
    """The shortest run in half of which a pilot moves nearly as far as in the longest.

    A cell counts by the product of its totals, since those between heavy lines move last.
    """
    stream, chain = named_stream(0, "pilot swaps"), chain_from(start)
    row_sums, column_sums = _line_sums(start)

    def weighted(cells: Cells) -> Cells:
        of_row = row_sums.repeat(np.diff(cells.indptr))
        return cells._replace(values=of_row * column_sums[cells.indices])

    end = chain.run(stream, SHORT_RUNS[-1])
    if share_moved(start, end) * len(start.indices) < LEAST_MOVED_SHARE * free_cells:
        return None
    moved = partial(share_moved, weighted(start))
    enough = SETTLED_SHARE_IF_SHORT * moved(weighted(end))
    for rounds in SHORT_RUNS_OF_SWITCHES if isinstance(chain, SwitchChain) else SHORT_RUNS:
        if moved(weighted(chain.run(stream, rounds // 2 + 1))) >= enough:
            return rounds
    return None


def lengthened_for(data: Cells, chain_from: Callable[[Cells], Chain], rounds: int) -> int:
    """Double the rounds while a dense core, or a lack of one, outlasts the two runs to a sample.

    Such a core dissolves far more slowly than a typical matrix changes. Data from the null is
    `FAR_FROM_NULL` standard deviations from its own successor less than once in a million times.
    """
    if data.values is not None or len(data.indices) < LARGE_CELLS:
        return rounds
    stream = named_stream(0, "swaps from the data")
    table = chain_from(data).run(stream, 2 * rounds - 1)
    (before, _), (now, deviation) = _hub_affinity(data), _hub_affinity(table)
    if abs(now - before) <= FAR_FROM_NULL * deviation:
        return rounds
    enough = rounds
    while enough < MOST_ROUNDS:
        table = chain_from(table).run(stream, 2 * enough - 1)
        before, (now, deviation) = now, _hub_affinity(table)
        if abs(now - before) <= STILL_DRIFTING * deviation:
            break
        enough = 2 * enough - 1
    # The last of a slow drift hides in the noise, so it gets as long again.
    return rounds if enough == rounds else min(2 * enough - 1, MOST_ROUNDS)


def _hub_affinity(cells: Cells) -> tuple[float, float]:
    """How much heavy rows meet heavy columns, and a bound on its deviation under the null."""
    matrix, sums = cells.to_csr(), _line_sums(cells)
    a, b = (np.log1p(each) - np.average(np.log1p(each), weights=each) for each in sums)
    is_symmetric = np.array_equal(*sums)
    return a @ (matrix @ b), math.sqrt((1 + is_symmetric) * (a**2 @ (matrix @ b**2)))


def _line_sums(cells: Cells) -> tuple[NDArray, NDArray]:
    columns = np.bincount(cells.indices, minlength=cells.n_columns)
    return np.diff(cells.indptr).astype(np.float64), columns.astype(np.float64)


def first_settled(settled: Iterator[bool]) -> int:
    """Double the rounds until pilot runs look halfway as they do at the end."""
    rounds = FEWEST_ROUNDS
    while rounds < MOST_ROUNDS and not next(settled):
        rounds = 2 * rounds - 1
    return rounds


def distance_pilots(
    model: CellModel, chain_from: Callable[[Cells], Chain], free_cells: float = 0
) -> Iterator[bool]:
    """For each length in turn, whether pilot samples had moved nearly as far halfway."""
    size = model.expected_nonzeros if model.kind.weighted else model.total
    n_pilots = min(math.ceil(PILOT_CELLS / max(size, 1)), MOST_PILOTS)
    starts = tables = [pilot_sample(model, index) for index in range(n_pilots)]
    stream = named_stream(0, "pilot swaps")

    def cells_moved_after(rounds: int) -> float:
        nonlocal tables
        tables = [chain_from(table).run(stream, rounds) for table in tables]
        return sum(share_moved(a, b) * len(a.indices) for a, b in zip(starts, tables, strict=True))

    # On nearly rigid margins so little moves at first that chance alone can look like a plateau.
    least_moved = LEAST_MOVED_SHARE * (n_pilots * free_cells)
    half, halfway = FIRST_HALF, cells_moved_after(FIRST_HALF)
    while True:
        at_end = cells_moved_after(half)
        level = halfway + math.sqrt(at_end) >= SETTLED_SHARE * at_end
        yield level and at_end >= least_moved
        half, halfway = 2 * half - 1, at_end


def _weighted_pilots(model: CellModel, constraints: Constraints) -> Iterator[bool]:
    """For each length in turn, whether runs from a concentrated start were as even halfway.

    A MaxEnt sample starts out typical, so it would not show how long weighted data takes to.
    """
    wanted = math.ceil(WEIGHTED_PILOT_CELLS / max(model.expected_nonzeros, 1))
    n_pilots = min(max(wanted, FEWEST_WEIGHTED_PILOTS), MOST_WEIGHTED_PILOTS)
    start, sums = concentrated_start(constraints), model.expected_sums()
    chain, stream = chain_within(constraints, start), named_stream(0, "pilot swaps")

    def shapes_after(rounds: int) -> NDArray:
        return np.array([_shape(start, chain.run(stream, rounds), *sums) for _ in range(n_pilots)])

    half, halfway = FIRST_HALF, shapes_after(FIRST_HALF)
    while True:
        at_end = shapes_after(2 * half - 1)
        variance = halfway.var(axis=0, ddof=1) + at_end.var(axis=0, ddof=1)
        allowed = STANDARD_ERRORS * np.sqrt(variance / n_pilots) + ROUNDING * at_end.mean(axis=0)
        yield bool((abs(at_end.mean(axis=0) - halfway.mean(axis=0)) <= allowed).all())
        half, halfway = 2 * half - 1, at_end


def _shape(start: Cells, end: Cells, row_sums: NDArray, column_sums: NDArray) -> list[float]:
    """The distance moved, and how evenly weight lies: in small cells, in large ones, and by χ²."""
    assert end.values is not None
    weights = end.values.astype(np.float64)
    chi2 = (weights / row_sums[end.row_of_cell()]) @ (weights / column_sums[end.indices])
    return [share_moved(start, end), np.sqrt(weights).sum(), math.sqrt(weights @ weights), chi2]


def concentrated_start(constraints: Constraints) -> Cells:
    """About these margins, in no more cells than there are lines.

    The rows share out one circle and the columns another, which is turned halfway round unless the
    strata must meet their own. A cell is the overlap of its row and its column. What falls on a
    fixed cell or a missing diagonal is left out.
    """
    from scipy.sparse import coo_array

    kind, strata = constraints.kind, constraints.strata
    _, column_order, column_sums = constraints.column_sums_by_part
    row_order, turn = np.arange(constraints.shape[0]), 0.5
    if strata and not kind.network:
        row_order, turn = np.argsort(strata.of_row, kind="stable"), 0
    row_ends = np.cumsum(constraints.row_sums[row_order], dtype=np.float64)
    column_ends = np.cumsum(column_sums, dtype=np.float64)
    total = min(row_ends[-1], column_ends[-1])
    half = np.floor(total * turn) if kind.domain == "integer" else total * turn
    turned = np.where(column_ends < half, column_ends + total - half, column_ends - half)
    cuts = np.unique(np.concatenate([[0], row_ends, turned]).clip(0, total))
    middles, weights = (cuts[:-1] + cuts[1:]) / 2, np.diff(cuts)
    rows = row_order[np.searchsorted(row_ends[:-1], middles)]
    columns = column_order[np.searchsorted(column_ends[:-1], (middles + half) % total)]
    if kind.no_diagonal:
        weights[rows == columns] = 0
    elif kind.undirected:
        weights[rows == columns] /= 2
    if constraints.fixed:
        weights[constraints.fixed.state(rows, columns) != FREE] = 0
    matrix = (
        coo_array((weights, (rows, columns)), constraints.shape).tocsr().astype(kind.value_type)
    )
    matrix.eliminate_zeros()
    return Cells.from_csr(matrix, kind.value_type)
