"""The chain for each kind of data. Each is compiled on first use."""

from typing import Protocol

from nullsig.dataset.cells import Cells
from nullsig.dataset.kind import Kind
from nullsig.nulls.rng import Stream
from nullsig.nulls.swap.curveball import CurveballChain
from nullsig.nulls.swap.undirected import UndirectedChain
from nullsig.nulls.swap.weighted import WeightedChain
from nullsig.nulls.swap.words import WordChain
from nullsig.nulls.transpose import WORD_BITS


class Chain(Protocol):
    def run(self, stream: Stream, rounds: int) -> Cells:
        """Walk from the start. For odd `rounds`, going from x to y is as likely as from y to x."""


def chain_from(start: Cells, kind: Kind) -> Chain:
    if kind.weighted:
        return WeightedChain(start, kind)
    if kind.undirected:
        return UndirectedChain(start, kind)
    if not kind.network and max(start.n_rows, start.n_columns) <= WORD_BITS:
        return WordChain(start)
    return CurveballChain(start, kind)
