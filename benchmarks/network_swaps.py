"""Swaps on large networks beside igraph and NetworKit: `python benchmarks/network_swaps.py`.

Each is timed on the fewest steps that move 99% as many edges as a long run does.
"""

from harness import best_seconds, duration, print_row  # isort: skip

import itertools
import random
import sys

import igraph
import networkit
import numpy as np
from networkit import randomization
from scipy import sparse

from nullsig._jit.rng import named_stream
from nullsig.io.memory import as_dataset
from nullsig.nulls.swap.chains import chain_within

MEAN_DEGREE = 10
EXPONENT = 2.5
MOVED_SHARE = 0.99
LONG_RUN = 61
TARGET = 2


def make_graph(n_edges, directed, power_law):
    igraph.set_random_number_generator(random.Random(1))
    n_nodes = n_edges * (1 if directed else 2) // MEAN_DEGREE
    if power_law:
        exponents = EXPONENT, EXPONENT if directed else -1
        return igraph.Graph.Static_Power_Law(
            n_nodes, n_edges, *exponents, finite_size_correction=False
        )
    return igraph.Graph.Erdos_Renyi(n_nodes, m=n_edges, directed=directed)


def as_matrix(edges, graph):
    ends = np.array(edges).T
    matrix = sparse.csr_array((np.ones(ends.shape[1]), tuple(ends)), (graph.vcount(),) * 2)
    return matrix if graph.is_directed() else matrix + matrix.T


# A contender is a run of so many steps, what turns its result into a matrix, and the steps to try.
# The peers are spared that conversion.


def ours(graph):
    network = "directed" if graph.is_directed() else "undirected"
    data = as_dataset(as_matrix(graph.get_edgelist(), graph), network=network)

    def run(rounds):
        return chain_within(data.constraints, data.cells).run(named_stream(1, "benchmark"), rounds)

    return run, lambda cells: cells.to_csr(), itertools.count(1, 2)


def rewire(graph):
    def run(trials_per_edge):
        copy = graph.copy()
        copy.rewire(round(trials_per_edge * graph.ecount()))
        return copy

    # Python's generator would be called back for each number.
    igraph.set_random_number_generator(None)
    return run, lambda copy: as_matrix(copy.get_edgelist(), graph), itertools.count(2.25, 0.25)


def in_networkit(graph):
    copy = networkit.Graph(graph.vcount(), directed=graph.is_directed())
    copy.addEdges(tuple(np.array(graph.get_edgelist(), np.uint64).T.copy()))
    return copy, lambda chain: as_matrix(list(chain.getGraph().iterEdges()), graph)


def global_curveball(graph):
    def run(rounds):
        # Its optional first step only relabels nodes of equal degree.
        chain = randomization.GlobalCurveball(copy, rounds, False, False)
        chain.run()
        return chain

    copy, convert = in_networkit(graph)
    # Directed hubs take it hundreds of rounds, and by then igraph is the faster peer.
    coarse = (round(24 * 1.25**power) for power in itertools.count())
    return run, convert, itertools.chain(range(1, 24), coarse)


def curveball(graph):
    def run(rounds):
        chain = randomization.Curveball(copy)
        chain.run(trades[: rounds * (graph.vcount() // 2)])
        return chain

    copy, convert = in_networkit(graph)
    trades = randomization.CurveballGlobalTradeGenerator(20, graph.vcount()).generate()
    return run, convert, itertools.count(1)


def compare(n_edges, directed, power_law):
    def overlap(matrix):
        return (matrix * start).sum() / start.sum()

    def shortest(run, convert, lengths):
        steps = next(n for n in lengths if overlap(convert(run(n))) <= goal)
        return lambda: run(steps)

    graph = make_graph(n_edges, directed, power_law)
    start, own = as_matrix(graph.get_edgelist(), graph), ours(graph)
    goal = 1 - MOVED_SHARE * (1 - overlap(own[0](LONG_RUN).to_csr()))
    # NetworKit's plain Curveball crashes on a directed graph.
    peers = [rewire, global_curveball] + [curveball] * (not directed)
    runs = [shortest(*own)] + [shortest(*peer(graph)) for peer in peers]
    seconds = best_seconds(*runs, repeats=3)
    shape = "directed" if directed else "undirected", "power law" if power_law else "even"
    times = [*map(duration, seconds), ""][:4]
    print_row([f"{n_edges:,}", *shape, *times, f"{min(seconds[1:]) / seconds[0]:.1f}", TARGET])


if __name__ == "__main__":
    networkit.setNumberOfThreads(1)
    names = ["nullsig", "igraph rewire", "GlobalCurveball", "Curveball"]
    print_row(["edges", "network", "degrees", *names, "ratio", "target"], header=True)
    for size in map(int, sys.argv[1:] or [10**5, 10**6]):
        for case in itertools.product((False, True), repeat=2):
            compare(size, *case)
