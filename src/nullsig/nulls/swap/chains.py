"""The chain for each kind of data and its constraints. Each is compiled on first use."""

import math
from collections.abc import Callable
from functools import partial

from nullsig._jit.rng import Stream
from nullsig._jit.transpose import WORD_BITS
from nullsig.data.cells import Cells, Kind
from nullsig.data.constraints import Constraints
from nullsig.nulls.base import Chain
from nullsig.nulls.swap.curveball import CurveballChain
from nullsig.nulls.swap.limits import NO_LIMITS, Limits, split_columns
from nullsig.nulls.swap.loops import MOST_CELLS, LoopChain
from nullsig.nulls.swap.small_table import WordChain
from nullsig.nulls.swap.switches import SwitchChain, suits_switches
from nullsig.nulls.swap.undirected import UndirectedChain
from nullsig.nulls.swap.weighted import WeightedChain

Trades = Callable[[Cells, Kind, Limits], Chain]


def chain_from(start: Cells, kind: Kind, limits: Limits = NO_LIMITS) -> Chain:
    if kind.weighted:
        return WeightedChain(start, kind, limits)
    if kind.undirected:
        return UndirectedChain(start, kind, limits)
    if limits.are_none and not kind.network and max(start.n_rows, start.n_columns) <= WORD_BITS:
        return WordChain(start)
    return CurveballChain(start, kind, limits)


def chain_within(constraints: Constraints, start: Cells) -> Chain:
    if suits_switches(constraints):
        return SwitchChain(start, constraints)
    trades_leave_gaps = constraints.fixed or (constraints.strata and constraints.kind.network)
    if trades_leave_gaps and math.prod(constraints.shape) <= MOST_CELLS:
        return LoopChain(start, constraints, partial(trades_within, constraints))
    return trades_within(constraints, start)


def trades_within(constraints: Constraints, start: Cells, trades: Trades = chain_from) -> Chain:
    kind, strata = constraints.kind, constraints.strata
    if strata and not kind.network and len(start.indices):
        return StratifiedChain(start, constraints, trades)
    groups, known = strata.of_row if strata and kind.network else None, constraints.known
    return trades(
        start, kind, Limits(groups, groups, constraints.fixed, () if kind.network else known)
    )


class StratifiedChain:
    """Runs on a table in which each stratum has columns of its own."""

    def __init__(self, start: Cells, constraints: Constraints, trades: Trades) -> None:
        split, limits, self.columns = split_columns(start, constraints)
        self.chain, self.n_columns = trades(split, constraints.kind, limits), start.n_columns

    def run(self, stream: Stream, rounds: int) -> Cells:
        end = self.chain.run(stream, rounds)
        return end._replace(indices=self.columns.take(end.indices), n_columns=self.n_columns)
