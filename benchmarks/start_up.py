"""What small work makes a user wait for: `python benchmarks/start_up.py`. Wall times."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from harness import data_folder, duration, print_row, run_measured

NULLSIG = Path(sys.executable).parent / "nullsig"
IMPORTS = "import numba, pandas, scipy.sparse, matplotlib.figure"


def fastest(folder, *command, repeats):
    runs = []
    for _ in range(repeats):
        shutil.rmtree(folder / "results", ignore_errors=True)
        runs.append(run_measured(command, folder))
    return min(runs)


def main(folder):
    (folder / "webs.yaml").write_text(f"datasets: {{webs: {{path: {data_folder()}/webs/*.csv}}}}")
    commands = {
        "nullsig test sipoo.csv": ("test", data_folder() / "sipoo.csv"),
        "the demo": ("run",),
        "nullsig run on 50 webs": ("run", "webs.yaml"),
    }
    imports = fastest(folder, sys.executable, "-c", IMPORTS, repeats=5).seconds
    print_row(["command", "first run", "compiled", "in imports", "largest process"], header=True)
    for title, words in commands.items():
        os.environ["NUMBA_CACHE_DIR"] = tempfile.mkdtemp(dir=folder)
        cold, warm = (fastest(folder, NULLSIG, *words, repeats=n) for n in (1, 2))
        times = duration(cold.seconds), duration(warm.seconds), f"{warm.seconds / imports:.1f}"
        print_row([title, *times, f"{warm.peak_mb:.0f} MB"])
    asking = fastest(folder, NULLSIG, "--help", repeats=5).seconds
    print(f"\n`{IMPORTS}` takes {duration(imports)}, and `nullsig --help` {duration(asking)}.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
