"""The order of trades, drawn a round ahead, so that an edge can wait where it is needed next.

An undirected edge is stored once, at the end that trades first. When a node's turn comes it has
all its edges, and no trade has to search for a mirror entry.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig.jit import inline, subroutine
from nullsig.nulls.rng import Count, Stream
from nullsig.nulls.swap.pairing import Index, Traders, draw_order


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
