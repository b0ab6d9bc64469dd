"""Drive an analysis with threads. The kernels release the GIL, so threads use all their cores."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import pairwise
from typing import TYPE_CHECKING, TypeVar

from nullsig._text import counted
from nullsig.analysis.progress import Progress

if TYPE_CHECKING:
    from nullsig.analysis.steps import Analysis, SampleRange, Traces

Value = TypeVar("Value")
TASK_SECONDS = 0.25
"""Short enough for Ctrl-C and for threads to end together, and long enough to cost nothing."""


def sample_in_threads(
    analysis: "Analysis", workers: int, *, mixing: bool
) -> tuple[list["SampleRange"], "Traces"]:
    """Draw all samples and, if asked, follow the chains for the mixing check."""
    ranges, pace = analysis.time_first_samples()
    rest = range(ranges[-1].indices.stop, analysis.options.samples)
    checking = pace.seconds_for(range(1)) * analysis.mixing_cost(analysis.options.samples)
    total = pace.seconds_for(rest) + mixing * checking
    progress = Progress(total / workers, counted(workers, "thread"))
    traces: Traces = {}

    def work(indices: range | None) -> "SampleRange | None":
        if indices is not None:
            return analysis.sample(indices)
        traces.update(analysis.trace_chains())
        return None

    done = 0.0
    tasks: list[range | None] = [None] if mixing else []
    for stretch, seconds in pace.stretches(rest):
        tasks += split(stretch, int(TASK_SECONDS / seconds))
    for drawn in map_in_threads(work, tasks, workers):
        ranges += [drawn] if drawn else []
        done += pace.seconds_for(drawn.indices) if drawn else checking
        progress.update(done / (total or 1))
    return ranges, traces


def map_in_threads(
    function: Callable[..., Value], items: Iterable, workers: int
) -> Iterator[Value]:
    """As `map`. An error or Ctrl-C returns at once, and the tasks that wait are never started."""
    if workers == 1:
        yield from map(function, items)
        return
    pool = ThreadPoolExecutor(workers)
    try:
        yield from map(Future.result, [pool.submit(function, item) for item in items])
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def split(indices: range, size: int) -> list[range]:
    """Cut into consecutive ranges of `size`, or of 1 if that is 0."""
    return [range(*ends) for ends in pairwise([*indices[:: max(size, 1)], indices.stop])]
