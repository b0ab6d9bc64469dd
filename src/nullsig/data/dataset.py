"""A matrix with its labels, and how it was read."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig.data.archive import read_archive, write_archive
from nullsig.data.cells import Cells, Kind
from nullsig.data.constraints import Constraints

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Labels = Sequence[Hashable]


def labels_to_json(labels: Labels) -> int | list[Any]:
    """Strings, numbers, None and tuples of them survive. Any other label becomes its text."""
    if isinstance(labels, range) and labels == range(len(labels)):
        return len(labels)
    return [label if type(label) is str else _to_json(label) for label in labels]


def labels_from_json(stored: int | list[Any]) -> Labels:
    return range(stored) if isinstance(stored, int) else list(map(_from_json, stored))


def _to_json(label: Any) -> Any:
    if isinstance(label, tuple):
        return [_to_json(part) for part in label]
    if isinstance(label, np.generic) and label.dtype.kind in "biuf":
        return label.item()
    return label if isinstance(label, str | int | float | None) else str(label)


def _from_json(stored: Any) -> Hashable:
    return tuple(map(_from_json, stored)) if isinstance(stored, list) else stored


LABELS_SHOWN = 5


class Variable(NamedTuple):
    name: str
    levels: list[str]


@dataclass(frozen=True, eq=False)
class Dataset:
    """A matrix with its labels, and how it was read.

    A table's rows are records and its columns items. A network's arcs go from row to column.
    """

    cells: Cells = field(repr=False)
    row_labels: Labels = field(repr=False)
    column_labels: Labels = field(repr=False)
    kind: Kind
    format: str
    name: str
    notes: list[str]
    """A sentence for each thing that was inferred, dropped or merged."""
    variables: Sequence[Variable] = field(default=(), repr=False)
    """For categorical records, whose columns are each variable's levels in turn."""
    path: Path | None = field(default=None, repr=False)
    """The file that it was read from, if any. Then come its hash, and the keys that were set."""
    sha256: str | None = field(default=None, repr=False)
    read_with: dict[str, Any] = field(default_factory=dict, repr=False)

    @cached_property
    def matrix(self) -> "csr_array":
        return self.cells.to_csr()

    @property
    def shape(self) -> tuple[int, int]:
        return self.cells.n_rows, self.cells.n_columns

    @property
    def domain(self) -> str:
        return self.kind.domain

    @cached_property
    def row_sums(self) -> NDArray:
        """For a network, the out-degrees. An undirected self-loop counts twice."""
        if self.kind == Kind():
            return np.diff(self.cells.indptr).astype(np.int64)
        sums = self._sum_by(self.cells.row_of_cell(), self.cells.n_rows)
        return (
            sums + self.matrix.diagonal() if self.kind.undirected and self.kind.self_loops else sums
        )

    @cached_property
    def column_sums(self) -> NDArray:
        if self.kind.undirected:
            return self.row_sums
        return self._sum_by(self.cells.indices, self.cells.n_columns)

    @cached_property
    def constraints(self) -> Constraints:
        return Constraints(self.kind, self.row_sums, self.column_sums)

    def _sum_by(self, lines: NDArray, length: int) -> NDArray:
        # Counts are added as floats, which is exact because their total is limited.
        sums = np.bincount(lines, self.cells.values, length)
        return sums.astype(np.float64 if self.domain == "real" else np.int64)

    @property
    def nonzeros(self) -> int:
        """An undirected edge counts once."""
        if self.kind.undirected:
            return int(np.count_nonzero(self.cells.row_of_cell() <= self.cells.indices))
        return len(self.cells.indices)

    @property
    def n_cells(self) -> int:
        """The positions that can hold a value: all, but for a diagonal without self-loops."""
        rows, columns = self.shape
        return rows * columns - rows * self.kind.no_diagonal

    def presence(self) -> "Dataset":
        """The same data as 0 and 1."""
        kind = self.kind._replace(domain="binary")
        return replace(self, cells=self.cells._replace(values=None), kind=kind)

    def describe(self) -> dict[str, Any]:
        """What `nullsig inspect --json` prints."""
        total = self.row_sums.sum().item()
        if self.kind.undirected:
            total = total / 2 if self.domain == "real" else total // 2
        return {
            "format": self.format,
            **self.kind._asdict(),
            "rows": self.cells.n_rows,
            "columns": self.cells.n_columns,
            "nonzeros": self.nonzeros,
            "total": total,
            "first_rows": _first_names(self.row_labels),
            "first_columns": _first_names(self.column_labels),
            "variables": {name: len(levels) for name, levels in self.variables},
            "notes": self.notes,
        }


def _first_names(labels: Labels) -> list[str]:
    return [] if isinstance(labels, range) else [str(label) for label in labels[:LABELS_SHOWN]]


def save_dataset(data: Dataset, path: Path | str) -> None:
    """Hand a dataset from one pipeline job to the next. The layout is private."""
    header = {
        key: getattr(data, key)
        for key in ("kind", "format", "name", "notes", "variables", "sha256")
    }
    header |= {
        "rows": labels_to_json(data.row_labels),
        "columns": labels_to_json(data.column_labels),
    }
    arrays = {name: part for name, part in data.cells._asdict().items() if np.ndim(part)}
    write_archive(path, header, arrays)


def load_dataset(path: Path | str) -> Dataset:
    header, arrays = read_archive(path)
    rows, columns = labels_from_json(header.pop("rows")), labels_from_json(header.pop("columns"))
    cells = Cells(n_columns=len(columns), **arrays)
    header["variables"] = [Variable(*variable) for variable in header["variables"]]
    return Dataset(cells, rows, columns, Kind(*header.pop("kind")), **header)
