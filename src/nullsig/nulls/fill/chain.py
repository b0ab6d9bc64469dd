"""The chain of `swap_fill`: rounds of trades, with moves along paths between them."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from nullsig._jit import kernel
from nullsig._jit.rng import Stream, next_unit
from nullsig.data.cells import Cells, Kind
from nullsig.data.constraints import Constraints
from nullsig.nulls.base import Chain
from nullsig.nulls.fill.excursions import MOST_CELLS, ExcursionChain
from nullsig.nulls.fill.graph import Graph, Rules, as_cells, as_graph
from nullsig.nulls.fill.paths import Path, move_along_path, new_path
from nullsig.nulls.fill.trades import TradeBuffers, new_trade_buffers, trade
from nullsig.nulls.swap.chains import trades_within
from nullsig.nulls.swap.delta_swaps import node_limits
from nullsig.nulls.swap.limits import NO_LIMITS, Limits
from nullsig.nulls.swap.pairing import Index, Traders, draw_order, traders

SHORT_LINE = 4
"""A line of up to this many cells adds one path to each round, and a longer one less."""
LEAST_CHANCE = 0.15
"""That a round trades on a given side."""
SLOTS_AT_ONCE = 2_000_000
"""Python hears Ctrl-C only between two calls of a kernel."""


class Buffers(NamedTuple):
    order: Index
    trades: TradeBuffers
    path: Path


def fill_chain_within(constraints: Constraints, start: Cells) -> Chain:
    trades_from = partial(trades_within, constraints, trades=FillChain)
    if constraints.kind.domain == "integer" and math.prod(constraints.shape) <= MOST_CELLS:
        return ExcursionChain(start, constraints, trades_from)
    return trades_from(start)


class FillChain:
    """Runs that all begin at one matrix of counts or real weights."""

    def __init__(self, start: Cells, kind: Kind, limits: Limits = NO_LIMITS) -> None:
        self.kind, self.shape = kind, (start.n_rows, start.n_columns)
        self.start = graph = as_graph(start, kind)
        degrees, n_nodes = np.diff(graph.first), len(graph.first) - 1
        first_column = n_nodes - start.n_columns
        sums = np.bincount(graph.end, graph.weight, n_nodes)
        self.rows = traders(sums[: start.n_rows], strata=limits.row_strata)
        self.columns = traders(sums[first_column:], strata=limits.column_strata).shifted(
            first_column
        )
        nodes = np.arange(n_nodes, dtype=np.uint32)
        barred = np.roll(nodes, first_column) if kind.no_diagonal else nodes + n_nodes
        least = float(kind.domain == "integer")
        self.rules = Rules(least, barred, node_limits(limits, first_column, n_nodes))
        self.n_paths = math.ceil(np.minimum(1, SHORT_LINE / degrees[degrees > 0]).sum())
        self.work = Buffers(np.empty(n_nodes, np.uint32), new_trade_buffers(n_nodes), new_path())

    def run(self, stream: Stream, rounds: int) -> Cells:
        """Each round picks its side at random, so a run is as likely as its reverse."""
        graph = Graph._make(array.copy() for array in self.start)
        step, sides = SLOTS_AT_ONCE // (len(graph.mate) + 1) + 1, (self.rows, self.columns)
        for first in range(0, rounds, step):
            stop = min(first + step, rounds)
            _run(stream, first, stop, graph, self.rules, *sides, self.n_paths, self.work)
        return as_cells(graph, self.shape, self.kind)


@kernel
def _run(
    stream: Stream,
    first_round: int,
    stop: int,
    graph: Graph,
    rules: Rules,
    rows: Traders,
    columns: Traders,
    n_paths: int,
    work: Buffers,
) -> None:
    # The side with fewer lines has the longer ones, which share more and so mix weights faster.
    of_columns = (columns.n_trading + 1) / (rows.n_trading + columns.n_trading + 2)
    chance_of_rows = min(max(of_columns, LEAST_CHANCE), 1 - LEAST_CHANCE)
    for number in range(first_round, stop):
        # Paths stand only between two rounds, so that a run reads the same backwards.
        for _ in range(n_paths if number else 0):
            move_along_path(stream, graph, rules, work.path)
        side = rows if next_unit(stream) < chance_of_rows else columns
        for place in range(0, draw_order(stream, side, work.order, 2), 2):
            trade(stream, graph, rules, work.trades, work.order[place], work.order[place + 1])
