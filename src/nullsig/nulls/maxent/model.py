"""A fitted MaxEnt model."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nullsig.dataset.kind import Kind
from nullsig.dataset.labels import Labels
from nullsig.nulls.maxent.domains import DOMAINS, Domain
from nullsig.nulls.maxent.gauge import shown_multipliers
from nullsig.nulls.maxent.groups import diagonal_surplus
from nullsig.nulls.maxent.storage import read_fields, write_model
from nullsig.nulls.maxent.sums import CellFunction, Parameters, the_mean
from nullsig.nulls.maxent.tiers import Lines, Split
from nullsig.nulls.maxent.twofold import rounded_sum
from nullsig.nulls.size import check_sample_size

if TYPE_CHECKING:
    from pandas import Series
    from scipy.sparse import csr_array

    from nullsig.nulls.maxent.sampler import Sampler


@dataclass(frozen=True, eq=False)
class MaxEntModel:
    """Independent cells whose expected row and column sums are the given margins.

    Counts of cells are of stored positions: an undirected edge stands in both triangles.
    """

    kind: Kind
    rows: Lines = field(repr=False)
    columns: Lines = field(repr=False)
    row_labels: Labels = field(repr=False)
    column_labels: Labels = field(repr=False)
    solver: str
    trace: NDArray = field(repr=False)
    """A row for each iteration: dual objective, squared gradient, largest relative error."""

    @property
    def domain(self) -> str:
        return self.kind.domain

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows.group), len(self.columns.group)

    @property
    def iterations(self) -> int:
        return len(self.trace) - 1

    @property
    def total(self) -> float:
        """The sum of the row sums."""
        return float(self.rows.sizes @ self.rows.sums)

    @property
    def n_multipliers(self) -> int:
        """One for each group of lines with equal sums."""
        return len(self.rows.sums) + (0 if self.kind.undirected else len(self.columns.sums))

    @cached_property
    def residual(self) -> float:
        """The largest relative error of any expected row or column sum."""
        given = np.append(self.rows.sums, self.columns.sums)
        return float(np.max(np.abs(self._group_sums - given) / np.where(given > 0, given, 1)))

    @property
    def free_cells(self) -> int:
        loops = self._doubled_loops(lambda t, _: np.ones_like(t), 0)
        return round(self._total(self._split.free) - self.rows.sizes @ loops)

    @property
    def forced_cells(self) -> int:
        """How many cells the margins leave no choice about. A missing diagonal has no cells."""
        missing = self.shape[0] * (diagonal_surplus(self.kind) < 0)
        return math.prod(self.shape) - missing - self.free_cells

    @cached_property
    def expected_nonzeros(self) -> float:
        def presence(t: NDArray, mean: NDArray) -> NDArray:
            return self.distribution.presence(t)

        counted = self._total(self._free_sums(presence) + self._split.ones)
        return float(counted - self.rows.sizes @ self._doubled_loops(presence, 1))

    @cached_property
    def entropy(self) -> float:
        """In nats. For real weights, the differential entropy of the free cells."""
        cell = self.distribution
        entropies = self._free_sums(lambda t, mean: cell.log_partition(t, mean) - t * mean)
        return self._total(entropies) / (1 + self.kind.undirected)

    @property
    def row_multipliers(self) -> "Series":
        """A free cell has t = λ_row + λ_column. For a binary table these are Rasch abilities.

        Multipliers compare only within a tier. A line without free cells has +inf if it is full
        or above every fitted tier, -inf if it is empty or below them all, and otherwise NaN.
        """
        return _labelled(self._shown_multipliers[0], self.row_labels, "multiplier")

    @property
    def column_multipliers(self) -> "Series":
        """For binary cells they average 0 in each tier, as minus the Rasch difficulties do.

        For weights the largest equals the rows' largest. An undirected node has one multiplier.
        """
        return _labelled(self._shown_multipliers[1], self.column_labels, "multiplier")

    @property
    def row_tiers(self) -> "Series":
        """A cell is free where its row and column share a tier."""
        return _labelled(self.rows.tiers[self.rows.group], self.row_labels, "tier")

    @property
    def column_tiers(self) -> "Series":
        """A binary cell is 1 where its column's tier is the lower. Other forced cells are 0."""
        return _labelled(self.columns.tiers[self.columns.group], self.column_labels, "tier")

    def mean(self, rows: ArrayLike, columns: ArrayLike) -> NDArray:
        """Expected values of the cells at these positions, broadcast like NumPy indices.

        >>> model.mean(np.arange(3)[:, None], np.arange(4))  # the top left 3 × 4 corner
        """
        groups = self.rows.group[rows], self.columns.group[columns]  # type: ignore[index]
        exists = np.True_
        if diagonal_surplus(self.kind) < 0:
            exists = self._nodes[rows] != self._nodes[columns]  # type: ignore[index]
        return self._on_blocks(the_mean, 1, *groups, exists)

    def block_means(self) -> NDArray:
        """The mean of a cell for each pair of a row group and a column group."""
        rows, columns = np.ogrid[: len(self.rows.sums), : len(self.columns.sums)]
        exists = np.True_
        if diagonal_surplus(self.kind) < 0:
            exists = (rows != columns) | (self.columns.sizes > 1)
        return self._on_blocks(the_mean, 1, rows, columns, exists)

    def expected_sums(self) -> tuple[NDArray, NDArray]:
        """Each row's and each column's expected sum. An undirected self-loop counts twice."""
        return self._by_line(self._group_sums)

    def sum_variances(self) -> tuple[NDArray, NDArray]:
        """The variances of those sums."""
        variances = self._free_sums(self.distribution.variance)
        if diagonal_surplus(self.kind) > 0:
            # Twice a loop has four times its variance, and two are counted so far.
            variances += 2 * np.tile(self._doubled_loops(self.distribution.variance, 0), 2)
        return self._by_line(variances)

    def log_probability(self, matrix: Any) -> float:
        """The natural log of the matrix's probability, or for real weights of its density.

        Cells match by position. It is -inf for a matrix that the model cannot draw.
        """
        from nullsig.nulls.maxent.likelihood import log_weight

        weight = log_weight(self, matrix, self._total(self._split.ones))
        return (weight - self._log_partition) / (1 + self.kind.undirected)

    def sample(self, rng: np.random.Generator | int | None = None) -> "csr_array":
        """Draw one matrix, in time proportional to its lines and non-zero cells."""
        sampler = self.sampler
        from nullsig.nulls.rng import stream_from

        return sampler.draw(stream_from(rng)).to_csr()

    @cached_property
    def sampler(self) -> "Sampler":
        check_sample_size(self.expected_nonzeros)
        # Fitting and loading need no compiler, so they do not wait for its import.
        from nullsig.nulls.maxent.sampler import Sampler

        return Sampler(self)

    def save(self, path: Path | str) -> None:
        """Write a file that `nullsig.load_model` opens."""
        write_model(self, path)

    @property
    def distribution(self) -> Domain:
        """That of a free cell, given its t."""
        return DOMAINS[self.domain]

    def parameters(self, row_groups: NDArray, column_groups: NDArray) -> tuple[NDArray, NDArray]:
        """The t of these blocks, and by how much the row's tier is higher than the column's."""
        t = rounded_sum(self.rows.multipliers[row_groups], self.columns.multipliers[column_groups])
        return t, self.rows.tiers[row_groups] - self.columns.tiers[column_groups]

    @cached_property
    def _nodes(self) -> NDArray:
        return np.arange(self.shape[0])

    @cached_property
    def _split(self) -> Split:
        return Split(self.rows, self.columns, self.kind)

    @cached_property
    def _group_sums(self) -> NDArray:
        return self._free_sums(the_mean) + self._split.ones

    @cached_property
    def _log_partition(self) -> float:
        return self._total(self._free_sums(self.distribution.log_partition))

    @cached_property
    def _shown_multipliers(self) -> tuple[NDArray, NDArray]:
        return self._by_line(shown_multipliers(self.rows, self.columns, self._split))

    def _free_sums(self, function: CellFunction) -> NDArray:
        """A single line's sum over its free cells, for each row group and then column group."""
        multipliers = np.append(self.rows.multipliers, self.columns.multipliers)
        sums = np.zeros(len(multipliers))
        for tier in self._split.tiers:
            parameters = Parameters(self.distribution, tier, multipliers[tier.places])
            sums[tier.places] = parameters.apply(function).line_sums()
        return sums

    def _doubled_loops(self, function: CellFunction, at_one: float) -> NDArray:
        """For each row group, the value at a diagonal cell that its sum counts twice, or 0."""
        groups = np.arange(len(self.rows.sums))
        if diagonal_surplus(self.kind) <= 0:
            return np.zeros(len(groups))
        return self._on_blocks(function, at_one, groups, groups, np.True_)

    def _on_blocks(
        self, function: CellFunction, at_one: float, rows: NDArray, columns: NDArray, exists: Any
    ) -> NDArray:
        """`function` of a free cell's t, `at_one` for a cell forced to 1, and otherwise 0."""
        t, lead = self.parameters(rows, columns)
        free, full = exists & (lead == 0), exists & (lead > 0) & (not self.kind.weighted)
        t = np.where(free, t, -1.0)
        return np.where(free, function(t, self.distribution.mean(t)), at_one * full)[()]

    def _total(self, group_sums: NDArray) -> float:
        return float(self.rows.sizes @ group_sums[: len(self.rows.sizes)])

    def _by_line(self, by_group: NDArray) -> tuple[NDArray, NDArray]:
        return by_group[self.rows.group], by_group[len(self.rows.sizes) :][self.columns.group]


def _labelled(values: NDArray, labels: Labels, name: str) -> "Series":
    from pandas import Index, Series

    return Series(values, Index(labels, tupleize_cols=False), name=name, copy=True)


def load_model(path: Path | str) -> MaxEntModel:
    """Open a `model.npz` from a run, or a file from `MaxEntModel.save`."""
    return MaxEntModel(**read_fields(path))
