"""Many margins of one dense table, at the cost of a few passes over it."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from nullsig.models.loglinear.records import Term, n_cells

Targets = dict[Term, NDArray]


class DenseMargins:
    """A flat table over the variables of some terms, with a tree of smaller ones below it.

    Terms that all lack a variable share a child without it. Scaling that child to each of them,
    and then this table to the child, is the same as scaling this table to each in turn.
    """

    def __init__(self, terms: Sequence[Term], sizes: Sequence[int]) -> None:
        self.terms, self.sizes = terms, sizes
        self.variables: Term = tuple(sorted(set().union(*terms)))
        self.n_cells = n_cells(sizes, self.variables)

    @cached_property
    def children(self) -> list["DenseMargins"]:
        children: list[DenseMargins] = []
        left = list(self.terms) if len(self.terms) > 1 else []
        while left:
            lacking = {v: [term for term in left if v not in term] for v in self.variables}
            dropped = max(lacking, key=lambda v: (bool(lacking[v]), self.sizes[v], len(lacking[v])))
            children.append(DenseMargins(lacking[dropped], self.sizes))
            left = [term for term in left if dropped in term]
        return children

    @cached_property
    def work(self) -> int:
        """The cells that one sweep visits, which is also how many places are kept."""
        return sum(self.n_cells + child.work for child in self.children)

    def places_in(self, term: Term) -> NDArray[np.intp]:
        """For each cell, its place in the marginal table of `term`."""
        places = np.zeros(1, np.intp)
        for variable in self.variables:
            size = self.sizes[variable]
            if variable in term:
                places = (places[:, None] * size + np.arange(size)).ravel()
            else:
                places = places.repeat(size)
        return places

    @cached_property
    def _links(self) -> list[tuple["DenseMargins", NDArray[np.intp]]]:
        return [(child, self.places_in(child.variables)) for child in self.children]

    def sums(self, table: NDArray) -> Iterator[tuple[Term, NDArray]]:
        """Each term's marginal table."""
        if not self.children:
            yield self.variables, table
        for child, places in self._links:
            yield from child.sums(np.bincount(places, table))

    def error(self, table: NDArray, targets: Targets) -> float:
        return float(np.max([np.abs(sums - targets[t]).max() for t, sums in self.sums(table)]))

    def sweep(self, table: NDArray, targets: Targets) -> float:
        """Scale `table` in place to each term's target. Return the largest miss on the way."""
        if not self.children:
            miss = np.abs(table - targets[self.variables]).max()
            table[:] = targets[self.variables]
            return miss
        miss = 0.0
        for child, places in self._links:
            before = np.bincount(places, table)
            after = before.copy()
            miss = max(miss, child.sweep(after, targets))
            table *= np.divide(after, before, out=after, where=before > 0).take(places)
        return miss
