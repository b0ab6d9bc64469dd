"""What every reader returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from nullsig.data.frequencies import Variable

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True)
class Reading:
    """A file's cells as they stand in it, before `transpose`, `domain` and `self_loops` apply."""

    format: str
    matrix: "csr_array"
    row_labels: Sequence[Any] | None
    """None where the file names no rows; likewise for columns."""
    column_labels: Sequence[Any] | None
    notes: list[str] = field(default_factory=list)
    """A sentence for each thing that was inferred, dropped or merged."""
    network: str | None = None
    """`directed` or `undirected`, if known. An undirected matrix is symmetric, with a self-loop's
    weight once on the diagonal."""
    variables: Sequence[Variable] = ()
    """For categorical records. The columns are then each variable's levels in turn, labelled
    `variable=level`, and a row has exactly one level of each variable."""
    attributes: dict[str, list[Any]] = field(default_factory=dict)
    """The file's own columns that `strata` and `by` name, or a graph's node attributes."""
    has_missing: bool = False
    """Whether an infinite cell is a missing one."""
    impossible: Any = None
    """The structural zeros of categorical records, as `Dataset` has them."""
