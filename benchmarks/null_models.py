"""Fitting and sampling beside the peers: `python benchmarks/null_models.py`."""

from harness import as_lists, baskets, best_seconds, duration, print_row  # isort: skip

import contextlib
import io
import itertools
import warnings

import bicm
import fim
import networkit
import numpy as np
import pandas as pd
from mlxtend.frequent_patterns import fpgrowth
from scipy import sparse

import nullsig
from nullsig._jit.rng import named_stream
from nullsig.analysis.steps import Analysis
from nullsig.config.options import AnalysisOptions
from nullsig.nulls.swap.curveball import CurveballChain
from nullsig.nulls.swap.rounds import choose_rounds

PAPER = {"mushroom.dat": 812, "retail.dat": 8}
ROWS_AT_ONCE = 1000


def report(job, peer, target, ours, theirs, repeats, per=1):
    own, other = (seconds / per for seconds in best_seconds(ours, theirs, repeats=repeats))
    print_row([job, duration(own), peer, duration(other), f"{other / own:.1f}", target])


def fit(data):
    def with_bicm():
        with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
            graph = bicm.BipartiteGraph(degree_sequences=(rows, columns))
            graph.solve_tool(light_mode=True)

    rows, columns = data.row_sums, data.column_sums
    report(
        f"fit, {data.name}", "bicm", 10, lambda: nullsig.fit_margins(rows, columns), with_bicm, 9
    )


def as_graph(data):
    """Arcs from rows to items, on which directed Curveball keeps both margins."""
    cells = data.matrix.tocoo()
    graph = networkit.Graph(sum(data.shape), directed=True)
    graph.addEdges((cells.row.astype(np.uint64), cells.col.astype(np.uint64) + data.shape[0]))
    return graph


def curveball(graph, rounds):
    chain = networkit.randomization.GlobalCurveball(graph, rounds, False, False)
    chain.run()
    return chain


def swap_round(data, rounds=49):
    chain, graph, stream = CurveballChain(data.cells), as_graph(data), named_stream(1, "benchmark")
    ours, theirs = lambda: chain.run(stream, rounds), lambda: curveball(graph, rounds)
    report(f"swap round, {data.name}", "NetworKit", 6, ours, theirs, 5, per=rounds)


def faster_pyfim(data, min_count):
    sample = as_lists(next(nullsig.swap_samples(data, 1)))
    miners = [
        lambda rows, miner=miner: miner(rows, target="c", supp=-min_count, report="#")
        for miner in (fim.eclat, fim.fpgrowth)
    ]
    seconds = best_seconds(*(lambda miner=miner: miner(sample) for miner in miners), repeats=2)
    return miners[np.argmin(seconds)]


def samples_of(data, min_count, null):
    """The pipeline's own loop: each call draws and counts the next sample."""
    keys = {"statistics": ["closed_itemsets"], "patterns": False}
    analysis = Analysis(data, AnalysisOptions(min_count=min_count, nulls=[null], **keys))
    ranges = (range(index, index + 1) for index in itertools.count())
    return lambda: analysis.sample(next(ranges))


def swap_sample(data, min_count):
    """The peer gets as many rounds as nullsig, although each of them mixes less."""

    def with_peers():
        swapped = curveball(graph, rounds).getGraph()
        mine([list(swapped.iterNeighbors(row)) for row in range(data.shape[0])])

    graph, mine, rounds = (
        as_graph(data),
        faster_pyfim(data, min_count),
        choose_rounds(nullsig.fit(data), data.constraints),
    )
    job = f"swap sample of {rounds} rounds, {data.name}"
    report(job, "NetworKit + pyfim", 6, samples_of(data, min_count, "swap"), with_peers, 5)


def maxent_sample(data, min_count):
    """The peer is spared the closure filter, and its probabilities are ready-made."""

    def with_peers():
        blocks = [
            sparse.csr_array(rng.random((len(groups), data.shape[1])) < means[groups])
            for groups in np.array_split(model.rows.group, data.shape[0] // ROWS_AT_ONCE)
        ]
        frame = pd.DataFrame(sparse.vstack(blocks).toarray())
        fpgrowth(frame, min_support=(min_count - 0.5) / data.shape[0])

    model, rng = nullsig.fit(data), np.random.default_rng(1)
    means = model.block_means()[:, model.columns.group]
    ours = samples_of(data, min_count, "maxent")
    own = best_seconds(ours, repeats=9)[0]
    other = best_seconds(with_peers, repeats=1)[0]
    job = f"MaxEnt sample, {data.name}"
    print_row([job, duration(own), "NumPy + mlxtend", duration(other), f"{other / own:.0f}", 200])


if __name__ == "__main__":
    networkit.setNumberOfThreads(1)
    print_row(["job", "nullsig", "peer", "peer's time", "ratio", "target"], header=True)
    retail = baskets("retail.dat")
    fit(retail)
    swap_round(retail)
    for whole_sample in (swap_sample, maxent_sample):
        for file, count in PAPER.items():
            whole_sample(baskets(file), count)
