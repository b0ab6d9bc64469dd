"""What the benchmarks share: the data, the clock and the table."""

import os

# Before NumPy loads: every comparison is on one thread.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", NUMBA_NUM_THREADS="1")

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse

import nullsig

METER = """
import os, resource, signal, subprocess, sys, time
start = time.perf_counter()
child = subprocess.Popen(sys.argv[3:], process_group=0, stdin=subprocess.DEVNULL)
for number in (signal.SIGALRM, signal.SIGINT, signal.SIGTERM):
    signal.signal(number, lambda *_: os.killpg(child.pid, signal.SIGKILL))
signal.alarm(int(sys.argv[2]))
status = child.wait()
seconds, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
open(sys.argv[1], "w").write(f"{seconds} {peak / 1024}")
sys.exit(status)
"""


def data_folder() -> Path:
    if "NULLSIG_DATA" not in os.environ:
        sys.exit("Set NULLSIG_DATA to the folder with the datasets that docs/benchmarks.md lists.")
    return Path(os.environ["NULLSIG_DATA"]).resolve()


def baskets(file: str) -> nullsig.Dataset:
    return nullsig.read(data_folder() / file, format="baskets")


def as_lists(matrix: sparse.csr_array) -> list[list[int]]:
    """The form in which pyfim takes a database."""
    return [row.tolist() for row in np.split(matrix.indices, matrix.indptr[1:-1])]


def best_seconds(*contenders: Callable[[], object], repeats: int = 5) -> list[float]:
    """Each contender's least CPU time. They take turns, so that a busy spell hits all alike."""
    best = [np.inf] * len(contenders)
    for _ in range(repeats):
        for place, contender in enumerate(contenders):
            start = time.process_time()
            contender()
            best[place] = min(best[place], time.process_time() - start)
    return best


class Measured(NamedTuple):
    seconds: float
    """Of wall time."""
    peak_mb: float
    """Of the largest process."""
    printed: str


def run_measured(command: Sequence[object], folder: Path, limit_seconds: int = 0) -> Measured:
    """With a limit, a command that reaches it is killed with its jobs, and raises TimeoutError."""
    # An installed package has its bytecode, so let it be written.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    with tempfile.NamedTemporaryFile("r") as figures:
        # A child of this process would inherit its peak memory, so a small one stands between.
        meter = [sys.executable, "-S", "-c", METER, figures.name, limit_seconds]
        words = list(map(str, [*meter, *command]))
        done = subprocess.run(words, cwd=folder, env=environment, capture_output=True, text=True)
        printed, numbers = done.stdout + done.stderr, list(map(float, figures.read().split()))
    if numbers and 0 < limit_seconds <= numbers[0]:
        raise TimeoutError
    if done.returncode:
        sys.exit(printed)
    return Measured(*numbers, printed)


def run_config(folder: Path, config: dict, *flags: object) -> Measured:
    folder.mkdir(exist_ok=True)
    (folder / "config.yaml").write_text(json.dumps(config))
    return run_measured([sys.executable, "-m", "nullsig", "run", "config.yaml", *flags], folder)


def print_row(cells: Sequence[object], header: bool = False) -> None:
    """Print a line of a Markdown table."""
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
    if header:
        print_row(["---"] * len(cells))


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"
