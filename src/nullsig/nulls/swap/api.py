"""Swap samples for users' own code."""

from collections.abc import Iterator
from numbers import Integral
from typing import Any

from scipy.sparse import csr_array

from nullsig.config.analysis import SamplingOptions
from nullsig.dataset.convert import as_dataset
from nullsig.errors import ConfigError
from nullsig.nulls.maxent.fit import fit
from nullsig.nulls.swap.null import SwapNull


def swap_samples(
    data: Any,
    n: int,
    *,
    seed: int = 1,
    swap_rounds: int | None = None,
    domain: str | None = None,
    network: str | None = None,
    self_loops: bool | None = None,
) -> Iterator[csr_array]:
    """Yield `n` random matrices with exactly the row and column sums of `data`, one at a time.

    `domain`, `network` and `self_loops` say what a bare matrix is. Real sums are kept to rounding.
    These are the samples that `significance` and the pipeline use with the same seed.

    >>> overlaps = [(s * data.matrix).sum() for s in nullsig.swap_samples(data, 99, seed=1)]
    """
    if not isinstance(n, Integral) or n < 0:
        raise ConfigError(f"n must be a whole number, 0 or more, not {n!r}.")
    options = SamplingOptions.parse({"seed": seed, "swap_rounds": swap_rounds})
    dataset = as_dataset(data, domain, network, self_loops)
    null = SwapNull(dataset, fit(dataset), options)
    return (null.draw(index).to_csr() for index in range(n))
