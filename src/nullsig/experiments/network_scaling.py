"""De Bie's Sections 4.2 and 5.1: four network models, and Chung and Lu's, on power-law degrees."""

import time
from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig.data.cells import Kind
from nullsig.errors import ConfigError, InputError
from nullsig.models.maxent.fit import fit_degrees
from nullsig.models.maxent.forced_binary import binary_tiers
from nullsig.models.maxent.margins import grouped_margins


class ScalingFit(NamedTuple):
    """One model at one size. The Chung-Lu fields are the same for all four models."""

    nodes: int
    domain: str
    self_loops: bool
    seconds: float
    iterations: int
    multipliers: int
    residual: float
    chung_lu_above_one: int
    """The pairs of different nodes whose "probability" `d_i d_j / Σ d` exceeds 1."""
    chung_lu_largest: float


def network_scaling(sizes: Iterable[int], exponent: float, seed: int) -> list[ScalingFit]:
    """Fit binary and integer networks, with and without self-loops, at each number of nodes."""
    fits = []
    for nodes in sizes:
        degrees = power_law_degrees(nodes, exponent, seed)
        chung_lu = chung_lu_excess(degrees)
        for domain, self_loops in product(("binary", "integer"), (False, True)):
            start = time.perf_counter()
            model = fit_degrees(degrees, domain=domain, self_loops=self_loops)
            seconds = time.perf_counter() - start
            effort = model.iterations, model.n_multipliers, model.residual
            fits.append(ScalingFit(nodes, domain, self_loops, seconds, *effort, *chung_lu))
    return fits


def power_law_degrees(nodes: int, exponent: float, seed: int) -> NDArray[np.int64]:
    """Whole degrees from 1 up, with chances in proportion to `degree ** -exponent`.

    They are possible without loops or weights, and so for all four models. A draw that is not is
    repeated with a lower limit on the degrees.
    """
    if nodes < 2 or not exponent > 0:
        raise ConfigError(
            f"Power-law degrees need 2 nodes or more and an exponent above 0, not {nodes} and "
            f"{exponent}."
        )
    rng, limit = np.random.default_rng([seed, nodes]), nodes - 1
    while True:
        weights = np.arange(1.0, limit + 1) ** -exponent
        degrees = 1 + rng.choice(limit, nodes, p=weights / weights.sum())
        try:
            binary_tiers(grouped_margins(degrees, degrees, Kind("binary", "undirected")))
        except InputError:
            limit = 3 * limit // 4
        else:
            return degrees


def chung_lu_excess(degrees: NDArray[np.int64]) -> tuple[int, float]:
    """How many pairs of different nodes have `d_i d_j / Σ d` above 1, and its largest value."""
    ranked, total = np.sort(degrees), int(degrees.sum())
    partners = len(ranked) - np.searchsorted(ranked, total // ranked, side="right")
    pairs = (partners.sum() - np.count_nonzero(ranked > total // ranked)) // 2
    return int(pairs), int(ranked[-1]) * int(ranked[-2]) / total
