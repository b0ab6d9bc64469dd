"""A sparse matrix as bare arrays, and the kinds of matrix."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array


MAX_COUNT_TOTAL = 2**52
REAL_RANGE = 1e-100, 1e100


class Kind(NamedTuple):
    """What sort of matrix a dataset is, which decides its null models and statistics."""

    domain: str = "binary"
    """`binary`, `integer`, `real`, or `signed` for a table of any real numbers."""
    network: str | None = None
    """`directed` or `undirected`. None is a table."""
    self_loops: bool = False
    """Whether a network's diagonal cells exist. Always False for a table."""

    @property
    def weighted(self) -> bool:
        return self.domain != "binary"

    @property
    def signed(self) -> bool:
        return self.domain == "signed"

    @property
    def value_type(self) -> type | None:
        """That of `Cells.values`."""
        return {"integer": np.int64, "real": np.float64, "signed": np.float64}.get(self.domain)

    @property
    def undirected(self) -> bool:
        return self.network == "undirected"

    @property
    def no_diagonal(self) -> bool:
        return bool(self.network) and not self.self_loops

    def __str__(self) -> str:
        if not self.network:
            return f"{self.domain} table"
        return f"{self.domain} {self.network} network" + (
            " with self-loops" if self.self_loops else ""
        )


class Cells(NamedTuple):
    """A matrix in compressed rows, without the cost of building a SciPy array for each sample.

    Row i holds the columns `indices[indptr[i]:indptr[i + 1]]`, each once, in any order. No zero
    is stored. An undirected edge stands on both sides of the diagonal, and a self-loop once.
    """

    indptr: NDArray[np.int32]
    indices: NDArray[np.int32]
    n_columns: int
    values: NDArray | None = None
    """None for binary data, int64 for integer data and float64 for any other."""

    @property
    def n_rows(self) -> int:
        return len(self.indptr) - 1

    def row_of_cell(self) -> NDArray[np.int32]:
        return np.repeat(np.arange(self.n_rows, dtype=np.int32), np.diff(self.indptr))

    def weights(self) -> NDArray[np.float64]:
        """The values as a new array of floats, which for binary data are 1."""
        return np.ones(len(self.indices)) if self.values is None else self.values.astype(np.float64)

    @classmethod
    def from_csr(cls, matrix: "csr_array", value_type: type | None = None) -> "Cells":
        """Without `value_type`, only which cells are stored."""
        values = None if value_type is None else matrix.data.astype(value_type)
        indptr, indices = matrix.indptr.astype(np.int32), matrix.indices.astype(np.int32)
        return cls(indptr, indices, matrix.shape[1], values)

    def to_csr(self) -> "csr_array":
        """Copy into a SciPy array with sorted indices."""
        from scipy.sparse import csr_array

        values = np.ones(len(self.indices), np.int64) if self.values is None else self.values
        shape = (self.n_rows, self.n_columns)
        matrix = csr_array((values, self.indices, self.indptr), shape=shape, copy=True)
        matrix.sort_indices()
        return matrix
