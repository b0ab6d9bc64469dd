"""One Curveball trade: two binary lines deal out afresh the ones that they do not share."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig._jit import inline
from nullsig._jit.rng import Stream, shuffle_front
from nullsig.nulls.swap.limits import Bans, Fixed, bans_of, completes, is_fixed, is_known
from nullsig.nulls.swap.pairing import Index

Span = tuple[np.uint64, np.uint64]
"""A start and a stop. Unsigned ones spare the checks that a slice would make."""


class Deck(NamedTuple):
    marks: NDArray[np.uint8]
    """All zero between trades."""
    pool: Index
    shared: Index
    sorted_pool: Index
    """Room for `_deal_within`."""


class TradeLimits(NamedTuple):
    fixed: Fixed
    bans: Bans


def trade_limits(fixed: Fixed, known: Sequence[list[int]] = ()) -> TradeLimits:
    return TradeLimits(fixed, bans_of(known, len(fixed.crossing)))


class Deal(NamedTuple):
    """Line a gets `pool[:n_dealt]`, line b `pool[n_dealt:n_pool]`, and both `shared[:n_shared]`."""

    a: int
    b: int
    n_dealt: np.uint64
    n_pool: np.uint64
    n_shared: np.uint64
    a_keeps_b: bool
    b_keeps_a: bool


def new_deck(longest: int) -> Deck:
    return Deck(np.zeros(longest + 1, np.uint8), *np.empty((3, longest + 1), np.uint32))


@inline
def deal(
    stream: Stream,
    ones: Index,
    a: int,
    short: Span,
    b: int,
    long: Span,
    no_diagonal: bool,
    deck: Deck,
    limits: TradeLimits | None,
) -> Deal:
    """Give line a as many of the unshared ones as it had, chosen uniformly, and b the rest.

    A `no_diagonal` matrix has no diagonal, so there the cells between a and b stay out of the deal.
    """
    if short[1] - short[0] > long[1] - long[0]:
        a, b, short, long = b, a, long, short  # the shorter line needs fewer random numbers
    for place in range(*short):
        deck.marks[ones[place]] = 1
    a_keeps_b = b_keeps_a = False
    if no_diagonal:
        # Neither reaches the pool: b because it has no mark, and a because it passes for shared.
        a_keeps_b = deck.marks[b] == 1
        deck.marks[a], deck.marks[b] = 1, 0
    n_pool, n_shared = _split(ones, short, long, deck)
    if no_diagonal:
        b_keeps_a, deck.marks[a] = deck.marks[a] == 0, 0
    if b_keeps_a:
        n_shared -= np.uint64(1)
        for place in range(n_shared):
            if deck.shared[place] == a:
                deck.shared[place] = deck.shared[n_shared]
    n_dealt = short[1] - short[0] - n_shared - np.uint64(a_keeps_b)
    dealt = Deal(a, b, n_dealt, n_pool, n_shared, a_keeps_b, b_keeps_a)
    if limits is None:
        shuffle_front(stream, deck.pool, n_pool, n_dealt)
    else:
        _deal_within(stream, deck, dealt, limits)
    return dealt


@inline
def _deal_within(stream: Stream, deck: Deck, dealt: Deal, limits: TradeLimits) -> None:
    """A one stays if either line's cell is fixed. All stay if a row would gain a known itemset."""
    (fixed, bans), pool, n_pool = limits, deck.pool, np.int64(dealt.n_pool)
    n_dealt, is_guarded = np.int64(dealt.n_dealt), False
    if len(bans.entries):
        for place in range(dealt.n_pool):
            is_guarded |= is_known(bans, pool[place])
    if not is_guarded and fixed.own[dealt.a] == fixed.own[dealt.b]:
        shuffle_front(stream, pool, n_pool, n_dealt)
        return
    # The ones of b stand first in the pool. Sorted, they are last, and held ones are at the ends.
    first = _sort_out(fixed, dealt, pool[n_pool - n_dealt : n_pool], deck.sorted_pool, 0, 1)
    n_held = _sort_out(fixed, dealt, pool[: n_pool - n_dealt], deck.sorted_pool, n_pool - 1, -1)
    stop = n_pool - n_held
    for place in range(dealt.n_pool):
        pool[place] = deck.sorted_pool[place]
    shuffle_front(stream, pool[first:], stop - first, n_dealt - first)
    if is_guarded and (
        _gains(bans, deck, dealt, pool[:n_dealt], pool[first:n_dealt])
        or _gains(bans, deck, dealt, pool[n_dealt:n_pool], pool[n_dealt:stop])
    ):
        for place in range(first, stop):
            pool[place] = deck.sorted_pool[place]


@inline
def _sort_out(fixed: Fixed, dealt: Deal, ones: Index, into: Index, end: Any, step: int) -> int:
    """Copy `ones` inward from the place `end`, with those that must stay first. Count those."""
    held, free = end, end + step * (len(ones) - 1)
    for one in ones:
        stays = is_fixed(fixed, dealt.a, one) | is_fixed(fixed, dealt.b, one)
        into[np.uint64(held if stays else free)] = one
        held, free = held + step * stays, free - step * (not stays)
    return (held - end) * step


@inline
def _gains(bans: Bans, deck: Deck, dealt: Deal, own: Index, movable: Index) -> bool:
    """Whether a line with these ones, and the shared ones, has gained a known itemset."""
    gains = is_marked = False
    for one in movable:
        if is_known(bans, one):
            if not is_marked:
                _mark(deck, dealt, own, 1)
            gains, is_marked = gains or completes(bans, one, deck.marks), True
    if is_marked:
        _mark(deck, dealt, own, 0)
    return gains


@inline
def _mark(deck: Deck, dealt: Deal, own: Index, mark: int) -> None:
    for one in own:
        deck.marks[one] = mark
    for place in range(dealt.n_shared):
        deck.marks[deck.shared[place]] = mark


@inline
def _split(ones: Index, short: Span, long: Span, deck: Deck) -> tuple[np.uint64, np.uint64]:
    """Fill `shared` with the ones in both lines and `pool` with the others, without branching.

    The short line's ones are marked at the start, and none at the end.
    """
    n_pool = n_shared = np.uint64(0)
    for place in range(*long):
        one = ones[place]
        in_both = np.uint64(deck.marks[one])
        deck.marks[one] = 0
        deck.pool[n_pool] = deck.shared[n_shared] = one
        n_pool += np.uint64(1) - in_both
        n_shared += in_both
    for place in range(*short):
        one = ones[place]
        unshared = np.uint64(deck.marks[one])
        deck.marks[one] = 0
        deck.pool[n_pool] = one
        n_pool += unshared
    return n_pool, n_shared
