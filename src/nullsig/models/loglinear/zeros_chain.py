"""Samples of a decomposable model with structural zeros, where no direct deal exists.

A separator cuts the variables in two. Records that agree on the separator can pass the levels of
one side round a ring, which keeps every clique's table. The move is symmetric, and is rejected if a
record would land in an impossible cell. Rings of two alone cannot move a 3 × 3 table without its
diagonal, so some are longer.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from nullsig._jit import kernel
from nullsig._jit.rng import Stream, next_below, shuffle_front
from nullsig.models.loglinear.records import Records
from nullsig.models.loglinear.structure import Component

ROUNDS_PER_CUT = 60
RING_LENGTHS = (2, 2, 3, 3, 4)


def run_around_zeros(
    start: Records, cliques: Sequence[Component], impossible: NDArray, stream: Stream
) -> Records:
    """Each round picks its cut at random, so a run is reversible."""
    sizes = np.array(start.sizes)
    strides = np.append(1, sizes[:0:-1].cumprod())[::-1]
    sides = np.zeros((len(cliques), len(sizes)), np.int64)
    held = sides.copy()
    for place in reversed(range(len(cliques))):
        variables, _, separator, parent = cliques[place]
        sides[place, variables] = 1
        if parent >= 0:
            sides[parent] |= sides[place]
        own = list(separator)
        held[place, own] = np.append(1, sizes[own].cumprod())[:-1]
    levels, moving = start.levels.copy(), (sides * (held == 0))[1:]
    _run(stream, levels, strides.copy(), moving, held[1:], impossible, ROUNDS_PER_CUT * len(moving))
    return Records(levels, start.sizes)


@kernel
def _run(
    stream: Stream,
    levels: NDArray,
    strides: NDArray,
    moving: NDArray,
    held: NDArray,
    impossible: NDArray,
    rounds: int,
) -> None:
    """For each cut, `moving` marks a side, and `held` has the strides of its separator."""
    n_variables, n_records = levels.shape
    shuffled, order = np.arange(n_records), np.empty(n_records, np.int64)
    for _ in range(rounds):
        cut = next_below(stream, len(moving))
        length = RING_LENGTHS[next_below(stream, len(RING_LENGTHS))]
        stratum, moved, fixed = np.zeros((3, n_records), np.int64)
        for variable in range(n_variables):
            part = moved if moving[cut, variable] else fixed
            for record in range(n_records):
                part[record] += strides[variable] * levels[variable, record]
                stratum[record] += held[cut, variable] * levels[variable, record]
        shuffle_front(stream, shuffled, n_records, n_records)
        ends = np.bincount(stratum).cumsum()
        for drawn in shuffled:
            ends[stratum[drawn]] -= 1
            order[ends[stratum[drawn]]] = drawn
        first = 0
        while first + length <= n_records:
            last = first + length - 1
            if stratum[order[first]] != stratum[order[last]]:
                first += 1
                continue
            is_refused = impossible[fixed[order[last]] + moved[order[first]]]
            for place in range(first, last):
                is_refused |= impossible[fixed[order[place]] + moved[order[place + 1]]]
            for variable in range(0 if is_refused else n_variables):
                if moving[cut, variable]:
                    kept = levels[variable, order[first]]
                    for place in range(first, last):
                        levels[variable, order[place]] = levels[variable, order[place + 1]]
                    levels[variable, order[last]] = kept
            first += length
