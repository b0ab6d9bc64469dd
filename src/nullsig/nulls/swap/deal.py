"""One Curveball trade: two binary lines deal out afresh the ones that they do not share."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig._jit import inline, subroutine
from nullsig._jit.intrinsics import signed
from nullsig._jit.rng import Stream, shuffle_front
from nullsig.nulls.swap.limits import Bans, Fixed, bans_of, completes, is_fixed, is_key
from nullsig.nulls.swap.pairing import Index

Span = tuple[np.uint64, np.uint64]
"""A start and a stop. Unsigned ones spare the checks that a slice would make."""


class Deck(NamedTuple):
    marks: NDArray[np.uint8]
    """All zero between trades."""
    pool: Index
    shared: Index


class TradeLimits(NamedTuple):
    fixed: Fixed
    bans: Bans


def trade_limits(fixed: Fixed, known: Sequence[list[int]] = ()) -> TradeLimits:
    """Each known itemset is looked for under its first item, which should be its rarest."""
    return TradeLimits(fixed, bans_of(known, len(fixed.crossing), n_keys=1))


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
    return Deck(np.zeros(longest + 1, np.uint8), *np.empty((2, longest + 1), np.uint32))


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
    if limits is None:
        shuffle_front(stream, deck.pool, n_pool, n_dealt)
        return Deal(a, b, n_dealt, n_pool, n_shared, a_keeps_b, b_keeps_a)
    # The long line's ones stand first, so this deal would change nothing.
    dealt = Deal(b, a, n_pool - n_dealt, n_pool, n_shared, b_keeps_a, a_keeps_b)
    if not _deal_within(stream, deck, dealt, limits):
        for place in range(*short):
            deck.marks[ones[place]] = 1
        _split(ones, short, long, deck)
    return dealt


@inline
def _deal_within(stream: Stream, deck: Deck, dealt: Deal, limits: TradeLimits) -> bool:
    """A one stays if either line's cell is fixed. False means that a row gained a known itemset."""
    (fixed, bans), pool = limits, deck.pool
    first, middle, stop = 0, signed(dealt.n_dealt), signed(dealt.n_pool)
    if fixed.own[dealt.a] != fixed.own[dealt.b]:
        first = _hold_back(fixed, dealt, pool, 0, middle, 1)
        stop -= _hold_back(fixed, dealt, pool, stop - 1, middle - 1, -1)
    shuffle_front(stream, pool[first:stop][::-1], stop - first, stop - middle)
    if not len(bans.entries):
        return True
    if not (_has_key(bans, pool, dealt.n_pool) | _has_key(bans, deck.shared, dealt.n_shared)):
        return True
    shared = deck.shared[: dealt.n_shared]
    return not (
        _gains(bans, deck.marks, shared, pool[:first], pool[first:middle])
        or _gains(bans, deck.marks, shared, pool[stop : signed(dealt.n_pool)], pool[middle:stop])
    )


@inline
def _hold_back(fixed: Fixed, dealt: Deal, pool: Index, start: int, stop: int, step: int) -> int:
    """Move the ones in this range that must stay to its start, and count them."""
    end = start
    for place in range(start, stop, step):
        one = pool[np.uint64(place)]
        if is_fixed(fixed, dealt.a, one) | is_fixed(fixed, dealt.b, one):
            pool[end], pool[place], end = one, pool[end], end + step
    return (end - start) * step


@subroutine
def _gains(bans: Bans, marks: NDArray, shared: Index, held: Index, dealt: Index) -> bool:
    """Whether a row with these ones has a whole known itemset, of which it was dealt a part."""
    gains = False
    for ones, mark in ((shared, 1), (held, 1), (dealt, 2)):
        for one in ones:
            marks[one] = mark
    for ones in (shared, held, dealt):
        for one in ones:
            gains = gains or (is_key(bans, one) and completes(bans, one, marks, 2))
    for ones in (shared, held, dealt):
        for one in ones:
            marks[one] = 0
    return gains


@inline
def _has_key(bans: Bans, ones: Index, length: np.uint64) -> bool:
    found = False
    for place in range(length):
        found |= is_key(bans, ones[place])
    return found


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
