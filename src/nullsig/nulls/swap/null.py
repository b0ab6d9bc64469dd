"""The swap null: uniform over all matrices with the data's totals."""

from collections.abc import Iterator
from numbers import Integral
from typing import Any

from scipy.sparse import csr_array

from nullsig.config.options import SamplingOptions, checked_keywords
from nullsig.data.cells import Cells
from nullsig.data.dataset import Dataset
from nullsig.errors import ConfigError
from nullsig.io.api import as_datasets, for_each_level
from nullsig.models.cell_model import CellModel, check_sample_size
from nullsig.models.maxent.fit import fit_dataset
from nullsig.nulls.base import Chain, ChainNull
from nullsig.nulls.swap.chains import chain_within
from nullsig.nulls.swap.rounds import choose_rounds

ZEROS_REFUTE = (
    " Such samples never have zeros where the totals allow more, and this data does, so it differs "
    "from them whatever its pattern. These p-values give no verdict."
)


class SwapNull(ChainNull):
    def __init__(
        self, name: str, data: Dataset, model: CellModel, options: SamplingOptions
    ) -> None:
        if data.kind.weighted:
            check_sample_size(model.expected_nonzeros)
        super().__init__(name, data, model, options)
        self.exact = data.domain != "real" or len(data.cells.indices) >= model.free_cells
        self.hint = f"{self.assumes} To test which cells are non-zero, set `domain: binary`."
        self.moves = (
            "δ-swaps (De Bie, 2009)"
            if data.kind.weighted
            else "Curveball trades (Strona et al., 2014)"
        )

    def chain_from(self, start: Cells) -> Chain:
        return chain_within(self.data.constraints, start)

    def default_rounds(self) -> int:
        return choose_rounds(self.model, self.data.constraints)

    @property
    def assumes(self) -> str:
        uniform = f"Every {self.data.constraints.allowed_matrices} is equally likely."
        return uniform if self.exact else uniform + ZEROS_REFUTE

    @property
    def methods(self) -> str:
        uniform = f"The swap null is uniform: every {self.data.constraints.allowed_matrices} is"
        return f"{uniform} equally likely. {self.sampling_method}"


@checked_keywords
def swap_samples(
    data: Any,
    n: int,
    *,
    seed: int = 1,
    swap_rounds: int | None = None,
    domain: str | None = None,
    network: str | None = None,
    self_loops: bool | None = None,
    attributes: Any = None,
    strata: Any = None,
    missing: Any = None,
    known: Any = None,
    by: Any = None,
) -> Any:
    """Draw random matrices with exactly the row and column sums of `data`.

    Parameters
    ----------
    data : Dataset, array, sparse array, DataFrame or NetworkX graph
    n : int
        The number of matrices.
    seed, swap_rounds, domain, network, self_loops, attributes, strata, missing, known, by
        As for `analyse`, which uses these same samples for the same seed.

    Yields
    ------
    scipy.sparse.csr_array
        One sample at a time. Real sums are kept to rounding. With `by`, the result is a dict with
        an iterator for each level.

    Examples
    --------
    >>> import nullsig
    >>> table = [[1, 1, 0], [0, 1, 1], [1, 0, 0]]
    >>> [sample.sum(axis=0).tolist() for sample in nullsig.swap_samples(table, 2)]
    [[2, 2, 1], [2, 2, 1]]
    """
    keys = dict(locals())
    if not isinstance(n, Integral) or n < 0:
        raise ConfigError(f"n must be a whole number, 0 or more, not {n!r}.")
    options = SamplingOptions.parse({"seed": seed, "swap_rounds": swap_rounds})

    def samples(dataset: Dataset) -> Iterator[csr_array]:
        null = SwapNull("swap", dataset, fit_dataset(dataset), options)
        return (null.draw(index).to_csr() for index in range(n))

    return for_each_level(as_datasets(data, keys), samples)
