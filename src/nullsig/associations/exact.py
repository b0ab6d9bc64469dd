"""The exact conditional test of independence: two statistics, ranked on the same samples.

The deviance finds a dependence of any shape, but spreads its power over all the strata. The sum of
the strata's excesses finds one that they share. The data and each sample score as the better of
their two ranks, so that trying both costs no validity.
"""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from nullsig._jit import inline, kernel, subroutine
from nullsig._jit.rng import Stream, draw_word, keep_state, named_stream, state_of
from nullsig.associations.strata import Statement, StratifiedTable
from nullsig.data.frequencies import Frequencies
from nullsig.models.loglinear.fitted import check_count
from nullsig.models.loglinear.model import DevianceTest, LoglinearModel
from nullsig.models.loglinear.records import Records, n_cells
from nullsig.models.loglinear.structure import maximal
from nullsig.nulls.shuffle import hypergeometric

TIED = (1e-13, 1e-9)
"""The share of each statistic within which rounding may part two equal values."""
CELLS_AT_ONCE = 10_000_000
"""Between two chances for Ctrl-C."""
MOST_TABULATED, GUIDES = 4096, 256


def exact_test(table: StratifiedTable, samples: int, seed: int) -> DevianceTest:
    check_count("samples", samples)
    sizes, (a, b, given) = table.table.sizes, table.statement
    df = (n_cells(sizes, a) - 1) * (n_cells(sizes, b) - 1) * n_cells(sizes, given)
    if not len(table.sizes):
        return DevianceTest(0.0, df, 1.0, samples, True)
    if table.table.impossible is not None:
        return QuasiIndependence(table.table, table.statement).test(samples, seed)
    cells = (table.strata * table.shape[0] + table.rows) * table.shape[1] + table.columns
    own = _sum_n_log_n(np.bincount(np.unique(cells, return_inverse=True)[1], table.counts))
    (common,) = _common(table, table.observed[:, :, None])
    pool = np.vstack([[own, common], *_sampled(table, samples, seed)])
    fitted = sum(_sum_n_log_n(each.data) for each in table.margins) - _sum_n_log_n(table.sizes)
    return DevianceTest(max(2 * (own - fitted), 0.0), df, combined_p_value(pool), samples, True)


def combined_p_value(pool: NDArray) -> float:
    """`pool` has the data's statistics and then each sample's. The worse rank breaks ties."""
    reaching = np.empty(pool.T.shape, np.int64)
    for values, own, tolerance in zip(pool.T, reaching, TIED, strict=True):
        ordered = values[order := np.argsort(values)]
        own[order] = len(pool) - np.searchsorted(ordered, ordered - tolerance * (ordered + 1))
    ranks = np.min(reaching, axis=0) * (len(pool) + 1) + np.max(reaching, axis=0)
    return float(np.mean(ranks <= ranks[0]))


def _sum_n_log_n(counts: NDArray) -> float:
    return float(counts @ np.log(np.maximum(counts, 1)))


def _sampled(table: StratifiedTable, samples: int, seed: int) -> Iterator[NDArray]:
    first, second = (
        tuple(np.asarray(part, np.int64) for part in (each.indptr, each.indices, each.data))
        for each in table.margins
    )
    work = table.expected.size + int(np.diff(first[0]) @ np.diff(second[0]))
    stream, step = named_stream(seed, "independence test"), max(CELLS_AT_ONCE // work, 1)
    counts = np.arange(MOST_TABULATED)
    n_log_n = counts * np.log(np.maximum(counts, 1))
    for start in range(0, samples, step):
        own = np.zeros(min(step, samples - start))
        pooled = np.zeros((*table.shape, len(own)))
        _deal_strata(stream, first, second, n_log_n, pooled, own)
        yield np.column_stack([own, _common(table, pooled)])


def _common(table: StratifiedTable, pooled: NDArray) -> NDArray:
    """Along the last axis. For 2 × 2 tables it is a multiple of Mantel and Haenszel's χ²."""
    weights = np.divide(1, table.spread, out=np.zeros(table.shape), where=table.spread > 0)
    return np.einsum("ij,ijk->k", weights, (pooled - table.expected[:, :, None]) ** 2)


@kernel
def _deal_strata(
    stream: Stream,
    first: tuple[NDArray, ...],
    second: tuple[NDArray, ...],
    n_log_n: NDArray,
    pooled: NDArray,
    own: NDArray,
) -> None:
    """For each sample, add up the strata's tables in `pooled`, and their n log n in `own`."""
    left, space = second[2].copy(), np.empty((3, max(len(own), GUIDES)))
    for stratum in range(len(first[0]) - 1):
        of_a = slice(first[0][stratum], first[0][stratum + 1])
        of_b = slice(second[0][stratum], second[0][stratum + 1])
        rows, row_sums, columns, column_sums = (
            first[1][of_a],
            first[2][of_a],
            second[1][of_b],
            second[2][of_b],
        )
        if len(rows) == len(columns) == 2 and max(
            min(row_sums.min(), column_sums.min()), GUIDES
        ) < len(own):
            _look_up(stream, rows, row_sums, columns, column_sums, n_log_n, pooled, own, space)
        else:
            _deal(stream, rows, row_sums, columns, column_sums, n_log_n, pooled, own, left)


@subroutine
def _deal(
    stream: Stream,
    rows: NDArray,
    row_sums: NDArray,
    columns: NDArray,
    column_sums: NDArray,
    n_log_n: NDArray,
    pooled: NDArray,
    own: NDArray,
    left: NDArray,
) -> None:
    """Each row in turn draws from what the columns have left."""
    for sample in range(len(own)):
        total = 0
        for column in range(len(columns)):
            left[column] = column_sums[column]
            total += left[column]
        for row in range(len(rows)):
            wanted, among = row_sums[row], total
            total -= wanted
            for column in range(len(columns)):
                count = min(wanted, left[column])
                if count and max(wanted, left[column]) < among:
                    count = hypergeometric(stream, among, left[column], wanted)
                among, wanted = among - left[column], wanted - count
                left[column] -= count
                pooled[rows[row], columns[column], sample] += count
                own[sample] += _n_log_n(n_log_n, count)


@subroutine
def _look_up(
    stream: Stream,
    rows: NDArray,
    row_sums: NDArray,
    columns: NDArray,
    column_sums: NDArray,
    n_log_n: NDArray,
    pooled: NDArray,
    own: NDArray,
    space: NDArray,
) -> None:
    """One cell fixes a 2 × 2 table, so list them all and invert their distribution."""
    cumulative, values, guides = space[0], space[1], space[2]
    lowest = max(row_sums[0] - column_sums[1], 0)
    n_tables, peak, total = min(row_sums[0], column_sums[0]) - lowest + 1, -np.inf, 0.0
    least = (
        lowest,
        row_sums[0] - lowest,
        column_sums[0] - lowest,
        column_sums[1] - row_sums[0] + lowest,
    )
    for step in range(n_tables):
        cumulative[step] = values[step] = 0
        for count in (least[0] + step, least[1] - step, least[2] - step, least[3] + step):
            values[step] += _n_log_n(n_log_n, count)
        if step:
            odds = (least[1] - step + 1.0) * (least[2] - step + 1.0)
            odds /= (least[0] + step + 0.0) * (least[3] + step)
            cumulative[step] = cumulative[step - 1] + math.log(odds)
        peak = max(peak, cumulative[step])
    for step in range(n_tables):
        cumulative[step] = total = total + math.exp(cumulative[step] - peak)
    step = 0
    for guide in range(GUIDES):
        while cumulative[step] < guide / GUIDES * total:
            step += 1
        guides[guide] = step
    state = state_of(stream)
    top, bottom = pooled[rows[0]], pooled[rows[1]]
    cells = top[columns[0]], top[columns[1]], bottom[columns[0]], bottom[columns[1]]
    for sample in range(np.uint64(len(own))):
        word, state = draw_word(state)
        unit = np.int64(word >> np.uint64(11)) * 2.0**-53
        found = np.uint32(guides[np.uint32(unit * GUIDES)])
        while cumulative[found] < unit * total:
            found = np.uint32(found + 1)
        own[sample] += values[found]
        cells[0][sample] += least[0] + found
        cells[1][sample] += least[1] - found
        cells[2][sample] += least[2] - found
        cells[3][sample] += least[3] + found
    keep_state(stream, state)


@inline
def _n_log_n(tabulated: NDArray, count: int) -> float:
    return tabulated[count] if count < len(tabulated) else count * math.log(count)


class QuasiIndependence:
    """A statement where some cells are impossible. Its samples are those of a log-linear model."""

    def __init__(self, table: Frequencies, statement: Statement) -> None:
        a, b, given = statement
        used = [*a, *b, *given]
        terms = maximal(map(used.index, side + given) for side in (a, b))
        variables, records = (
            [table.variables[at] for at in used],
            Records.expanded(table).select(used),
        )
        self.model = LoglinearModel(records, variables, terms, table.impossible_among(used))
        self.sides, self.records = tuple(range(len(a + b))), records
        shape = n_cells(table.sizes, a), n_cells(table.sizes, b)
        self.observed = records.dense(self.sides).reshape(shape)
        self.expected = self.model.fitted.fitted.to_numpy().reshape(*shape, -1).sum(axis=2)

    def pearson(self, records: Records) -> float:
        expected = self.expected.ravel()
        excess = records.dense(self.sides) - expected
        return float(np.sum(excess[expected > 0] ** 2 / expected[expected > 0]))

    def test(self, samples: int, seed: int) -> DevianceTest:
        def statistics(records: Records) -> tuple[float, float]:
            return records.sum_n_log_n(records.variables), self.pearson(records)

        drawn = (statistics(self.model.sample(seed, index)) for index in range(samples))
        p_value = combined_p_value(np.array([statistics(self.records), *drawn]))
        return DevianceTest(self.model.deviance, self.model.df, p_value, samples, True)
