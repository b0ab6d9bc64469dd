"""Moves along a path, for lines that seldom share a crossing line, as in a sparse network.

A random walk of an even number of steps leads from a node a to a node b. To add and take away in
turn along it moves weight from one to the other. That pays for an exchange of an edge of a with
one of b, or makes a δ-swap if the walk closes. Degrees never change, so the way back is as likely.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nullsig._jit import inline, subroutine
from nullsig._jit.rng import Count, Stream, keep_state, next_below, next_unit, state_of
from nullsig.nulls.fill.graph import Graph, Rules, exchange, may_join, set_weight
from nullsig.nulls.swap.delta_swaps import redivide

MOST_STEPS = 16
CHANCE_TO_GO_ON = 0.25


class Path(NamedTuple):
    edges: NDArray[np.int64]
    """The lower slot of each distinct edge."""
    signs: NDArray[np.int64]
    """How often the edge is added to, less how often it is taken from."""


def new_path() -> Path:
    return Path(*np.zeros((2, MOST_STEPS + 2), np.int64))


@subroutine
def move_along_path(stream: Stream, graph: Graph, rules: Rules, path: Path) -> None:
    at_a = next_below(stream, len(graph.mate))
    a, arrived, length = graph.end[graph.mate[at_a]], at_a, 0
    b = a
    for step in range(MOST_STEPS):
        leaving = _other_slot(stream, graph, b, arrived)
        if leaving < 0:
            return
        length = _add(graph, path, length, leaving, -1 if step % 2 else 1)
        b, arrived = graph.end[leaving], int(np.int64(graph.mate[leaving]))
        if step % 2 and rules.limits.strata[a] != rules.limits.strata[b]:
            return
        if step % 2 and next_unit(stream) > CHANCE_TO_GO_ON:
            break
    if a == b:
        _swap_round(stream, graph, rules.least, path, length)
        return
    at_b = _other_slot(stream, graph, b, arrived)
    if at_b < 0:
        return
    closing = _find(graph, a, graph.end[at_b])
    if closing >= 0:
        length = _add(graph, path, _add(graph, path, length, at_b, 1), closing, -1)
        _swap_round(stream, graph, rules.least, path, length)
        return
    given = graph.weight[at_a] - graph.weight[at_b]
    is_possible = _may_exchange(stream, graph, rules, path, length, at_a, a, at_b, b)
    if is_possible and _shift(graph, path, length, given):
        exchange(graph, at_a, a, at_b, b)


@inline
def _other_slot(stream: Stream, graph: Graph, node: Count, slot: int) -> int:
    """A random one of the node's slots but this, or -1."""
    first = np.int64(graph.first[node])
    n_others = np.int64(graph.first[node + np.uint32(1)]) - first - 1
    if not n_others:
        return -1
    other = first + next_below(stream, n_others)
    return int(other + (other >= slot))


@subroutine
def _find(graph: Graph, a: Count, b: Count) -> int:
    """A slot of the edge between two nodes, or -1."""
    one = np.uint32(1)
    if graph.first[a + one] - graph.first[a] > graph.first[b + one] - graph.first[b]:
        a, b = b, a
    for slot in range(graph.first[a], graph.first[a + one]):
        if graph.end[slot] == b:
            return int(np.int64(slot))
    return -1


@inline
def _place(graph: Graph, path: Path, length: int, slot: int) -> int:
    """Where this slot's edge stands in the path. One that is not there is put just past its end."""
    place, path.edges[length] = 0, min(slot, int(np.int64(graph.mate[slot])))
    while path.edges[place] != path.edges[length]:
        place += 1
    return place


@inline
def _add(graph: Graph, path: Path, length: int, slot: int, sign: int) -> int:
    place, path.signs[length] = _place(graph, path, length, slot), 0
    path.signs[place] += sign
    return length + (place == length)


@inline
def _may_exchange(
    stream: Stream,
    graph: Graph,
    rules: Rules,
    path: Path,
    length: int,
    at_a: int,
    a: Count,
    at_b: int,
    b: Count,
) -> bool:
    i, j = graph.end[at_a], graph.end[at_b]
    if min(_place(graph, path, length, at_a), _place(graph, path, length, at_b)) < length:
        return False
    if (i == b and j == a) or (i == a and j == b):
        return False
    # A self-loop's two slots are alike, so each loop halves the ways to arrange a graph's slots.
    loses_a_loop = int(i == a) + int(j == b) > int(j == a) + int(i == b)
    if loses_a_loop and next_unit(stream) > 0.5:
        return False
    return may_join(rules, a, j) and may_join(rules, b, i) and _find(graph, b, i) < 0


@subroutine
def _swap_round(stream: Stream, graph: Graph, least: float, path: Path, length: int) -> None:
    """Shift a closed path by an amount that is uniform over all that leave every edge."""
    down = up = np.inf
    for place in range(length):
        sign, spare = path.signs[place], graph.weight[path.edges[place]] - least
        if sign > 0:
            down = min(down, spare / sign)
        elif sign < 0:
            up = min(up, spare / -sign)
    if down + up < np.inf:
        down, up = (np.floor(down), np.floor(up)) if least else (down, up)
        share, _, state = redivide(state_of(stream), down, up, least > 0)
        keep_state(stream, state)
        _shift(graph, path, length, share - down)


@subroutine
def _shift(graph: Graph, path: Path, length: int, amount: float) -> bool:
    """Say whether every edge could take it. If not, nothing changes."""
    for place in range(length):
        if graph.weight[path.edges[place]] + path.signs[place] * amount <= 0:
            return False
    for place in range(length):
        slot = path.edges[place]
        set_weight(graph, slot, graph.weight[slot] + path.signs[place] * amount)
    return True
