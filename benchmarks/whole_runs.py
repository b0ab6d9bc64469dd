"""Default `nullsig test` runs beside another checkout's: `whole_runs.py FOLDER [NAME...]`.

The cost of an effective sample is the run's time over `samples / (1 + 2 × lag-1 autocorrelation)`,
for the statistic whose samples are most alike.
"""

from harness import data_folder, duration, print_row  # isort: skip

import os
import resource
import statistics
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

RUNS = {
    "mite": ["mite.csv"],
    "email-Eu-core": ["email-Eu-core.txt", "--network", "directed"],
    "ca-GrQc": ["ca-GrQc.txt"],
    "rhc-small": ["rhc-small.txt"],
    "groceries": ["groceries.csv"],
    "Mushroom": ["mushroom.dat"],
    "BRCA": ["BRCA.mut.csv.gz", "--transpose"],
    "Retail": ["retail.dat"],
}


def cpu_seconds(checkout, file, *flags):
    """The run's CPU time, and its samples."""
    environment = os.environ | {"PYTHONPATH": str(checkout / "src")}
    words = [sys.executable, "-m", "nullsig", "test", data_folder() / file, "--cores", "1", *flags]
    with TemporaryDirectory() as folder:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run(words, cwd=folder, env=environment, check=True, capture_output=True)
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        (samples,) = Path(folder).glob("results/*/null_samples.tsv")
        return seconds, pd.read_csv(samples, sep="\t")


def correlation_time(samples):
    own = samples[(samples["null"] == samples["null"][0]) & (samples.part == "total")]
    series = (each.value for _, each in own.groupby("statistic") if each.value.nunique() > 1)
    return 1 + 2 * max(0, *(each.reset_index(drop=True).autocorr() for each in series))


def main(other, *names):
    print_row(["data", "before", "now", "ratio", "for each effective sample"], header=True)
    ratios = []
    for name in names or RUNS:
        found = []
        for checkout in (Path(other).resolve(), Path(__file__).resolve().parents[1]):
            cpu_seconds(checkout, *RUNS[name], "--samples", "3")  # compiles the kernels
            found.append(cpu_seconds(checkout, *RUNS[name]))
        (before, old), (now, new) = found
        ratios.append((before / now, before / now * correlation_time(old) / correlation_time(new)))
        print_row([name, duration(before), duration(now), *(f"{each:.2f}" for each in ratios[-1])])
    means = (f"{statistics.geometric_mean(each):.2f}" for each in zip(*ratios, strict=True))
    print_row(["geometric mean", "", "", *means])


if __name__ == "__main__":
    main(*sys.argv[1:])
