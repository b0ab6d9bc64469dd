"""What all models of independent cells in blocks share. A subclass says what one cell is like."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nullsig.data.archive import pack, unpack, write_archive
from nullsig.data.cells import Cells, Kind
from nullsig.data.constraints import Constraints
from nullsig.data.dataset import Labels, labels_from_json, labels_to_json
from nullsig.models.cell_model import check_sample_size
from nullsig.models.constrained.blocks import Blocks
from nullsig.models.maxent.margins import diagonal_surplus

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from nullsig._jit.rng import Stream
    from nullsig.models.constrained.sampler import BlockListSampler

FORMAT_VERSION = 2


@dataclass(frozen=True, eq=False)
class BlockModel(ABC):
    """Its public methods mean the same as those of `MaxEntModel`."""

    constraints: Constraints
    blocks: Blocks = field(repr=False)
    row_labels: Labels = field(repr=False)
    column_labels: Labels = field(repr=False)
    trace: NDArray = field(repr=False)
    solver = "newton"
    parameters: ClassVar[tuple[str, ...]]
    """The fields that a subclass adds, each with an entry for each block."""

    @abstractmethod
    def block_means(self) -> NDArray: ...

    @abstractmethod
    def block_variances(self) -> NDArray:
        """Exactly 0 where the cells are forced."""

    @abstractmethod
    def block_chances(self) -> NDArray:
        """That a cell is not 0."""

    @abstractmethod
    def block_log_tails(self, blocks: NDArray, least: NDArray) -> NDArray: ...

    @abstractmethod
    def weights(self, blocks: NDArray, units: NDArray) -> NDArray:
        """The values of non-zero cells in these blocks, from uniform numbers in (0, 1]."""

    @property
    def kind(self) -> Kind:
        return self.constraints.kind

    @property
    def domain(self) -> str:
        return self.kind.domain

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
            return len(self.parameters) * (n_rows + n_strata * (n_strata + 1) // 2)
        return len(self.parameters) * (n_rows + n_columns + n_strata**2)

    @cached_property
    def free_cells(self) -> int:
        return round(self.blocks.cells(-self.kind.no_diagonal)[self.block_variances() > 0].sum())

    @property
    def forced_cells(self) -> int:
        """Fixed cells count too."""
        return math.prod(self.shape) - self.shape[0] * self.kind.no_diagonal - self.free_cells

    @cached_property
    def expected_nonzeros(self) -> float:
        return float(self.blocks.cells(-self.kind.no_diagonal) @ self.block_chances())

    def mean(self, rows: ArrayLike, columns: ArrayLike) -> NDArray:
        blocks = self._blocks_of(rows, columns)
        return np.where(blocks >= 0, self._means[blocks], 0.0)[()]

    def log_tail(self, rows: ArrayLike, columns: ArrayLike, values: ArrayLike) -> NDArray:
        least, blocks = np.asarray(values, np.float64), self._blocks_of(rows, columns)
        of_zero = np.where(least > 0, -np.inf, 0.0)
        return np.where(blocks >= 0, self.block_log_tails(blocks, least), of_zero)

    def expected_sums(self) -> tuple[NDArray, NDArray]:
        return self.line_sums(self._means)

    def sum_variances(self) -> tuple[NDArray, NDArray]:
        surplus = diagonal_surplus(self.kind)  # twice a loop has four times its variance
        return self.line_sums(self.block_variances(), 3 if surplus > 0 else surplus)

    def line_sums(self, by_block: NDArray, surplus: int | None = None) -> tuple[NDArray, NDArray]:
        """For each row and each column, the sum over its cells of their blocks' values."""
        blocks = self.blocks
        (rows, columns), (heights, widths) = blocks.ends(), blocks.sizes()
        totals = by_block * blocks.cells(
            diagonal_surplus(self.kind) if surplus is None else surplus
        )
        of_rows = np.bincount(rows, totals, len(heights)) / heights
        in_parts = (np.bincount(columns, totals, len(widths)) / widths)[blocks.column_group]
        of_columns = np.bincount(blocks.column_keys % self.shape[1], in_parts, self.shape[1])
        return of_rows[blocks.row_group], of_columns

    def sample(self, rng: np.random.Generator | int | None = None) -> "csr_array":
        from nullsig._jit.rng import stream_from

        return self.draw(stream_from(rng)).to_csr()

    def draw(self, stream: "Stream") -> Cells:
        return self._sampler.draw(stream)

    def save(self, path: Path | str) -> None:
        header, arrays = self.constraints.to_archive()
        header |= {
            "format_version": FORMAT_VERSION,
            "model": type(self).__name__,
            "row_labels": labels_to_json(self.row_labels),
            "column_labels": labels_to_json(self.column_labels),
        }
        pack("blocks", self.blocks, header, arrays)
        own = {name: getattr(self, name) for name in ("trace", *self.parameters)}
        write_archive(path, header, arrays | own)

    @classmethod
    def from_archive(cls, header: dict[str, Any], arrays: dict[str, NDArray]) -> Self:
        return cls(
            Constraints.from_archive(header, arrays),
            unpack("blocks", Blocks, header, arrays),
            labels_from_json(header["row_labels"]),
            labels_from_json(header["column_labels"]),
            *(arrays[name] for name in ("trace", *cls.parameters)),
        )

    @cached_property
    def _means(self) -> NDArray:
        return self.block_means()

    @cached_property
    def _sampler(self) -> "BlockListSampler":
        check_sample_size(self.expected_nonzeros)
        from nullsig.models.constrained.sampler import BlockListSampler

        return BlockListSampler(self)

    def _blocks_of(self, rows: Any, columns: Any) -> NDArray:
        """-1 for a cell that is in none, and so is always 0."""
        blocks = self.blocks.of_cells(rows, columns)
        if not self.kind.no_diagonal:
            return blocks
        nodes = np.arange(self.shape[0])
        return np.where(nodes[rows] == nodes[columns], -1, blocks)
