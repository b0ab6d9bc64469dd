"""Split samples among jobs. Sample i is the same in any split, so this decides only speed."""

import math
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from nullsig.pipeline.cost import Cost

SAMPLES_TO_START = 2
"""A job first repeats the run to the hub, and warms up."""
MOST_KEPT_BYTES = 200_000_000


class Capacity(NamedTuple):
    slots: int
    """How many jobs can run at once."""
    start_seconds: float
    """What it costs to schedule and start one."""
    least_starts: float
    """A job must work for this many times its start to be worth a slot of its own."""
    most_starts: float
    """Longer jobs save little, and an interruption loses more."""
    enough_jobs: float = math.inf
    """More would only slow the planning. Not so on a cluster, which limits a job's time."""


def on_this_machine(cores: int) -> Capacity:
    return Capacity(cores, 1, 1, 60, enough_jobs=50)


def on_a_cluster(jobs: int) -> Capacity:
    return Capacity(jobs, 10, 10, 100)


def job_size(samples: int, cost: Cost, capacity: Capacity) -> int:
    start = capacity.start_seconds + SAMPLES_TO_START * cost.seconds
    starts = samples * cost.seconds / start
    jobs = max(
        min(capacity.slots, int(starts / capacity.least_starts)),
        math.ceil(min(starts / capacity.most_starts, capacity.enough_jobs)),
        math.ceil(samples * cost.kept_bytes / MOST_KEPT_BYTES),
        1,
    )
    if jobs > capacity.slots:
        jobs += -jobs % capacity.slots  # so that no slot idles at the end
    return max(math.ceil(samples / jobs), 1)


def finished_chunks(folder: Path) -> list[range]:
    names = (file.stem.partition("-") for file in folder.glob("*-*.json"))
    return [range(int(a), int(b)) for a, _, b in names if a.isdecimal() and b.isdecimal()]


def gaps_between(finished: Iterable[range], samples: int) -> tuple[list[range], list[range]]:
    """The finished chunks to use, and the ranges still missing. The last may hold too many."""
    kept, gaps, reached = [], [], 0
    for chunk in sorted(finished, key=lambda chunk: (chunk.start, -chunk.stop)):
        if reached <= chunk.start < samples:
            gaps.append(range(reached, chunk.start))
            kept.append(chunk)
            reached = chunk.stop
    return kept, [gap for gap in (*gaps, range(reached, samples)) if gap]


def split(gap: range, size: int) -> list[range]:
    return [range(*ends) for ends in pairwise([*gap[::size], gap.stop])]
