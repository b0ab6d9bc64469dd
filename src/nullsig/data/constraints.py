"""What a null model keeps of the data."""

from dataclasses import dataclass, field

from numpy.typing import NDArray

from nullsig.data.cells import Kind

TOTALS_IN_FULL = {
    None: ("row and column totals", "row and column totals"),
    "directed": ("in- and out-degrees", "weight into and out of each node"),
    "undirected": ("degrees", "weight at each node"),
}
"""What the totals of binary and of weighted data are called, for each kind of network."""
MATRICES = {"binary": "{}", "integer": "{} of counts", "real": "{} of real weights"}


@dataclass(frozen=True, eq=False)
class Constraints:
    """All that a fit, or the choice of a setting, may know about the data.

    The data and every sample of an exact null meet the same constraints. So whatever is computed
    from them alone cannot bias a test.
    """

    kind: Kind
    row_sums: NDArray = field(repr=False)
    """For a network, the out-degrees. An undirected self-loop counts twice."""
    column_sums: NDArray = field(repr=False)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.row_sums), len(self.column_sums)

    @property
    def description(self) -> str:
        """A plural noun phrase, as in "more structure than the degrees explain"."""
        if not self.kind.network:
            return "row and column totals"
        return "total weights of the nodes" if self.kind.weighted else "degrees"

    @property
    def allowed_matrices(self) -> str:
        """A singular noun phrase, as in "every table with ... is equally likely"."""
        kind = self.kind
        matrix = f"{kind.network} network" if kind.network else "table"
        loops = ", self-loops allowed," if kind.self_loops else ""
        totals = TOTALS_IN_FULL[kind.network][kind.weighted]
        return f"{MATRICES[kind.domain].format(matrix)}{loops} with exactly the data's {totals}"
