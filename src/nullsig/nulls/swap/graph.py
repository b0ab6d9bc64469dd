"""A weighted matrix as a graph, with each edge stored at the end that trades next.

An undirected network has its own nodes, which all trade in each round. Otherwise the nodes are
the rows and then the columns, and the two sides take turns.
"""

from typing import NamedTuple

from nullsig.jit import inline
from nullsig.nulls.rng import Count
from nullsig.nulls.swap.schedule import Schedule, holder_first
from nullsig.nulls.swap.shifts import Pair
from nullsig.nulls.swap.store import Store, append, remove


class Rules(NamedTuple):
    whole: bool
    undirected: bool
    hollow: bool
    """Whether the diagonal cells do not exist."""
    first_column: int
    unit_corners: int
    """At how many corners single counts move between two rounds."""


class Work(NamedTuple):
    rules: Rules
    store: Store
    schedule: Schedule
    pair: Pair


@inline
def mirror_of(rules: Rules, node: int) -> int:
    """The column of a row's node, or the row of a column's."""
    return node + (rules.first_column if node < rules.first_column else -rules.first_column)


@inline
def is_barred(rules: Rules, h: int, k: int, i: int, j: int) -> bool:
    """Whether {hk, ij} ↔ {hj, ik} would change a missing diagonal cell or an undirected loop."""
    on_diagonal = (mirror_of(rules, j) == i) | (mirror_of(rules, j) == h)
    return (on_diagonal | (mirror_of(rules, k) == i)) & (rules.hollow | rules.undirected)


@inline
def put(work: Work, line: Count, crossing: Count, weight: float) -> None:
    """Add an edge. Where there are two sides, that of `crossing` trades next."""
    if work.rules.undirected:
        crossing, line = holder_first(work.schedule, line, crossing)
    append(work.store, crossing, line, weight)


@inline
def take(work: Work, line: int, crossing: int) -> float:
    """The reverse of `put`. An edge that is not there weighs 0."""
    if work.rules.undirected:
        crossing, line = holder_first(work.schedule, line, crossing)
    return remove(work.store, crossing, line)
