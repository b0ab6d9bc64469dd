"""Who trades with whom in a round. The choice looks at the margins only, so it biases nothing."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig.intrinsics.scalars import high_word_of_product
from nullsig.jit import inline, subroutine
from nullsig.nulls.rng import Stream, draw_word, keep_state, next_coin, shuffle_front, state_of

Index = NDArray[np.uint32]
NEAREST = 3


class Traders(NamedTuple):
    """The rows, the columns or the nodes."""

    lines: Index
    """Every line, with those that can trade first."""
    n_trading: int
    by_size: bool
    """Whether they stand in falling size, and half of the rounds pair lines of similar size."""


def traders(sums: NDArray, full: float = np.inf, by_size: bool = True) -> Traders:
    """Empty and full lines never change, and would only waste their partner's turn."""
    trading = (sums > 0) & (sums < full)
    lines = np.lexsort((-sums * by_size, ~trading)).astype(np.uint32)
    return Traders(lines, int(trading.sum()), by_size)


@subroutine
def draw_order(stream: Stream, side: Traders, order: Index, group: int) -> int:
    """Put the lines in `order`, and return how many of them form whole groups at its start.

    An order of the groups is as likely as its reverse, so that a round is reversible even where
    its trades do not commute.
    """
    for place in range(len(side.lines)):
        order[place] = side.lines[place]
    n_grouped = side.n_trading // group * group
    if side.by_size and next_coin(stream):
        _shuffle_nearby(stream, order, side.n_trading)
        if next_coin(stream):
            for place in range(n_grouped // 2):
                last = n_grouped - 1 - place
                order[place], order[last] = order[last], order[place]
    else:
        shuffle_front(stream, order, side.n_trading, side.n_trading)
    return n_grouped


@inline
def _shuffle_nearby(stream: Stream, order: Index, length: int) -> None:
    """Fill each place from those up to twice as far along. Large lines can only mix each other."""
    state = state_of(stream)
    for place in range(length):
        word, state = draw_word(state)
        reach = np.uint64(min(length - place, place + NEAREST))
        other = np.uint64(place) + high_word_of_product(word, reach)
        order[place], order[other] = order[other], order[place]
    keep_state(stream, state)
