"""The swap null: uniform over all matrices with the data's totals."""

from nullsig.config.options import SamplingOptions
from nullsig.data.cells import Cells
from nullsig.data.dataset import Dataset
from nullsig.models.cell_model import CellModel, check_sample_size
from nullsig.nulls.base import Chain, ChainNull
from nullsig.nulls.swap.chains import chain_within
from nullsig.nulls.swap.rounds import choose_rounds, lengthened_for
from nullsig.nulls.swap.switches import ROUNDS_FOR_ALL_ROWS, suits_switches

ZEROS_REFUTE = (
    " Such samples never have zeros where the totals allow more, and this data does, so it differs "
    "from them whatever its pattern. These p-values give no verdict."
)


class UniformNull(ChainNull):
    """A chain that makes all the matrices with its constraints equally likely."""

    @property
    def assumes(self) -> str:
        return f"Every {self.constraints.allowed_matrices} is equally likely."

    @property
    def methods(self) -> str:
        uniform = f"The {self.name} null is uniform: every {self.constraints.allowed_matrices} is"
        return f"{uniform} equally likely. {self.sampling_method}"


class SwapNull(UniformNull):
    def __init__(
        self, name: str, data: Dataset, model: CellModel, options: SamplingOptions
    ) -> None:
        if data.kind.weighted:
            check_sample_size(model.expected_nonzeros)
        super().__init__(name, data, model, options)
        self.exact = data.domain != "real" or len(data.cells.indices) >= model.free_cells
        self.hint = f"{self.assumes} Put `swap_fill` in `nulls`, which keeps the zeros."
        if data.kind.weighted:
            self.moves = "δ-swaps (De Bie, 2011)"
        elif suits_switches(data.constraints):
            attempts = f"{self.rounds / ROUNDS_FOR_ALL_ROWS:.1f} attempts for each one"
            self.moves = f"switches (Gionis et al., 2007; row by row, with {attempts})"
        else:
            self.moves = "Curveball trades (Strona et al., 2014)"

    def chain_from(self, start: Cells) -> Chain:
        return chain_within(self.data.constraints, start)

    def default_rounds(self) -> int:
        rounds = choose_rounds(self.model, self.data.constraints)
        return lengthened_for(self.data.cells, self.chain_from, rounds)

    @property
    def assumes(self) -> str:
        return super().assumes + ("" if self.exact else ZEROS_REFUTE)
