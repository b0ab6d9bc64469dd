"""Nulls for weights beside NEMtropy and vegan: `python benchmarks/weights.py [--large]`."""

from harness import best_seconds, data_folder, duration, print_row, run_measured  # isort: skip

import contextlib
import io
import resource
import shutil
import subprocess
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from NEMtropy import DirectedGraph, UndirectedGraph

import nullsig

VEGAN = """
suppressMessages(library(vegan))
table <- read.csv(commandArgs(TRUE), row.names = 1)
seconds <- system.time(
    found <- oecosimu(table, nestednodf, "quasiswap_count", nsimul = 999, weighted = TRUE)
)
cat(sum(seconds[1:2]), found$oecosimu$z[3])
"""


def with_nemtropy(matrix, undirected, method):
    """The largest relative error of its degrees and strengths."""
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        graph = (UndirectedGraph if undirected else DirectedGraph)(matrix)
        model = "ecm_exp" if undirected else "decm_exp"
        graph.solve_tool(model, method, "uniform", max_steps=300, tol=1e-9, eps=1e-14)
    return max(graph.relative_error_degree, graph.relative_error_strength)


def networks():
    yield "Les Misérables", nullsig.read(data_folder() / "lesmis.gml")
    air = nullsig.read(data_folder() / "us-air97.net.zip")
    yield "us-air97 in whole numbers", as_network(np.round(air.matrix.toarray() * 1e4))
    rng = np.random.default_rng(1)
    sizes = 1 + rng.pareto(2, 1000)
    links = np.triu(rng.random((1000, 1000)) < np.outer(sizes, sizes) / 200, 1)
    weights = links * np.ceil(rng.lognormal(0, 1, links.shape) * np.outer(sizes, sizes) ** 0.5)
    linked = (weights + weights.T).any(axis=0)
    yield "1,000 generated nodes", as_network((weights + weights.T)[linked][:, linked])


def as_network(matrix):
    return nullsig.io.api.as_dataset(matrix, "integer", "undirected")


def report_fits():
    print_row(["network", "nullsig", "residual", "NEMtropy", "residual", "ratio"], header=True)
    for name, data in networks():
        matrix, ours = data.matrix.toarray().astype(float), partial(nullsig.fit, data, fill=True)
        theirs = partial(with_nemtropy, matrix, data.kind.undirected, "newton")
        residuals = [f"{each:.0e}" for each in (ours().residual, theirs())]
        seconds = best_seconds(ours, theirs, repeats=3 if len(matrix) < 500 else 1)
        shown = duration(seconds[0]), residuals[0], duration(seconds[1]), residuals[1]
        print_row([name, *shown, f"{seconds[1] / seconds[0]:.1f}"])


def report_nestedness():
    file = data_folder() / "mite.csv"
    test = partial(nullsig.significance, nullsig.read(file), "wnodf")
    z, (ours,) = test().z.item(), best_seconds(test, repeats=3)
    print_row(["999 samples of wnodf on mite", "time", "z", "ratio"], header=True)
    print_row(["nullsig", duration(ours), f"{z:.1f}", ""])
    if shutil.which("Rscript"):
        theirs, z = map(float, subprocess.check_output(["Rscript", "-e", VEGAN, file]).split())
        print_row(["vegan", duration(theirs), f"{z:.1f}", f"{theirs / ours:.0f}"])


def report_large_table():
    rng, shape = np.random.default_rng(0), (300, 5000)
    counts = np.ceil(rng.lognormal(2, 1.5, shape)).astype(int) * (rng.random(shape) < 0.1)
    table = pd.DataFrame(counts).add_prefix("item").rename("site{}".format)
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(Path(folder, "counts.csv"))
        command = [sys.executable, "-m", "nullsig", "test", "counts.csv", "--cores", 1]
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        peak = run_measured(command, Path(folder)).peak_mb
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    print(f"A default run on 300 × 5,000 counts: {duration(seconds)} of CPU time, {peak:.0f} MB.")


if __name__ == "__main__":
    report_fits()
    print()
    report_nestedness()
    if "--large" in sys.argv:
        report_large_table()
