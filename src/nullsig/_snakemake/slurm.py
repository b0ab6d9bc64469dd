"""Keep a SLURM run from waiting for ever on a job that has ended.

Snakemake's plugin takes a job that its status command does not list for one that still runs.
`sacct` lists none without an accounting database, and `squeue` forgets a job soon after its end.
"""

import getpass
import subprocess
import time
from contextlib import suppress

import psutil

from nullsig._snakemake.plan import Plan

SECONDS_BETWEEN_LOOKS = 15
PATIENCE_SECONDS = 40
PATIENCE_AFTER_A_DEATH = 240
"""The plugin may sleep for 180 s, and only it can retry a job with more memory and time."""


def has_accounting() -> bool:
    return _output("sacct", "--noheader", "--allocations", "--starttime=now") is not None


def wait_unless_stuck(snakemake: subprocess.Popen, plan: Plan) -> bool:
    """Wait for Snakemake to end. If it waits while none of its jobs is left, kill it and say so."""
    idle_since = time.monotonic()
    while True:
        with suppress(subprocess.TimeoutExpired):
            snakemake.wait(SECONDS_BETWEEN_LOOKS)
            return False
        if _has_jobs(snakemake.pid, plan):
            idle_since = time.monotonic()
        has_died = any(plan.folder.glob("running/[!.]*"))
        if time.monotonic() - idle_since > (
            PATIENCE_AFTER_A_DEATH if has_died else PATIENCE_SECONDS
        ):
            snakemake.kill()
            return True


def _has_jobs(pid: int, plan: Plan) -> bool:
    """On this machine or in the queue. If the queue does not answer, it may have some."""
    with suppress(psutil.Error):
        if psutil.Process(pid).children():
            return True
    folders = _output("squeue", "--noheader", f"--user={getpass.getuser()}", "--format=%Z")
    return folders is None or str(plan.results.private) in folders.splitlines()


def _output(*command: str) -> str | None:
    try:
        return subprocess.run(
            command, capture_output=True, text=True, timeout=60, check=True
        ).stdout
    except (OSError, subprocess.SubprocessError):
        return None
