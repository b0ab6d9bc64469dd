"""Nulls that put the data's own values in a random order: within lines, or over the links."""

from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from nullsig._jit import kernel
from nullsig._jit.rng import Stream, named_stream, next_below
from nullsig._text import listed
from nullsig.config.options import SamplingOptions
from nullsig.data.cells import Cells
from nullsig.data.dataset import Dataset
from nullsig.data.knowledge import FixedCells
from nullsig.models.cell_model import CellModel
from nullsig.models.maxent.sampler import Members, Ones, as_cells, members
from nullsig.nulls.base import Null
from nullsig.nulls.swap.limits import Fixed, is_fixed, seen_from_columns, seen_from_rows


class WithinRowsNull(Null):
    """Each non-zero value draws a place that no other has, so zeros cost nothing."""

    keeps_totals = False
    side: ClassVar = 0
    """0 if values stay in their row, and 1 if in their column."""

    def __init__(
        self, name: str, data: Dataset, model: CellModel, options: SamplingOptions
    ) -> None:
        super().__init__(name, data, model, options)
        ends, strata = (data.cells.row_of_cell(), data.cells.indices), data.knowledge.strata
        # Only rows and nodes have strata.
        self.strata = strata if self.side or data.kind.network else None
        of_place = self.strata.of_row if self.strata else np.zeros(data.shape[1 - self.side], int)
        lines, stratum = ends[self.side], of_place[ends[1 - self.side]]
        order = np.lexsort((stratum, lines))
        self.lines, self.stratum = lines[order].astype(np.uint32), stratum[order].astype(np.uint32)
        self.values = None if data.cells.values is None else data.cells.values[order]
        self.places = members(of_place)
        rows, columns = (np.zeros(size, np.int32) for size in data.shape)
        fixed = data.constraints.fixed or FixedCells(rows, columns, np.zeros((1, 1), np.uint8))
        self.fixed = (seen_from_columns if self.side else seen_from_rows)(fixed)

    def draw(self, index: int) -> Cells:
        kind, stream = self.data.kind, named_stream(self.seed, self.name, index)
        places, drawn = self.places._replace(lines=self.places.lines.copy()), self.lines.copy()
        _draw_places(stream, self.lines, self.stratum, places, self.fixed, kind.no_diagonal, drawn)
        ones = Ones(drawn, self.lines) if self.side else Ones(self.lines, drawn)
        return as_cells(ones, self.values, kind, self.data.shape)

    @property
    def keeps(self) -> str:
        within = f" within each {self.strata.name or 'stratum'}" if self.strata else ""
        return f"values of each {'column' if self.side else 'row'}{within}"

    @property
    def assumes(self) -> str:
        around = ", around the missing cells" if self.constraints.n_missing else ""
        return f"Every order of the {self.keeps} is equally likely{around}."


class WithinColumnsNull(WithinRowsNull):
    side = 1


@kernel
def _draw_places(
    stream: Stream,
    lines: NDArray,
    strata: NDArray,
    places: Members,
    fixed: Fixed,
    no_diagonal: bool,
    drawn: NDArray,
) -> None:
    """Shuffle a stratum's places only as far as the line's cells need, and pass over fixed ones."""
    used = 0
    for cell in range(len(lines)):
        line, stratum = lines[cell], strata[cell]
        if cell == 0 or line != lines[cell - 1] or stratum != strata[cell - 1]:
            used = int(np.int64(places.starts[stratum]))
        while True:
            other = used + next_below(stream, places.starts[stratum + 1] - used)
            place = drawn[cell] = places.lines[other]
            places.lines[other], places.lines[used] = places.lines[used], place
            used += 1
            if not (is_fixed(fixed, line, place) or (no_diagonal and place == line)):
                break


class OverLinksNull(Null):
    keeps_totals = False

    def __init__(
        self, name: str, data: Dataset, model: CellModel, options: SamplingOptions
    ) -> None:
        super().__init__(name, data, model, options)
        rows, columns, kind = data.cells.row_of_cell(), data.cells.indices, data.kind
        once = np.flatnonzero(rows <= columns) if kind.undirected else np.arange(len(rows))
        self.groups, strata = np.zeros(len(once), np.int64), data.knowledge.strata
        if strata:
            ends = strata.of_row[[rows[once], columns[once] if kind.network else rows[once]]]
            ends = np.sort(ends, axis=0) if kind.undirected else ends
            self.groups = ends[0] * np.int64(len(strata.levels)) + ends[1]
        order = once[np.argsort(self.groups, kind="stable")]
        self.groups.sort()
        self.links = Ones(rows[order].astype(np.uint32), columns[order].astype(np.uint32))
        self.weights = np.asarray(data.cells.values)[order]

    def draw(self, index: int) -> Cells:
        order = np.random.default_rng(named_stream(self.seed, self.name, index)).permutation(
            len(self.weights)
        )
        order = order[np.argsort(self.groups[order], kind="stable")]
        return as_cells(self.links, self.weights[order], self.data.kind, self.data.shape)

    @property
    def keeps(self) -> str:
        links = "links" if self.data.kind.network else "non-zero cells"
        return listed([links, f"list of weights{self._within}"])

    @property
    def assumes(self) -> str:
        return (
            f"The same cells are non-zero, and every order of their weights{self._within} is "
            "equally likely."
        )

    @property
    def _within(self) -> str:
        if not (strata := self.data.knowledge.strata):
            return ""
        if self.data.kind.network:
            return f" between each two {strata.name} groups".replace("  ", " ")
        return f" within each {strata.name or 'stratum'}"
