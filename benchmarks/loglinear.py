"""Log-linear fits and selection beside R's `loglin`, and a table far too large to hold."""

from harness import best_seconds, data_folder, duration, print_row  # isort: skip

import resource
import shutil
import subprocess

import nullsig
from nullsig.config.options import MiningOptions
from nullsig.mining.api import BudgetedMiner
from nullsig.models.loglinear.fit import TOLERANCE
from nullsig.models.loglinear.model import fit_loglinear, select_loglinear

R_FIT = """
arguments <- commandArgs(TRUE)
counts <- table(read.csv(arguments[1]))
pairs <- combn(length(dim(counts)), 2, simplify = FALSE)
eps <- as.numeric(arguments[2])
seconds <- Inf
for (run in 1:3) {
  clock <- system.time(fit <- loglin(counts, pairs, eps = eps, iter = 1000, print = FALSE))
  seconds <- min(seconds, clock[[1]] + clock[[2]])
}
cat(sprintf("%.17g", c(seconds, fit$lrt)))
"""
MIN_COUNT = 20
SAMPLES = 100


def report_against_r():
    path = data_folder() / "rhc-small.txt"
    data = nullsig.read(path, format="categorical")
    fit, selection = best_seconds(
        lambda: fit_loglinear(data, ".^2"), lambda: select_loglinear(data)
    )
    peer = None
    if shutil.which("Rscript"):
        command = ["Rscript", "-", str(path), str(TOLERANCE)]
        output = subprocess.run(command, input=R_FIT, capture_output=True, text=True, check=True)
        peer, deviance = map(float, output.stdout.split())
        assert abs(fit_loglinear(data, ".^2").deviance - deviance) < 1e-6
    print_row(["rhc-small.txt", "time", "R's two-way fit", "R / time", "target"], header=True)
    for name, seconds, target in ("all two-way terms", fit, 3), ("selection", selection, 1):
        beside = [duration(peer), f"{peer / seconds:.0f}"] if peer else ["no R", ""]
        print_row([name, duration(seconds), *beside, target])


def report_agaricus():
    data = nullsig.read(data_folder() / "agaricus-lepiota.data", format="categorical")
    miner = BudgetedMiner(
        MiningOptions(min_count=MIN_COUNT), data.shape[0], lambda: nullsig.fit(data)
    )
    model, itemsets = select_loglinear(data), miner.collect(data.cells)
    n_itemsets = len(itemsets.counts)
    selection, samples, scoring = best_seconds(
        lambda: select_loglinear(data),
        lambda: [model.sample(1, index).to_cells() for index in range(SAMPLES)],
        lambda: model.itemset_probabilities(itemsets),
    )
    print_row(["agaricus-lepiota.data", "cost"], header=True)
    print_row(["selection and fit", duration(selection)])
    print_row(["one exact sample", duration(samples / SAMPLES)])
    print_row([f"each of {n_itemsets:,} itemsets", f"{1e6 * scoring / n_itemsets:.2f} µs"])
    print_row(["peak memory", f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB"])


if __name__ == "__main__":
    report_against_r()
    print()
    report_agaricus()
