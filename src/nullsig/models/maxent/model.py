"""A fitted MaxEnt model, and its file format."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nullsig.data.archive import read_archive, write_archive
from nullsig.data.cells import Cells, Kind
from nullsig.data.dataset import Labels, labels_from_json, labels_to_json
from nullsig.errors import InputError
from nullsig.io.memory import as_dataset
from nullsig.models.cell_model import check_sample_size
from nullsig.models.constrained.block_model import FORMAT_VERSION as NEWEST_FORMAT
from nullsig.models.constrained.block_model import BlockModel
from nullsig.models.constrained.model import ConstrainedModel
from nullsig.models.maxent.domains import DOMAINS, Domain
from nullsig.models.maxent.double_double import rounded_sum
from nullsig.models.maxent.margins import diagonal_surplus
from nullsig.models.maxent.sums import CellFunction, Parameters, the_mean
from nullsig.models.maxent.tiers import Lines, TierSplit, shown_multipliers
from nullsig.models.two_totals.fill import FillModel
from nullsig.models.two_totals.normal import NormalModel

if TYPE_CHECKING:
    from pandas import Series
    from scipy.sparse import csr_array

    from nullsig._jit.rng import Stream
    from nullsig.models.maxent.sampler import Sampler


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
    def groups(self) -> tuple[NDArray, NDArray]:
        """The group of each row and of each column. The lines of a group share a multiplier."""
        return self.rows.group, self.columns.group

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

        Examples
        --------
        >>> import nullsig
        >>> nullsig.fit([[1, 1, 0], [0, 0, 1]]).mean([[0], [1]], [0, 1, 2]).round(2)
        array([[0.67, 0.67, 0.67],
               [0.33, 0.33, 0.33]])
        """
        return self._on_cells(the_mean, 1, rows, columns)

    def log_tail(self, rows: ArrayLike, columns: ArrayLike, values: ArrayLike) -> NDArray:
        """The natural log of the chance that each of these cells is at least its value."""
        least = np.asarray(values, np.float64)
        is_free = self._on_cells(lambda t, _: np.ones_like(t), 0, rows, columns) > 0
        t = self._on_cells(lambda t, _: t, 0, rows, columns)
        forced = np.where(self.mean(rows, columns) >= least, 0.0, -np.inf)
        return np.where(is_free & (least > 0), self.distribution.log_tail(t, least), forced)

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

        weight = log_weight(self, matrix, self._total(self._split.ones))
        return (weight - self._log_partition) / (1 + self.kind.undirected)

    def sample(self, rng: np.random.Generator | int | None = None) -> "csr_array":
        """Draw one matrix, in time proportional to its lines and non-zero cells."""
        from nullsig._jit.rng import stream_from

        return self.draw(stream_from(rng)).to_csr()

    def draw(self, stream: "Stream") -> Cells:
        """As `sample`, from one of nullsig's random streams and as bare arrays."""
        return self.sampler.draw(stream)

    @cached_property
    def sampler(self) -> "Sampler":
        check_sample_size(self.expected_nonzeros)
        # Fitting and loading need no compiler, so they do not wait for its import.
        from nullsig.models.maxent.sampler import Sampler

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
    def _split(self) -> TierSplit:
        return TierSplit(self.rows, self.columns, self.kind)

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

    def _on_cells(self, function: CellFunction, at_one: float, rows: Any, columns: Any) -> NDArray:
        exists = self._nodes[rows] != self._nodes[columns] if self.kind.no_diagonal else np.True_
        groups = self.rows.group[rows], self.columns.group[columns]
        return self._on_blocks(function, at_one, *groups, exists)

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


FittedModel = MaxEntModel | BlockModel
BLOCK_MODELS: tuple[type[BlockModel], ...] = ConstrainedModel, FillModel, NormalModel


def _labelled(values: NDArray, labels: Labels, name: str) -> "Series":
    from pandas import Index, Series

    return Series(values, Index(labels, tupleize_cols=False), name=name, copy=True)


def load_model(path: Path | str) -> FittedModel:
    """Open a saved MaxEnt model, of this release or any earlier one.

    Parameters
    ----------
    path : str or path
        A `model.npz` in a results folder, or a file from `MaxEntModel.save`.

    Returns
    -------
    MaxEntModel, ConstrainedModel, FillModel or NormalModel
        As `fit` returned it.

    Examples
    --------
    >>> import tempfile, nullsig
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     nullsig.fit([[1, 1, 0], [0, 0, 1]]).save(f"{folder}/model.npz")
    ...     nullsig.load_model(f"{folder}/model.npz").shape
    (2, 3)
    """
    header, arrays = read_archive(path)
    if "format_version" not in header:
        raise InputError(f"{path}: this file holds no model.")
    if header["format_version"] > NEWEST_FORMAT:
        raise InputError(
            f"{path}: this model has format {header['format_version']}, and this nullsig reads "
            f"up to {NEWEST_FORMAT}. Upgrade nullsig."
        )
    if header["format_version"] == FORMAT_VERSION:
        return MaxEntModel(**read_fields(header, arrays))
    by_name = {each.__name__: each for each in BLOCK_MODELS}
    return by_name[header.get("model", "ConstrainedModel")].from_archive(header, arrays)


def log_weight(model: MaxEntModel, matrix: Any, forced_ones: float) -> float:
    """`Σ t · value` over the free cells, each as often as the row sums count it, or -inf."""
    kind = model.kind
    # The widest reading drops nothing, so that what the model cannot draw is seen.
    data = as_dataset(matrix, "real", kind.network and "directed", True if kind.network else None)
    if data.shape != model.shape:
        raise InputError(f"The matrix has shape {data.shape}, and the model {model.shape}.")
    cells = data.matrix.tocoo()
    values = cells.data
    t, lead = model.parameters(model.rows.group[cells.row], model.columns.group[cells.col])
    times = 1 + diagonal_surplus(kind) * (cells.row == cells.col)
    if kind.weighted:
        allowed = not lead.any() and (kind.domain == "real" or not (values % 1).any())
    else:
        allowed = bool(((values == 1) & (lead >= 0)).all() and times @ (lead > 0) == forced_ones)
    if not (allowed and times.all()) or (kind.undirected and (cells != cells.T).nnz):
        return -np.inf
    return float((times * values * t)[lead == 0].sum())


FORMAT_VERSION = 1


def write_model(model: MaxEntModel, path: Path | str) -> None:
    header = {
        "format_version": FORMAT_VERSION,
        "kind": model.kind._asdict(),
        "solver": model.solver,
        "row_labels": labels_to_json(model.row_labels),
        "column_labels": labels_to_json(model.column_labels),
    }
    arrays = {"trace": model.trace}
    for side, lines in (("row", model.rows), ("column", model.columns)):
        arrays |= {f"{side}_{name}": array for name, array in lines._asdict().items()}
    write_archive(path, header, arrays)


def read_fields(header: dict[str, Any], arrays: dict[str, NDArray]) -> dict[str, Any]:
    """The fields of the model that was written."""
    rows, columns = (
        Lines(*(arrays[f"{side}_{name}"] for name in Lines._fields)) for side in ("row", "column")
    )
    return {
        "kind": Kind(**header["kind"]),
        "rows": rows,
        "columns": columns,
        "row_labels": labels_from_json(header["row_labels"]),
        "column_labels": labels_from_json(header["column_labels"]),
        "solver": header["solver"],
        "trace": arrays["trace"],
    }
