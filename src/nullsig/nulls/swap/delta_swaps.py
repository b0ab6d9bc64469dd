"""δ-swaps between two weighted lines, and the graph that stores the lines.

Counts are held as floats, which is exact because their total is limited. So one compiled chain
serves counts and real weights, and `whole` tells them apart.

An undirected network has its own nodes, which all trade in each round. Otherwise the nodes are
the rows and then the columns, and the two sides take turns.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig._jit import inline, subroutine
from nullsig._jit.rng import (
    Count,
    State,
    Stream,
    draw_below,
    draw_word,
    keep_state,
    shuffle_front,
    state_of,
)
from nullsig.nulls.swap.edge_lists import WeightedEdgeLists, append, remove
from nullsig.nulls.swap.limits import Fixed, Limits, is_fixed, seen_from_rows
from nullsig.nulls.swap.pairing import Index, Schedule, holder_first


class LinePair(NamedTuple):
    """Lines a and b side by side, with a slot for each line that crosses either in a non-zero."""

    crossing: Index
    a: NDArray[np.float64]
    b: NDArray[np.float64]
    slot_of: Index
    """The inverse of `crossing`. Its other entries are stale."""
    order: Index


def new_pair(n_nodes: int) -> LinePair:
    crossing, slot_of, order = np.zeros((3, n_nodes + 3), np.uint32)
    a, b = np.empty((2, n_nodes + 3))
    return LinePair(crossing, a, b, slot_of, order)


@inline
def redivide(state: State, left: float, right: float, whole: bool) -> tuple[float, float, State]:
    """Divide the sum of two amounts uniformly between them, either end included."""
    room = left + right
    if whole:
        count, state = draw_below(state, np.int64(room) + 1)
        share = float(count)
    else:
        word, state = draw_word(state)
        share = room * (np.int64(word >> np.uint64(11)) * 2.0**-53)
    return share, room - share, state


@subroutine
def shift_weights(stream: Stream, pair: LinePair, first: int, stop: int, whole: bool) -> None:
    """Swap between the heaviest of these slots and each of the others, in random order.

    The heaviest has the most room for what another gives up. No swap changes which one it is,
    and an order is as likely as its reverse, so the whole is reversible.

    A swap lifts out what each diagonal of its 2 × 2 cells can spare, and divides that afresh. It
    is no more than any of the four margins, so rounding is small beside each of them.
    """
    n_others = stop - first - 1
    if n_others < 1:
        return
    heaviest = _heaviest(pair, first, stop)
    for place in range(n_others):
        pair.order[place] = first + place + (first + place >= heaviest)
    shuffle_front(stream, pair.order, n_others, n_others - 1)
    state, a_heavy, b_heavy = state_of(stream), pair.a[heaviest], pair.b[heaviest]
    for place in range(n_others):
        slot = pair.order[place]
        a, b = pair.a[slot], pair.b[slot]
        falling, rising = min(a_heavy, b), min(a, b_heavy)
        new_falling, new_rising, state = redivide(state, falling, rising, whole)
        a_heavy, pair.b[slot] = a_heavy - falling + new_falling, b - falling + new_falling
        pair.a[slot], b_heavy = a - rising + new_rising, b_heavy - rising + new_rising
    pair.a[heaviest], pair.b[heaviest] = a_heavy, b_heavy
    keep_state(stream, state)


@inline
def _heaviest(pair: LinePair, first: int, stop: int) -> int:
    """Ties go to the first line. The order of the slots would not do: it follows their weights."""
    heaviest, most, line = first, -1.0, pair.crossing[first]
    for slot in range(first, stop):
        total = pair.a[slot] + pair.b[slot]
        if (total > most) | ((total == most) & (pair.crossing[slot] < line)):
            heaviest, most, line = slot, total, pair.crossing[slot]
    return heaviest


class SwapRules(NamedTuple):
    whole: bool
    undirected: bool
    no_diagonal: bool
    """Whether the diagonal cells do not exist."""
    first_column: int
    unit_corners: int
    """At how many corners single counts move between two rounds."""


class NodeLimits(NamedTuple):
    strata: NDArray[np.int64]
    fixed: Fixed
    """By the numbers of the nodes."""


def node_limits(limits: Limits, first_column: int, n_nodes: int) -> NodeLimits:
    strata, (own, crossing) = np.zeros(n_nodes, np.int64), np.zeros((2, n_nodes), np.uint32)
    if limits.row_strata is not None and limits.column_strata is not None:
        strata[: len(limits.row_strata)] = limits.row_strata
        strata[first_column:] = limits.column_strata
    table = np.zeros((1, 1), bool)
    if limits.fixed:
        of_rows, crossing[first_column:], table = seen_from_rows(limits.fixed)
        own[: len(of_rows)] = of_rows
    return NodeLimits(strata, Fixed(own, crossing, table))


@inline
def holds_still(limits: NodeLimits, a: Count, b: Count) -> bool:
    """Whether the cell between two nodes is fixed. Rows are numbered before columns."""
    return is_fixed(limits.fixed, min(a, b), max(a, b))


class WeightedGraph(NamedTuple):
    rules: SwapRules
    store: WeightedEdgeLists
    schedule: Schedule
    pair: LinePair


@inline
def mirror_of(rules: SwapRules, node: int) -> int:
    """The column of a row's node, or the row of a column's."""
    return node + (rules.first_column if node < rules.first_column else -rules.first_column)


@inline
def is_barred(rules: SwapRules, limits: NodeLimits | None, h: int, k: int, i: int, j: int) -> bool:
    """Whether {hk, ij} ↔ {hj, ik} would change a diagonal cell or break the limits."""
    if limits is not None:
        if limits.strata[h] != limits.strata[i] and limits.strata[k] != limits.strata[j]:
            return True
        in_h = holds_still(limits, h, k) | holds_still(limits, h, j)
        if in_h | holds_still(limits, i, k) | holds_still(limits, i, j):
            return True
    on_diagonal = (mirror_of(rules, j) == i) | (mirror_of(rules, j) == h)
    return (on_diagonal | (mirror_of(rules, k) == i)) & (rules.no_diagonal | rules.undirected)


@inline
def put(work: WeightedGraph, line: Count, crossing: Count, weight: float) -> None:
    """Add an edge. Where there are two sides, that of `crossing` trades next."""
    if work.rules.undirected:
        crossing, line = holder_first(work.schedule, line, crossing)
    append(work.store, crossing, line, weight)


@inline
def take(work: WeightedGraph, line: int, crossing: int) -> float:
    """The reverse of `put`. An edge that is not there weighs 0."""
    if work.rules.undirected:
        crossing, line = holder_first(work.schedule, line, crossing)
    return remove(work.store, crossing, line)
