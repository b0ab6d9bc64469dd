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
    starts: NDArray[np.int64]
    """Where each stratum's trading lines start, and then `n_trading`."""
    n_paired: int
    heaviest: Index
    """As `lines`, without regard to strata."""

    def shifted(self, first: int) -> "Traders":
        """With the lines numbered from `first`."""
        shift = np.uint32(first)
        return self._replace(lines=self.lines + shift, heaviest=self.heaviest + shift)


def traders(
    sums: NDArray, full: float = np.inf, by_size: bool = True, strata: NDArray | None = None
) -> Traders:
    """Empty and full lines never change, and would only waste their partner's turn."""
    if sums.dtype.kind == "f":  # real totals that differ only by rounding must keep one order
        mantissas, exponents = np.frexp(sums)
        sums = np.ldexp(np.round(mantissas * 2**32), exponents - 32)
    strata = np.zeros(len(sums), np.int8) if strata is None else strata
    trading = (sums > 0) & (sums < full) & (strata >= 0)
    lines = np.lexsort((-sums * by_size, strata * trading, ~trading)).astype(np.uint32)
    sizes = np.bincount(strata[trading])
    starts = np.append(0, np.cumsum(sizes[sizes > 0]))
    heaviest = lines if len(starts) <= 2 else np.lexsort((-sums, ~trading)).astype(np.uint32)
    return Traders(
        lines, int(trading.sum()), by_size, starts, int((sizes // 2).sum()) * 2, heaviest
    )


@subroutine
def draw_order(stream: Stream, side: Traders, order: Index, group: int) -> int:
    """Put the lines in `order`, and return how many of them form whole groups at its start.

    A group lies within one stratum. An order of the groups is as likely as its reverse, so that a
    round is reversible even where its trades do not commute.
    """
    for place in range(side.n_trading, len(side.lines)):
        order[place] = side.lines[place]
    nearby, n_grouped, first_spare = side.by_size and next_coin(stream), 0, side.n_trading
    reverses = nearby or len(side.starts) > 2
    for stratum in range(len(side.starts) - 1):
        first, size = side.starts[stratum], side.starts[stratum + 1] - side.starts[stratum]
        own = order[n_grouped:]
        for place in range(size):
            own[place] = side.lines[first + place]
        if nearby:
            _shuffle_nearby(stream, own, size)
        else:
            shuffle_front(stream, own, size, size)
        for spare in range(size % group):
            first_spare -= 1
            order[first_spare] = own[size - 1 - spare]
        n_grouped += size // group * group
    if reverses and next_coin(stream):
        for place in range(n_grouped // 2):
            last = n_grouped - 1 - place
            order[place], order[last] = order[last], order[place]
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
