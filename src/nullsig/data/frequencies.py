"""Categorical records as a frequency table, whose size does not grow with the counts."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

MOST_CELLS_WITH_ZEROS = 1_000_000


class Variable(NamedTuple):
    name: str
    levels: list[str]


class Frequencies(NamedTuple):
    variables: Sequence[Variable]
    levels: NDArray
    """`levels[v, i]` is the level of variable v on line i. Two lines may be alike."""
    counts: NDArray[np.int64]
    impossible: NDArray[np.bool_] | None = None
    """The structural zeros, with an axis for each variable."""
    strata: str | None = None
    """The variable that the user gave as `strata`."""

    @property
    def names(self) -> list[str]:
        return [variable.name for variable in self.variables]

    @property
    def sizes(self) -> tuple[int, ...]:
        return tuple(len(variable.levels) for variable in self.variables)

    def impossible_among(self, variables: Sequence[int]) -> NDArray[np.bool_] | None:
        """The structural zeros of the marginal table of these variables, in their order."""
        if self.impossible is None:
            return None
        moved = np.moveaxis(self.impossible, variables, range(len(variables)))
        return np.asarray(moved.all(axis=tuple(range(len(variables), moved.ndim))))

    def without_unused_levels(self) -> "Frequencies":
        lines, impossible = self.levels[:, self.counts > 0], self.impossible
        used = [
            np.bincount(own, minlength=size) > 0
            for own, size in zip(lines, self.sizes, strict=True)
        ]
        variables = [
            Variable(name, list(compress(levels, are)))
            for (name, levels), are in zip(self.variables, used, strict=True)
        ]
        levels = np.array(
            [(are.cumsum() - 1)[own] for are, own in zip(used, lines, strict=True)], lines.dtype
        )
        impossible = None if impossible is None else impossible[np.ix_(*used)]
        return Frequencies(variables, levels, self.counts[self.counts > 0], impossible, self.strata)
