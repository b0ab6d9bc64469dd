"""Which lines trade in a round. The choice sees only the totals, so it biases nothing.

An undirected edge is stored once, at the end that trades first. When a node's turn comes it has
all its edges, and no trade has to search for a mirror entry.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig._jit import inline, subroutine
from nullsig._jit.intrinsics import high_word_of_product
from nullsig._jit.rng import (
    Count,
    Stream,
    draw_word,
    keep_state,
    next_coin,
    shuffle_front,
    state_of,
)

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


class Schedule(NamedTuple):
    order: Index
    upcoming: Index
    turn: NDArray[np.int64]
    """When each node trades next."""
    next_turn: NDArray[np.int64]
    """Its turn in the upcoming round."""


def new_schedule(n_nodes: int) -> Schedule:
    order, upcoming = np.zeros((2, n_nodes), np.uint32)
    return Schedule(order, upcoming, *np.zeros((2, n_nodes), np.int64))


@subroutine
def advance(stream: Stream, schedule: Schedule, following: Traders, number: Count) -> None:
    """Begin the upcoming round, and draw the one after it, which is round `number`."""
    n_nodes = len(schedule.order)
    for place in range(n_nodes):
        schedule.order[place] = schedule.upcoming[place]
    draw_order(stream, following, schedule.upcoming, 2)
    for place in range(len(following.lines)):
        schedule.next_turn[schedule.upcoming[place]] = number * n_nodes + place


@inline
def end_turn(schedule: Schedule, node: Count) -> None:
    schedule.turn[node] = schedule.next_turn[node]


@inline
def holder_first(schedule: Schedule, a: Count, b: Count) -> tuple[int, int]:
    """The ends of an undirected edge, beginning with the one that stores it. It does not branch."""
    holder = a if schedule.turn[a] < schedule.turn[b] else b
    return holder, np.uint32(a ^ b ^ holder)  # type: ignore[return-value]
