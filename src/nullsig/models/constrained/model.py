"""A MaxEnt model that keeps strata and fixed cells as well as the totals."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nullsig.data.archive import pack, unpack, write_archive
from nullsig.data.cells import Cells, Kind
from nullsig.data.constraints import Constraints
from nullsig.data.dataset import Dataset, Labels, labels_from_json, labels_to_json
from nullsig.data.knowledge import FREE
from nullsig.models.cell_model import check_sample_size
from nullsig.models.constrained.blocks import Blocks, find_blocks
from nullsig.models.maxent.domains import DOMAINS, Domain
from nullsig.models.maxent.margins import diagonal_surplus

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from nullsig._jit.rng import Stream
    from nullsig.models.constrained.sampler import BlockListSampler

FORMAT_VERSION = 2


@dataclass(frozen=True, eq=False)
class ConstrainedModel:
    """Independent cells that meet `constraints` on average, and their fixed cells exactly.

    Its methods mean the same as those of `MaxEntModel`.
    """

    constraints: Constraints
    blocks: Blocks = field(repr=False)
    t: NDArray[np.float64] = field(repr=False)
    """Each block's natural parameter: -inf if its cells are always 0, and +inf if always 1."""
    row_labels: Labels = field(repr=False)
    column_labels: Labels = field(repr=False)
    trace: NDArray = field(repr=False)
    solver = "newton"

    @classmethod
    def fit(cls, data: Dataset) -> Self:
        from nullsig.models.constrained.solver import Problem, solve

        constraints, kind = data.constraints, data.kind
        blocks = find_blocks(constraints)
        (rows, columns), (some_row, some_column) = blocks.ends(), blocks.examples()
        cells = _cells_counted(blocks, rows, columns, diagonal_surplus(kind))
        *places, values = data.counted_cells()
        totals = np.bincount(blocks.of_cells(*places), values, len(cells))
        families, is_open = [rows, columns + len(some_row)], cells > 0
        if constraints.strata and kind.network:
            stratum = constraints.strata.of_row[some_row].astype(np.int64)
            pairs = stratum[rows] * len(constraints.strata.levels) + stratum[columns]
            families.append(pairs + 2 * len(some_row))
        if constraints.fixed:
            is_open &= constraints.fixed.state(some_row[rows], some_column[columns]) == FREE
        t = np.where(totals > 0, np.inf, -np.inf)
        t[is_open], trace = solve(Problem(kind.domain, cells, totals, families).only(is_open))
        return cls(constraints, blocks, t, data.row_labels, data.column_labels, trace)

    @property
    def kind(self) -> Kind:
        return self.constraints.kind

    @property
    def domain(self) -> str:
        return self.kind.domain

    @property
    def distribution(self) -> Domain:
        return DOMAINS[self.domain]

    @property
    def shape(self) -> tuple[int, int]:
        return self.constraints.shape

    @property
    def iterations(self) -> int:
        return len(self.trace) - 1

    @property
    def residual(self) -> float:
        """The largest relative error of any expected total."""
        return float(self.trace[-1, 2])

    @property
    def total(self) -> float:
        return float(self.constraints.row_sums.sum())

    @property
    def n_multipliers(self) -> int:
        strata = self.constraints.strata
        n_strata = len(strata.levels) if strata and self.kind.network else 0
        n_rows, n_columns = int(self.blocks.row_starts[-1]), int(self.blocks.column_starts[-1])
        if self.kind.undirected:
            return n_rows + n_strata * (n_strata + 1) // 2
        return n_rows + n_columns + n_strata**2

    @cached_property
    def free_cells(self) -> int:
        return round(self._stored_cells() @ np.isfinite(self.t))

    @property
    def forced_cells(self) -> int:
        """Fixed cells count too."""
        return math.prod(self.shape) - self.shape[0] * self.kind.no_diagonal - self.free_cells

    @cached_property
    def expected_nonzeros(self) -> float:
        return float(self._stored_cells() @ self.chances())

    @property
    def entropy(self) -> float:
        is_free = np.isfinite(self.t)
        t, cells = self.t[is_free], self._counted_cells()[is_free]
        mean = self.distribution.mean(t)
        each = self.distribution.log_partition(t, mean) - t * mean
        return float(cells @ each) / (1 + self.kind.undirected)

    def chances(self) -> NDArray:
        """For each block, that a cell is not 0."""
        return np.where(self.t > -np.inf, self.distribution.presence(self.t), 0.0)

    def mean(self, rows: ArrayLike, columns: ArrayLike) -> NDArray:
        return self.distribution.mean(self._t_of_cells(rows, columns))[()]

    def log_tail(self, rows: ArrayLike, columns: ArrayLike, values: ArrayLike) -> NDArray:
        least = np.asarray(values, np.float64)
        t = self._t_of_cells(rows, columns)
        return np.where(least > 0, self.distribution.log_tail(t, np.maximum(least, 1e-300)), 0.0)

    def expected_sums(self) -> tuple[NDArray, NDArray]:
        return self._line_sums(self.distribution.mean(self.t), diagonal_surplus(self.kind))

    def sum_variances(self) -> tuple[NDArray, NDArray]:
        variances = self.distribution.variance(self.t, self.distribution.mean(self.t))
        surplus = diagonal_surplus(self.kind)  # twice a loop has four times its variance
        return self._line_sums(variances * np.isfinite(self.t), 3 if surplus > 0 else surplus)

    def sample(self, rng: np.random.Generator | int | None = None) -> "csr_array":
        from nullsig._jit.rng import stream_from

        return self.draw(stream_from(rng)).to_csr()

    def draw(self, stream: "Stream") -> Cells:
        return self._sampler.draw(stream)

    def save(self, path: Path | str) -> None:
        header, arrays = self.constraints.to_archive()
        header |= {
            "format_version": FORMAT_VERSION,
            "row_labels": labels_to_json(self.row_labels),
            "column_labels": labels_to_json(self.column_labels),
        }
        pack("blocks", self.blocks, header, arrays)
        write_archive(path, header, arrays | {"t": self.t, "trace": self.trace})

    @classmethod
    def from_archive(cls, header: dict[str, Any], arrays: dict[str, NDArray]) -> Self:
        return cls(
            Constraints.from_archive(header, arrays),
            unpack("blocks", Blocks, header, arrays),
            arrays["t"],
            labels_from_json(header["row_labels"]),
            labels_from_json(header["column_labels"]),
            arrays["trace"],
        )

    @cached_property
    def _sampler(self) -> "BlockListSampler":
        check_sample_size(self.expected_nonzeros)
        from nullsig.models.constrained.sampler import BlockListSampler

        return BlockListSampler(self)

    def _t_of_cells(self, rows: Any, columns: Any) -> NDArray:
        blocks = self.blocks.of_cells(rows, columns)
        exists = blocks >= 0
        if self.kind.no_diagonal:
            nodes = np.arange(self.shape[0])
            exists = nodes[rows] != nodes[columns]
        return np.where(exists, self.t[blocks], -np.inf)

    def _counted_cells(self) -> NDArray:
        return _cells_counted(self.blocks, *self.blocks.ends(), diagonal_surplus(self.kind))

    def _stored_cells(self) -> NDArray:
        return _cells_counted(self.blocks, *self.blocks.ends(), -self.kind.no_diagonal)

    def _line_sums(self, by_block: NDArray, surplus: int) -> tuple[NDArray, NDArray]:
        blocks = self.blocks
        (rows, columns), (heights, widths) = blocks.ends(), blocks.sizes()
        totals = by_block * _cells_counted(blocks, rows, columns, surplus)
        of_rows = np.bincount(rows, totals, len(heights)) / heights
        in_parts = (np.bincount(columns, totals, len(widths)) / widths)[blocks.column_group]
        of_columns = np.bincount(blocks.column_keys % self.shape[1], in_parts, self.shape[1])
        return of_rows[blocks.row_group], of_columns


def _cells_counted(blocks: Blocks, rows: NDArray, columns: NDArray, surplus: int) -> NDArray:
    """The size of each block, if a cell on the diagonal counts `surplus` times more than once."""
    heights, widths = (sizes.astype(np.float64) for sizes in blocks.sizes())
    return heights[rows] * (widths[columns] + surplus * (rows == columns))
