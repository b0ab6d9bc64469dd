"""Judge whether a run of a chain is long enough. This never changes a p-value."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig._jit.rng import named_stream
from nullsig.data.cells import Cells
from nullsig.nulls.base import ChainNull
from nullsig.nulls.swap.distance import share_moved
from nullsig.registry import TOTAL
from nullsig.statistics.accumulator import Measurement, StatisticTable

RUNS_PER_CHAIN = 4
FEWEST_CHAINS, MOST_CHAINS = 3, 10
CELLS_FOLLOWED = 100_000
SHARE_OF_RUN = 0.085
STANDARD_ERRORS = 4
NEGLIGIBLE_SHARE = 0.01


class Checkpoint(NamedTuple):
    rounds: int
    moved: float
    """The share of the data's ones, or of its weight, that has left its cell."""
    values: Measurement


class Agreement(NamedTuple):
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
    moved: Agreement
    statistic: Agreement
    key: tuple[str, str]
    """The statistic and part that agreed least."""

    @property
    def mixed(self) -> bool:
        nearly_there = self.moved.after_run >= (1 - NEGLIGIBLE_SHARE) * self.moved.later
        level = nearly_there or self.moved.gap <= STANDARD_ERRORS
        return level and self.statistic.gap <= STANDARD_ERRORS


def trace_chains(
    null: ChainNull, measure: Callable[[Cells, str], Measurement], samples: int
) -> list[Checkpoint]:
    """Short runs show the way out from the data. Several long chains show where it levels off."""
    data, rounds, stream = null.data.cells, null.rounds, named_stream(null.seed, "mixing")
    if not (n_chains := _n_chains(data, samples)):
        return []
    from_data = null.chain_from(data)

    def checkpoint(matrix: Cells, at: int) -> Checkpoint:
        values = measure(matrix, "a sample for the mixing check")
        return Checkpoint(at, share_moved(data, matrix), values)

    early = [1] + [2**power + 1 for power in range(1, rounds.bit_length())]
    points = [checkpoint(data, 0)]
    points += [checkpoint(from_data.run(stream, at), at) for at in early if at < rounds]
    for _ in range(n_chains):
        matrix = data
        for run in range(1, RUNS_PER_CHAIN + 1):
            matrix = null.chain_from(matrix).run(stream, rounds)
            points.append(checkpoint(matrix, run * rounds))
    return points


def cost_in_samples(null: ChainNull, samples: int) -> int:
    """About how many samples could be drawn in the time that `trace_chains` takes."""
    n_chains = _n_chains(null.data.cells, samples)
    return (n_chains + 1) * RUNS_PER_CHAIN * (n_chains > 0)


def _n_chains(data: Cells, samples: int) -> int:
    """On large data the check keeps to its share of the run, and is left out of a short one."""
    wanted = math.ceil(CELLS_FOLLOWED / max(len(data.indices), 1))
    affordable = max(int(SHARE_OF_RUN * samples / RUNS_PER_CHAIN) - 1, 0)
    return min(max(wanted, FEWEST_CHAINS), MOST_CHAINS if wanted > 1 else affordable)


def assess_mixing(points: Sequence[Checkpoint], rounds: int, table: StatisticTable) -> Mixing:
    """Compare with longer runs: the distance from the data, and one part of each statistic."""
    later = [point for point in points if point.rounds > rounds]
    # Parts that are nearly always 0 would raise false alarms, so take the total or the widest.
    by_width = np.argsort(-table.values[:, 1:].var(axis=1), kind="stable")
    levels: dict[str, tuple[Agreement, tuple[str, str]]] = {}
    for place in sorted(by_width, key=lambda place: table.keys[place][1] != TOTAL):
        statistic, part = table.keys[place]
        values = [point.values[statistic].get(part, 0) for point in later]
        levels.setdefault(
            statistic, (_agreement(table.values[place, 1:], values), (statistic, part))
        )
    moved = _agreement([p.moved for p in points if p.rounds == rounds], [p.moved for p in later])
    return Mixing(moved, *max(levels.values(), key=lambda each: each[0].gap))


def _agreement(after_run: Sequence[float] | NDArray, later: Sequence[float]) -> Agreement:
    first, second = np.asarray(after_run, float), np.asarray(later, float)
    squares = first.var() * len(first) + second.var() * len(second)
    variance = squares / (len(first) + len(second) - 2) * (1 / len(first) + 1 / len(second))
    rounding = 1e-12 * abs(second.mean())
    return Agreement(float(first.mean()), float(second.mean()), math.sqrt(variance) + rounding)
