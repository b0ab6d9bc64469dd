"""What scores, samplers and the choice of settings need from a model of independent cells."""

from typing import TYPE_CHECKING, Protocol

from numpy.typing import ArrayLike, NDArray

from nullsig.data.cells import Cells, Kind
from nullsig.errors import BudgetError

if TYPE_CHECKING:
    from nullsig._jit.rng import Stream

MAX_SAMPLE_CELLS = 100_000_000


class CellModel(Protocol):
    """Independent cells."""

    @property
    def kind(self) -> Kind: ...

    @property
    def shape(self) -> tuple[int, int]: ...

    @property
    def total(self) -> float:
        """The expected sum of all cells."""

    @property
    def expected_nonzeros(self) -> float: ...

    @property
    def free_cells(self) -> int:
        """How many cells can take more than one value."""

    def mean(self, rows: ArrayLike, columns: ArrayLike) -> NDArray:
        """The expected values of the cells at these positions."""

    def log_tail(self, rows: ArrayLike, columns: ArrayLike, values: ArrayLike) -> NDArray:
        """The natural log of the chance that each of these cells is at least its value."""

    def expected_sums(self) -> tuple[NDArray, NDArray]:
        """Of each row and of each column."""

    def sum_variances(self) -> tuple[NDArray, NDArray]: ...

    def draw(self, stream: "Stream") -> Cells: ...


def pilot_sample(model: CellModel, index: int = 0) -> Cells:
    """A sample that depends on the constraints alone, so that choices made from it bias no test."""
    from nullsig._jit.rng import named_stream

    return model.draw(named_stream(0, "pilot", index))


def check_sample_size(nonzeros: float) -> None:
    """Refuse before anything is allocated. Weights spread out, and real ones fill every cell."""
    if nonzeros > MAX_SAMPLE_CELLS:
        raise BudgetError(
            f"A randomised copy of these weights has about {nonzeros:,.0f} non-zero cells, and the "
            f"limit is {MAX_SAMPLE_CELLS:,}.\nTo test which cells are non-zero instead, set "
            "`domain: binary` (--domain binary)."
        )
