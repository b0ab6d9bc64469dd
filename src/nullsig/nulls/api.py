"""`swap_samples`: the samples of a null, for the user's own analysis."""

from collections.abc import Iterator
from numbers import Integral
from typing import Any

from scipy.sparse import csr_array

from nullsig.config.options import AnalysisOptions, checked_keywords
from nullsig.data.dataset import Dataset
from nullsig.errors import ConfigError
from nullsig.io.memory import as_datasets, for_each_level
from nullsig.models.maxent.fit import fit_dataset
from nullsig.nulls.base import check_supported, make_null


@checked_keywords
def swap_samples(
    data: Any,
    n: int,
    *,
    null: str = "swap",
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
    null : str
        Any null's name. `swap_fill` also keeps each line's number of non-zero cells. The others,
        such as `within_columns`, keep what they do in `analyse`.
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
    options = AnalysisOptions.parse({"seed": seed, "swap_rounds": swap_rounds, "nulls": [null]})

    def samples(dataset: Dataset) -> Iterator[csr_array]:
        check_supported(null, dataset)
        sampler = make_null(null, dataset, fit_dataset(dataset), options)
        return (sampler.draw(index).to_csr() for index in range(n))

    return for_each_level(as_datasets(data, keys), samples)
