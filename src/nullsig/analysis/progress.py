"""One estimate of a long run's time, and then its progress, as plain lines that suit any output."""

import sys
from time import monotonic
from typing import NamedTuple

LONG_SECONDS = 10
MOST_SECONDS_BETWEEN_LINES = 600
TRUSTED_SHARE = 0.05
"""Once this much is done, the pace so far says more than the estimate does."""


class Pace(NamedTuple):
    """The seconds that a sample takes. The first ones also serve the nulls for comparison."""

    seconds: float
    comparison_seconds: float = 0
    comparison_samples: int = 0

    def stretches(self, indices: range) -> list[tuple[range, float]]:
        """The parts of a range in which all samples cost alike, with the seconds for one."""
        n_early = max(self.comparison_samples - indices.start, 0) * bool(self.comparison_seconds)
        early = indices[:n_early], self.seconds + self.comparison_seconds
        return [each for each in (early, (indices[n_early:], self.seconds)) if each[0]]

    def seconds_for(self, indices: range) -> float:
        return sum(len(part) * seconds for part, seconds in self.stretches(indices))


class Progress:
    """Writes to the standard error, and says nothing during a short run."""

    def __init__(self, estimated_seconds: float, resources: str) -> None:
        self.estimate, self.start = estimated_seconds, monotonic()
        self.last_line = self.start
        if estimated_seconds > LONG_SECONDS:
            say(f"Estimated time: {duration(estimated_seconds)} on {resources}.")

    def update(self, share_done: float) -> None:
        now = monotonic()
        elapsed = now - self.start
        pause = min(max(LONG_SECONDS, elapsed / 10), MOST_SECONDS_BETWEEN_LINES)
        if now - self.last_line < pause or share_done >= 1:
            return
        self.last_line = now
        total = elapsed / share_done if share_done > TRUSTED_SHARE else self.estimate
        left = duration(total * (1 - share_done))
        say(f"{int(100 * share_done)}% done after {duration(elapsed)}, about {left} left.")


def say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"
