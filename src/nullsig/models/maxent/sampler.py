"""Draw a matrix from the model, in time proportional to its lines and non-zero cells.

Lines with nearly equal multipliers share a bucket. Cells are proposed at the highest chance in
their pair of buckets, and each is kept with its own chance over that one. Then it gets its weight.
"""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig._jit import inline, kernel
from nullsig._jit.rng import Stream, next_unit
from nullsig.data.cells import Cells, Kind
from nullsig.models.maxent.margins import diagonal_surplus

if TYPE_CHECKING:
    from nullsig.models.maxent.model import MaxEntModel

# Above this probability, a coin for each cell is cheaper than a logarithm for each one.
DENSE = 0.12


class Members(NamedTuple):
    """Group g is `lines[starts[g]:starts[g + 1]]`."""

    starts: NDArray[np.uint32]
    lines: NDArray[np.uint32]


class Ones(NamedTuple):
    """The cells drawn so far, in the order of drawing."""

    rows: NDArray[np.uint32]
    columns: NDArray[np.uint32]


class BlockSampler:
    """Independent binary cells, with one chance for each pair of a row group and a column group."""

    def __init__(self, row_groups: NDArray, column_groups: NDArray, means: NDArray) -> None:
        self.rows, self.columns, self.means = members(row_groups), members(column_groups), means
        expected = np.diff(self.rows.starts) @ means @ np.diff(self.columns.starts)
        self.room = room_for(expected)

    def draw(self, stream: Stream) -> Ones:
        ones = Ones(*np.empty((2, self.room), np.uint32))
        found = _draw_blocks(stream, self.rows, self.columns, self.means, ones)
        if found == self.room:
            raise RuntimeError("A MaxEnt sample outgrew its buffer.")
        return Ones(ones.rows[:found], ones.columns[:found])


def room_for(expected: float) -> int:
    """By Bernstein's inequality a sample passes this size with a chance below 1e-30."""
    return int(expected + 12 * math.sqrt(expected)) + 100


def as_cells(ones: Ones, values: NDArray | None, kind: Kind, shape: tuple[int, int]) -> Cells:
    """An undirected edge is drawn once, and stored twice."""
    n_rows, n_columns = shape
    if kind.undirected:
        ones, values = _mirrored(ones, values)
    if values is None:
        return Cells(*by_row(ones, n_rows), n_columns)
    indptr, order = by_row(Ones(ones.rows, np.arange(len(values), dtype=np.uint32)), n_rows)
    return Cells(indptr, ones.columns.view(np.int32)[order], n_columns, values[order])


def by_row(ones: Ones, n_rows: int) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Compress the rows: where each starts, and the columns in that order."""
    indptr, indices = np.zeros(n_rows + 1, np.int32), np.empty(len(ones.rows), np.int32)
    _sort_by_row(ones, indptr.view(np.uint32), indices)
    return indptr, indices


def members(groups: NDArray) -> Members:
    starts = np.append(0, np.cumsum(np.bincount(groups)))
    return Members(starts.astype(np.uint32), np.argsort(groups, kind="stable").astype(np.uint32))


@kernel
def _draw_blocks(
    stream: Stream, rows: Members, columns: Members, means: NDArray, ones: Ones
) -> int:
    found = 0
    for g in range(means.shape[0]):
        block_rows = rows.lines[rows.starts[g] : rows.starts[g + 1]]
        for h in range(means.shape[1]):
            block_columns = columns.lines[columns.starts[h] : columns.starts[h + 1]]
            if means[g, h] > DENSE:
                found = _toss_coins(stream, block_rows, block_columns, means[g, h], ones, found)
            elif means[g, h] > 0:
                found = _skip_zeros(stream, block_rows, block_columns, means[g, h], ones, found)
    return found


@inline
def _toss_coins(
    stream: Stream, rows: NDArray, columns: NDArray, mean: float, ones: Ones, found: int
) -> int:
    for row in rows:
        for column in columns:
            if found == len(ones.rows):
                return found
            # Writing first and keeping afterwards leaves no branch to mispredict.
            ones.rows[np.uint64(found)], ones.columns[np.uint64(found)] = row, column
            found += next_unit(stream) <= mean
    return found


@inline
def _skip_zeros(
    stream: Stream, rows: NDArray, columns: NDArray, mean: float, ones: Ones, found: int
) -> int:
    """The runs of zeros between ones are geometric."""
    scale = 1 / math.log1p(-mean)
    width, end = np.uint64(len(columns)), np.uint64(len(rows) * len(columns))
    cell = np.uint64(0)
    while found < len(ones.rows):
        zeros = math.log(next_unit(stream)) * scale
        if not zeros < end - cell:
            break
        cell += np.uint64(zeros)
        ones.rows[np.uint64(found)] = rows[cell // width]
        ones.columns[np.uint64(found)] = columns[cell % width]
        found += 1
        cell += np.uint64(1)
    return found


@kernel
def _sort_by_row(ones: Ones, indptr: NDArray[np.uint32], indices: NDArray[np.int32]) -> None:
    """A counting sort. `indptr` first holds each row's end, and falls to its start."""
    for one in range(len(indices)):
        indptr[ones.rows[one]] += 1
    for row in range(1, len(indptr)):
        indptr[row] += indptr[row - 1]
    for one in range(len(indices)):
        row = ones.rows[one]
        indptr[row] -= 1
        indices[indptr[row]] = ones.columns[one]


# At least exp(-2 · width) of the proposed cells are kept.
BUCKET_WIDTH = 0.125
# Up to this many blocks, each group is a bucket of its own and nothing needs thinning.
FEW_BLOCKS, BLOCKS_PER_NONZERO = 10_000, 1
CELLS_AT_ONCE = 2**16


class Buckets(NamedTuple):
    of_line: NDArray[np.intp]
    tops: NDArray[np.intp]
    """Each bucket's group with the largest multiplier."""


class Sampler:
    def __init__(self, model: "MaxEntModel") -> None:
        self.model, kind = model, model.kind
        n_blocks = len(model.rows.sums) * len(model.columns.sums)
        self.thinned = n_blocks > FEW_BLOCKS + BLOCKS_PER_NONZERO * model.expected_nonzeros
        self.rows = self._buckets(columns=False)
        self.columns = self.rows if kind.undirected else self._buckets(columns=True)
        t, lead = model.parameters(self.rows.tops[:, None], self.columns.tops)
        chances = model.distribution.presence(np.minimum(t, model.distribution.ceiling))
        self.bounds = np.where(lead == 0, chances, (lead > 0) & (not kind.weighted))
        if kind.undirected:
            self.bounds = np.triu(self.bounds)
        self.proposals = BlockSampler(self.rows.of_line, self.columns.of_line, self.bounds)

    def draw(self, stream: Stream) -> Cells:
        kind = self.model.kind
        ones, values = self.proposals.draw(stream), None
        if self.thinned or kind.weighted or diagonal_surplus(kind):
            ones, values = self._settle(stream, ones)
        return as_cells(ones, values, kind, self.model.shape)

    def _buckets(self, columns: bool) -> Buckets:
        model = self.model
        lines = model.columns if columns else model.rows
        if not self.thinned:
            return Buckets(lines.group, np.arange(len(lines.sums)))
        bins = np.floor(lines.multipliers.real / (BUCKET_WIDTH * model.distribution.odds_scale))
        keys = [lines.tiers, model.columns.tiers] if model.kind.undirected else [lines.tiers]
        order = np.lexsort([lines.multipliers.imag, lines.multipliers.real, *keys])
        changes = np.any([np.diff(key[order]) != 0 for key in (bins, *keys)], axis=0)
        of_group = np.empty(len(order), np.intp)
        of_group[order] = np.append(0, np.cumsum(changes))
        return Buckets(of_group[lines.group], order[np.append(changes, True)])

    def _settle(self, stream: Stream, proposed: Ones) -> tuple[Ones, NDArray | None]:
        """Keep and weigh the proposed cells, in place and a few at a time to spare memory."""
        model, found = self.model, 0
        value_type = np.int64 if model.domain == "integer" else np.float64
        values = np.empty(len(proposed.rows), value_type) if model.kind.weighted else None
        for start in range(0, len(proposed.rows), CELLS_AT_ONCE):
            rows, columns = (side[start : start + CELLS_AT_ONCE] for side in proposed)
            rows, columns = self._existing(rows.astype(np.intp), columns.astype(np.intp))
            if self.thinned or values is not None:
                t, lead = model.parameters(model.rows.group[rows], model.columns.group[columns])
            if self.thinned:
                bounds = self.bounds[self.rows.of_line[rows], self.columns.of_line[columns]]
                passed = units(stream, len(t)) * bounds <= model.distribution.presence(t)
                kept = np.flatnonzero(passed | (lead > 0))
                rows, columns, t = rows[kept], columns[kept], t[kept]
            places = slice(found, found := found + len(rows))
            proposed.rows[places], proposed.columns[places] = rows, columns
            if values is not None:
                values[places] = model.distribution.weight(t, units(stream, len(t)))
        ones = Ones(proposed.rows[:found], proposed.columns[:found])
        return ones, None if values is None else values[:found]

    def _existing(self, rows: NDArray, columns: NDArray) -> tuple[NDArray, NDArray]:
        """Drop a missing diagonal, and one of the two copies of an edge within a bucket."""
        kind = self.model.kind
        if not diagonal_surplus(kind):
            return rows, columns
        if kind.undirected:
            apart = self.rows.of_line[rows] != self.rows.of_line[columns]
            kept = np.flatnonzero(apart | (rows <= columns if kind.self_loops else rows < columns))
        else:
            kept = np.flatnonzero(rows != columns)
        return rows[kept], columns[kept]


def _mirrored(ones: Ones, values: NDArray | None) -> tuple[Ones, NDArray | None]:
    off = ones.rows != ones.columns
    both = Ones(np.append(ones.rows, ones.columns[off]), np.append(ones.columns, ones.rows[off]))
    return both, None if values is None else np.append(values, values[off])


def units(stream: Stream, count: int) -> NDArray[np.float64]:
    drawn = np.empty(count)
    _fill_units(stream, drawn)
    return drawn


@kernel
def _fill_units(stream: Stream, units: NDArray[np.float64]) -> None:
    for place in range(len(units)):
        units[place] = next_unit(stream)
