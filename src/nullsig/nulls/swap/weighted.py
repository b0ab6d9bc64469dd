"""δ-swaps on counts and real weights, for tables and all networks."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig._jit import inline, kernel, subroutine
from nullsig._jit.rng import Count, Stream, keep_state, next_coin, state_of
from nullsig.data.cells import Cells, Kind
from nullsig.nulls.swap.delta_swaps import (
    LinePair,
    NodeLimits,
    SwapRules,
    WeightedGraph,
    holds_still,
    mirror_of,
    new_pair,
    node_limits,
    put,
    redivide,
    shift_weights,
)
from nullsig.nulls.swap.edge_lists import clear, new_store, overflowed, to_cells
from nullsig.nulls.swap.heavy_lines import swap_with_corners, turn_cycle, unit_corners
from nullsig.nulls.swap.limits import NO_LIMITS, Limits
from nullsig.nulls.swap.pairing import Index, Traders, advance, end_turn, new_schedule, traders


class Start(NamedTuple):
    edges: Index
    """The row's node and the column's node of each cell. An undirected edge stands once."""
    weights: NDArray[np.float64]
    rooms: NDArray[np.int64]
    """The places that each node's list begins with."""


class WeightedChain:
    """Runs that all begin at one matrix of counts or real weights."""

    def __init__(self, start: Cells, kind: Kind, limits: Limits = NO_LIMITS) -> None:
        assert start.values is not None
        self.shape = start.n_rows, start.n_columns
        first_column = 0 if kind.undirected else start.n_rows
        n_nodes = first_column + start.n_columns
        edges = np.stack([start.row_of_cell(), start.indices], 1).astype(np.uint32)
        edges[:, 1] += first_column
        once = edges[:, 0] <= edges[:, 1]
        edges, weights = edges[once], start.values[once].astype(np.float64)
        sums = np.bincount(edges.ravel(), np.repeat(weights, 2), n_nodes)
        lengths = np.bincount(edges.ravel(), minlength=n_nodes)
        self.start = Start(edges, weights, lengths + lengths // 4 + 2)
        self.rows = traders(sums[: start.n_rows], strata=limits.row_strata)
        columns = traders(sums[first_column:], strata=limits.column_strata)
        self.limits = None if limits.are_none else node_limits(limits, first_column, n_nodes)
        self.columns = columns.shifted(first_column)
        no_diagonal = kind.no_diagonal
        turns_cycles = no_diagonal and not kind.undirected and limits.are_none
        self.trio = _trio(*np.split(sums, 2)) if turns_cycles else None
        whole = kind.domain == "integer"
        corners = unit_corners(sums[self.rows.lines], sums[self.columns.lines]) if whole else 0
        rules = SwapRules(whole, kind.undirected, no_diagonal, first_column, corners)
        store = new_store(n_nodes, 2 * int(self.start.rooms.sum()), corners > 0)
        self.work = WeightedGraph(rules, store, new_schedule(n_nodes), new_pair(n_nodes))

    def run(self, stream: Stream, rounds: int) -> Cells:
        """Trade on columns, rows, ..., columns. An odd `rounds` makes the whole run reversible."""
        at_start = stream.copy()
        sides = self.rows, self.columns
        while not _run(stream, rounds, self.start, *sides, self.trio, self.work, self.limits):
            # The same random numbers make the same run, so the store's size biases nothing.
            stream[:] = at_start
            n_places, listing = 2 * int(self.work.store.used[0]), self.work.rules.unit_corners > 0
            larger = new_store(len(self.start.rooms), n_places, listing)
            self.work = self.work._replace(store=larger)
        rules, store = self.work.rules, self.work.store
        cells = to_cells(store.lists, store.weights, self.shape, rules.undirected)
        assert cells.values is not None
        return cells._replace(values=cells.values.astype(np.int64)) if rules.whole else cells


def _trio(out_sums: NDArray, in_sums: NDArray) -> Index | None:
    """The three nodes that can send the most round a cycle.

    Swaps can turn a 3-cycle by borrowing any arc of a fourth node, but only as much at a time as
    that arc weighs. So the heaviest cycle alone needs a move of its own.
    """
    nodes = np.argsort(-np.minimum(out_sums, in_sums), kind="stable")[:3]
    return nodes.astype(np.uint32) if len(nodes) == 3 else None


@kernel
def _run(
    stream: Stream,
    rounds: int,
    start: Start,
    rows: Traders,
    columns: Traders,
    trio: Index | None,
    work: WeightedGraph,
    limits: NodeLimits | None,
) -> bool:
    """Return whether the store was large enough."""
    clear(work.store, start.rooms)
    advance(stream, work.schedule, columns, np.int64(0))
    for node in columns.lines:
        end_turn(work.schedule, node)
    for edge in range(len(start.weights)):
        put(work, start.edges[edge, 0], start.edges[edge, 1], start.weights[edge])
    for number in range(rounds // 2 * 2 + 1):
        side, following = (rows, columns) if number % 2 else (columns, rows)
        if trio is not None and number and next_coin(stream):
            turn_cycle(stream, work, trio, 0 if number % 2 else work.rules.first_column)
        elif number:
            swap_with_corners(stream, work, limits, side, following)
        advance(stream, work.schedule, following, number + 1)
        _round(stream, work, limits, len(side.lines), side.n_paired)
        if overflowed(work.store):
            return False
    return True


@inline
def _round(
    stream: Stream, work: WeightedGraph, limits: NodeLimits | None, n_lines: int, n_paired: int
) -> None:
    order, pair = work.schedule.order, work.pair
    for place in range(0, n_paired, 2):
        _trade(stream, work, limits, order[place], order[place + 1])
    for place in range(n_paired, n_lines):
        for slot in range(_gather(work, order[place], pair.a, np.int64(0))):
            put(work, order[place], pair.crossing[slot], pair.a[slot])


@inline
def _trade(stream: Stream, work: WeightedGraph, limits: NodeLimits | None, a: int, b: int) -> None:
    """In a network that treats them apart, slots 0 and 1 are the lines that mirror a and b."""
    rules, pair = work.rules, work.pair
    loops = rules.undirected and not rules.no_diagonal
    if loops and next_coin(stream):
        a, b = b, a
    n_apart = 2 if rules.undirected or rules.no_diagonal else 0
    for slot in range(n_apart):
        mirror = mirror_of(rules, b if slot else a)
        pair.crossing[slot], pair.slot_of[mirror] = mirror, slot
        pair.a[slot] = pair.b[slot] = 0
    n_slots = _gather(work, b, pair.b, _gather(work, a, pair.a, n_apart))
    if loops:
        n_apart = _open_loops(stream, pair, limits, a, b, rules.whole)
    n_open = n_slots if limits is None else _set_fixed_aside(pair, limits, a, b, n_apart, n_slots)
    shift_weights(stream, pair, n_apart, n_open, rules.whole)
    for slot in range(n_slots):
        put(work, a, pair.crossing[slot], pair.a[slot])
        put(work, b, pair.crossing[slot], pair.b[slot])


@subroutine
def _gather(work: WeightedGraph, node: int, weights: NDArray, n_slots: Count) -> int:
    """End a node's turn by moving its edges to `weights`, a line of the pair. Count the slots."""
    lists, pair = work.store.lists, work.pair
    n_used = np.uint64(n_slots)
    for place in range(np.uint64(lists.first[node]), np.uint64(lists.stop[node])):
        end = lists.ends[place]
        known = np.uint64(pair.slot_of[end])
        is_known = (known < n_used) & (pair.crossing[known] == end)
        slot = known if is_known else n_used
        pair.a[n_used] = pair.b[n_used] = 0
        pair.crossing[n_used], pair.slot_of[end] = end, slot
        weights[slot] = work.store.weights[place]
        n_used += np.uint64(not is_known)
    lists.stop[node] = lists.first[node]
    end_turn(work.schedule, node)
    return int(np.int64(n_used))


@inline
def _set_fixed_aside(
    pair: LinePair, limits: NodeLimits, a: int, b: int, first: int, stop: int
) -> int:
    """Move the slots with a fixed cell to the end, and return where they start."""
    for slot in range(stop - 1, first - 1, -1):
        if holds_still(limits, a, pair.crossing[slot]) | holds_still(
            limits, b, pair.crossing[slot]
        ):
            stop -= 1
            pair.crossing[slot], pair.crossing[stop] = pair.crossing[stop], pair.crossing[slot]
            pair.a[slot], pair.a[stop] = pair.a[stop], pair.a[slot]
            pair.b[slot], pair.b[stop] = pair.b[stop], pair.b[slot]
    return stop


@subroutine
def _open_loops(
    stream: Stream, pair: LinePair, limits: NodeLimits | None, a: int, b: int, whole: bool
) -> int:
    """Make one of the two moves that change loops, and return how many slots stay apart.

    Either slot 1 trades like any other, which shifts between {ab, bc} and {bb, ac}, or weight
    shifts here between {aa, bb} and twice {ab}.
    """
    pair.a[1], pair.b[0] = pair.a[1] + pair.b[0], 0
    if next_coin(stream):
        return 1
    if limits is not None and (
        holds_still(limits, a, a) | holds_still(limits, a, b) | holds_still(limits, b, b)
    ):
        return 2
    looped, joined = min(pair.a[0], pair.b[1]), pair.a[1] // 2 if whole else pair.a[1] / 2
    new_looped, new_joined, state = redivide(state_of(stream), looped, joined, whole)
    keep_state(stream, state)
    pair.a[0], pair.b[1] = pair.a[0] - looped + new_looped, pair.b[1] - looped + new_looped
    pair.a[1] = pair.a[1] - 2 * joined + 2 * new_joined
    return 2
