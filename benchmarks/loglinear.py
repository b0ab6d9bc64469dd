"""Log-linear fits and exact tests beside R, and a table far too large to hold."""

from harness import best_seconds, data_folder, duration, print_row  # isort: skip

import resource
import shutil
import subprocess
from functools import partial

import numpy as np
import pandas as pd

import nullsig
from nullsig.associations.table import association_findings
from nullsig.config.options import AnalysisOptions, MiningOptions
from nullsig.io.memory import as_records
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
R_TEST = """
suppressMessages(library(coin))
rhc <- read.csv(commandArgs(TRUE)[1], stringsAsFactors = TRUE)
rhc$stratum <- interaction(rhc$cat1, rhc$age, rhc$ca, rhc$meanbp1, drop = TRUE)
rhc <- droplevels(subset(rhc, ave(seq_along(stratum), stratum, FUN = length) > 1))
counts <- xtabs(~ death + swang1 + stratum, rhc)
best <- function(job) min(replicate(3, sum(system.time(job())[1:2])))
by_coin <- function() {
  cmh_test(death ~ swang1 | stratum, rhc, distribution = approximate(nresample = 9999))
}
by_r2dtable <- function() {
  apply(counts, 3, function(each) {
    if (min(rowSums(each), colSums(each)) > 0) r2dtable(9999, rowSums(each), colSums(each))
    NULL
  })
}
cat(best(by_coin), best(by_r2dtable))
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


def report_exact_test():
    path = data_folder() / "rhc-small.txt"
    data, given = nullsig.read(path), ["cat1", "age", "ca", "meanbp1"]
    (seconds,) = best_seconds(
        lambda: nullsig.independence_test(data, "death", "swang1", given, samples=9999)
    )
    print_row(["9,999 samples on rhc-small.txt", "time", "over ours", "target"], header=True)
    print_row(["independence_test", duration(seconds), "", ""])
    if shutil.which("Rscript"):
        command = ["Rscript", "-", str(path)]
        output = subprocess.run(command, input=R_TEST, capture_output=True, text=True, check=True)
        for name, peer in zip(("coin", "r2dtable"), map(float, output.stdout.split()), strict=True):
            print_row([name, duration(peer), f"{peer / seconds:.0f}", 10])
    table = pd.read_csv(data_folder() / "UCBAdmissions.csv", index_col=0)
    for factor in (1, 1000, 1_000_000):
        scaled = table.assign(Freq=table.Freq * factor)
        test = partial(nullsig.independence_test, scaled, "Admit", "Gender", "Dept", samples=9999)
        print_row([f"UCBAdmissions × {factor:,}", duration(*best_seconds(test)), "", ""])


def report_all_pairs(n_records=10_000, n_variables=60):
    """Each variable copies one of two earlier ones in half of the records."""
    rng, columns = np.random.default_rng(1), []
    for at in range(n_variables):
        sources = [columns[each] for each in rng.integers(at, size=2)] if at else []
        own = rng.integers(size := 2 + at % 4, size=n_records)
        columns.append(
            np.choose(rng.integers(4, size=n_records), [own, own, *(sources or [own] * 2)]) % size
        )
    frame = pd.DataFrame(np.transpose(columns)).add_prefix("v").astype("category")
    data, options = as_records(frame), AnalysisOptions()
    (seconds,) = best_seconds(
        lambda: association_findings(
            data.frequencies, [], select_loglinear(data).neighbours, options
        ),
        repeats=1,
    )
    print(f"Selection and all pairs of {n_variables} variables: {duration(seconds)}, of 60 s.")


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
    report_exact_test()
    print()
    report_all_pairs()
    report_agaricus()
