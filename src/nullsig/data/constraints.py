"""What a null model keeps of the data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from nullsig._text import counted, listed
from nullsig.data.archive import pack, unpack
from nullsig.data.cells import Cells, Kind
from nullsig.data.knowledge import FixedCells, Strata

TOTALS_IN_FULL = {
    None: ("row and column totals", "row and column totals"),
    "directed": ("in- and out-degrees", "weight into and out of each node"),
    "undirected": ("degrees", "weight at each node"),
}
"""What the totals of binary and of weighted data are called, for each kind of network."""
WITH_FILL = {
    None: "row and column totals and counts of non-zero cells",
    "directed": "in- and out-degrees and strengths",
    "undirected": "degrees and strengths",
}
WITH_SQUARES = "rows’ and columns’ sums and sums of squares"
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
    strata: Strata | None = field(default=None, repr=False)
    stratum_sums: Cells | None = field(default=None, repr=False)
    """A row for each stratum: its column totals, or in a network its links to each stratum."""
    fixed: FixedCells | None = field(default=None, repr=False)
    n_missing: int = 0
    known: Sequence[list[int]] = field(default=(), repr=False)
    """No row of a table may gain one of these itemsets."""
    fill: bool = False
    """Whether the number of non-zero cells is kept wherever a sum is."""

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.row_sums), len(self.column_sums)

    @property
    def are_only_totals(self) -> bool:
        return not (self.strata or self.fixed)

    @property
    def column_sums_by_part(self) -> tuple[NDArray, NDArray, NDArray]:
        """Parts, columns and their sums. A table has a part for each stratum, and else one."""
        sums, n_columns = self.stratum_sums, self.shape[1]
        if sums is None or self.kind.network or not len(sums.indices):
            return np.zeros(n_columns, np.int64), np.arange(n_columns), self.column_sums
        return sums.row_of_cell(), sums.indices, np.asarray(sums.values)

    @property
    def description(self) -> str:
        """A plural noun phrase, as in "more structure than the degrees explain"."""
        totals = "total weights of the nodes" if self.kind.weighted else "degrees"
        totals = totals if self.kind.network else "row and column totals"
        granted = self._with_strata(self._two_totals or totals)
        if self.n_missing:
            granted.append(counted(self.n_missing, "missing cell"))
        if self.known:
            noun = "known group" if self.kind.network else "known itemset"
            granted.append(counted(len(self.known), noun))
        needs_comma = len(granted) == 2 and (
            self._two_totals or (self.strata and not self.kind.network)
        )
        return ", and ".join(granted) if needs_comma else listed(granted)

    @property
    def allowed_matrices(self) -> str:
        """A singular noun phrase, as in "every table with ... is equally likely"."""
        kind = self.kind
        matrix = f"{kind.network} network" if kind.network else "table"
        loops = ", self-loops allowed," if kind.self_loops else ""
        return (
            f"{MATRICES[kind.domain].format(matrix)}{loops} with exactly the data's {self.in_full}"
        )

    @property
    def in_full(self) -> str:
        """As `description`, with all that a paper's methods need."""
        totals = self._two_totals or TOTALS_IN_FULL[self.kind.network][self.kind.weighted]
        granted = self._with_strata(totals)
        if self.strata:
            granted[-1] += f" ({len(self.strata.levels):,} in all)"
        if self.n_missing:
            granted.append(f"zeros in {counted(self.n_missing, 'missing cell')}")
        if self.known and self.kind.network:
            granted.append(f"links within {counted(len(self.known), 'known group')} of nodes")
        elif self.known:
            granted.append(f"rows for {counted(len(self.known), 'known itemset')}")
        return listed(granted)

    @property
    def _two_totals(self) -> str:
        return WITH_FILL[self.kind.network] if self.fill else WITH_SQUARES * self.kind.signed

    def _with_strata(self, totals: str) -> list[str]:
        if not self.strata:
            return [totals]
        if not self.kind.network:
            return [f"{totals} within each {self.strata.name or 'stratum'}"]
        links = "links and weights" if self.fill else "weights" if self.kind.weighted else "links"
        groups = f"{self.strata.name} groups".lstrip()
        return [totals, f"{links} between {groups}"]

    def to_archive(self) -> tuple[dict[str, Any], dict[str, NDArray]]:
        header = {"kind": self.kind._asdict(), "n_missing": self.n_missing, "known": self.known}
        header["fill"] = self.fill
        arrays = {"row_sums": self.row_sums, "column_sums": self.column_sums}
        parts = {"strata": self.strata, "stratum_sums": self.stratum_sums, "fixed": self.fixed}
        for name, part in parts.items():
            pack(name, part, header, arrays)
        return header, arrays

    @classmethod
    def from_archive(cls, header: Mapping[str, Any], arrays: Mapping[str, NDArray]) -> Self:
        parts = {"strata": Strata, "stratum_sums": Cells, "fixed": FixedCells}
        return cls(
            Kind(**header["kind"]),
            arrays["row_sums"],
            arrays["column_sums"],
            n_missing=header["n_missing"],
            known=header["known"],
            fill=header.get("fill", False),
            **{name: unpack(name, kind, header, arrays) for name, kind in parts.items()},
        )
