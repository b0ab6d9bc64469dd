"""What one sample costs, measured once, so that the jobs which draw the rest can be sized."""

import resource
import sys
from collections.abc import Callable
from time import perf_counter
from typing import NamedTuple

SECONDS_TIMED = 0.02
RSS_UNITS_PER_MB = 2**20 if sys.platform == "darwin" else 2**10


class Cost(NamedTuple):
    seconds: float
    memory_mb: float
    """Of the whole process."""
    kept_bytes: int = 0
    """What a job holds on to from each sample, beyond a few numbers."""


def measure_cost(draw: Callable[[], object]) -> Cost:
    """The first call is not timed. It compiles the kernels, once for all later jobs."""
    draw()
    start, calls = perf_counter(), 0
    while not calls or perf_counter() - start < SECONDS_TIMED:
        draw()
        calls += 1
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return Cost((perf_counter() - start) / calls, peak / RSS_UNITS_PER_MB)
