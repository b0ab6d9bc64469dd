"""One run at a time works in a results folder, and only that run's jobs.

Jobs can outlive a run that is killed, and on a cluster they can even start afterwards. So a run
leaves its plan in a file, each job works only while that file exists, and the next run deletes the
file and waits for those jobs to end.
"""

import fcntl
import os
import threading
import time
import uuid
from contextlib import suppress
from pathlib import Path
from typing import IO

from nullsig.errors import ConfigError

RUN_VARIABLE = "NULLSIG_RUN"
"""Tells a cluster job which run submitted it."""
SECONDS_FOR_RUN, SECONDS_FOR_JOBS, SECONDS_BETWEEN_LOOKS = 3, 90, 1
_THIS_RUN = uuid.uuid4().hex
_held: dict[Path, IO[bytes]] = {}
"""The system frees these locks when the process ends, however it ends."""


def plan_file(out: Path) -> Path:
    return out / "_run" / f"plan-{os.environ.get(RUN_VARIABLE)}.json"


def name_this_run() -> None:
    os.environ[RUN_VARIABLE] = _THIS_RUN


def take_over(out: Path) -> None:
    file = plan_file(out)
    file.parent.mkdir(parents=True, exist_ok=True)
    if not _lock(file.with_name("run.lock"), fcntl.LOCK_EX, SECONDS_FOR_RUN):
        raise ConfigError(
            f"Another run is working in {out}. Wait for it, or choose another results folder "
            "(--out DIR)."
        )
    for earlier in file.parent.glob("plan-*.json"):
        earlier.unlink()
    jobs = file.with_name("jobs.lock")
    if not _lock(jobs, fcntl.LOCK_EX, SECONDS_FOR_JOBS):
        raise ConfigError(f"Jobs of an earlier run are still working in {out}. Cancel them.")
    _held.pop(jobs).close()


def join(file: Path) -> None:
    """Keep later runs waiting while this process lives. `file` is the plan of its own run."""
    if not (_lock(file.with_name("jobs.lock"), fcntl.LOCK_SH, SECONDS_FOR_JOBS) and file.exists()):
        raise ConfigError(f"A later run has taken over {file.parents[1]}.")


def stop_when_replaced(file: Path) -> None:
    def watch() -> None:
        with suppress(FileNotFoundError):
            while True:
                time.sleep(SECONDS_BETWEEN_LOOKS)
                file.open("rb").close()  # unlike a look at its date, NFS does not cache this
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _lock(path: Path, mode: int, patience: float) -> bool:
    file = _held.get(path) or _held.setdefault(path, path.open("a+b"))
    deadline = time.monotonic() + patience
    while time.monotonic() < deadline:
        try:
            fcntl.flock(file, mode | fcntl.LOCK_NB)
            return True
        except BlockingIOError:
            time.sleep(0.05)
        except OSError:
            return True  # a file system without locks, on which only Snakemake's own lock guards
    return False
