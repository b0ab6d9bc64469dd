"""What small work makes a user wait for: `python benchmarks/start_up.py`. Wall times."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
from harness import duration, print_row, run_measured

PROGRAMS = Path(sys.executable).parent
NULLSIG = PROGRAMS / "nullsig"


def seconds(folder, *command, repeats=5):
    times = []
    for _ in range(repeats):
        shutil.rmtree(folder / "results", ignore_errors=True)
        times.append(run_measured(command, folder).seconds)
    return min(times)


def main(folder):
    table = np.random.default_rng(1).random((40, 15)) < np.linspace(0.1, 0.6, 15)
    names = ",".join(f"species {n}" for n in range(15))
    np.savetxt(folder / "sites.csv", table, "%d", ",", header=names, comments="")
    commands = {"nullsig test, 40 × 15": ("test", "sites.csv"), "the demo": ("run",)}
    warm = {}
    print_row(["command", "first run", "compiled"], header=True)
    for title, words in commands.items():
        os.environ["NUMBA_CACHE_DIR"] = tempfile.mkdtemp(dir=folder)
        cold = seconds(folder, NULLSIG, *words, repeats=1)
        warm[words[0]] = seconds(folder, NULLSIG, *words, repeats=3)
        print_row([title, duration(cold), duration(warm[words[0]])])
    numpy = seconds(folder, sys.executable, "-c", "import numpy")
    floor = seconds(folder, PROGRAMS / "snakemake", "--version")
    floor += seconds(folder, sys.executable, "-c", "import numba, pandas")
    asking = seconds(folder, NULLSIG, "--help")
    print(f"\n--help: {duration(asking)}, against {duration(numpy)} to import NumPy.")
    print(
        f"test: {warm['test'] / floor:.1f} times the {duration(floor)} of `snakemake --version` "
        "and importing Numba and pandas."
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
