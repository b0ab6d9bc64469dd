"""A matrix with its labels, and how it was read."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig.data.archive import pack, read_archive, unpack, write_archive
from nullsig.data.cells import Cells, Kind
from nullsig.data.constraints import Constraints
from nullsig.data.frequencies import Frequencies, Variable
from nullsig.data.knowledge import Knowledge, Strata, fixed_cells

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
CAUTION = "Caution: "
"""Opens a note that changes how a result is to be read. The verdict repeats it."""
SWAPPED = "Rows and columns were swapped, as `transpose` asks."


class Group(NamedTuple):
    """Says that a dataset is one level of `by` in a larger one."""

    source: str
    column: str
    level: str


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
    impossible: NDArray[np.bool_] | None = field(default=None, repr=False)
    """Their structural zeros, with an axis for each variable."""
    path: Path | None = field(default=None, repr=False)
    """The file that it was read from, if any. Then come its hash, and the keys that were set."""
    sha256: str | None = field(default=None, repr=False)
    read_with: dict[str, Any] = field(default_factory=dict, repr=False)
    attributes: dict[str, list[Any]] = field(default_factory=dict, repr=False)
    """Further columns, with a value or None for each row."""
    knowledge: Knowledge = field(default=Knowledge(), repr=False)
    group: Group | None = field(default=None, repr=False)
    other_items: Sequence[str] = field(default=(), repr=False)
    """Those of the larger dataset that this group lacks."""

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
        strata, missing, known, _ = self.knowledge
        if self.knowledge.is_empty:
            return Constraints(self.kind, self.row_sums, self.column_sums)
        return Constraints(
            *(self.kind, self.row_sums, self.column_sums),
            strata=strata,
            stratum_sums=self._stratum_sums(strata) if strata else None,
            fixed=fixed_cells(self.matrix, self.knowledge, bool(self.kind.network)),
            n_missing=self.count_once(missing) if missing else 0,
            known=known,
        )

    @cached_property
    def frequencies(self) -> Frequencies:
        """Of categorical records. A run of equal records is one line."""
        items = self.cells.indices.reshape(self.cells.n_rows, len(self.variables))
        starts = np.flatnonzero(np.append(True, (items[1:] != items[:-1]).any(axis=1)))
        sizes = [len(variable.levels) for variable in self.variables]
        levels = (items[starts] - np.cumsum([0, *sizes[:-1]])).T
        return Frequencies(
            self.variables,
            np.ascontiguousarray(levels, np.min_scalar_type(max(sizes))),
            np.diff(starts, append=len(items)),
            self.impossible,
            self.knowledge.strata.name if self.knowledge.strata else None,
        )

    def counted_cells(self) -> tuple[NDArray, NDArray, NDArray]:
        """The row and column of each stored cell, and what it adds to its row's sum."""
        rows, columns, values = self.cells.row_of_cell(), self.cells.indices, self.cells.weights()
        if self.kind.undirected:
            values[rows == columns] *= 2
        return rows, columns, values

    def _stratum_sums(self, strata: Strata) -> Cells:
        from scipy.sparse import csr_array

        rows, columns, values = self.counted_cells()
        n_columns = len(strata.levels) if self.kind.network else self.shape[1]
        places = strata.of_row[rows], strata.of_row[columns] if self.kind.network else columns
        return Cells.from_csr(csr_array((values, places), (len(strata.levels), n_columns)), float)

    def count_once(self, cells: Cells) -> int:
        """How many cells a matrix of this kind has, where an undirected edge counts once."""
        if self.kind.undirected and self.kind.self_loops:
            return int(np.count_nonzero(cells.row_of_cell() <= cells.indices))
        return len(cells.indices) // (1 + self.kind.undirected)

    def _sum_by(self, lines: NDArray, length: int) -> NDArray:
        # Counts are added as floats, which is exact because their total is limited.
        sums = np.bincount(lines, self.cells.values, length)
        return sums.astype(self.kind.value_type or np.int64)

    @property
    def nonzeros(self) -> int:
        """An undirected edge counts once."""
        return self.count_once(self.cells)

    @property
    def n_cells(self) -> int:
        """The positions that can hold a value: all, but missing ones and an absent diagonal."""
        (rows, columns), missing = self.shape, self.knowledge.missing
        return (
            rows * columns - rows * self.kind.no_diagonal - (len(missing.indices) if missing else 0)
        )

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
    header: dict[str, Any] = {
        key: getattr(data, key)
        for key in ("kind", "format", "name", "notes", "variables", "sha256", "other_items")
    }
    header |= {
        "rows": labels_to_json(data.row_labels),
        "columns": labels_to_json(data.column_labels),
        "attributes": data.attributes,
        "file": data.path and data.path.name,
        "known": data.knowledge[2:],
    }
    arrays: dict[str, NDArray] = {} if data.impossible is None else {"impossible": data.impossible}
    pack("cells", data.cells, header, arrays)
    pack("strata", data.knowledge.strata, header, arrays)
    pack("missing", data.knowledge.missing, header, arrays)
    write_archive(path, header, arrays)


def load_dataset(path: Path | str) -> Dataset:
    header, arrays = read_archive(path)
    parts = {"cells": Cells, "strata": Strata, "missing": Cells}
    cells, strata, missing = (unpack(name, kind, header, arrays) for name, kind in parts.items())
    return Dataset(
        cells,
        labels_from_json(header["rows"]),
        labels_from_json(header["columns"]),
        kind=Kind(*header["kind"]),
        variables=[Variable(*variable) for variable in header["variables"]],
        impossible=arrays.get("impossible"),
        path=header["file"] and Path(header["file"]),
        knowledge=Knowledge(strata, missing, *header["known"]),
        **{
            key: header[key]
            for key in ("format", "name", "notes", "sha256", "attributes", "other_items")
        },
    )
