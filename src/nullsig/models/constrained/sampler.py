"""Draw a matrix from a model of blocks, by skipping from one non-zero cell to the next."""

import math
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from nullsig._jit import kernel
from nullsig._jit.rng import Stream, next_unit
from nullsig.data.cells import Cells
from nullsig.models.maxent.sampler import Members, Ones, as_cells, members, room_for, units

if TYPE_CHECKING:
    from nullsig.models.constrained.block_model import BlockModel

CERTAIN = 1e200
"""The hazard of a cell that is never 0. Unlike infinity, it gives 0 for no cells."""


class BlockListSampler:
    def __init__(self, model: "BlockModel") -> None:
        self.model, blocks, chances = model, model.blocks, model.block_chances()
        self.live = np.flatnonzero(chances)
        self.ends = blocks.ends()[0][self.live], blocks.ends()[1][self.live]
        with np.errstate(divide="ignore"):
            self.hazards = np.minimum(-np.log1p(-chances[self.live]), CERTAIN)
        self.rows, columns = members(blocks.row_group), members(blocks.column_group)
        lines = blocks.column_keys[columns.lines] % blocks.n_columns
        self.columns = columns._replace(lines=lines.astype(np.uint32))
        heights, widths = blocks.sizes()
        self.room = room_for(chances[self.live] @ (heights[self.ends[0]] * widths[self.ends[1]]))

    def draw(self, stream: Stream) -> Cells:
        model, kind, drawn = self.model, self.model.kind, np.empty((3, self.room), np.uint32)
        found = _draw(stream, self.rows, self.columns, *self.ends, self.hazards, drawn)
        if found == self.room:
            raise RuntimeError("A MaxEnt sample outgrew its buffer.")
        rows, columns, blocks = drawn[:, :found]
        if kind.undirected or kind.no_diagonal:
            is_kept = rows != columns if kind.no_diagonal else np.True_
            is_kept = is_kept & (rows <= columns) if kind.undirected else is_kept
            rows, columns, blocks = rows[is_kept], columns[is_kept], blocks[is_kept]
        values = None
        if kind.weighted:
            values = model.weights(self.live[blocks], units(stream, len(rows)))
        return as_cells(Ones(rows, columns), values, kind, model.shape)


@kernel
def _draw(
    stream: Stream,
    rows: Members,
    columns: Members,
    row_groups: NDArray,
    column_groups: NDArray,
    hazards: NDArray,
    drawn: NDArray,
) -> int:
    """Each cell uses up its hazard of an exponential wait, which runs on from block to block."""
    found, wait = 0, -math.log(next_unit(stream))
    for block in range(len(hazards)):
        g, h, hazard = row_groups[block], column_groups[block], hazards[block]
        width = np.int64(columns.starts[h + 1]) - columns.starts[h]
        cell, size = 0, (np.int64(rows.starts[g + 1]) - rows.starts[g]) * width
        while wait < hazard * (size - cell) and found < drawn.shape[1]:
            cell = min(cell + int(wait / hazard), size - 1)
            drawn[0, found] = rows.lines[rows.starts[g] + cell // width]
            drawn[1, found] = columns.lines[columns.starts[h] + cell % width]
            drawn[2, found] = block
            found, cell, wait = found + 1, cell + 1, -math.log(next_unit(stream))
        wait -= hazard * (size - cell)
    return found
