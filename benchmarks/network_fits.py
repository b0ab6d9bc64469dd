"""Network fits beside NEMtropy, and the growth of sampling: `python benchmarks/network_fits.py`."""

from harness import best_seconds, duration, print_row  # isort: skip

import contextlib
import io
import tracemalloc
import warnings
from functools import partial
from itertools import product

import numpy as np
from NEMtropy import UndirectedGraph

import nullsig
from nullsig.experiments.network_scaling import power_law_degrees
from nullsig.models.maxent.fit import fit_degrees

EXPONENT, SEED, MILLION = 2.5, 1, 10**6


def with_nemtropy(degrees):
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        graph = UndirectedGraph(degree_sequence=degrees)
        graph.solve_tool(model="cm_exp", method="newton", initial_guess="degrees_minor")


def peer_seconds():
    # The first call compiles.
    with_nemtropy(power_law_degrees(100, EXPONENT, SEED))
    degrees = power_law_degrees(10**5, EXPONENT, SEED)
    return best_seconds(partial(with_nemtropy, degrees), repeats=1)[0]


def fit_jobs():
    """Each job's name, its call, and how many times faster than the peer it must be."""
    rng, whole = np.random.default_rng(SEED), power_law_degrees(MILLION, EXPONENT, SEED)
    for domain, loops in product(("binary", "integer"), (False, True)):
        call = partial(fit_degrees, whole, domain=domain, self_loops=loops)
        yield f"10^6 nodes, {domain}" + ", self-loops" * loops, call, 100
    distinct, heavy = 1 + rng.pareto(EXPONENT - 1, MILLION), 1 + rng.pareto(1, MILLION)
    for domain in ("real", "integer", "binary"):
        call = partial(fit_degrees, distinct, domain=domain)
        yield f"10^6 distinct degrees, {domain}", call, 2 if domain == "real" else ""
    yield "10^6 distinct, real, exponent 2", partial(fit_degrees, heavy, domain="real"), ""
    for name, sums, domain in (("nodes", whole, "binary"), ("distinct nodes", distinct, "real")):
        margins, kind = (sums, rng.permutation(sums)), {"domain": domain, "network": "directed"}
        yield f"10^6 {name}, {domain}, directed", partial(nullsig.fit_margins, *margins, **kind), ""
    rows, columns = distinct[: 10**5], heavy[: 10**4]
    call = partial(nullsig.fit_margins, rows / rows.sum(), columns / columns.sum(), domain="real")
    yield "10^5 × 10^4 real table", call, ""


def report_fits():
    peer = peer_seconds()
    print(f"T, NEMtropy's binary fit of 10^5 nodes: {duration(peer)}\n")
    print_row(["fit", "time", "T / time", "target", "iterations", "residual"], header=True)
    for name, call, target in fit_jobs():
        model, (seconds,) = call(), best_seconds(call, repeats=3 if target == 100 else 1)
        effort = model.iterations, f"{model.residual:.0e}"
        print_row([name, duration(seconds), f"{peer / seconds:.1f}", target, *effort])


def report_samples():
    print_row(["sample", "edges", "time", "ns per edge", "peak bytes per edge"], header=True)
    for domain, nodes in product(("binary", "integer"), (10**5, MILLION)):
        model = fit_degrees(power_law_degrees(nodes, EXPONENT, SEED), domain=domain)
        edges = model.sample(SEED).nnz // 2
        (seconds,) = best_seconds(partial(model.sample, SEED), repeats=3)
        tracemalloc.start()
        model.sample(SEED)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        per_edge = f"{1e9 * seconds / edges:.0f}", f"{peak / edges:.0f}"
        print_row([f"{nodes:,} nodes, {domain}", f"{edges:,}", duration(seconds), *per_edge])


if __name__ == "__main__":
    report_fits()
    print()
    report_samples()
