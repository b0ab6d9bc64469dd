"""Judge whether a run of the swap chain is long enough. This never changes a p-value."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig.inference.pool import Measurement, Pool
from nullsig.registry.statistics import TOTAL

STANDARD_ERRORS = 4
NEGLIGIBLE_SHARE = 0.01


class Checkpoint(NamedTuple):
    rounds: int
    moved: float
    """The share of the data's ones, or of its weight, that has left its cell."""
    values: Measurement


class Level(NamedTuple):
    """A quantity after one run's rounds, beside the same after longer runs."""

    after_run: float
    later: float
    standard_error: float

    @property
    def gap(self) -> float:
        """The difference in standard errors."""
        difference = abs(self.after_run - self.later)
        return difference and difference / max(self.standard_error, 1e-12 * difference)


class Mixing(NamedTuple):
    moved: Level
    statistic: Level
    key: tuple[str, str]
    """The statistic and part that agreed least."""

    @property
    def mixed(self) -> bool:
        nearly_there = self.moved.after_run >= (1 - NEGLIGIBLE_SHARE) * self.moved.later
        level = nearly_there or self.moved.gap <= STANDARD_ERRORS
        return level and self.statistic.gap <= STANDARD_ERRORS


def assess_mixing(points: Sequence[Checkpoint], rounds: int, pool: Pool) -> Mixing:
    """Compare with longer runs: the distance from the data, and one part of each statistic."""
    later = [point for point in points if point.rounds > rounds]
    # Parts that are nearly always 0 would raise false alarms, so take the total or the widest.
    by_width = np.argsort(-pool.values[:, 1:].var(axis=1), kind="stable")
    levels: dict[str, tuple[Level, tuple[str, str]]] = {}
    for place in sorted(by_width, key=lambda place: pool.keys[place][1] != TOTAL):
        statistic, part = pool.keys[place]
        values = [point.values[statistic].get(part, 0) for point in later]
        levels.setdefault(statistic, (_level(pool.values[place, 1:], values), (statistic, part)))
    moved = _level([p.moved for p in points if p.rounds == rounds], [p.moved for p in later])
    return Mixing(moved, *max(levels.values(), key=lambda each: each[0].gap))


def _level(after_run: Sequence[float] | NDArray, later: Sequence[float]) -> Level:
    first, second = np.asarray(after_run, float), np.asarray(later, float)
    squares = first.var() * len(first) + second.var() * len(second)
    variance = squares / (len(first) + len(second) - 2) * (1 / len(first) + 1 / len(second))
    rounding = 1e-12 * abs(second.mean())
    return Level(float(first.mean()), float(second.mean()), math.sqrt(variance) + rounding)
