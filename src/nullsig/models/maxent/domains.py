"""The distribution of one cell, given its natural parameter t = λ_row + λ_column."""

import math
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

# Rounding can bring a cell that is not quite full to a mean of 1.
LEAST_GAP = 2.0**-54


class Domain(Protocol):
    ceiling: float
    """Every cell that exists has t below this."""
    odds_scale: float
    """A change in t that moves the chance of a non-zero by a factor of e at most."""

    def log_partition(self, t: NDArray, mean: NDArray) -> NDArray: ...

    def mean(self, t: NDArray) -> NDArray: ...

    def variance(self, t: NDArray, mean: NDArray) -> NDArray: ...

    def presence(self, t: NDArray) -> NDArray:
        """The chance that the cell is not 0."""

    def log_tail(self, t: NDArray, least: NDArray) -> NDArray:
        """The log of the chance that the cell is at least `least`, which is above 0."""

    def weight(self, t: NDArray, units: NDArray) -> NDArray:
        """The value of a cell that is not 0, from a uniform number in (0, 1]."""

    def parameter(self, mean: NDArray) -> NDArray:
        """The inverse of `mean`."""

    def level(self, t: NDArray) -> NDArray:
        """A rising scale on which the mean at t, and at t less any constant, is logistic."""

    def at_level(self, level: NDArray) -> NDArray:
        """The inverse of `level`."""


class Bernoulli:
    ceiling, odds_scale = math.inf, 1.0

    def log_partition(self, t: NDArray, mean: NDArray) -> NDArray:
        # The faster form loses its precision as the mean nears 1.
        if t.max(initial=0) < 5:
            return -np.log1p(-mean)
        return np.maximum(t, 0) - np.log1p(np.maximum(-mean, mean - 1))

    def mean(self, t: NDArray) -> NDArray:
        with np.errstate(over="ignore"):
            return 1 / (np.exp(-t) + 1)

    def variance(self, t: NDArray, mean: NDArray) -> NDArray:
        return (1 - mean + LEAST_GAP) * mean

    presence = mean

    def log_tail(self, t: NDArray, least: NDArray) -> NDArray:
        return np.where(least > 1, -np.inf, -np.logaddexp(0, -t))

    def weight(self, t: NDArray, units: NDArray) -> NDArray:
        return np.ones(len(t), np.int64)

    def parameter(self, mean: NDArray) -> NDArray:
        return np.log(mean) - np.log(np.maximum(1 - mean, LEAST_GAP))

    def level(self, t: NDArray) -> NDArray:
        return t

    at_level = level


class Geometric:
    ceiling, odds_scale = 0.0, 1.0

    def log_partition(self, t: NDArray, mean: NDArray) -> NDArray:
        return np.log1p(mean)

    def mean(self, t: NDArray) -> NDArray:
        with np.errstate(over="ignore"):
            return 1 / np.expm1(-t)

    def variance(self, t: NDArray, mean: NDArray) -> NDArray:
        return mean * (1 + mean)

    def presence(self, t: NDArray) -> NDArray:
        return np.exp(t)

    def log_tail(self, t: NDArray, least: NDArray) -> NDArray:
        return t * np.ceil(least)

    def weight(self, t: NDArray, units: NDArray) -> NDArray:
        return 1 + (np.log(units) / t).astype(np.int64)

    def parameter(self, mean: NDArray) -> NDArray:
        return -np.log1p(1 / mean)

    def level(self, t: NDArray) -> NDArray:
        return t - np.log(-np.expm1(t))

    def at_level(self, level: NDArray) -> NDArray:
        return -np.logaddexp(0, -level)


class Exponential:
    ceiling, odds_scale = 0.0, math.inf

    def log_partition(self, t: NDArray, mean: NDArray) -> NDArray:
        return np.log(mean)

    def mean(self, t: NDArray) -> NDArray:
        return -1 / t

    def variance(self, t: NDArray, mean: NDArray) -> NDArray:
        return mean**2

    def presence(self, t: NDArray) -> NDArray:
        return np.ones_like(t)

    def log_tail(self, t: NDArray, least: NDArray) -> NDArray:
        return t * least

    def weight(self, t: NDArray, units: NDArray) -> NDArray:
        # A unit of exactly 1 would store a zero.
        return np.minimum(np.log(units), -(2.0**-54)) / t

    parameter = mean

    def level(self, t: NDArray) -> NDArray:
        return -np.log(-t)

    def at_level(self, level: NDArray) -> NDArray:
        return -np.exp(-level)


DOMAINS: dict[str, Domain] = {"binary": Bernoulli(), "integer": Geometric(), "real": Exponential()}
