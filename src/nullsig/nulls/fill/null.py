"""`swap_fill`: uniform over the matrices with the data's totals and numbers of non-zero cells."""

from dataclasses import replace
from functools import cached_property

from nullsig.config.options import SamplingOptions
from nullsig.data.cells import Cells
from nullsig.data.constraints import Constraints
from nullsig.data.dataset import Dataset
from nullsig.models.cell_model import CellModel
from nullsig.models.two_totals.fill import FillModel
from nullsig.nulls.base import Chain, Null
from nullsig.nulls.fill.chain import fill_chain_within
from nullsig.nulls.swap.null import SwapNull, UniformNull
from nullsig.nulls.swap.rounds import distance_pilots, first_settled

MOST_BLOCKS = 300_000
"""Pilots and scores need no exact model, and every job fits theirs again."""


class SwapFillNull(UniformNull):
    moves = "δ-swaps and exchanges of cells"
    contrast = (
        "Samples that keep only the totals spread the weight over far more cells than most data "
        "has, so they differ from it whatever its pattern. swap_fill also keeps each line’s number "
        "of non-zero cells."
    )

    @cached_property
    def constraints(self) -> Constraints:
        return replace(self.data.constraints, fill=True)

    @cached_property
    def scoring_model(self) -> FillModel:
        return FillModel.fit(self.data, MOST_BLOCKS)

    def chain_from(self, start: Cells) -> Chain:
        return fill_chain_within(self.constraints, start)

    def default_rounds(self) -> int:
        return first_settled(distance_pilots(self.scoring_model, self.chain_from))


def swap_fill_null(name: str, data: Dataset, model: CellModel, options: SamplingOptions) -> Null:
    """The totals of binary data are its numbers of non-zero cells."""
    return (SwapFillNull if data.kind.weighted else SwapNull)(name, data, model, options)
