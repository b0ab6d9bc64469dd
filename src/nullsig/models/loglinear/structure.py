"""A model's graph, parts and size, and the stepwise search over decomposable models."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import combinations, groupby
from typing import NamedTuple

from nullsig.models.loglinear.records import Records, Term, n_cells

Graph = dict[int, set[int]]
"""Each variable's neighbours."""


class Component(NamedTuple):
    """Variables that are fitted together, on their own marginal table."""

    variables: Term
    terms: tuple[Term, ...]
    separator: Term
    """What it shares with earlier components. This lies within `parent`, and within a term."""
    parent: int
    """-1 if the separator is empty."""

    @property
    def saturated(self) -> bool:
        return len(self.terms) == 1


def maximal(terms: Iterable[Iterable[int]]) -> tuple[Term, ...]:
    """The terms that no other one contains, in order."""
    kept: list[frozenset[int]] = []
    for _, alike in groupby(sorted(set(map(frozenset, terms)), key=len, reverse=True), len):
        kept += [term for term in alike if not any(term < larger for larger in kept)]
    return tuple(sorted(tuple(sorted(term)) for term in kept))


def graph_of(terms: Iterable[Term]) -> Graph:
    graph: Graph = {}
    for term in terms:
        for variable in term:
            graph.setdefault(variable, set()).update(term)
    return {variable: graph[variable] - {variable} for variable in sorted(graph)}


def reachable(graph: Graph, starts: Iterable[int], blocked: Iterable[int]) -> set[int]:
    reached, barred = set(starts), set(blocked)
    waiting = list(reached)
    while waiting:
        new = graph[waiting.pop()] - reached - barred
        reached |= new
        waiting += new
    return reached


def is_graphical(terms: Sequence[Term]) -> bool:
    """Whether the terms are the graph's cliques.

    The smallest complete set outside all terms would be part of a term, and one more variable
    that is next to all of that part.
    """
    graph, sets = graph_of(terms), [set(term) for term in terms]
    for variable, neighbours in graph.items():
        own = [term for term in sets if variable in term]
        if not all(any(term & neighbours <= other for other in own) for term in sets):
            return False
    return True


def chordal_cliques(graph: Graph) -> tuple[Term, ...]:
    """By maximum cardinality search, in which a variable's earlier neighbours are complete."""
    seen: set[int] = set()
    cliques = []
    while len(seen) < len(graph):
        variable = max(graph.keys() - seen, key=lambda v: len(graph[v] & seen))
        cliques.append(graph[variable] & seen | {variable})
        seen.add(variable)
    return maximal(cliques)


def decompose(terms: Sequence[Term]) -> list[Component]:
    """The smallest components, in running-intersection order: a heaviest spanning tree's."""
    links: dict[Term, tuple[Term, int]] = dict.fromkeys(maximal(_atoms(terms)), ((), -1))
    components: list[Component] = []
    while links:
        atom = max(links, key=lambda atom: len(links[atom][0]))
        components.append(Component(atom, _within(terms, set(atom)), *links.pop(atom)))
        for other, (separator, _) in links.items():
            shared = tuple(variable for variable in other if variable in atom)
            if len(shared) > len(separator):
                links[other] = shared, len(components) - 1
    return components


def _atoms(terms: Sequence[Term]) -> Iterator[Iterable[int]]:
    waiting = [terms]
    while waiting:
        part = waiting.pop()
        graph = graph_of(part)
        if sides := _split(part, graph):
            waiting += [_within(part, side) for side in sides]
        else:
            yield graph.keys()


def _split(terms: Sequence[Term], graph: Graph) -> list[set[int]]:
    """Two sides that meet only within one term, if there are any."""
    for term in terms:
        outside = graph.keys() - term
        while outside:
            piece = reachable(graph, [min(outside)], term)
            side = piece.union(*(graph[variable] for variable in piece))
            if len(side) < len(graph):
                return [side, graph.keys() - piece]
            outside -= piece
    return []


def _within(terms: Iterable[Term], variables: set[int]) -> tuple[Term, ...]:
    return maximal(variables.intersection(term) for term in terms)


def interactions(terms: Iterable[Term], sizes: Sequence[int]) -> list[Term]:
    """Every subset of a term that has parameters, the empty one first."""
    found: set[Term] = set()
    for term in terms:
        varying = [variable for variable in term if sizes[variable] > 1]
        for order in range(len(varying) + 1):
            found.update(combinations(varying, order))
    return sorted(found, key=lambda term: (len(term), term))


def count_parameters(components: Iterable[Component], sizes: Sequence[int]) -> int:
    """The free u-terms. The constant is not one: it makes the probabilities sum to 1."""
    total = 0
    for component in components:
        if component.saturated:
            total += n_cells(sizes, component.variables)
        else:
            subsets = interactions(component.terms, sizes)
            total += sum(math.prod(sizes[v] - 1 for v in subset) for subset in subsets)
        total -= n_cells(sizes, component.separator)
    return total


LEAST_GAIN = 1e-12
"""Relative to n log n, so that rounding never decides a step."""
MOST_PARAMETERS = 10**300


def penalty(criterion: str, n_parameters: int, n_records: int) -> float:
    if n_parameters > MOST_PARAMETERS:
        return math.inf
    return n_parameters * (2.0 if criterion == "aic" else math.log(n_records))


def legal_moves(graph: Graph) -> Iterator[tuple[int, int]]:
    """The edges that can be added or removed so that the graph stays chordal."""
    for a, b in combinations(graph, 2):
        common = graph[a] & graph[b]
        if b in graph[a]:
            if all(common - graph[variable] == {variable} for variable in common):
                yield a, b
        elif not graph[a] or not graph[b] or b not in reachable(graph, [a], common):
            yield a, b


def toggled(graph: Graph, a: int, b: int) -> Graph:
    return graph | {a: graph[a] ^ {b}, b: graph[b] ^ {a}}


Gain = Callable[[Graph, int, int], float]
"""The fall in the criterion from adding or removing an edge."""


def local_gain(table: Records, criterion: str) -> Gain:
    """An edge that keeps the graph chordal lies in one clique: its ends and their common
    neighbours. So it changes the criterion by a test within that marginal table."""
    sum_n_log_n, sizes = cache(table.sum_n_log_n), table.sizes

    @cache
    def of_adding(a: int, b: int, common: frozenset[int]) -> float:
        def part(ends: Iterable[int]) -> float:
            return sum_n_log_n(tuple(sorted(common.union(ends))))

        deviance = 2 * math.fsum([part([a, b]), part([]), -part([a]), -part([b])])
        df = (sizes[a] - 1) * (sizes[b] - 1) * n_cells(sizes, common)
        return deviance - penalty(criterion, df, table.n_records)

    def gain(graph: Graph, a: int, b: int) -> float:
        return of_adding(a, b, frozenset(graph[a] & graph[b])) * (-1 if b in graph[a] else 1)

    return gain


def select_terms(table: Records, gain: Gain) -> tuple[Term, ...]:
    """From independence, take the best move while one helps. Of equal moves the first wins."""
    graph: Graph = {variable: set() for variable in table.variables}
    least = LEAST_GAIN * table.sum_n_log_n(())
    while True:
        moves = ((gain(graph, a, b), a, b) for a, b in legal_moves(graph))
        best, a, b = max(moves, key=lambda move: move[0], default=(0.0, 0, 0))
        if best <= least:
            return chordal_cliques(graph)
        graph = toggled(graph, a, b)
