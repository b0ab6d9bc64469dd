"""Of all that Snakemake and its jobs print, show users only what concerns them."""

import os
import re
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import RLock, Thread
from typing import TextIO

from tqdm import tqdm

from nullsig.errors import NO_ACCESS, NO_ROOM, explained
from nullsig.workflow.messages import FAILURE, NEWS

STEPS_DONE = re.compile(r"(\d+) of (\d+) steps")
SYSTEM_ERROR = re.compile(r"\[Errno (\d+)\]")
INTERRUPTED = "Terminating processes on user request"
LAYOUT = "{desc}: {n}/{total} steps |{bar}| {elapsed}"
LINES_KEPT = 40
STDERR = 2
END = "nullsig has ended\n"
"""A process that a job left running would keep the pipe itself from ending."""


class Follower:
    def __init__(self, out: Path, several: bool) -> None:
        self._out, self._several = out, several
        self._errors: dict[str, str] = {}
        self._system_error = ""
        self._last = deque[str](maxlen=LINES_KEPT)

    @property
    def failure(self) -> str:
        """What best explains a run that failed."""
        return "\n".join(self._errors.values()) or self._system_error or "\n".join(self._last)

    def follow(self, lines: Iterable[str], screen: TextIO) -> None:
        bar = tqdm(
            desc="nullsig", total=1, bar_format=LAYOUT, leave=False, disable=None, file=screen
        )
        with bar:
            for line in filter(None, map(str.rstrip, lines)):
                self._last.append(line)
                if line.startswith(FAILURE):
                    if self._several and not self._errors:
                        bar.write("A step failed. The other datasets go on.", screen)
                    # Parallel jobs meet the same fault, each at a sample of its own.
                    self._errors.setdefault(re.sub(r"sample \d+", "", line), line[len(FAILURE) :])
                elif line.startswith(INTERRUPTED):
                    self._errors[line] = "Interrupted. The same command goes on from here."
                elif line.startswith(NEWS):
                    bar.write(line.removeprefix(NEWS), screen)
                elif steps := STEPS_DONE.match(line):
                    bar.n, bar.total = map(int, steps.groups())
                    bar.refresh()
                    if bar.n >= bar.total - 1:
                        bar.close()  # the last step prints the verdicts
                elif (found := SYSTEM_ERROR.search(line)) and int(found[1]) in NO_ROOM + NO_ACCESS:
                    error = OSError(int(found[1]), os.strerror(int(found[1])))
                    self._system_error = explained(error, self._out)


@contextmanager
def followed(out: Path, several: bool) -> Iterator[Follower]:
    """Divert the standard error of this process and its children."""
    tqdm.set_lock(RLock())  # its own lock starts a process from Python 3.14 on
    follower, (source, sink) = Follower(out, several), os.pipe()
    with (
        os.fdopen(os.dup(STDERR), "w", buffering=1, errors="replace") as screen,
        os.fdopen(source, errors="replace") as lines,
    ):
        thread = Thread(
            target=follower.follow, args=(iter(lines.readline, END), screen), daemon=True
        )
        thread.start()
        os.dup2(sink, STDERR)
        os.close(sink)
        try:
            yield follower
        finally:
            sys.stderr.flush()
            os.write(STDERR, f"\n{END}".encode())
            os.dup2(screen.fileno(), STDERR)
            thread.join()
