"""Check a reading's cells, and settle what kind of matrix they are."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from nullsig._text import counted
from nullsig.config.reading import KindOptions
from nullsig.data.cells import MAX_COUNT_TOTAL, REAL_RANGE, Cells, Kind
from nullsig.data.dataset import CAUTION, Dataset, Labels
from nullsig.data.knowledge import Knowledge
from nullsig.errors import ConfigError, InputError
from nullsig.io.missing import MARK
from nullsig.io.reading import Reading

MAX_SIZE = 2**31 - 2
SYMMETRY_TOLERANCE = 1e-12
RANGES = {"real": REAL_RANGE, "signed": (0, 1e50)}  # a signed fit takes fourth powers


def build_dataset(reading: Reading, options: KindOptions, name: str) -> Dataset:
    draft = _Draft(reading, options.domain == "signed")
    network = options.network or reading.network
    if network and options.domain == "signed":
        raise ConfigError("domain: `signed` is for tables, and this is a network.")
    if network:
        draft.make_network(network, bool(options.self_loops), options.domain == "binary")
    elif options.self_loops:
        raise ConfigError("self_loops: only a network has them. Set `network` too.")
    else:
        draft.set_missing_aside()
    kind = Kind(draft.settle_domain(options.domain), network, bool(options.self_loops))
    cells, missing = Cells.from_csr(draft.matrix, kind.value_type), draft.missing
    if missing is not None and kind.undirected:
        missing = (missing + missing.T).tocsr()
    if reading.has_missing and not reading.variables:
        n_missing = 0 if missing is None else missing.nnz
        draft.notes.append(f"Took {counted(n_missing, 'cell')} as missing.")
    return Dataset(
        *(cells, draft.rows, draft.columns, kind, reading.format, name, draft.notes),
        variables=reading.variables,
        impossible=reading.impossible,
        attributes=reading.attributes,
        knowledge=Knowledge(missing=None if missing is None else Cells.from_csr(missing)),
    )


class _Draft:
    """A canonical matrix of finite, non-zero cells, on its way to a Dataset."""

    def __init__(self, reading: Reading, signed: bool) -> None:
        matrix = reading.matrix
        if max(*matrix.shape, matrix.nnz) > MAX_SIZE:
            raise InputError(f"The limit is {MAX_SIZE:,} rows, columns or non-zero cells.")
        if 0 in matrix.shape:
            raise InputError(f"The table has {matrix.shape[0]} rows and {matrix.shape[1]} columns.")
        if not (matrix.has_canonical_format and matrix.data.all()):
            # A narrow type could overflow as repeated cells add up.
            matrix = matrix.astype(bool if matrix.dtype == bool else np.float64)
            matrix.sum_duplicates()
            matrix.eliminate_zeros()
        self.matrix, self.notes = matrix, list(reading.notes)
        self.rows: Labels = reading.row_labels or range(matrix.shape[0])
        self.columns: Labels = reading.column_labels or range(matrix.shape[1])
        self.missing: csr_array | None = None
        is_marked = (matrix.data == MARK) & reading.has_missing
        self._refuse(~(np.isfinite(matrix.data) | is_marked), "Cells must be finite numbers.")
        if not signed:
            hint = "Cells must be numbers of 0 or more, unless a table has `domain: signed`."
            self._refuse(matrix.data < 0, hint)

    def set_missing_aside(self) -> None:
        if (is_missing := self.matrix.data == MARK).any():
            self.missing, self.matrix = self.matrix.astype(bool), self.matrix.copy()
            self.missing.data, self.matrix.data[is_missing] = is_missing, 0
            self.missing.eliminate_zeros()
            self.matrix.eliminate_zeros()

    def make_network(self, direction: str, self_loops: bool, presence: bool) -> None:
        if len(self.rows) != len(self.columns):
            raise InputError(
                f"A network's matrix is square, and this one has {len(self.rows):,} rows and "
                f"{len(self.columns):,} columns. For two kinds of node, leave out `network`."
            )
        self._align_nodes()
        looped = np.flatnonzero(self.matrix.diagonal())
        if len(looped) and not self_loops:
            n_loops = np.count_nonzero(self.matrix.diagonal()[looped] != MARK)
            self.matrix = self.matrix.copy()  # it may be the caller's
            self.matrix[looped, looped] = 0
            self.matrix.eliminate_zeros()
            if n_loops:
                dropped = counted(int(n_loops), "self-loop")
                self.notes.append(f"Dropped {dropped}. Set `self_loops: true` to keep them.")
        self.set_missing_aside()
        if direction == "undirected":
            self._make_symmetric(presence)

    def settle_domain(self, asked: str | None) -> str:
        values = self.matrix.data
        n_weighted = np.count_nonzero(values != 1)
        if asked == "binary" and n_weighted:
            self.notes.append(f"Read {n_weighted:,} values other than 0 and 1 as present.")
        if asked == "binary" or not (asked or n_weighted):
            return "binary"
        fractional = values != np.floor(values) if values.dtype.kind == "f" else np.array(False)
        if asked in ("real", "signed") or (asked is None and fractional.any()):
            sizes, (low, high) = np.abs(values, dtype=np.float64), RANGES[asked or "real"]
            extreme = (sizes < low) | (sizes > high)
            self._refuse(extreme, f"Real weights must lie between {low:g} and {high:g} in size.")
            return asked or "real"
        self._refuse(fractional, "Counts must be whole. Use `domain: real` for other weights.")
        if (total := values.sum(dtype=np.float64)) > MAX_COUNT_TOTAL:
            raise InputError(
                f"The counts add up to {total:.3g}, and the limit is {MAX_COUNT_TOTAL:.3g}. "
                "Set `domain: real` (--domain real)."
            )
        if asked is None and n_weighted < 0.05 * len(values):
            self.notes.append(
                f"{CAUTION}Only {n_weighted:,} of the non-zero cells are above 1. If the data "
                "means presence, set `domain: binary`."
            )
        return "integer"

    def _align_nodes(self) -> None:
        """Make row i and column i the same node."""
        if self.rows == self.columns:
            return
        rows, columns = list(self.rows), list(self.columns)
        if rows != columns and set(rows) == set(columns) and len(set(rows)) == len(rows):
            place = {label: at for at, label in enumerate(columns)}
            self.matrix = self.matrix[:, [place[label] for label in rows]].sorted_indices()
            self.notes.append("Put the columns in the order of the rows.")
        elif rows == list(range(len(rows))):
            self.rows = self.columns
        elif list(map(str, rows)) != list(map(str, columns)) and columns != list(range(len(rows))):
            row, column = next((r, c) for r, c in zip(rows, columns, strict=True) if r != c)
            raise InputError(
                f"A network's rows and columns name the same nodes, but row {row!r} stands where "
                f"column {column!r} does."
            )
        self.columns = self.rows

    def _make_symmetric(self, presence: bool) -> None:
        matrix = (self.matrix.astype(bool) if presence else self.matrix).astype(np.float64)
        # Real weights may differ by rounding. Counts may not differ at all.
        allowed = matrix * SYMMETRY_TOLERANCE if (matrix.data % 1).any() else matrix * 0
        rows, columns = (abs(matrix - matrix.T) > allowed).nonzero()
        if len(rows):
            row, column = rows[0], columns[0]
            raise InputError(
                f"An undirected network's matrix is symmetric, but from {self.rows[row]!r} to "
                f"{self.rows[column]!r} it holds {self.matrix[row, column]:.15g}, and back "
                f"{self.matrix[column, row]:.15g}. Use `network: directed`, or correct the matrix."
            )
        self.matrix = self.matrix.maximum(self.matrix.T).tocsr()

    def _refuse(self, wrong: NDArray[np.bool_], hint: str) -> None:
        if wrong.any():
            place = int(wrong.argmax())
            row = self.rows[int(np.searchsorted(self.matrix.indptr, place, side="right")) - 1]
            column, value = self.columns[self.matrix.indices[place]], self.matrix.data[place]
            raise InputError(f"row {row!r}, column {column!r} holds {value}. {hint}")
