"""Run a few calls at once in copies of this process, which then need to import nothing."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from multiprocessing.process import BaseProcess

CAN_FORK = sys.platform == "linux"
"""Elsewhere the system's own libraries are not safe to use after a fork."""


def side_by_side(calls: Sequence[Callable[[], object]], fork: bool) -> bool:
    """Make the first call here, and with `fork` each other in a copy. Return whether all succeed.

    A copy passes nothing back, so such calls must leave their results in files.
    """
    forked = calls[1:] if fork and CAN_FORK else []
    with in_copies(forked) as copies:
        for call in calls[: len(calls) - len(forked)]:
            call()
    return not any(copy.exitcode for copy in copies)


@contextmanager
def in_copies(calls: Sequence[Callable[[], object]]) -> Iterator[Sequence[BaseProcess]]:
    """Start a copy for each call, and wait for them at the end of the block."""
    copies = [multiprocessing.get_context("fork").Process(target=_call, args=[c]) for c in calls]
    try:
        for copy in copies:
            copy.start()
        yield copies
        for copy in copies:
            copy.join()
    finally:
        for copy in filter(BaseProcess.is_alive, copies):
            copy.kill()


def _call(call: Callable[[], object]) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.SIG_DFL)  # the parent says that the run was interrupted
    threading.Thread(target=_end_with_the_parent, daemon=True).start()
    try:
        call()
    except OSError:
        sys.exit(1)  # and names a full disk, when it meets that too


def _end_with_the_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
