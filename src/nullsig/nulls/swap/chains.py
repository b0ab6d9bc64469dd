"""The chain for each kind of data. Each is compiled on first use."""

from nullsig._jit.transpose import WORD_BITS
from nullsig.data.cells import Cells, Kind
from nullsig.nulls.base import Chain
from nullsig.nulls.swap.curveball import CurveballChain
from nullsig.nulls.swap.small_table import WordChain
from nullsig.nulls.swap.undirected import UndirectedChain
from nullsig.nulls.swap.weighted import WeightedChain


def chain_from(start: Cells, kind: Kind) -> Chain:
    if kind.weighted:
        return WeightedChain(start, kind)
    if kind.undirected:
        return UndirectedChain(start, kind)
    if not kind.network and max(start.n_rows, start.n_columns) <= WORD_BITS:
        return WordChain(start)
    return CurveballChain(start, kind)
