"""One estimate of a long run's time, and then its progress, as plain lines that suit any output."""

import sys
from time import monotonic

LONG_SECONDS = 10
MOST_SECONDS_BETWEEN_LINES = 600
TRUSTED_SHARE = 0.05
"""Once this much is done, the pace so far says more than the estimate does."""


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
